// The functions of a profile, and the code of one with each instruction's share of each event.

const SHARE_NAMES = ["useful", "delivery", "processing", "discarded"];
const ROWS_IN_SIGHT = 20;  // of code, in a small pane

// What limits a function's own code. The keys are classes of the style sheet.
const LIMITS = {
  useful: "the core's width", delivery: "instruction delivery", processing: "the back end",
  unit: "a full unit", discarded: "wrong paths", unknown: "not known",
};
const limitOf = (one) => (one.unit ? "unit" : one.limit ?? "unknown");
const limitWords = (one) => (one.unit ? `the ${one.unit} pipes` : LIMITS[limitOf(one)]);

// Links name a function by its key. If several functions share a name, the second is "NAME~2".
for (const { functions } of atlas.parts.flatMap((one) => one.profiles)) {
  const uses = new Map();
  for (const one of functions) {
    uses.set(one.name, (uses.get(one.name) ?? 0) + 1);
    one.key = uses.get(one.name) > 1 || !one.name ? `${one.name}~${uses.get(one.name)}` : one.name;
  }
}

const profile = () => part().profiles[state.profile || 0];
const findFunction = (key) => profile()?.functions.find((one) => one.key === key);
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const functionTexts = (one) => [one.name, one.object];
const foundFunctions = () => ranked(matching(profile()?.functions ?? [], functionTexts), (one) => isQuery(one.name));

// A function that has no shares is only a caller, and has no samples of its own.
const shareOf = (one, event) => (one.shares ? one.shares[event] : 0);
const functionSummary = (one) => `${percent(shareOf(one, 0) ?? 0)} of ${profile().events[0].name}, in ${one.object}`;

function profileChoices() {
  const { profiles } = part();
  return profiles.length > 1 && choices("profile", profiles.map(({ command }, at) => [at ? String(at) : "", command]), { zoom: "" });
}

function functionColumns() {
  const { events, functions } = profile();
  const figure = (title, help, value, write = percent) =>
    ({ title, short: title, help, number: true, value, cell: (one) => value(one) !== null && write(value(one)) });
  const [first, ...others] = events.map(({ name, title }, at) =>
    [at ? `event${at}` : "share", figure(title, `Its share of ${name}`, (one) => shareOf(one, at))]);
  const shares = SHARE_NAMES.map((name, at) => [name,
    figure(name, "A share of its own slots", (one) => one.topdown?.[at] ?? null, (share) => `${Math.round(100 * share)}%`)]);
  const unit = ["unit", { title: "full", help: "The unit whose pipes are full", value: (one) => one.unit || null, cell: (one) => one.unit }];
  const name = (one) => el("span", { title: one.name }, el("span", { class: `swatch limit ${limitOf(one)}` }), code(one.name));
  return Object.fromEntries([
    ["name", { title: "Function", value: (one) => one.name, cell: name }], first,
    ...[...shares, unit, ...others].filter(([, column]) => functions.some((one) => one.shares && column.value(one) !== null)),
    ["object", { title: "Object", value: (one) => one.object, cell: (one) => faint(one.object) }],
  ]);
}

function limitLegend() {
  const present = new Set(profile().functions.map(limitOf));
  return Object.entries(LIMITS).filter(([key]) => present.has(key)).map(([key, words], at) =>
    el("span", { class: "key" }, at === 0 && "Limit:", el("span", { class: `swatch limit ${key}` }), words));
}

function functionsView() {
  const { functions, left_out: leftOut, events } = profile();
  const columns = functionColumns();
  const found = foundFunctions();
  const view = listView({
    id: "functions", columns, items: ranked(sortedBy(columns, found), (one) => isQuery(one.name)),
    open: KINDS.function.open, bar: profileChoices(),
    exported: () => ({ ...columns, limit: { title: "Limit", text: limitWords } }),
    whyEmpty: () => (state.q ? noMatch("function") : "No function has a sample."),
    status: [`${found.length} of ${countOf(functions.length, "function")}, by ${events[0].name}.`,
      leftOut > 0 && ` ${leftOut} smaller ones are left out.`,
      el("span", { class: "wide" }, " A blank means that the samples do not support a figure.")],
  });
  view.scroller.style.setProperty("--figures", Object.keys(columns).length - 2);
  return { ...view, legend: limitLegend() };
}

// For an export, each instruction has its source line, and a share that is not certain has its own column.
function codeContents(instructions, shown) {
  const { events } = profile();
  const uncertain = shown.filter((at) => instructions.some(([, , , , perhaps]) => perhaps[at] > 0));
  const titles = [...shown.map((at) => events[at].name), ...uncertain.map((at) => `${events[at].name}, perhaps`)];
  return {
    columns: [{ title: "Address" }, { title: "Instruction" }, { title: "Source line" }, ...titles.map((title) => ({ title, number: true }))],
    count: instructions.length,
    row(index) {
      const [address, text, source, caused, perhaps] = instructions[index];
      const shares = [...shown.map((at) => caused[at]), ...uncertain.map((at) => perhaps[at])];
      return [address, text, source, ...shares.map((share) => (share > 0 ? percent(share) : ""))];
    },
  };
}

