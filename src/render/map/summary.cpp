#include "render/map/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "chip/structures.h"
#include "render/format/json.h"
#include "render/results/data_sheet.h"

namespace m1pmu {
namespace {

using CheckVerdict = TableCheck::Verdict;

struct FoundSize {
  const Structure& structure;
  ProbeResult result;
};

struct MapFigures {
  std::size_t with_rule = 0;
  std::size_t forms = 0;
  std::size_t forms_not_run = 0;
  std::vector<FoundSize> sizes;
  std::optional<Provenance> model;
  std::vector<std::string> failures;  // of pairs, probes and tests of fusion

  explicit MapFigures(const AtlasPart& found) {
    for (const Explanation& event : found.explanations.events) {
      with_rule += event.kind != RuleKind::None ? 1 : 0;
    }
    for (const InstructionRow& row : found.instructions.rows) {
      ++(row.entry->failure ? forms_not_run : forms);
    }
    for (const Structure& structure : structures()) {
      const auto scan = std::ranges::find(found.results.scans, structure.probe, &ScanResult::name);
      if (scan == found.results.scans.end()) continue;
      sizes.push_back({structure, read_probe(structure, *scan)});
      if (scan->failure) failures.push_back(describe_failure(scan->name, *scan->failure));
    }
    for (const FusionRow& row : found.fusion.pairs) {
      if (row.entry->failure)
        failures.push_back(describe_failure(row.entry->name, *row.entry->failure));
    }
    for (const PairResult& pair : found.results.pairs) {
      if (pair.failure) failures.push_back(describe_failure(pair.name, *pair.failure));
    }
  }
};

std::size_t count_checks(const AtlasPart& found, CheckVerdict verdict) {
  return std::ranges::count(found.table_checks, verdict, &TableCheck::verdict);
}

// A paragraph with its title in the margin. Its items are never broken across lines.
std::string titled_items(std::string_view title, const std::vector<std::string>& items) {
  constexpr std::size_t kMargin = 15;
  constexpr std::size_t kWidth = 100;
  std::string text = fmt::format("{:{}}", title, kMargin);
  std::size_t column = kMargin;
  for (const std::string& item : items) {
    const bool first = column == kMargin;
    const bool wraps = !first && column + item.size() + 2 >= kWidth;
    text += first ? "" : wraps ? fmt::format(",\n{:{}}", "", kMargin) : ", ";
    text += printable(item);
    column = (wraps ? kMargin : column + 2) + item.size();
  }
  return text + "\n";
}

// A line for each of the first few, so that the summary stays on one screen.
std::string titled_lines(std::string_view title, const std::vector<std::string>& lines) {
  constexpr std::size_t kMostLines = 4;
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) {
    text += titled_items(i == 0 ? title : "", {std::string(trim(lines[i]))});
  }
  if (lines.size() <= kMostLines) return text;
  return text + titled_items("", {fmt::format("and {} more", lines.size() - kMostLines)});
}

std::size_t count_fusions(const std::vector<FusionRow>& rows, std::optional<bool> verdict) {
  return std::ranges::count(rows, verdict, &FusionRow::holds);
}

std::string fusion_summary_text(const FusionTable& fusion) {
  if (fusion.empty()) return "";
  std::vector<std::string> items = {fmt::format("{} of {}", count_fusions(fusion.pairs, true),
                                                count_of(fusion.pairs.size(), "pair"))};
  if (!fusion.singles.empty()) {
    items.push_back(count_of(count_fusions(fusion.singles, true), "instruction") + " eliminated");
  }
  const std::size_t undecided = count_fusions(fusion.pairs, {}) + count_fusions(fusion.singles, {});
  if (undecided != 0) items.push_back(fmt::format("{} undecided", undecided));
  return titled_items("Fusion", items);
}

std::string events_text(const Identification& found) {
  using enum Standing;
  std::vector<std::string> items = {fmt::format("{} ids count", found.events.size()),
                                    fmt::format("{} get one of Apple's names", found.count(Named))};
  if (found.count(Twin) > 0) {
    items.push_back(fmt::format("{} are twins with two names in either order", found.count(Twin)));
  }
  items.push_back(fmt::format("{} have candidates", found.count(Candidate)));
  items.push_back(fmt::format("{} get a meaning of ours", found.count(Described)));
  return titled_items("Events", items);
}

std::string table_checks_text(const AtlasPart& found) {
  if (found.table_checks.empty()) return "";
  std::vector<std::string> disagreements;
  for (const TableCheck& check : found.table_checks) {
    if (check.verdict != CheckVerdict::Disagrees) continue;
    disagreements.push_back(
        fmt::format("{} {}: {}", to_string(check.id), check.name, check.detail));
  }
  return titled_items(
             "Known names",
             {fmt::format("the counts confirm {}", count_checks(found, CheckVerdict::Agrees)),
              fmt::format("allow {}", count_checks(found, CheckVerdict::Possible)),
              fmt::format("do not test {}", count_checks(found, CheckVerdict::Untested)),
              fmt::format("contradict {}", disagreements.size())}) +
         titled_lines("", disagreements);
}

std::string map_summary_text(const AtlasPart& found, const MapFigures& figures,
                             const std::vector<std::string>& files) {
  std::vector<std::string> sizes;
  sizes.reserve(figures.sizes.size());
  for (const auto& [structure, size] : figures.sizes) {
    sizes.push_back(fmt::format("{} {}", structure.title,
                                size.value ? probe_text(structure, size) : "not found"));
  }
  std::vector<std::string> forms = {count_of(figures.forms, "form") + " measured"};
  if (figures.forms_not_run > 0)
    forms.push_back(fmt::format("{} did not run", figures.forms_not_run));
  std::vector<std::string> model;
  const std::string origins = figures.model ? figures.model->describe() : "not built";
  for (const std::string_view part : split(origins, ',')) model.emplace_back(trim(part));
  return describe_source(found.recording->source) + "\n\n" + events_text(found.identification) +
         table_checks_text(found) +
         titled_items("Rules",
                      {fmt::format("for {}", count_of(figures.with_rule, "id")),
                       fmt::format("{} of them different", found.explanations.distinct_rules())}) +
         titled_items("Instructions", forms) + fusion_summary_text(found.fusion) +
         titled_items("Sizes", sizes) + titled_items("Model", model) +
         titled_lines("Failed", figures.failures) + titled_items("Files", files) +
         "\nNames and rules are inferred from counts. The atlas shows the evidence for each.\n";
}

std::string map_summary_json(const AtlasPart& found, const MapFigures& figures,
                             const std::vector<std::string>& files) {
  Json contradicted = Json::array();
  for (const TableCheck& check : found.table_checks) {
    if (check.verdict != CheckVerdict::Disagrees) continue;
    contradicted.push_back(
        {{"id", to_string(check.id)}, {"name", check.name}, {"detail", check.detail}});
  }
  const Json known = {{"confirmed", count_checks(found, CheckVerdict::Agrees)},
                      {"allowed", count_checks(found, CheckVerdict::Possible)},
                      {"untested", count_checks(found, CheckVerdict::Untested)},
                      {"contradicted", contradicted}};
  Json sizes = Json::object();
  for (const auto& [structure, size] : figures.sizes) {
    sizes[std::string(structure.probe)] = json_of(probe_cell(size));
  }
  const Identification& ids = found.identification;
  return json_text({{"source", json_source(found.recording->source)},
                    {"events",
                     {{"counting", ids.events.size()},
                      {"named", ids.count(Standing::Named)},
                      {"twins", ids.count(Standing::Twin)},
                      {"grouped", ids.count(Standing::Candidate)},
                      {"described", ids.count(Standing::Described)},
                      {"with_rule", figures.with_rule}}},
                    {"known_names", found.table_checks.empty() ? Json() : known},
                    {"forms", {{"measured", figures.forms}, {"not_run", figures.forms_not_run}}},
                    {"fusion",
                     {{"fused", count_fusions(found.fusion.pairs, true)},
                      {"not_fused", count_fusions(found.fusion.pairs, false)},
                      {"undecided", count_fusions(found.fusion.pairs, {})},
                      {"eliminated", count_fusions(found.fusion.singles, true)}}},
                    {"sizes", sizes},
                    {"model", figures.model ? json_of(provenance_fields(*figures.model)) : Json()},
                    {"failures", figures.failures},
                    {"files", files}});
}

}  // namespace

std::string render_map_summary(const AtlasPart& found, const std::optional<Provenance>& model,
                               std::span<const std::filesystem::path> files,
                               std::span<const std::string> failed_steps, Format format) {
  MapFigures figures(found);
  figures.model = model;
  figures.failures.insert(figures.failures.begin(), failed_steps.begin(), failed_steps.end());
  const std::vector<std::string> names(files.begin(), files.end());
  return format == Format::Json ? map_summary_json(found, figures, names)
                                : map_summary_text(found, figures, names);
}

}  // namespace m1pmu
