// Finds instructions by their text, with any registers, and by class and pipe.

// The page holds each list of words once, and a row has its index.
for (const { instructions, test_texts: texts } of atlas.parts) {
  const lists = new Map();
  const wordsAt = (index) => lists.get(index) ?? lists.set(index, texts[index].split(" ").filter(isPresent)).get(index);
  for (const row of instructions) {
    row.classes = wordsAt(row.classes);
    row.on = wordsAt(row.on);
  }
}

// Other words that people use for the classes.
const CLASS_SYNONYMS = new Map(Object.entries({
  int: "integer", alu: "integer", neon: "simd", asimd: "simd", fp: "float", "floating-point": "float", floating: "float", point: "float",
  cryptography: "crypto", mem: "memory", multiplies: "multiply", multiplication: "multiply", division: "divide",
  branches: "branch", jump: "branch", logical: "logic", shuffle: "permute", conversion: "convert", fence: "barrier",
}));

// What a search compares is worked out as the page opens, so that the first keystroke is quick too.
for (const row of atlas.parts.flatMap(({ instructions }) => instructions)) {
  const name = row.name.toLowerCase();
  const shape = shapeOf(row.form);
  // An imported row that is only a `.word` has its mnemonic in its name.
  const mnemonic = (shape.startsWith(".") ? name : shape).split(/[ _;{[]/)[0];
  row.keys = { name, shape, mnemonic, text: `${row.instruction.toLowerCase()}\n${name}` };
}

// The class or pipe that a word of the search names, if any. An operation such as "add" holds other
// instructions than ADD, so an operation counts only if its name has an underscore.
function classOrPipeCalled(word) {
  const classes = part().instruction_classes;
  const names = [word, CLASS_SYNONYMS.get(word), word.replace(/s$/, "")];
  return names.find((name) => classes.includes(name)) ?? (/_|^u\d[\d/-]*$/.test(word) ? word : null);
}

let lastQuery = null;

// The search, read as an instruction and as words.
function instructionQuery() {
  if (lastQuery?.typed !== state.q) {
    const plain = plainSpelling(pastedInstruction(state.q));
    const form = formOf(plain);
    const shape = shapeOf(form);
    lastQuery = {
      typed: state.q, name: state.q.trim().toLowerCase(), plain, form, shape,
      mnemonic: shape.split(/[ {[]/)[0], hasRegisters: /[ ,[{][xwbhsdqv]\b/.test(shape),
      words: queryWords().map((word) => [word, classOrPipeCalled(word)]),
    };
  }
  return lastQuery;
}

// The ways in which a row can match, the best first.
const EXACT_MATCHES = [
  (row, query) => row.keys.name === query.name || row.plain === query.plain,
  (row, query) => row.form === query.form,
  (row, query) => row.keys.shape === query.shape,
  (row, query) => row.keys.mnemonic === query.shape,
];
const hasEachWord = (row, query) => query.words.every(([word, named]) =>
  row.keys.text.includes(word) || (named && (row.classes.includes(named) || row.on.includes(named))));
const INSTRUCTION_MATCHES = [
  ...EXACT_MATCHES,
  (row, query) => row.keys.shape.startsWith(query.shape),
  hasEachWord,
];

// The rows that match in the first of `ways`, and so on. The last list matches in none.
function ranksByMatch(rows, ways) {
  const query = instructionQuery();
  return ranksOf(rows, ways.map((matches) => (row) => matches(row, query)));
}

const isExactInstruction = (row) =>
  instructionQuery().shape !== "" && EXACT_MATCHES.some((matches) => matches(row, instructionQuery()));

// For a list that a heading has sorted.
const exactInstructionsFirst = (rows) => (instructionQuery().shape ? ranksByMatch(rows, EXACT_MATCHES).flat() : rows);

// Whether a row is listed only for its mnemonic, since no row has the operands of the search.
const isOtherForm = (row) =>
  state.q.trim() !== "" && !INSTRUCTION_MATCHES.some((matches) => matches(row, instructionQuery()));

// `add` finds each ADD before ADDS, and those before FADD.
function foundInstructions(rows) {
  if (state.q.trim() === "") return rows;
  const { shape, mnemonic, hasRegisters } = instructionQuery();
  const found = ranksByMatch(rows, shape ? INSTRUCTION_MATCHES : [hasEachWord]).slice(0, -1).flat();
  return found.length > 0 || !hasRegisters ? found : rows.filter((row) => row.keys.mnemonic === mnemonic);
}

const isOfClass = (name) => (row) => !name || row.classes.includes(name);
const isOnPipe = (name) => (row) => !name || row.on.includes(name);
const filteredInstructions = (rows) => rows.filter(isOfClass(state.class)).filter(isOnPipe(state.pipe));

// A class or a pipe that the recording lacks stays in the address, so that the empty list says why.
function settleInstructionFilters() {
  state.class = state.class.toLowerCase();
  state.pipe = state.pipe.toLowerCase();
  if (state.bounds !== "out") state.bounds = "";
}

// A menu for state[key]. `groups` are [label, options], and an option is [value, text].
function menu(key, label, everything, groups) {
  const option = ([value, text]) => el("option", { value, selected: value === state[key] ? "" : null }, text);
  const isOffered = !state[key] || groups.some(([, options]) => options.some(([value]) => value === state[key]));
  const change = ({ target }) => go({ [key]: target.value, ...NOTHING_OPEN });
  return el("select", { id: key, class: state[key] ? "menu set" : "menu", "aria-label": label, change },
    option(["", everything]), !isOffered && option([state[key], state[key]]),
    groups.filter(([, options]) => options.length > 0).map(([title, options]) =>
      (title ? el("optgroup", { label: title }, options.map(option)) : options.map(option))));
}

// The options of the two menus, with the number of rows that each has.
const menuOptions = memoised(({ instructions: rows, instruction_classes: classes, pipe_sets: sets }) => {
  const counted = (isIn, options) => options.map(([value, text]) => [value, text, rows.filter(isIn(value)).length])
    .filter(([, , count]) => count > 0).map(([value, text, count]) => [value, `${text} (${count})`]);
  const pipes = [...new Set(rows.flatMap((row) => row.on))].filter((name) => /^u\d+$/.test(name)).sort(collator.compare);
  return {
    classes: counted(isOfClass, classes.map((name) => [name, name])),
    pipes: counted(isOnPipe, pipes.map((name) => [name, name])),
    sets: counted(isOnPipe, sets.filter((set) => !pipes.includes(set.pipes)).map((set) => [set.pipes, `${set.pipes}, as ${set.blocker}`])),
  };
});

function instructionControls() {
  const { classes, pipes, sets } = menuOptions(part());
  const byLatency = /^-?latency$/.test(state.sort) ? state.sort : "-latency";
  return [
    (classes.length > 0 || state.class) && menu("class", "Class of instruction", "Any class", [["", classes]]),
    (pipes.length > 0 || state.pipe) && menu("pipe", "Pipe", "Any pipe", [["Can run on", pipes], ["Has a uop that needs one of", sets]]),
    part().instructions.some(hasBound) && el("button", {
      type: "button", class: "choice", id: "bounds", "aria-pressed": state.bounds === "out",
      title: "Sorts by latency, and takes no account of upper bounds (<=)",
      click: () => go(state.bounds ? { bounds: "" } : { bounds: "out", sort: byLatency }),
    }, "Sort without bounds"),
  ].filter(isPresent);
}

function whyNoInstruction() {
  const rows = part().instructions;
  const asksForPipe = state.pipe || queryWords().some((word) => /^u\d[\d/-]*$/.test(word));
  if (asksForPipe && rows.every((row) => row.on.length === 0)) return "This recording did not measure pipes.";
  const filter = [state.class && `is of the class “${state.class}”`, state.pipe && `runs on ${state.pipe}`].filter(isPresent).join(" and ");
  if (state.q.trim() === "") return `No instruction ${filter}.`;
  const hidden = foundInstructions(rows).length;
  return hidden > 0 ? `The search finds ${countOf(hidden, "instruction")}, but none ${filter}.` : noMatch("instruction");
}
