#include "render/results/measure.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/annotation/annotation.h"
#include "render/format/per_element.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"

namespace m1pmu {
namespace {

// An event reads zero on a counter outside its mask. So if the mask is unknown, a zero may not mean
// that the event did not happen.
bool is_doubtful_zero(const MeasuredEvent& each) {
  return each.rate && each.rate->value == 0 && !each.event.counters_known &&
         !each.event.fixed_counter;
}

bool is_used_by_metrics(const Event& event, const MetricReport& report) {
  const auto uses = [&](const MetricValue& value) {
    return value.metric->issued_uops == event.id ||
           std::count(value.metric->events.begin(), value.metric->events.end(), event.name) > 0;
  };
  return event.fixed_counter || std::any_of(report.values.begin(), report.values.end(), uses);
}

Row measured_event_row(const MeasuredEvent& each) {
  return event_fields(each.event) + rate_fields(each.rate) +
         only_if(each.scaled.has_value(), {{"scaled", true}, {"coverage", each.scaled}}) +
         table_only({{"status", each.scaled ? "scaled" : "ok"}});
}

}  // namespace

std::string remark_on_count(const MeasuredEvent& each) {
  if (each.scaled)
    return fmt::format("scaled: counted for {:.1f}% of the time", 100 * *each.scaled);
  return is_doubtful_zero(each) ? "its counters are unknown; a sweep finds them" : "";
}

std::vector<MeasuredEvent> events_to_show(const MeasureResult& result) {
  std::vector<MeasuredEvent> events = result.measured.events;
  if (!result.metrics || !result.metrics->topdown) return events;
  std::erase_if(events, [&](const MeasuredEvent& each) {
    return is_used_by_metrics(each.event, *result.metrics);
  });
  return events;
}

std::string runs_text(const RunTally& tally) {
  std::string text = count_of(tally.runs, "run");
  if (tally.dropped > 0) text += fmt::format(" ({} disturbed and taken again)", tally.dropped);
  if (tally.clock) text += fmt::format(", at {:.2f} GHz", tally.clock->mean_hz / 1e9);
  return text;
}

std::string findings_text(const MeasureResult& result, bool with_metrics) {
  if (!with_metrics || !result.metrics) return {};
  const bool could_annotate = result.metrics->bottleneck && !result.imported && !result.diagnosis;
  return metrics_text(*result.metrics) +
         (could_annotate ? "  To find the instruction, add --annotate.\n" : "");
}

std::string annotated_text(const MeasureResult& result) {
  return result.diagnosis ? '\n' + annotation_text(*result.diagnosis, *result.entry) : "";
}

std::string measure_text(const MeasureResult& result, bool every_event) {
  const Entry& entry = *result.entry;
  const Measured& measured = result.measured;
  if (entry.failure) return describe_failure(entry.name, *entry.failure) + "\n";
  const auto figure = [&](double value) {
    return shown_figure(result.shown(value), result.elements());
  };
  Table rows({{"id"},
              {"event"},
              {std::string(result.imported ? "count" : per_what(result.elements())), Align::Right},
              {"interval"},
              {}});
  for (const MeasuredEvent& each : every_event ? measured.events : events_to_show(result)) {
    const std::optional<Rate>& rate = each.rate;
    rows.add({each.event.id ? to_string(each.event.id) : "-", each.event.marked_name(),
              rate ? figure(rate->value) : "not counted",
              has_interval(rate) ? figure(rate->interval.low) + " .. " + figure(rate->interval.high)
                                 : "",
              remark_on_count(each)});
  }
  std::string summary;
  if (measured.cycles && result.elements() != 0) {
    summary =
        fmt::format("{} cycles per element, {} a repetition of {}, ", figure(*measured.cycles),
                    format_rate(*measured.cycles), result.elements());
  } else if (measured.cycles) {
    summary = figure(*measured.cycles) + (result.imported ? " cycles, " : " cycles a repetition, ");
  }
  if (measured.ipc) summary += fmt::format("IPC {}, ", format_rate(*measured.ipc));
  const std::string counts = rows.empty() ? "" : rows.text(2);
  const std::string findings = findings_text(result, true);
  return fmt::format("{}: {}{}\n{}{}{}", printable(entry.name), summary, runs_text(entry.tally),
                     counts, counts.empty() || findings.empty() ? "" : "\n", findings);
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
         per_fields(result.elements()) +
         only_if(result.comparison.has_value(), {{"ratio", result.ratio}}) +
         compared_fields(result.entry, result.ratio_to) +
         (result.metrics ? metrics_fields(*result.metrics) : Row()) +
         (result.diagnosis ? Row{{"annotation", annotation_row(*result.diagnosis)}} : Row());
}

}  // namespace m1pmu
