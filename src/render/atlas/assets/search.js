// What the search finds, and what to say when it finds nothing.

const queryWords = () => state.q.toLowerCase().split(/\s+/).filter(isPresent);

// The event that `text` names exactly: 0x9F, 9f, r9f, 0x009f, or its name in any case.
function eventCalled(text) {
  const word = text.trim().toLowerCase();
  const digits = word.match(/^(?:0x|r)?([0-9a-f]{1,8})$/)?.[1];
  const bare = (name) => name?.toLowerCase().replace(/\?$/, "");
  return part().events.find((event) => digits && Number(event.id) === parseInt(digits, 16)) ??
    part().events.find((event) => bare(event.name) === bare(word));
}

const searchTexts = new WeakMap();

// `textsOf` lists the texts of an item. It is called once, so that a keystroke stays quick.
function searchText(item, textsOf) {
  if (!searchTexts.has(item)) {
    searchTexts.set(item, textsOf(item).flat(Infinity).filter(isPresent).join("\n").toLowerCase());
  }
  return searchTexts.get(item);
}

// Those of `items` that hold each word.
function matching(items, textsOf, words = queryWords()) {
  if (words.length === 0) return items;
  return items.filter((item) => {
    const text = searchText(item, textsOf);
    return words.every((word) => text.includes(word));
  });
}

// Puts first the items that pass the first test, then those that pass the second, and so on.
function ranked(items, ...tests) {
  const ranks = [...tests, null].map(() => []);
  for (const item of items) ranks.at(tests.findIndex((test) => test(item))).push(item);
  return ranks.flat();
}

const isQuery = (text) => text.toLowerCase() === state.q.trim().toLowerCase();

// Each kind of thing that can be searched: its view, its matches, and how to list and open one.
const KINDS = {
  event: {
    view: "events", found: () => foundEvents(part().events), open: (event) => ({ event: event.id }),
    isExact: (event) => event === eventCalled(state.q), label: labelOf, about: (event) => meaningCell(event),
  },
  instruction: {
    view: "instructions", found: () => foundInstructions(part().instructions),
    open: (row) => ({ instruction: row.name }), isExact: (row) => isExactInstruction(row),
    label: (row) => row.instruction, about: (row) => faint(instructionSummary(row)),
  },
  snippet: {
    view: "snippets", found: () => foundSnippets(part().snippets), open: (snippet) => ({ snippet: snippet.name }),
    isExact: (snippet) => isQuery(snippet.name), label: (snippet) => snippet.name,
    about: (snippet) => faint(snippetSummary(snippet)),
  },
  function: {
    view: "functions", found: () => foundFunctions(), open: (one) => ({ function: one.key }),
    isExact: (one) => isQuery(one.name), label: (one) => one.name, about: (one) => faint(functionSummary(one)),
  },
};

// `reason` is a sentence. The links lead to wherever there is something to see.
function emptyNotice(reason) {
  const elsewhere = state.q.trim() === "" ? [] : Object.entries(KINDS)
    .filter(([, kind]) => kind.view !== state.view)
    .map(([noun, kind]) => ({ noun, view: kind.view, count: kind.found().length }))
    .filter(({ count }) => count > 0);
  return el("div", { class: "empty" }, el("p", {}, reason),
    elsewhere.map(({ noun, view, count }) =>
      link(`See ${countOf(count, `matching ${noun}`)}`, visit(view, { q: state.q }))),
    state.filter && link("Remove the filter", { filter: "" }),
    state.q && link("Clear the search", { q: "" }));
}

const noMatch = (noun) => `No ${noun} matches “${state.q.trim()}”.`;

// What the search shows in a view that has no list of its own.
function everythingView() {
  const exact = [];
  const others = [];
  for (const [noun, kind] of Object.entries(KINDS)) {
    kind.found().forEach((item, at) => (at === 0 && kind.isExact(item) ? exact : others).push({ noun, kind, item }));
  }
  const items = [...exact, ...others];
  return listView({
    id: "found", items, open: ({ kind, item }) => kind.open(item),
    columns: {
      kind: { title: "Kind", cell: ({ noun }) => faint(noun) },
      name: { title: "Name", cell: ({ kind, item }) => code(kind.label(item)) },
      about: { title: "About", cell: ({ kind, item }) => kind.about(item) },
    },
    status: `${countOf(items.length, "result")}.`,
    whyEmpty: () => noMatch(profile() ? "function" : "event, instruction or snippet"),
  });
}
