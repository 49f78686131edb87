// Draws the state.

const orFound = (view) => () => (state.q.trim() ? everythingView() : view());

// A view with `needs` is offered only if the recording has some of those. The first is the default.
const VIEWS = {
  overview: { title: "Overview", draw: orFound(overviewView) },
  events: { title: "Events", draw: eventsView, needs: "events" },
  heat: { title: "Heat map", draw: heatView, needs: "maps" },
  instructions: { title: "Instructions", draw: instructionsView, needs: "instructions" },
  fusion: { title: "Fusion", draw: fusionView, needs: "fusion" },
  snippets: { title: "Snippets", draw: snippetsView, needs: "snippets" },
  plots: { title: "Plots", draw: plotsView, needs: "plots" },
  commands: { title: "Commands", draw: commandsView, needs: "commands" },
  functions: { title: "Functions", draw: functionsView, needs: "profiles" },
  flame: { title: "Flame graph", draw: flameView, needs: "profiles" },
  source: { title: "Source", draw: orFound(sourceView) },
  // It is last so that the keys 1 to 9 choose the same views whether or not it is offered.
  compare: { title: "Compare", draw: compareView },
};

function offeredViews() {
  const isOffered = (view) => (view === "compare" ? COMPARABLE.length > 0 : atlas.parts.length > 0 && part()[VIEWS[view].needs]?.length !== 0);
  return Object.keys(VIEWS).filter(isOffered);
}

let shown = null;  // the view on the screen; see pageView()
const drawn = {};  // the state from which the view and the pane were last drawn

const paneCoversView = () => smallScreen.matches && isAnythingOpen();

function setStatus(content) {
  byId("status").replaceChildren(el("span", {}, content));
}

// The table of events and the heat map list the same things, so they share a filter, an order
// and, where there is room for both, the open event.
function viewOpening(view) {
  const alike = [view, state.view].every((one) => ["events", "heat"].includes(one));
  if (!alike) return visit(view, { q: view === "overview" || view === "source" ? "" : state.q });
  return { view, ...NOTHING_OPEN, event: smallScreen.matches ? "" : state.event };
}

// An address may have been typed, or made for another atlas. This drops the fields that make no sense here.
function settleState() {
  if (!/^[1-9]\d*$/.test(state.part) || !atlas.parts[state.part]) state.part = "";
  if (!/^[1-9]\d*$/.test(state.profile) || !profile()) state.profile = "";
  if (!/^[1-9]\d*$/.test(state.zoom) || !profile()?.frames[state.zoom]) state.zoom = "";
  if (!offeredViews().includes(state.view)) {
    const kind = Object.keys(KINDS).find((key) => state[key]);
    const listed = state.class || state.pipe || state.bounds ? "instructions" : (state.filter || state.sort) && "events";
    const implied = kind ? KINDS[kind].view : state.column ? "heat" : state.a || state.b || state.topic ? "compare" : listed;
    state.view = offeredViews().includes(implied) ? implied : offeredViews()[0];
  }
  settleComparison();
  if (!FILTERS.has(state.filter)) state.filter = "";
  settleInstructionFilters();
  if (chosenMap() === part().maps[0]) state.map = "";
  if (state.event) state.event = eventCalled(state.event)?.id ?? state.event;
}

// Whose figures are on the screen, for the title and for the names of saved files.
function pageSubject() {
  if (state.view !== "compare") return coreLabel(part().source);
  const label = ({ part: recorded, model, mark }) => (recorded ? coreLabel(recorded.source) : `${mark} ${model.name}`);
  return SIDE_KEYS.map((key) => label(comparedPair()[key])).join(" vs ");
}

function drawHeader() {
  const { source } = part();
  document.title = `m1pmu atlas: ${pageSubject()}`;
  byId("origin").textContent = byId("origin").title = source.summary;
  byId("banner").classList.toggle("simulated", source.simulated);
  byId("part").selectedIndex = Number(state.part);
  byId("views").replaceChildren(...offeredViews().map((view) => el("button", {
    type: "button", id: `view-${view}`, "aria-current": view === state.view, click: () => go(viewOpening(view)),
  }, VIEWS[view].title)));
  byId(`view-${state.view}`).scrollIntoView({ block: "nearest", inline: "center" });
}

function drawView() {
  shown = VIEWS[state.view].draw();
  byId("view").replaceChildren(...shown.nodes.filter(isPresent));
  byId("legend").replaceChildren(...(shown.legend ?? []).flat());
  setStatus(shown.status);
}

