// Two cores, chips or models side by side. state.a and state.b are their places among SIDES.

const SIDES = atlas.comparisons.sides.map((side, at) => {
  const { model } = side;
  const recorded = atlas.parts[at];
  if (recorded) {
    return { ...side, at, part: recorded, label: partLabel(recorded), summary: recorded.source.summary, mark: recorded.source.simulated ? "SIMULATED" : "" };
  }
  const mark = model.simulated ? "SIMULATED MODEL" : "MODEL";
  return { ...side, at, label: `${mark} ${model.name}, ${model.file || "built in"}`, summary: model.summary, mark };
});

const sharedRowCount = ({ instructions, sizes, events, figures }) => instructions.length + sizes.length + events.length + figures.length;
const COMPARABLE = atlas.comparisons.pairs.filter((pair) => sharedRowCount(pair) > 0);

// Unless the address names the sides, A is the recording that was shown, and B the one with most
// in common with it. Recorded instructions are preferred to a model's, since a model has them all.
function settleComparison() {
  if (state.view !== "compare") {
    Object.assign(state, { a: "", b: "", topic: "", show: "", row: "" });
    return;
  }
  const isSide = (place) => /^(0|[1-9]\d*)$/.test(place) && place < SIDES.length;
  const pairsWith = (place) => COMPARABLE.filter(({ sides }) => sides.includes(Number(place)));
  if (!isSide(state.a)) state.a = String([Number(state.part), ...COMPARABLE[0].sides].find((at) => pairsWith(at).length > 0 && String(at) !== state.b));
  if (!isSide(state.b) || state.b === state.a) {
    const pairs = pairsWith(state.a).sort((x, y) => sharedRowCount(y) - sharedRowCount(x));
    const [best] = ranked(pairs, (pair) => pair.instructions.length > 0 && SIDES[pair.sides[1]].part);
    state.b = String((best?.sides ?? [0, 1]).find((at) => at !== Number(state.a)));
  }
  if (!offeredTopics().includes(state.topic)) state.topic = offeredTopics()[0] ?? "";
  if (!VERDICTS.has(state.show)) state.show = "";
  Object.assign(state, { ...NOTHING_OPEN, row: state.row });
}

const comparedPairs = new Map();

// The page holds each pair once, with the lower place first. This turns it to the reader's A and B.
function comparedPair() {
  const key = `${state.a} ${state.b}`;
  if (comparedPairs.has(key)) return comparedPairs.get(key);
  const [a, b] = [Number(state.a), Number(state.b)];
  const stored = atlas.comparisons.pairs.find(({ sides }) => sides.includes(a) && sides.includes(b));
  const turnList = ([first, second, ...rest]) => (a < b ? [first, second, ...rest] : [second, first, ...rest]);
  const turn = (one) => (a < b ? one : { ...one, a: one.b, b: one.a });
  const [testsA, testsB] = turnList(stored.tests);
  const pair = {
    a: SIDES[a], b: SIDES[b], tests: { a: testsA, b: testsB },
    instructions: stored.instructions.map(turnList).sort(([x], [y]) => x - y), sizes: stored.sizes.map(turnList), figures: stored.figures.map(turn),
    events: stored.events.map((one) => ({ ...turn(one), widest: one.widest.map(([name, ...rates]) => [name, ...turnList(rates)]) })),
  };
  pair.rows = Object.fromEntries(Object.entries(TOPICS).map(([name, topic]) => [name, topic.rows(pair)]));
  for (const row of Object.values(pair.rows).flat()) row.verdict = verdictOf(row);
  comparedPairs.set(key, pair);
  return pair;
}

const offeredTopics = () => Object.keys(TOPICS).filter((name) => comparedPair().rows[name].length > 0);
const comparedRows = () => comparedPair().rows[state.topic] ?? [];

const VERDICTS = new Map([
  ["differs", "differs"], ["same", "same"], ["undecided", "undecided"], ["unmeasured", "not measured"],
  ["only-a", "only in A"], ["only-b", "only in B"],
]);

