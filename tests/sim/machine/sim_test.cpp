
#include <gmock/gmock.h>

#include "loaded_snippet.h"
#include "support/errors.h"
#include "support/workloads.h"

namespace m1pmu {
namespace {

CounterMask nonzero_counters(const Reading& reading) {
  CounterMask mask;
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    if (reading.counts[counter].value() > 0) mask = mask | CounterMask::of(counter);
  }
  return mask;
}

const std::string kRandomLoads = R"(
//@ memory 8MiB
//@ real
    eor x27, x27, x27, lsl #7
    eor x27, x27, x27, lsr #9
    and x1, x27, #(8 << 20) - 64
    ldr x0, [x28, x1]
//@ fake
    eor x27, x27, x27, lsl #7
    eor x27, x27, x27, lsr #9
    and x1, x27, #(1 << 20) - 64
    ldr x0, [x28, x1]
)";

TEST(Sim, CountsALoadByItsClassOnEveryChipAndCore) {
  for (const Chip& chip : known_chips()) {
    for (const CoreType core : {CoreType::Performance, CoreType::Efficiency}) {
      SCOPED_TRACE(chip.core_name(core));
      LoadedSnippet load("ldr x0, [x28]", {.chip = std::string(chip.name), .core = core});
      EXPECT_EQ(load.rate("inst_all"), 1);
      EXPECT_EQ(load.rate("inst_int_ld"), 1);
      EXPECT_EQ(load.rate("inst_ldst"), 1);
      EXPECT_EQ(load.rate("inst_int_alu"), 0);
    }
  }
}

TEST(Sim, AnEventReadsZeroOutsideItsMask) {
  LoadedSnippet code("ldr x0, [x28]\nadd x1, x1, #1");
  EXPECT_EQ(to_string(nonzero_counters(code.count({0x02}))), "2-9");
  EXPECT_EQ(to_string(nonzero_counters(code.count({0x95}))), "5-7");
  EXPECT_EQ(to_string(nonzero_counters(code.count({0x97}))), "7");
  EXPECT_EQ(to_string(nonzero_counters(code.count({0xf5}))), "2,4,6");
  EXPECT_TRUE(nonzero_counters(code.count({0x30})).empty());
}

TEST(Sim, TwoM1EventsCountBeyondApplesMask) {
  LoadedSnippet store("str x0, [x28]");
  EXPECT_EQ(to_string(nonzero_counters(store.count({0x96}))), "5-7");
  EXPECT_EQ(to_string(nonzero_counters(store.count({0x9b}))), "5-7");
}

TEST(Sim, AnIdOnSeveralCountersCountsOnceOnEach) {
  const Reading reading = LoadedSnippet("nop").count({0x02});
  for (const auto& count : std::span(reading.counts).subspan(kFirstProgrammable)) {
    EXPECT_EQ(count, reading.counts[kCycleCounter]);
  }
}

TEST(Sim, OnlyM4CountsCbzAsAConditionalBranch) {
  const std::string code = "cbz x28, 1f\n1:";
  EXPECT_EQ(LoadedSnippet(code, {.chip = "m3"}).rate("inst_branch_cond"), 0);
  EXPECT_EQ(LoadedSnippet(code, {.chip = "m4"}).rate("inst_branch_cond"), 1);
}

TEST(Sim, TellsAtomicsThatSucceedFromOnesThatFail) {
  const auto failures = [](const std::string& code) {
    return LoadedSnippet(code).rate("atomic_or_exclusive_fail");
  };
  EXPECT_EQ(failures("mov x0, #1 << 32\ncas w0, wzr, [x28]"), 0);
  EXPECT_EQ(failures("mov x0, #1 << 32\ncas x0, xzr, [x28]"), 1);
  EXPECT_EQ(failures("mov x0, #0\nmov x1, #0\ncasp x0, x1, x0, x1, [x28]"), 0);
  EXPECT_EQ(failures("mov x0, #0\nmov x1, #1\ncasp x0, x1, x0, x1, [x28]"), 1);
  EXPECT_EQ(failures("ldxr x0, [x28]\nstxr w1, x0, [x28]"), 0);
  EXPECT_EQ(failures("stxr w1, x0, [x28]"), 1);
}

