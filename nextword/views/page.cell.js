// One unit at one word: the cell's diagram, and its equations.

// By the cell's first field. A box is [x, y, label, the name of its value], on a 380 x 260 sheet.
const DIAGRAMS = {
  forget: {
    boxes: [
      [40, 24, "last c", "last_cell"], [140, 24, "f * c", "kept"], [240, 24, "new c", "cell"],
      [340, 24, "tanh(c)", "tanh_cell"], [240, 102, "i * g", "written"], [340, 102, "new h", "hidden"],
      [40, 180, "forget f", "forget"], [140, 180, "input i", "input"],
      [240, 180, "candidate g", "candidate"], [340, 180, "output o", "output"],
    ],
    wires: [
      "M80 24H100", "M180 24H200", "M280 24H300", "M40 158V76H140V46", "M140 158V102H200",
      "M240 158V124", "M240 80V46", "M340 46V80", "M340 158V124",
      "M40 232V202", "M140 232V202", "M240 232V202", "M340 232V202",
    ],
  },
  reset: {
    boxes: [
      [40, 24, "last h", "last_hidden"], [160, 24, "z * h", "kept"], [340, 24, "new h", "hidden"],
      [340, 102, "(1 - z) * n", "written"], [100, 180, "update z", "update"],
      [220, 180, "reset r", "reset"], [340, 180, "candidate n", "candidate"],
    ],
    wires: [
      "M80 24H120", "M200 24H300", "M100 158V102H160V46", "M160 102H300", "M260 180H300",
      "M340 158V124", "M340 80V46", "M100 232V202", "M220 232V202", "M340 232V202",
    ],
  },
  hidden: {
    boxes: [[70, 102, "last h", "last_hidden"], [240, 102, "new h", "hidden"]],
    wires: ["M70 124V232", "M240 232V124"],
  },
};

// A click shuts a gate, the next opens it, and the third lets it go. Each is a setting for --set.
function turn(gate) {
  const where = (data.layers.length > 1 ? `${view.layer}:` : "") + gate +
    (address().reach === "all" ? "" : `:${view.unit}`);
  const [shut, open] = [0, 1].map((value) => `${where}=${value}@${view.token}`);
  const { set } = address(), others = set.filter((each) => each !== shut && each !== open);
  const next = set.includes(shut) ? [open] : set.includes(open) ? [] : [shut];
  go({ token: view.token, layer: view.layer, unit: view.unit, set: [...others, ...next] });
}

function drawCell() {
  const { word, label } = data.expected[view.token - 1];
  byId("cell-title").textContent = byId("cell-title").title = `At "${data.tokens[view.token - 1]}", ` +
    `the model ${data.isClassifier ? "says" : "expects"} "${word}" (${label})`;

  const diagram = DIAGRAMS[data.fields[0]], wires = cleared("wires"), boxes = cleared("boxes");
  const place = (box, x, y) => Object.assign(box.style, { left: `${x / 3.8}%`, top: `${y / 2.6}%` });
  for (const wire of diagram.wires) add(wires, "path").setAttribute("d", wire);
  const switches = data.sigmoids.length ? data.sigmoids : data.fields; // a plain RNN has no gates
  for (const [x, y, text, name] of diagram.boxes) {
    const isSwitch = given.live && switches.includes(name);
    const box = paint(add(boxes, isSwitch ? "button" : "div"), valueAt(name));
    Object.assign(box, { id: `box-${name}`, onclick: isSwitch ? () => turn(name) : null });
    box.classList.toggle("held", isHeld(name));
    place(box, x, y);
    add(box, "span", text);
    add(box, "b", fixed(valueAt(name)));
  }
  const inputs = add(boxes, "div", "the last h of all units, and x, the word's vector");
  inputs.className = "inputs";
  place(inputs, 190, 244);
}

function drawEquations() {
  const rows = cleared("equations"), hasGradients = data.loss !== null;
  if (hasGradients) {
    const row = add(rows, "tr");
    for (const text of ["", "value", "gradient"]) add(row, "th", text);
  }
  for (const [name, equation] of Object.entries(data.equations)) {
    const row = add(rows, "tr");
    add(row, "td", isHeld(name) ? `${equation[0]} is held` : equation);
    add(row, "td", fixed(valueAt(name)));
    if (hasGradients && data.fields.includes(name)) add(row, "td", precise(valueAt(`d_${name}`)));
  }
  byId("notes").textContent = (hasGradients
    ? `The loss, −ln p("${data.word}"), is ${precise(data.loss)}. A gradient says how much the loss rises with a value. `
    : "") + data.rounding;
}
