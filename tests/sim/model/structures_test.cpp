#include <gtest/gtest.h>

#include "base/random.h"
#include "sim/model/bench.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

// How many fillers fit between two loads from memory while those still overlap.
unsigned fillers_that_fit(const CoreConfig& config, const std::string& filler_line) {
  constexpr unsigned kMostFillers = 4096;
  CoreConfig slow = config;
  slow.memory_latency = 2000;  // longer than any window takes to fill
  Bench bench(slow);
  const Prepared& miss = bench.prepare("ldr x0, [x1]");
  const Prepared& filler = bench.prepare(filler_line);
  bench.run(filler);

  std::uint64_t fresh = kBenchData;
  unsigned fits = 0;
  for (unsigned step = kMostFillers / 2; step > 0; step /= 2) {
    bench.core.drain();
    bench.run(miss, {.address = fresh += kBenchPage + kBenchLine});
    bench.repeat(filler, fits + step);
    bench.run(miss, {.address = fresh += kBenchPage + kBenchLine});
    fits += bench.core.drain()[Activity::Cycle] < 2 * slow.memory_latency ? step : 0;
  }
  return fits;
}

struct WindowCase {
  const char* filler;
  unsigned CoreConfig::*size;
};

TEST(Window, EachStructureLimitsOverlapAtItsSizeAndFollowsAChange) {
  const std::vector<WindowCase> cases = {
      {"add x2, x3, #1", &CoreConfig::integer_registers},
      {"fadd d2, d3, d4", &CoreConfig::fp_registers},
      {"cmp x2, x3", &CoreConfig::flag_registers},
      {"mov x2, x3", &CoreConfig::renames},
      {"ldr x2, [x3]", &CoreConfig::load_queue},
  };
  for (const CoreConfig& stock :
       {firestorm(), icestorm(), core_named("avalanche"), core_named("blizzard")}) {
    for (const WindowCase& each : cases) {
      CoreConfig config = stock;
      EXPECT_NEAR(fillers_that_fit(config, each.filler), config.*each.size, 2) << each.filler;
      config.*each.size /= 2;
      EXPECT_NEAR(fillers_that_fit(config, each.filler), config.*each.size, 2) << each.filler;
    }
  }
}

// How many fillers fit between a missing load and a chain of square roots while those overlap.
unsigned fillers_that_map(const CoreConfig& config, const std::string& filler_line) {
  constexpr unsigned kRoots = 30;
  CoreConfig slow = config;
  slow.memory_latency = 2000;
  Bench bench(slow);
  const Prepared& miss = bench.prepare("ldr x0, [x1]");
  const Prepared& root = bench.prepare("fsqrt d0, d0");
  const Prepared& filler = bench.prepare(filler_line);
  bench.run(filler);

  std::uint64_t fresh = kBenchData;
  unsigned fits = 0;
  for (unsigned step = 256; step > 0; step /= 2) {
    bench.core.drain();
    bench.run(miss, {.address = fresh += kBenchPage + kBenchLine});
    bench.repeat(filler, fits + step);
    bench.repeat(root, kRoots);
    fits += bench.core.drain()[Activity::Cycle] < slow.memory_latency + 10 * kRoots ? step : 0;
  }
  return fits;
}

// The four knees that a real Firestorm shows in github.com/jiegec/cpu.
TEST(Window, AccessesThatFindTheirQueueFullWaitInTheSchedulerAndThenInTheDispatchQueue) {
  EXPECT_NEAR(fillers_that_fit(firestorm(), "ldr x2, [x3]"), 130, 2);
  EXPECT_NEAR(fillers_that_fit(firestorm(), "str x2, [x3]"), 107, 2);
  EXPECT_NEAR(fillers_that_map(firestorm(), "ldr x2, [x3]"), 188, 2);
  EXPECT_NEAR(fillers_that_map(firestorm(), "str x2, [x3]"), 118, 2);
}

TEST(Window, TheReorderBufferHoldsThePublishedNumberOfNops) {
  EXPECT_NEAR(fillers_that_fit(firestorm(), "nop"), 2277, 50);
  EXPECT_NEAR(fillers_that_fit(icestorm(), "nop"), 413, 15);
}

TEST(Window, UopsThatWaitFillTheirScheduler) {
  EXPECT_NEAR(fillers_that_fit(firestorm(), "add x2, x0, #1"), firestorm().integer_scheduler, 2);
}

// The real figures are Jiajie Chen's.
TEST(Window, AUopThatFewerPipesCanRunHasLessOfItsScheduler) {
  const CoreConfig m4 = core_named("m4-p", "loads predicts_addresses=no predicts_values=no");
  for (const auto& [filler, on_m1, on_m4] : {std::tuple{"crc32x w2, w3, x0", 40, 36},
                                             {"cbz x0, .", 62, 60},
                                             {"csel x2, x0, x3, eq", 76, 98}}) {
    EXPECT_NEAR(fillers_that_fit(firestorm(), filler), on_m1, 0.15 * on_m1) << filler;
    EXPECT_NEAR(fillers_that_fit(m4, filler), on_m4, 0.15 * on_m4) << filler;
  }
}

