// The code that was run.

const snippetTexts = (snippet) => [snippet.name, snippet.text];

function foundSnippets(snippets) {
  const inName = (snippet) => queryWords().every((word) => snippet.name.toLowerCase().includes(word));
  return ranked(matching(snippets, snippetTexts), (snippet) => isQuery(snippet.name), inName);
}

// The comment with which a snippet starts.
function snippetSummary(snippet) {
  const lines = snippet.text.match(/^(?:\/\/(?!@).*\n)+/)?.[0] ?? "";
  return lines.replace(/^\/\/\s*/gm, "").replace(/\s+/g, " ").trim();
}

const SNIPPET_COLUMNS = {
  name: { title: "Snippet", value: (snippet) => snippet.name, cell: (snippet) => code(snippet.name) },
  about: {
    title: "About",
    cell: (snippet) => (snippet.error ? [tag("failed"), snippet.error] : faint(snippetSummary(snippet))),
  },
  kind: { title: "Kind", value: (snippet) => snippet.kind, cell: (snippet) => snippet.kind },
  runs: { title: "Runs", number: true, value: (snippet) => snippet.runs, cell: (snippet) => snippet.runs },
};

function snippetsView() {
  const items = ranked(sortedBy(SNIPPET_COLUMNS, foundSnippets(part().snippets)), (snippet) => isQuery(snippet.name));
  return listView({
    id: "snippets", columns: SNIPPET_COLUMNS, items, open: KINDS.snippet.open,
    status: `${items.length} of ${countOf(part().snippets.length, "snippet")}.`, whyEmpty: () => noMatch("snippet"),
  });
}

// Comments and directives are set apart from the instructions.
function sourceText(text) {
  const piece = (one) => (one.startsWith("//") ? el("span", { class: one[2] === "@" ? "directive" : "faint" }, one) : one);
  return el("pre", {}, text.split(/(\/\/.*)/).map(piece));
}

function snippetPane(snippet) {
  const moves = part().events.flatMap((event) =>
    event.moves.filter((move) => move.snippet === snippet.name).map((move) => ({ ...move, id: event.id })));
  const table = (some) => listTable(["Event", "Verdict", ">Real", ">Fake"], some.map((move) =>
    [eventLink(move.id), tag(move.verdict), formatRate(move.real), formatRate(move.fake)]));
  const tests = part().maps.find((map) => map.axis === "tests");
  const test = tests?.columns.findIndex((column) => column.name === snippet.name) ?? -1;
  const plot = part().plots.find((one) => one.name === snippet.name);
  return pane(snippet.name,
    note(`${capitalised(snippet.kind)}, ${countOf(snippet.runs, "run")}`, snippet.dropped > 0 && `, ${snippet.dropped} dropped`),
    snippet.error && el("pre", { class: "bad" }, snippet.error),
    snippet.text ? sourceText(snippet.text) : note("The recording does not hold its source."),
    snippet.ran && section("What ran", snippet.ran.trim().split(/\n\s*/).map((line) => el("p", {}, capitalised(line)))),
    snippet.result && section("Result", printedText(snippet.result)),
    snippet.annotation && section("Annotation", printedText(snippet.annotation)),
    plot && plotFigure(plot),
    moves.length > 0 && section("Events that it changes", folded(ranked(moves, isProvoked), table, 12)),
    test >= 0 && columnSection(tests, test));
}
