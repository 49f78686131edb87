#include "render/results/measure.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/metrics/metrics.h"

namespace m1pmu {
namespace {

// A zero from a counter outside the event's mask looks like any other zero.
bool is_doubtful_zero(const MeasuredEvent& each) {
  return each.rate && each.rate->value == 0 && !each.event.counters_known &&
         !each.event.fixed_counter;
}

std::string remark_on_count(const MeasuredEvent& each) {
  if (each.scaled)
    return fmt::format("scaled: counted for {:.1f}% of the time", 100 * *each.scaled);
  return is_doubtful_zero(each) ? "its counters are unknown; a sweep finds them" : "";
}

bool is_used_by_metrics(const Event& event, const MetricReport& report) {
  const auto uses = [&](const MetricValue& value) {
    return std::count(value.metric->events.begin(), value.metric->events.end(), event.name) > 0;
  };
  return event.fixed_counter || std::any_of(report.values.begin(), report.values.end(), uses);
}

Row measured_event_row(const MeasuredEvent& each) {
  return event_fields(each.event) + rate_fields(each.rate) +
         only_if(each.scaled.has_value(), {{"scaled", true}, {"coverage", each.scaled}}) +
         table_only({{"status", each.scaled ? "scaled" : "ok"}, {"remark", remark_on_count(each)}});
}

}  // namespace

std::string measure_text(const MeasureResult& result, bool every_event) {
  const Entry& entry = *result.entry;
  const Measured& measured = result.measured;
  if (entry.failure) return describe_failure(entry.name, *entry.failure) + "\n";
  const bool shows_shares = !every_event && result.metrics && result.metrics->topdown;
  std::vector<Row> shown;
  for (const MeasuredEvent& each : measured.events) {
    if (shows_shares && is_used_by_metrics(each.event, *result.metrics)) continue;
    shown.push_back(measured_event_row(each));
  }
  const Table rows(
      {{.title = "id", .if_empty = "-"},
       {.title = "event", .field = "name"},
       {result.imported ? "count" : "per repetition", Align::Right, "value", "not counted"},
       {"interval"},
       {.field = "remark"}},
      shown);
  std::string summary;
  if (measured.cycles)
    summary +=
        format_rate(*measured.cycles) + (result.imported ? " cycles, " : " cycles a repetition, ");
  if (measured.ipc) summary += fmt::format("IPC {}, ", format_rate(*measured.ipc));
  summary += count_of(entry.tally.runs, "run");
  if (entry.tally.dropped > 0)
    summary += fmt::format(" ({} disturbed and taken again)", entry.tally.dropped);
  if (entry.tally.clock)
    summary += fmt::format(", at {:.2f} GHz", entry.tally.clock->mean_hz / 1e9);
  std::string body = rows.empty() ? "" : rows.text(2);
  if (result.metrics) body += (body.empty() ? "" : "\n") + metrics_text(*result.metrics);
  return fmt::format("{}: {}\n{}", printable(entry.name), summary, body);
}

Row measure_row(const MeasureResult& result) {
  const Entry& entry = *result.entry;
  Row row = result_fields(entry.name, entry.failure);
  if (entry.failure) return row;
  row = row + Row{{"runs", entry.tally.runs}, {"dropped", entry.tally.dropped}};
  if (entry.tally.clock) row.push_back({"clock_hz", entry.tally.clock->mean_hz});
  return row +
         Row{{"cycles", result.measured.cycles},
             {"ipc", result.measured.ipc},
             {"events", Cell::lines(each_of(result.measured.events, measured_event_row))}} +
         (result.metrics ? metrics_fields(*result.metrics) : Row());
}

}  // namespace m1pmu
