"use strict";
// What all parts of the page draw with. Text goes in through textContent only.
// Words, layers and units count from 1, as they do on the command line.
const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const fixed = (value) => value.toFixed(2).replace("-0.00", "0.00");
const precise = (value) => (value && Math.abs(value) < 0.001 ? value.toExponential(1) : value.toFixed(4));
const written = (name, value) => (name.startsWith("d_") ? precise(value) : fixed(value));

let data; // from page_data() in page.py
let view; // the word, layer, unit and field that are shown
let palette;

function add(parent, tag, text = "") {
  const made = document.createElementNS(parent.namespaceURI, tag);
  made.textContent = text;
  return parent.appendChild(made);
}

// An element, emptied so that it can be drawn again.
function cleared(id) {
  byId(id).replaceChildren();
  return byId(id);
}

// One field of the layer in view: a row for each word, and a column for each unit.
function table(name) {
  const values = data.layers[view.layer - 1].values;
  if (typeof values[name] === "string") {
    const text = atob(values[name]), bytes = new Uint8Array(text.length);
    for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
    values[name] = new Float32Array(bytes.buffer);
  }
  return values[name];
}

const valueAt = (name, token = view.token, unit = view.unit) => table(name)[(token - 1) * data.units + unit - 1];

function isHeld(name, token = view.token) {
  return data.settings.some(({ gate, layer, units, first, last }) =>
    gate === name && (layer ?? view.layer) === view.layer && first <= token && token <= last &&
    (!units.length || units.includes(view.unit)));
}

function readPalette() {
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(name)
    .match(/\w\w/g).map((hex) => parseInt(hex, 16));
  palette = { zero: colour("--zero"), up: colour("--up"), down: colour("--down") };
}

// Red, green and blue for a share from -1 to 1.
function shade(share) {
  const end = share < 0 ? palette.down : palette.up;
  return palette.zero.map((zero, n) => zero + (end[n] - zero) * Math.min(1, Math.abs(share)));
}

function paint(element, share) {
  const [r, g, b] = shade(share);
  element.style.background = `rgb(${r} ${g} ${b})`;
  element.style.color = 0.299 * r + 0.587 * g + 0.114 * b > 125 ? "#000" : "#fff";
  return element;
}

// Scroll `box`, and never the page, until `element` is clear of its edges.
function reveal(box, element, left = 0, top = 0) {
  const outer = box.getBoundingClientRect(), inner = element.getBoundingClientRect();
  const [x, y] = [inner.left - outer.left, inner.top - outer.top];
  if (x < left || x + inner.width > box.clientWidth) box.scrollLeft += x - (box.clientWidth + left - inner.width) / 2;
  if (y < top || y + inner.height > box.clientHeight) box.scrollTop += y - (box.clientHeight + top - inner.height) / 2;
}
