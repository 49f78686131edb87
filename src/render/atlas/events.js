// The table of events.

const hasRule = (event) => event.kind !== "none";
const countersOf = (event) => event.measured_counters ?? event.listed_counters;
const isProvoked = (move) => ["hit", "only", "more"].includes(move.verdict);

const FILTERS = {
  all: ["All", () => true],
  counted: ["Counted", (event) => event.counted],
  unnamed: ["Unnamed", (event) => !event.name],
  ruled: ["With a rule", hasRule],
  open: ["With no rule", (event) => event.counted && !hasRule(event)],
};

function whyNoRule(event) {
  if (!event.measured) return "not measured";
  if (!event.counted) return "never counted";
  return event.enough_evidence ? "no rule" : "not enough evidence";
}

function meaningCell(event) {
  if (hasRule(event)) return el("div", { class: "brief", title: event.rule }, tag("inferred"), event.rule);
  const [move, ...others] = event.moves.filter(isProvoked);
  if (move) return [tag(move.verdict), move.snippet, others.length > 0 && faint(` +${others.length}`)];
  const top = event.raised_by[0];
  return faint(whyNoRule(event), top && `; highest in ${top.measurement}`);
}

function nameCell(event) {
  if (event.name) return [el("code", {}, event.name), event.conflicts.length > 0 && [" ", tag("conflict")]];
  return event.guess && [tag("guess"), faint(event.guess)];
}

function countersCell(event) {
  if (event.measured_counters) return counterPips(event.measured_counters, true, seenWord());
  if (!event.listed_counters) return faint("unknown");
  return counterPips(event.listed_counters, false, event.counters_assumed ? "Assumed" : "Listed");
}

// A null `value` sorts last in both directions.
const COLUMNS = {
  id: { title: "Id", kind: "mono", value: (event) => Number(event.id), cell: (event) => event.id },
  name: { title: "Name", value: (event) => event.name, cell: nameCell },
  rule: {
    title: "What it counts", cell: meaningCell,
    value: (event) => event.rule ?? event.moves.find(isProvoked)?.snippet ?? null,
  },
  accuracy: {
    title: "Accuracy", kind: "number", value: (event) => (hasRule(event) ? event.accuracy : null),
    cell: (event) => hasRule(event) && event.accuracy !== null && formatShare(event.accuracy),
  },
  support: {
    title: "Evidence", kind: "number", value: (event) => event.support || null,
    cell: (event) => event.support > 0 && event.support,
  },
  counters: { title: "Counters", value: (event) => countersOf(event)?.join("") ?? null, cell: countersCell },
};

function compareEvents(a, b) {
  const [x, y] = [a, b].map(COLUMNS[state.sort.key].value);
  if (x === null || y === null) return (x === null) - (y === null);
  const order = typeof x === "number" ? x - y : x.localeCompare(y);
  return state.sort.descending ? -order : order;
}

function eventMatches(event) {
  const perfSpelling = event.id.replace("0x", "r");
  return matchesQuery(event.id, perfSpelling, event.name, event.rule, event.description, event.guess,
    event.moves.filter(isProvoked).map((move) => move.snippet), event.raised_by[0]?.measurement);
}

function shownEvents() {
  return state.part.events.filter(FILTERS[state.filter][1]).filter(eventMatches).sort(compareEvents);
}

function filterChoices() {
  return choices("filter", Object.entries(FILTERS).map(([value, [text, keeps]]) =>
    [value, `${text} ${state.part.events.filter(keeps).length}`]));
}

function sortHeading([key, column]) {
  const chosen = state.sort.key === key;
  const descending = chosen ? !state.sort.descending : column.kind === "number";
  const order = state.sort.descending ? "descending" : "ascending";
  const click = () => update({ sort: { key, descending } });
  return el("th", { scope: "col", class: column.kind ?? null, "aria-sort": chosen ? order : null },
    el("button", { type: "button", id: `sort-${key}`, click }, column.title));
}

function eventRow(event, index) {
  const click = () => openEvent(event.id);
  return el("tr", { "data-event": event.id, tabindex: index === 0 ? 0 : -1, click },
    Object.values(COLUMNS).map((column) => el("td", { class: column.kind ?? null }, column.cell(event))));
}

function onRowKey(press) {
  const row = press.target;
  const rows = row.parentElement;
  const moves = {
    ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling,
    Home: rows.firstElementChild, End: rows.lastElementChild,
  };
  if (press.key === "Enter" || press.key === " ") {
    row.click();
  } else if (press.key in moves) {
    moveFocus(row, moves[press.key]);
    if (state.event) moves[press.key]?.click();
  } else {
    return;
  }
  press.preventDefault();
}

function eventsView() {
  const events = shownEvents();
  setStatus(`${events.length} of ${countOf(state.part.events.length, "event")}. Rules are inferred ` +
    `from counts. Filled counters are ${seenWord().toLowerCase()}; outlined ones come from a table.`);
  return [
    el("div", { class: "bar" }, filterChoices()),
    el("div", { class: "scroll" },
      el("table", { id: "events", class: "list" },
        el("thead", {}, el("tr", {}, Object.entries(COLUMNS).map(sortHeading))),
        el("tbody", { keydown: onRowKey }, events.map(eventRow))),
      events.length === 0 && page(note("No event matches."))),
  ];
}