// profile_data.cpp writes an instruction as a list, and a gap in the code as null.
function annotatedCode(rows) {
  const { events } = profile();
  const instructions = rows.filter(isPresent);
  const most = events.map((_, at) => Math.max(0, ...instructions.map(([, , , caused, perhaps]) => (caused[at] ?? 0) + (perhaps[at] ?? 0))));
  const shown = [...events.keys()].filter((at) => most[at] > 0);
  const across = (kind, content) => el("tr", { class: kind }, shown.map(() => el("td", {})), el("td", { colspan: 2 }, content));
  const shareCell = (at, caused = 0, perhaps = 0) => el("td", { class: "number", style: `--heat: ${caused / most[at]}` },
    caused > 0 && percent(caused),
    perhaps > 0 && el("span", { class: "perhaps", title: "It may have caused this share" }, ` ${percent(perhaps)}?`));
  let lastSource = "";
  const body = rows.map((row) => {
    if (!row) return across("gap", "…");
    const [address, text, source, caused, perhaps, hasArrivals] = row;
    const isNewLine = source !== lastSource;
    lastSource = source;
    return [isNewLine && across("source", source || "no source line"), el("tr", { "data-address": address },
      shown.map((at) => shareCell(at, caused[at], perhaps[at])), el("td", { class: "address" }, address),
      el("td", {}, text, hasArrivals && [" ", tag("uncertain samples arrived", "guess")]))];
  });
  const head = el("tr", {}, shown.map((at) => el("th", { class: "number", title: events[at].name }, events[at].title)),
    el("th", {}, "Address"), el("th", {}, "Instruction"));
  const table = el("table", { class: "listing" }, el("thead", {}, head), el("tbody", {}, body));
  tableContents.set(table, () => codeContents(instructions, shown));
  const [hottest] = instructions.find(([, , , caused]) => caused[0] === most[0]) ?? [];
  const reveal = () => table.querySelector(`[data-address="${hottest}"]`).scrollIntoView({ block: "center" });
  return [
    hottest && rows.length > ROWS_IN_SIGHT && el("p", {}, el("button", { type: "button", id: "hottest", click: reveal }, `Go to the hottest, at ${hottest}`)),
    table,
    note("Shares are of the whole program.", instructions.some((row) => row[4].length > 0) && " One with “?” may be another instruction's."),
    shown.map((at) => events[at].skid && note(`${events[at].name}: ${events[at].skid}.`)),
  ];
}

function uncertainArrival({ event, sentence, before }) {
  return [el("p", {}, `Of ${profile().events[event].name}, ${sentence}. `,
    before.length > 0 ? "What may have run just before:" : "What ran before is not known."),
  before.length > 0 && listTable(["~>Share", "~Place", "~Instruction"], before.map((place) =>
    [percent(place.share), code(`${place.address} ${place.function}`), code(place.text)]))];
}

function functionPane(one) {
  const shares = profile().events.map(({ name }, at) => shareOf(one, at) !== null && [el("strong", {}, percent(shareOf(one, at))), ` of ${name}`]);
  return pane(one.name,
    el("p", {}, commas(shares.filter(isPresent)), faint(` in ${one.object}`)),
    one.sentence && el("p", { class: `verdict limit ${limitOf(one)}` }, one.sentence),
    one.metrics && el("details", {}, el("summary", { class: "faint" }, "Shares, units and ratios"), printedText(one.metrics)),
    one.notes?.map((text) => note(text)),
    section("Code", one.code ? annotatedCode(one.code) : note("The recording has the code of only the hottest functions.")),
    one.uncertain && section("Samples whose cause is not certain", folded(one.uncertain, (some) => some.map(uncertainArrival), 3)));
}

// For the overview.
function profileSummary({ command, sampled, warnings, assumptions, whole, functions, events }, at) {
  const chosen = { profile: at ? String(at) : "" };
  const top = functions.filter((one) => shareOf(one, 0) > 0).slice(0, 5);
  return section("Profile", el("p", {}, code(command)), el("p", {}, sampled),
    warnings.map((warning) => el("p", { class: "bad" }, capitalised(warning))),
    top.length > 0 && listTable(["Function", `>${events[0].title}`], top.map((one) =>
      [link(code(one.name), visit("functions", { ...chosen, function: one.key })), percent(shareOf(one, 0))])),
    whole && printedText(whole), assumptions.map((text) => note(text)));
}
