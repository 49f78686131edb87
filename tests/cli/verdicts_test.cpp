// Sweeps that are hard to judge give the right verdict, or none.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

CliResult sweep_text_as_json(const std::string& text, const std::string& events) {
  const Scratch scratch;
  return run_cli({"sweep", "--backend", "sim", "--json", "-e", events, scratch.write("a.s", text)});
}

nlohmann::json first_events(const CliResult& result) {
  return result.json().at("results").at(0).at("events");
}

TEST(Verdicts, AreHitsForARareEventAtItsOwnRate) {
  for (const int period : {400, 1000}) {
    const std::string gate = fmt::format("add x1,x1,#1\ncmp x1,#{}\nb.ne 1f\nmov x1,#0", period);
    const nlohmann::json load = first_events(sweep_text_as_json(
        fmt::format("//@ expect 1/{0}\n//@ real\n{1}\nldr x0,[x28]\n1:\n//@ fake\n{1}\nnop\n1:\n",
                    period, gate),
        "0x95"))[0];
    EXPECT_EQ(load.at("verdict"), "hit");
    EXPECT_DOUBLE_EQ(load.at("real"), 1.0 / period);
  }
}

TEST(Verdicts, AreNotGivenForARunThatIsTooShort) {
  for (const std::string settings :
       {"//@ unroll 1\n//@ iterations 1\n", "//@ unroll 24\n//@ iterations 1\n",
        "//@ expect 1/400\n//@ iterations 7\n"}) {
    const CliResult result = sweep_text_as_json(
        settings + "//@ real\nldr x0,[x28]\n//@ fake\nadd x0,x28,#0\n", "0x51,0x95");
    EXPECT_THAT(result.err, HasSubstr("too short")) << settings;
    ASSERT_FALSE(first_events(result).empty());
    for (const auto& event : first_events(result)) {
      EXPECT_THAT(event.at("verdict").get<std::string>(), testing::AnyOf("unstable", "timing"));
    }
  }
}

TEST(Verdicts, AreUnstableOnAMachineThatIsTooNoisy) {
  for (const char* noise : {"30", "100"}) {
    const CliResult result = run_cli({"sweep", "--backend", "sim", "--json", "--noise", noise, "-e",
                                      "0x8d,0xc5,0xcb", "branch-cond-mispredict"});
    EXPECT_THAT(result.err, HasSubstr("the machine is too noisy"));
    for (const char* id : {"0x8d", "0xc5", "0xcb"}) {
      EXPECT_EQ(find_by(first_events(result), "id", id).at("verdict"), "unstable") << id;
    }
  }
}

TEST(Intervals, AreLeftOutWhereTooFewRunsSupportOne) {
  const auto interval_of = [](const char* samples) {
    return first_events(run_cli({"measure", "--backend", "sim", "--json", "-e", "0xc5", "--samples",
                                 samples, "branch-cond-mispredict"}))[0]
        .at("interval");
  };
  EXPECT_TRUE(interval_of("1").is_null());
  EXPECT_TRUE(interval_of("5").is_null());
  EXPECT_EQ(interval_of("6").size(), 2U);
}

}  // namespace
}  // namespace m1pmu
