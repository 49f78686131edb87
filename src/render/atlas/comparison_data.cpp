#include "render/atlas/comparison_data.h"

#include <fmt/format.h>

#include <array>
#include <set>

#include "base/text.h"
#include "model/provenance.h"
#include "render/instructions/figures.h"
#include "render/results/data_sheet.h"

namespace m1pmu {
namespace {

constexpr std::size_t kAtlasRateChanges = 8;

// The page reads "-" as absent, "=" as the same, "?" as undecided and "!" as different.
char likeness_sign(Likeness likeness) {
  constexpr std::array kSigns = {'-', '=', '?', '?', '!'};
  return kSigns.at(static_cast<std::size_t>(likeness));
}

// "taken over from firestorm, measured: WHO", as the headings of a model file have it.
std::string origin_text(const Figure* figure) {
  if (figure == nullptr) return "default";
  const Origin& origin = figure->origin;
  return fmt::format("{}{}{}",
                     origin.taken_from.empty() ? "" : "taken over from " + origin.taken_from + ", ",
                     to_string(origin.evidence), origin.by.empty() ? "" : ": " + origin.by);
}

Json sheet_figure_json(const SheetFigure& one) {
  const Structure& structure = *one.structure;
  return {{"probe", structure.probe},
          {"structure", structure.title},
          {"text", probe_text(structure, one.found)},
          {"value", json_number(one.found.value)},
          {"unit", structure.unit()},
          {"origin", one.figure ? origin_text(&*one.figure) : ""}};
}

// It is [latency, throughput, uops, paths]. The first three are a text and the number that it sorts
// by, as in instruction_data.cpp.
Json predicted_row_json(const InstructionRow& row) {
  std::optional<double> longest;
  Json paths = Json::array();
  for (const Latency& one : row.latencies) {
    longest = std::max(longest.value_or(0), one.cycles);
    paths.push_back(Json::array({latency_path(row, one), format_latency(one)}));
  }
  return Json::array({Json::array({format_latencies(row), json_number(longest)}),
                      Json::array({format_throughputs(row),
                                   row.throughput ? Json(row.throughput->cycles) : Json()}),
                      Json::array({format_figure(row.uops.retired), json_number(row.uops.retired)}),
                      paths});
}

Json side_json(const AtlasSide& side) {
  Json json = {{"sizes", each_of(side.sheet, sheet_figure_json)}};
  if (side.model == nullptr) return json;
  const CoreModel& model = *side.model;
  std::set<std::string> credits;
  for (const Figure& figure : model.figures) {
    if (figure.origin.evidence <= Evidence::Measured && !figure.origin.by.empty())
      credits.insert(figure.origin.by);
  }
  json["model"] = {{"name", model.name},
                   {"file", model.file},
                   {"summary", model_summary(model)},
                   {"simulated", model.simulated()},
                   {"provenance", provenance_of(model).describe()},
                   {"credits", credits}};
  json["predictions"] = each_of(side.predictions, [](const InstructionTable& table) {
    return Json(each_of(table.rows, predicted_row_json));
  });
  return json;
}

// Each is [place in A, place in B, a sign for each Aspect].
Json matched_rows_json(const TableDiff& diff, const InstructionTable& a,
                       const InstructionTable& b) {
  Json list = Json::array();
  for (const MatchedRow& row : diff.matched) {
    std::string signs;
    for (const Likeness likeness : row.likeness) signs += likeness_sign(likeness);
    list.push_back(Json::array({row.a - a.rows.data(), row.b - b.rows.data(), signs}));
  }
  return list;
}

Json compared_event_json(const ComparedEvent& event) {
  constexpr std::array kPairedBy = {"name", "id", "behaviour"};
  Json widest = Json::array();
  for (const RateChange& change : event.rates.changes) {
    if (widest.size() == kAtlasRateChanges) break;
    widest.push_back(
        Json::array({change.measurement, json_number(change.a), json_number(change.b)}));
  }
  return {{"a", to_string(event.a)},
          {"b", to_string(event.b)},
          {"by", kPairedBy.at(static_cast<std::size_t>(event.paired_by))},
          {"signs", std::string{event.a == event.b ? '-' : '!', likeness_sign(event.counters),
                                likeness_sign(event.counts)}},
          {"compared", event.rates.compared},
          {"changed", event.rates.changes.size()},
          {"widest", std::move(widest)}};
}

Json compared_figures_json(const ModelDiff& diff) {
  Json list = Json::array();
  const auto side = [](const FigureSide& one) {
    return Json{{"value", one.value}, {"origin", origin_text(one.figure)}};
  };
  for (const auto& [figures, signs] :
       {std::pair{&diff.differences, "!"}, {&diff.agreements, "="}}) {
    for (const FigureDifference& figure : *figures) {
      list.push_back(
          {{"name", figure.name}, {"a", side(figure.a)}, {"b", side(figure.b)}, {"signs", signs}});
    }
  }
  return list;
}

}  // namespace

std::string model_summary(const CoreModel& model) {
  return printable(fmt::format("{}MODEL of {} ({}): not readings of a chip",
                               model.simulated() ? "SIMULATED " : "", model.name,
                               model.file.empty() ? "built in" : model.file));
}

Json atlas_comparisons(std::span<const AtlasPart> parts, const AtlasComparisons& comparisons) {
  const auto table = [&](std::size_t side, std::size_t tests) -> const InstructionTable& {
    return side < parts.size() ? parts[side].instructions
                               : comparisons.sides[side].predictions[tests];
  };
  const auto size_json = [](const ComparedSize& size) {
    return Json::array({size.a, size.b, std::string(1, likeness_sign(size.likeness))});
  };
  const auto pair_json = [&](const AtlasComparison& pair) {
    return Json{{"sides", {pair.a, pair.b}},
                {"tests", {pair.tests_a, pair.tests_b}},
                {"instructions",
                 parts.empty() ? Json::array()
                               : matched_rows_json(pair.instructions, table(pair.a, pair.tests_a),
                                                   table(pair.b, pair.tests_b))},
                {"sizes", each_of(pair.sizes, size_json)},
                {"events", each_of(pair.events, compared_event_json)},
                {"figures", compared_figures_json(pair.figures)}};
  };
  return {{"sides", each_of(comparisons.sides, side_json)},
          {"pairs", each_of(comparisons.pairs, pair_json)}};
}

}  // namespace m1pmu
