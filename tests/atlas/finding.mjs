// Finding instructions, following evidence, and the labels. atlas_test.mjs runs these in its Chromium.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { cutOffTexts } from "./cut_off.mjs";
import { DESKTOP, holds, readerOf } from "./reader.mjs";

const CREDITS = ["Ann Example, example.org/ann/a-long-name-for-some-made-up-readings", "Bo Example, example.org/bo"];

// A made-up page in applecpu's format. `latencies` are [title, cycles], and each title numbers the output first.
function madeUpPage(code, latencies) {
  const table = (cycles) => `<h3>1000 unrolls and 1 iteration</h3><p>All non-zero counters</p>
    <table><thead><tr><td>cycle (02)</td></tr></thead>${`<tr><td>${1000 * cycles}</td></tr>`.repeat(3)}</table>`;
  const tests = [["uops", 1], ...latencies.map(([path, cycles]) => [`Latency ${path}`, cycles])].map(([title, cycles], at) =>
    `<h2>Test ${at + 1}: ${title}</h2><p>Code:</p><pre>${code}</pre><p>(no loop instructions)</p>${table(cycles)}`);
  return `<html><head><title>Firestorm: made up</title></head><body><h1>Made up</h1>${tests.join("")}</body></html>`;
}

const PAGES = {
  ADD_64: ["add x0, x0, x1", [["1->2", 1]]],
  ADD_imm: ["add x0, x0, #3", [["1->2", 1]]],
  ADD_v: ["add v0.4s, v0.4s, v1.4s", [["1->2", 2]]],
  AESD: ["aesd v0.16b, v1.16b", [["1->1", 3]]],
  BNE: ["b.ne .+4", []],
  CSEL: ["csel x0, x0, x1, hi", [["1->4", 1]]],
  FMOV: ["fmov x0, d0", [["1->2 roundtrip", 12]]],
  LD4: ["ld4 { v0.16b, v1.16b, v2.16b, v3.16b }, [x6], x8", []],
  LDR: ["ldr x0, [x6, #8]", [["1->2", 4]]],
  MADD: ["madd x0, x0, x1, x2", [["1->2", 3], ["1->4", 1]]],
  SDIV_fast: ["sdiv x0, x1, x2", [["1->2", 7]]],
  SDIV_slow: ["sdiv x0, x1, x2", [["1->2", 9]]],
  SDIV_slow_1: ["sdiv x0, x1, x2", [["1->2", 9]]],
};

// The parts are the pages above, a table and a sweep that are dressed as two people's readings, and
// a reading in the format of m1_pmu_test.
function writeImportedAtlas(folder, m1pmu) {
  mkdirSync(join(folder, "pages"));
  for (const [name, [code, latencies]] of Object.entries(PAGES)) writeFileSync(join(folder, "pages", `${name}.html`), madeUpPage(code, latencies));
  mkdirSync(join(folder, "data/test_made_up"), { recursive: true });
  for (const run of [1, 2, 3]) writeFileSync(join(folder, `data/test_made_up/${run}.csv`), "evt,10,10,110,110\n02,50,50,150,150\n");
  for (const name of ["pages", "data"]) m1pmu("import", name, "-o", `${name}.jsonl`);
  for (const [at, name] of ["sweep", "table"].entries()) {
    const [head, ...entries] = readFileSync(join(folder, `${name}.jsonl`), "utf8").split("\n");
    const source = { ...JSON.parse(head), backend: "import", core: "icestorm", credit: CREDITS[at] };
    writeFileSync(join(folder, `by-${name}.jsonl`), [JSON.stringify(source), ...entries].join("\n"));
  }
  m1pmu("report", "pages.jsonl", "by-table.jsonl", "by-sweep.jsonl", "data.jsonl", "-o", "imported.html");
  return join(folder, "imported.html");
}

