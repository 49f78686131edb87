#include "render/results/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/text.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"
#include "render/results/measure.h"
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
  for (const Entry* entry : readings) families[entry->family].push_back(entry);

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

std::string disagreement_text(const ScanResult& scan) {
  const std::vector<std::int64_t>& at = scan.runs_disagree_at;
  if (at.empty()) return "";
  return fmt::format("  the runs disagree at {} = {}{}, so the curve follows the lower runs\n",
                     printable(scan.parameter), at.front(),
                     at.size() > 1 ? fmt::format(" .. {}", at.back()) : "");
}

std::string results_text(const Source& source, const Results& results, const EventTable& table,
                         const ResultsStyle& style) {
  std::string text = describe_source(source) + '\n';
  for (const PairResult& pair : results.pairs)
    text += '\n' + pair_text(pair, table, style.detail) + code_notes_text(pair.entry);
  text += map_text(results, table, style.detail);
  for (const MeasureResult& one : results.measured) {
    text +=
        '\n' + measure_text(one, style.detail == Detail::Everything) + code_notes_text(one.entry);
  }
  for (const ScanResult& scan : results.scans) {
    text += '\n' + scan_text(scan, style.y_scale) + disagreement_text(scan) +
            code_notes_text(scan.entry);
  }
  for (const TimelineResult& timeline : results.timelines) {
    text += '\n' + timeline_text(timeline, style.y_scale) + code_notes_text(timeline.entry);
  }
  for (const auto& [measurement, report] : results.metrics) {
    text += fmt::format("\n{}\n{}", printable(measurement->name), metrics_text(report));
  }
  if (results.programs) text += '\n' + render_stat(*results.programs, Format::Text);
  if (!results.readings.empty()) text += '\n' + readings_text(results.readings, style.detail);
  return text;
}

std::string results_json(const Source& source, const Results& results, const EventTable& table) {
  Json list = Json::array();
  const auto add = [&](Json result, const Entry* entry) {
    if (!source.imported()) add_code_notes(result, entry);
    list.push_back(std::move(result));
  };
  for (const PairResult& pair : results.pairs) add(pair_json(pair, table), pair.entry);
  for (const MeasureResult& one : results.measured) add(measure_json(one), one.entry);
  for (const ScanResult& scan : results.scans) {
    add(scan_json(scan), scan.entry);
    if (!scan.runs_disagree_at.empty()) list.back()["runs_disagree_at"] = scan.runs_disagree_at;
  }
  for (const TimelineResult& timeline : results.timelines)
    add(timeline_json(timeline), timeline.entry);
  for (const auto& [measurement, report] : results.metrics) {
    add_metrics_json(list.emplace_back(json_result(measurement->name, std::nullopt)), report);
  }
  if (results.programs) {
    const Json programs = stat_json(*results.programs).at("results");
    list.insert(list.end(), programs.begin(), programs.end());
  }

  Json document = json_results(source, std::move(list));
  if (!results.pairs.empty()) document["map"] = map_json(results, table);
  if (!results.readings.empty()) document["measurements"] = measurement_names(results.readings);
  return json_text(document);
}

std::string readings_csv(const Source& source, const std::vector<const Entry*>& readings) {
  Table csv({{"backend"}, {"chip"}, {"core"}, {"family"}, {"measurement"}, {"test"}});
  for (const Entry* entry : readings) {
    for (const Measurement& one : entry->measurements) {
      csv.add({source.backend, source.chip, source.core, entry->family, one.name, one.test});
    }
  }
  return csv.csv();
}

std::vector<NamedReport> metric_reports(const Results& results) {
  std::vector<NamedReport> reports;
  for (const MeasureResult& one : results.measured) {
    if (one.metrics) reports.push_back({one.entry->name, &*one.metrics});
  }
  for (const MeasurementMetrics& one : results.metrics)
    reports.push_back({one.measurement->name, &one.report});
  return reports;
}

std::string results_csv(const Source& source, const Results& results, const EventTable& table) {
  std::vector<std::string> tables;
  if (!results.measured.empty()) tables.push_back(measures_csv(source, results.measured));
  if (!results.scans.empty()) tables.push_back(scans_csv(source, results.scans));
  if (!results.timelines.empty()) tables.push_back(timelines_csv(source, results.timelines));
  if (!results.readings.empty()) tables.push_back(readings_csv(source, results.readings));
  if (const std::vector<NamedReport> reports = metric_reports(results); !reports.empty()) {
    tables.push_back(metrics_csv(source, reports));
  }
  if (results.programs) tables.push_back(render_stat(*results.programs, Format::Csv));
  if (!results.pairs.empty() || tables.empty()) {
    tables.insert(tables.begin(), pairs_csv(source, results.pairs, table));
  }
  return fmt::format("{}", fmt::join(tables, "\n"));
}

}  // namespace

std::string render_results(const Source& source, const Results& results, const EventTable& table,
                           const ResultsStyle& style) {
  if (results.only_programs()) return render_stat(*results.programs, style.format);
  if (style.format == Format::Json) return results_json(source, results, table);
  if (style.format == Format::Csv) return results_csv(source, results, table);
  return results_text(source, results, table, style);
}

std::vector<Plot> results_plots(const Source& source, const Results& results, Scale y_scale) {
  std::vector<Plot> plots;
  for (const ScanResult& scan : results.scans) {
    if (!scan.failure) plots.push_back(scan_plot(source, scan, y_scale));
  }
  for (const TimelineResult& timeline : results.timelines) {
    if (!timeline.failure) plots.push_back(timeline_plot(source, timeline, y_scale));
  }
  return plots;
}

}  // namespace m1pmu
