// Each point of a scan is what `measure` reads with the same parameters.
#include <gmock/gmock.h>

#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

class ScanPoints : public CodeOnSimulator {
 protected:
  // Scans `range` of N, and measures its `values`. Returns the scan.
  nlohmann::json expect_as_measured(const std::vector<std::string>& code, const std::string& range,
                                    const std::string& values) const {
    const auto with = [&](std::vector<std::string> more) {
      more.insert(more.end(), code.begin(), code.end());
      return more;
    };
    nlohmann::json scan = result(run("scan", with({"--no-refine", "--param", "N=" + range})));
    std::vector<double> scanned;
    for (const auto& point : scan.at("points")) {
      for (const auto& event : point.at("events")) scanned.push_back(event.at("value"));
    }
    EXPECT_EQ(scanned, counts(run("measure", with({"--param", "N=" + values}))));
    return scan;
  }
};

// The simulated L1D takes some twenty passes over an array to keep it.
TEST_F(ScanPoints, AFunctionFindsItsArraysInTheCache) {
  const std::string source = file("ends.c", R"(
long ends(const volatile long* a, const volatile long* b, long n) {
  long sum = 0;
  for (long i = 0; i < n; i += 8) sum += a[i] + b[i];
  return sum;
})");
  const nlohmann::json scan = expect_as_measured(
      {source, "--args", "mem,mem,N", "--samples", "1", "-e", "l1d_cache_miss_ld_nonspec,cycles"},
      "1024:2048:x2", "1024,2048");
  EXPECT_LT(scan["points"][1]["value"], 0.1);
}

TEST_F(ScanPoints, AChainLargerThanTheCache) {
  const nlohmann::json scan = expect_as_measured(
      {file("chain.s", "//@ param N=1\n//@ memory N*1024 chain 64\nldr x26, [x28, x26]\n"), "-e",
       "l1d_cache_miss_ld_nonspec,cycles"},
      "64:512:x8", "64,512");
  EXPECT_EQ(scan["points"][0]["value"], 0);
  EXPECT_NEAR(scan["points"][1]["value"].get<double>(), 0.75, 0.02);
}

TEST_F(ScanPoints, CodeThatSettlesOnlyAfterSomeRuns) {
  const std::string source = file("settles.s", R"(//@ param N=1
//@ iterations 2
//@ memory 16KiB
//@ setup
    ldr x1, [x28]
    cmp x1, #N
    cinc x1, x1, lo
    str x1, [x28]
//@ real
    mov x2, #N+1
    sub x2, x2, x1
1:  sub x2, x2, #1
    cbnz x2, 1b
)");
  const nlohmann::json scan =
      expect_as_measured({source, "-e", "instructions,cycles"}, "2:14:4", "2,6,10,14");
  EXPECT_EQ(scan["points"][1]["value"], 4);
  EXPECT_FALSE(scan.contains("runs_disagree_at"));
}

TEST_F(ScanPoints, CodeWhoseRunsScatter) {
  const std::string source = file("scatters.s", R"(//@ param N=1
//@ iterations 2
//@ memory 16KiB
//@ setup
    ldr x1, [x28]
    add x1, x1, #N
    and x1, x1, #15
    str x1, [x28]
//@ real
    add x2, x1, #1
1:  sub x2, x2, #1
    cbnz x2, 1b
)");
  expect_as_measured({source, "-e", "instructions,cycles"}, "5:7:2", "5,7");
}

}  // namespace
}  // namespace m1pmu
