// Instructions as text: how two spellings of one instruction are brought to the same form.

// In lower case and with regular spaces, with numbers in decimal and without the optional "#".
function plainSpelling(text) {
  return text.toLowerCase().replace(/#/g, " ").replace(/\b0x[0-9a-f]+\b/g, (digits) => BigInt(digits))
    .replace(/\s*([,;[\]{}!])\s*/g, "$1").replace(/\s+/g, " ").trim();
}

// The plain spelling without the numbers of registers: "add x,x,x" or "fmla v.4s,v.4s,v.s[1]".
const formOf = (text) => plainSpelling(text).replace(/(?<=[ ,[{-])([xwbhsdqv])\d+\b/g, "$1");

// Gives each row a `form`. Rows of one recording that share a form, such as those of a divide with
// different values, also get their names as a `variant`. The two together identify a row.
for (const { instructions } of atlas.parts) {
  const counts = new Map();
  for (const row of instructions) {
    row.form = formOf(row.instruction);
    counts.set(row.form, (counts.get(row.form) ?? 0) + 1);
  }
  for (const row of instructions) row.variant = counts.get(row.form) > 1 ? row.name : "";
}