function verdictOf({ a, b, signs }) {
  if (!a || !b) return a ? "only-a" : "only-b";
  if (signs.includes("!")) return "differs";
  if (signs.includes("?")) return "undecided";
  return signs.includes("=") ? "same" : "unmeasured";
}

const wordList = new Intl.ListFormat("en-GB");
const aspectsWith = (sign, row) => wordList.format(TOPICS[state.topic].aspects.filter((_, at) => row.signs[at] === sign));

// "A" or "B (MODEL)". It heads a side's figures, so that they say what they are wherever they are pasted.
function sideHeading(key) {
  const { mark } = comparedPair()[key];
  return mark ? `${key.toUpperCase()} (${mark})` : key.toUpperCase();
}

function sideSource({ part: recorded, model, summary }) {
  if (recorded) return creditOf(recorded, state.topic === "events");
  return `${summary}. The model has ${model.provenance}`;
}

// The column of one side's half of a figure. `exported` columns have longer headings and no marks.
function sideColumn(figure, key, exported) {
  const of = (read) => read && ((row) => (row[key] ? read(row[key]) : null));
  if (exported) return { title: `${figure.title} ${sideHeading(key)}`, number: figure.number, text: of(figure.text), cell: of(figure.cell) };
  const kind = comparedPair()[key].model ? "modelled" : "";
  return {
    title: `${figure.title} ${key.toUpperCase()}`, number: figure.number, value: of(figure.value), class: figure.wide ? `side-${key} if-wide` : `side-${key}`,
    short: [key.toUpperCase(), figure.short].filter(isPresent).join(" "),
    cell: (row) => row[key] && el(row.signs[figure.aspect] === "!" ? "mark" : "span", { class: kind }, figure.cell(row[key])),
  };
}

// Says what differs if no figure in the row is marked. A narrow table leaves out the `wide` figures.
function unmarkedDifference(row, figures, topic) {
  if (row.verdict !== "differs") return null;
  const marked = Object.values({ ...figures, ...topic.shared }).filter(({ aspect }) => row.signs[aspect] === "!");
  return marked.every(({ wide }) => wide) && el("div", { class: marked.length > 0 ? "faint if-narrow" : "faint" }, aspectsWith("!", row));
}

function comparedColumns(topic, exported) {
  const figures = topic.figures(comparedRows());
  // What differs comes first, and of that the rows whose figures are furthest apart.
  const distance = (row) => Math.max(0, ...Object.values(figures).filter(({ number, aspect }) => number && row.signs[aspect] === "!")
    .map(({ value }) => Math.abs(Math.log((value(row.a) + 0.01) / (value(row.b) + 0.01)))));
  const verdict = {
    title: "Verdict", help: "It sorts the largest differences first", text: (row) => VERDICTS.get(row.verdict),
    value: (row) => (row.verdict === "differs" ? -distance(row) : 1 + [...VERDICTS.keys()].indexOf(row.verdict)),
    cell: (row) => [tag(VERDICTS.get(row.verdict), `is-${row.verdict}`), unmarkedDifference(row, figures, topic)],
  };
  const halves = Object.entries({ ...figures, ...(exported && topic.exported) }).flatMap(([name, figure]) =>
    SIDE_KEYS.map((key) => [`${name}-${key}`, sideColumn(figure, key, exported)]));
  const hasText = ([, { text }]) => !exported || !text || comparedRows().some((row) => isPresent(text(row)));
  return {
    name: topic.name, ...Object.fromEntries(halves.filter(hasText)), ...topic.shared, outcome: verdict,
    ...(exported && topic.aspects.length > 1 && { aspects: { title: "Differs in", text: (row) => aspectsWith("!", row) } }),
  };
}

// Choosing the core that the other side has swaps the two.
function sideBar(key, other) {
  const side = comparedPair()[key];
  const change = ({ target: { value } }) => go({ [key]: value, ...(value === state[other] && { [other]: state[key] }), ...NOTHING_OPEN });
  return el("div", { class: side.mark ? "side marked" : "side" },
    el("label", {}, el("strong", {}, key.toUpperCase()), el("select", { id: `side-${key}`, change },
      SIDES.map(({ at, label }) => el("option", { value: at, selected: at === side.at ? "" : null }, label)))),
    el("p", {}, side.model ? [side.summary, el("span", { class: "wide" }, `. It has ${side.model.provenance}`)] : sideSource(side)));
}

