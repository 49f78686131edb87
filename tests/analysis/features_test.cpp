#include "analysis/features.h"

#include <gtest/gtest.h>

#include <array>

namespace m1pmu {
namespace {

float feature_in_word(const std::string& words, std::uint32_t word) {
  for (const auto& [feature, count] : CodeFeatures(std::array{word}, 1).all()) {
    if (describe(feature) == words) return count;
  }
  return 0;
}

TEST(Features, CountTheStepsThatAssembleEachVector) {
  struct Case {
    const char* text;
    std::uint32_t word;
    float steps;
    float inputs;
    float pieces;
  };
  for (const Case& one : {
           Case{"fadd d0, d1, d2", 0x1e622820, 1, 2, 0},
           Case{"tbl v0.16b, {v1.16b-v4.16b}, v5.16b", 0x4e056020, 3, 7, 0},
           Case{"ld4 {v0.8b-v3.8b}, [x1]", 0x0c400020, 4, 8, 2},
           Case{"ld4 {v0.16b-v3.16b}, [x1]", 0x4c400020, 8, 20, 4},
           Case{"st4 {v0.16b-v3.16b}, [x1]", 0x4c000020, 8, 20, 4},
           Case{"ld1 {v0.b}[0], [x1]", 0x0d400020, 1, 2, 1},
           Case{"stp d0, d1, [x1]", 0x6d000420, 1, 2, 1},
           Case{"stp q0, q1, [x1]", 0xad000420, 0, 0, 2},
           Case{"ldp d0, d1, [x1]", 0x6d400420, 0, 0, 2},
           Case{"fmov d0, x1", 0x9e670020, 0, 0, 1},
           Case{"add x0, x1, x2", 0x8b020020, 0, 0, 0},
       }) {
    SCOPED_TRACE(one.text);
    EXPECT_EQ(feature_in_word("vector steps of instructions", one.word), one.steps);
    EXPECT_EQ(feature_in_word("inputs to the vector steps of instructions", one.word), one.inputs);
    EXPECT_EQ(feature_in_word("pieces of instructions", one.word), one.pieces);
  }
}

TEST(Features, CountLinesOnlyOfCodeThatOutgrowsTheInstructionCache) {
  const std::vector<std::uint32_t> nops(24, 0xd503201f);
  EXPECT_EQ(CodeFeatures(nops, 2048).count(kLongCodeLines), 0);
  EXPECT_EQ(CodeFeatures(nops, 2049).count(kLongCodeLines), 1.5);
}

}  // namespace
}  // namespace m1pmu
