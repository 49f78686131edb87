// Printing. The screen holds only the rows in sight, so a whole copy takes the long table's place.

let unfolded = [];

function beforePrint() {
  afterPrint();
  setTheme("light");
  unfolded = [...document.querySelectorAll("details.rest:not([open])")];
  for (const rest of unfolded) {
    rest.open = true;
    // The browser would send this only after it has printed.
    rest.dispatchEvent(new Event("toggle"));
  }
  const whole = longTable() && shown.printed();
  byId("view").append(el("div", { id: "printed" }, state.q.trim() && note(`Search: ${state.q}`), whole));
  // A table's head is repeated on every page, so each page says whose its figures are.
  for (const head of byId("printed").querySelectorAll("thead")) {
    const colspan = head.rows[0].cells.length;
    head.prepend(...shownSources().map(([heading, text]) => el("tr", {}, el("td", { class: "faint", colspan }, `${heading}: ${text}`))));
  }
}

function afterPrint() {
  byId("printed")?.remove();
  for (const rest of unfolded.splice(0)) rest.open = false;
}

function startPrinting() {
  let theme;
  window.addEventListener("beforeprint", () => {
    theme ??= document.documentElement.dataset.theme;
    beforePrint();
  });
  window.addEventListener("afterprint", () => {
    afterPrint();
    setTheme(theme);
    theme = undefined;
  });
}
