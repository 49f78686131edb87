#include "render/results/grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/overview/comparisons.h"
#include "base/text.h"
#include "render/format/per_element.h"
#include "render/results/code_notes.h"
#include "render/results/scan.h"

namespace m1pmu {
namespace {

// More rows than this have their knees marked only in the heat map.
constexpr std::size_t kMostMarkedRows = 4;
// A longer table of values would push the heat map off the screen.
constexpr std::size_t kMostListedValues = 64;
constexpr std::size_t kMostRowsWithErrors = 3;

std::string row_label(const Entry& entry) {
  const auto whole = entry.ran.parameters.find(entry.ran.listed.back());
  if (whole != entry.ran.parameters.end()) return std::to_string(whole->second);
  const std::optional<double> value = row_value(entry);
  return value ? fmt::to_string(*value) : entry.name;
}

// The rows of a grid, and what tells them apart.
class GridRows {
 public:
  explicit GridRows(ScanSet scans) : all_(scans) {
    for (const ScanResult* scan : scans) {
      if (!scan->failure) drawn_.push_back(scan);
      one_subject_ = one_subject_ && subject_of(*scan->entry) == subject_of(*scans[0]->entry);
    }
  }

  ScanSet all() const { return all_; }
  // The rows that did not fail. There is always at least one.
  ScanSet drawn() const { return drawn_; }
  const ScanResult& first() const { return *drawn_.front(); }
  const std::string& parameter() const { return first().entry->ran.listed.back(); }
  bool one_subject() const { return one_subject_; }
  std::vector<const Entry*> entries() const { return each_of(drawn_, &ScanResult::entry); }

  // The function and the values of any other lists; empty in a grid of just two parameters.
  std::string group_of(const Entry& entry) const {
    std::vector<std::string> words;
    if (!one_subject_) words.push_back(subject_of(entry));
    const std::vector<std::int64_t> values = listed_values(entry);
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
      words.push_back(fmt::format("{}={}", entry.ran.listed[i], values[i]));
    }
    return fmt::to_string(fmt::join(words, " "));
  }

  std::string name_of(const ScanResult& scan) const {
    const Entry& entry = *scan.entry;
    const std::string group = group_of(entry);
    return fmt::format("{}{}{}={}", group, group.empty() ? "" : " ", entry.ran.listed.back(),
                       row_label(entry));
  }

  std::vector<std::string> names() const {
    return each_of(drawn_, [&](const ScanResult* scan) { return name_of(*scan); });
  }

