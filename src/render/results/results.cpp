#include "render/results/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "analysis/overview/comparisons.h"
#include "base/text.h"
#include "render/annotation/annotation.h"
#include "render/format/csv.h"
#include "render/format/json.h"
#include "render/metrics/metrics.h"
#include "render/profile/profile_rows.h"
#include "render/profile/profile_text.h"
#include "render/results/code_notes.h"
#include "render/results/comparison.h"
#include "render/results/grid.h"
#include "render/results/measure.h"
#include "render/results/measure_gate.h"
#include "render/results/scan.h"
#include "render/results/stat.h"
#include "render/results/timeline.h"

namespace m1pmu {
namespace {

std::vector<std::string> measurement_names(const std::vector<const Entry*>& entries) {
  std::vector<std::string> names;
  for (const Entry* entry : entries) {
    for (const Measurement& one : entry->measurements) names.push_back(one.name);
  }
  return names;
}

std::string readings_text(const std::vector<const Entry*>& readings, Detail detail) {
  constexpr std::size_t kMostNames = 3;
  std::map<std::string, std::vector<const Entry*>> families;
  for (const Entry* entry : readings) families[family_of(entry->kind)].push_back(entry);

  Table rows({{"family"}, {"names"}});
  for (const auto& [family, entries] : families) {
    if (detail == Detail::Everything) {
      for (const std::string& name : measurement_names(entries)) rows.add({family, name});
      continue;
    }
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const Entry* entry : entries) names.push_back(entry->name);
    rows.add({family, first_few(names, kMostNames)});
  }
  return fmt::format(
      "{}\n{} to compare with --pair REAL:FAKE, or to read as a curve with --scan PREFIX{}\n",
      rows.text(), count_of(readings.size(), "reading"),
      detail == Detail::Everything ? "" : "; --all lists every name");
}

std::string results_text(const Source& source, const Results& results, const EventTable& table,
                         const ResultsStyle& style) {
  std::string text = source_heading(source) + '\n';
  text += pairs_text(results, table, style.detail);
  for (const auto& set : in_comparisons(results.measured)) {
    text +=
        '\n' + (set.size() > 1 ? comparison_text(set, style.y_scale)
                               : measure_text(*set.front(), style.detail == Detail::Everything) +
                                     code_notes_text(set.front()->entry));
    for (const MeasureResult* one : set) {
      if (one->diagnosis && set.size() > 1)
        text += fmt::format("\n{}:", printable(one->entry->name));
      text += annotated_text(*one);
    }
  }
  text += measure_gate_text(results);
  for (const auto& set : in_comparisons(results.scans)) {
    text += '\n' + (is_grid(set) ? grid_text(set, style.y_scale) : scans_text(set, style.y_scale));
    if (!is_grid(set) || style.detail != Detail::Everything) continue;
    for (const ScanResult* scan : set) text += '\n' + scan_text(*scan, style.y_scale);
  }
  for (const TimelineResult& timeline : results.timelines) {
    text += '\n' + timeline_text(timeline, style.y_scale) + code_notes_text(timeline.entry);
  }
  for (const auto& [measurement, report] : results.metrics) {
    text += fmt::format("\n{}\n{}", printable(measurement->name), metrics_text(report));
  }
  if (results.programs) text += '\n' + render_stat(*results.programs, Format::Text);
  for (const ProfileResult& profile : results.profiles)
    text += '\n' + profile_text(profile, table, style.detail == Detail::Everything);
  if (!results.readings.empty()) text += '\n' + readings_text(results.readings, style.detail);
  return text;
}

// The results of one kind, which are one table in CSV.
struct ResultRows {
  std::vector<Row> rows;
  std::string columns;
  std::string last_columns;  // these come after kCodeColumns
};

// The rows of pairs, measurements, scans and timelines. Pairs must be first, because results_csv()
// prints their heading when there are no results.
std::vector<ResultRows> code_results(const Source& source, const Results& results,
                                     const EventTable& table) {
  const auto notes = [&](const Entry* entry) {
    return source.imported() ? table_only(code_fields(entry)) : code_fields(entry);
  };
  const auto pair = [&](const PairResult& one) { return pair_row(one, table) + notes(one.entry); };
  const auto measure = [&](const MeasureResult& one) {
    return measure_row(one) + notes(one.entry) + measure_gate_fields(one);
  };
  const auto scan = [&](const ScanResult& one) {
    return scan_row(one) + grid_fields(one.entry) + notes(one.entry) +
           only_if(!one.runs_disagree_at.empty(), {{"runs_disagree_at", one.runs_disagree_at}});
  };
  const auto timeline = [&](const TimelineResult& one) {
    return timeline_row(one) + notes(one.entry);
  };
  const bool scans_metrics = std::ranges::any_of(results.scans, [](const ScanResult& one) {
    return std::ranges::any_of(one.curves,
                               [](const ScanCurve& curve) { return curve.metric != nullptr; });
  });
  const bool scans_grids = std::ranges::any_of(
      results.scans, [](const ScanResult& one) { return !grid_fields(one.entry).empty(); });
  return {{each_of(results.pairs, pair),
           "status,id,name,verdict,real,fake,delta,low,high,counters,samples,exact,error"},
          {each_of(results.measured, measure), "status,id,name,value,low,high,error",
           ",cycles,per,ratio,timing"},
          {each_of(results.scans, scan), "at,id,name,value,low,high,knee,error",
           fmt::format(",per,ratio,timing{}{}", scans_metrics ? ",checked" : "",
                       scans_grids ? ",parameters,row" : "")},
          {each_of(results.timelines, timeline), "id,name,cycle,min,mean,max,error"}};
}

std::string results_json(const Source& source, const Results& results, const EventTable& table) {
  std::vector<Row> rows;
  for (ResultRows& kind : code_results(source, results, table)) {
    std::ranges::move(kind.rows, std::back_inserter(rows));
  }
  for (const auto& [measurement, report] : results.metrics) {
    rows.push_back(result_fields(measurement->name, std::nullopt) + metrics_fields(report));
  }
  if (results.programs) std::ranges::copy(stat_rows(*results.programs), std::back_inserter(rows));
  for (const ProfileResult& profile : results.profiles) rows.push_back(profile_row(profile));
  return json_text(json_of(
      results_document(source, std::move(rows)) +
      only_if(!results.pairs.empty(), {{"map", map_row(results, table)}}) +
      only_if(!results.readings.empty(), {{"measurements", measurement_names(results.readings)}})));
}

Row reading_row(const Entry* entry) {
  const auto test = [](const Measurement& one) {
    return Row{{"measurement", one.name}, {"test", one.title}};
  };
  return {{"family", family_of(entry->kind)},
          {"tests", Cell::lines(each_of(entry->measurements, test))}};
}

std::vector<Row> metric_report_rows(const Results& results) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& name, const MetricReport& report) {
    rows.push_back({{"name", name}, {"metrics", Cell::lines(each_of(report.values, metric_row))}});
  };
  for (const MeasureResult& one : results.measured) {
    if (one.metrics) add(one.entry->name, *one.metrics);
  }
  for (const MeasurementMetrics& one : results.metrics) add(one.measurement->name, one.report);
  return rows;
}

