#include "render/results/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/overview/comparisons.h"
#include "base/text.h"
#include "render/format/per_element.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"
#include "render/results/measure.h"

namespace m1pmu {
namespace {

// Columns that would make a line longer than this go on below.
constexpr std::size_t kComparisonWidth = 120;

// A column, with a cell for each result.
struct ComparedColumn {
  Column column;
  std::vector<std::string> cells;
  bool all_zero = false;

  std::size_t width() const {
    std::size_t widest = column.title.size();
    for (const std::string& cell : cells) widest = std::max(widest, cell.size());
    return widest + 2;
  }
};

using ComparedColumns = std::vector<ComparedColumn>;

// Orders the rows so that each result follows the one that its ratio is to.
std::vector<const MeasureResult*> in_table_order(MeasuredSet results) {
  std::map<const Entry*, std::size_t> places;
  for (const MeasureResult* one : results) places.emplace(one->ratio_to, places.size());
  std::vector<const MeasureResult*> rows(results.begin(), results.end());
  std::ranges::stable_sort(rows, {},
                           [&](const MeasureResult* one) { return places[one->ratio_to]; });
  return rows;
}

std::optional<Interval> shown_cycles_interval(const MeasureResult& result) {
  const std::optional<Rate>& rate = result.measured.cycles_rate;
  if (!has_interval(rate)) return std::nullopt;
  return Interval{*result.shown(rate->interval.low), *result.shown(rate->interval.high)};
}

// A column that no result has a figure for is left out.
template <typename Text>
void add_compared_column(ComparedColumns& columns, MeasuredSet rows, Column column, Text text) {
  std::vector<std::string> cells =
      each_of(rows, [&](const MeasureResult* one) -> std::string { return text(*one); });
  if (std::ranges::count(cells, "") == std::ssize(cells)) return;
  columns.push_back({std::move(column), std::move(cells)});
}

ComparedColumns cycles_columns(MeasuredSet rows, bool always_timing) {
  const auto differ = [&](auto of) {
    return std::ranges::any_of(rows, [&](auto* one) { return of(*one) != of(*rows.front()); });
  };
  const bool elements_differ = differ([](const MeasureResult& one) { return one.elements(); });
  const bool timings_differ =
      differ([](const MeasureResult& one) { return timing_of(*one.entry); });
  ComparedColumns columns;
  const auto add = [&](std::string title, Align align, auto text) {
    add_compared_column(columns, rows, {std::move(title), align}, text);
  };
  const auto plain = [](std::optional<double> value) { return value ? format_rate(*value) : ""; };
  add("name", Align::Left, [](const MeasureResult& one) { return one.entry->name; });
  add("elements", Align::Right, [&](const MeasureResult& one) {
    return elements_differ ? std::to_string(one.elements()) : "";
  });
  add("cycles", Align::Right, [](const MeasureResult& one) {
    return shown_figure(one.shown(one.measured.cycles), one.elements());
  });
  add("interval", Align::Left, [](const MeasureResult& one) {
    const std::optional<Interval> interval = shown_cycles_interval(one);
    const std::string low = interval ? shown_figure(interval->low, one.elements()) : "";
    const std::string high = interval ? shown_figure(interval->high, one.elements()) : "";
    return low == high ? "" : fmt::format("{} .. {}", low, high);
  });
  add("ratio", Align::Right, [&](const MeasureResult& one) { return plain(one.ratio); });
  add("IPC", Align::Right, [&](const MeasureResult& one) { return plain(one.measured.ipc); });
  add("timing", Align::Left, [&](const MeasureResult& one) {
    return std::string(timings_differ || always_timing ? timing_of(*one.entry) : "");
  });
  add("GHz", Align::Right, [](const MeasureResult& one) {
    const std::optional<ClockRate>& clock = one.entry->tally.clock;
    return clock ? fmt::format("{:.2f}", clock->mean_hz / 1e9) : "";
  });
  return columns;
}

// Columns for the events and for the metrics that are ratios. Top-down shares are printed after the
// table instead.
ComparedColumns count_columns(MeasuredSet rows, std::vector<std::string>& remarks) {
  ComparedColumns columns;
  std::map<std::string, std::size_t> places;
  const auto set = [&](const std::string& title, std::size_t row, std::string text, bool zero) {
    const auto [place, is_new] = places.emplace(title, columns.size());
    if (is_new) {
      columns.push_back(
          {{title, Align::Right}, std::vector<std::string>(rows.size(), "not counted"), true});
    }
    ComparedColumn& column = columns[place->second];
    column.cells[row] = std::move(text);
    column.all_zero = column.all_zero && zero;
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const MeasureResult& one = *rows[row];
    for (const MeasuredEvent& each : events_to_show(one)) {
      if (each.event.fixed_counter == kCycleCounter) continue;
      const std::string remark = remark_on_count(each);
      const std::string line = fmt::format("{}: {}", each.event.label(), remark);
      if (!remark.empty() && std::ranges::count(remarks, line) == 0) remarks.push_back(line);
      set(each.event.label(), row,
          each.rate ? shown_figure(one.shown(each.rate->value), one.elements()) : "not counted",
          each.rate && each.rate->value == 0);
    }
    if (!one.metrics || one.metrics->topdown) continue;
    for (const MetricValue& value : one.metrics->values) {
      if (value.metric->name == "ipc") continue;
      set(std::string(value.metric->name), row, metric_value_text(value), value.value == 0);
    }
    add_new(remarks, one.metrics->notes);
  }
  for (ComparedColumn& column : columns) {
    column.all_zero = column.all_zero && std::ranges::count(column.cells, "not counted") == 0;
  }
  return columns;
}

Table table_of_columns(const ComparedColumns& columns) {
  Table table(each_of(columns, &ComparedColumn::column));
  for (std::size_t row = 0; row < columns.front().cells.size(); ++row) {
    table.add(each_of(columns, [&](const ComparedColumn& one) { return one.cells[row]; }));
  }
  return table;
}

std::size_t width_of_columns(const ComparedColumns& columns) {
  std::size_t width = 0;
  for (const ComparedColumn& column : columns) width += column.width();
  return width;
}

std::string compared_table_text(MeasuredSet rows) {
  std::vector<std::string> remarks;
  ComparedColumns shown = cycles_columns(rows, false);
  const ComparedColumns counts = count_columns(rows, remarks);
  const bool fits = width_of_columns(shown) + width_of_columns(counts) <= kComparisonWidth;
  std::string text;
  std::vector<std::string> zeros;
  for (const ComparedColumn& column : counts) {
    if (!fits && column.all_zero) {
      zeros.push_back(column.column.title);
      continue;
    }
    if (shown.size() > 1 && width_of_columns(shown) + column.width() > kComparisonWidth) {
      text += table_of_columns(shown).text(2) + '\n';
      shown.resize(1);
    }
    shown.push_back(column);
  }
  text += table_of_columns(shown).text(2);
  if (!zeros.empty())
    remarks.insert(remarks.begin(), "0 in each: " + first_few(zeros, zeros.size()));
  for (const std::string& remark : remarks) text += fmt::format("  {}\n", printable(remark));
  return text;
}

std::vector<const Entry*> entries_of_results(MeasuredSet results) {
  return each_of(results, [](const MeasureResult* one) { return one->entry; });
}

// Results can be drawn as lines only if they all have the same --param lists, and at least one.
bool has_common_lists(MeasuredSet results) {
  const std::vector<std::string>& listed = results.front()->entry->ran.listed;
  return !listed.empty() && std::ranges::all_of(results, [&](const MeasureResult* one) {
    return one->entry->ran.listed == listed;
  });
}

std::vector<PlotLine> lines_over_last_list(MeasuredSet results) {
  std::vector<PlotLine> lines;
  std::map<std::string, std::size_t> places;
  for (const MeasureResult* one : results) {
    const std::optional<double> cycles = one->shown(one->measured.cycles);
    if (!cycles) continue;
    const std::vector<std::int64_t> values = listed_values(*one->entry);
    std::string label = subject_of(*one->entry);
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
      label += fmt::format(" {}={}", one->entry->ran.listed[i], values[i]);
    }
    const auto [place, is_new] = places.emplace(label, lines.size());
    if (is_new) lines.push_back({label});
    lines[place->second].points.push_back(
        {static_cast<double>(values.back()), *cycles,
         shown_cycles_interval(*one).value_or(Interval{*cycles, *cycles})});
  }
  for (PlotLine& line : lines) std::ranges::sort(line.points, {}, &PlotPoint::x);
  return lines;
}

}  // namespace

