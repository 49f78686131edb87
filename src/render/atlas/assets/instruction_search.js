// Finds instructions.

// By its name, its mnemonic or its whole text.
function isExactInstruction(row) {
  return isQuery(row.name) || `${plainSpelling(row.instruction).replaceAll(",", " ")} `.startsWith(`${plainSpelling(state.q).replaceAll(",", " ")} `);
}

// `add` finds each ADD before ADDS, and those before FADD.
function foundInstructions(rows) {
  const [word] = queryWords();
  if (!word) return rows;
  const texts = (row) => [row.instruction, row.name];
  const startsWith = (start) => (row) => searchText(row, texts).startsWith(start);
  const found = ranked(matching(rows, texts), startsWith(`${word} `), startsWith(word));
  const query = plainSpelling(state.q);
  return ranked(found, (row) => isQuery(row.name) || (searchText(row, texts).startsWith(word) && plainSpelling(row.instruction) === query));
}

function settleInstructionFilters() {
  if (state.bounds !== "out") state.bounds = "";
}
