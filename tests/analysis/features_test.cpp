#include "analysis/rules/features.h"

#include <gtest/gtest.h>

#include <array>

#include "analysis/classes/as_written.h"

namespace m1pmu {
namespace {

TEST(Features, AreReadFromTheEncodingAndSummedOverTheCode) {
  const CodeFeatures code(std::array<std::uint32_t, 5>{
      0x4c400020,  // ld4 {v0.16b-v3.16b}, [x1]
      0x6d400420,  // ldp d0, d1, [x1]
      0xf8408420,  // ldr x0, [x1], #8
      0xf8408420,
      0x8b020c20,  // add x0, x1, x2, lsl #3
  });
  std::map<std::string, float> counts;
  for (const auto& [feature, count] : code.all()) {
    EXPECT_EQ(code.count(feature), count) << describe(feature);
    counts[describe(feature)] = count;
  }
  EXPECT_EQ(counts["instructions"], 5);
  EXPECT_EQ(counts["structure loads"], 1);
  EXPECT_EQ(counts["16-byte beats of vector loads"], 5);
  EXPECT_EQ(counts["registers moved by vector loads"], 6);
  EXPECT_EQ(counts["integer results of loads with write-back"], 4);
  EXPECT_EQ(counts["add instructions with a shifted or extended operand"], 1);
  EXPECT_FALSE(counts.contains("stores"));
}

TEST(RunsAsWritten, OnlyIfEachInstructionOfTheBodyRanOnce) {
  const auto as_written = [](std::vector<std::uint32_t> code, Samples retired) {
    const Entry entry;
    Measurement measurement{.code = std::move(code)};
    measurement.counts.instructions = std::move(retired);
    return runs_as_written({&entry, &measurement});
  };
  constexpr std::uint32_t kNop = 0xd503201f;
  constexpr std::uint32_t kSkipOne = 0x14000002;  // b .+8
  constexpr std::uint32_t kReturn = 0xd65f03c0;
  EXPECT_TRUE(as_written({kNop, kNop}, {}));
  EXPECT_FALSE(as_written({}, {}));
  EXPECT_FALSE(as_written({kSkipOne, kNop}, {1}));
  EXPECT_FALSE(as_written({kSkipOne, kNop}, {}));
  EXPECT_TRUE(as_written({0x94000002, kSkipOne, kReturn}, {3}));  // bl .+8
  EXPECT_FALSE(as_written({0x94000100, kSkipOne, kNop}, {3}));    // bl .+1024
}

}  // namespace
}  // namespace m1pmu
