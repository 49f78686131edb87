// Prints how long an atlas takes to open, in seconds, and its slowest answer to a keystroke, in
// milliseconds. scripts/bench runs it:
//   node tests/atlas/bench.mjs atlas.html

import { resolve } from "node:path";

import { Browser, SCREENS } from "./browser.mjs";

const TRIES = 3;
const KEYS = ["/", "l", "d", "r", "Escape", "ArrowDown", "ArrowDown", "End", "Enter", "ArrowUp", "Escape", "x", "Escape"];
const page = resolve(process.argv[2]);

async function milliseconds(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

const browser = await Browser.start();
await browser.resize(SCREENS.desktop);
const openings = [];
const strokes = new Map();  // each key's times, from its press until the next frame is drawn

async function timeKeys(where, keys) {
  for (const [index, key] of keys.entries()) {
    const name = `${where}, key ${index} (${key})`;
    strokes.set(name, [...(strokes.get(name) ?? []), await milliseconds(() => browser.press(key))]);
  }
}

const idsOf = (selector) => browser.run((wanted) => [...document.querySelectorAll(wanted)].map(({ id }) => id), selector);
const focusOn = (id) => browser.run((wanted) => document.getElementById(wanted).focus(), id);

// Each topic of the default pair with its filter and its order, and then other sides for B.
async function timeComparison(where) {
  await timeKeys(where, ["c"]);
  for (const topic of await idsOf('[id^="topic-"]')) {
    for (const id of [topic, "show-differs", "show-default", "sort-outcome"]) {
      await focusOn(id);
      await timeKeys(`${where}, ${topic}, ${id}`, ["Enter"]);
    }
    await timeKeys(`${where}, ${topic}`, KEYS);
  }
  await focusOn("side-b");
  await timeKeys(`${where}, side B`, ["End", "ArrowUp", "ArrowUp"]);
}

for (let attempt = 0; attempt < TRIES; ++attempt) {
  openings.push(await milliseconds(() => browser.open(page)));
  const parts = await browser.run(() => document.querySelector("#part").length);
  for (let part = 0; part < parts; ++part) {
    await browser.open(page, `#part=${part}`);
    const views = await idsOf("nav button");
    for (const [at, view] of views.slice(0, 9).entries()) {
      if (view !== "view-compare") await timeKeys(`part ${part}, ${view}`, [String(at + 1), ...KEYS]);
    }
    if (views.includes("view-compare")) await timeComparison(`part ${part}, compare`);
  }
}
await browser.close();
if (browser.errors.length > 0) throw new Error(browser.errors.join("\n"));

const [slowest, name] = [...strokes].map(([key, times]) => [median(times), key]).sort(([a], [b]) => b - a)[0];
console.log((median(openings) / 1000).toFixed(3), slowest.toFixed(1), name);
