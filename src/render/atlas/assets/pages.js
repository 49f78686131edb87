// The plots, the commands that `stat` ran, and where the data came from.

// The tool drew each plot twice, and escaped all the text in it. The style sheet shows the one that fits.
function plotFigure(plot) {
  const figure = el("figure", {});
  figure.innerHTML = plot.svg + plot.narrow_svg;
  return figure;
}

const listedFigure = memoised(plotFigure);

function plotsView() {
  const plots = ranked(matching(part().plots, (plot) => [plot.name]), (plot) => isQuery(plot.name));
  const view = pageView(`${plots.length} of ${countOf(part().plots.length, "plot")}.`, plots.length > 0
    ? el("div", { class: "plots" }, plots.map((plot) => listedFigure(plot))) : emptyNotice(noMatch("plot")));
  const name = plots[0]?.name;
  return { ...view, first: () => (findSnippet(name) ? { ...NOTHING_OPEN, snippet: name } : null) };
}

// An export has plain numbers, where the page scales each row to its own unit.
function metricContents(metrics) {
  return {
    columns: [{ title: "Metric" }, { title: "Unit" }, ...["Mean", "Min", "Max"].map((title) => ({ title, number: true })), { title: "Change" }],
    count: metrics.length,
    row(at) {
      const { name, unit = "", unscaled = ["-", "-", "-"], change = "" } = metrics[at];
      return [name, unit, ...unscaled.map(String), change];
    },
  };
}

function commandSection({ command, runs, error, reference, metrics, shares }) {
  const row = (metric) => [[metric.name, metric.change && el("div", { class: "faint" }, metric.change)], metric.mean, faint(metric.range)];
  const table = listTable(["Metric", ">Mean", ">Range"], metrics.map(row));
  tableContents.set(table, () => metricContents(metrics));
  return el("section", { class: "command" }, el("h2", {}, simulatedTag(), code(command)),
    note(`${countOf(runs, "run")}. ${part().command_setting}.`, reference && ` Changes are ${reference}.`),
    error ? el("pre", { class: "bad" }, error) : table,
    shares && printedText(shares));
}

function commandsView() {
  const commands = matching(part().commands, (one) => [one.command]);
  return pageView(`${commands.length} of ${countOf(part().commands.length, "command")}.`,
    commands.length > 0 ? commands.map(commandSection) : emptyNotice(noMatch("command")));
}

const GLOSSARY = [
  ...Object.entries(STANDINGS).map(([key, meaning]) => [() => [el("span", { class: `dot ${key}` }), key], `${meaning}.`]),
  [() => code("NAME?"), "A name that was worked out from the counts, for an id that no table names."],
  [() => tag("inferred"), "A rule or a meaning that was found in the counts. It is not from Apple."],
  [() => tag("guess"), "A public guess at an unnamed id, or a rule that failed or lacks a test."],
  [() => tag("conflict"), "The counts are at odds with the event's name or listed counters, or its counters disagree."],
  [() => "Accuracy", "The share of the evidence that the rule predicts."],
  [() => "Evidence", "The measurements in which the event was active or predicted."],
  [() => tag("hit"), "Silent in the fake, and a whole multiple of the expected rate in the real one."],
  [() => tag("only"), "Silent in the fake, and some other rate in the real one."],
  [() => tag("more"), "Counts in both, and a whole multiple more in the real one."],
  [() => tag("related"), "Differs clearly in some other way."],
];
const KEYS = [
  ["/", "Search; then Enter opens the first match, and Down goes to the results"],
  ["Arrows, Home, End", "Move in a table, the heat map or the flame graph, or scroll"],
  ["Enter, Escape", "Open what the cursor is on, and close it; in the flame graph, zoom in and out"],
  ["1 to 9", "Choose a view"],
  ["c", "Compare two cores, chips or models, if the page has two"],
  ["x", "Copy or save a table as TSV, CSV or Markdown"],
  ["Ctrl+A, Cmd+A", "Select all rows of a long table or the heat map, to copy them"],
  ["t", "Light or dark"],
];

function sourceView() {
  const { source, file, entries, measurements, mnemonics } = part();
  const facts = [
    ["Recording", file], ["Backend", source.backend], ["Chip", source.chip], ["Core", source.core],
    ["Readings by", source.credit], ["Seed", source.backend !== "import" && source.seed],
    ...Object.entries(source.machine), ["Entries", entries],
    ["Rules drawn from", `${countOf(measurements, "measurement")} of ${countOf(mnemonics, "mnemonic")}`],
    ["Atlas written by", `m1pmu ${atlas.version}`],
  ];
  return pageView("Where the data came from, and how to read it.", el("div", { id: "source" },
    el("h2", {}, source.summary),
    section("Source", listTable(["~Fact", "~Value"], facts.filter(([, value]) => isPresent(value)))),
    section("Words", listTable(["~Word", "~Meaning"], GLOSSARY.map(([word, meaning]) => [word(), meaning]))),
    section("Keys", listTable(["~Key", "~Action"], KEYS))));
}
