// What the Compare view can list. The tool has paired the rows and judged them as `diff` does; see
// comparison_data.cpp. A row has a `key`, what each side has for it as `a` and `b`, and `signs`,
// with one for each aspect: "-" absent, "=" the same, "?" undecided, or "!" different.
//
// A topic has:
//   rows(pair)          its rows
//   aspects             the names of what the signs stand for
//   name                the first column
//   figures(rows)       what is shown for each side: a title, and cell, value and text of that side's half of a row
//   exported            more of those, for an export alone
//   shared              optional columns that are about both sides
//   found(rows)         the rows that the search leaves; isExact(row) puts one first
//   heading(row)        the title of the pane, and details(row, pair) its body
//   hint, undecided     sentences on the tolerance, and on why a row may be undecided

const SIDE_KEYS = ["a", "b"];

// `matches` are [place in A's list, place in B's, signs]. What has no match gets a row of its own.
function joinedRows(lists, matches, keyOf) {
  const rows = matches.map(([a, b, signs]) => ({ a: lists.a[a], b: lists.b[b], signs }));
  for (const side of SIDE_KEYS) {
    const matched = new Set(rows.map((row) => row[side]));
    for (const one of lists[side]) if (!matched.has(one)) rows.push({ [side]: one, signs: "" });
  }
  for (const row of rows) {
    const [first, second] = [keyOf(row.a ?? row.b), keyOf(row.b ?? row.a)];
    row.key = first === second ? first : `${first} | ${second}`;
  }
  return rows;
}

const eitherOf = (row) => row.a ?? row.b;
const bothOf = (row) => SIDE_KEYS.map((side) => row[side]).filter(isPresent);

// A table of [what, A's, B's].
const sideBySide = (title, lines) => listTable([`~${title}`, ...SIDE_KEYS.map((side) => `>${sideHeading(side)}`)], lines);

// A link into a side's own recording. A model has none.
function sideLink(side, content, view, changes) {
  return side.part ? link(content, visit(view, { part: String(side.at), ...changes })) : content;
}

// A model's row is that of the recording whose tests it was timed on, with its own figures.
function instructionsOf(side, tests) {
  const rows = atlas.parts[tests]?.instructions ?? [];
  return rows.map((row, at) => {
    const { name, instruction } = row;
    if (side.part) return { row, name, instruction, latency: row.latency, throughput: row.throughput, uops: row.uops, pipes: row.pipes, error: row.error };
    const [latency, throughput, uops, paths] = side.predictions[tests][at];
    return { row, name, instruction, latency, throughput, uops, pipes: ["-", null], paths };
  });
}

function instructionFigure(kind, title, short, aspect) {
  return {
    title, short, aspect, number: kind !== "pipes", wide: kind === "pipes", value: (one) => one[kind][1], text: (one) => one[kind][0],
    cell: (one) => (one.error && kind === "latency" ? tag("failed") : one[kind][1] === null ? faint(one[kind][0]) : one[kind][0]),
  };
}

function comparedInstructionName(row) {
  const variants = [...new Set(bothOf(row).filter((one) => one.row.variant && one.name !== one.instruction).map((one) => one.name))];
  return [code(eitherOf(row).instruction), variants.length > 0 && [" ", faint(variants.join(", "))]];
}

function instructionDetails(one, side, key) {
  const figures = one.paths ? [
    ...one.paths.map(([what, value]) => ({ kind: "Latency", what, value })),
    { kind: "Throughput", what: "cycles each", value: one.throughput[0] }, { kind: "Uops", what: "retired", value: one.uops[0] },
  ] : figuresOf(one.row);
  const table = listTable(["~Kind", "~Figure", `~>${sideHeading(key)}`], figures.map(({ kind, what, value }) => [faint(kind), what, value]));
  return section(sideHeading(key), el("p", {}, sideLink(side, code(one.instruction), "instructions", { instruction: one.name })),
    one.error && el("pre", { class: "bad" }, one.error), figures.length > 0 && table,
    side.model && note(`Predicted by the model for the tests in ${atlas.parts[comparedPair().tests[key]].file}.`));
}

