// Draws a heat map. There can be a million cells, so each is one pixel of a canvas that the style
// sheet enlarges, and only the labels in sight are in the page.

const HEADING_ROW = -1;  // the cursor's row when it is on a column's heading

// A cell that was not measured stays clear, and the hatching behind the canvas shows through.
function paintHeat(canvas, map, events, columns) {
  const colour = (name) => getComputedStyle(canvas).getPropertyValue(name).trim().split(" ").map(Number);
  const [blank, up, down] = ["--blank", "--up", "--down"].map(colour);
  const image = new ImageData(columns.length, events.length);
  let at = 0;
  for (const event of events) {
    for (const index of columns) {
      const rate = map.rows[event.id][index];
      const strength = heatStrength(map, rate);
      const full = rate > 0 ? up : down;
      for (let channel = 0; channel < 3; ++channel) {
        image.data[at++] = blank[channel] + (full[channel] - blank[channel]) * strength;
      }
      image.data[at++] = rate === null ? 0 : 255;
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Gives `parent` the labels from `first` to `last`, and removes its others.
function drawLabels(parent, first, last, drawLabel) {
  const wanted = new Set(Array.from({ length: last - first + 1 }, (_, offset) => first + offset));
  for (const label of [...parent.children]) {
    if (!wanted.delete(Number(label.dataset.at))) label.remove();
  }
  for (const at of wanted) {
    const label = parent.appendChild(drawLabel(at));
    label.dataset.at = at;
    label.style.setProperty("--at", at);
  }
}

// `columns` are indices into the map's.
function heatGrid(map, events, columns, status) {
  let cursor = { row: 0, column: 0 };
  let isOpen = false;
  const canvas = el("canvas", { width: columns.length, height: events.length });
  const headings = el("div", { class: "headings" });
  const labels = el("div", { class: "labels" });
  const mark = el("div", { id: "cursor", role: "button", tabindex: 0, focus: () => describe(cursor) });
  const pointer = el("div", { class: "pointer", hidden: "" });
  const cells = el("div", {
    class: "cells", click: (press) => go(opening(placeOf(press))),
    pointermove: (move) => move.pointerType === "mouse" && point(placeOf(move)), pointerleave: () => point(null),
  }, canvas, pointer, mark);
  const longest = (texts) => Math.max(...texts.map((text) => text.length));
  const sizes = `--rows: ${events.length}; --columns: ${columns.length}; --longest-label: ${longest(events.map(labelOf))}; ` +
    `--longest-heading: ${longest(columns.map((index) => map.columns[index].name))}`;
  const grid = el("div", { id: "heat", style: sizes },
    el("div", { class: "corner" }), headings, labels, cells);
  const scroller = el("div", { class: "scroll", tabindex: -1, scroll: drawEdges }, grid);
  tableContents.set(grid, () => heatContents(map, events, columns));

  const cellSize = () => cssPixels(grid, "--cell");
  const columnAt = (place) => map.columns[columns[place]];
  const roomDown = () => scroller.clientHeight - headings.offsetHeight;
  const roomAcross = () => scroller.clientWidth - labels.offsetWidth;

  function placeOf({ clientX, clientY }) {
    const { left, top } = cells.getBoundingClientRect();
    const place = (pixels, count) => clamp(Math.floor(pixels / cellSize()), 0, count - 1);
    return { row: place(clientY - top, events.length), column: place(clientX - left, columns.length) };
  }

  function opening({ row, column }) {
    if (row === HEADING_ROW) return columnOpening(columnAt(column));
    return { ...NOTHING_OPEN, event: events[row].id, column: columnAt(column).name };
  }

  // The value comes first, so that a narrow screen never cuts it off.
  function describe({ row, column }) {
    const { name } = columnAt(column);
    const event = events[row];
    setStatus(event ? [el("strong", {}, formatRate(map.rows[event.id][columns[column]])), ` for ${labelOf(event)} in ${name}`] : name);
  }

  function put(box, { row, column }) {
    box.style.cssText = `--row: ${row}; --column: ${column}`;
  }

  function point(place) {
    pointer.hidden = !place;
    if (place) put(pointer, place);
    if (place || isOpen) describe(place ?? cursor);
    else setStatus(status);
  }

  function drawEdges() {
    if (!scroller.isConnected) return;
    const span = (scrolled, room, count) => [scrolled - cellSize(), scrolled + room + cellSize()]
      .map((pixels) => clamp(Math.floor(pixels / cellSize()), 0, count - 1));
    const [across, down] = [span(scroller.scrollLeft, roomAcross(), columns.length), span(scroller.scrollTop, roomDown(), events.length)];
    drawLabels(headings, ...across, (at) =>
      link(columnAt(at).name, columnOpening(columnAt(at)), { tabindex: -1, title: columnAt(at).name }));
    drawLabels(labels, ...down, (at) => link(labelOf(events[at]), { ...NOTHING_OPEN, event: events[at].id },
      { tabindex: -1, title: labelOf(events[at]), "data-event": events[at].id }));
    for (const label of labels.children) label.classList.toggle("open", label.dataset.event === state.event);
    for (const heading of headings.children) {
      const at = Number(heading.dataset.at);
      heading.classList.toggle("open", columnAt(at).name === state.column);
      heading.classList.toggle("cursor", cursor.row === HEADING_ROW && at === cursor.column);
    }
  }

  // A cell that is even partly in sight can be clicked, and a click must not scroll.
  function reveal(wholly) {
    const size = cellSize();
    const show = (position, room, start) => (!wholly && start + size > position && start < position + room
      ? position : scrollToShow(position, room, start, size));
    scroller.scrollLeft = show(scroller.scrollLeft, roomAcross(), cursor.column * size);
    scroller.scrollTop = show(scroller.scrollTop, roomDown(), Math.max(cursor.row, 0) * size);
  }

  function drawCursor() {
    put(mark, cursor);
    mark.classList.toggle("open", isOpen);
    mark.setAttribute("aria-label", [events[cursor.row]?.id, columnAt(cursor.column).name].filter(isPresent).join(" in "));
    drawEdges();
  }

  const strongestColumn = (row) => {
    const rates = columns.map((index) => Math.abs(map.rows[events[row].id][index]));
    return rates.indexOf(rates.reduce((a, b) => Math.max(a, b)));
  };

  return {
    nodes: [scroller], status, scroller, resized: drawEdges, hasOpen: () => isOpen,
    paint: () => paintHeat(canvas, map, events, columns),
    printed: () => printedHeat(map, events, columns),
    follow() {
      const row = events.findIndex((event) => event.id === state.event);
      const column = columns.indexOf(columnIndex(state.column));
      isOpen = row >= 0 || (column >= 0 && !state.event);
      if (isOpen) {
        cursor = { row, column: column >= 0 ? column : cursor.column };
        reveal(false);
        describe(cursor);
      }
      drawCursor();
    },
    focus() {
      reveal(true);
      drawCursor();
      mark.focus({ preventScroll: true });
      describe(cursor);
    },
    move(key) {
      const across = { ArrowLeft: "ArrowUp", ArrowRight: "ArrowDown", Home: "Home", End: "End" }[key];
      if (across) cursor.column = placeAfter(across, cursor.column, columns.length, 1);
      else if (key === "ArrowUp" && cursor.row <= 0) cursor.row = HEADING_ROW;
      else if (key) cursor.row = placeAfter(key, cursor.row, events.length, Math.floor(roomDown() / cellSize()));
      return opening(cursor);
    },
    first: () => opening({ row: 0, column: strongestColumn(0) }),
  };
}
