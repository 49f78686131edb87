#include <fmt/format.h>

#include "base/text.h"
#include "render/format/markup.h"
#include "render/metrics/metrics.h"
#include "render/results/comment.h"
#include "render/results/stat.h"
#include "render/results/stat_figures.h"

namespace m1pmu {
namespace {

// The wall time of every command, which is all that most readers of a pull request want.
Table wall_time_table(const StatSummary& summary) {
  std::vector<Column> columns = {{"command"},
                                 {"runs", Align::Right},
                                 {"wall time", Align::Right},
                                 {std::string(reference_title(summary))}};
  if (summary.limit && checked_counts(summary).empty()) {
    columns.push_back({fmt::format("limit of {:g}%", 100 * *summary.limit)});
  } else if (summary.gated) {
    columns.push_back({"gate"});
  }
  Table table(columns);
  for (const CommandSummary& command : summary.commands) {
    const std::optional<MetricSummary>& wall = command.metrics.front();
    if (!wall) {
      table.add({command.command, "", "",
                 command.failure ? "error: " + command.failure->describe() : "not run"});
      continue;
    }
    const RowScale scale(MetricUnit::Seconds, wall->mean);
    table.add({command.command, std::to_string(command.runs),
               scale(wall->mean) + (wall->stddev ? " ± " + scale(*wall->stddev) : ""),
               stat_delta_text(*wall, scale),
               std::string(command.verdict ? to_string(*command.verdict) : "")});
  }
  return table;
}

std::string report_markdown(const CommandSummary& command) {
  const MetricReport& report = *command.report;
  const MetricReport* before = command.report_before();
  std::vector<Column> columns = {{"metric"}, {"value", Align::Right}};
  if (before) columns.push_back({"change", Align::Right});
  Table table(columns);
  for (const MetricValue& value : report.values) {
    if (report.topdown && !value.value) continue;
    table.add({std::string(value.metric->name), metric_value_text(value),
               metric_move_text(value, before)});
  }
  std::string text = table.empty() ? "" : "\n" + table.markdown();
  if (report.bottleneck)
    text += fmt::format("\n{}\n", escape_markdown(report.bottleneck->sentence));
  for (const std::string& note : report.notes) text += fmt::format("\n{}\n", escape_markdown(note));
  return text;
}

}  // namespace

std::string stat_markdown(const StatSummary& summary) {
  PullRequestComment comment{{wall_time_table(summary), gate_table(checked_counts(summary))},
                             describe_setting(summary.setting),
                             summary.warnings,
                             each_of(stat_gate_remarks(summary), &GateRemark::sentence)};
  for (const CommandSummary& command : summary.commands) {
    if (command.failure) continue;
    comment.details.push_back(
        {describe_command(summary, command), stat_command_table(summary, command).markdown() +
                                                 (command.report ? report_markdown(command) : "")});
  }
  return comment_markdown(comment);
}

}  // namespace m1pmu
