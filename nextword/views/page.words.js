// The text, with one unit's gates under each word; and the prediction.

// Each row of the strip is its name, and a function that draws it in a word's column.
function stripRows() {
  const largest = (values, least) => Math.max(least, ...values.map(Math.abs));
  const strongest = largest(data.influence, 0.1);
  const rows = [["influence", (span, t) => {
    paint(span, data.influence[t] / strongest).textContent = data.nats[t];
  }]];
  if (data.isClassifier) rows.unshift([`${data.word}\n50%\nother`, drawSwing, "swing"]);
  if (data.gradients) {
    rows.push(["gradient", (span, t) => {
      paint(span, data.gradients[t].share).textContent = data.gradients[t].label;
    }]);
  }
  const names = [...data.sigmoids.slice(0, 2), data.memory];
  for (const name of data.loss === null ? names : [...names, `d_${data.memory}`]) {
    const values = data.tokens.map((_, t) => valueAt(name, t + 1));
    const scale = largest(values, name.startsWith("d_") ? 1e-30 : 1);
    rows.push([name, (span, t) => {
      paint(span, values[t] / scale).textContent = written(name, values[t]);
      span.classList.toggle("held", isHeld(name, t + 1));
    }]);
  }
  return rows;
}

// The verdict's probability so far, as a bar that rises or falls from the 50% line.
function drawSwing(span, t) {
  const p = data.running[t], isUp = p >= 0.5;
  Object.assign(add(span, "i").style, {
    top: `${100 * Math.min(0.5, 1 - p)}%`, height: `${100 * Math.abs(p - 0.5)}%`,
    background: isUp ? "var(--up)" : "var(--down)",
  });
  add(span, "small", `${(100 * p).toFixed(0)}%`).style[isUp ? "top" : "bottom"] = "50%";
}

function drawWords() {
  const rows = stripRows(), names = cleared("row-names"), words = cleared("words");
  byId("followed").textContent = view.unit;
  for (const [name, , kind = ""] of rows) add(names, "div", name).className = kind;
  data.tokens.forEach((text, t) => {
    const button = add(words, "button");
    Object.assign(button, { id: `word-${t + 1}`, tabIndex: t + 1 === view.token ? 0 : -1 });
    button.setAttribute("aria-pressed", t + 1 === view.token);
    button.onclick = () => go({ token: t + 1 });
    add(button, "b", text);
    for (const [name, draw, kind = ""] of rows) {
      draw(Object.assign(add(button, "span"), { className: kind, title: name }), t);
    }
  });
}

function drawChoices(id, choices) {
  const list = cleared(id);
  choices.forEach(({ word, label, share }, n) => {
    const button = add(list, "button");
    Object.assign(button, { id: `${id}-${n + 1}`, disabled: !given.live, onclick: () => go({ word }) });
    if (given.live) button.title = "Explain this one";
    button.setAttribute("aria-pressed", word.toLowerCase() === data.word.toLowerCase());
    button.style.setProperty("--share", `${100 * share}%`);
    add(button, "span", word);
    add(button, "span", label);
  });
}

function drawPrediction() {
  for (const id of ["headline", "why", "legend"]) byId(id).textContent = data[id];
  const isChanged = data.settings.length > 0;
  byId("suggestions-title").textContent = isChanged ? "After" : data.isClassifier ? "The verdict" : "The next word";
  byId("changed").hidden = !isChanged;
  drawChoices("before", data.before);
  drawChoices("suggestions", data.suggestions);
  const changes = cleared("changes");
  if (!given.live) return;
  data.settings.forEach(({ text }, n) => {
    const undo = () => go({ set: address().set.filter((_, other) => other !== n) });
    Object.assign(add(changes, "button", `Undo ${text}`), { id: `undo-${n + 1}`, onclick: undo });
  });
}
