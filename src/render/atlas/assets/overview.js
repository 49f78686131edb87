// The page to land on: whose counts these are, and what they show.

// A core that has no name of its own, such as "m4-p", adds nothing to the chip's name. The chip is
// "other" in a recording that `stat` made on a CPU that is not Apple's.
function coreTitle({ chip, core }) {
  if (chip === "other") return "Not an Apple chip";
  const name = chip === "unknown" ? "Unknown chip" : capitalised(chip);
  return core === "any" || core.startsWith(`${chip}-`) ? name : `${name} ${capitalised(core)}`;
}

function whoseData() {
  const { source, named_from: files } = part();
  const joined = files.length > 1 && note("Names are drawn from the counts of ", commas(files.map(({ file, credit }) =>
    [code(file), credit && ` (${credit})`])), " together.");
  if (source.simulated) {
    return [el("p", {}, "These counts come from m1pmu's simulator, which knows only what was put into it. ",
      "Nothing here is evidence about a real chip."), joined];
  }
  const how = source.backend === "import" ? "Imported from another tool." : `Measured with m1pmu's ${source.backend} backend.`;
  return [el("p", {}, source.credit ? `Readings by ${source.credit}.` : how), joined];
}

// The cards add up to the rows of the table of events. Only chips from M4 on have twins.
function standingCards() {
  const shown = Object.entries({ ...STANDINGS, listed: "The event table names it, but it was not seen to count" })
    .filter(([filter]) => !["twins", "listed"].includes(filter) || filteredEvents(filter).length > 0);
  return el("div", { class: "cards" }, shown.map(([filter, meaning]) => link([
    el("strong", {}, filteredEvents(filter).length),
    el("span", {}, filter in STANDINGS ? [el("span", { class: `dot ${filter}` }), filter] : "only listed"), faint(meaning),
  ], visit("events", { filter }), { class: "card", id: `count-${filter}` })));
}

// Tab skips these hundreds of links. The table of events opens the same events by keyboard.
function idTiles(events) {
  return el("div", { class: "tiles" }, events.map((event) => link(event.id.slice(2), { ...NOTHING_OPEN, event: event.id },
    { class: standingOf(event), tabindex: -1, title: labelOf(event), "data-event": event.id })));
}

function eventsSummary() {
  const events = part().events.filter(standingOf);
  if (events.length === 0) return null;
  const counted = filteredEvents("counted").length;
  return section(countOf(part().events.length, "event"),
    el("p", {}, link(`${counted} counted`, visit("events", { filter: "counted" }), { id: "count-counted" }), " in this recording",
      events.length > counted && `, and ${events.length - counted} more only in another of this core`, "."),
    standingCards(), idTiles(events));
}

function openNamesSummary() {
  const items = (some) => el("ul", { class: "open-names" }, some.map(({ name, ids, decide }) =>
    el("li", {}, code(name), ": ", idList(ids), el("div", { class: "faint" }, capitalised(decide)))));
  const names = part().open_names;
  return names.length > 0 && section(`${countOf(names.length, "open name")}, and the ids that may have each`, folded(names, items));
}

function conflictsSummary() {
  const events = part().events.filter((event) => event.contradictions.length > 0);
  if (events.length === 0 && !part().events.some(standingOf)) return null;
  const items = (some) => el("ul", { class: "conflicts" }, some.map((event) =>
    el("li", {}, eventLink(event.id), event.contradictions.map((text) => el("div", {}, conflictText(event, capitalised(text)))))));
  const inConflict = filteredEvents("conflict").length;
  return section("Where the counts contradict Apple's table", events.length > 0 ? folded(events, items)
    : note(part().has_table ? "Nowhere that these counts can show." : "There is no table of this chip's events to hold them against."),
  inConflict > events.length && note(link(`${countOf(inConflict, "event")} in conflict`, visit("events", { filter: "conflict" })),
    ` in all. In ${inConflict - events.length}, the conflict is not with the table.`));
}

function dataSheet() {
  const { data_sheet: lines, source } = part();
  if (lines.length === 0) return null;
  const publishers = [...new Set(lines.map((line) => line.publisher).filter(isPresent))];
  // An export gives plain numbers, with the unit in a column of its own.
  const exported = (value, more = {}) => (value === null ? {} : { "data-text": value, ...more });
  const rows = lines.map((line) => [
    link(capitalised(line.structure), visit("snippets", { snippet: line.probe })),
    [el("strong", exported(line.value, { "data-aside": line.unit, "data-heading": "Unit" }), line.size),
      line.several_knees && el("span", { "data-text": "", "data-aside": "the curve has other knees too" }, "*"),
      line.between && el("div", { class: "faint", "data-heading": "Between" }, line.between)],
    ...(publishers.length > 0 ? [el("span", exported(line.published_value), line.published)] : []),
  ]);
  return section("Data sheet", listTable(["Structure", `>${seenWord()}`, ...(publishers.length > 0 ? [">Published"] : [])], rows),
    publishers.length > 0 && note(`Published by ${publishers.join("; ")}.`),
    lines.some((line) => line.several_knees) && note("* The curve has other knees too."),
    source.simulated && note("The simulator was given its sizes: this tests the probes, not the figures."));
}

function contents() {
  const { instructions, fusion, maps, snippets, plots, commands, profiles } = part();
  const failed = snippets.filter((snippet) => snippet.error).length;
  const notRun = instructions.filter((row) => row.error).length;
  const pairs = fusion.filter((row) => "fused" in row).length;
  const entries = [
    ["instructions", instructions.length, "instruction", `Latency, throughput and uops${notRun > 0 ? `; ${notRun} did not run` : ""}`],
    ["fusion", fusion.length, "fusion test", `${countOf(pairs, "pair")} that may issue as one uop${
      pairs < fusion.length ? `, and ${countOf(fusion.length - pairs, "instruction")} that may never issue` : ""}`],
    ["heat", maps.length, "heat map", "Which code moves which event"],
    ["snippets", snippets.length, "snippet", failed > 0 ? `The code that was run; ${failed} failed` : "The code that was run"],
    ["plots", plots.length, "plot", "Scans and timelines"],
    ["commands", commands.length, "command", "Whole programs, as stat counted them"],
    ["functions", profile()?.functions.length, "function", "Their shares, limits and code"],
    ["flame", profiles.filter(({ frames }) => frames.length > 0).length, "flame graph", "Which calls lead to them"],
  ].filter(([, count]) => count > 0);
  return entries.length > 0 && section("In this atlas", el("div", { class: "cards" }, entries.map(([view, count, noun, about]) =>
    link([el("span", {}, countOf(count, noun)), faint(about)], visit(view), { class: "card", id: `count-${view}` })), comparisonCard()));
}

function overviewView() {
  const { source, warnings, core_type: type } = part();
  return pageView("Every name and figure leads to its evidence.", el("div", { id: "overview" },
    el("p", {}, simulatedTag()), el("h2", {}, coreTitle(source), type && faint(` ${type} core`)), whoseData(),
    ["midr", "scramble"].map((key) => source.machine[key] ? note(`${key === "midr" ? "MIDR" : "Scramble"} ${source.machine[key]}`) : null),
    warnings.map((warning) => el("p", { class: "bad" }, warning)),
    eventsSummary(), contents(), part().profiles.map(profileSummary),
    el("div", { class: "halves" }, el("div", {}, conflictsSummary(), openNamesSummary()), dataSheet())));
}
