#include "render/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "render/measure.h"
#include "render/scan.h"
#include "render/timeline.h"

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
    for (const Entry* entry : entries) {
      if (names.size() < kMostNames) names.push_back(entry->name);
    }
    const std::size_t rest = entries.size() - names.size();
    rows.add({family, fmt::format("{}{}", fmt::join(names, ", "),
                                  rest == 0 ? "" : fmt::format(" and {} more", rest))});
  }
  return fmt::format(
      "{}\n{} to compare with --pair REAL:FAKE, or to read as a curve with --scan PREFIX{}\n",
      rows.text(), count_of(readings.size(), "reading"),
      detail == Detail::Everything ? "" : "; --all lists every name");
}

std::string findings_text(const Source& source, const Findings& findings, const EventTable& table,
                          const FindingsStyle& style) {
  std::string text = describe_source(source) + '\n';
  for (const PairResult& pair : findings.pairs) text += '\n' + pair_text(pair, table, style.detail);
  text += map_text(findings.pairs, table, style.detail);
  for (const Entry* entry : findings.measured) text += '\n' + measure_text(*entry, table);
  for (const ScanResult& scan : findings.scans) text += '\n' + scan_text(scan, style.y_scale);
  for (const TimelineResult& timeline : findings.timelines) {
    text += '\n' + timeline_text(timeline, style.y_scale);
  }
  if (!findings.readings.empty()) text += '\n' + readings_text(findings.readings, style.detail);
  return text;
}

std::string findings_json(const Source& source, const Findings& findings, const EventTable& table) {
  Json results = Json::array();
  for (const PairResult& pair : findings.pairs) results.push_back(pair_json(pair, table));
  for (const Entry* entry : findings.measured) results.push_back(measure_json(*entry, table));
  for (const ScanResult& scan : findings.scans) results.push_back(scan_json(scan));
  for (const TimelineResult& timeline : findings.timelines)
    results.push_back(timeline_json(timeline));

  Json document = json_results(source, std::move(results));
  if (!findings.pairs.empty()) document["map"] = map_json(findings.pairs, table);
  if (!findings.readings.empty()) document["measurements"] = measurement_names(findings.readings);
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

std::string findings_csv(const Source& source, const Findings& findings, const EventTable& table) {
  std::vector<std::string> tables;
  if (!findings.measured.empty()) {
    Recording measured{source};
    for (const Entry* entry : findings.measured) measured.entries.push_back(*entry);
    tables.push_back(render_measure(measured, table, Format::Csv));
  }
  if (!findings.scans.empty()) tables.push_back(scans_csv(source, findings.scans));
  if (!findings.timelines.empty()) tables.push_back(timelines_csv(source, findings.timelines));
  if (!findings.readings.empty()) tables.push_back(readings_csv(source, findings.readings));
  if (!findings.pairs.empty() || tables.empty()) {
    tables.insert(tables.begin(), pairs_csv(source, findings.pairs, table));
  }
  return fmt::format("{}", fmt::join(tables, "\n"));
}

}  // namespace

std::string render_findings(const Source& source, const Findings& findings, const EventTable& table,
                            const FindingsStyle& style) {
  if (style.format == Format::Json) return findings_json(source, findings, table);
  if (style.format == Format::Csv) return findings_csv(source, findings, table);
  return findings_text(source, findings, table, style);
}

std::string findings_svg(const Source& source, const Findings& findings, Scale y_scale) {
  const auto any_drawn = [](const auto& results) {
    return std::any_of(results.begin(), results.end(),
                       [](const auto& one) { return !one.failure; });
  };
  if (any_drawn(findings.scans)) return scans_svg(source, findings.scans, y_scale);
  if (any_drawn(findings.timelines)) return timelines_svg(source, findings.timelines, y_scale);
  throw Error(ErrorKind::Usage, "--svg draws scans and timelines, and there is none to draw");
}

}  // namespace m1pmu
