// diff between a simulated M1 and a scrambled one. With M1PMU_BLIND_CHIPS=N it sweeps the whole
// library, on N scrambled chips.
#ifdef M1PMU_SIM

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "analysis/compare/diff.h"
#include "analysis/pairs/event_map.h"
#include "experiment/sweep/sweep.h"
#include "sim/machine/sim.h"

namespace m1pmu {
namespace {

Recording recorded_sweep(const BackendOptions& options, const std::vector<FoundSnippet>& pairs) {
  const std::unique_ptr<Backend> backend = open_sim_backend(options);
  const EventTable table(find_chip(backend->source().chip));
  const RunContext context{*backend, table};
  Console console(true);
  Batch batch(context, {}, console);
  run_sweep(context, std::nullopt, pairs, batch);
  return batch.recording();
}

void expect_true_matches(const Diff& diff, const Wiring& wiring,
                         const std::vector<MappedEvent>& map) {
  std::set<EventId> singled_out;
  for (const EventMatch& match : diff.matches) {
    std::vector<EventId> originals;
    for (const EventId id : match.b) originals.push_back(wiring.find(id)->original);
    EXPECT_THAT(originals, testing::UnorderedElementsAreArray(match.a));
    if (!match.ambiguous()) singled_out.insert(match.a.front());
  }
  std::size_t told_apart = 0;
  for (const MappedEvent& mapped : map) {
    if (!mapped.same_as.empty()) continue;
    ++told_apart;
    EXPECT_TRUE(singled_out.contains(mapped.event)) << to_string(mapped.event);
  }
  EXPECT_GT(told_apart, 25U);
  fmt::print("the pairs tell {} events apart; {} matched singly, {} groups\n", told_apart,
             singled_out.size(), diff.matches.size() - singled_out.size());
}

TEST(ScrambledDiff, MatchesEveryEventThatThePairsTellApartAndNoneWrongly) {
  const char* chips = std::getenv("M1PMU_BLIND_CHIPS");
  const std::vector<FoundSnippet> pairs =
      chips != nullptr ? builtin_snippets(BuiltinKind::Pair)
                       : find_snippets({"instructions", "branches", "mispredicts", "atomics"});
  const Recording known = recorded_sweep({}, pairs);
  const std::vector<PairResult> results = analyze_pairs(known);
  for (std::uint64_t chip = 1; chip <= (chips != nullptr ? std::stoul(chips) : 1); ++chip) {
    const BackendOptions options{.seed = chip + 100, .scramble = chip};
    const Diff diff = diff_recordings(known, recorded_sweep(options, pairs));
    EXPECT_FALSE(diff.same_ids);
    expect_true_matches(diff, simulated_wiring(options), map_events(results));
  }
}

}  // namespace
}  // namespace m1pmu

#endif
