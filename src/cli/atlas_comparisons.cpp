#include "cli/atlas_comparisons.h"

#include <algorithm>

#include "analysis/model/predicted_table.h"
#include "base/limits.h"
#include "model/figures.h"

namespace m1pmu {
namespace {

AtlasSide side_of_model(const CoreModel& model, std::span<const AtlasPart> parts) {
  AtlasSide side{.model = &model, .sheet = sheet_figures(model)};
  const CoreConfig core = config_of(model);
  for (const AtlasPart& part : parts) {
    side.predictions.push_back(predict_table(part.instructions, core));
  }
  return side;
}

// A model has no instructions of its own, so it is timed on those of the other side. Two models are
// timed on the largest table in the atlas.
void compare_instructions(std::span<const AtlasPart> parts, std::span<const AtlasSide> sides,
                          AtlasComparison& pair) {
  if (parts.empty()) return;
  const auto largest = std::ranges::max_element(
      parts, {}, [](const AtlasPart& part) { return part.instructions.rows.size(); });
  pair.tests_a = pair.a < parts.size() ? pair.a : largest - parts.begin();
  pair.tests_b = pair.b < parts.size() ? pair.b : pair.tests_a;
  const auto table = [&](std::size_t side, std::size_t tests) -> const InstructionTable& {
    return side < parts.size() ? parts[side].instructions : sides[side].predictions[tests];
  };
  pair.instructions = diff_tables(
      table(pair.a, pair.tests_a), table(pair.b, pair.tests_b),
      authors_of(parts[pair.tests_a].recording->source, parts[pair.tests_b].recording->source));
}

}  // namespace

AtlasComparisons compare_atlas_sides(std::span<const AtlasPart> parts,
                                     std::span<const CoreModel> models) {
  AtlasComparisons all;
  for (const AtlasPart& part : parts) {
    all.sides.push_back({.sheet = sheet_figures(part.results.scans)});
  }
  for (const CoreModel& model : models) all.sides.push_back(side_of_model(model, parts));
  if (all.sides.size() > limits::kComparedSides) return all;
  for (std::size_t a = 0; a < all.sides.size(); ++a) {
    for (std::size_t b = a + 1; b < all.sides.size(); ++b) {
      AtlasComparison& pair = all.pairs.emplace_back(AtlasComparison{a, b});
      compare_instructions(parts, all.sides, pair);
      pair.sizes = compare_sheets(all.sides[a].sheet, all.sides[b].sheet);
      if (b < parts.size()) {
        pair.events = compare_catalogues({*parts[a].recording, parts[a].catalogue},
                                         {*parts[b].recording, parts[b].catalogue});
      }
      if (a >= parts.size()) pair.figures = diff_models(*all.sides[a].model, *all.sides[b].model);
    }
  }
  return all;
}

}  // namespace m1pmu
