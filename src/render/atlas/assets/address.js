// The state. All of it is in the address, so a link shows what its sender saw and Back retraces it.

// What the pane of details shows. A cell of the heat map is an event and a column.
const NOTHING_OPEN = { event: "", column: "", snippet: "", instruction: "", test: "", measurement: "", function: "" };
const NOTHING_HIDDEN = { q: "", filter: "", class: "", pipe: "", bounds: "" };
// Every value is a string, and an empty one is the default. `sort` is a column, after "-" if descending.
const START = { view: "", part: "", map: "", profile: "", zoom: "", ...NOTHING_HIDDEN, sort: "", ...NOTHING_OPEN };
const state = { ...START };

const isAnythingOpen = () => Object.keys(NOTHING_OPEN).some((key) => state[key]);

// The changes that open something in a view of its own kind, where nothing hides it.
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

// Takes a step that Back undoes. The step that it leaves remembers how far it was scrolled.
function go(changes) {
  const before = addressOf(state);
  const { scrollTop, scrollLeft } = shown.scroller;
  writeHistory("replaceState", { scrollTop, scrollLeft, paneTop: byId("detail").scrollTop });
  const focused = document.activeElement;
  const chosen = focused.matches(".choice, th button, #part") && focused.id;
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
