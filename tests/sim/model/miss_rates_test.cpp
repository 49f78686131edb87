// The expected rates are those that Yichao Yu and Dougall Johnson measured on M1.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "base/random.h"
#include "sim/model/bench.h"

namespace m1pmu {
namespace {

constexpr double kRateTolerance = 0.03;
constexpr unsigned kAccesses = 40'000;

class MissRates : public testing::TestWithParam<CoreType> {
 protected:
  // Of one instruction, whose address in a warmed buffer comes from `offset`.
  Bench::Rates accesses(const std::string& line, std::uint64_t bytes,
                        const std::function<std::uint64_t()>& offset,
                        unsigned repetitions = kAccesses) {
    bench.core.warm(kBenchData, bytes);
    const Prepared& access = bench.prepare(line);
    return bench.rates(repetitions, [&] { bench.run(access, {.address = kBenchData + offset()}); });
  }

  Bench::Rates random_lines(const std::string& line, std::uint64_t bytes) {
    return accesses(line, bytes, [&] { return random.below(bytes / kBenchLine) * kBenchLine; });
  }

  std::vector<std::uint64_t> shuffled_lines(std::uint64_t bytes) {
    std::vector<std::uint64_t> lines(bytes / kBenchLine);
    std::iota(lines.begin(), lines.end(), 0);
    random.shuffle(lines);
    return lines;
  }

  Bench::Rates chain(std::uint64_t bytes) {
    const std::vector<std::uint64_t> links = shuffled_lines(bytes);
    std::size_t step = 0;
    return accesses("ldr x0, [x1, x0]", bytes,
                    [&] { return links[step++ % links.size()] * kBenchLine; });
  }

  // Two whole passes over a buffer of words.
  Bench::Rates in_order(const std::string& line, std::uint64_t bytes) {
    std::uint64_t next = 0;
    return accesses(
        line, bytes, [&] { return next++ * 4 % bytes; }, bytes / 2);
  }

  Bench::Rates branches(const std::function<bool()>& taken) {
    const Prepared& branch = bench.prepare("tbz x0, #0, .+8");
    const Prepared& loop = bench.prepare("b .-8");
    return bench.rates(kAccesses, [&] {
      bench.run(branch, {.pc = kBenchCode, .target = kBenchCode + 8, .taken = taken()});
      bench.run(loop, {.pc = kBenchCode + 8, .target = kBenchCode, .taken = true});
    });
  }

  // A blr to a ret in the line that `line` picks.
  Bench::Rates calls(const std::function<std::uint64_t()>& line) {
    const Prepared& call = bench.prepare("blr x0");
    const Prepared& ret = bench.prepare("ret");
    return bench.rates(kAccesses, [&] {
      const std::uint64_t callee = kBenchCode + kBenchPage + line() * kBenchLine;
      bench.run(call, {.pc = kBenchCode, .target = callee, .taken = true});
      bench.run(ret, {.pc = callee, .target = kBenchCode + 4, .taken = true});
    });
  }

  double l1d_misses_at(std::uint64_t bytes) const {
    return 1 - static_cast<double>(config.l1d.bytes) / static_cast<double>(bytes);
  }

