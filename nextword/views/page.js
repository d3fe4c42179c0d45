// The address holds the view. Every control changes the address, and the page is drawn from that,
// so Back and reload need no code of their own.
const given = JSON.parse(byId("given").textContent);
const main = document.querySelector("main");
let drawnFor = null; // the question that `data` answers
let isTyping = false;

function address() {
  const pairs = new URLSearchParams(location.hash.slice(1));
  return { text: given.text, ...Object.fromEntries(pairs), set: pairs.getAll("set") };
}

// A small step, such as one more letter, replaces the last address instead of adding to the history.
function go(change, isSmallStep = false) {
  const pairs = Object.entries({ ...address(), ...change })
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => value !== undefined);
  const hash = `#${new URLSearchParams(pairs)}`;
  if (hash !== location.hash) history[isSmallStep ? "replaceState" : "pushState"](null, "", hash);
  isTyping = "text" in change;
  refresh();
}

function question() {
  const { text, word, set, backward } = address();
  return JSON.stringify({ text, word, settings: set, backward: Boolean(backward) });
}

// Only one question is on its way at a time. When its answer comes, the newest one is asked.
async function refresh() {
  const { text, backward, reach = "one" } = address(), asked = question();
  if (given.live && byId("sentence").value !== text) byId("sentence").value = text;
  byId("backward").checked = Boolean(backward);
  byId("reach").value = reach;
  if (main.ariaBusy === "true") return;
  if (given.live && asked !== drawnFor) {
    main.ariaBusy = "true";
    const answer = await ask(asked);
    main.ariaBusy = "false";
    drawnFor = answer.isLost ? null : asked;
    byId("error").textContent = answer.error ?? "";
    data = answer.tokens && answer;
    draw();
    if (question() !== asked) refresh();
  } else draw();
}

async function ask(body) {
  if (!address().text.trim()) return {};
  try {
    const response = await fetch(`inspect${location.search}`, { method: "POST", body });
    return await response.json();
  } catch {
    return { isLost: true, error: "There is no answer. Run nextword explore again, and open the address that it gives." };
  }
}

// What the address asks for, within what there is.
function currentView() {
  const asked = address(), { opening } = data;
  const number = (name, otherwise, most) => clamp(parseInt(asked[name]) || otherwise, 1, most);
  const layer = number("layer", opening.layer, data.layers.length), { ranked, scales } = data.layers[layer - 1];
  return {
    layer,
    token: number("token", opening.token, data.tokens.length),
    unit: number("unit", layer === opening.layer ? opening.unit : ranked[0], data.units),
    field: Object.hasOwn(scales, asked.field) ? asked.field : data.fields[0],
  };
}

function drawControls() {
  const { ranked, scales } = data.layers[view.layer - 1];
  const upTo = (count) => Array.from({ length: count }, (_, n) => [n + 1, n + 1]);
  const lists = {
    layer: upTo(data.layers.length),
    field: Object.keys(scales).map((name) => [name, name]),
    unit: [
      ...ranked.map((unit, n) => [unit, `${unit} (${n ? `rank ${n + 1}` : "adds most"})`]),
      ...upTo(data.units).filter(([unit]) => !ranked.includes(unit)),
    ],
  };
  for (const [id, options] of Object.entries(lists)) {
    const select = byId(id);
    options.forEach(([value, text], n) => {
      const option = select.options[n] ?? add(select, "option");
      if (option.text !== String(text)) Object.assign(option, { value, text });
    });
    select.length = options.length;
    select.value = view[id];
  }
  byId("layers").hidden = data.layers.length === 1;
}

function draw() {
  byId("result").hidden = !data;
  if (!data) return;
  const focused = document.activeElement.id, scrolled = byId("words").scrollLeft;
  const panelsAt = () => byId("panels").getBoundingClientRect().top, panelsWereAt = panelsAt();
  view = currentView();
  drawControls();
  drawPrediction();
  drawWords();
  drawCell();
  drawEquations();
  drawMap();
  // A longer headline must not move a gate away from under the pointer.
  if (focused.startsWith("box-")) scrollBy(0, panelsAt() - panelsWereAt);
  byId("words").scrollLeft = scrolled;
  reveal(byId("words"), byId(`word-${view.token}`));
  reveal(byId("atlas"), byId("cursor"), byId("corner").offsetWidth, byId("corner").offsetHeight);
  const again = byId(focused.startsWith("word-") ? `word-${view.token}` : focused);
  (again ?? (focused.startsWith("undo-") ? byId("suggestions-1") : null))?.focus({ preventScroll: true });
}

// `moves` gives for each key how many words and units it goes on.
function moveWith(id, moves) {
  byId(id).onkeydown = (event) => {
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [tokens, units] = moves[event.key];
    go({ token: clamp(view.token + tokens, 1, data.tokens.length), unit: clamp(view.unit + units, 1, data.units) }, true);
  };
}

const afresh = { set: [], word: undefined, token: undefined, unit: undefined };
byId("sentence").oninput = ({ target }) => go({ ...afresh, text: target.value }, isTyping);
byId("sentence").onchange = () => { isTyping = false; };
byId("backward").onchange = ({ target }) => go({ backward: target.checked ? "on" : undefined });
byId("layer").onchange = ({ target }) => go({ layer: target.value, unit: undefined });
for (const id of ["unit", "field", "reach"]) byId(id).onchange = ({ target }) => go({ [id]: target.value });
byId("frame").onclick = (event) => go(pointedAt(event));
byId("frame").onmousemove = (event) => readOut(pointedAt(event));
byId("frame").onmouseleave = () => readOut(view);
moveWith("words", { ArrowLeft: [-1, 0], ArrowRight: [1, 0], Home: [-Infinity, 0], End: [Infinity, 0] });
moveWith("atlas", { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] });
onpopstate = () => { isTyping = false; refresh(); };
matchMedia("(prefers-color-scheme: dark)").onchange = () => { readPalette(); draw(); };

document.body.classList.toggle("is-live", Boolean(given.live));
data = given.data;
readPalette();
refresh();
