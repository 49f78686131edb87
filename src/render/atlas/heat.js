// Events against snippets or classes of instruction.

const AXES = {
  pairs: { title: "Pairs", noun: "pair", cell: "real less fake, per repetition" },
  classes: { title: "Instruction classes", noun: "page", cell: "the mean count per repetition" },
  tests: { title: "Tests", noun: "variant", cell: "the mean count per repetition" },
};
const FAINTEST_RATE = 0.02;
const STRONGEST_RATE = 8;

// On a logarithmic scale, and the same for every event, so that rows can be compared.
function heatStyle(rate) {
  if (rate === null) return { class: "unmeasured" };
  if (Math.abs(rate) < FAINTEST_RATE) return {};
  const place = Math.log(Math.abs(rate) / FAINTEST_RATE) / Math.log(STRONGEST_RATE / FAINTEST_RATE);
  const strength = 0.06 + 0.94 * Math.min(1, place) ** 1.5;
  return { style: `background: rgb(var(${rate > 0 ? "--up" : "--down"}) / ${strength.toFixed(2)})` };
}

function heatLegend(map) {
  const rates = [...(map.axis === "pairs" ? [-1] : []), 0.1, 1, STRONGEST_RATE, null];
  return rates.map((rate) => {
    const look = heatStyle(rate);
    const text = rate === null ? "not measured" : rate === STRONGEST_RATE ? `${rate} or more` : rate;
    return [el("span", { ...look, class: `swatch ${look.class ?? ""}` }), faint(text)];
  });
}

function describeCell(map, cell) {
  const event = findEvent(cell.parentElement.dataset.event);
  const column = map.columns[cell.cellIndex - 1];
  const members = column.members > 1 ? ` (${countOf(column.members, AXES[map.axis].noun)})` : "";
  const rate = map.rows[event.id][cell.cellIndex - 1];
  cell.title = `${labelOf(event)} in ${column.name}${members}: ${formatRate(rate)}`;
  setStatus(cell.title);
}

function onCellKey(press) {
  const cell = press.target;
  const row = cell.parentElement;
  const moves = {
    ArrowRight: cell.nextElementSibling, ArrowLeft: cell.cellIndex > 1 ? cell.previousElementSibling : null,
    ArrowDown: row.nextElementSibling?.cells[cell.cellIndex],
    ArrowUp: row.previousElementSibling?.cells[cell.cellIndex],
    Home: row.cells[1], End: row.lastElementChild,
  };
  if (press.key === "Enter" || press.key === " ") cell.click();
  else if (press.key in moves) moveFocus(cell, moves[press.key]);
  else return;
  press.preventDefault();
}

function heatTable(map, events) {
  const point = ({ target }) => target.matches("td") && describeCell(map, target);
  const head = map.columns.map(({ name }) => el("th", { scope: "col", title: name }, el("span", {}, name)));
  const rows = events.map((event) => el("tr", { "data-event": event.id, click: () => openEvent(event.id) },
    el("th", { scope: "row" }, labelOf(event)), map.rows[event.id].map((rate) => el("td", heatStyle(rate)))));
  if (rows.length > 0) rows[0].cells[1].tabIndex = 0;
  return el("table", { id: "heat" }, el("thead", {}, el("tr", {}, el("th", {}), head)),
    el("tbody", { mouseover: point, focusin: point, keydown: onCellKey }, rows));
}

function heatView() {
  const maps = state.part.maps;
  const map = maps[state.map];
  const matching = shownEvents();
  const events = matching.filter((event) => map.rows[event.id]?.some((rate) => Math.abs(rate) >= FAINTEST_RATE));
  setStatus(`${countOf(events.length, "event")}, leaving out ${matching.length - events.length} with an empty row. ` +
    `A cell is ${AXES[map.axis].cell}; point at one to read it.`);
  return [
    el("div", { class: "bar" }, filterChoices(),
      maps.length > 1 && choices("map", maps.map((one, index) => [index, AXES[one.axis].title])), heatLegend(map)),
    el("div", { class: "scroll" },
      events.length > 0 ? heatTable(map, events) : page(note("No matching event shows here."))),
  ];
}