function compareView() {
  const pair = comparedPair();
  const sides = el("div", { id: "sides" }, sideBar("a", "b"), sideBar("b", "a"));
  const topic = TOPICS[state.topic];
  if (!topic) {
    const view = pageView("", emptyNotice("These two have no instructions, sizes or events to compare."));
    return { ...view, nodes: [sides, ...view.nodes] };
  }
  const all = comparedRows();
  const found = state.q.trim() ? topic.found(all) : all;
  const filtered = (verdict) => (verdict ? found.filter((row) => row.verdict === verdict) : found);
  const filters = [["", "all"], ...VERDICTS].map(([verdict, words]) => ({ verdict, words, count: filtered(verdict).length }))
    .filter(({ verdict, count }) => count > 0 || ["", "differs", state.show].includes(verdict));
  const columns = comparedColumns(topic, false);
  const sorted = sortedBy(columns, filtered(state.show));
  const items = state.q.trim() ? ranked(sorted, topic.isExact) : sorted;
  const view = listView({
    id: "compared", columns, exported: () => comparedColumns(topic, true), items, open: (row) => ({ row: row.key }),
    bar: [el("span", { class: "group" }, choices("topic", offeredTopics().map((name) => [name, TOPICS[name].title]), { sort: "" })),
      choices("show", filters.map(({ verdict, words, count }) => [verdict, [capitalised(words), " ", el("b", {}, count)]])),
      menu("show", "Filter", `All (${found.length})`, [["", filters.slice(1).map(({ verdict, words, count }) => [verdict, `${capitalised(words)} (${count})`])]])],
    whyEmpty: () => (found.length === 0 ? noMatch(topic.noun) : [`No ${topic.noun} passes the filter “${capitalised(VERDICTS.get(state.show))}”. `, link("Show all", { show: "" })]),
    status: [`${items.length} of ${countOf(all.length, topic.noun)}.`, el("span", { class: "wide" }, ` ${topic.hint}`)],
  });
  view.scroller.dataset.topic = state.topic;
  return { ...view, title: `${topic.title} compared`, nodes: [sides, ...view.nodes], sources: SIDE_KEYS.map((key) => [`Source ${key.toUpperCase()}`, sideSource(pair[key])]) };
}

function verdictSentence(row, topic) {
  const within = (sign) => (topic.aspects.length > 1 ? ` in ${aspectsWith(sign, row)}` : "");
  return {
    differs: `The two differ${within("!")}.`, same: `The two agree${within("=")}.`,
    undecided: `It is undecided whether they differ${within("?")}. ${topic.undecided}`,
    unmeasured: "There is no figure that both sides have.",
    "only-a": "Only A has it. That does not show that B's core lacks it.",
    "only-b": "Only B has it. That does not show that A's core lacks it.",
  }[row.verdict];
}

const findComparedRow = (key) => comparedRows().find((row) => row.key === key);

function comparedRowPane(row) {
  const pair = comparedPair();
  const topic = TOPICS[state.topic];
  const marks = SIDE_KEYS.map((key) => pair[key].mark && tag(`${key.toUpperCase()}: ${pair[key].mark}`, "simulated"));
  return markedPane(marks, topic.heading(row), el("p", { class: "verdict" }, verdictSentence(row, topic)), topic.details(row, pair),
    section("Sources", SIDE_KEYS.map((key) => note(`${key.toUpperCase()}: ${sideSource(pair[key])}.`,
      pair[key].model?.credits.length > 0 && ` Its figures are from: ${pair[key].model.credits.join("; ")}.`))));
}

// For the overview.
function comparisonCard() {
  return COMPARABLE.length > 0 && link([el("span", {}, `${SIDES.length} cores and models`), faint("Any two, side by side")], visit("compare"), { class: "card" });
}
