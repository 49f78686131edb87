// What a reader sees and does in an atlas, for the tests to be written in.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SCREENS } from "./browser.mjs";

export const DESKTOP = ["desktop"];
export const PHONES = ["upright", "sideways"];
export const EVERY_SCREEN = [...DESKTOP, ...PHONES];

export const holds = (whole, piece) => assert.ok(whole.includes(piece), `"${piece}" is not in "${whole}"`);

// `page` is the file that check() opens.
export function readerOf(browser, page) {
  const texts = (selector) => browser.run((wanted) => [...document.querySelectorAll(wanted)].map((node) => node.textContent), selector);
  const text = async (selector) => (await texts(selector))[0] ?? null;
  const opened = async () => (await text("#detail .heading h2"))?.replace("SIMULATED", "") ?? null;
  const view = () => text('nav [aria-current="true"]');
  const address = () => browser.run(() => location.hash);
  const box = (selector) => browser.run((wanted) => document.querySelector(wanted).getBoundingClientRect().toJSON(), selector);
  const hasFocus = (selector) => browser.run((wanted) => document.activeElement.matches(wanted), selector);
  const listed = (kind) => browser.run((name) => [...document.querySelectorAll(`main [data-${name}]`)]
    .sort((a, b) => a.offsetTop - b.offsetTop).map((row) => row.dataset[name]), kind);
  const search = async (keys) => browser.press(...(await hasFocus("#search") ? ["ArrowDown"] : []), "/", ...keys);

  // Whether a reader sees both ends of the element: it is on the screen, and nothing covers it.
  const inSight = (selector) => browser.run((wanted) => {
    const node = document.querySelector(wanted);
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const shows = (x, y) => document.elementsFromPoint(x, y).slice(0, node.id === "cursor" ? 2 : 1).some((one) => node.contains(one));
    return shows(left + 3, top + 3) && shows(right - 3, bottom - 3);
  }, selector);

  // The middle of the heat map's cell, found from its two labels.
  async function clickCell(event, column) {
    const row = await box(`#heat [data-event="${event}"]`);
    const heading = await box(`#heat .headings [title="${column}"]`);
    await browser.clickAt(heading.x + heading.width / 2, row.y + row.height / 2);
  }

  // Runs `steps` on each of `screens`, after a fresh load of `start`.
  async function check(title, screens, start, steps) {
    for (const name of screens) {
      await test(`${title} (${name})`, async () => {
        await browser.resize(SCREENS[name]);
        await browser.open(page, start);
        await steps(SCREENS[name]);
        assert.deepEqual(browser.errors.splice(0), []);
      });
    }
  }

  return { texts, text, opened, view, address, box, hasFocus, listed, search, inSight, clickCell, check };
}
