#include "render/metrics/metrics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "render/format/table.h"

namespace m1pmu {
namespace {

bool is_one_of_four_shares(const MetricValue& value) {
  return std::count(kShareNames.begin(), kShareNames.end(), value.metric->name) > 0;
}

bool is_drawn_as_bar(const MetricReport& report, const MetricValue& value) {
  return report.topdown && value.metric->group != kRatiosGroup;
}

std::string share_bar(double share, std::string_view full) {
  constexpr long kCells = 40;
  const long filled = std::lround(std::clamp(share, 0.0, 1.0) * kCells);
  std::string bar;
  for (long cell = 0; cell < kCells; ++cell) bar += cell < filled ? full : "·";
  return bar;
}

std::string missing_text(const MetricValue& value) {
  return value.missing.empty() ? "" : fmt::format("needs {}", fmt::join(value.missing, ", "));
}

std::string metric_notes_text(const MetricReport& report) {
  std::string text;
  for (const std::string& note : report.notes) text += fmt::format("  {}\n", note);
  return text;
}

// The columns have no titles, so Table leaves out the heading line.
std::string bottleneck_text(const Bottleneck& limit) {
  const std::string text = fmt::format("\n  {}\n", limit.sentence);
  Table leads({{""}, {""}});
  for (const Lead& lead : limit.look_at) {
    leads.add({std::string(lead.event), std::string(lead.look_for)});
  }
  return text + (leads.empty() ? "" : "  Look next at\n" + leads.text(4));
}

std::string shares_text(const MetricReport& report, const MetricReport* before) {
  Table rows({{""}, {"", Align::Right}, {""}, {"", Align::Right}, {""}});
  const auto add = [&](const MetricValue& value, const std::string& title, std::string_view full) {
    rows.add({title, metric_value_text(value),
              value.value ? share_bar(*value.value, full) : missing_text(value),
              metric_move_text(value, before), value.scaled ? "scaled" : ""});
  };
  for (const std::string_view name : kShareNames) {
    const MetricValue* share = report.find(name);
    if (!share) continue;
    add(*share, std::string(name), "█");
    const std::string prefix = fmt::format("{}_", name);
    for (const MetricValue& part : report.values) {
      if (!share->value || !part.metric->name.starts_with(prefix)) continue;
      add(part, fmt::format("  {}", part.metric->name.substr(prefix.size())), "░");
    }
  }
  bool titled = false;
  for (const MetricValue& value : report.values) {
    if (!value.metric->unit) continue;
    if (!std::exchange(titled, true)) rows.add({"pipes used", "", "", "", ""});
    add(value, fmt::format("  {}", name_of(*value.metric->unit)), "▒");
  }
  std::string text = rows.text(2);
  if (report.bottleneck) text += bottleneck_text(*report.bottleneck);
  return text + metric_notes_text(report);
}

std::string ratios_text(const MetricReport& report, const MetricReport* before) {
  // With the top-down shares, ratios whose events were not counted are summed up in one line. A row
  // for each would bury those that have values.
  std::size_t left_out = 0;
  std::vector<std::string> needed;
  Table rows({{"metric"}, {"value", Align::Right}, {before ? "change" : "", Align::Right}, {""}});
  for (const MetricValue& value : report.values) {
    if (is_drawn_as_bar(report, value)) continue;
    if (report.topdown && !value.missing.empty()) {
      ++left_out;
      for (const std::string& event : value.missing) {
        if (std::count(needed.begin(), needed.end(), event) == 0) needed.push_back(event);
      }
      continue;
    }
    const std::string about =
        fmt::format("{}{}{}", value.metric->description,
                    value.metric->checked ? "" : " (unchecked)", value.scaled ? " (scaled)" : "");
    rows.add({std::string(value.metric->name), metric_value_text(value),
              metric_move_text(value, before),
              value.missing.empty() ? about : missing_text(value)});
  }
  std::string text = rows.empty() ? "" : rows.text(2);
  if (!report.topdown) text += metric_notes_text(report);
  if (left_out > 0) {
    constexpr std::size_t kMostNamed = 3;
    const std::size_t more = needed.size() - std::min(needed.size(), kMostNamed);
    needed.resize(needed.size() - more);
    text += fmt::format("  Not counted, for {} of the ratios: {}{}.\n", left_out,
                        fmt::join(needed, ", "),
                        more == 0 ? "" : fmt::format(" and {} more, which --json names", more));
  }
  return text;
}

Cell bottleneck_cell(const std::optional<Bottleneck>& limit) {
  if (!limit) return {};
  std::vector<std::string> events;
  Row look_for;
  for (const Lead& lead : limit->look_at) {
    look_for.push_back({events.emplace_back(lead.event), lead.look_for});
  }
  return Row{{"share", limit->share},
             {"unit", limit->unit ? Cell(name_of(*limit->unit)) : Cell()},
             {"sentence", limit->sentence},
             {"look_at", events},
             {"look_for", look_for}};
}

Row unit_fields(const MetricReport& report) {
  Row units;
  for (const ExecutionUnit unit : kExecutionUnits) {
    units.push_back({std::string(name_of(unit)), report.value(unit_metric_name(unit))});
  }
  return units;
}

}  // namespace

std::string metric_value_text(const MetricValue& value) {
  if (!value.value) return "n/a";
  return value.metric->fraction ? fmt::format("{:.1f}%", 100 * *value.value)
                                : format_rate(*value.value);
}

std::optional<double> metric_move(const MetricValue& value, const MetricReport* before) {
  const std::optional<double> was = before ? before->value(value.metric->name) : std::nullopt;
  return was && value.value ? std::optional(*value.value - *was) : std::nullopt;
}

std::string metric_move_text(const MetricValue& value, const MetricReport* before) {
  const std::optional<double> move = metric_move(value, before);
  if (!move) return {};
  return value.metric->fraction ? fmt::format("{:+.1f} points", 100 * *move)
                                : fmt::format("{:+.2f}", *move);
}

std::string metrics_text(const MetricReport& report, const MetricReport* before) {
  const std::string shares = report.topdown ? shares_text(report, before) : "";
  const std::string ratios = ratios_text(report, before);
  return shares + (shares.empty() || ratios.empty() ? "" : "\n") + ratios;
}

Row metrics_fields(const MetricReport& report, const MetricReport* before) {
  Row shares;
  Row ratios;
  Row missing;
  Row moved;
  std::vector<std::string> scaled;
  std::vector<std::string> unchecked;
  for (const MetricValue& value : report.values) {
    const std::string name(value.metric->name);
    if (!report.topdown || !value.metric->unit) {
      (report.topdown && is_one_of_four_shares(value) ? shares : ratios)
          .push_back({name, value.value});
    }
    moved.push_back({name, metric_move(value, before)});
    if (!value.missing.empty()) missing.push_back({name, value.missing});
    if (value.scaled) scaled.push_back(name);
    if (!value.metric->checked) unchecked.push_back(name);
  }
  return only_if(report.topdown, {{"topdown", shares.empty() ? Cell() : Cell(shares)},
                                  {"units", unit_fields(report)},
                                  {"bottleneck", bottleneck_cell(report.bottleneck)}}) +
         only_if(report.topdown || !report.notes.empty(), {{"notes", report.notes}}) +
         Row{{"ratios", ratios},
             {"missing", missing},
             {"scaled", scaled},
             {"unchecked", unchecked}} +
         only_if(before != nullptr, {{"moved", moved}});
}

void plot_metric(Plot& plot, const MetricDefinition& metric, std::vector<PlotPoint> points) {
  if (metric.group == kRatiosGroup) {
    const std::string_view about = points.empty() ? "no value" : metric.description;
    plot.panels.push_back({fmt::format("{}: {}", metric.name, about), {{"", std::move(points)}}});
    return;
  }
  const std::string label = metric.unit ? "pipes used, as fractions of each unit's slots"
                                        : "top-down shares, as fractions of all slots";
  auto panel = std::ranges::find_if(
      plot.panels, [&](const PlotPanel& one) { return one.label.starts_with(label); });
  if (panel == plot.panels.end()) {
    panel = plot.panels.insert(panel, PlotPanel{label + (metric.checked ? "" : " (unchecked)")});
  }
  panel->lines.push_back({std::string(metric.name), std::move(points)});
}

Row metric_row(const MetricValue& value) {
  return {{"metric", value.metric->name},
          {"value", value.value},
          {"missing", value.missing},
          {"scaled", value.scaled},
          {"checked", value.metric->checked}};
}

}  // namespace m1pmu