// `page` is the atlas of atlas_test.mjs, and `folder` holds its recordings.
export async function checkFinding({ browser, page, folder, m1pmu }) {
  const simulated = readerOf(browser, page);
  const imported = readerOf(browser, writeImportedAtlas(folder, m1pmu));
  const { texts, text, opened, view, address, hasFocus, listed, inSight, search } = imported;
  const follow = async (hash) => {
    await browser.run((wanted) => { location.hash = wanted; }, hash);
    await browser.settle();
  };
  const paste = async (line) => {
    await browser.run(() => document.querySelector("#search").select());
    await browser.send("Input.insertText", { text: line });
    return listed("instruction");
  };

  await imported.check("an instruction is found with any registers, as tools print it, and first under any sort", DESKTOP,
    "#view=instructions&sort=-latency", async () => {
      await browser.press("/");
      for (const [line, name] of [
        ["add x0, x1, x2", "ADD_64"], ["madd x0, x1, x2, x3", "MADD"], ["\tADD\tX19,SP,#0x40", "ADD_imm"],
        ["  400580:\t4ea18463 \tadd\tv3.4s, v3.4s, v1.4s", "ADD_v"], ["add.4s v7, v8, v9", "ADD_v"], ["ld4", "LD4"],
        ["100003f40: 20 dc 02 8b  csel x3, x4, xzr, ne  // ne = any", "CSEL"], ["\tbeq\t.L3", "BNE"],
        ["=> 0x4005a0 <main+8>:\tb.lt\t0x400588 <main>", "BNE"], ["ld4 {v28.16b - v31.16b}, [x0], x1", "LD4"],
        ["ldr x1, [x2, :lo12:table]", "LDR"], [" 12.50 │   ldr  x1, [sp, 16]", "LDR"], ["sdiv_slow_1", "SDIV_slow_1"],
      ]) {
        assert.equal((await paste(line))[0], name, line);
        assert.doesNotMatch(await text("#status"), /other forms/, line);
      }
      assert.deepEqual(await paste("add"), ["ADD_v", "ADD_64", "ADD_imm", "MADD"]);
      assert.deepEqual(await paste("ld4 {v0.4s-v3.4s}, [x0]"), ["LD4"]);
      holds(await text("#status"), "None has these operands");
      for (const [words, names] of [["vector", ["ADD_v", "AESD", "LD4"]], ["vector loads", ["LD4"]], ["crypto", ["AESD"]], ["((", []]]) {
        assert.deepEqual((await paste(words)).sort(), names);
      }
    });

  await imported.check("the keys choose a class and leave bounds out of a sort", ["desktop", "upright"], "#view=instructions&sort=-latency", async () => {
    assert.equal((await listed("instruction"))[0], "FMOV");
    await browser.run(() => document.querySelector("#class").focus());
    await browser.press("Tab", "Enter");
    const order = await listed("instruction");
    assert.ok(await hasFocus('#bounds[aria-pressed="true"]') && await inSight("#bounds"));
    assert.equal(order[0], "SDIV_slow");
    assert.ok(order.indexOf("FMOV") > order.indexOf("ADD_64"));
    await browser.run(() => document.querySelector("#class").focus());
    await browser.press("ArrowDown", "ArrowDown");
    assert.deepEqual(await listed("instruction"), ["AESD", "ADD_v", "LD4"]);
    assert.ok(await hasFocus("#class") && await inSight("#class"));
    holds(await address(), "class=vector&bounds=out");
  });

  await imported.check("rows that differ look different, and a latency has one path", ["upright"], "#view=instructions&q=sdiv", async () => {
    const seen = await browser.run(() => [...document.querySelectorAll("#instructions tbody tr")].map((row) => row.innerText));
    assert.equal(new Set(seen).size, 3);
    await follow("#instruction=MADD&test=2");
    assert.equal(await text(".test.chosen h4"), "Latency x2->x0");
    assert.ok(await inSight(".test.chosen h4"));
    assert.deepEqual((await texts("#detail .facts td:nth-child(2)")).slice(0, 2), ["x0->x0", "x2->x0"]);
    await follow("#instruction=CSEL");
    holds(await text("#detail"), "flags->x0");
    assert.doesNotMatch(await text("#detail"), /\b\d->\d/);
    await follow("#part=3&view=snippets");
    assert.equal(await text('[data-snippet="made_up"] .runs'), "3");
  });

  await simulated.check("instructions are found by pipe, and sizes by the search", ["upright"], "#view=instructions", async () => {
    const pipes = await text('[data-instruction^="madd"] .pipes');
    await browser.run(() => document.querySelector("#pipe").focus());
    await browser.press("End");
    assert.deepEqual(await listed("instruction"), ["fadd d0, d1, d2"]);
    await follow(`#pipe=${pipes}`);
    assert.deepEqual(await listed("instruction"), ["add x0, x1, x2", "madd x0, x1, x2, x3"]);
    await follow(`#view=instructions&q=${pipes}+multiply`);
    assert.deepEqual(await listed("instruction"), ["madd x0, x1, x2, x3"]);
    await follow("#view=overview");
    await search("data sheet");
    assert.deepEqual(await texts("#found td.kind"), ["size"]);
    await browser.press("Enter");
    assert.match(await text("#detail .verdict"), /^Return stack: 50 simulated/);
  });

  await imported.check("evidence leads to its measurement in another recording, and credits it", ["desktop", "upright"], "#part=1", async () => {
    await browser.click("#count-named");
    await browser.press("Enter");
    const event = await opened();
    holds(await text("#detail .credit"), `by-sweep.jsonl (readings by ${CREDITS[0]})`);
    const measurement = (await texts(".evidence a")).find((name) => name.endsWith("/real"));
    await browser.click(".evidence a", measurement);
    assert.deepEqual([await view(), await opened(), await text(".chosen h4")], ["Snippets", measurement.split("/")[0], measurement]);
    holds(await text("#origin"), CREDITS[0]);
    await browser.travel(-1);
    assert.equal(await opened(), event);

    await follow("#part=2&event=RETIRE_UOP");
    holds(await text("#detail .credit"), CREDITS[1]);
    await browser.click(".rivals summary", "of this id");
    await browser.click(".rivals .evidence a", "fadd");
    assert.deepEqual([await view(), await opened(), await text(".chosen h4")], ["Instructions", "fadd d0, d1, d2", "Uops"]);
    assert.ok(await inSight(".chosen h4"));
  });

  await imported.check("each measurement in the evidence is a link that opens it, and so is each rival", DESKTOP, "", async () => {
    const { events, open } = JSON.parse(m1pmu("identify", "by-table.jsonl", "by-sweep.jsonl", "--json"));
    const wanted = events.flatMap(({ id, evidence }) => evidence.flatMap((sentence) =>
      [...sentence.matchAll(/ measurements? \((?:but )?(.*) reads /g)].map(([, name]) => `${id} ${name}`)));
    // One pass in the page, as a reader would need hundreds of clicks.
    const reached = await browser.run((ids) => ids.flatMap((id) => {
      const show = (hash) => draw({ ...START, ...Object.fromEntries(new URLSearchParams(hash.slice(1))) });
      show(`#part=2&view=overview&event=${id}`);
      document.querySelector("#detail .evidence ~ details")?.dispatchEvent(new Event("toggle"));
      const links = [...document.querySelectorAll("#detail .evidence a")].filter((one) => !one.closest(".rivals"));
      return links.filter((one) => {
        show(one.hash);
        return document.querySelector("#detail .chosen")?.textContent.includes(one.textContent);
      }).map((one) => `${id} ${one.textContent}`);
    }), [...new Set(wanted.map((one) => one.split(" ")[0]))]);
    assert.deepEqual(reached, wanted);
    assert.ok(reached.length > 20);

    const { ids: [first, ...rivals] } = open.find(({ name }) => name === "CORE_ACTIVE_CYCLE");
    await follow(`#part=2&event=${first}`);
    assert.equal(await text(`[data-event="${first}"] .rule`), "inferredA twin of cycles");
    const links = await browser.run(() => [...[...document.querySelectorAll(".rivals")]
      .find((one) => one.textContent.includes("CORE_ACTIVE_CYCLE")).querySelectorAll("p a")].map((one) => one.textContent.slice(0, 4)));
    assert.deepEqual(links, rivals);
    await browser.click(".rivals a", rivals[0]);
    holds(await opened(), rivals[0]);
  });

  for (const [reader, start] of [[simulated, ""], [imported, "#part=1"]]) {
    await reader.check(`the overview's totals are those of the views${start && ", with several recordings"}`, DESKTOP, start, async () => {
      const [all] = (await text("#overview h3")).match(/\d+/);
      assert.equal((await texts(".card strong")).reduce((sum, count) => sum + Number(count), 0), Number(all));
      const totals = await browser.run(() => [...document.querySelectorAll('[id^="count-"]:not(#count-heat)')]
        .map((one) => [one.hash, one.textContent.match(/\d+/)[0]]));
      assert.ok(totals.length >= 6);
      for (const [hash, total] of [["#view=events" + start.replace("#", "&"), all], ...totals]) {
        await follow(hash);
        assert.match(await text("#status"), new RegExp(`^${total} of `), hash);
      }
    });
  }

  const everyView = () => atlas.parts.flatMap((one, index) => {
    state.part = index > 0 ? String(index) : "";
    const longest = (items, key) => items?.map((item) => item[key]).sort((a, b) => b.length - a.length)[0];
    const panes = [{ event: one.events.find((event) => event.identity?.candidates.length)?.id }, { snippet: longest(one.snippets, "name") },
      { instruction: longest(one.instructions, "name") }, { function: longest(one.profiles[0]?.functions, "key") }];
    return [...offeredViews().map((name) => ({ view: name })), { q: "a" }, ...panes.filter((pane) => Object.values(pane)[0])]
      .map((changes) => ({ part: state.part, ...changes }));
  });
  for (const [reader, parts] of [[simulated, ["", "2", "4"]], [imported, ["", "2"]]]) {
    await reader.check(`no text is cut off in ${reader === imported ? "imported" : "simulated"} recordings`, ["upright"], "", async (phone) => {
      const places = (await browser.run(everyView)).filter(({ part }) => parts.includes(part));
      for (const screen of [phone, { width: 1280, height: 800, mobile: false }]) {
        await browser.resize(screen);
        for (const place of places) {
          await browser.run((changes) => draw({ ...START, ...changes }), place);
          assert.deepEqual(await browser.run(cutOffTexts), [], `${JSON.stringify(place)} at ${screen.width}`);
        }
      }
      await browser.run(() => { document.querySelector("#origin").style.cssText = "flex: 0 0 99px; overflow: hidden; white-space: nowrap"; });
      assert.equal((await browser.run(cutOffTexts)).length, 1, "the check must notice a text that is cut off");
    });
  }
}
