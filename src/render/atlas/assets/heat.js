// Events against snippets or classes of instruction: which rows and columns, and what they mean.

const AXES = {
  pairs: { title: "Pairs", column: "pair", member: "pair", cell: "real less fake, per repetition" },
  classes: { title: "Classes", column: "class of instruction", member: "instruction", cell: "the mean count per repetition" },
  tests: { title: "Tests", column: "test", member: "variant", cell: "the mean count per repetition" },
};
const FAINTEST_RATE = 0.02;
const STRONGEST_RATE = 8;
const PRINTED_COLUMNS = 18;

const chosenMap = () => part().maps.find((map) => map.axis === state.map) ?? part().maps[0];
const columnIndex = (name) => chosenMap()?.columns.findIndex((column) => column.name === name) ?? -1;

// From 0 to 1, on a logarithmic scale that is the same for every event, so that rows can be
// compared. A pair's cell is 0 unless the change is clear, so even its smallest rates show.
function heatStrength(map, rate) {
  if (!rate || (Math.abs(rate) < FAINTEST_RATE && map.axis !== "pairs")) return 0;
  const place = Math.log(Math.abs(rate) / FAINTEST_RATE) / Math.log(STRONGEST_RATE / FAINTEST_RATE);
  return 0.12 + 0.88 * clamp(place, 0, 1) ** 1.5;
}

const heatColour = (rate, strength) => `rgb(var(${rate > 0 ? "--up" : "--down"}) / ${strength})`;

function heatLegend(map) {
  const entry = (look, text) => el("span", { class: "key" }, el("span", look), text);
  const rates = [...(map.axis === "pairs" ? [-1] : []), 0.1, 1, STRONGEST_RATE];
  return [
    rates.map((rate) => entry({
      class: "swatch", style: `background: ${heatColour(rate, heatStrength(map, rate))}`,
    }, rate === STRONGEST_RATE ? `${rate}+` : rate)),
    entry({ class: "swatch unmeasured" }, "not measured"),
  ];
}

const columnTexts = (column) => [column.name, column.names];

// A word of the search that is found in a column narrows the columns, and the other words narrow
// the rows. An event's exact id or name always means its row. Columns are given by their indices.
function heatSelection(map) {
  const isForColumns = (word) => !eventCalled(word) && matching(map.columns, columnTexts, [word]).length > 0;
  const columnWords = queryWords().filter(isForColumns);
  const rowWords = queryWords().filter((word) => !columnWords.includes(word));
  const found = new Set(matching(map.columns, columnTexts, columnWords));
  const indices = [...map.columns.keys()].filter((index) => found.has(map.columns[index]));
  const shows = (event, index) => heatStrength(map, map.rows[event.id]?.[index]) > 0;
  const candidates = shownEvents(rowWords);
  const events = candidates.filter((event) => indices.some((index) => shows(event, index)));
  const columns = rowWords.length === 0 ? indices : indices.filter((index) => events.some((event) => shows(event, index)));
  return { events, columns: ranked(columns, (index) => isQuery(map.columns[index].name)), candidates, columnWords };
}

function whyNoHeat(map, { candidates, columnWords }) {
  const { column } = AXES[map.axis];
  if (columnWords.length > 0) return `Nothing that the search${state.filter && " and the filter"} leave shows in a matching ${column}.`;
  if (candidates.length > 0) return `Every row is empty: no ${column} here moves the ${countOf(candidates.length, "chosen event")}.`;
  return state.filter || state.q.trim() === "" ? whyNoEvent() : noMatch(`event or ${column}`);
}

// The map's figures for an export. A cell that was not measured is "-", as in the other tables.
function heatContents(map, events, columns) {
  return {
    title: `Heat map of ${AXES[map.axis].title.toLowerCase()}`, count: events.length,
    columns: [{ title: "Id" }, { title: "Name" }, ...columns.map((index) => ({ title: map.columns[index].name, number: true }))],
    row: (at) => [events[at].id, events[at].name ?? "", ...columns.map((index) => String(map.rows[events[at].id][index] ?? "-"))],
  };
}

