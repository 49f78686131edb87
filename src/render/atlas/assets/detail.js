// All that is known of the open event.

function missingRuleText(event) {
  if (countedElsewhere(event).length > 0) {
    return ["It counted only in ", commas(countedElsewhere(event).map((index) =>
      link(atlas.parts[index].file, visit("events", { ...inPart(index), event: event.id })))), "."];
  }
  if (!event.measured) return "This recording did not measure it.";
  if (!event.counted) return "It never counted in this recording.";
  if (event.enough_evidence) return `No rule holds over its ${countOf(event.support, "measurement")}.`;
  return withLinks(capitalised(event.advice), [], event.raised_by.slice(0, 1).map((one) => one.measurement));
}

function ruleSection(event) {
  return section("Rule",
    event.twin_of_cycles && el("p", { class: "verdict described" }, tag("inferred"), `${TWIN_OF_CYCLES}: it counts what the cycle counter does.`),
    hasRule(event) && el("p", { class: event.twin_of_cycles ? null : "verdict described" }, tag("inferred"),
      event.twin_of_cycles && "The cycles divide into ", withLinks(event.rule, event.uses)),
    !hasRule(event) && !event.twin_of_cycles && el("p", {}, missingRuleText(event)),
    event.best_try && el("p", {}, tag("guess"), "Best try, not established: ", withLinks(event.best_try, event.best_try_uses)),
    hasRule(event) && event.accuracy !== null && el("p", {},
      `Right in ${formatShare(event.accuracy)} of ${countOf(event.support, "measurement")} of ` +
      `${countOf(event.mnemonics, "mnemonic")}, and in ${formatShare(event.held_out_accuracy)} ` +
      "when the search does not see the mnemonic that it predicts."),
    event.exceptions.length > 0 && el("p", {}, "Exceptions: ",
      event.exceptions.map((one) => `${one.class} (${one.wrong})`).join(", ")),
    event.further_accuracy !== null && el("p", {},
      `Right in ${formatShare(event.further_accuracy)} of ` +
      `${countOf(event.further_support, "further measurement")} that no search learns from.`),
    event.uses.length > 0 && el("p", {}, "Uses ", eventLinks(event.uses)),
    event.same_as.length > 0 && el("p", {}, "Nothing here tells it from ", eventLinks(event.same_as)));
}

function countersSection(event) {
  const listed = event.counters_assumed ? "Assumed, as on another chip" : "Listed in the event table";
  return section("Counters", listTable(["~Source", "~Counters"], [
    [seenWord(), event.measured_counters
      ? counterPips(event.measured_counters, true, seenWord()) : faint("not established here")],
    [listed, event.listed_counters ? counterPips(event.listed_counters, false, listed) : faint("not listed")],
    event.fixed_counter !== null && ["Fixed counter", `PMC${event.fixed_counter}`],
  ].filter(isPresent)));
}

function movesSection(event) {
  if (event.moves.length === 0) return null;
  const table = (moves) => listTable(["Snippet", "Verdict", ">Real", ">Fake"], moves.map((move) =>
    [sourceLink(move.snippet), tag(move.verdict), formatRate(move.real), formatRate(move.fake)]));
  return section("Pairs that change it", folded(event.moves, table));
}

function examplesSection(title, examples) {
  if (examples.length === 0) return null;
  const predicted = examples.some((example) => example.predicted !== null);
  const rows = examples.map((example) => [
    [sourceLink(example.measurement), example.code && el("div", { class: "mono faint", "data-heading": "Code" }, example.code)],
    formatRate(example.measured),
    ...(predicted ? [example.predicted !== null && formatRate(example.predicted)] : []),
  ]);
  return section(title, listTable(["Measurement", ">Counted", ...(predicted ? [">Predicted"] : [])], rows));
}

function seriesLine(series) {
  const counter = series.counter === null ? "" : `PMC${series.counter}: `;
  const hidden = series.runs - series.samples.length;
  return counter + series.samples.join(" ") + (hidden > 0 ? ` (and ${hidden} more)` : "");
}

function samplesSection(event) {
  if (event.samples.length === 0) return null;
  return section("Raw samples",
    note("One count a run, with the harness's share still in it. The recording has them all."),
    event.samples.map((one, index) => el("details", { open: index === 0 ? "" : null },
      el("summary", {}, sourceLink(one.measurement), faint(`, ${countOf(one.repetitions, "repetition")} a run`)),
      el("pre", {}, one.series.map(seriesLine).join("\n") || "zero wherever it was read"))));
}

function eventPane(event) {
  return pane(labelOf(event),
    state.column && cellSection(event),
    el("p", {}, withLinks(event.description, [event.identity?.twin].filter(isPresent)) || (!event.name && faint("It has no published name."))),
    event.guess && el("p", {}, tag("guess"), `Publicly guessed: ${event.guess}`),
    event.conflicts.map((conflict) => el("p", {}, tag("conflict"), conflictText(event, conflict))),
    nameSection(event),
    ruleSection(event),
    countersSection(event),
    movesSection(event),
    hasRule(event) && examplesSection("Examples", event.examples),
    hasRule(event) && examplesSection(`Counter-examples (${event.wrong} in all)`, event.counter_examples),
    examplesSection("Highest in", event.raised_by),
    samplesSection(event));
}