Table cycles_table(MeasuredSet results) {
  return table_of_columns(cycles_columns(in_table_order(results), true));
}

Plot comparison_plot(const Source& source, MeasuredSet results, Scale y_scale) {
  Plot plot{.title = comparison_title(entries_of_results(results)),
            .caption = describe_source(source),
            .y_scale = y_scale};
  const std::string label = fmt::format("cycles {}", per_what(results.front()->elements()));
  if (results.size() > 2 && has_common_lists(results)) {
    plot.x_label = results.front()->entry->ran.listed.back();
    plot.panels.push_back({label, lines_over_last_list(results)});
    const std::vector<PlotLine>& lines = plot.panels.front().lines;
    if (!lines.empty()) plot.x_scale = scale_for(each_of(lines.front().points, &PlotPoint::x));
    return plot;
  }
  plot.x_label = label;
  for (const MeasureResult* one : in_table_order(results)) {
    if (const std::optional<double> cycles = one->shown(one->measured.cycles)) {
      plot.bars.push_back({one->entry->name, *cycles, shown_figure(cycles, one->elements())});
    }
  }
  return plot;
}

std::string comparison_text(MeasuredSet results, Scale y_scale) {
  const std::vector<const MeasureResult*> rows = in_table_order(results);
  RunTally tally;
  for (const MeasureResult* one : rows) {
    tally.runs += one->entry->tally.runs;
    tally.dropped += one->entry->tally.dropped;
  }
  const bool has_several_firsts = rows.front()->ratio_to != rows.back()->ratio_to;
  const Entry& first = *rows.front()->entry;
  std::string text = fmt::format(
      "{} {}, in {}; ratios are of cycles, to {}\n{}\n{}{}", count_of(rows.size(), "result"),
      per_what(rows.front()->elements()), runs_text(tally),
      printable(has_several_firsts ? subject_of(first) : first.name), compared_table_text(rows),
      plot_text(comparison_plot({}, results, y_scale)), code_notes_text(entries_of_results(rows)));
  for (const MeasureResult* one : rows) {
    const std::string findings = findings_text(*one, one->metrics && one->metrics->topdown);
    if (!findings.empty()) text += fmt::format("\n{}:\n{}", printable(one->entry->name), findings);
  }
  return text;
}

}  // namespace m1pmu
