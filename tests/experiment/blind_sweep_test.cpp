// Sweeps of simulated chips whose ids and masks are shuffled, judged against a clean sweep of the
// chip that they were made from. M1PMU_BLIND_CHIPS=N runs many more pairs, on N chips.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "analysis/pairs/pairs.h"
#include "analysis/rates/thresholds.h"
#include "experiment/sweep/id_survey.h"
#include "experiment/sweep/sweep.h"
#include "sim/machine/sim.h"

namespace m1pmu {
namespace {

constexpr const char* kBlindChipsVariable = "M1PMU_BLIND_CHIPS";

bool blind_test_is_full() { return std::getenv(kBlindChipsVariable) != nullptr; }

std::vector<FoundSnippet> blind_pairs() {
  if (blind_test_is_full()) {
    return find_snippets({"instructions", "branches", "mispredicts", "accesses", "atomics",
                          "l1d-load-miss", "l1d-store-miss", "dtlb-miss"});
  }
  return find_snippets({"branch-cond-mispredict", "l1d-store-miss", "int-load", "atomic-failure"});
}

std::vector<PairResult> sweep_simulated(const BackendOptions& options,
                                        const std::vector<FoundSnippet>& pairs) {
  const std::unique_ptr<Backend> backend = open_sim_backend(options);
  const EventTable table(find_chip(backend->source().chip));
  const RunContext context{*backend, table};
  Console console(true);
  Batch batch(context, {}, console);
  run_sweep(context, std::nullopt, pairs, batch);
  return analyze_pairs(batch.recording());
}

struct BlindScore {
  int true_hits = 0;
  int found = 0;
  int unstable = 0;                 // of the true hits
  std::vector<std::string> wrong;   // hits that are not, and counters that are not the event's
  std::vector<std::string> weaker;  // true hits with a verdict other than hit or unstable

  void add(const PairResult& truth, const PairResult& blind, const Wiring& wiring) {
    for (const Wire& wire : wiring.wires()) {
      const Finding* expected = truth.find(wire.original);
      const Finding* got = blind.find(wire.id);
      const bool is_hit = expected != nullptr && expected->verdict == Verdict::Hit;
      const bool claimed = got != nullptr && got->verdict == Verdict::Hit;
      const bool doubted = got != nullptr && got->verdict == Verdict::Unstable;
      const std::string what = fmt::format("{} in {}: {} for {}", to_string(wire.original),
                                           truth.name, describe(got), describe(expected));
      // Work on wrong paths varies without noise too, so either sweep may leave it undecided.
      if (is_hit && doubted && expected->real.interval.width() > kWholeTolerance * truth.expect)
        continue;
      true_hits += is_hit ? 1 : 0;
      found += is_hit && claimed ? 1 : 0;
      unstable += is_hit && doubted ? 1 : 0;
      const bool is_allowed =
          claimed && expected != nullptr && expected->verdict == Verdict::Unstable &&
          std::abs(expected->real.value - got->real.value) <= kWholeTolerance * truth.expect;
      if (claimed && (!(is_hit || is_allowed) || got->counters != wire.counters)) {
        wrong.push_back(what);
      }
      if (is_hit && !claimed && !doubted) weaker.push_back(what);
    }
    for (const Finding& finding : blind.findings) {
      if (wiring.find(finding.event) == nullptr) wrong.push_back(to_string(finding.event));
    }
  }

