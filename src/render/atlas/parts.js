// The data, the state, and the small pieces that every view is built from.

const atlas = JSON.parse(document.getElementById("data").textContent);
const state = {
  part: atlas.parts[0],
  view: "events",
  query: "",
  filter: "all",
  sort: { key: "id", descending: false },
  map: 0,
  event: null,  // the id of the open event
};

const byId = (id) => document.getElementById(id);
const findEvent = (id) => state.part.events.find((event) => event.id === id);
const isPresent = (child) => child !== null && child !== undefined && child !== false && child !== "";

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

const tag = (text, kind = text) => el("span", { class: `tag ${kind}` }, text);
const faint = (...children) => el("span", { class: "faint" }, children);
const note = (...children) => el("p", { class: "faint" }, children);
const link = (text, click) => el("button", { type: "button", class: "link", click }, text);
const section = (title, ...children) => el("section", {}, el("h3", {}, title), children);
const page = (...children) => el("div", { class: "scroll page" }, children);
const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const labelOf = (event) => (event.name ? `${event.id} ${event.name}` : event.id);

// `titles` that start with ">" head a column of numbers.
function listTable(titles, rows) {
  const align = (column) => ({ class: titles[column].startsWith(">") ? "number" : null });
  const head = titles.map((title, column) => el("th", align(column), title.replace(/^>/, "")));
  const body = rows.map((row) => el("tr", {}, row.map((cell, at) => el("td", align(at), cell))));
  return el("table", { class: "list" },
    titles.some(isPresent) && el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}

// Buttons of which one is pressed, for state[key]. `options` are [value, text].
function choices(key, options) {
  return options.map(([value, text]) => el("button", {
    type: "button", class: "choice", id: `${key}-${value}`, "aria-pressed": state[key] === value,
    click: () => update({ [key]: value }),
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

const seenWord = () => (state.part.source.simulated ? "Simulated" : "Measured");

// Whether each word of the search is in one of the texts.
function matchesQuery(...texts) {
  const text = texts.flat().filter(isPresent).join("\n").toLowerCase();
  return state.query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

// Focus moves among many items with the arrow keys, and Tab stops at only one of them.
function moveFocus(from, to) {
  if (!to) return;
  if (from) from.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
}
