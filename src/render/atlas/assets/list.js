// A table that is sorted by its headings and moved through by keys. Only the rows
// in sight are in the page, so thousands of them cost no more than a screenful.

const SPARE_ROWS = 6;
const collator = new Intl.Collator("en", { numeric: true });

// An item for which the column has no value sorts last in both directions.
function sortedBy(columns, items) {
  const value = Object.entries(columns).find(([key]) => key === state.sort.replace(/^-/, ""))?.[1].value;
  if (!value) return items;
  const sign = state.sort.startsWith("-") ? -1 : 1;
  const compare = ([x], [y]) => {
    if (x === null || y === null) return (x === null) - (y === null);
    return sign * (typeof x === "number" ? x - y : collator.compare(x, y));
  };
  return items.map((item) => [value(item), item]).sort(compare).map(([, item]) => item);
}

function listHeading([key, column]) {
  const [first, second] = column.number ? [`-${key}`, key] : [key, `-${key}`];
  const order = state.sort === key ? "ascending" : state.sort === `-${key}` ? "descending" : null;
  const click = () => go({ sort: state.sort === first ? second : first });
  return el("th", { scope: "col", class: cellClass(key, column), "aria-sort": order, title: column.help ?? null },
    column.value ? el("button", { type: "button", id: `sort-${key}`, click }, column.title) : column.title);
}

const cellClass = (key, column) => [key, column.class, column.number && "number"].filter(isPresent).join(" ");

// The cursor's new place after a key, in a list of `count` places of which `page` fit on the screen.
function placeAfter(key, at, count, page) {
  const places = {
    ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + page, PageUp: at - page, Home: 0, End: count - 1,
  };
  return clamp(places[key] ?? at, 0, count - 1);
}

// The scroll position that shows `size` pixels at `start`. A far jump puts them in the middle.
function scrollToShow(position, room, start, size) {
  if (start + size < position - size || start > position + room + size) return start - (room - size) / 2;
  return clamp(position, start + size - room, start);
}

// What sheets.js needs to export a list. A column's `text` takes the place of its cell there.
function listContents(columns, items) {
  const entries = Object.entries(columns);
  return {
    columns: entries.map(([key, { title, number }]) => ({ title: title || capitalised(key), number })), count: items.length,
    row: (at) => entries.map(([, { text, cell }]) => (text ? String(text(items[at]) ?? "") : el("td", {}, cell(items[at])))),
  };
}

// `open` gives the state's changes that open an item, and `whyEmpty` a sentence. `exported` gives
// the columns of an export, if they differ from those shown.
function listView({ id, columns, items, open, bar, status, whyEmpty, exported = () => columns }) {
  const head = el("thead", {}, el("tr", {}, Object.entries(columns).map(listHeading)));
  const body = el("tbody", { style: `--rows: ${items.length}` });
  const table = el("table", { id, class: "list", role: "grid", "aria-rowcount": items.length + 1 }, head, body);
  const scroller = el("div", { class: "scroll", tabindex: -1, scroll: drawRows },
    items.length > 0 ? table : emptyNotice(whyEmpty()));
  const layout = rowLayout(items.length, body, scroller);
  const rows = new Map();
  let cursor = 0;
  let opened = -1;
  tableContents.set(table, () => listContents(exported(), items));

  const opening = (index) => (index in items ? { ...NOTHING_OPEN, ...open(items[index]) } : null);
  const rowHeight = () => cssPixels(body, "--row");
  const room = () => scroller.clientHeight - head.offsetHeight;

  function drawRow(index) {
    const item = items[index];
    const [[kind, name]] = Object.entries(open(item));
    const click = ({ target, shiftKey }) => target.closest("a") || shiftKey || go(opening(index));
    const extend = (press) => press.shiftKey && !press.target.closest("a") && selectFromCursor(press, index);
    return el("tr", { [`data-${kind}`]: name, style: `--at: ${index}`, "aria-rowindex": index + 2, click, mousedown: extend, mouseup: extend },
      Object.entries(columns).map(([key, column]) =>
        el("td", { class: cellClass(key, column), "data-title": column.short ?? null }, column.cell(item))));
  }

  // A plain click opens its row and moves the focus away, so the browser has no start for a Shift-click.
  // This runs on the release too, where the browser would otherwise clear the selection.
  function selectFromCursor(press, index) {
    press.preventDefault();
    const [first, last] = [Math.min(cursor, index), Math.max(cursor, index)].map((at) => rows.get(at));
    rows.get(cursor).focus({ preventScroll: true });
    getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length);
  }

  // The cursor's row stays in the page when it is out of sight, or it would lose the focus. So do
  // the rows in which a selection starts and ends, or the selection would shrink to those in sight.
  function drawRows() {
    if (items.length === 0 || !scroller.isConnected) return;
    const first = layout.firstInSight() - SPARE_ROWS;
    const last = first + Math.ceil(scroller.clientHeight / rowHeight()) + 2 * SPARE_ROWS;
    const wanted = new Set([cursor]);
    for (let index = Math.max(first, 0); index <= last && index < items.length; ++index) wanted.add(index);
    const { anchorNode, focusNode } = getSelection();
    for (const [index, row] of rows) {
      if ([anchorNode, focusNode, document.activeElement].some((node) => row.contains(node))) wanted.add(index);
    }
    for (const [index, row] of rows) {
      if (wanted.has(index)) continue;
      row.remove();
      rows.delete(index);
    }
    let next = null;
    for (const index of [...wanted].sort((a, b) => b - a)) {
      if (!rows.has(index)) rows.set(index, body.insertBefore(drawRow(index), next));
      next = rows.get(index);
    }
    for (const [index, row] of rows) {
      row.tabIndex = index === cursor ? 0 : -1;
      row.setAttribute("aria-selected", index === opened);
    }
    layout.place(rows);
  }

  function reveal() {
    if (items.length === 0) return;
    drawRows();
    // The rows that a scroll brings into sight may be taller than was assumed, so it is done twice.
    for (let pass = 0; pass < 2; ++pass) {
      scroller.scrollTop = scrollToShow(scroller.scrollTop, room(), layout.top(cursor), layout.height(cursor));
      drawRows();
    }
  }

  return {
    nodes: [bar && el("div", { class: "bar" }, bar), scroller], status, scroller, resized: drawRows,
    hasOpen: () => opened >= 0,
    follow() {
      const isOpen = (item) => Object.entries(open(item)).every(([key, value]) => state[key] === value);
      opened = isAnythingOpen() ? items.findIndex(isOpen) : -1;
      if (opened < 0) return drawRows();
      cursor = opened;
      reveal();
    },
    focus() {
      reveal();
      (rows.get(cursor) ?? scroller).focus({ preventScroll: true });
    },
    move(key) {
      if (items.length > 0) cursor = placeAfter(key, cursor, items.length, Math.max(1, Math.floor(room() / layout.height(cursor))));
      return opening(cursor);
    },
    first: () => opening(0),
    printed: () => listTable(Object.values(columns).map(({ title, number }) => (number ? `>${title}` : title)),
      items.map((item) => Object.values(columns).map(({ cell }) => cell(item)))),
  };
}