  bool performance = GetParam() == CoreType::Performance;
  CoreConfig config = performance ? firestorm() : icestorm();
  Bench bench{config};
  Random random{7};
};

INSTANTIATE_TEST_SUITE_P(M1, MissRates,
                         testing::Values(CoreType::Performance, CoreType::Efficiency),
                         [](const auto& test) {
                           return test.index == 0 ? "Firestorm" : "Icestorm";
                         });

TEST_P(MissRates, RandomLoadsAndStoresMissWhatDoesNotFit) {
  for (const std::uint64_t bytes : {256 << 10, 512 << 10, 2 << 20}) {
    EXPECT_NEAR(random_lines("ldr x0, [x1]", bytes)[Activity::RetiredLoadMiss],
                l1d_misses_at(bytes), kRateTolerance);
    const Bench::Rates stores = random_lines("str x0, [x1]", bytes);
    EXPECT_NEAR(stores[Activity::RetiredStoreMiss], l1d_misses_at(bytes), kRateTolerance);
    EXPECT_NEAR(stores[Activity::WriteBack], l1d_misses_at(bytes), kRateTolerance);
  }
}

TEST_P(MissRates, AShuffledChainMissesNoMoreThanRandomLoads) {
  for (const std::uint64_t bytes : {256 << 10, 512 << 10, 2 << 20}) {
    EXPECT_NEAR(chain(bytes)[Activity::RetiredLoadMiss], l1d_misses_at(bytes), kRateTolerance);
  }
}

TEST_P(MissRates, ShortRunsFromAnywhereInAChainAllMissAlike) {
  constexpr unsigned kRuns = 600;
  constexpr unsigned kSteps = 1000;
  for (const std::uint64_t bytes : {256 << 10, 512 << 10, 2 << 20}) {
    Bench fresh(config);
    fresh.core.warm(kBenchData, bytes);
    const Prepared& load = fresh.prepare("ldr x0, [x1, x0]");
    const std::vector<std::uint64_t> links = shuffled_lines(bytes);
    unsigned close = 0;
    for (unsigned run = 0; run < kRuns; ++run) {
      const std::uint64_t start = random.below(links.size());
      for (unsigned step = 0; step < kSteps; ++step) {
        fresh.run(load,
                  {.address = kBenchData + links[(start + step) % links.size()] * kBenchLine});
      }
      const double rate = fresh.core.drain()[Activity::RetiredLoadMiss] / double{kSteps};
      close += std::abs(rate - l1d_misses_at(bytes)) < 2 * kRateTolerance ? 1 : 0;
    }
    EXPECT_GT(close, 0.9 * kRuns) << bytes;
  }
}

TEST_P(MissRates, ASmallChainSoonDisplacesALargeOne) {
  chain(2 << 20);
  std::uint64_t step = 0;
  const Prepared& load = bench.prepare("ldr x0, [x1]");
  const Bench::Rates small = bench.rates(
      2048, [&] { bench.run(load, {.address = kBenchData + step++ * 37 % 256 * kBenchLine}); });
  EXPECT_EQ(small[Activity::LoadMiss], 0);
}

TEST_P(MissRates, AChainMissesTheDataTlbOnlyPastItsReach) {
  const std::uint64_t reach = config.dtlb.entries * kBenchPage;
  EXPECT_EQ(chain(reach)[Activity::RetiredDataTlbMiss], 0);
  EXPECT_NEAR(chain(2 * reach)[Activity::RetiredDataTlbMiss], 0.5, kRateTolerance);
}

TEST_P(MissRates, RandomPagesMissWhatDoesNotFitAndACycleMissesAlways) {
  constexpr std::uint64_t kPages = 512;
  constexpr std::uint64_t kStride = kBenchPage + kBenchLine;
  const Bench::Rates at_random =
      accesses("ldr x0, [x1]", kPages * kStride, [&] { return random.below(kPages) * kStride; });
  EXPECT_NEAR(at_random[Activity::RetiredDataTlbMiss], 1 - config.dtlb.entries / double{kPages},
              kRateTolerance);
  EXPECT_EQ(at_random[Activity::RetiredLoadMiss], 0);

  std::uint64_t page = 0;
  const Bench::Rates in_a_cycle =
      accesses("ldr x0, [x1]", kPages * kStride, [&] { return page++ % kPages * kStride; });
  EXPECT_EQ(in_a_cycle[Activity::RetiredDataTlbMiss], 1);
  EXPECT_EQ(in_a_cycle[Activity::DataTableWalk], 0);
}

TEST_P(MissRates, SequentialStoresMissOnFirestormAlone) {
  EXPECT_NEAR(in_order("str w0, [x1]", 1 << 20)[Activity::RetiredStoreMiss], performance ? 0.93 : 0,
              kRateTolerance);
  EXPECT_EQ(in_order("str w0, [x1]", 16 << 10)[Activity::RetiredStoreMiss], 0);
}

TEST_P(MissRates, SequentialLoadsArePrefetched) {
  const Bench::Rates rates = in_order("ldr w0, [x1]", 1 << 20);
  EXPECT_LT(rates[Activity::RetiredLoadMiss], 0.005);
  EXPECT_NEAR(rates[Activity::LoadMiss], 0.06, 0.01);
}

// The real loop takes six cycles to make each random address.
TEST_P(MissRates, OnlyDependentLoadsAreSlowedByL2) {
  constexpr std::uint64_t kBytes = 1 << 20;
  bench.core.warm(kBenchData, kBytes);
  const Prepared& step = bench.prepare("mul x1, x1, x2");
  const Prepared& load = bench.prepare("ldr x0, [x1]");
  const Bench::Rates independent = bench.rates(kAccesses, [&] {
    bench.repeat(step, 2);
    bench.run(load, {.address = kBenchData + random.below(kBytes / kBenchLine) * kBenchLine});
  });
  EXPECT_NEAR(independent[Activity::Cycle], 6, 0.1);
  EXPECT_NEAR(chain(512 << 10)[Activity::Cycle], 13, 1);
}

TEST_P(MissRates, RandomAccessesToMemoryOverlapAsFarAsOnTheRealCore) {
  EXPECT_NEAR(random_lines("str x0, [x1]", 56 << 20)[Activity::Cycle], performance ? 12.9 : 23.5,
              1.3);
  if (performance) {
    EXPECT_NEAR(random_lines("ldr x0, [x1]", 56 << 20)[Activity::Cycle], 13.6, 1.3);
  }
}

TEST_P(MissRates, ANonTemporalStoreAlwaysMisses) {
  const Bench::Rates rates = bench.rates({"stnp x0, x1, [x2]"});
  EXPECT_EQ(rates[Activity::RetiredStoreMiss], 1);
  EXPECT_EQ(rates[Activity::NonTemporalStore], 1);
}

TEST_P(MissRates, ACoinFlipMispredictsHalfTheTimeAtAboutEighteenCycles) {
  const Bench::Rates rates = branches([&] { return random.below(2) == 0; });
  EXPECT_NEAR(rates[Activity::ConditionalMispredict], 0.5, kRateTolerance);
  EXPECT_NEAR(rates[Activity::Cycle] / rates[Activity::Mispredict], 18, 2);
}

TEST_P(MissRates, AFixedSequenceOfCoinFlipsIsLearnt) {
  std::vector<bool> flips(500);
  for (auto&& flip : flips) flip = random.below(2) == 0;
  std::size_t step = 0;
  EXPECT_LT(branches([&] { return flips[step++ % flips.size()]; })[Activity::Mispredict], 0.02);
}

TEST_P(MissRates, RandomTargetsMispredictAllButOneInN) {
  for (const unsigned targets : {2, 8, 64}) {
    const Bench::Rates rates = calls([&] { return random.below(targets); });
    EXPECT_NEAR(rates[Activity::IndirectCallMispredict], 1 - 1.0 / targets, kRateTolerance);
    EXPECT_EQ(rates[Activity::ReturnMispredict], 0);
  }
}

TEST_P(MissRates, TargetsInOrderAreLearnt) {
  std::uint64_t step = 0;
  EXPECT_EQ(calls([&] { return step++ % 8; })[Activity::Mispredict], 0);
}

// Firestorm's dense curve (github.com/jiegec/cpu) reads 1.00 up to 1024, 1.85 at 1290, and then 3.
TEST_P(MissRates, ATakenBranchTakesThreeCyclesOnceTheTargetBufferIsFull) {
  const auto cycles = [&](unsigned branches, std::uint64_t stride) {
    Bench fresh{config};
    const Prepared& jump = fresh.prepare("b .+4");
    std::uint64_t step = 0;
    return fresh.rates(4 * branches, [&] {
      const std::uint64_t pc = kBenchCode + step % branches * stride;
      fresh.run(jump, {.pc = pc, .target = kBenchCode + ++step % branches * stride, .taken = true});
    })[Activity::Cycle];
  };
  EXPECT_NEAR(cycles(1024, 4), 1, 0.02);
  EXPECT_NEAR(cycles(1024, 64), 1, 0.02);
  EXPECT_NEAR(cycles(1290, 4), 1.85, 0.05);
  EXPECT_NEAR(cycles(8192, 4), 3, 0.02);
}

TEST_P(MissRates, RandomCallsMissTheInstructionCache) {
  const std::uint64_t lines = (512 << 10) / kBenchLine;
  EXPECT_NEAR(calls([&] { return random.below(lines); })[Activity::InstructionCacheMiss], 0.96,
              kRateTolerance);
}

TEST_P(MissRates, StraightLineCodeIsPrefetched) {
  const Prepared& nop = bench.prepare("nop");
  std::uint64_t offset = 0;
  const Bench::Rates per_line = bench.rates(8192, [&] {
    for (int word = 0; word < 16; ++word, offset += 4) {
      bench.run(nop, {.pc = kBenchCode + offset % (512 << 10)});
    }
  });
  EXPECT_NEAR(per_line[Activity::InstructionCacheMiss], 0.004, 0.001);
  EXPECT_NEAR(per_line[Activity::InstructionCacheFill], 1, 0.001);
}

TEST_P(MissRates, LoadsThatPassStoresAreLearntOrStayUnderAThird) {
  const Prepared& slow_address = bench.prepare("mul x1, x1, x2");
  const Prepared& store = bench.prepare("str x0, [x1]");
  const Prepared& load = bench.prepare("ldr x3, [x4]");
  const auto violations = [&](unsigned copies) {
    std::uint64_t copy = 0;
    return bench.rates(4000, [&] {
      bench.run(slow_address);
      bench.run(store);
      bench.run(load, {.pc = kBenchCode + copy++ % copies * 12});
    })[Activity::OrderViolation];
  };
  EXPECT_EQ(violations(8), 0);
  const double unlearnt = violations(2000);
  EXPECT_GT(unlearnt, 0.15);
  EXPECT_LT(unlearnt, 0.3);
}

}  // namespace
}  // namespace m1pmu
