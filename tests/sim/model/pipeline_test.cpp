#include <gtest/gtest.h>

#include "base/random.h"
#include "sim/model/bench.h"

namespace m1pmu {
namespace {

double cycles_of(const std::vector<std::string>& lines, const CoreConfig& config = firestorm()) {
  return Bench(config).rates(lines)[Activity::Cycle];
}

TEST(Pipeline, WidthAndPipesBoundIndependentWork) {
  EXPECT_NEAR(cycles_of({"nop"}), 1.0 / 8, 0.01);
  EXPECT_NEAR(cycles_of({"nop"}, icestorm()), 1.0 / 4, 0.01);
  EXPECT_NEAR(cycles_of({"nop"}, core_named("blizzard")), 1.0 / 5, 0.01);
  EXPECT_NEAR(cycles_of({"add x0, x1, x2"}), 1.0 / 6, 0.01);
  EXPECT_NEAR(cycles_of({"add x0, x1, x2, lsl 1"}), 2.0 / 6, 0.01);
  EXPECT_NEAR(cycles_of({"ldr x0, [x1]"}), 1.0 / 3, 0.01);
  EXPECT_NEAR(cycles_of({"fadd d0, d1, d2"}, icestorm()), 1.0 / 2, 0.01);
}

TEST(Pipeline, LatencyBoundsAChain) {
  EXPECT_NEAR(cycles_of({"fmul d0, d0, d1"}), 4, 0.01);
  EXPECT_NEAR(cycles_of({"umaddl x0, w0, w1, x2"}), 3, 0.01);
  EXPECT_NEAR(cycles_of({"umaddl x0, w1, w2, x0"}), 1, 0.01);
  EXPECT_NEAR(cycles_of({"fmov x0, d0", "fmov d0, x0"}), 10, 0.01);
  EXPECT_NEAR(cycles_of({"ldr x0, [x0]"}), 3, 0.01);
  EXPECT_NEAR(cycles_of({"ldr x0, [x1, x0]"}), 4, 0.01);
}

TEST(Pipeline, AnInstructionOfFourUopsOrMoreStartsANewCycleInTheMapper) {
  EXPECT_NEAR(cycles_of({"ld2 {v4.16b, v5.16b}, [x1]"}), 1, 0.01);
  EXPECT_NEAR(cycles_of({"ld3r {v4.8b, v5.8b, v6.8b}, [x1]"}), 1, 0.01);
  EXPECT_NEAR(cycles_of({"ld2r {v4.8b, v5.8b}, [x1]"}), 0.5, 0.01);
  EXPECT_NEAR(cycles_of({"ld3 {v4.8b, v5.8b, v6.8b}, [x1]"}, icestorm()), 2, 0.01);
}

TEST(Pipeline, MapStallCountsLostCycles) {
  const auto stalled_share = [](const std::string& line) {
    const Bench::Rates rates = Bench(firestorm()).rates({line});
    return rates[Activity::MapStallCycle] / rates[Activity::Cycle];
  };
  EXPECT_NEAR(stalled_share("cls x0, x8"), 0.25, 0.01);  // six of eight slots are used
  EXPECT_NEAR(stalled_share("cls x0, x0"), 0.875, 0.01);
  EXPECT_NEAR(stalled_share("nop"), 0, 0.01);
  EXPECT_NEAR(stalled_share("ld3 {v0.8b, v1.8b, v2.8b}, [x1]"), 0, 0.01);
}

TEST(Pipeline, ACycleThatTheFrontEndPartlyFillsIsNeitherABubbleNorAStall) {
  Bench bench(firestorm());
  const Prepared& jump = bench.prepare("b .");
  const Bench::Rates rates =
      bench.rates(1000, [&] { bench.run(jump, {.target = kBenchCode, .taken = true}); });
  EXPECT_NEAR(rates[Activity::Cycle], 1, 0.01);
  EXPECT_NEAR(rates[Activity::MapBubbleCycle], 0, 0.01);
  EXPECT_NEAR(rates[Activity::MapStallCycle], 0, 0.01);
}

TEST(Pipeline, AnEliminatedMoveTakesNoTimeButKeepsTheChain) {
  const Bench::Rates rates = Bench(firestorm()).rates({"mul x0, x1, x1", "mov x1, x0"});
  EXPECT_NEAR(rates[Activity::Cycle], 3, 0.01);
  EXPECT_EQ(rates[Activity::IssuedUop], 1);
  EXPECT_EQ(rates[Activity::MappedIntegerUop], 2);
}

TEST(Pipeline, AFusedPairIssuesOnceAndRetiresTwice) {
  const Bench::Rates rates =
      Bench(firestorm()).rates({"aese v0.16b, v1.16b", "aesmc v0.16b, v0.16b"});
  EXPECT_NEAR(rates[Activity::Cycle], 3, 0.01);
  EXPECT_EQ(rates[Activity::IssuedUop], 1);
  EXPECT_EQ(rates[Activity::RetiredUop], 2);
}

TEST(Pipeline, FusesThePublishedPairsAndNoOthers) {
  const auto issued = [](const std::string& first, const std::string& second) {
    return Bench(firestorm()).rates({first, second})[Activity::IssuedUop];
  };
  EXPECT_EQ(issued("tst x0, x1", "b.eq ."), 1);
  EXPECT_EQ(issued("sub x0, x1, #1", "cbnz x0, ."), 1);
  EXPECT_EQ(issued("eor w0, w1, w2", "cbz w0, ."), 1);
  EXPECT_EQ(issued("aesd v0.16b, v1.16b", "aesimc v0.16b, v0.16b"), 1);
  EXPECT_EQ(issued("aese v0.16b, v1.16b", "eor v0.16b, v0.16b, v2.16b"), 1);
  EXPECT_EQ(issued("pmull v0.1q, v1.1d, v2.1d", "eor v0.16b, v3.16b, v0.16b"), 1);

  EXPECT_EQ(issued("adcs x0, x1, x2", "b.eq ."), 2);
  EXPECT_EQ(issued("sub x0, x1, #1", "cbnz x1, ."), 2);
  EXPECT_EQ(issued("sub x0, x1, #1", "tbz x0, #3, ."), 2);
  EXPECT_EQ(issued("add x0, x1, x2, lsl 1", "cbz x0, ."), 3);  // the add issues twice
  EXPECT_EQ(issued("aese v0.16b, v1.16b", "aesimc v0.16b, v0.16b"), 2);
  EXPECT_EQ(issued("aese v0.16b, v1.16b", "eor v3.16b, v0.16b, v2.16b"), 2);
  EXPECT_EQ(issued("mul x0, x1, x2", "umulh x3, x1, x2"), 2);
}

TEST(Pipeline, AFusedBranchNeedsOneOfTheTwoBranchPipes) {
  EXPECT_NEAR(cycles_of({"sub x0, x1, #1", "cbnz x0, ."}), 0.5, 0.01);
  EXPECT_NEAR(cycles_of({"cmp x0, x1", "b.eq ."}), 0.5, 0.01);
}

TEST(Pipeline, RemovesTwoConstantsInEachWidthOfInstructionsAndEveryZero) {
  const auto issued = [](const std::vector<std::string>& lines, const CoreConfig& config) {
    return Bench(config).rates(lines)[Activity::IssuedUop];
  };
  EXPECT_EQ(issued({"mov x0, #5"}, firestorm()), 0.75);
  EXPECT_EQ(issued({"mov x0, #5"}, icestorm()), 0.5);
  EXPECT_EQ(issued({"mov x0, #5", "nop", "nop", "nop"}, firestorm()), 0);
  EXPECT_EQ(issued({"mov x0, #0", "mov w1, wzr"}, firestorm()), 0);
}

TEST(Pipeline, HowThePipesAreNumberedMakesNoDifference) {
  const std::vector<std::uint32_t> words =
      words_of({"add x0, x1, x2", "add x1, x3, #1", "adds x2, x4, x5", "mul x3, x0, x6",
                "crc32x w4, w7, x1", "csel x5, x6, x7, eq", "udiv x6, x8, x9", "b.ne .",
                "add x7, x8, x9, lsl 2", "fmov x8, d0", "fadd d0, d1, d2", "fdiv d1, d3, d4"});
  const auto counts = [&](const std::string& pipes) {
    Bench bench(core_named("firestorm", pipes));
    Random random(1);
    for (int step = 0; step < 5000; ++step) {
      bench.run(bench.core.prepare(words[random.below(words.size())]));
    }
    return bench.core.drain();
  };
  EXPECT_EQ(counts(""), counts("pipes flags=i1-3 branch=i1-2 multiply=i4-5 divide=i5 complex=i4 "
                               "from_simd=i3,6 simd_to_integer=v1-2 simd_complex=v1"));
}

TEST(Pipeline, M3HasTheAddersOfM4AndTheMultipliersOfM2) {
  const CoreConfig everest = core_named("everest");
  EXPECT_NEAR(cycles_of({"add x0, x1, x2"}, everest), 1.0 / 8, 0.005);
  EXPECT_NEAR(cycles_of({"adds x0, x1, x2"}, everest), 1.0 / 4, 0.005);
  EXPECT_NEAR(cycles_of({"adc x0, x1, x2"}, everest), 1.0 / 4, 0.005);
  EXPECT_NEAR(cycles_of({"mul x0, x1, x2", "add x3, x1, x2"}, everest), 1.0 / 2, 0.005);
}

TEST(Pipeline, TheOtherStepsOfSha1IssueWhileItsRoundsRun) {
  EXPECT_NEAR(cycles_of({"sha1h s2, s0", "sha1c q0, s3, v4.4s", "sha1su1 v5.4s, v6.4s"}), 4, 0.01);
}

TEST(Pipeline, DivisionTakesLongerForALongerQuotient) {
  Bench bench(icestorm());
  const Prepared& divide = bench.prepare("udiv x0, x0, x1");
  for (const auto& [bits, cycles] : {std::pair{0U, 7}, {31U, 13}, {63U, 21}}) {
    const Outcome outcome{.quotient_bits = bits};
    EXPECT_NEAR(bench.rates(500, [&] { bench.run(divide, outcome); })[Activity::Cycle], cycles,
                0.1);
  }
}

TEST(Pipeline, IsbFlushesAndIsNotABarrier) {
  const Bench::Rates rates = Bench(firestorm()).rates({"isb"});
  EXPECT_EQ(rates[Activity::Cycle], 28);
  EXPECT_EQ(rates[Activity::OtherFlush], 1);
  EXPECT_EQ(rates[Activity::MapRewindCycle], 3);
  EXPECT_EQ(rates[Activity::RetiredUop], 4);
  EXPECT_EQ(rates[Activity::RetiredBarrier], 0);
}

TEST(Pipeline, CountsAnAtomicAsALoadAndByItsOutcome) {
  Bench bench(firestorm());
  const Prepared& cas = bench.prepare("cas x0, x1, [x2]");
  const Bench::Rates succeeding = bench.rates(100, [&] { bench.run(cas); });
  EXPECT_EQ(succeeding[Activity::AtomicSuccess], 1);
  EXPECT_EQ(succeeding[Activity::RetiredIntegerLoad], 1);
  EXPECT_EQ(succeeding[Activity::RetiredIntegerStore], 0);
  const Bench::Rates failing = bench.rates(100, [&] { bench.run(cas, {.succeeded = false}); });
  EXPECT_EQ(failing[Activity::AtomicFailure], 1);
  EXPECT_EQ(failing[Activity::AtomicSuccess], 0);
  EXPECT_EQ(failing[Activity::OtherFlush], 1);
}

TEST(Pipeline, CountsCrossingsOnlyWhereAnAccessCrosses) {
  Bench bench(firestorm());
  const Prepared& load = bench.prepare("ldr x0, [x1]");
  const auto crossings = [&](std::uint64_t offset) {
    const Bench::Rates rates =
        bench.rates(10, [&] { bench.run(load, {.address = kBenchData + offset}); });
    return std::pair{rates[Activity::LineCrossing], rates[Activity::PageCrossing]};
  };
  EXPECT_EQ(crossings(kBenchLine - 9), std::pair(0.0, 0.0));
  EXPECT_EQ(crossings(kBenchLine - 7), std::pair(1.0, 0.0));
  EXPECT_EQ(crossings(kBenchPage - 7), std::pair(1.0, 1.0));
}

TEST(Pipeline, AReturnIsNotCountedAsIndirect) {
  const Bench::Rates rates = Bench(firestorm()).rates({"blr x0", "ret"});
  EXPECT_EQ(rates[Activity::RetiredIndirect], 1);
  EXPECT_EQ(rates[Activity::RetiredReturn], 1);
}

// Code that is all one instruction.
class EndlessCode : public WrongPathSource {
 public:
  explicit EndlessCode(const Prepared& only) : only_(only) {}
  const Prepared* fetch(std::uint64_t /*pc*/) override { return &only_; }
  std::optional<std::uint64_t> address(const MemoryAccess& /*access*/,
                                       std::uint64_t /*pc*/) override {
    return kBenchData + kBenchPage;
  }