 private:
  ScanSet all_;
  std::vector<const ScanResult*> drawn_;
  bool one_subject_ = true;
};

HeatRow heat_row(const GridRows& rows, const ScanResult& scan,
                 const std::vector<std::int64_t>& columns) {
  HeatRow row{rows.group_of(*scan.entry), row_label(*scan.entry)};
  for (const ScanPoint& point : scan.points) {
    row.cells.push_back({static_cast<double>(point.at),
                         scan.shown_at(scan.curves.front(), point.at), point.failure.has_value()});
  }
  const bool never_ran = scan.points.empty();
  for (const std::int64_t at : never_ran ? columns : holes_in_row(scan, columns)) {
    row.cells.push_back({static_cast<double>(at), std::nullopt, never_ran});
  }
  std::ranges::sort(row.cells, {}, &HeatCell::x);
  for (const Knee& knee : scan.knees) row.knees.push_back(static_cast<double>(knee.at));
  return row;
}

Plot heat_plot(const Source& source, const GridRows& rows, Scale y_scale) {
  const ScanResult& first = rows.first();
  const std::vector<std::int64_t> columns = grid_columns(rows.all());
  Plot plot = scan_plot(source, first, y_scale);
  plot.title = comparison_title(rows.entries());
  plot.panels.clear();
  plot.marks.clear();
  // An imported table's sizes often run 0, 1, 2, 4, 8. Ignore the zero when choosing the scale,
  // since a log scale can show it.
  std::vector<double> places =
      each_of(columns, [](std::int64_t at) { return static_cast<double>(at); });
  if (first.imported) std::erase(places, 0.0);
  if (places.size() > 2) plot.x_scale = scale_for(places);

  const ScanCurve& curve = first.curves.front();
  plot.heat = {scan_event_label(curve.event), rows.parameter()};
  if (!curve.metric) plot.heat.label += fmt::format(" {}", per_what(first.elements()));
  for (const ScanResult* scan : rows.all())
    plot.heat.rows.push_back(heat_row(rows, *scan, columns));
  return plot;
}

void add_grid_curves(Plot& plot, const GridRows& rows) {
  add_scan_lines(plot, rows.drawn(), rows.names());
  if (rows.drawn().size() > kMostMarkedRows) plot.marks.clear();
}

Table grid_knees_table(const GridRows& rows) {
  const ScanResult& first = rows.first();
  const bool has_groups = !rows.group_of(*first.entry).empty();
  Table table({{has_groups ? "scan" : rows.parameter(), has_groups ? Align::Left : Align::Right},
               {"knee at " + first.parameter, Align::Right},
               {"between"},
               {"there", Align::Right},
               {"and then", Align::Right},
               {"at", Align::Right}});
  for (const ScanResult* scan : rows.all()) {
    const std::string label = has_groups ? rows.name_of(*scan) : row_label(*scan->entry);
    const ScanCurve& curve = scan->curves.front();
    if (scan->knees.empty()) {
      const char* why = scan->failure ? "failed" : curve.points.empty() ? "no value" : "none";
      table.add({label, why, scan->possible_knees.empty() ? "" : "a point departs", "", "", ""});
    }
    const auto figure = [&](double rate, std::int64_t at) {
      return shown_figure(rate / scan->divisor(curve, at), first.elements());
    };
    for (const Knee& knee : scan->knees) {
      table.add({label, std::to_string(knee.at),
                 fmt::format("{:.0f} .. {:.0f}", knee.interval.low, knee.interval.high),
                 figure(knee.before, knee.at), figure(knee.after, knee.until),
                 std::to_string(knee.until)});
    }
  }
  return table;
}

std::string grid_remarks_text(const GridRows& rows) {
  std::vector<std::string> disagreeing;
  std::string errors;
  std::size_t failed = 0;
  for (const ScanResult* scan : rows.all()) {
    if (!scan->runs_disagree_at.empty()) disagreeing.push_back(rows.name_of(*scan));
    if (scan->any_failure() && ++failed <= kMostRowsWithErrors) errors += scan_failures_text(*scan);
  }
  if (failed > kMostRowsWithErrors)
    errors += fmt::format("{} rows in all have errors; --json lists them\n", failed);
  if (disagreeing.empty()) return errors;
  return fmt::format("  the runs disagree with {}, so those curves follow the lower runs\n{}",
                     printable(first_few(disagreeing)), errors);
}

}  // namespace

Plot grid_plot(const Source& source, ScanSet scans, Scale y_scale) {
  const GridRows rows(scans);
  Plot plot = heat_plot(source, rows, y_scale);
  add_grid_curves(plot, rows);
  return plot;
}

std::string grid_text(ScanSet scans, Scale y_scale) {
  const GridRows rows(scans);
  Plot plot = heat_plot({}, rows, y_scale);
  const bool has_curves = scans.size() <= kMostLines;
  if (has_curves) add_grid_curves(plot, rows);
  const bool has_values = has_curves && values_scanned(scans).size() <= kMostListedValues;
  const bool with_ratios = !rows.one_subject();
  const std::string values =
      has_values ? compared_scans_table(rows.drawn(), rows.names(), with_ratios).text(2) : "";
  std::size_t points = 0;
  for (const ScanResult* scan : scans) points += scan->points.size();
  return fmt::format(
      "{}: {} in {}\n{}{}\n{}{}{}{}", printable(plot.title), count_of(points, "point"),
      count_of(scans.size(), "curve"), plot_text(plot), values, grid_knees_table(rows).text(2),
      has_values ? "" : "  --csv has every value, and `analyze --all` draws each curve by itself\n",
      grid_remarks_text(rows), code_notes_text(rows.entries()));
}

Row grid_fields(const Entry* entry) {
  if (entry == nullptr || entry->ran.listed.empty()) return {};
  Row parameters;
  parameters.reserve(entry->ran.parameters.size() + 1);
  for (const auto& [name, value] : entry->ran.parameters) parameters.push_back({name, value});
  if (!entry->ran.parameters.contains(entry->ran.listed.back()))
    parameters.push_back({entry->ran.listed.back(), row_value(*entry)});
  const auto setting = [](const Field& one) {
    return one.key + '=' + one.cell.text([](double value) { return fmt::to_string(value); });
  };
  std::string settings = fmt::to_string(fmt::join(each_of(parameters, setting), " "));
  return Row{{"parameters", Cell(std::move(parameters)).spelt(std::move(settings))}} +
         table_only({{"row", row_label(*entry)}});
}

}  // namespace m1pmu
