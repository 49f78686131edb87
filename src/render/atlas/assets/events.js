// The table of events.

const hasRule = (event) => event.kind !== "none";
const countersOf = (event) => event.measured_counters ?? event.listed_counters;
const isProvoked = (move) => ["hit", "only", "more"].includes(move.verdict);

// How far the counts alone go in telling what an id is. An id that never counted has no standing.
function standingOf(event) {
  const { identity } = event;
  if (identity && identity.standing !== "unexplained") return identity.standing;
  if (hasRule(event)) return "described";
  return event.counted || identity ? "unexplained" : null;
}

const STANDINGS = {
  named: "The counts single out one of Apple's names",
  twins: "Two ids count alike, and have two of Apple's names in either order",
  grouped: "It passed some tests of a name, but not enough to get it",
  described: "The counts give a meaning or a rule, but no name",
  unexplained: "It counts, but these counts do not say what",
};

const FILTERS = new Map([
  ["", ["All", () => true]],
  ...Object.keys(STANDINGS).map((key) => [key, [capitalised(key), (event) => standingOf(event) === key]]),
  ["conflict", ["In conflict", (event) => event.conflicts.length > 0]],
  ["counted", ["Counted", (event) => event.counted]],
  ["unnamed", ["Unnamed", (event) => !event.name]],
  ["ruled", ["With a rule", hasRule]],
  ["open", ["With no rule", (event) => event.counted && !hasRule(event)]],
]);
const filteredEvents = (filter = state.filter) => part().events.filter(FILTERS.get(filter)[1]);

function whyNoRule(event) {
  if (!event.measured) return "not measured";
  if (!event.counted) return "never counted";
  return event.enough_evidence ? "no rule" : "not enough evidence";
}

function meaningCell(event) {
  const meaning = hasRule(event) ? event.rule : event.identity?.meaning;
  if (meaning) return el("span", { title: meaning }, tag("inferred"), meaning);
  if ((event.identity?.name || event.identity?.twin) && event.description) return el("span", { title: event.description }, event.description);
  const [move, ...others] = event.moves.filter(isProvoked);
  if (move) return [tag(move.verdict), move.snippet, others.length > 0 && faint(` +${others.length}`)];
  const top = event.raised_by[0];
  return faint(whyNoRule(event), top && `; highest in ${top.measurement}`);
}

function nameCell(event) {
  const conflict = event.conflicts.length > 0 && tag("conflict");
  if (event.name) return [conflict, code(event.name)];
  const candidates = event.identity?.candidates ?? [];
  if (candidates.length > 0) return [conflict, faint("may be ", code(candidates.join(" or ")))];
  return [conflict, event.guess && [tag("guess"), faint(event.guess)]];
}

function idCell(event) {
  const standing = standingOf(event);
  return [el("span", { class: `dot ${standing ?? ""}`, title: STANDINGS[standing] ?? null }), code(event.id)];
}

function countersCell(event) {
  if (event.measured_counters) return counterPips(event.measured_counters, true, seenWord());
  if (!event.listed_counters) return faint("unknown");
  return counterPips(event.listed_counters, false, event.counters_assumed ? "Assumed" : "Listed");
}

const EVENT_COLUMNS = {
  id: { title: "Id", value: (event) => Number(event.id), cell: idCell },
  name: { title: "Name", value: (event) => event.name, cell: nameCell },
  rule: {
    title: "What it counts", cell: meaningCell,
    value: (event) => event.rule ?? event.identity?.meaning ?? event.moves.find(isProvoked)?.snippet ?? null,
  },
  accuracy: {
    title: "Accuracy", number: true, value: (event) => (hasRule(event) ? event.accuracy : null),
    cell: (event) => hasRule(event) && event.accuracy !== null && formatShare(event.accuracy),
  },
  support: {
    title: "Evidence", number: true, value: (event) => event.support || null,
    cell: (event) => event.support > 0 && event.support,
  },
  counters: { title: "Counters", value: (event) => countersOf(event)?.join("") ?? null, cell: countersCell },
};

function eventTexts(event) {
  const examples = [...event.examples, ...event.counter_examples, ...event.raised_by];
  return [event.id, event.id.replace("0x", "r"), event.name, event.rule, event.description, event.guess,
    event.identity?.candidates, event.identity?.meaning, event.moves.map((move) => move.snippet),
    examples.map((example) => [example.measurement, example.code]), event.exceptions.map((one) => one.mnemonics)];
}

// An exact id or name comes first, and then the names that hold the words.
function foundEvents(events, words = queryWords()) {
  if (words.length === 0) return events;
  const exact = eventCalled(words.join(" "));
  const others = matching(events, eventTexts, words).filter((event) => event !== exact);
  const inLabel = (event) => words.every((word) => labelOf(event).toLowerCase().includes(word));
  return [...(exact ? [exact] : []), ...ranked(others, inLabel)];
}

function filterChoices() {
  const options = [...FILTERS].map(([value, [text]]) => ({ value, text, count: filteredEvents(value).length }));
  return choices("filter", options.filter(({ value, count }) => count > 0 || value === state.filter)
    .map(({ value, text, count }) => [value, [text, " ", el("b", {}, count)]]));
}

function whyNoEvent() {
  if (part().events.length === 0) return "No event counted in this recording.";
  const filter = `the filter “${FILTERS.get(state.filter)[0]}”`;
  if (state.q.trim() === "") return `No event passes ${filter}.`;
  const hidden = foundEvents(part().events).length;
  return hidden > 0 ? `The search finds ${countOf(hidden, "event")}, which ${filter} hides.` : noMatch("event");
}

// The order of a heading that was chosen gives way only to an exact id or name.
function shownEvents(words = queryWords()) {
  const exact = words.length > 0 && eventCalled(words.join(" "));
  return ranked(sortedBy(EVENT_COLUMNS, foundEvents(filteredEvents(), words)), (event) => event === exact);
}

function eventsView() {
  const items = shownEvents();
  return listView({
    id: "events", columns: EVENT_COLUMNS, items, open: KINDS.event.open, bar: filterChoices(), whyEmpty: whyNoEvent,
    status: [`${items.length} of ${countOf(part().events.length, "event")}. Rules are inferred from counts.`,
      el("span", { class: "wide" }, ` Filled counters are ${seenWord().toLowerCase()}; outlined ones come from a table.`)],
  });
}