 private:
  const Prepared& only_;
};

// A branch that waits for a slow multiply, and is taken when a new core predicts that it is not.
ActivityCounts mispredict_into(const std::string& wrong_line) {
  Bench bench(firestorm());
  EndlessCode code(bench.prepare(wrong_line));
  bench.core.set_wrong_path_source(&code);
  bench.repeat(bench.prepare("mul x0, x0, x0"), 4);
  bench.run(bench.prepare("cbz x0, .+32"), {.target = kBenchCode + 32, .taken = true});
  return bench.core.drain();
}

TEST(WrongPath, LoadsIssueAndMissButNeverRetire) {
  const ActivityCounts counts = mispredict_into("ldr x2, [x3]");
  EXPECT_NEAR(counts[Activity::LoadUnitUop], 3 * 12, 6);
  EXPECT_EQ(counts[Activity::LoadMiss], 1U);
  EXPECT_EQ(counts[Activity::RetiredLoadMiss], 0U);
  EXPECT_EQ(counts[Activity::RetiredLoadStore], 0U);
  EXPECT_EQ(counts[Activity::RetiredInstruction], 5U);
}

TEST(WrongPath, LoadsThatWaitAsLongAsTheBranchHardlyIssue) {
  EXPECT_LE(mispredict_into("ldr x2, [x0]")[Activity::CacheLoad], 3U);
}

TEST(WrongPath, EndsAtABarrier) {
  EXPECT_EQ(mispredict_into("sb")[Activity::IssuedLoadStoreUop], 0U);
}

// A hit, a miss to memory, and a load that depends on the miss.
ActivityCounts miss_frozen_after(std::optional<std::uint64_t> cycles) {
  Bench bench(firestorm());
  const Prepared& load = bench.prepare("ldr x0, [x1, x0]");
  bench.run(load);
  bench.core.drain();
  if (cycles) bench.core.freeze_after(*cycles);
  bench.run(load);
  bench.run(load, {.address = kBenchData + kBenchPage / 2});
  bench.run(load);
  return bench.core.drain();
}

TEST(Freeze, AMissIsAPlateauAsLongAsMemoryTakes) {
  const std::uint64_t latency = firestorm().memory_latency;
  EXPECT_EQ(miss_frozen_after(10)[Activity::LoadUnitUop], 2U);
  EXPECT_EQ(miss_frozen_after(10)[Activity::Cycle], 10U);
  EXPECT_EQ(miss_frozen_after(latency + 5)[Activity::LoadUnitUop], 2U);
  EXPECT_EQ(miss_frozen_after(latency + 5)[Activity::RetiredLoadMiss], 0U);
  EXPECT_EQ(miss_frozen_after(latency + 10)[Activity::LoadUnitUop], 3U);
}

TEST(Freeze, AtTheLastCycleOrLaterLosesNothing) {
  const ActivityCounts whole = miss_frozen_after(std::nullopt);
  EXPECT_EQ(miss_frozen_after(whole[Activity::Cycle]), whole);
  EXPECT_EQ(miss_frozen_after(~std::uint64_t{0}), whole);
  EXPECT_EQ(miss_frozen_after(0), ActivityCounts{});
}

TEST(Pipeline, RunsAnyWordWithAnyOutcome) {
  constexpr unsigned kWords = 30'000;
  for (const CoreConfig& config : {firestorm(), icestorm()}) {
    Core core(config, 1);
    Random random(3);
    for (unsigned index = 0; index < kWords; ++index) {
      core.execute(core.prepare(static_cast<std::uint32_t>(random.next())),
                   {.pc = random.next(),
                    .address = index % 8 == 0 ? -random.below(64) : random.next(),
                    .target = random.next(),
                    .taken = random.below(2) == 0,
                    .succeeded = random.below(2) == 0,
                    .quotient_bits = static_cast<unsigned>(random.below(100))});
    }
    const ActivityCounts counts = core.drain();
    EXPECT_EQ(counts[Activity::RetiredInstruction], kWords);
    EXPECT_LE(counts[Activity::MapStallCycle] + counts[Activity::MapBubbleCycle],
              counts[Activity::Cycle]);
    EXPECT_LE(counts[Activity::ClockedCycle], counts[Activity::Cycle]);
  }
}

}  // namespace
}  // namespace m1pmu