// Paper cannot scroll sideways, so the map is cut into tables that fit a page. Each has the events that show in it.
function printedHeat(map, events, columns) {
  const slices = [];
  for (let at = 0; at < columns.length; at += PRINTED_COLUMNS) slices.push(columns.slice(at, at + PRINTED_COLUMNS));
  const cell = (rate) => el("td", { class: "number", style: `background: ${heatColour(rate, heatStrength(map, rate) / 2)}` },
    rate === null ? "-" : heatStrength(map, rate) > 0 && formatRate(rate));
  return slices.map((slice) => el("table", { class: "facts matrix" },
    el("thead", {}, el("tr", {}, el("th", {}, "Event"), slice.map((index) => el("th", {}, el("span", {}, map.columns[index].name))))),
    el("tbody", {}, events.filter((event) => slice.some((index) => heatStrength(map, map.rows[event.id][index]) > 0))
      .map((event) => el("tr", {}, el("td", {}, labelOf(event)), slice.map((index) => cell(map.rows[event.id][index])))))));
}

// A column that is one snippet leads to it, and any other to a pane of its own.
function columnOpening(column) {
  return findSnippet(column.name) ? visit("snippets", { snippet: column.name }) : { ...NOTHING_OPEN, column: column.name };
}

// The top of an event's pane, when a cell opened it.
function cellSection(event) {
  const map = chosenMap();
  const index = columnIndex(state.column);
  if (index < 0) return null;
  const column = map.columns[index];
  const rate = map.rows[event.id]?.[index] ?? null;
  const move = map.axis === "pairs" && event.moves.find((one) => one.snippet === column.name);
  const pair = move ? [tag(move.verdict), `Real ${formatRate(move.real)}, fake ${formatRate(move.fake)}, per repetition.`]
    : "This pair does not clearly change it.";
  const mean = `The mean count per repetition, over ${countOf(column.members, AXES[map.axis].member)}.`;
  return el("div", { id: "cell" },
    el("p", {}, el("strong", {}, formatRate(rate)), " in ", link(column.name, columnOpening(column))),
    rate !== null && note(map.axis === "pairs" ? pair : mean));
}

// The events that show in a column, highest first.
function columnSection(map, index) {
  const rate = (event) => map.rows[event.id]?.[index];
  const events = part().events.filter((event) => heatStrength(map, rate(event)) > 0).sort((a, b) => rate(b) - rate(a));
  const table = (some) => listTable(["Event", ">Mean count"], some.map((event) => [eventLink(event.id), formatRate(rate(event))]));
  return section("Events per repetition", events.length > 0 ? folded(events, table, 12) : note("None counted."));
}

function columnPane(index) {
  const map = chosenMap();
  const { name, members, names } = map.columns[index];
  return pane(name,
    names.length > 0 && section(countOf(members, AXES[map.axis].member),
      folded(names, (some) => el("p", {}, commas(some.map(sourceLink))), 12)),
    columnSection(map, index));
}

// This text fills the pane while nothing is open, so that opening a cell does not resize the map.
function heatHelp(map) {
  const { column, cell } = AXES[map.axis];
  return el("div", { class: "body help" }, el("h2", {}, simulatedTag(), "Reading the map"),
    el("p", {}, `A row is an event, and a column is a ${column}. A cell is ${cell}.`),
    el("p", {}, "Point at a cell to read it, or click it to open its event. A column's heading leads to its code."),
    el("p", {}, `Search for a ${column} to see the events that it moves, or for an event to see what moves it.`),
    note("Colours are on one logarithmic scale. Rows with nothing in them are left out."));
}

function heatView() {
  const map = chosenMap();
  const { maps } = part();
  const selection = heatSelection(map);
  const { events, columns } = selection;
  const status = `${countOf(events.length, "event")} in ${columns.length} of ${countOf(map.columns.length, "column")}.`;
  const view = events.length > 0 ? heatGrid(map, events, columns, status) : pageView(status, emptyNotice(whyNoHeat(map, selection)));
  const bar = el("div", { class: "bar" },
    maps.length > 1 && el("span", { class: "group" }, choices("map", maps.map((one, at) => [at ? one.axis : "", AXES[one.axis].title]))),
    filterChoices());
  return { ...view, nodes: [bar, ...view.nodes], legend: heatLegend(map), help: heatHelp(map) };
}