// Of one access of 16 bytes, which goes through a buffer in order.
double streamed_bytes_per_cycle(const CoreConfig& config, const std::string& line,
                                std::uint64_t bytes) {
  Bench bench(config);
  bench.core.warm(kBenchData, bytes);
  const Prepared& access = bench.prepare(line);
  std::uint64_t next = 0;
  return 16 / bench.rates(1 << 16, [&] {
    bench.run(access, {.address = kBenchData + next++ * 16 % bytes});
  })[Activity::Cycle];
}

TEST(Bandwidth, AStreamRunsAtTheRateOfTheLevelThatHoldsIt) {
  const CoreConfig config =
      core_named("firestorm", "l2 bytes_per_cycle=10\nmemory bytes_per_cycle=3");
  EXPECT_NEAR(streamed_bytes_per_cycle(config, "ldr q0, [x1]", 8 << 10), 48, 0.5);
  EXPECT_NEAR(streamed_bytes_per_cycle(config, "str q0, [x1]", 8 << 10), 32, 0.5);
  for (const char* line : {"ldr q0, [x1]", "str q0, [x1]"}) {
    EXPECT_NEAR(streamed_bytes_per_cycle(config, line, 8 << 20), 10, 1) << line;
    EXPECT_NEAR(streamed_bytes_per_cycle(config, line, 64 << 20), 3, 0.3) << line;
  }
}

TEST(Bandwidth, ALineThatWasPrefetchedIsNotPaidForAgain) {
  constexpr std::uint64_t kBytes = 4 << 20;
  Bench bench(core_named("firestorm", "l2 bytes_per_cycle=8"));
  bench.core.warm(kBenchData, kBytes + kBenchPage);
  const Prepared& prefetch = bench.prepare("prfm pldl1keep, [x1]");
  const Prepared& load = bench.prepare("ldr x0, [x1]");
  std::uint64_t address = kBenchData;
  const Bench::Rates rates = bench.rates(kBytes / kBenchLine / 2, [&] {
    bench.run(prefetch, {.address = address + 32 * kBenchLine});
    bench.run(load, {.address = address});
    address += kBenchLine;
  });
  EXPECT_NEAR(rates[Activity::Cycle], 8, 0.5);
}

TEST(Bandwidth, ALaterChainOfMissesRunsInTheGapsOfAnEarlierOne) {
  constexpr unsigned kLinks = 20;
  const auto cycles = [](const std::vector<std::string>& chains) {
    Bench bench(firestorm());
    Random random(1);
    for (const std::string& line : chains) {
      const Prepared& load = bench.prepare(line);
      for (unsigned link = 0; link < kLinks; ++link) {
        bench.run(load, {.address = kBenchData + random.below(1 << 20) * kBenchLine});
      }
    }
    return bench.core.drain()[Activity::Cycle];
  };
  EXPECT_NEAR(cycles({"ldr x0, [x1, x0]", "ldr x2, [x1, x2]"}), cycles({"ldr x0, [x1, x0]"}), 50);
}

TEST(ReturnStack, EachCallBeyondItsDepthMispredictsAReturn) {
  for (const CoreConfig& config : {firestorm(), icestorm()}) {
    Bench bench(config);
    const Prepared& call = bench.prepare("bl .");
    const Prepared& ret = bench.prepare("ret");
    for (const unsigned excess : {0, 3}) {
      const Bench::Rates rates = bench.rates(10, [&] {
        for (unsigned depth = 0; depth < config.return_stack + excess; ++depth) {
          bench.run(call, {.pc = kBenchCode, .target = kBenchCode, .taken = true});
        }
        for (unsigned depth = 0; depth < config.return_stack + excess; ++depth) {
          bench.run(ret, {.pc = kBenchCode + 4, .target = kBenchCode + 4, .taken = true});
        }
      });
      EXPECT_EQ(rates[Activity::ReturnMispredict], excess);
    }
  }
}

// The rate of `miss` in a cycle of `blocks` loads.
double misses_in_cycle(const CoreConfig& config, Activity miss, std::uint64_t blocks,
                       std::uint64_t stride) {
  Bench bench(config);
  bench.core.warm(kBenchData, blocks * stride);
  const Prepared& load = bench.prepare("ldr x0, [x1]");
  std::uint64_t step = 0;
  return bench.rates(
      blocks, [&] { bench.run(load, {.address = kBenchData + step++ % blocks * stride}); })[miss];
}

TEST(Capacity, MissesBeginJustPastEachCacheAndTlb) {
  CoreConfig odd = icestorm();
  odd.l1d.bytes = 48 << 10;
  odd.l2.bytes = 3 << 20;
  odd.dtlb.entries = 100;
  odd.l2_tlb.entries = 800;
  for (const CoreConfig& config : {firestorm(), icestorm(), odd}) {
    const auto expect_knee = [&config](Activity miss, std::uint64_t blocks, std::uint64_t stride) {
      EXPECT_EQ(misses_in_cycle(config, miss, blocks, stride), 0) << blocks;
      EXPECT_GT(misses_in_cycle(config, miss, blocks * 106 / 100, stride), 0.03) << blocks;
    };
    expect_knee(Activity::LoadMiss, config.l1d.bytes / kBenchLine, kBenchLine);
    expect_knee(Activity::L2PrefetchMiss, config.l2.bytes / config.l2.line_bytes,
                config.l2.line_bytes);
    expect_knee(Activity::DataTlbMiss, config.dtlb.entries, kBenchPage);
    expect_knee(Activity::DataL2TlbMiss, config.l2_tlb.entries, kBenchPage);
  }
}

}  // namespace
}  // namespace m1pmu
