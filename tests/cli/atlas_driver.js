// Appended to a copy of an atlas, with one test's steps. What they put in `seen` is printed as JSON.

const seen = {};
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const shownIds = () => all("main [data-event]").map((row) => row.dataset.event);
const openHeading = () => (one("#detail").hidden ? null : one("#detail h2").textContent);

function press(key) {
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
}

function enter(selector, value, event) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event(event));
}
const searchFor = (text) => enter("#search", text, "input");

// Lets events that the browser queued, such as "toggle", arrive.
const settle = () => new Promise((resolve) => setTimeout(resolve, 20));

async function drive(steps) {
  await steps();
  document.body.textContent = `SEEN[${encodeURIComponent(JSON.stringify(seen))}]`;
}
