// The keyboard. A key does the same in every view, wherever the focus is.

const MOVING_KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown"];

function focusSearch() {
  if (paneCoversView()) closePane();
  byId("search").focus();
  byId("search").select();
}

function openFirstMatch() {
  const changes = shown.first();
  if (changes) go(changes);
  else shown.focus();
}

// An open pane switches to the item under the cursor, unless that item opens in another view.
function moveCursor(key) {
  const changes = shown.move(key);
  if (isAnythingOpen() && changes && !changes.view) amend(changes);
  shown.focus();
  if (paneCoversView()) byId("detail").focus();
}

function searchKeyAction(key) {
  if (key === "ArrowDown") return () => shown.focus();
  if (key === "Enter") return openFirstMatch;
  if (key === "Escape") return () => (state.q ? amend({ q: "" }) : closePane());
  return null;
}

function movingKeyAction(key, target) {
  const scrollsPane = byId("detail").contains(target) && (key.startsWith("Page") || !shown.move || paneCoversView());
  if (scrollsPane || target.matches("pre")) return null;
  if (shown.move) return () => moveCursor(key);
  // The browser scrolls whatever has the focus.
  if (!shown.scroller.contains(target)) shown.focus();
  return null;
}

function pageKeyAction(key, target) {
  if (key === "/") return focusSearch;
  if (key !== "Escape" && target.matches("select")) return null;
  if (key === "t") return switchTheme;
  if (key === "c" && offeredViews().includes("compare")) return () => go(viewOpening("compare"));
  if (key === "x") return openExport;
  if (key === "Escape" && state.zoom && !isAnythingOpen()) return () => go({ zoom: "" });
  if (key === "Escape") return () => (isAnythingOpen() ? closePane() : state.q && (amend({ q: "" }), shown.focus()));
  if (MOVING_KEYS.includes(key)) return movingKeyAction(key, target);
  if ((key === "Enter" || key === " ") && target.matches(".list tbody tr, #cursor, .frame")) return () => go(shown.move(null));
  const view = /^[1-9]$/.test(key) && offeredViews()[key - 1];
  return view && (() => go(viewOpening(view)));
}

// Select All takes the long table alone, so that a copy of it can be pasted as it is.
function shortcutAction(key, target) {
  return key === "a" && target !== byId("search") && !paneCoversView() && longTable() && selectLongTable;
}

function onKey(press) {
  const { key, target } = press;
  if (press.altKey || press.isComposing || byId("export-dialog")?.open) return;
  const action = press.ctrlKey || press.metaKey ? shortcutAction(key, target)
    : target === byId("search") ? searchKeyAction(key) : pageKeyAction(key, target);
  if (!action) return;
  press.preventDefault();
  action();
}
