#include "render/results/measure_gate.h"

#include <fmt/format.h>

#include "render/format/markup.h"
#include "render/format/per_element.h"
#include "render/results/code_notes.h"
#include "render/results/comment.h"
#include "render/results/comparison.h"
#include "render/results/measure.h"

namespace m1pmu {
namespace {

std::vector<CheckedResult> checked_results(const Results& results) {
  std::vector<CheckedResult> checked;
  for (const MeasureResult& one : results.measured) {
    if (one.gate) checked.push_back({one.entry->name, one.gate->checks});
  }
  return checked;
}

}  // namespace

std::string measure_gate_text(const Results& results) {
  const Table table = gate_table(checked_results(results));
  return table.empty() ? "" : "\nAgainst the baseline, per repetition\n" + table.text(2);
}

std::vector<GateRemark> measure_gate_remarks(const Results& results) {
  std::vector<GateRemark> remarks;
  for (const CheckedResult& one : checked_results(results)) {
    std::ranges::move(gate_remarks(one, "its baseline"), std::back_inserter(remarks));
  }
  return remarks;
}

Row measure_gate_fields(const MeasureResult& result) {
  if (!result.gate) return {};
  const std::vector<GateCheck>& checks = result.gate->checks;
  const std::optional<GateVerdict> verdict = worst_verdict(checks);
  return Row{{"baseline", checks.empty() ? Cell() : Cell(result.entry->name)}} +
         only_if(result.gate->has_limits,
                 {{"gate", verdict ? Cell(to_string(*verdict)) : Cell()}}) +
         Row{{"gate_checks", each_of(checks, gate_check_row)}};
}

std::string measure_markdown(const Source& source, const Results& results) {
  PullRequestComment comment{.tables = {gate_table(checked_results(results))},
                             .setting = describe_source(source),
                             .warnings = results.warnings};
  std::vector<const MeasureResult*> measured;
  for (const MeasureResult& one : results.measured) {
    const Entry& entry = *one.entry;
    if (entry.failure) {
      comment.sentences.push_back(describe_failure(entry.name, *entry.failure));
      continue;
    }
    measured.push_back(&one);
    const std::string text = measure_text(one) + code_notes_text(&entry) + annotated_text(one);
    comment.details.push_back({entry.name, fmt::format("<pre>\n{}</pre>\n", escape_markup(text))});
  }
  if (!measured.empty()) {
    const MeasureResult& first = *measured.front();
    const bool has_checks = !comment.tables.front().empty();
    comment.tables.insert(comment.tables.begin(), cycles_table(measured));
    if (!first.imported)
      comment.setting += fmt::format(". Cycles are {}", per_what(first.elements()));
    if (has_checks && first.elements() != 0) comment.setting += ", and the checks per repetition";
  }
  for (const GateRemark& remark : measure_gate_remarks(results)) {
    comment.sentences.push_back(remark.sentence);
  }
  return comment_markdown(comment);
}

}  // namespace m1pmu
