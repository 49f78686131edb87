// The code that was run.

const sizesFrom = (snippet) => part().data_sheet.filter((line) => line.probe === snippet.name);
const sizeTexts = (line) => [line.structure, line.probe, line.size, line.published];
const snippetTexts = (snippet) => [snippet.name, snippet.text, sizesFrom(snippet).map(sizeTexts)];

// "ROB" is the usual name of the reorder buffer, and is in neither its title nor its probe's name.
const searchedSizeTexts = (line) => [sizeTexts(line), line.probe === "reorder-buffer" && "rob", "data sheet"];
const isExactSize = (line) => isQuery(line.structure) || isQuery(line.probe);
const foundSizes = () => ranked(matching(part().data_sheet, searchedSizeTexts), isExactSize);

function sizeSummary({ size, between, several_knees: severalKnees, published, publisher }) {
  return [el("strong", {}, size), faint(` ${seenWord().toLowerCase()}`, between && ` (${between})`, severalKnees && ", among other knees",
    published && `; ${published} by ${publisher}`)];
}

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
  runs: { title: "Runs", short: "runs", number: true, value: (snippet) => snippet.runs, cell: (snippet) => snippet.runs },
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

// The measurement that a link in some evidence named.
function citedSection(snippet) {
  const cited = citedIn(part(), state.measurement);
  if (cited?.entry !== snippet.name) return null;
  const side = state.measurement.match(/\/(real|fake)$/)?.[1];
  return el("section", { class: "test chosen" }, el("h4", {}, state.measurement),
    note(side ? `The ${side} side of the code below. ` : cited.title && `${capitalised(cited.title)}. `,
      `${countOf(cited.repetitions, "repetition")} a run.`),
    !side && cited.text && sourceText(cited.text));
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
    note(`${capitalised(snippet.kind)}, ${countOf(snippet.runs, "run")}`, snippet.kind === "reading" && " for each event",
      snippet.dropped > 0 && `, ${snippet.dropped} dropped`),
    citedSection(snippet),
    sizesFrom(snippet).map((line) => el("p", { class: "verdict" }, `${capitalised(line.structure)}: `, sizeSummary(line))),
    snippet.error && el("pre", { class: "bad" }, snippet.error),
    snippet.text ? sourceText(snippet.text) : note("The recording does not hold its source."),
    snippet.ran && section("What ran", snippet.ran.trim().split(/\n\s*/).map((line) => el("p", {}, capitalised(line)))),
    snippet.result && section("Result", printedText(snippet.result)),
    snippet.annotation && section("Annotation", printedText(snippet.annotation)),
    plot && plotFigure(plot),
    moves.length > 0 && section("Events that it changes", folded(ranked(moves, isProvoked), table, 12)),
    test >= 0 && columnSection(tests, test));
}