function openPane() {
  const missing = (noun, name) => pane(name, el("p", {}, `This recording has no such ${noun}.`,
    atlas.parts.length > 1 && " Another one in the menu may have it."));
  const show = (noun, find, drawPane) => (find(state[noun]) ? drawPane(find(state[noun])) : missing(noun, state[noun]));
  if (state.row) return findComparedRow(state.row) ? comparedRowPane(findComparedRow(state.row)) : markedPane(null, state.row, el("p", {}, "These two have no such row."));
  if (state.event) return show("event", findEvent, eventPane);
  if (state.snippet) return show("snippet", findSnippet, snippetPane);
  if (state.instruction) return show("instruction", findInstruction, instructionPane);
  if (state.function) return show("function", findFunction, functionPane);
  if (state.column) return columnIndex(state.column) >= 0 ? columnPane(columnIndex(state.column)) : missing("column", state.column);
  return shown.help ? [shown.help] : [];
}

function drawPane() {
  const nodes = openPane();
  const detail = byId("detail");
  detail.hidden = nodes.length === 0;
  detail.replaceChildren(...nodes);
  document.body.classList.toggle("reading", isAnythingOpen());
  detail.scrollTop = 0;
  detail.querySelector(".chosen")?.scrollIntoView({ block: "start" });
}

// Whether any of these fields of the state has changed since `what` was last drawn.
function isStale(what, keys) {
  const before = drawn[what];
  drawn[what] = JSON.stringify(keys.map((key) => state[key]));
  return drawn[what] !== before;
}

function draw(changes) {
  Object.assign(state, changes);
  settleState();
  if (byId("search").value !== state.q) byId("search").value = state.q;
  if (isStale("header", ["part", "view", "a", "b"])) drawHeader();
  const isNewView = isStale("view", ["part", "view", "map", "profile", "zoom", "a", "b", "topic", "sort", ...Object.keys(NOTHING_HIDDEN)]);
  if (isNewView) drawView();
  if (isStale("pane", ["part", "view", "map", "profile", "a", "b", "topic", ...Object.keys(NOTHING_OPEN)])) drawPane();
  if (isNewView) {
    shown.paint?.();
    byId("view").querySelector('.choice[id^="filter"][aria-pressed="true"]:not(#filter-default)')?.scrollIntoView({ block: "nearest" });
  }
  shown.follow();
}

function focusOpened() {
  if (isAnythingOpen()) byId("detail").focus();
  else shown.focus();
}

function closePane() {
  if (isAnythingOpen()) go(NOTHING_OPEN);
  else shown.focus();
}

// Storage is refused in a sandboxed frame. The theme then lasts until the page is left.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const THEME_KEY = "m1pmu-atlas-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (prefersDark.matches ? "dark" : "light");

function setTheme(theme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? systemTheme()) {
  document.documentElement.dataset.theme = theme;
  shown?.paint?.();
}

// A switch to the system's own theme forgets the choice, so that the page follows the system again.
function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  withStorage((storage) => (theme === systemTheme() ? storage.removeItem(THEME_KEY) : storage.setItem(THEME_KEY, theme)));
  setTheme(theme);
}

// What is open stays open if the other recording has it too.
function choosePart(index) {
  const other = atlas.parts[index];
  const hasIt = other.events.some(({ id }) => id === state.event) ||
    other.snippets.some(({ name }) => name === state.snippet) || other.instructions.some(({ name }) => name === state.instruction) ||
    other.profiles[0]?.functions.some(({ key }) => key === state.function);
  go({ part: String(index), profile: "", zoom: "", pipe: "", ...(hasIt ? {} : NOTHING_OPEN) });
}

function start() {
  setTheme();
  prefersDark.addEventListener("change", () => setTheme());
  byId("theme").addEventListener("click", switchTheme);
  byId("part").append(...atlas.parts.map((one) => el("option", {}, partLabel(one))));
  byId("part").hidden = atlas.parts.length === 1;
  byId("part").addEventListener("change", ({ target }) => choosePart(target.selectedIndex));
  byId("search").addEventListener("input", ({ target }) => amend({ q: target.value, ...(paneCoversView() ? NOTHING_OPEN : {}) }));
  document.addEventListener("keydown", onKey);
  startExport();
  startPrinting();
  startHistory();
  new ResizeObserver(() => shown.resized?.()).observe(byId("view"));
}

start();
