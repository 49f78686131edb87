// The evidence for an event's name, and the links that lead from it.

// The overview and the heat map show an event beside themselves; other views lead to the table.
function eventLink(id) {
  const event = findEvent(id);
  if (!event) return id;
  const stays = ["overview", "heat"].includes(state.view);
  return link(labelOf(event), stays ? { ...NOTHING_OPEN, event: id } : visit("events", { event: id }));
}

const eventLinks = (ids) => commas(ids.map(eventLink));

// A measurement is called "NAME", "NAME/real" or "NAME/uops", after its snippet or instruction.
function sourceLink(measurement) {
  for (const name of [measurement, measurement.replace(/\/[^/]*$/, "")]) {
    if (findSnippet(name)) return link(measurement, visit("snippets", { snippet: name }));
    if (findInstruction(name)) return link(measurement, visit("instructions", { instruction: name }));
  }
  return measurement;
}

function nameVerdict(event) {
  const { name, candidates = [], twin, meaning, untested } = event.identity ?? {};
  const rest = untested > 0 && ` It was not tested enough for ${countOf(untested, "other name")}.`;
  if (twin) {
    return ["The counts do not tell it from ", eventLink(twin), ". The two are ", code(candidates.join(" and ")),
      ", in either order.", name && " This one stands for both."];
  }
  if (name) return ["The counts single it out as ", code(name), "."];
  if (candidates.length > 0) return ["It passed some tests of ", code(candidates.join(" and ")), ", but not enough to settle its name.", rest];
  if (meaning) return [tag("inferred"), meaning];
  return event.name ? "The name is from the event table. These counts do not single it out."
    : ["It passed the tests of none of Apple's names.", rest];
}

function nameSection(event) {
  const evidence = event.identity?.evidence ?? [];
  const items = (some) => el("ul", { class: "evidence" }, some.map((text) => el("li", {}, text)));
  return section("Evidence for its name", el("p", { class: `verdict ${standingOf(event) ?? ""}` }, nameVerdict(event)),
    evidence.length > 0 && folded(evidence, items));
}
