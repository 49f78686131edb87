// The state. All of it is in the address, so a link shows what its sender saw and Back retraces it.

// What the pane of details shows. A cell of the heat map is an event and a column.
const NOTHING_OPEN = { event: "", column: "", snippet: "", instruction: "", test: "", measurement: "", function: "", row: "" };
const NOTHING_HIDDEN = { q: "", filter: "", class: "", pipe: "", bounds: "", show: "" };
// Every value is a string, and an empty one is the default. `sort` is a column, after "-" if descending.
const START = { view: "", part: "", map: "", profile: "", zoom: "", a: "", b: "", topic: "", ...NOTHING_HIDDEN, sort: "", ...NOTHING_OPEN };
const state = { ...START };

const isAnythingOpen = () => Object.keys(NOTHING_OPEN).some((key) => state[key]);

// The changes that go to `view` with no search, filter or order, so that what `changes` opens is in sight.
const visit = (view, changes) => ({ view, sort: "", zoom: "", ...NOTHING_HIDDEN, ...NOTHING_OPEN, ...changes });

function addressOf(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

function stateInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.keys(START).map((key) => [key, fields.get(key) ?? ""]));
}

// `method` is "pushState" or "replaceState".
function writeHistory(method, saved = null) {
  try {
    history[method](saved, "", addressOf(state));
  } catch {
    // A sandboxed frame refuses, and so does a browser that is asked too often. Only the link is lost.
  }
}

// Changes the state and adds a step to the history. The previous step keeps its scroll position for Back.
function go(changes) {
  const before = addressOf(state);
  const { scrollTop, scrollLeft } = shown.scroller;
  writeHistory("replaceState", { scrollTop, scrollLeft, paneTop: byId("detail").scrollTop });
  const focused = document.activeElement;
  const chosen = focused.matches(".choice, th button, select") && focused.id;
  draw(changes);
  if (addressOf(state) !== before) writeHistory("pushState");
  if (chosen && byId(chosen)?.offsetParent && !paneCoversView()) byId(chosen).focus();
  else focusOpened();
}

let keyIsHeld = false;

// Changes the state without a step, for typing and the arrow keys. A held key repeats more often
// than browsers let the address change, so it is then written when the key comes up.
function amend(changes) {
  draw(changes);
  if (!keyIsHeld) writeHistory("replaceState");
}

// On a load, on Back and Forward, and when the address is edited.
function followAddress() {
  const saved = history.state;
  draw(stateInAddress());
  if (saved) {
    shown.scroller.scrollTo(saved.scrollLeft, saved.scrollTop);
    byId("detail").scrollTop = saved.paneTop;
  }
  shown.focus();
  if (paneCoversView() || (isAnythingOpen() && !shown.hasOpen?.())) byId("detail").focus();
  writeHistory("replaceState", saved);
}

function startHistory() {
  window.addEventListener("popstate", followAddress);
  document.addEventListener("keydown", (press) => { keyIsHeld = press.repeat; }, true);
  document.addEventListener("keyup", () => {
    if (keyIsHeld) writeHistory("replaceState");
    keyIsHeld = false;
  });
  followAddress();
}
