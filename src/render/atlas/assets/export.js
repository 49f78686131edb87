// Takes tables out of the page: by the Export dialog, or by selecting rows and copying them.

function tableTitle(table, contents) {
  const heading = table.closest("section")?.querySelector("h2, h3");
  const opened = table.closest("#detail")?.querySelector("h2");
  const words = (node) => node && [...node.childNodes].filter((child) => !child.matches?.(".tag")).map((child) => child.textContent).join("");
  return [words(opened), contents.title ?? words(heading)].filter(isPresent).join(": ") || (shown.title ?? VIEWS[state.view].title);
}

// Those of the open pane come first if the reader is in it. Rows that were folded away are part of
// the table before them.
function tablesOnScreen() {
  const inPane = paneCoversView() || byId("detail").contains(document.activeElement);
  const places = paneCoversView() ? ["detail"] : inPane ? ["detail", "view"] : ["view", "detail"];
  return places.flatMap((id) => [...byId(id).querySelectorAll("table:not(.rest.rows table), #heat")]).map((table) => {
    const contents = contentsOf(table);
    return { contents, title: tableTitle(table, contents) };
  });
}

// A page that is served without TLS, or in a frame, may have only the older command.
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const put = (copy) => putOnClipboard(copy, text);
    window.addEventListener("copy", put);
    const isCopied = document.execCommand("copy");
    window.removeEventListener("copy", put);
    return isCopied;
  }
}

function putOnClipboard(copy, text) {
  copy.clipboardData.setData("text/plain", text);
  copy.preventDefault();
}

function saveText(text, name, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  el("a", { href, download: name }).click();
  // The browser reads the blob some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function exportFileName(title, extension) {
  const words = `${pageSubject()} ${title}`.toLowerCase().match(/[a-z0-9]+/g);
  return `${words.join("-").slice(0, 100)}.${extension}`;
}

function exportChoices(tables) {
  const result = el("p", { id: "exported", role: "status" }, "All rows that the search and filters leave, with headings and their source.");
  const menu = el("select", { id: "export-table", "aria-label": "Table" },
    tables.map(({ title, contents }) => el("option", {}, `${title} (${countOf(contents.count, "row")})`)));
  const chosen = () => tables[menu.selectedIndex];
  const rows = () => countOf(chosen().contents.count, "row");
  const formatRow = ([extension, { title, use, type, write }]) => {
    const text = () => write(sheetOf(chosen().contents));
    const copy = async () => {
      result.textContent = await copyText(text()) ? `Copied ${rows()} as ${title}.` : "The browser refused the clipboard. Save the table instead.";
    };
    const save = () => {
      const name = exportFileName(chosen().title, extension);
      saveText(text(), name, type);
      result.textContent = `Saving ${rows()} as ${name}.`;
    };
    return el("div", { class: "format" }, el("span", {}, el("strong", {}, title), " ", faint(use)),
      el("button", { type: "button", id: `copy-${extension}`, "aria-label": `Copy as ${title}`, click: copy }, "Copy"),
      el("button", { type: "button", id: `save-${extension}`, "aria-label": `Save as ${title}`, click: save }, "Save"));
  };
  return [tables.length > 1 ? menu : el("p", {}, menu.textContent), Object.entries(FORMATS).map(formatRow), result];
}

function openExport() {
  const tables = tablesOnScreen();
  const dialog = el("dialog", {
    id: "export-dialog", "aria-label": "Export a table", close: () => dialog.remove(),
    click: ({ target }) => target === dialog && dialog.close(),
  }, el("div", {}, el("h2", {}, "Export a table"),
    tables.length > 0 ? exportChoices(tables) : el("p", {}, "There is no table on the screen."),
    el("button", { type: "button", id: "export-close", click: () => dialog.close() }, "Close")));
  document.body.appendChild(dialog).showModal();
}

// The view's long table or heat map, if it has one.
const longTable = () => byId("view").querySelector(".list, #heat");

function selectLongTable() {
  getSelection().selectAllChildren(longTable());
}

// The first and last row of `table` that the range touches. Only some rows of a long table are in
// the page, so a range that passes one of its ends takes every row up to that end.
function selectedRows(table, range, count) {
  if (table.id === "heat") return [0, count - 1];
  const [body] = table.tBodies;
  const touched = [...body.rows].filter((row) => range.intersectsNode(row));
  if (touched.length === 0) return null;
  const placeOf = (row) => (row.hasAttribute("aria-rowindex") ? row.getAttribute("aria-rowindex") - 2 : row.sectionRowIndex);
  return [body.contains(range.startContainer) ? placeOf(touched[0]) : 0, body.contains(range.endContainer) ? placeOf(touched.at(-1)) : count - 1];
}

// A selection of several rows is copied as TSV. The browser copies any other, such as a word or a paragraph.
function copySelection(copy) {
  const selection = getSelection();
  if (selection.isCollapsed || document.activeElement.matches("input")) return;
  const range = selection.getRangeAt(0);
  const around = range.commonAncestorContainer;
  const holder = around instanceof Element ? around : around.parentElement;
  if (!holder || holder.closest("tr, #heat a")) return;
  const long = !paneCoversView() && longTable();
  const table = long && range.intersectsNode(long) ? long : holder.closest(".facts");
  if (!table) return;
  const contents = contentsOf(table);
  const rows = selectedRows(table, range, contents.count);
  if (!rows) return;
  const pane = table === long && range.intersectsNode(byId("detail")) && !byId("detail").hidden ? `\n${byId("detail").innerText}` : "";
  putOnClipboard(copy, FORMATS.tsv.write(sheetOf(contents, ...rows)) + pane);
  setStatus(`Copied ${countOf(rows[1] - rows[0] + 1, "row")}, with headings.`);
}

function startExport() {
  byId("export").addEventListener("click", openExport);
  document.addEventListener("copy", copySelection);
}
