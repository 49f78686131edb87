// The data, and the small pieces that every view is built from.

const atlas = JSON.parse(document.getElementById("data").textContent);

// The recording and core that are shown.
const part = () => atlas.parts[state.part || 0] ?? atlas.empty_part;

const byId = (id) => document.getElementById(id);
const findEvent = (id) => part().events.find((event) => event.id === id);
const findSnippet = (name) => part().snippets.find((snippet) => snippet.name === name);
const findInstruction = (name) => part().instructions.find((row) => row.name === name);
const isPresent = (child) => child !== null && child !== undefined && child !== false && child !== "";
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const cssPixels = (node, name) => parseFloat(getComputedStyle(node).getPropertyValue(name));

// Wraps `make` so that it runs once for each object that is given as its first argument.
function memoised(make) {
  const made = new WeakMap();
  return (key, extra) => {
    if (!made.has(key)) made.set(key, make(key, extra));
    return made.get(key);
  };
}

// This query must be the same as the first one in small.css.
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
const bareName = (name) => name?.replace(/\?$/, "");  // without the mark of an inferred name
const simulatedTag = () => part().source.simulated && tag("SIMULATED", "simulated");
const coreLabel = ({ simulated, chip, core }) => `${simulated ? "SIMULATED " : ""}${chip} ${core}`;
const partLabel = ({ source, file }) => (source.chip === "other" ? file : `${coreLabel(source)}, ${file}`);
const seenWord = () => (part().source.simulated ? "Simulated" : "Measured");

// A title may start with "~" if only an export needs it, and then with ">" if it heads numbers.
function listTable(titles, rows) {
  const align = (column) => ({ class: /^~?>/.test(titles[column]) ? "number" : null });
  const isShown = (title) => /^>?[^~>]/.test(title);
  const head = titles.map((title, column) =>
    el("th", align(column), el("span", { hidden: isShown(title) ? null : "" }, title.replace(/^~?>?/, ""))));
  const body = rows.map((row) => el("tr", {}, row.map((cell, at) => el("td", align(at), cell))));
  return el("table", { class: "facts" },
    el("thead", { hidden: titles.some(isShown) ? null : "" }, el("tr", {}, head)), el("tbody", {}, body));
}

// The first few of `items`, with the rest folded away. `draw` takes a list of them.
function folded(items, draw, shown = 5) {
  if (items.length <= shown + 1) return draw(items);
  const rest = el("details", { class: "rest" }, el("summary", { class: "faint" }, `${items.length - shown} more`));
  const first = draw(items.slice(0, shown));
  rest.addEventListener("toggle", () => rest.append(el("div", {}, draw(items.slice(shown)))), { once: true });
  if (first instanceof HTMLTableElement) {
    rest.classList.add("rows");
    tableContents.set(first, () => contentsOf(draw(items)));
  }
  return [first, rest];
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
  return el("span", {
    class: seen ? "pips seen" : "pips", role: "img", "aria-label": label, title: label,
    "data-text": counters.join(" "), "data-aside": title.toLowerCase(), "data-heading": "Counters are",
  }, pips);
}

// The details of what is open. The heading stays in sight while the rest scrolls.
const pane = (title, ...children) => markedPane(simulatedTag(), title, children);

function markedPane(marks, title, ...children) {
  return [
    el("div", { class: "heading" }, el("h2", {}, marks, title),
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
//   printed()   returns all the rows for paper, if the page holds only those in sight
// A view whose figures are not all the current recording's also has `sources`, for shownSources().
// It may have a `title` for its table in an export.
function pageView(status, ...children) {
  const scroller = el("div", { class: "scroll page", tabindex: -1 }, children);
  const focus = () => scroller.focus();
  return { nodes: [scroller], status, scroller, focus, follow() {}, move: null, first: () => null };
}
