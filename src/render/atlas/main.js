// Draws the state, and keeps it in the address so that a view can be linked to.

const VIEWS = {
  events: { title: "Events", draw: eventsView, has: () => true },
  heat: { title: "Heat map", draw: heatView, has: (part) => part.maps.length > 0 },
  snippets: { title: "Snippets", draw: snippetsView, has: (part) => part.snippets.length > 0 },
  plots: { title: "Plots", draw: plotsView, has: (part) => part.plots.length > 0 },
  source: { title: "Source", draw: sourceView, has: () => true },
};
const offeredViews = () => Object.keys(VIEWS).filter((view) => VIEWS[view].has(state.part));

function setStatus(text) {
  byId("status").textContent = text;
}

function writeAddress() {
  const fields = new URLSearchParams({ view: state.view });
  if (state.part !== atlas.parts[0]) fields.set("part", atlas.parts.indexOf(state.part));
  if (state.event) fields.set("event", state.event);
  if (state.query) fields.set("q", state.query);
  try {
    history.replaceState(null, "", `#${fields}`);
  } catch {
    // A sandboxed frame refuses, and so does a browser that is asked too often. Only the link is lost.
  }
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  update({
    part: atlas.parts[Number(fields.get("part"))] ?? atlas.parts[0],
    view: fields.get("view"), event: fields.get("event"), query: fields.get("q") ?? "",
  });
}

function drawHeader() {
  const { source } = state.part;
  document.title = `m1pmu atlas: ${source.simulated ? "SIMULATED " : ""}${source.chip} ${source.core}`;
  byId("origin").textContent = source.summary;
  byId("origin").classList.toggle("simulated", source.simulated);
  byId("part").selectedIndex = atlas.parts.indexOf(state.part);
  if (byId("search").value !== state.query) byId("search").value = state.query;
  byId("views").replaceChildren(...offeredViews().map((view) => el("button", {
    type: "button", id: `view-${view}`, "aria-current": view === state.view, click: () => update({ view }),
  }, VIEWS[view].title)));
}

function drawDetail() {
  const event = findEvent(state.event);
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  detail.hidden = !event;
  detail.replaceChildren(event ? eventDetail(event) : "");
  detail.scrollTop = 0;
  if (hadFocus && event) detail.focus();
  for (const row of document.querySelectorAll("[data-event]")) {
    row.classList.toggle("open", row.dataset.event === state.event);
  }
  writeAddress();
}

function update(changes) {
  const focused = document.activeElement?.id;
  Object.assign(state, changes);
  if (!offeredViews().includes(state.view)) {
    const onlyPlots = state.part.maps.length === 0 && state.part.plots.length > 0;
    state.view = onlyPlots ? "plots" : "events";
  }
  if (!findEvent(state.event)) state.event = null;
  if (state.map >= state.part.maps.length) state.map = 0;
  drawHeader();
  byId("view").replaceChildren(...VIEWS[state.view].draw());
  drawDetail();
  if (focused) byId(focused)?.focus();
}

function openEvent(id) {
  state.event = id;
  drawDetail();
}

const tabStop = () => byId("view").querySelector('[tabindex="0"]');

function closeEvent() {
  const hadFocus = byId("detail").contains(document.activeElement);
  const row = document.querySelector("#events tr.open");
  openEvent(null);
  if (hadFocus) moveFocus(tabStop(), row ?? tabStop());
}

function openSnippet(name) {
  update({ view: "snippets", query: "" });
  const item = [...document.querySelectorAll("[data-snippet]")].find((one) => one.dataset.snippet === name);
  item.open = true;
  item.firstChild.focus();
  item.scrollIntoView();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}
const switchTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

function searchKeyAction(key) {
  if (key === "ArrowDown") return () => tabStop()?.focus();
  if (key === "Enter") return () => tabStop()?.click();
  if (key === "Escape") return () => (state.query ? update({ query: "" }) : closeEvent());
  return null;
}

function pageKeyAction(key) {
  if (key === "/") return () => { byId("search").focus(); byId("search").select(); };
  if (key === "t") return switchTheme;
  if (key === "Escape") return closeEvent;
  const view = offeredViews()[Number(key) - 1];
  return view && (() => update({ view }));
}

function onKey(press) {
  if (press.ctrlKey || press.metaKey || press.altKey || press.target === byId("part")) return;
  const action = press.target === byId("search") ? searchKeyAction(press.key) : pageKeyAction(press.key);
  if (!action) return;
  press.preventDefault();
  action();
}

function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  byId("theme").addEventListener("click", switchTheme);
  byId("part").append(...atlas.parts.map(({ source, file }) =>
    el("option", {}, `${source.simulated ? "SIMULATED " : ""}${source.chip} ${source.core}, ${file}`)));
  byId("part").hidden = atlas.parts.length === 1;
  byId("part").addEventListener("change", ({ target }) => update({ part: atlas.parts[target.selectedIndex] }));
  byId("search").addEventListener("input", ({ target }) => update({ query: target.value }));
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", readAddress);
  readAddress();
  document.querySelector("tr.open")?.scrollIntoView({ block: "center", inline: "start" });
}

start();
