// What the search finds, and what to say when it finds nothing.

const queryWords = () => state.q.toLowerCase().split(/\s+/).filter(isPresent);

// A recording's events by their ids, as numbers, and by their names. Of two with one name, the first is kept.
const eventIndex = memoised(({ events }) => {
  const keyed = (event) => [[Number(event.id), event], ...(event.name ? [[bareName(event.name).toLowerCase(), event]] : [])];
  return new Map(events.flatMap(keyed).reverse());
});

// The event that `text` names exactly: 0x9F, 9f, r9f, 0x009f, or its name in any case.
function eventCalled(text) {
  const word = text.trim().toLowerCase();
  const digits = word.match(/^(?:0x|r)?([0-9a-f]{1,8})$/)?.[1];
  const index = eventIndex(part());
  return index.get(digits && parseInt(digits, 16)) ?? index.get(bareName(word));
}

// `textsOf` lists the texts of an item. It is called once for each item, so that a keystroke stays quick.
const searchText = memoised((item, textsOf) => textsOf(item).flat(Infinity).filter(isPresent).join("\n").toLowerCase());

// Those of `items` that hold each word.
function matching(items, textsOf, words = queryWords()) {
  if (words.length === 0) return items;
  return items.filter((item) => {
    const text = searchText(item, textsOf);
    return words.every((word) => text.includes(word));
  });
}

// The items that pass the first test, then those that pass the second, and so on. The last list passes none.
function ranksOf(items, tests) {
  const ranks = [...tests, null].map(() => []);
  for (const item of items) ranks.at(tests.findIndex((test) => test(item))).push(item);
  return ranks;
}

const ranked = (items, ...tests) => ranksOf(items, tests).flat();

const isQuery = (text) => text.toLowerCase() === state.q.trim().toLowerCase();

// Each kind of thing that can be searched: its view, its matches, and how to list and open one.
const KINDS = {
  event: {
    view: "events", found: () => foundEvents(part().events), open: (event) => ({ event: event.id }),
    isExact: (event) => event === eventCalled(state.q), label: (event) => code(labelOf(event)), about: (event) => meaningCell(event),
  },
  instruction: {
    view: "instructions", found: () => foundInstructions(part().instructions),
    open: (row) => ({ instruction: row.name }), isExact: (row) => isExactInstruction(row),
    label: (row) => instructionLabel(row), about: (row) => faint(instructionSummary(row)),
  },
  size: {
    view: "overview", found: () => foundSizes(), open: (line) => ({ snippet: line.probe }), isExact: (line) => isExactSize(line),
    label: (line) => capitalised(line.structure), about: (line) => sizeSummary(line),
  },
  snippet: {
    view: "snippets", found: () => foundSnippets(part().snippets), open: (snippet) => ({ snippet: snippet.name }),
    isExact: (snippet) => isQuery(snippet.name), label: (snippet) => code(snippet.name),
    about: (snippet) => faint(snippetSummary(snippet)),
  },
  function: {
    view: "functions", found: () => foundFunctions(), open: (one) => ({ function: one.key }),
    isExact: (one) => isQuery(one.name), label: (one) => code(one.name), about: (one) => faint(functionSummary(one)),
  },
};

// What an empty view shows: the `reason`, and links to the other views in which the search finds something.
function emptyNotice(reason) {
  const elsewhere = state.q.trim() === "" ? [] : Object.entries(KINDS)
    .filter(([, kind]) => kind.view !== state.view)
    .map(([noun, kind]) => ({ noun, view: kind.view, count: kind.found().length }))
    .filter(({ count }) => count > 0);
  return el("div", { class: "empty" }, el("p", {}, reason),
    elsewhere.map(({ noun, view, count }) =>
      link(`See ${countOf(count, `matching ${noun}`)}`, visit(view, { q: state.q }))),
    (state.filter || state.class || state.pipe) && link("Remove the filter", { filter: "", class: "", pipe: "" }),
    state.q && link("Clear the search", { q: "" }));
}

const noMatch = (noun) => `No ${noun} matches “${state.q.trim()}”.`;

// What the search shows in a view that has no list of its own.
function everythingView() {
  const found = Object.entries(KINDS).flatMap(([noun, kind]) => kind.found().map((item) => ({ noun, kind, item })));
  // A size opens its probe, so that snippet is not listed a second time.
  const probes = new Set(foundSizes().map((line) => line.probe));
  const items = ranked(found.filter(({ noun, item }) => noun !== "snippet" || !probes.has(item.name)),
    ({ kind, item }) => kind.isExact(item), ({ noun }) => noun === "size");
  return listView({
    id: "found", items, open: ({ kind, item }) => kind.open(item),
    columns: {
      kind: { title: "Kind", cell: ({ noun }) => faint(noun) },
      name: { title: "Name", cell: ({ kind, item }) => kind.label(item) },
      about: { title: "About", cell: ({ kind, item }) => kind.about(item) },
    },
    status: `${countOf(items.length, "result")}.`,
    whyEmpty: () => noMatch(profile() ? "function" : "event, instruction, size or snippet"),
  });
}