const COMPARED_INSTRUCTIONS = {
  title: "Instructions", noun: "instruction",
  aspects: ["whether it runs", "latency", "throughput", "uops", "integer uops", "memory uops", "SIMD uops", "pipes"],
  hint: "Times are in cycles, and agree within 7%. [a;b] is a range, <= an upper bound, and - is no figure. Pipes are compared by their number.",
  rows(pair) {
    const lists = { a: instructionsOf(pair.a, pair.tests.a), b: instructionsOf(pair.b, pair.tests.b) };
    return lists.a.length > 0 && lists.b.length > 0 ? joinedRows(lists, pair.instructions, (one) => one.name) : [];
  },
  name: { title: "Instruction", value: (row) => eitherOf(row).instruction, cell: comparedInstructionName, text: (row) => eitherOf(row).instruction },
  figures: (rows) => ({
    latency: instructionFigure("latency", "Latency", "lat.", 1),
    throughput: instructionFigure("throughput", "Throughput", "thr.", 2),
    uops: instructionFigure("uops", "Uops", "uops", 3),
    ...(rows.some((row) => row.signs && row.signs[7] !== "-")
      ? { pipes: instructionFigure("pipes", "Pipes", "pipes", 7) } : {}),
  }),
  exported: { name: { title: "Name", text: (one) => one.name } },
  found(rows) {
    const ranks = new Map(foundInstructions([...new Set(rows.flatMap((row) => bothOf(row).map((one) => one.row)))]).map((row, at) => [row, at]));
    const rankOf = (row) => Math.min(ranks.get(row.a?.row) ?? Infinity, ranks.get(row.b?.row) ?? Infinity);
    return rows.filter((row) => rankOf(row) < Infinity).sort((x, y) => rankOf(x) - rankOf(y));
  },
  isExact: (row) => bothOf(row).some((one) => isExactInstruction(one.row)),
  heading: (row) => eitherOf(row).instruction,
  undecided: "A figure is only a bound or is not settled, the two tests differ in a way that may explain it, or one side's test failed.",
  details: (row, pair) => SIDE_KEYS.map((key) => row[key] && instructionDetails(row[key], pair[key], key)),
};

// Two models agree wherever one took a figure over from the other, so such a figure says so.
function weakOrigin(origin) {
  const [word] = origin.match(/^(taken over|guessed|default)/) ?? [];
  return word && [" ", faint(word)];
}

const COMPARED_SIZES = {
  title: "Sizes", noun: "size", aspects: ["size"],
  hint: "Sizes agree within 4%, and times within 7%.",
  rows(pair) {
    const lists = { a: pair.a.sizes, b: pair.b.sizes };
    return lists.a.length > 0 && lists.b.length > 0 ? joinedRows(lists, pair.sizes, (one) => one.probe) : [];
  },
  name: { title: "Structure", value: (row) => eitherOf(row).structure, cell: (row) => capitalised(eitherOf(row).structure) },
  figures: () => ({
    size: {
      title: "Size", aspect: 0, number: true, value: (one) => one.value, text: (one) => one.value ?? one.text,
      cell: (one) => [one.value === null ? faint(one.text) : one.text, weakOrigin(one.origin)],
    },
  }),
  exported: { unit: { title: "Unit", text: (one) => one.unit }, origin: { title: "Model's origin", text: (one) => one.origin } },
  found: (rows) => matching(rows, (row) => [row.key, eitherOf(row).structure]),
  isExact: (row) => isQuery(row.key) || isQuery(eitherOf(row).structure),
  heading: (row) => capitalised(eitherOf(row).structure),
  undecided: "The figures are apart, but the intervals in which they lie overlap.",
  details: (row, pair) => SIDE_KEYS.filter((key) => row[key]).map((key) => {
    const { probe, text, origin } = row[key];
    const line = pair[key].part?.data_sheet.findLast((one) => one.probe === probe);
    return section(sideHeading(key), el("p", {}, el("strong", {}, text), line?.between && faint(` (${line.between})`)),
      line?.several_knees && note("The curve has other knees too."),
      line && el("p", {}, sideLink(pair[key], `The curve of ${probe}`, "snippets", { snippet: probe })),
      origin && note(`The model's figure is ${origin}.`));
  }),
};

const PAIRED_BY = {
  name: "They are paired by their name.",
  id: "They are paired by their id, since the two sides number their events alike.",
  behaviour: "They are paired because they count alike and no others do. That is inferred from the counts.",
};
const eventMeaning = (event) => (hasRule(event) ? event.rule : event.identity?.meaning) ?? null;
const eventNames = (row) => [...new Set(bothOf(row).map((event) => event.name).filter(isPresent))];

// A name keeps its "?" if either side inferred it, and says which side has it if only one does.
function comparedEventLabel(row) {
  const names = eventNames(row);
  if (names.length === 0) return eitherOf(row).id;
  if (row.counts?.by === "name") return names.find((name) => name.endsWith("?")) ?? names[0];
  const named = SIDE_KEYS.filter((key) => row[key]?.name);
  return named.map((key) => (row.counts ? `${row[key].name} in ${key.toUpperCase()}` : row[key].name)).join(", ");
}

const countsText = ({ counts }) => (counts?.compared > 0 ? `${counts.changed} of ${counts.compared}` : "");

function comparedEventDetails(row, pair) {
  const line = (title, cell) => [title, ...SIDE_KEYS.map((key) => (row[key] ? cell(row[key], pair[key]) : faint("-")))];
  const { by, compared, changed, widest } = row.counts ?? {};
  return [
    by ? note(PAIRED_BY[by]) : note("No event of the other side has its name or was found to count like it."),
    sideBySide("Fact", [
      line("Id", (event, side) => (event.absent ? code(event.id) : sideLink(side, code(event.id), "events", { event: event.id }))),
      line("Counted", (event) => (event.counted ? "yes" : event.measured ? "never" : event.absent ? "not seen" : "not measured")),
      line("Counters", (event) => event.measured_counters?.join(" ") ?? faint("not established"))]),
    SIDE_KEYS.map((key) => row[key] && (row[key].name || eventMeaning(row[key])) && el("p", {}, faint(`${key.toUpperCase()}: `),
      row[key].name && [code(row[key].name), " "], eventMeaning(row[key]) && [tag("inferred"), eventMeaning(row[key])])),
    by && section("Counts per repetition",
      el("p", {}, compared > 0 ? `They differ in ${changed} of the ${countOf(compared, "measurement")} that both sides have.` : "The two sides have no measurement of it in common.",
        changed > widest.length && " These differ most:"),
      changed > 0 && sideBySide("Measurement", widest.map(([name, a, b]) => [name, formatRate(a), formatRate(b)]))),
  ];
}

