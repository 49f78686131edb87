#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "render/map/summary.h"

namespace m1pmu {
namespace {

TEST(MapSummary, CountsEachIdOnceAndNoTwinAsNamed) {
  const Recording recording{.source = {.backend = "sim", .chip = "unknown", .core = "unknown-p"}};
  AtlasPart part{"recording.jsonl", &recording, EventTable(unknown_chip())};
  part.identification.events = {
      {.id = {1}, .name = "A", .candidates = {"A"}},
      {.id = {2}, .name = "B", .candidates = {"B", "C"}, .twin = EventId{3}},
      {.id = {3}, .candidates = {"B", "C"}, .twin = EventId{2}},
      {.id = {4}, .candidates = {"D"}, .meaning = "Ours"},
      {.id = {5}, .untested = {"D"}}};
  EXPECT_THAT(
      render_map_summary(part, {}, {}, {}, Format::Text),
      testing::ContainsRegex("5 ids count, 1 get one of Apple's names,\\s+2 are twins "
                             "with two names in either order,\\s+1 have candidates,\\s+0 get"));
  const auto totals = nlohmann::json::parse(render_map_summary(part, {}, {}, {}, Format::Json));
  EXPECT_EQ(totals["events"], nlohmann::json({{"counting", 5},
                                              {"named", 1},
                                              {"twins", 2},
                                              {"grouped", 1},
                                              {"described", 0},
                                              {"with_rule", 0}}));
}

}  // namespace
}  // namespace m1pmu