TEST(Sim, TheSameSeedGivesTheSameCountsWhateverRanBefore) {
  const auto backend = open_sim_backend({.noise = 1});
  const Workload workload = build_workload(parse_plain_snippet({"test", "test.s", kRandomLoads}),
                                           {}, backend->target(Counting::WholeWindow));
  const auto counts = [&](std::uint64_t seed) {
    return backend->load(workload, seed)->run({}, Seconds{60}).counts;
  };
  const auto first = counts(1);
  EXPECT_NE(counts(2), first);
  EXPECT_EQ(counts(1), first);
}

TEST(Sim, TheRealSideEvictsTheFakeOnlyWhereItWouldOnHardware) {
  const auto fake_tlb_misses = [](const std::string& text) {
    LoadedSnippet pair(text);
    pair.count({}, Variant::Fake);
    for (int run = 0; run < 3; ++run) pair.count({});
    return *pair.count({0xc1}, Variant::Fake).counts[7];
  };
  EXPECT_LT(fake_tlb_misses(kRandomLoads), 5U);
  EXPECT_GT(fake_tlb_misses("//@ unroll 100\n//@ iterations 10" + kRandomLoads),
            32U);  // of 64 pages
}

TEST(Sim, AnOverflowFreezesEveryCounter) {
  for (const char* chip : {"m1", "m2"}) {
    LoadedSnippet chain("mul x0, x0, x0", {.chip = chip}, Counting::UntilOverflow);
    RunRequest request{.freeze_after = 600};
    request.selection[2] = {0x02};
    chain.run(request);
    const Reading reading = chain.run(request);
    EXPECT_EQ(reading.counts[kCycleCounter], 600U);
    EXPECT_EQ(reading.counts[2], 600U);
    EXPECT_NEAR(static_cast<double>(*reading.counts[kInstructionCounter]), 195, 15);
  }
}

TEST(Sim, RunsWhatLinuxLetsAProcessRun) {
  for (const char* code : {"wfi",
                           "wfe",
                           "yield",
                           "sev",
                           "mrs x0, cntvct_el0",
                           "mrs x0, cntfrq_el0",
                           "mrs x0, ctr_el0",
                           "msr dit, #1",
                           "mrs x0, ssbs",
                           "msr fpcr, xzr",
                           "dc zva, x28",
                           "dc civac, x28",
                           "ic ivau, x28",
                           "pacga x0, x1, x2",
                           "ldraa x0, [x28]",
                           "mrs x0, S3_2_C15_C0_0",
                           "prfm pldl1keep, [x0]",
                           "fadd v0.8h, v1.8h, v2.8h",
                           "fabs v0.8h, v1.8h",
                           "sb"}) {
    EXPECT_EQ(LoadedSnippet(code).rate("inst_all"), 1) << code;
  }
}

TEST(Sim, AScrambledChipShowsNoNameButKeepsItsWidths) {
  const auto backend = open_sim_backend({.scramble = 7});
  EXPECT_EQ(backend->source().chip, "unknown");
  EXPECT_EQ(backend->chip().selector_bits, 8);
  EXPECT_TRUE(EventTable(backend->chip()).events().empty());
}

TEST(Sim, EachSettingMakesAnotherSource) {
  const auto source = [](const BackendOptions& options) {
    return open_sim_backend(options)->source();
  };
  EXPECT_NE(source({.scramble = 7}), source({.scramble = 8}));
  EXPECT_NE(source({.scramble = 7}), source({.chip = "m2", .scramble = 7}));
  EXPECT_NE(source({.noise = 1}), source({}));
}

TEST(Sim, RefusesAnUnknownChipAndANegativeNoise) {
  EXPECT_EQ(failure_of([] { open_sim_backend({.chip = "m9"}); }).kind, ErrorKind::Usage);
  EXPECT_EQ(failure_of([] { open_sim_backend({.noise = -1}); }).kind, ErrorKind::Usage);
}

}  // namespace
}  // namespace m1pmu
