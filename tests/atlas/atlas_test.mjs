// The atlas as a reader uses it, in one Chromium. tests/cli/publish_test.cpp runs it:
//   node tests/atlas/atlas_test.mjs build/m1pmu

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { Browser } from "./browser.mjs";
import { checkFinding } from "./finding.mjs";
import { DESKTOP, EVERY_SCREEN, PHONES, holds, readerOf } from "./reader.mjs";

const MARKUP_NAME = "<img src=x onerror=alert(1)>\"'&amp;|*{{data}}";  // a file's name, so it has no slash
const MARKUP_COMMENT = "</script><script>alert(2)</script><!-- */";
const TWINS = fileURLToPath(new URL("../cli/stored/scrambled-m4.jsonl", import.meta.url));
const PROFILE = fileURLToPath(new URL("../recording/version-3/profile.jsonl", import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "m1pmu-atlas-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const page = join(folder, "atlas.html");
const m1pmu = (...words) => execFileSync(resolve(process.argv[2]), [...words, "-q"], { cwd: folder, encoding: "utf8" });

// The first part has every view but those of programs. The second is a scan of the other core, and the third is stat's.
// The fourth is of a chip that has two names for one event, and the fifth is a profile.
function writeAtlas() {
  mkdirSync(join(folder, "probe"));
  writeFileSync(join(folder, `${MARKUP_NAME}.s`), `// ${MARKUP_COMMENT}\n//@ real\ndmb ish\n//@ fake\nnop\n`);
  writeFileSync(join(folder, `probe/${MARKUP_NAME}.s`), "//@ param N=1 1:8:1\n//@ real\n.rept N\nnop\n.endr\n");
  writeFileSync(join(folder, "flags.s"), "//@ real\nccmp x0, x1, #0, eq\n//@ fake\nnop\n");
  const record = (file, command, ...words) => {
    m1pmu(command, "--backend", "sim", ...words, "-o", file);
    return readFileSync(join(folder, file));
  };
  writeFileSync(join(folder, "all.jsonl"), Buffer.concat([
    record("sweep.jsonl", "sweep", `${MARKUP_NAME}.s`, "flags.s", "int-load", "int-store", "int-alu", "simd-load",
      "branch-cond", "atomic-success", "atomic-failure", "unaligned-load", "call"),
    record("table.jsonl", "table", "fadd d0, d1, d2", "adds x0, x1, x2", "add x0, x1, x2", "madd x0, x1, x2, x3"),
    record("fusion.jsonl", "table", "--fusion", "cmp x0, x1; b.ne", "add x0, x1, x2; cbz x3"),
    record("sheet.jsonl", "scan", "return-stack"),
  ]));
  record("scan.jsonl", "scan", "--core", "e", `probe/${MARKUP_NAME}.s`);
  m1pmu("stat", "--runs", "3", "true", `true '${MARKUP_COMMENT}'`, "-o", "stat.jsonl");
  m1pmu("report", "all.jsonl", "scan.jsonl", "stat.jsonl", TWINS, PROFILE, "-o", page);
}

const starting = Browser.start();
try {
  writeAtlas();
} catch (error) {
  await (await starting).close();
  throw error;
}
const browser = await starting;

const { texts, text, opened, view, address, box, hasFocus, listed, search, inSight, clickCell, check } = readerOf(browser, page);

await check("the overview says whose counts these are, and what they show", DESKTOP, "", async () => {
  const overview = await text("#overview");
  for (const piece of ["SIMULATED", "M1 Firestorm", "performance core", "Data sheet"]) holds(overview, piece);
  holds(await text(".conflicts"), "0x96 INST_INT_ST");
  const { events } = JSON.parse(m1pmu("identify", "all.jsonl", "--json"));
  const named = events.filter((event) => event.name);
  assert.ok(named.length > 0);
  assert.equal(await text("#count-named strong"), String(named.length));
  assert.equal(await text("#count-grouped strong"), String(events.filter((one) => !one.name && one.candidates.length > 0).length));
  await browser.click("#count-named");
  assert.equal((await listed("event"))[0], named[0].id);
  await browser.press("Enter");
  holds(await text("#detail .verdict"), `single it out as ${named[0].name}`);
  assert.equal(await text("#detail .evidence li"), named[0].evidence[0]);
});

await check("twins are neither singled out nor counted as named", DESKTOP, "#part=3", async () => {
  const { events } = JSON.parse(m1pmu("identify", TWINS, "--json"));
  for (const standing of ["named", "twins", "grouped"]) {
    assert.equal(await text(`#count-${standing} strong`), String(events.filter((one) => one.standing === standing).length));
  }
  const { id, twin } = events.find((event) => event.name === "MAP_REWIND");
  for (const one of [id, twin]) {
    await browser.open(page, `#part=3&event=${one}`);
    holds(await text("#detail .verdict"), "MAP_REWIND and MAP_RECOVERY, in either order");
    assert.doesNotMatch(await text("#detail"), /single it out/);
  }
});

await check("Back retraces heat map, event and snippet", EVERY_SCREEN, "", async () => {
  await browser.click("#view-heat");
  await search("int-load");
  await browser.press("ArrowDown", "ArrowDown", "ArrowUp");
  assert.equal(await browser.stepsInHistory(), 2);
  await browser.press("End");
  await browser.run(() => document.querySelector("main .scroll").scrollTo(0, 40));
  await browser.settle();
  const event = (await listed("event"))[4];
  await clickCell(event, "int-load");
  holds(await text("#cell"), "in int-load");
  await browser.click("#cell a");
  assert.deepEqual([await view(), await opened()], ["Snippets", "int-load"]);
  await browser.travel(-1);
  assert.equal(await view(), "Heat map");
  holds(await opened(), event);
  await browser.travel(-1);
  assert.deepEqual([await address(), await opened()], ["#view=heat&q=int-load", null]);
  await browser.travel(-1);
  assert.equal(await view(), "Overview");
});

await check("a link shows what its sender saw", DESKTOP, "#view=events", async () => {
  await browser.click("#filter-counted");
  await browser.click("#sort-name");
  await browser.click("#sort-name");
  await browser.press("End", "Enter", "ArrowUp");
  const sent = [await opened(), await text('[aria-pressed="true"]'), await text('[aria-sort="descending"]')];
  assert.equal(sent[2], "Name");
  await browser.open(page, await address());
  assert.deepEqual([await opened(), await text('[aria-pressed="true"]'), await text('[aria-sort="descending"]')], sent);
  assert.ok(await hasFocus('tr[aria-selected="true"]'));
  assert.ok(await inSight('tr[aria-selected="true"]'));
  await browser.open(page, "#view=heat&map=classes");
  assert.equal(await text('.group [aria-pressed="true"]'), "Classes");
  await browser.open(page, "#view=snippets&snippet=call");
  assert.ok(await hasFocus('tr[data-snippet="call"]'));
  holds(await text("#detail pre"), "//@ real");
});

await check("an address takes an event in any spelling, and says when there is none", DESKTOP, "#event=0x9F", async () => {
  assert.deepEqual([await view(), await opened()], ["Events", "0x9f"]);
  for (const [typed, title] of [["9c", "0x9c INST_BARRIER"], ["inst_all", "0x8c INST_ALL"], ["r9f", "0x9f"], ["0x777", "0x777"]]) {
    await browser.run((hash) => { location.hash = hash; }, `#view=constructor&part=9&filter=x&sort=y&event=${typed}`);
    await browser.settle();
    assert.equal(await opened(), title);
  }
  holds(await text("#detail"), "no such event");
});

await check("an exact id or name wins a search, and examples are searched", DESKTOP, "#view=events&sort=-id", async () => {
  for (const [words, title] of [["0x8D", "0x8d INST_BRANCH"], ["inst_branch", "0x8d INST_BRANCH"]]) {
    await search([...words, "Enter"]);
    assert.equal(await opened(), title);
    assert.ok(await hasFocus("#detail"));
  }
  await search("0x9 inst_int");
  assert.deepEqual(await listed("event"), ["0x97", "0x96", "0x95"]);
  await search([..."ccmp", "Enter"]);
  holds(await text("#detail"), "ccmp");
});

await check("an empty view says why", DESKTOP, "#view=events&filter=unnamed&q=0x9+inst_int", async () => {
  holds(await text(".empty"), "3 events, which the filter “Unnamed” hides");
  await browser.click(".empty a", "Remove the filter");
  assert.equal((await listed("event")).length, 3);
  await search("zzz");
  await browser.press("ArrowDown");
  for (const key of "23456") {
    await browser.press(key);
    holds(await text(".empty"), "matches “zzz”");
  }
});

await check("the overview's search finds every kind of thing", ["upright"], "", async () => {
  await search([..."madd", "Enter"]);
  assert.equal(await opened(), "madd x0, x1, x2, x3");
});

await check("a search for a pair narrows the heat map's columns and keeps their rows", DESKTOP, "#snippet=atomic-success", async () => {
  await browser.run(() => document.querySelectorAll("#detail details").forEach((fold) => { fold.open = true; }));
  await browser.settle();
  const moved = (await texts("#detail td a")).map((label) => label.slice(0, 4)).sort();
  assert.ok(moved.length >= 7);
  await browser.press("3");
  await search("atomic-success");
  assert.deepEqual(await texts("#heat .headings a"), ["atomic-success"]);
  assert.deepEqual(await listed("event"), moved);
});

await check("a click leaves the heat map where it is, and opens that pair", EVERY_SCREEN, "#view=heat&q=inst_int_", async ({ mobile }) => {
  const before = await box("#heat canvas");
  await clickCell("0x95", "int-load");
  assert.equal(await opened(), "0x95 INST_INT_LD");
  holds(await text("#cell"), "1.00 in int-loadhitReal 1.00, fake 0.00");
  assert.ok(await inSight("#cell"));
  assert.deepEqual(await box("#heat canvas"), before);
  if (mobile) await browser.click("#close");
  assert.equal(await text("#status"), "1.00 for 0x95 INST_INT_LD in int-load");
  assert.ok(await inSight("#status strong"));
  await browser.click("#heat .headings a", "int-store");
  assert.deepEqual([await view(), await opened()], ["Snippets", "int-store"]);
});

await check("a cell has the colour of its value", DESKTOP, "#view=heat&q=0x95", async () => {
  const [red, , blue, alpha] = await browser.run(() => {
    const column = Number(document.querySelector('#heat [title="int-load"]').dataset.at);
    return [...document.querySelector("canvas").getContext("2d").getImageData(column, 0, 1, 1).data];
  });
  assert.ok(blue > red + 80 && alpha === 255);
});

await check("a phone shows one pane at a time, and each fits", PHONES, "#view=heat", async ({ width, height }) => {
  const [map, labels, headings] = [await box("main .scroll"), await box("#heat .labels"), await box("#heat .headings")];
  assert.ok(labels.width <= width / 3);
  assert.ok(map.height - headings.height >= height / 3);
  assert.ok(await inSight("#cursor"));
  for (const key of [1, 5]) assert.ok(await inSight(`.key:nth-child(${key})`));
  assert.ok((await box("#legend")).height < 22);

  await browser.click("#view-events");
  assert.ok(await inSight("#events tbody td.rule"));
  await browser.click("#events tbody tr");
  assert.equal((await box("#detail")).width, width);
  assert.ok(await hasFocus("#detail"));
  await browser.click("#close");
  assert.ok(await hasFocus("#events tbody tr"));

  await browser.click("#view-plots");
  const smallest = await browser.run(() => Math.min(...[...document.querySelectorAll("figure text")]
    .map((node) => node.getBoundingClientRect().height).filter((size) => size > 0)));
  assert.ok(smallest >= 11 && smallest < Infinity, `the smallest text is ${smallest} pixels high`);
});

await check("the view of fusion gives each pair's verdict, and can be searched", DESKTOP, "#view=fusion", async () => {
  assert.deepEqual(await texts("#fusion td:nth-child(2)"), ["yes", "no"]);
  await search("cbz");
  assert.deepEqual(await texts("#fusion code"), ["add x0, x1, x2; cbz x3"]);
});

await check("each view is marked as simulated, fits the screen and takes the keys", EVERY_SCREEN, "", async () => {
  const views = await texts("nav button");
  assert.deepEqual(views, ["Overview", "Events", "Heat map", "Instructions", "Fusion", "Snippets", "Plots", "Source", "Compare"]);
  for (const [index, title] of views.entries()) {
    await browser.press(String(index + 1), "End");
    const seen = await browser.run(() => {
      const scroller = document.querySelector("main .scroll");
      return {
        view: document.querySelector('nav [aria-current="true"]').textContent,
        marked: document.querySelector("#origin").textContent.startsWith("SIMULATED"),
        focused: scroller.contains(document.activeElement),
        fits: document.body.scrollWidth <= innerWidth && (scroller.scrollWidth <= scroller.clientWidth || !!document.querySelector("#heat")),
      };
    });
    assert.deepEqual(seen, { view: title, marked: true, focused: true, fits: true });
    if (await hasFocus("tr, #cursor")) assert.ok(await inSight(":focus"), title);
  }
  await browser.press("1");
  assert.ok(await inSight("#origin"));
});

await check("the keys open, browse and close, and the focus stays in sight", DESKTOP, "#view=events", async () => {
  await search([..."0x9 inst_int", "ArrowDown", "ArrowDown", "Enter"]);
  assert.equal(await opened(), "0x96 INST_INT_ST");
  for (const piece of ["SIMULATED", "int-store", "Raw samples", "PMC5: "]) holds(await text("#detail"), piece);
  assert.deepEqual(await texts("#detail .pips.seen .on"), ["5", "6", "7"]);
  await browser.press("ArrowUp");
  assert.equal(await opened(), "0x95 INST_INT_LD");
  await browser.press("Escape");
  assert.equal(await opened(), null);
  assert.ok(await hasFocus('[data-event="0x95"]'));
  await browser.press("Escape", "3", "End", "PageDown", "PageDown");
  assert.ok(await hasFocus("#cursor") && await inSight("#cursor"));
  await search([..."int-store", "ArrowDown", "ArrowUp", "Enter"]);
  assert.deepEqual([await view(), await opened()], ["Snippets", "int-store"]);
  await browser.press("Escape", "Home", "Enter");
  assert.equal(await opened(), (await listed("snippet"))[0]);
});

await check("the theme survives a reload", DESKTOP, "", async () => {
  const paper = () => browser.run(() => getComputedStyle(document.body).backgroundColor);
  const first = await paper();
  await browser.press("t");
  const second = await paper();
  assert.notEqual(second, first);
  await browser.reload();
  assert.equal(await paper(), second);
  await browser.click("#theme");
  assert.equal(await paper(), first);
});

await check("instructions are searched and sorted, and a figure leads to its test", EVERY_SCREEN, "#view=instructions", async () => {
  await search("add");
  assert.deepEqual((await listed("instruction")).map((name) => name.split(" ")[0]), ["add", "adds", "fadd", "madd"]);
  await browser.click("#sort-latency");
  assert.deepEqual((await listed("instruction")).slice(0, 2), ["add x0, x1, x2", "fadd d0, d1, d2"]);
  await search("madd");
  await browser.click('[data-instruction^="madd"] .throughput a');
  holds(await text(".test.chosen"), "Throughputcycles each 1 (madd");
  assert.ok(await inSight(".test.chosen h4"));
  assert.deepEqual((await texts("#detail .facts a")).slice(0, 4), ["3", "3", "1", "1"]);
  await browser.click("#detail .facts tr:nth-child(3) a");
  await browser.reload();
  assert.equal(await text(".test.chosen h4"), "Latency x3->x0");
});

await check("markup in names stays text in every view", DESKTOP, "#event=0x9c", async () => {
  const look = async (selector) => {
    holds(await text(selector), MARKUP_NAME);
    assert.deepEqual(await texts("img, #panes script"), []);
  };
  await look("main");
  await look("#detail");
  await browser.press("3");
  await look("#heat");
  await browser.click("#detail td a", MARKUP_NAME);
  await browser.reload();
  await look("main");
  await look("#detail h2");
  holds(await text("#detail pre"), MARKUP_COMMENT);
  await browser.run(() => document.querySelector("#part").focus());
  await browser.press("ArrowDown");
  holds(await text("#origin"), "SIMULATED m1 icestorm");
  await browser.click("#view-plots");
  await look("main svg");
});

await check("stat's commands are shown, and not as simulated", ["upright"], "#part=2", async () => {
  assert.deepEqual((await texts("nav button")).slice(-3, -1), ["Commands", "Source"]);
  await browser.click(".card", "2 commands");
  assert.deepEqual(await texts(".command h2"), ["true", `true '${MARKUP_COMMENT}'`]);
  assert.match(await text(".command tbody tr"), /^wall_time[\d.]+ .?s/);
  assert.ok(await inSight(".command tbody tr"));
});

await check("a profile's functions are sorted, and one leads to its code", ["desktop", "upright"], "#part=4&view=functions", async () => {
  assert.deepEqual((await listed("function")).slice(0, 2), ["sum", "parse"]);
  assert.equal(await text('[data-function="sum"] td.unit'), "load");
  await browser.click("#sort-discarded");
  await browser.press("Home", "Enter");
  assert.equal(await opened(), "parse");
  assert.deepEqual(await texts(".listing th"), ["cycles", "misses", "mispred", "Address", "Instruction"]);
  assert.deepEqual(await texts('[data-address="0x1244"] td'), ["", "", "50.0%", "0x1244", "tbz w1, #0, 0x1250"]);
  assert.equal(await text('[data-address="0x1254"] .perhaps'), " 40.0%?");
  assert.equal(await text(".listing .source"), "app.c:12");
  holds(await text("#detail"), "50.0% arrived at 0x1300");
});

await check("the flame graph is coloured by limits, zooms by keys, and keeps names as text", DESKTOP, "#part=4&view=flame", async () => {
  const width = async (selector) => (await box(selector)).width / (await box("#flame")).width;
  assert.deepEqual(await texts(".frame.unit"), ["sum", "sum"]);
  assert.ok(Math.abs(await width(".frame.discarded") - 0.49) < 0.002);
  holds(await text("#legend"), "wrong paths");
  await browser.press("ArrowDown", "ArrowDown", "ArrowRight", "Enter");
  assert.equal(await width(".frame.discarded"), 1);
  assert.deepEqual(await texts(".frame.caller"), ["main", "all"]);
  await browser.press("Enter");
  assert.equal(await opened(), "parse");
  await browser.press("Escape", "Escape");
  await browser.click(".frame", "</script><img");
  await browser.click("#open-code");
  await browser.reload();
  holds(await opened(), "</script><img src=x onerror=alert(1)>");
  holds(await text(".listing"), "bl <img src=x> uncertain samples arrived");
  assert.deepEqual(await texts("img, #panes script"), []);
});

await checkFinding({ browser, page, folder, m1pmu });

await browser.close();
