// Taking tables out of an atlas, and comparing two cores in it. tests/cli/publish_test.cpp runs it:
//   node tests/atlas/export_compare_test.mjs build/m1pmu

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Browser } from "./browser.mjs";
import { cutOffTexts } from "./cut_off.mjs";
import { DESKTOP, holds, readerOf } from "./reader.mjs";

const ROWS = 1000;
const AWKWARD_NAME = '=1+1, "a|b"';
const SIMULATED = "SIMULATED m1 firestorm (backend sim): not measured on a chip";
const TWINS = fileURLToPath(new URL("../cli/stored/scrambled-m4.jsonl", import.meta.url));
const PROFILE = fileURLToPath(new URL("../recording/version-3/profile.jsonl", import.meta.url));
const BOTH = ["desktop", "upright"];

const folder = mkdtempSync(join(tmpdir(), "m1pmu-atlas-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const [page, modelsPage] = ["atlas.html", "models.html"].map((name) => join(folder, name));
const m1pmu = (...words) => execFileSync(resolve(process.argv[2]), [...words, "-q"], { cwd: folder, encoding: "utf8" });

function record(command, ...words) {
  m1pmu(command, "--backend", "sim", ...words, "-o", "one.jsonl", "--force");
  return readFileSync(join(folder, "one.jsonl"), "utf8");
}

// Copies of one entry stand for a long table, which would take too long to simulate.
function longTable() {
  const lines = record("table", "ubfx x0, x1, #1, #1").trimEnd().split("\n");
  const entry = lines.find((line) => JSON.parse(line).kind === "form");
  const copies = Array.from({ length: ROWS }, (_, at) => entry.replaceAll("#1, #1", `#${at}, #1`));
  return `${lines.flatMap((line) => (line === entry ? copies : line)).join("\n")}\n`;
}

// The sides are the P core, the E core, a scrambled chip, a profile, a command and a model.
function writeAtlases() {
  writeFileSync(join(folder, `${AWKWARD_NAME}.s`), "//@ real\ndmb ish\n//@ fake\nnop\n");
  writeFileSync(join(folder, "mine.model"), "core name=mine base=firestorm\nmultiply latency=5\nbranches return_stack=20\n");
  const common = (core) => record("sweep", "--core", core, `${AWKWARD_NAME}.s`, "int-load", "atomic-success") + record("scan", "--core", core, "return-stack");
  writeFileSync(join(folder, "p.jsonl"), common("p") + record("table", "mul x0, x1, x2", "adc x0, x1, x2", "fadd d0, d1, d2") + longTable());
  writeFileSync(join(folder, "e.jsonl"), common("e") + record("table", "--core", "e", "mul x3, x4, x5", "adc x3, x4, x5", "clz x0, x1"));
  m1pmu("stat", "--runs", "3", "true", "-o", "stat.jsonl");
  m1pmu("report", "p.jsonl", "e.jsonl", TWINS, PROFILE, "stat.jsonl", "--model", "mine.model", "-o", page);
  m1pmu("report", "firestorm", join(folder, "mine.model"), "-o", modelsPage);
}

const starting = Browser.start();
try {
  writeAtlases();
} catch (error) {
  await (await starting).close();
  throw error;
}
const browser = await starting;
const { texts, text, view, address, box, hasFocus, listed, search, inSight, check } = readerOf(browser, page);
await browser.allowClipboardAndDownloads(folder);

const cellsOf = (tsv) => tsv.trimEnd().split("\n").map((line) => line.split("\t"));
const recordsOf = (tsv) => {
  const [headings, ...rows] = cellsOf(tsv);
  for (const row of rows) assert.equal(row.length, headings.length);
  return rows.map((row) => Object.fromEntries(headings.map((heading, at) => [heading, row[at]])));
};
const firstColumn = (tsv) => recordsOf(tsv).map((row) => Object.values(row)[0]);
const ubfxRows = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `ubfx x0, x1, #${from + at}, #1`);

const heatRows = () => browser.run(() => document.querySelector("#heat canvas").height);

// Copies a table of the dialog, which is the first one unless `title` names another.
async function exported(format, title = "") {
  await browser.click("#export");
  await browser.run((words) => {
    const menu = document.getElementById("export-table");
    if (words) menu.value = [...menu.options].find((option) => option.text.includes(words)).value;
  }, title);
  await browser.click(`#copy-${format}`);
  const copied = await browser.clipboard();
  await browser.click("#export-close");
  return copied;
}

await check("a filtered table of 1000 rows is copied whole, in its order, by keyboard", BOTH, "#view=instructions&sort=-instruction", async () => {
  await search([..."ubfx", "ArrowDown"]);
  assert.ok((await listed("instruction")).length < 100);
  await browser.press("x");
  assert.ok(await hasFocus("#copy-tsv"));
  for (const control of ["#copy-tsv", "#save-md", "#export-close"]) assert.ok(await inSight(control), control);
  await browser.press("Enter");
  const copied = await browser.clipboard();
  assert.deepEqual(firstColumn(copied), ubfxRows(0, ROWS - 1).reverse());
  for (const row of recordsOf(copied)) assert.deepEqual([row.Latency, row.Throughput, row.Uops, row.Source], ["1", "0.167", "1", SIMULATED]);
  assert.equal(await text("#exported"), "Copied 1000 rows as TSV.");
  await browser.press("1", "Escape");
  assert.equal(await text("#export-dialog"), null);
  assert.equal(await view(), "Instructions");
  assert.ok(await hasFocus("#instructions tr"));
  assert.ok(await inSight("#export"));
});

await check("a saved file and Markdown keep a name as text, and say that they are simulated", DESKTOP, "#view=snippets&q=1%2B1", async () => {
  const markdown = (await exported("md")).split("\n");
  assert.deepEqual(markdown.slice(0, 4), [`Source: ${SIMULATED}`, "", "| Snippet | About | Kind | Runs |", "| --- | --- | --- | ---: |"]);
  holds(markdown[4], '| =1+1, "a\\|b" |');
  await browser.press("x");
  await browser.click("#save-csv");
  const file = join(folder, "simulated-m1-firestorm-snippets.csv");
  for (let tries = 0; tries < 500 && !existsSync(file); ++tries) await sleep(20);
  const lines = readFileSync(file, "utf8").split("\n");
  assert.equal(lines[0], "Snippet,About,Kind,Runs,Source");
  assert.match(lines[1], /^"'=1\+1, ""a\|b""",,pair,\d+,SIMULATED/);
});

await check("marks, second lines, folded rows and the heat map are exported as plain cells", DESKTOP, "#view=events&q=0x95", async () => {
  const [event] = recordsOf(await exported("tsv"));
  assert.deepEqual([event.Id, event.Name, event.Counters, event["Counters are"]], ["0x95", "INST_INT_LD", "5 6 7", "simulated"]);

  await browser.open(page, "#snippet=atomic-success");
  const inSightRows = (await texts("#detail table tbody tr")).length;
  const folded = parseInt(await text("#detail .rest summary"));
  assert.equal(recordsOf(await exported("tsv", "Events that it changes")).length, inSightRows + folded);

  await browser.open(page, "#view=heat");
  const matrix = recordsOf(await exported("tsv"));
  assert.equal(matrix.length, await heatRows());
  assert.equal(Math.round(matrix.find((row) => row.Id === "0x95")["int-load"]), 1);

  await browser.open(page, "#part=3&view=functions");
  await browser.press("Enter");
  const code = recordsOf(await exported("tsv", "Code"));
  assert.deepEqual(code.map((row) => row.Address), await texts(".listing .address"));

  await browser.open(page, "#part=4&view=commands");
  const [time] = recordsOf(await exported("tsv"));
  assert.deepEqual([time.Metric, time.Unit], ["wall_time", "seconds"]);
  assert.ok(Number(time.Min) > 0 && Number(time.Min) <= Number(time.Mean) && Number(time.Mean) <= Number(time.Max));
});

await check("a selection keeps the rows that were scrolled past", DESKTOP, "#view=instructions&q=ubfx&sort=instruction", async () => {
  await browser.shortcut("a", "selectAll");
  await browser.shortcut("c", "copy");
  assert.deepEqual(firstColumn(await browser.clipboard()), ubfxRows(0, ROWS - 1));

  const placeOf = async (row) => {
    const { left, top, height } = await box(`[aria-rowindex="${row + 2}"] code`);
    return { x: left + 12, y: top + height / 2 };
  };
  const scrollTo = async (row) => {
    await browser.run((at) => { document.querySelector("main .scroll").scrollTop = at * 33; }, row - 5);
    await browser.settle();
  };
  await browser.open(page, "#view=instructions&q=ubfx&sort=instruction");
  await browser.mouse("mousePressed", await placeOf(2));
  await browser.mouse("mouseMoved", await placeOf(4));
  await scrollTo(700);
  await browser.mouse("mouseMoved", await placeOf(700));
  await browser.mouse("mouseReleased", await placeOf(700));
  await browser.shortcut("c", "copy");
  assert.deepEqual(firstColumn(await browser.clipboard()), ubfxRows(2, 700));

  for (const [row, shift] of [[500, false], [100, true]]) {
    await scrollTo(row);
    const place = await placeOf(row);
    for (const type of ["mousePressed", "mouseReleased"]) await browser.mouse(type, place, shift);
  }
  await browser.shortcut("c", "copy");
  assert.deepEqual(firstColumn(await browser.clipboard()), ubfxRows(100, 500));
});

await check("paper gets every row, and the screen is as it was afterwards", DESKTOP, "#view=instructions&q=ubfx 9", async () => {
  const print = async () => {
    await browser.run(() => addEventListener("beforeprint", () => {
      window.onPaper = [...document.querySelectorAll("#printed tbody td:first-child")].map((cell) => cell.textContent);
    }));
    const pages = await browser.printedPages();
    return { pages, rows: await browser.run(() => window.onPaper) };
  };
  const { pages, rows } = await print();
  assert.deepEqual(rows.sort(), ubfxRows(0, ROWS - 1).filter((row) => row.includes("9")).sort());
  assert.ok(pages >= 4, `${pages} pages`);
  assert.equal(await text("#printed"), null);
  assert.ok(await inSight('[aria-rowindex="2"]'));

  await browser.open(page, "#view=heat");
  assert.equal(new Set((await print()).rows).size, await heatRows());
});

await check("two cores are compared by keyboard, whatever registers they used", BOTH, "", async (screen) => {
  await browser.press("c");
  assert.deepEqual(await texts(".side p"), [SIMULATED, SIMULATED.replace("firestorm", "icestorm")]);
  assert.deepEqual(await texts('[id^="show-"]'), ["All 1004", "Differs 1", "Same 1", "Only in A 1001", "Only in B 1"]);
  await browser.run(() => document.getElementById("topic-events").focus());
  await browser.press(...(screen.mobile ? ["Tab", "ArrowDown"] : ["Tab", "Tab", "Enter"]));
  assert.deepEqual(await listed("row"), ["mul x0, x1, x2 | mul x3, x4, x5"]);
  assert.deepEqual(await texts("#compared :is(.throughput-a, .throughput-b, .latency-a) mark"), ["0.5", "1"]);
  for (const piece of [".side p", ".side + .side p", "td.throughput-b", "td.outcome"]) assert.ok(await inSight(piece), piece);
  assert.deepEqual(await browser.run(cutOffTexts), []);

  const [row] = recordsOf(await exported("tsv"));
  assert.deepEqual([row["Throughput A (SIMULATED)"], row["Throughput B (SIMULATED)"], row.Verdict], ["0.5", "1", "differs"]);
  holds(row["Differs in"], "throughput");
  holds(row["Source B"], "SIMULATED m1 icestorm");

  await browser.press("/", "Enter");
  holds(await text("#detail .verdict"), "differ in throughput");
  assert.deepEqual(await browser.run(cutOffTexts), []);
  const link = await address();
  await browser.open(page, link);
  await browser.click("#detail a", "mul x3, x4, x5");
  assert.deepEqual([await view(), await text("#origin")], ["Instructions", SIMULATED.replace("firestorm", "icestorm")]);
  await browser.travel(-1);
  assert.equal(await address(), link);
});

await check("the sides are swapped by keyboard, and sizes and events are compared", BOTH, "#view=compare&a=0&b=1&topic=sizes", async () => {
  assert.deepEqual(await texts("#compared tbody td"), ["Return stack", "50", "32", "differs"]);
  await browser.run(() => document.getElementById("side-a").focus());
  await browser.press("ArrowDown");
  assert.deepEqual(await texts("#compared tbody td"), ["Return stack", "32", "50", "differs"]);
  assert.ok(await hasFocus("#side-a"));
  await browser.click("#topic-events");
  await search([..."inst_int_ld", "Enter"]);
  holds(await text("#detail .verdict"), "The two agree in counters and counts");

  await browser.open(page, "#view=compare&a=0&b=2&topic=events&show=differs");
  assert.deepEqual(await browser.run(cutOffTexts), []);
  const named = recordsOf(await exported("tsv")).filter((row) => row.Event.endsWith("?"));
  assert.ok(named.length > 0);
  for (const row of named) assert.notEqual(row["Id A (SIMULATED)"], row["Id B (SIMULATED)"]);
});

await check("a model is compared with readings and with a model, and is marked as one", DESKTOP, "#view=compare&a=0&b=5&show=differs", async () => {
  const [row, ...others] = recordsOf(await exported("tsv"));
  assert.deepEqual([row.Instruction, row["Latency A (SIMULATED)"], row["Latency B (MODEL)"], others], ["mul x0, x1, x2", "3", "5", []]);
  holds(row["Source B"], "MODEL of mine (mine.model): not readings of a chip");
  await browser.click("#topic-sizes");
  assert.deepEqual(await texts("#compared tbody td"), ["Return stack", "50", "20 guessed", "differs"]);

  await browser.open(modelsPage, "#topic=figures&show=differs");
  assert.deepEqual([await texts("nav button"), await listed("row")], [["Compare"], ["branches.return_stack", "multiply.latency"]]);
  await browser.press("End", "Enter");
  for (const piece of ["A: MODEL", "Measured: Dougall Johnson", "Guessed"]) holds(await text("#detail"), piece);
  assert.ok(!readFileSync(modelsPage, "utf8").includes(folder));
});

await browser.close();