std::vector<Row> gate_check_rows(const Results& results) {
  std::vector<Row> rows;
  for (const MeasureResult& one : results.measured) {
    if (!one.gate || one.gate->checks.empty()) continue;
    rows.push_back({{"snippet", one.entry->name},
                    {"checks", Cell::lines(each_of(one.gate->checks, gate_check_row))}});
  }
  return rows;
}

std::vector<Row> annotation_rows(const Results& results) {
  std::vector<Row> rows;
  for (const MeasureResult& one : results.measured) {
    if (one.diagnosis)
      rows.push_back(Row{{"snippet", one.entry->name}} + annotation_row(*one.diagnosis));
  }
  return rows;
}

std::string results_csv(const Source& source, const Results& results, const EventTable& table) {
  std::vector<ResultRows> kinds = code_results(source, results, table);
  for (ResultRows& kind : kinds)
    kind.columns = "snippet," + kind.columns + kCodeColumns + kind.last_columns;
  kinds.push_back({each_of(results.readings, reading_row), "family,measurement,test"});
  kinds.push_back({metric_report_rows(results), "name,metric,value,missing,scaled,checked"});
  kinds.push_back({gate_check_rows(results), "snippet,name,before,value,change,limit,gate"});
  kinds.push_back({annotation_rows(results), std::string(kAnnotationColumns)});
  const auto csv = [&](ResultRows& kind) {
    return csv_text(results_document(source, std::move(kind.rows)),
                    "backend,chip,core," + kind.columns);
  };
  std::vector<std::string> tables;
  for (ResultRows& kind : kinds) {
    if (!kind.rows.empty()) tables.push_back(csv(kind));
  }
  if (results.programs) tables.push_back(render_stat(*results.programs, Format::Csv));
  std::ranges::move(profile_csv_tables(source, results.profiles), std::back_inserter(tables));
  return tables.empty() ? csv(kinds.front()) : fmt::to_string(fmt::join(tables, "\n"));
}

}  // namespace

std::string render_results(const Source& source, const Results& results, const EventTable& table,
                           const ResultsStyle& style) {
  if (results.only_programs()) return render_stat(*results.programs, style.format);
  if (style.format == Format::Markdown) return measure_markdown(source, results);
  if (style.format == Format::Json) return results_json(source, results, table);
  if (style.format == Format::Csv) return results_csv(source, results, table);
  return results_text(source, results, table, style);
}

std::vector<Plot> results_plots(const Source& source, const Results& results, Scale y_scale) {
  std::vector<Plot> plots;
  for (const auto& set : in_comparisons(results.measured)) {
    if (set.size() > 1) plots.push_back(comparison_plot(source, set, y_scale));
  }
  for (const auto& set : in_comparisons(results.scans)) {
    if (is_grid(set)) {
      plots.push_back(grid_plot(source, set, y_scale));
    } else if (!set.front()->failure) {
      plots.push_back(scans_plot(source, set, y_scale));
    }
  }
  for (const TimelineResult& timeline : results.timelines) {
    if (!timeline.failure) plots.push_back(timeline_plot(source, timeline, y_scale));
  }
  return plots;
}

}  // namespace m1pmu
