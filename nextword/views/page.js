"use strict";
// Draws the page from the JSON in #data. Text goes in through textContent only.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const unpack = (text) => new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
const layers = data.layers.map((layer) =>
  Object.fromEntries(Object.entries(layer).map(([name, text]) => [name, unpack(text)])));
const fields = Object.keys(layers[0]);
const MEAN = -1;
const view = { field: fields[0], layer: data.layer - 1, unit: data.leading[0] - 1, token: data.position - 1 };
const fixed = (value) => value.toFixed(2).replace("-0.00", "0.00");
const percent = (p) => `${(100 * p).toFixed(1)}%`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
let palette;

function add(parent, tag, text = "") {
  const made = document.createElementNS(parent.namespaceURI, tag);
  made.textContent = text;
  return parent.appendChild(made);
}

function unitsAt(field, token) {
  if (token < 0) return data.start[view.layer][field];
  return layers[view.layer][field].subarray(token * data.units, (token + 1) * data.units);
}

function valueAt(field, token) {
  const units = unitsAt(field, token);
  return view.unit === MEAN ? units.reduce((sum, v) => sum + Math.abs(v), 0) / data.units : units[view.unit];
}

function shade(value) {
  const end = value < 0 ? palette.down : palette.up;
  return palette.zero.map((zero, n) => zero + (end[n] - zero) * Math.min(1, Math.abs(value)));
}

function colours(value) {
  const [r, g, b] = shade(value);
  return [`rgb(${r} ${g} ${b})`, 0.299 * r + 0.587 * g + 0.114 * b > 125 ? "#000" : "#fff"];
}

function paint(element, value) {
  [element.style.background, element.style.color] = colours(value);
}

function bars(id, rows) {
  for (const [name, label, share] of rows) {
    const row = add(byId(id), "tr");
    add(row, "td", name);
    add(row, "td", label);
    const bar = add(add(row, "td"), "div");
    bar.style.width = `${100 * Math.abs(share)}%`;
    bar.style.background = share < 0 ? "var(--down)" : "var(--up)";
  }
}

function drawText() {
  [...byId("text").children].forEach((button, token) => {
    const value = valueAt(view.field, token);
    paint(button, value);
    button.lastChild.textContent = fixed(value);
    button.setAttribute("aria-pressed", token === view.token);
    button.tabIndex = token === view.token ? 0 : -1;
  });
  byId("scale").replaceChildren();
  for (const value of data.sigmoids.includes(view.field) ? [0, 0.5, 1] : [-1, -0.5, 0, 0.5, 1]) {
    paint(add(byId("scale"), "span", value), value);
  }
}

// Each diagram is its wires, and its boxes as [x, y, label, value].
function diagram(now, last) {
  if ("forget" in now) {
    return ["M50 45H590M160 45V245M330 45V125M275 185V125H385V185M275 185V245M385 185V245" +
      "M470 45V125H590M590 125V245M50 245H590", [
      [50, 45, "last c", last.cell], [160, 45, "f * c", now.kept], [470, 45, "new c", now.cell],
      [330, 45, "+", null], [330, 125, "i * g", now.written], [160, 185, "forget f", now.forget],
      [275, 185, "input i", now.input], [385, 185, "candidate g", now.candidate],
      [470, 125, "tanh(c)", Math.tanh(now.cell)], [590, 185, "output o", now.output],
      [590, 125, "new h", now.hidden], [50, 245, "last h, and x", last.hidden]]];
  }
  if ("update" in now) {
    return ["M50 45H590M190 45V245M50 45V245H470M470 45V245M190 115H470M330 185V245M330 185H470", [
      [50, 45, "last h", last.hidden], [190, 45, "z * h", now.kept], [470, 45, "+", null],
      [590, 45, "new h", now.hidden], [470, 115, "(1 - z) * n", now.written],
      [190, 185, "update z", now.update], [330, 185, "reset r", now.reset],
      [470, 185, "candidate n", now.candidate], [50, 245, "[h, x]", null]]];
  }
  return ["M120 110H520M320 110V220", [[120, 110, "last h", last.hidden], [320, 220, "x", null],
    [320, 110, "tanh", null], [520, 110, "new h", now.hidden]]];
}

function drawCell() {
  // A mean obeys no equation, so the diagram always shows one unit.
  const unit = view.unit === MEAN ? data.leading[0] - 1 : view.unit;
  const at = (token) => Object.fromEntries(fields.map((name) => [name, unitsAt(name, token)[unit]]));
  const now = at(view.token), last = at(view.token - 1);
  now.kept = "forget" in now ? now.forget * last.cell : now.update * last.hidden;
  now.written = now.candidate * ("input" in now ? now.input : 1 - now.update);

  const [word, chance] = data.expected[view.token];
  byId("cell-title").textContent = `Unit ${unit + 1} reads "${data.tokens[view.token]}"; ` +
    `the model then ${data.isClassifier ? "says" : "expects"} "${word}" (${percent(chance)})`;
  const svg = byId("cell"), [wires, boxes] = diagram(now, last);
  const place = (tag, attributes, text) => {
    const made = add(svg, tag, text);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  };
  svg.replaceChildren();
  place("path", { d: wires });
  for (const [x, y, label, value] of boxes) {
    const [fill, ink] = colours(value ?? 0), width = value === null ? 44 : 94;
    place("rect", { x: x - width / 2, y: y - 22, width, height: 44, rx: value === null ? 22 : 8, fill });
    place("text", { x, y: value === null ? y + 4 : y - 4, fill: ink }, label);
    if (value !== null) place("text", { x, y: y + 14, fill: ink, "font-weight": 700 }, fixed(value));
  }
  byId("equations").replaceChildren();
  for (const [name, equation] of Object.entries(data.equations)) {
    const row = add(byId("equations"), "tr");
    add(row, "td", equation);
    add(row, "td", fixed(now[name]));
  }
}

