// The map of one field: a row for each word, and a column for each unit.
const LEVELS = 64; // shades on each side of zero
const COLUMN = 3; // the narrowest, in pixels

function drawMap() {
  const scale = data.layers[view.layer - 1].scales[view.field];
  const shades = Array.from({ length: 2 * LEVELS + 1 }, (_, n) => [...shade(n / LEVELS - 1), 255]);
  const colours = new Uint32Array(Uint8ClampedArray.from(shades.flat()).buffer);
  const canvas = Object.assign(byId("map"), { width: data.units, height: data.tokens.length });
  const image = new ImageData(canvas.width, canvas.height), pixels = new Uint32Array(image.data.buffer);
  table(view.field).forEach((value, n) => {
    pixels[n] = colours[Math.round(LEVELS * (1 + clamp(value / scale, -1, 1)))];
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  byId("frame").style.minWidth = `${COLUMN * data.units}px`;

  const key = cleared("key"), isGate = data.sigmoids.includes(view.field);
  const marks = isGate ? [[0, "0 shut"], [0.5, "0.5"], [1, "1 open"]] : [[-1, `≤ -${scale}`], [0, "0"], [1, `≥ ${scale}`]];
  for (const [share, text] of marks) paint(add(key, "span", text), share);

  const axis = cleared("axis"), rows = cleared("rows");
  const every = data.units <= 12 ? 1 : data.units <= 64 ? 10 : 20;
  for (let unit = 1; unit <= data.units; unit++) {
    if (unit === 1 || unit % every === 0) add(axis, "span", unit).style.left = `${100 * (unit - 1) / data.units}%`;
  }
  for (const text of data.tokens) add(rows, "div", text);
  Object.assign(byId("cursor").style, {
    left: `${100 * (view.unit - 1) / data.units}%`, width: `${100 / data.units}%`,
    top: `calc(var(--row) * ${view.token - 1})`,
  });
  readOut(view);
}

// It stands below the map, so that a longer line cannot move the map under a finger.
function readOut({ token, unit }) {
  const values = [...new Set([view.field, ...data.fields])]
    .map((name) => `${name} ${written(name, valueAt(name, token, unit))}`);
  byId("readout").textContent = `"${data.tokens[token - 1]}", unit ${unit}: ${values.join(", ")}`;
}

function pointedAt(event) {
  const box = byId("map").getBoundingClientRect();
  const nth = (share, count) => clamp(Math.floor(share * count) + 1, 1, count);
  return {
    token: nth((event.clientY - box.top) / box.height, data.tokens.length),
    unit: nth((event.clientX - box.left) / box.width, data.units),
  };
}
