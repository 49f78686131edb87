// The evidence for an event's name, and the links that lead from it.

// The overview and the heat map show an event beside themselves; other views lead to the table.
function eventLink(id, text = null) {
  const event = findEvent(id);
  if (!event) return id;
  const stays = ["overview", "heat"].includes(state.view);
  return link(text ?? labelOf(event), stays ? { ...NOTHING_OPEN, event: id } : visit("events", { event: id }));
}

const eventLinks = (ids) => commas(ids.map((id) => eventLink(id)));

const citedIn = ({ cited }, measurement) => (Object.hasOwn(cited, measurement) ? cited[measurement] : null);
const inPart = (index) => (atlas.parts[index] === part() ? {} : { part: index > 0 ? String(index) : "", map: "", profile: "" });

// The changes that open a snippet, an instruction, or one measurement of either, in any part.
function measurementOpening(name, index) {
  const there = atlas.parts[index];
  const entry = citedIn(there, name)?.entry ?? name;
  if (there.snippets.some((snippet) => snippet.name === entry)) {
    return visit("snippets", { ...inPart(index), snippet: entry, measurement: entry === name ? "" : name });
  }
  const row = there.instructions.find((one) => one.name === entry);
  if (!row) return null;
  const test = testsOf(row, there.test_texts).findIndex((one) => one.name === name);
  return visit("instructions", { ...inPart(index), instruction: entry, test: test < 0 ? "" : String(test + 1) });
}

function measurementLink(name, index = atlas.parts.indexOf(part())) {
  const changes = measurementOpening(name, index);
  return changes ? link(name, changes) : name;
}

// As measurementLink(), for map(), which would pass an index as the part.
const sourceLink = (name) => measurementLink(name);

// A text of the tool's, with links for the ids and the measurements that the data say it names.
function withLinks(text, ids, measurements = []) {
  const links = new Map([
    ...ids.flatMap((id) => [id, bareName(findEvent(id)?.name)].filter(isPresent).map((word) => [word, () => eventLink(id, word)])),
    ...measurements.map((name) => [name, () => measurementLink(name)]),
  ]);
  if (links.size === 0) return text;
  const words = [...links.keys()].sort((a, b) => b.length - a.length).map((word) => word.replace(/[^\w ]/g, "\\$&"));
  return text.split(new RegExp(`(?<!\\w)(${words.join("|")})(?!\\w)`)).map((piece, at) => (at % 2 === 1 ? links.get(piece)() : piece));
}

const conflictText = (event, text) => withLinks(text, event.in_conflicts.ids, event.in_conflicts.pairs);

function evidenceList(sentences) {
  const piece = (one) => {
    if (typeof one === "string") return one;
    return one.event ? eventLink(one.event, one.event) : measurementLink(one.measurement, one.part);
  };
  const files = (parts) => part().named_from.length > 1 && faint(` [${parts.map((index) => atlas.parts[index].file).join(", ")}]`);
  return el("ul", { class: "evidence" }, sentences.map(({ pieces, parts }) => el("li", {}, pieces.map(piece), files(parts))));
}

// Says whose counts the sentences rest on, which need not be those of the recording that is shown.
function evidenceCredit(sentences) {
  const parts = [...new Set(sentences.flatMap((one) => one.parts))].sort((a, b) => a - b).map((index) => atlas.parts[index]);
  if (parts.length === 0 || (parts.length === 1 && parts[0] === part() && !part().source.credit)) return null;
  const whose = ({ source }) => (source.credit ? `readings by ${source.credit}` : source.simulated ? "SIMULATED" : `backend ${source.backend}`);
  return el("p", { class: "credit faint" }, "From the counts of ", commas(parts.map((one) => [code(one.file), ` (${whose(one)})`])), ".");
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

// Links to ids, of which a long list shows only the first.
const idList = (ids) => folded(ids, (some) => el("span", {}, commas(some.map((id) => eventLink(id, id)))), 24);

// The ids that passed some test of a name. A chip's second name for an event has no entry of its own in `open_names`.
const claimantsOf = (name) => part().events.filter((event) => event.identity?.candidates.includes(name)).map((event) => event.id);

// A name that the counts give to no id: the other ids that may have it, and the checks of this one.
function openNameSection(event, name) {
  const rivals = claimantsOf(name).filter((id) => id !== event.id);
  const untested = part().open_names.find((open) => open.name === name)?.untested.filter((id) => id !== event.id) ?? [];
  const checks = event.identity?.checks_as[name] ?? [];
  return el("div", { class: "rivals" }, el("h4", {}, "Rivals for ", code(name)),
    el("p", {}, rivals.length > 0 ? eventLinks(rivals) : faint("No other id passed a test of it.")),
    untested.length > 0 && el("div", {}, faint("Not read where it must count: "), idList(untested)),
    checks.length > 0 && el("details", {}, el("summary", { class: "faint" }, `${countOf(checks.length, "check")} of this id`), evidenceList(checks)));
}

// Its candidates, and the table's name for it if that is open.
function openNamesOf(event) {
  if (["named", "twins"].includes(event.identity?.standing)) return [];
  const listed = part().open_names.map((open) => open.name).filter((name) => name === event.name);
  return [...new Set([...event.identity?.candidates ?? [], ...listed])];
}

function nameSection(event) {
  const evidence = event.identity?.evidence ?? [];
  return section("Evidence for its name", el("p", { class: `verdict ${standingOf(event) ?? ""}` }, nameVerdict(event)),
    event.identity?.candidates.length > 0 && event.identity.meaning && el("p", {}, tag("inferred"), event.identity.meaning),
    evidence.length > 0 && folded(evidence, evidenceList), evidenceCredit(evidence),
    openNamesOf(event).map((name) => openNameSection(event, name)));
}
