// Which pairs issue as one uop, and which instructions never issue.

function fusionTable(title, verdictTitle, key, rows) {
  const verdict = (row) => (row.error ? tag("failed") : row[key] === null ? "?" : row[key] ? el("strong", {}, "yes") : "no");
  const evidence = ({ by, uops, saved }) => by && [
    `by ${by}`, uops !== null && `; ${countOf(uops, "uop")}`, saved !== undefined && `; saves ${saved}`];
  return rows.length > 0 && section(title, listTable(["~Code", verdictTitle, "Evidence"], rows.map((row) => [
    [code(row.name), row.known && el("div", { class: "faint", "data-heading": "Published" }, row.known)], verdict(row),
    [evidence(row), row.reason && el("div", { class: "faint", "data-heading": "Reason" }, row.reason)]])));
}

function fusionView() {
  const found = matching(part().fusion, (row) => [row.name]);
  const isPair = (row) => "fused" in row;
  return pageView(`${found.length} of ${part().fusion.length} pairs and instructions.`, found.length === 0
    ? emptyNotice(noMatch("pair")) : el("div", { id: "fusion" },
      fusionTable("Pairs", "Fused", "fused", found.filter(isPair)),
      fusionTable("Instructions that may never issue", "Eliminated", "eliminated", found.filter((row) => !isPair(row))),
      part().fusion_notes.map((text) => note(text))));
}