function drawMap() {
  const canvas = Object.assign(byId("map"), { width: data.units, height: data.tokens.length });
  canvas.style.height = `calc(var(--row) * ${canvas.height})`;
  const image = new ImageData(canvas.width, canvas.height);
  layers[view.layer][view.field].forEach((value, n) => image.data.set([...shade(value), 255], 4 * n));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function readOut({ token, unit }) {
  const values = fields.map((name) => `${name} ${fixed(unitsAt(name, token)[unit])}`);
  byId("readout").textContent = `"${data.tokens[token]}", unit ${unit + 1}: ${values.join(", ")}`;
  byId("frame").title = byId("readout").textContent;
  Object.assign(byId("cursor").style, {
    left: `${100 * unit / data.units}%`, width: `${100 / data.units}%`, top: `calc(var(--row) * ${token})`,
  });
}

function show(change = {}) {
  Object.assign(view, change);
  view.token = clamp(view.token, 0, data.tokens.length - 1);
  for (const name of ["field", "layer", "unit"]) byId(name).value = view[name];
  drawText();
  drawCell();
  readOut({ token: view.token, unit: Math.max(0, view.unit) });
  if ("field" in change || "layer" in change) drawMap();
}

function useTheme() {
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(name)
    .match(/\w\w/g).map((hex) => parseInt(hex, 16));
  palette = { zero: colour("--zero"), up: colour("--up"), down: colour("--down") };
  show({ field: view.field });
}

function fillIn() {
  for (const name of ["headline", "why", "legend"]) byId(name).textContent = data[name];
  if (data.unknown.length) byId("unknown").textContent = `Not in the vocabulary: ${data.unknown.join(", ")}`;
  const option = (id, text, value) => { add(byId(id), "option", text).value = value; };
  fields.forEach((name) => option("field", name, name));
  layers.forEach((_, n) => option("layer", n + 1, n));
  option("unit", "mean size of all", MEAN);
  for (let unit = 1; unit <= data.units; unit++) {
    option("unit", data.leading.includes(unit) ? `${unit} (matters in layer ${data.layer})` : unit, unit - 1);
  }
  data.tokens.forEach((text, token) => {
    const button = add(byId("text"), "button", text);
    add(button, "small");
    button.onclick = () => show({ token });
    add(byId("rows"), "div", text);
  });

  const chances = (pairs) => pairs.map(([word, p]) => [word, percent(p), p]);
  const along = (values, row) => values.map((value, token) => [data.tokens[token], ...row(value)]);
  byId("suggestions-title").textContent = (data.isClassifier ? "Verdict" : "Suggestions") +
    (data.settings.length ? ` with ${data.settings.join(" and ")}` : "");
  bars("suggestions", chances(data.suggestions));
  bars("before", chances(data.before));
  byId("changed").hidden = !data.before.length;
  const strongest = Math.max(1e-9, ...data.influence.map(Math.abs));
  bars("influence", along(data.influence, (nats) => [fixed(nats), nats / strongest]));
  if (data.isClassifier) {
    byId("verdicts").hidden = false;
    byId("running-title").textContent = `The probability of "${data.word}" after each word`;
    bars("running", along(data.running, (p) => [percent(p), p]));
  }
  if (data.gradients) {
    byId("vanishing").hidden = false;
    const top = Math.max(1e-300, ...data.gradients);
    bars("gradients", along(data.gradients, (size) =>
      [size.toExponential(1), clamp(1 + Math.log10(size / top) / 8, 0, 1)]));
  }
}

function listen() {
  byId("field").onchange = (event) => show({ field: event.target.value });
  byId("layer").onchange = (event) => show({ layer: Number(event.target.value) });
  byId("unit").onchange = (event) => show({ unit: Number(event.target.value) });
  byId("text").onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    show({ token: view.token + move });
    byId("text").children[view.token].focus();
  };
  const pointed = (event) => {
    const box = byId("map").getBoundingClientRect();
    const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
    return {
      token: index((event.clientY - box.top) / box.height, data.tokens.length),
      unit: index((event.clientX - box.left) / box.width, data.units),
    };
  };
  byId("frame").onmousemove = (event) => readOut(pointed(event));
  byId("frame").onclick = (event) => show(pointed(event));
  byId("frame").onkeydown = (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    show({ token: view.token + move[0], unit: clamp(view.unit + move[1], 0, data.units - 1) });
    byId("cursor").scrollIntoView({ block: "nearest" });
  };
  matchMedia("(prefers-color-scheme: dark)").onchange = useTheme;
}

fillIn();
listen();
useTheme();
