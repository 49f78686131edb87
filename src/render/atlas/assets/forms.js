// Instructions as text: how two spellings of one instruction are brought to the same form.

// In lower case and with regular spaces, with numbers in decimal and without the optional "#".
function plainSpelling(text) {
  return text.toLowerCase().replace(/#/g, " ").replace(/\b0x[0-9a-f]+\b/g, (digits) => BigInt(digits))
    .replace(/\s*([,;[\]{}!])\s*/g, "$1").replace(/\s+/g, " ").trim();
}

// The plain spelling without the numbers of registers: "add x,x,x" or "fmla v.4s,v.4s,v.s[1]".
const formOf = (plain) => plain.replace(/(?<=[ ,[{-])([xwbhsdqv])\d+\b/g, "$1");

const CONDITION = "(?:eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|al|nv)";
const CONDITIONAL_BRANCH = new RegExp(`^b\\.?${CONDITION}(?= |$)`);
const LAST_CONDITION = new RegExp(`,${CONDITION}$`);
const TARGET = /^((?:b|bl|bc?\.\w+|cbn?z|tbn?z|adrp?) (?:.*,)?|ldr(?:sw)? [^,]*,(?!\[))[^,]+$/;
const ALIASED_REGISTERS = { sp: "x", xzr: "x", lr: "x", fp: "x", wsp: "w", wzr: "w" };

// The form with each constant, label and condition made alike too: "add x,x,n" or "csel x,x,x,cc".
function shapeOf(form) {
  return form.replace(CONDITIONAL_BRANCH, "b.cc").replace(LAST_CONDITION, ",cc").replace(TARGET, "$1n")
    .replace(/(?<=[ ,[])(?:w?sp|[xw]zr|lr|fp)\b/g, (name) => ALIASED_REGISTERS[name])
    .replace(/(?<=[ ,[])(?::\w+:[^,\]]+|[\w.$]+@\w+|[-+]?\d[\d.]*(?:e[-+]?\d+)?(?=$|[,;\]]))/g, "n");
}

// GCC and objdump write "{v0.4s-v3.4s}" for a list of four registers.
const withListsInFull = (text) => text.replace(/v(\d+)(\.\w+)?\s*-\s*v(\d+)(?:\.\w+)?/g, (_, first, lanes = "", last) =>
  Array.from({ length: ((last - first) & 31) + 1 }, (__, at) => `v${(Number(first) + at) & 31}${lanes}`).join(", "));

// Apple's tools write "fmla.4s v0, v1, v2[1]" for "fmla v0.4s, v1.4s, v2.s[1]".
function withLanesOnRegisters(text) {
  const [, mnemonic, count, size, operands] = text.match(/^(\w+)\.(\d*)([bhsd])\s(.*)/) ?? [];
  if (!mnemonic) return text;
  const lanes = (name, index) => `${name}.${index ? "" : count}${size}${index}`;
  return `${mnemonic} ${operands.replace(/\b(v\d+)\b(?!\.)(\[?)/g, (_, name, index) => lanes(name, index))}`;
}

// The instruction in a line from a compiler, objdump, gdb or perf annotate, without the address,
// the label, the machine code and the comment.
function pastedInstruction(line) {
  const comment = /\/\/.*|;\s*(?:[=<\d]|$).*/;
  const place = /^[^a-z]*[│|]|^.*?:\s/;
  const machineCode = /^\s*(?:[0-9a-f]{8}|(?:[0-9a-f]{2} ){3}[0-9a-f]{2})\s+(?=[a-z])/;
  const text = line.toLowerCase().replace(comment, "").replace(place, "").replace(machineCode, "").replace(/[→←↑↓]|<.*>/g, "").trim();
  return withLanesOnRegisters(withListsInFull(text));
}

// Gives each row its `plain` spelling and `form`. Rows of one recording that share a form, such as those
// of a divide with different values, also get their names as a `variant`. Form and variant identify a row.
for (const { instructions } of atlas.parts) {
  const counts = new Map();
  for (const row of instructions) {
    row.plain = plainSpelling(row.instruction);
    row.form = formOf(row.plain);
    counts.set(row.form, (counts.get(row.form) ?? 0) + 1);
  }
  for (const row of instructions) row.variant = counts.get(row.form) > 1 ? row.name : "";
}
