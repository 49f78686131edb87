// Drives one page of Chromium through the DevTools protocol, so that keys and clicks are real ones.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export const SCREENS = {
  desktop: { width: 1400, height: 800, mobile: false },
  upright: { width: 390, height: 720, mobile: true },
  sideways: { width: 740, height: 340, mobile: true },
};

const KEY_CODES = {
  Backspace: 8, Tab: 9, Enter: 13, Escape: 27, PageUp: 33, PageDown: 34, End: 35, Home: 36,
  ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};

const CONTROL = 2;
const SHIFT = 8;

export class Browser {
  errors = [];  // what the page threw or logged
  #profile = mkdtempSync(join(tmpdir(), "m1pmu-chromium-"));
  #process;
  #session;
  #calls = new Map();
  #lastId = 0;
  #loaded = () => {};
  #screen;

  static async start() {
    const browser = new Browser();
    await browser.#connect();
    return browser;
  }

  async #connect() {
    this.#process = spawn("chromium", [
      "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync", "--disable-smooth-scrolling", "--remote-debugging-pipe",
      `--user-data-dir=${this.#profile}`, ...(process.getuid() === 0 ? ["--no-sandbox"] : []), "about:blank",
    ], { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
    let log = "";
    let unread = "";
    this.#process.stderr.on("data", (text) => { log += text; });
    this.#process.on("exit", () => this.#calls.forEach(({ reject }) => reject(new Error(`Chromium ended:\n${log}`))));
    this.#process.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop();
      for (const message of messages) this.#receive(JSON.parse(message));
    });
    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    this.#session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    await Promise.all([this.send("Page.enable"), this.send("Runtime.enable"), this.send("Log.enable"),
      this.send("Emulation.setFocusEmulationEnabled", { enabled: true })]);
  }

  #receive({ id, result, error, method, params }) {
    if (method === "Page.loadEventFired") this.#loaded();
    if (method === "Runtime.exceptionThrown") this.errors.push(params.exceptionDetails.exception.description);
    if (method === "Log.entryAdded") this.errors.push(params.entry.text);
    if (error) this.#calls.get(id).reject(new Error(error.message));
    else this.#calls.get(id)?.resolve(result);
    this.#calls.delete(id);
  }

  // A `session` of null addresses the browser, and not the page.
  send(method, params = {}, session = this.#session) {
    const id = ++this.#lastId;
    this.#process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: session ?? undefined })}\0`);
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
  }

  async close() {
    const ended = once(this.#process, "close");
    this.#session = undefined;
    this.send("Browser.close").catch(() => {});
    await ended;
    rmSync(this.#profile, { recursive: true, force: true, maxRetries: 5 });
  }

  async resize(screen) {
    this.#screen = screen;
    await this.send("Emulation.setDeviceMetricsOverride", { deviceScaleFactor: 1, ...screen });
    await this.send("Emulation.setTouchEmulationEnabled", { enabled: screen.mobile });
  }

  async #load(method, params) {
    const loaded = new Promise((resolve) => { this.#loaded = resolve; });
    await this.send(method, params);
    await loaded;
    await this.settle();
  }

  // A fresh load, as from a link. A query that differs keeps it from being a jump within the page.
  async open(file, address = "") {
    await this.#load("Page.navigate", { url: `${pathToFileURL(file)}?${this.#lastId}${address}` });
    await this.send("Page.resetNavigationHistory");
  }

  reload() {
    return this.#load("Page.reload");
  }

  // Runs a function in the page. Its arguments and its result pass as JSON.
  async run(action, ...values) {
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression: `(${action})(...${JSON.stringify(values)})`, returnByValue: true, awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  // Waits until the next frame has been drawn.
  settle() {
    return this.run(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  }

  async press(...keys) {
    await Promise.all(keys.flatMap((key) => {
      const text = key === "Enter" ? "\r" : key in KEY_CODES ? undefined : key;
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
      return [this.send("Input.dispatchKeyEvent", { type: "keyDown", text, ...event }),
        this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event })];
    }));
    await this.settle();
  }

  // Ctrl and a letter. Without a window the browser has no menu, so it is told the editing `command` too.
  async shortcut(key, command) {
    const event = { key, modifiers: CONTROL, windowsVirtualKeyCode: key.toUpperCase().charCodeAt(0) };
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", commands: [command], ...event });
    await this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    await this.settle();
  }

  // One step of a drag or a click with the left button.
  async mouse(type, { x, y }, shift = false) {
    await this.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1, modifiers: shift ? SHIFT : 0 });
    await this.settle();
  }

  async allowClipboardAndDownloads(downloadPath) {
    await this.send("Browser.grantPermissions", { permissions: ["clipboardReadWrite", "clipboardSanitizedWrite"] }, null);
    await this.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath }, null);
  }

  clipboard() {
    return this.run(() => navigator.clipboard.readText());
  }

  // Prints to a PDF, and counts its pages.
  async printedPages() {
    const pdf = Buffer.from((await this.send("Page.printToPDF")).data, "base64").toString("latin1");
    await this.settle();
    return pdf.match(/\/Type \/Page\b/g).length;
  }

  // With the mouse, or on a phone with a finger.
  async clickAt(x, y) {
    const mouse = (type) => this.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
    const touch = (type, touchPoints) => this.send("Input.dispatchTouchEvent", { type, touchPoints });
    await Promise.all(this.#screen.mobile ? [touch("touchStart", [{ x, y }]), touch("touchEnd", [])]
      : [this.send("Input.dispatchMouseEvent", { type: "mouseMoved", x, y }), mouse("mousePressed"), mouse("mouseReleased")]);
    await this.settle();
  }

  // The first element that matches and holds `text`. It fails if something else covers that element.
  async click(selector, text = "") {
    const [x, y] = await this.run((wanted, words) => {
      const node = [...document.querySelectorAll(wanted)].find((one) => one.textContent.includes(words));
      if (!node) throw new Error(`there is no ${wanted} with "${words}"`);
      const middle = () => {
        const box = node.getClientRects()[0];
        return [box.left + box.width / 2, box.top + box.height / 2];
      };
      const isOnTop = () => node.contains(document.elementFromPoint(...middle()));
      if (!isOnTop()) node.scrollIntoView({ block: "center", inline: "center" });
      if (!isOnTop()) throw new Error(`${wanted} with "${words}" is covered`);
      return middle();
    }, selector, text);
    await this.clickAt(x, y);
  }

  // -1 is the Back button. It fails if that would leave the page.
  async travel(steps) {
    const { currentIndex, entries } = await this.send("Page.getNavigationHistory");
    await this.run(() => { window.arrived = new Promise((resolve) => addEventListener("popstate", () => resolve())); });
    await this.send("Page.navigateToHistoryEntry", { entryId: entries[currentIndex + steps].id });
    await this.run(() => window.arrived);
    await this.settle();
  }

  async stepsInHistory() {
    return (await this.send("Page.getNavigationHistory")).entries.length;
  }

  async screenshot() {
    return Buffer.from((await this.send("Page.captureScreenshot")).data, "base64");
  }
}
