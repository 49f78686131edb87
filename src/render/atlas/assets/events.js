// The table of events.

const hasRule = (event) => event.kind !== "none";
const countersOf = (event) => event.measured_counters ?? event.listed_counters;
const isProvoked = (move) => ["hit", "only", "more"].includes(move.verdict);

const TWIN_OF_CYCLES = "A twin of cycles";

// The other parts in which an id counted, if it has a name or a meaning from them alone.
function countedElsewhere(event) {
  if (event.counted || !event.identity) return [];
  return part().named_from.map((one) => one.part)
    .filter((index) => atlas.parts[index].events.some(({ id, counted }) => id === event.id && counted));
}

// How much the counts alone say of what an id is. It is null for an id that never counted.
function standingOf(event) {
  const { identity } = event;
  if (identity && identity.standing !== "unexplained") return identity.standing;
  if (hasRule(event) || event.twin_of_cycles) return "described";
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
  ["listed", ["Only listed", (event) => !standingOf(event)]],
  ["conflict", ["In conflict", (event) => event.conflicts.length > 0]],
  ["counted", ["Counted", (event) => event.counted]],
  ["unnamed", ["Unnamed", (event) => !event.name]],
  ["ruled", ["With a rule", hasRule]],
  ["open", ["With no rule", (event) => event.counted && !hasRule(event)]],
]);
const filteredEvents = (filter = state.filter) => part().events.filter(FILTERS.get(filter)[1]);

function whyNoRule(event) {
  const files = countedElsewhere(event).map((index) => atlas.parts[index].file);
  if (files.length > 0) return `counted only in ${files.join(", ")}`;
  if (!event.measured) return "not measured";
  if (!event.counted) return "never counted";
  return event.enough_evidence ? "no rule" : "not enough evidence";
}

// A meaning in words says more than a rule that only adds up other ids, so it comes first.
function meaningOf(event) {
  const { meaning, name, twin } = event.identity ?? {};
  if (event.twin_of_cycles && !name && !twin) return TWIN_OF_CYCLES;
  return (event.kind === "features" ? event.rule : meaning ?? event.rule) ?? null;
}

function meaningCell(event) {
  const isNamed = (event.identity?.name || event.identity?.twin) && event.description;
  const relation = event.kind === "relation" && !event.twin_of_cycles &&
    el("div", { class: "faint", "data-heading": "Inferred rule" }, el("span", { "data-text": "" }, "= "), event.rule);
  if (isNamed && event.kind !== "features") return [event.description, relation];
  if (meaningOf(event)) return [tag("inferred"), meaningOf(event), meaningOf(event) !== event.rule && relation];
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

// The table does not show the rule of a twin of cycles, so it does not show that rule's accuracy.
const listedAccuracy = (event) => (hasRule(event) && !event.twin_of_cycles ? event.accuracy : null);

const EVENT_COLUMNS = {
  id: { title: "Id", value: (event) => Number(event.id), cell: idCell },
  name: { title: "Name", value: (event) => event.name, cell: nameCell },
  rule: {
    title: "What it counts", cell: meaningCell,
    value: (event) => meaningOf(event) ?? event.moves.find(isProvoked)?.snippet ?? null,
  },
  accuracy: {
    title: "Accuracy", number: true, value: listedAccuracy,
    cell: (event) => listedAccuracy(event) !== null && formatShare(listedAccuracy(event)),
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
    event.identity?.candidates, event.identity?.meaning, event.twin_of_cycles && TWIN_OF_CYCLES,
    event.moves.map((move) => move.snippet),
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
  const offered = options.filter(({ value, count }) => count > 0 || value === state.filter);
  const [all, ...others] = offered.map(({ value, text, count }) => [value, `${text} (${count})`]);
  // The style sheet shows the buttons where they fit, and the menu where they do not.
  return [choices("filter", offered.map(({ value, text, count }) => [value, [text, " ", el("b", {}, count)]])),
    menu("filter", "Filter", all?.[1] ?? "All", [["", others]])];
}

function whyNoEvent() {
  if (part().events.length === 0) return "No event counted in this recording.";
  const filter = `the filter “${FILTERS.get(state.filter)[0]}”`;
  if (state.q.trim() === "") return `No event passes ${filter}.`;
  const hidden = foundEvents(part().events).length;
  return hidden > 0 ? `The search finds ${countOf(hidden, "event")}, which ${filter} hides.` : noMatch("event");
}

// An exact id or name stays first under any sort.
function shownEvents(words = queryWords()) {
  const exact = words.length > 0 && eventCalled(words.join(" "));
  return ranked(sortedBy(EVENT_COLUMNS, foundEvents(filteredEvents(), words)), (event) => event === exact);
}

// The banner credits only the recording that is shown, and names may come from others.
function otherCredits() {
  const { named_from: files, source } = part();
  const credits = new Set(files.map(({ credit }) => credit).filter((credit) => credit && credit !== source.credit));
  return credits.size > 0 && ` Names also draw on readings by ${[...credits].join(" and ")}.`;
}

function eventsView() {
  const items = shownEvents();
  return listView({
    id: "events", columns: EVENT_COLUMNS, items, open: KINDS.event.open, bar: filterChoices(), whyEmpty: whyNoEvent,
    status: [`${items.length} of ${countOf(part().events.length, "event")}. Rules are inferred from counts.`, otherCredits(),
      el("span", { class: "wide" }, ` Filled counters are ${seenWord().toLowerCase()}; outlined ones come from a table.`)],
  });
}
