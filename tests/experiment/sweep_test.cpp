// Sweeps of a simulated chip whose readings are tampered with on their way out.

#include "experiment/sweep/sweep.h"

#include <gmock/gmock.h>

#include "analysis/pairs/conflicts.h"
#include "backend/options.h"
#include "support/errors.h"
#include "tampered_backend.h"

namespace m1pmu {
namespace {

constexpr EventId kIntegerLoads{0x95};
constexpr EventId kLoadUops{0xa6};

PairResult sweep_tampered_loads(Tamper tamper, bool chooses_counters = true) {
  TamperedBackend backend(std::move(tamper), chooses_counters);
  const EventTable table(backend.chip());
  const RunContext context{backend, table};
  Console console(true);
  Batch batch(context, {}, console);
  run_sweep(context, resolve_ids(table, "cycles,0x90-0xa7"), find_snippets({"int-load"}), batch);
  return analyze_pairs(batch.recording()).at(0);
}

bool is_real_load_on(const RunRequest& request, const Reading& reading, Counter counter) {
  return request.variant == Variant::Real && request.selection[counter] == kIntegerLoads &&
         reading.counts[7] > 100U;
}

TEST(Sweep, IsNotFooledByASpikeOnACounterOutsideTheMask) {
  // Once for the control that loads, and once for the pair.
  bool spiked_last = false;
  int spikes = 0;
  const PairResult result = sweep_tampered_loads([&](const RunRequest& request, Reading& reading) {
    if (request.selection[9] == EventId{0x94}) spiked_last = false;
    if (!is_real_load_on(request, reading, 9) || std::exchange(spiked_last, true)) return;
    reading.counts[9] = 7000;
    ++spikes;
  });
  EXPECT_EQ(spikes, 2);
  const Finding& finding = *result.find(kIntegerLoads);
  EXPECT_EQ(finding.verdict, Verdict::Hit);
  EXPECT_EQ(to_string(finding.counters.value()), "5-7");
  EXPECT_TRUE(finding.disagreement.empty());
}

TEST(Sweep, IsNotFooledByTwoSpikesInTheShareOfTheHarness) {
  int empty_runs = 0;
  const PairResult result = sweep_tampered_loads([&](const RunRequest& request, Reading& reading) {
    if (request.selection[9] == EventId{0x94}) empty_runs = 0;  // a new snippet is being screened
    const auto* place = std::find(request.selection.begin(), request.selection.end(), kLoadUops);
    if (request.variant != Variant::Empty || place == request.selection.end()) return;
    if (++empty_runs <= 2) reading.counts[place - request.selection.begin()] = 7000;
  });
  ASSERT_NE(result.find(kLoadUops), nullptr);
  EXPECT_EQ(result.find(kLoadUops)->verdict, Verdict::Hit);
}

TEST(Sweep, ReportsCountersThatKeepDisagreeingAndGoesByTheOthers) {
  const PairResult result = sweep_tampered_loads([](const RunRequest& request, Reading& reading) {
    if (request.selection[2] == kLoadUops) *reading.counts[2] /= 2;
  });
  const Finding& finding = *result.find(kLoadUops);
  EXPECT_NEAR(finding.real.value, 1, 0.01);
  EXPECT_NEAR(finding.disagreement.at(0).rate, 0.5, 0.01);
  const std::vector<Conflict> conflicts = find_conflicts({&result, 1}, EventTable(unknown_chip()));
  EXPECT_EQ(conflicts.at(0).kind, ConflictKind::Counters);
}

TEST(Sweep, RunsOneIdAtATimeAndNamesNoCounterWhereTheBackendPicksThem) {
  std::ptrdiff_t most_ids = 0;
  const PairResult result = sweep_tampered_loads(
      [&](const RunRequest& request, Reading&) {
        const Selection& ids = request.selection;
        most_ids =
            std::max(most_ids, kCounterCount - std::count(ids.begin(), ids.end(), EventId{}));
      },
      false);
  EXPECT_EQ(most_ids, 1);
  EXPECT_EQ(result.find(kLoadUops)->verdict, Verdict::Hit);
  EXPECT_FALSE(result.find(kLoadUops)->counters);
}

TEST(Sweep, DoesNotCallAnIdSilentThatWasNotCounted) {
  const PairResult result = sweep_tampered_loads([](const RunRequest& request, Reading& reading) {
    if (request.selection[2] == kIntegerLoads) reading.counts = {};
  });
  EXPECT_FALSE(result.measured.contains(kIntegerLoads));
  EXPECT_TRUE(result.measured.contains(kLoadUops));
}

TEST(Sweep, TakesNamesIdsAndRangesAndRefusesTheRest) {
  const EventTable table(find_chip("m1"));
  EXPECT_EQ(to_string(resolve_ids(table, "inst_int_ld, r96-r97,cycles")), "0x02,0x95-0x97");
  for (const char* list : {"0x9f-0x80", "0x01-0x5b3", "inst_int_lod", ","}) {
    EXPECT_EQ(failure_of([&] { resolve_ids(table, list); }).kind, ErrorKind::Usage) << list;
  }
}

TEST(Sweep, DropsCountsAndRetakesARunWhoseCounterSomeoneReset) {
  std::uint64_t runs = 0;
  std::uint64_t spoilt = 0;
  const PairResult result = sweep_tampered_loads([&](const RunRequest& request, Reading& reading) {
    const bool reads_loads =
        std::count(request.selection.begin(), request.selection.end(), kIntegerLoads) > 0;
    if (!reads_loads || ++runs % 2 == 0) return;
    reading.counts.fill(0);
    reading.disturbed = true;
    spoilt += request.variant == Variant::Real ? 1 : 0;
  });
  EXPECT_GE(spoilt, 9U);
  EXPECT_GE(result.dropped, spoilt);
  EXPECT_EQ(result.find(kIntegerLoads)->verdict, Verdict::Hit);
  EXPECT_EQ(result.find(kIntegerLoads)->real.interval.low, 1);
}

}  // namespace
}  // namespace m1pmu
