// The snippets, the plots, and where the data came from.

function snippetBody(snippet) {
  const rows = state.part.events.flatMap((event) => event.moves
    .filter((move) => move.snippet === snippet.name && isProvoked(move))
    .map((move) => [eventLinks([event.id]), tag(move.verdict), formatRate(move.real), formatRate(move.fake)]));
  return el("div", {},
    snippet.error && el("pre", { class: "bad" }, snippet.error),
    snippet.text && el("pre", {}, snippet.text),
    rows.length > 0 && listTable(["Event", "Verdict", ">Real", ">Fake"], rows));
}

function snippetItem(snippet) {
  const dropped = snippet.dropped > 0 ? `, ${snippet.dropped} dropped` : "";
  const item = el("details", { "data-snippet": snippet.name },
    el("summary", {}, snippet.name, " ", snippet.error
      ? el("span", { class: "bad" }, "failed") : faint(`${snippet.kind}, ${countOf(snippet.runs, "run")}${dropped}`)));
  item.addEventListener("toggle", () => item.append(snippetBody(snippet)), { once: true });
  return item;
}

function snippetsView() {
  const shown = state.part.snippets.filter((snippet) => matchesQuery(snippet.name, snippet.text));
  setStatus(`${shown.length} of ${countOf(state.part.snippets.length, "snippet")}.`);
  return [page(shown.map(snippetItem))];
}

// The tool drew the SVG, and escaped all the text in it.
function plotFigure(plot) {
  const figure = el("figure", {});
  figure.innerHTML = plot.svg;
  return figure;
}

function plotsView() {
  const shown = state.part.plots.filter((plot) => matchesQuery(plot.name));
  setStatus(`${shown.length} of ${countOf(state.part.plots.length, "plot")}.`);
  return [page(shown.map(plotFigure))];
}

const GLOSSARY = [
  [() => tag("inferred"), "A rule that a search found in the counts. It is not from Apple."],
  [() => tag("guess"), "A public guess at an unnamed id, or a rule that failed or lacks a test."],
  [() => tag("conflict"), "The counts are at odds with the event's name or listed counters, or its counters disagree."],
  [() => "Accuracy", "The share of the evidence that was predicted by searches that never saw its mnemonic."],
  [() => "Evidence", "The measurements in which the event was active or predicted."],
  [() => tag("hit"), "Silent in the fake, and a whole multiple of the expected rate in the real one."],
  [() => tag("only"), "Silent in the fake, and some other rate in the real one."],
  [() => tag("more"), "Counts in both, and a whole multiple more in the real one."],
  [() => tag("related"), "Differs clearly in some other way."],
];
const KEYS = [
  ["/", "Search; then Enter opens the first match, and Down goes to the table"],
  ["Arrows, Home, End", "Move in the table or the heat map"],
  ["Enter, Escape", "Open an event, and close it"],
  ["1 to 5", "Choose a view"],
  ["t", "Light or dark"],
];

function sourceView() {
  const { source, ...part } = state.part;
  const facts = [
    ["Recording", part.file], ["Backend", source.backend], ["Chip", source.chip], ["Core", source.core],
    ["Readings by", source.credit], ["Seed", source.backend !== "import" && source.seed],
    ...Object.entries(source.machine), ["Entries", part.entries],
    ["Rules drawn from", `${countOf(part.measurements, "measurement")} of ${countOf(part.mnemonics, "mnemonic")}`],
    ["Atlas written by", `m1pmu ${atlas.version}`],
  ];
  setStatus("Where the data came from, and how to read it.");
  return [page(
    el("h2", {}, source.summary),
    source.simulated && el("p", {}, "The simulator knows only what was put into it. Nothing here is evidence about a real chip."),
    part.warnings.map((warning) => el("p", { class: "bad" }, warning)),
    section("Source", listTable(["", ""], facts.filter(([, value]) => isPresent(value)))),
    section("Words", listTable(["", ""], GLOSSARY.map(([word, meaning]) => [word(), meaning]))),
    section("Keys", listTable(["", ""], KEYS)))];
}
