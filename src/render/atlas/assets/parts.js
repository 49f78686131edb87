// The data, and the small pieces that every view is built from.

const atlas = JSON.parse(document.getElementById("data").textContent);

// The recording and core that are shown.
const part = () => atlas.parts[state.part || 0];

const byId = (id) => document.getElementById(id);
const findEvent = (id) => part().events.find((event) => event.id === id);
const findSnippet = (name) => part().snippets.find((snippet) => snippet.name === name);
const findInstruction = (name) => part().instructions.find((row) => row.name === name);
const isPresent = (child) => child !== null && child !== undefined && child !== false && child !== "";
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const cssPixels = (node, name) => parseFloat(getComputedStyle(node).getPropertyValue(name));

// It must match the query of small.css.
const smallScreen = matchMedia("(max-width: 899px), (max-height: 479px)");

// A child that is a string becomes a text node, so no name is ever read as markup.
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(isPresent));
  return node;
}

// A real link, so that it can be copied or opened in a new tab. `changes` are those of go().
function link(content, changes, attributes = {}) {
  const click = (press) => {
    if (press.ctrlKey || press.metaKey || press.shiftKey) return;
    press.preventDefault();
    go(changes);
  };
  return el("a", { href: addressOf({ ...state, ...changes }), click, ...attributes }, content);
}

const tag = (text, kind = text) => el("span", { class: `tag ${kind}` }, text);
const faint = (...children) => el("span", { class: "faint" }, children);
const code = (...children) => el("code", {}, children);
const note = (...children) => el("p", { class: "faint" }, children);
const section = (title, ...children) => el("section", {}, el("h3", {}, title), children);
const printedText = (text) => el("pre", { class: "printed", tabindex: 0 }, text);  // as the tool prints it
const commas = (items) => items.map((item, index) => [index > 0 && ", ", item]);
const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text.replace(/^./, (letter) => letter.toUpperCase());
const labelOf = (event) => (event.name ? `${event.id} ${event.name}` : event.id);
const simulatedTag = () => part().source.simulated && tag("SIMULATED", "simulated");
const seenWord = () => (part().source.simulated ? "Simulated" : "Measured");

// `titles` that start with ">" head a column of numbers.
function listTable(titles, rows) {
  const align = (column) => ({ class: titles[column].startsWith(">") ? "number" : null });
  const head = titles.map((title, column) => el("th", align(column), title.replace(/^>/, "")));
  const body = rows.map((row) => el("tr", {}, row.map((cell, at) => el("td", align(at), cell))));
  return el("table", { class: "facts" },
    head.some((cell) => cell.textContent) && el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}

// The first few of `items`, with the rest folded away. `draw` takes a list of them.
function folded(items, draw, shown = 5) {
  if (items.length <= shown + 1) return draw(items);
  const rest = el("details", {}, el("summary", { class: "faint" }, `${items.length - shown} more`));
  rest.addEventListener("toggle", () => rest.append(draw(items.slice(shown))), { once: true });
  return [draw(items.slice(0, shown)), rest];
}

// Buttons of which one is pressed, for state[key]. `options` are [value, text]. A press also makes `changes`.
function choices(key, options, changes = {}) {
  return options.map(([value, text]) => el("button", {
    type: "button", class: "choice", id: `${key}-${value || "default"}`, "aria-pressed": state[key] === value,
    click: () => go({ [key]: value, ...NOTHING_OPEN, ...changes }),
  }, text));
}

function formatRate(rate) {
  if (rate === null) return "not measured";
  const size = Math.abs(rate);
  return rate.toFixed(size >= 100 ? 0 : size > 0 && size < 0.1 ? 3 : 2);
}

// Rounded down, so that a rule with a counter-example never reads 100%.
const formatShare = (share) => `${(Math.floor(share * 1000 + 1e-6) / 10).toFixed(1)}%`;

function counterPips(counters, seen, title) {
  const pips = [2, 3, 4, 5, 6, 7, 8, 9].map((counter) =>
    el("span", { class: counters.includes(counter) ? "on" : null }, counter));
  const label = `${title}: PMC ${counters.join(", ")}`;
  return el("span", { class: seen ? "pips seen" : "pips", role: "img", "aria-label": label, title: label }, pips);
}

// The details of what is open. The heading stays in sight while the rest scrolls.
function pane(title, ...children) {
  return [
    el("div", { class: "heading" }, el("h2", {}, simulatedTag(), title),
      el("button", { type: "button", id: "close", title: "Close (Escape)", click: closePane }, "Close")),
    el("div", { class: "body" }, children),
  ];
}

// A view is an object with `nodes` and `status`, a `scroller`, and these functions, which the
// tables and the heat map replace:
//   follow()    marks what is open, and puts the cursor on it
//   focus()     brings the cursor into sight and gives it the focus
//   move(key)   moves the cursor, and returns the state's changes that would open what it is on
//   first()     returns the changes that open the best match of the search
function pageView(status, ...children) {
  const scroller = el("div", { class: "scroll page", tabindex: -1 }, children);
  const focus = () => scroller.focus();
  return { nodes: [scroller], status, scroller, focus, follow() {}, move: null, first: () => null };
}