  static std::string describe(const Finding* finding) {
    if (finding == nullptr) return "silent";
    return fmt::format("{} ({:.3f} in {:.3f}..{:.3f}, {:.3f}; {} samples)",
                       to_string(finding->verdict), finding->real.value, finding->real.interval.low,
                       finding->real.interval.high, finding->fake.value, finding->samples);
  }
};

BlindScore score_blind_sweeps(double noise) {
  const std::uint64_t chips =
      blind_test_is_full() ? std::stoul(std::getenv(kBlindChipsVariable)) : 2;
  const std::vector<FoundSnippet> pairs = blind_pairs();
  const std::vector<PairResult> truth = sweep_simulated({}, pairs);
  BlindScore score;
  for (std::uint64_t chip = 1; chip <= chips; ++chip) {
    const BackendOptions options{.seed = chip, .scramble = chip, .noise = noise};
    const std::vector<PairResult> blind = sweep_simulated(options, pairs);
    const Wiring wiring = simulated_wiring(options);
    for (std::size_t i = 0; i < truth.size(); ++i) score.add(truth[i], blind.at(i), wiring);
  }
  fmt::print("noise {}: {} true hits, {} found, {} unstable, {} weaker, {} wrong\n", noise,
             score.true_hits, score.found, score.unstable, score.weaker.size(), score.wrong.size());
  if (blind_test_is_full()) {
    for (const std::string& what : score.weaker) fmt::print("weaker: {}\n", what);
    for (const std::string& what : score.wrong) fmt::print("wrong: {}\n", what);
  }
  return score;
}

TEST(BlindSweep, FindsTheTrueHitsAndNoFalseOneAtTheNoiseOfRealReadings) {
  const BlindScore score = score_blind_sweeps(1);
  EXPECT_GT(score.true_hits, 30);
  EXPECT_GE(score.found, 0.99 * score.true_hits);
  EXPECT_THAT(score.wrong, testing::IsEmpty());
}

TEST(BlindSweep, TurnsUnstableAndNotWrongAtTenTimesThatNoise) {
  const BlindScore score = score_blind_sweeps(10);
  EXPECT_GT(score.found, score.true_hits / 2);
  EXPECT_LE(static_cast<double>(score.weaker.size()), 0.01 * score.true_hits);
  EXPECT_THAT(score.wrong, testing::IsEmpty());
}

TEST(BlindSweep, TheSurveyOfWideIdsLosesNoEvent) {
  const BackendOptions options{.chip = "m4", .scramble = 3, .noise = 1};
  const std::unique_ptr<Backend> backend = open_sim_backend(options);
  const EventTable table(find_chip(backend->source().chip));
  const RunContext context{*backend, table};
  Console console(true);
  Batch batch(context, {}, console);
  run_sweep(context, std::nullopt, {}, batch);
  const Candidates found = surveyed_candidates(batch.recording().entries.at(0), table);
  const Wiring wiring = simulated_wiring(options);
  for (const Wire& wire : wiring.wires()) {
    // The survey takes no fault. A pair that does finds the event among the ids that it glances at.
    const bool counts_faults = wire.activities == std::vector{Activity::MemoryFault};
    EXPECT_TRUE((counts_faults ? found.glanced : found.screened).contains(wire.id))
        << to_string(wire.original);
  }
}

TEST(BlindSweep, FindsIdsAbove255FromCountsAlone) {
  const std::vector<FoundSnippet> pairs = find_snippets({"l1d-store-miss", "return-mispredict"});
  const BackendOptions options{.chip = "m3", .scramble = 5};
  const std::vector<PairResult> blind = sweep_simulated(options, pairs);
  const EventTable names(find_chip("m3"));
  const Wiring wiring = simulated_wiring(options);

  const auto expect_hit = [&](const PairResult& pair, const char* name) {
    const EventId original = names.resolve(name).id;
    const auto wire = std::find_if(wiring.wires().begin(), wiring.wires().end(),
                                   [&](const Wire& one) { return one.original == original; });
    const Finding* finding = pair.find(wire->id);
    ASSERT_NE(finding, nullptr) << name;
    EXPECT_EQ(finding->verdict, Verdict::Hit) << name;
    EXPECT_EQ(finding->counters, wire->counters) << name;
    EXPECT_LT(pair.runs, 1500U);
  };
  expect_hit(blind.at(0), "L1D_CACHE_MISS_ST");
  expect_hit(blind.at(0), "L1D_CACHE_MISS_ST_NONSPEC");
  expect_hit(blind.at(1), "BRANCH_RET_INDIR_MISPRED_NONSPEC");
}

}  // namespace
}  // namespace m1pmu
