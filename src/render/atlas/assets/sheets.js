// Any table of the page as plain text, and that text as TSV, CSV or Markdown.
//
// A table's contents are an object with:
//   columns   each has a `title`, and `number` if it is aligned right
//   count     how many rows there are, whether or not they are in the page
//   row(at)   the cells of one row, each a node or a string
//   title     optional; by default that of the section around the table

// For each element that does not hold all its rows itself, a function that gives its contents.
const tableContents = new WeakMap();

function contentsOf(table) {
  if (tableContents.has(table)) return tableContents.get(table)();
  const { rows } = table.tBodies[0];
  const columns = [...table.tHead.rows[0].cells].map((cell) => ({ title: cell.textContent, number: cell.matches(".number") }));
  return { columns, count: rows.length, row: (at) => [...rows[at].cells] };
}

const singleLine = (text) => text.replace(/\s+/g, " ").trim();

// A cell's text, and its `asides`: the second lines and marks that would spoil a figure if they
// shared its cell. They are keyed by their headings.
function readCell(cell, title) {
  const asides = new Map();
  const putAside = (heading, text) => {
    if (text) asides.set(heading, asides.has(heading) ? `${asides.get(heading)}; ${text}` : text);
    return "";
  };
  const childText = (node) => [...node.childNodes].map(textOf).join("");
  function textOf(node) {
    if (!node.dataset) return node.textContent;
    const { text, aside, heading = `${title}: note` } = node.dataset;
    if (aside) putAside(heading, aside);
    if (text !== undefined) return text;
    if (node.matches(".dot")) return putAside("Standing", node.classList[1]);
    if (node.matches("div")) return putAside(heading, singleLine(childText(node)));
    if (node.matches(".tag")) return ` ${childText(node)}${node.nextSibling ? ":" : ""} `;
    return childText(node);
  }
  return { text: singleLine(typeof cell === "string" ? cell : childText(cell)), asides };
}

// Whose the figures of a recording are. `withNames` adds the readings that its events' names rest on.
function creditOf({ source, named_from: files }, withNames) {
  const others = new Set(files.map(({ credit }) => credit).filter((credit) => withNames && credit && credit !== source.credit));
  return others.size > 0 ? `${source.summary}; names also from readings by ${[...others].join(" and ")}` : source.summary;
}

// [heading, text] pairs that say whose the figures on the screen are.
function shownSources() {
  const showsNames = Boolean(state.event) || ["overview", "events", "heat"].includes(state.view);
  return shown.sources ?? [["Source", creditOf(part(), showsNames)]];
}

// The rows from `first` to `last` as strings. Each aside gets a column, after that of its cell.
function sheetOf(contents, first = 0, last = contents.count - 1) {
  const titles = contents.columns.map(({ title }, at) => title || (at === 0 ? "Name" : at === contents.columns.length - 1 ? "Value" : "Detail"));
  const read = Array.from({ length: last - first + 1 }, (_, offset) =>
    contents.row(first + offset).map((cell, at) => readCell(cell, titles[at])));
  const columns = contents.columns.flatMap(({ number }, at) => {
    const headings = new Set(read.flatMap((row) => [...row[at].asides.keys()]));
    return [{ title: titles[at], number, text: (row) => row[at].text },
      ...[...headings].map((title) => ({ title, text: (row) => row[at].asides.get(title) ?? "" }))];
  });
  return { columns, rows: read.map((row) => columns.map(({ text }) => text(row))), sources: shownSources() };
}

// As in render/format/csv.cpp, an apostrophe keeps a spreadsheet from taking text for a formula.
// A lone "-" means not measured, which the tool's own CSV leaves empty.
function spreadsheetCell(text, needsQuotes) {
  if (text === "-") return "";
  const isFormula = /^[=+\-@]/.test(text) && !/^-(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  const cell = isFormula ? `'${text}` : text;
  return needsQuotes.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

// Every row says whose it is, so that it still does after a sort or a paste under other rows.
function delimitedText({ columns, rows, sources }, separator, needsQuotes) {
  const line = (cells) => `${cells.map((cell) => spreadsheetCell(cell, needsQuotes)).join(separator)}\n`;
  const credits = sources.map(([, text]) => singleLine(text));
  return line([...columns.map(({ title }) => title), ...sources.map(([heading]) => heading)]) +
    rows.map((row) => line([...row, ...credits])).join("");
}

// The same escapes as escape_markdown() in render/format/markup.cpp.
function markdownEscaped(text) {
  return text.replace(/[\\`*[\]|~$@{}]|:(?=\/)|(?<![a-z0-9])_|_(?![a-z0-9])/gi, "\\$&")
    .replace(/[&<>]/g, (sign) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[sign]);
}

function markdownText({ columns, rows, sources }) {
  const line = (cells) => `| ${cells.join(" | ")} |\n`;
  const credits = sources.map(([heading, text]) => `${heading}: ${markdownEscaped(singleLine(text))}\n\n`);
  return [...credits, line(columns.map(({ title }) => markdownEscaped(title))),
    line(columns.map(({ number }) => (number ? "---:" : "---"))), ...rows.map((row) => line(row.map(markdownEscaped)))].join("");
}

// The keys are the files' extensions.
const FORMATS = {
  tsv: { title: "TSV", use: "to paste into a spreadsheet", type: "text/tab-separated-values", write: (sheet) => delimitedText(sheet, "\t", /"/) },
  csv: { title: "CSV", use: "for scripts", type: "text/csv", write: (sheet) => delimitedText(sheet, ",", /[,";]/) },
  md: { title: "Markdown", use: "for a wiki or a report", type: "text/markdown", write: markdownText },
};