const COMPARED_EVENTS = {
  title: "Events", noun: "event", aspects: ["id", "counters", "counts"],
  hint: "Counts agree within 3%, 0.07 a repetition, or their own scatter. “?” marks a name from the counts.",
  rows(pair) {
    const lists = {};
    for (const key of SIDE_KEYS) {
      const events = new Map((pair[key].part?.events ?? []).map((event) => [event.id, event]));
      const paired = pair.events.map((one) => events.get(one[key]) ?? { id: one[key], absent: true, kind: "none" });
      lists[key] = [...new Set([...paired, ...[...events.values()].filter((event) => event.counted)])];
    }
    if (!SIDE_KEYS.every((key) => lists[key].some((event) => event.counted))) return [];
    const rows = joinedRows(lists, pair.events.map(({ signs }, at) => [at, at, signs]), (event) => event.id);
    pair.events.forEach((counts, at) => { rows[at].counts = counts; });
    // An id without a partner may stand on both sides, for different events.
    for (const row of rows.slice(pair.events.length)) row.key = `${row.key} in ${row.a ? "A" : "B"}`;
    return rows;
  },
  name: {
    title: "Event", value: (row) => (eventNames(row).length > 0 ? comparedEventLabel(row) : null),
    text: (row) => (eventNames(row).length > 0 ? comparedEventLabel(row) : ""),
    cell: (row) => (eventNames(row).length > 0 ? code(comparedEventLabel(row))
      : faint(bothOf(row).map(eventMeaning).filter(isPresent).map((meaning) => [tag("inferred"), meaning])[0] ?? "no name")),
  },
  figures: () => ({
    id: { title: "Id", short: "id", aspect: 0, value: (event) => Number(event.id), cell: (event) => code(event.id) },
    counters: {
      title: "Counters", aspect: 1, wide: true, value: (event) => event.measured_counters?.join("") ?? null,
      cell: (event) => (event.measured_counters ? counterPips(event.measured_counters, true, "Counted on") : faint("-")),
      text: (event) => event.measured_counters?.join(" "),
    },
  }),
  shared: {
    counts: {
      title: "Counts differ in", short: "counts differ in", help: "Of the measurements that both sides have", number: true, aspect: 2,
      text: countsText, cell: (row) => countsText(row) && el(row.signs[2] === "!" ? "mark" : "span", {}, countsText(row)),
      value: ({ counts }) => (counts?.compared > 0 ? counts.changed / counts.compared : null),
    },
  },
  exported: { rule: { title: "Inferred meaning", text: eventMeaning } },
  found: (rows) => matching(rows, (row) => bothOf(row).map((event) => [event.id, event.name, eventMeaning(event), event.description])),
  isExact: (row) => bothOf(row).some((event) => isQuery(event.id) || isQuery(bareName(event.name) ?? "")),
  heading: comparedEventLabel,
  undecided: "The counts differ in so few measurements that noise may be why.",
  details: comparedEventDetails,
};

// "128KiB" sorts as a number, and a word such as "yes" as no number.
function figureNumber(text) {
  const [, digits, unit] = text.match(/^([\d.]+)(KiB|MiB)?$/) ?? [];
  return digits ? digits * ({ KiB: 2 ** 10, MiB: 2 ** 20 }[unit] ?? 1) : null;
}

const COMPARED_FIGURES = {
  title: "Model figures", noun: "figure", aspects: ["value"],
  hint: "Pipes that are only numbered differently are the same.",
  rows: (pair) => pair.figures.map((figure) => ({ ...figure, key: figure.name })).sort((x, y) => collator.compare(x.key, y.key)),
  name: { title: "Figure", value: (row) => row.key, cell: (row) => code(row.key) },
  figures: () => ({
    value: {
      title: "Value", aspect: 0, value: (one) => figureNumber(one.value), text: (one) => one.value,
      cell: (one) => [one.value || "-", weakOrigin(one.origin)],
    },
  }),
  exported: { origin: { title: "Origin", text: (one) => one.origin } },
  found: (rows) => matching(rows, (row) => [row.key]),
  isExact: (row) => isQuery(row.key),
  heading: (row) => row.key,
  details: (row) => SIDE_KEYS.map((key) => section(sideHeading(key),
    el("p", {}, el("strong", {}, row[key].value || "-")), note(`${capitalised(row[key].origin)}.`))),
};

const TOPICS = { instructions: COMPARED_INSTRUCTIONS, sizes: COMPARED_SIZES, events: COMPARED_EVENTS, figures: COMPARED_FIGURES };
