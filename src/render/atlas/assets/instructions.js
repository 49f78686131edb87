// The latency, throughput and uops of each instruction. Each figure leads to the test that gave it.

// There are thousands of rows, so instruction_data.cpp writes figures and tests as lists, and each text once.
const figuresOf = (row) => row.figures.map(([kind, what, value, test]) => ({ kind, what, value, test }));

function testsOf(row, texts = part().test_texts) {
  const text = (index) => (Array.isArray(texts[index]) ? texts[index].map(text).join("\n") : texts[index]);
  return row.tests.map(([title, source, setup, loop, repetitions, copies, chain, counted, name]) => ({
    title: text(title), source: text(source), setup: text(setup), loop: text(loop), repetitions, copies, chain, counted,
    name: (text(name).startsWith("*") ? row.name : "") + text(name).slice(1),
  }));
}

// If any latency of a row is an upper bound, its cell has a fourth item: the longest exact latency, or null.
const hasBound = (row) => row.latency.length > 3;

const firstLine = (text) => text.split("\n")[0];

function instructionSummary(row) {
  return row.error ? firstLine(row.error) : `latency ${row.latency[0]}, throughput ${row.throughput[0]}, uops ${row.uops[0]}`;
}

const testOpening = (row, test) => ({ ...NOTHING_OPEN, instruction: row.name, test: String(test + 1) });

// row[kind] is the cell's text, the number to sort by, and the test.
function figureColumn(kind, title, short, help) {
  return {
    title, short, help, number: kind !== "pipes",
    value: (row) => (kind === "latency" && state.bounds && hasBound(row) ? row.latency[3] : row[kind][1]),
    cell(row) {
      const [text, , test] = row[kind];
      return test === null ? !row.error && faint(text) : link(text, testOpening(row, test), { tabindex: -1 });
    },
  };
}

// The name of a row whose text is not enough to tell what it is. It is shown at every width.
const tellingName = (row) => (row.name !== row.instruction && (row.variant || row.instruction.startsWith(".")) ? row.name : "");

function instructionLabel(row) {
  return [code(row.instruction), tellingName(row) && [" ", el("span", { class: "variant faint", "data-text": "" }, row.name)]];
}

const instructionCell = (row) => [row.error && tag("failed"), instructionLabel(row)];

const INSTRUCTION_COLUMNS = {
  instruction: { title: "Instruction", value: (row) => row.instruction, cell: instructionCell },
  latency: figureColumn("latency", "Latency", "latency", "Cycles from an input to an output. It sorts by the longest."),
  throughput: figureColumn("throughput", "Throughput", "thr.", "Cycles for each of many independent instructions"),
  uops: figureColumn("uops", "Uops", "uops", "Uops retired for each instruction"),
  pipes: figureColumn("pipes", "Pipes", "pipes", "The pipes that it can run on"),
  name: {
    title: "", text: (row) => [row.name !== row.instruction && row.name, row.error && firstLine(row.error)].filter(isPresent).join(": "),
    cell: (row) => faint(row.error ? firstLine(row.error) : row.name !== row.instruction && !tellingName(row) && row.name),
  },
};

function instructionsView() {
  const all = part().instructions;
  const found = filteredInstructions(foundInstructions(all));
  const { pipes, ...others } = INSTRUCTION_COLUMNS;
  const controls = instructionControls();
  const count = `${found.length} of ${countOf(all.length, "instruction")}`;
  return listView({
    id: "instructions", columns: all.some((row) => row.pipes[1] !== null) ? INSTRUCTION_COLUMNS : others,
    items: exactInstructionsFirst(sortedBy(INSTRUCTION_COLUMNS, found)), open: KINDS.instruction.open,
    bar: controls.length > 0 && controls, whyEmpty: whyNoInstruction,
    status: found.length > 0 && isOtherForm(found[0])
      ? [`${count}. `, el("strong", {}, "None has these operands:"), " these are its other forms. Times are in cycles."]
      : [`${count}. Times are in cycles.`,
        el("span", { class: "wide" }, " [a;b] is a range, <= an upper bound, and - was not measured. A figure leads to its test.")],
  });
}

function testSection(test, index, figures) {
  const facts = [
    `${countOf(test.repetitions, "repetition")} a run`, test.copies > 1 && `${test.copies} copies in each`,
    test.loop && `the loop is ${test.loop}`, test.chain > 0 && `the helpers' ${countOf(test.chain, "cycle")} are subtracted`,
  ];
  return el("section", { class: state.test === String(index + 1) ? "test chosen" : "test" },
    el("h4", {}, capitalised(test.title)),
    el("p", {}, commas(figures.map(({ what, value }) => [`${what} `, el("strong", {}, value)])),
      figures.length > 0 && " ", faint(`(${test.name})`)),
    sourceText(test.source),
    test.setup && el("details", {}, el("summary", { class: "faint" }, "Set-up"), sourceText(test.setup)),
    test.counted && note(`${facts.filter(isPresent).join("; ")}. The median run counted ${test.counted}, with the harness's share.`));
}

function instructionPane(row) {
  const figures = figuresOf(row);
  const tests = testsOf(row);
  const line = ({ kind, what, value, test }, at) => [
    el("span", { class: "faint", "data-text": kind }, figures[at - 1]?.kind !== kind && kind), what,
    test === null ? value : link(value, testOpening(row, test))];
  return pane(row.instruction,
    row.name !== row.instruction && note(row.name),
    row.classes.length > 0 && note("Classes: ", commas([...new Set(row.classes)].map((name) =>
      link(name, visit("instructions", { class: name }))))),
    row.error && el("pre", { class: "bad" }, row.error),
    figures.length > 0 && listTable(["~Kind", "~Figure", "~>Value"], figures.map(line)),
    row.remarks.map((remark) => note(remark)),
    tests.length > 0 && section("Tests",
      figures.some(({ kind }) => kind === "Latency") && note("A path names the operands of ", code(row.instruction),
        ", from input to output. Its test puts other registers in their places, to form a chain."),
      tests.map((test, index) =>
      testSection(test, index, figures.filter((figure) => figure.test === index)))),
    section("Reading the figures", part().instruction_notes.map((text) => note(text))));
}
