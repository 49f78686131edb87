// Sweeps of random pairs with random settings, in which no claim may be false. The truth comes from
// the simulator's wiring and from runs without noise, and uses none of the code that judges
// a sweep. M1PMU_DRAWS=N or N:FIRST draws N pairs, starting with the seed FIRST.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>

#include "analysis/pairs/event_map.h"
#include "base/text.h"
#include "chip/planner.h"
#include "experiment/sweep/sweep.h"
#include "sim/machine/sim.h"
#include "snippet/input/front_ends.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kPairsASweep = 5;

template <typename T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(choices.size())];
}

struct DrawnPair {
  std::string text;  // without `iterations`
  double expect = 1;
  std::optional<std::uint64_t> iterations;
  std::optional<std::uint64_t> true_iterations;
  int true_runs = 3;  // of each side
  bool ample = true;  // whether a run is long enough that its hits must be found

  FoundSnippet snippet(const std::string& name, std::optional<std::uint64_t> turns) const {
    return {{name, name, text + (turns ? fmt::format("//@ iterations {}\n", *turns) : "")}};
  }
};

std::string draw_instructions(Random& random, std::uint64_t count) {
  std::string code;
  while (count-- > 0) {
    code += pick<const char*>(
        random, {"ldr x3, [x28]", "str x4, [x28, #128]", "ldr q1, [x28, #256]", "add x5, x5, #1",
                 "str q2, [x28, #384]", "ldur x3, [x28, #60]", "ldp x3, x6, [x28]", "nop",
                 "mul x7, x7, x7", "fadd d3, d4, d4", "fmov x8, d4", "b 3f\n3:", "dmb ish",
                 "cmp x4, x4", "udiv x9, x28, x28"});
    code += '\n';
  }
  return code;
}

DrawnPair draw_pair(Random& random) {
  const auto shared_length = pick<std::uint64_t>(random, {0, 0, 0, 1, 3, 60});
  std::string real = draw_instructions(random, pick<std::uint64_t>(random, {1, 1, 1, 3}));
  if (random.below(2) == 0) real = "ldr x3, [x28]\n" + real;
  std::string fake = random.below(2) == 0 ? "nop\n" : draw_instructions(random, 1);
  std::string shared = draw_instructions(random, shared_length);
  auto events = pick<std::uint64_t>(random, {1, 4, 12, 20, 33, 100, 100, 200, 200, 400});
  std::uint64_t period = 1;
  const auto wrap = [&](const std::string& before, const char* after) {
    real = before + real + after;
    fake = before + fake + after;
  };
  const std::uint64_t shape = shared_length > 3 ? 0 : random.below(8);
  if (shared_length > 3) events = std::min<std::uint64_t>(events, 33);
  if (shape == 4) {  // a rare event
    period = pick<std::uint64_t>(random, {3, 7, 7, 20, 20, 50, 150});
    events = std::min(events, 3000 / period);
    wrap(fmt::format("add x1, x1, #1\ncmp x1, #{}\nb.ne 1f\nmov x1, #0\n", period), "1:\n");
  } else if (shape == 5) {  // an inner loop
    events = std::min<std::uint64_t>(events, 100);
    wrap(fmt::format("mov x2, #{}\n1:\n", 2 + random.below(18)), "subs x2, x2, #1\nb.ne 1b\n");
  } else if (shape == 6) {  // a branch that is mispredicted half of the time
    period = 2;
    events = 200;
    shared += "eor x27, x27, x27, lsl #13\neor x27, x27, x27, lsr #7\neor x27, x27, x27, lsl #17\n";
    real = "tbz x27, #0, 1f\n" + real + "1:\n";
    fake = "tbz xzr, #0, 1f\n" + fake + "1:\n";
  }
  const auto unroll = std::min(pick<std::uint64_t>(random, {1, 3, 10, 25}), events);
  // Now and then the user's `expect` is wrong, which gives rates that are no whole multiple.
  const double expect = pick(random, {1.0, 1.0, 1.0, 1.0, 0.8, 1.3}) / static_cast<double>(period);
  DrawnPair pair{fmt::format("//@ expect {}\n//@ unroll {}\n//@ real\n{}{}//@ fake\n{}{}", expect,
                             unroll, shared, real, shared, fake),
                 expect};
  pair.iterations = std::max<std::uint64_t>(events * period / unroll, 1);
  pair.ample = events >= 100;
  if (shape < 2 && shared_length < 3) {  // the sweep chooses the length of a run
    pair.iterations.reset();
    pair.ample = true;
  }
  // The work on wrong paths depends on the length of a run, so the truth is taken at the same
  // length, unless that is too short to show a rate. It also moves between two levels, after a
  // coin flip or when the predictor learns where a short loop ends. The truth then spans as many
  // runs as a sweep takes.
  pair.true_iterations = pair.iterations && events < 20 ? 100 * period / unroll : pair.iterations;
  const bool end_can_be_learnt = pair.true_iterations && *pair.true_iterations <= 32;
  if (shape == 6 || end_can_be_learnt) pair.true_runs = 64;
  return pair;
}

// Events that the drawn code is likely to move, and a few of any kind.
std::vector<Wire> draw_wires(Random& random, const Wiring& wiring) {
  using enum Activity;
  const std::vector<Activity> likely = {RetiredIntegerLoad,    RetiredLoadStore,   RetiredSimdAlu,
                                        LoadUnitUop,           StoreUnitUop,       DataTlbAccess,
                                        MappedLoadStoreUop,    IssuedSimdUop,      Mispredict,
                                        ConditionalMispredict, SchedulerEmptyCycle};
  std::vector<Wire> wires = wiring.wires();
  random.shuffle(wires);
  std::stable_partition(wires.begin() + 2, wires.end(), [&](const Wire& wire) {
    return std::find(likely.begin(), likely.end(), wire.activities.front()) != likely.end();
  });
  wires.resize(7);
  return wires;
}

// The least and the greatest rate of a few runs, in units of the expected rate.
struct TrueRates {
  Interval real;
  Interval fake;

  Interval delta() const { return {real.low - fake.high, real.high - fake.low}; }
};

std::map<EventId, TrueRates> true_rates(const RunContext& quiet, const DrawnPair& pair,
                                        const std::vector<Wire>& wires) {
  std::vector<Event> events;
  events.reserve(wires.size());
  for (const Wire& wire : wires) events.push_back({.id = wire.id, .counters = wire.counters});
  Entry entry;
  SnippetRunner runner(quiet, parse_snippet(pair.snippet("truth", pair.true_iterations).source),
                       entry, Deadline(std::nullopt));
  const double expected = pair.expect * static_cast<double>(runner.workload().repetitions());
  std::map<EventId, TrueRates> truth;
  for (const Pass& pass : plan_passes(events)) {
    const Selection selection = selection_of(pass);
    runner.run({Variant::Empty, selection});
    const Reading harness = runner.run({Variant::Empty, selection});
    for (int run = 0; run < 2 * pair.true_runs; ++run) {
      const bool real = run % 2 == 0;
      const Reading reading = runner.run({real ? Variant::Real : Variant::Fake, selection});
      for (const Counter counter : kProgrammableCounters.list()) {
        if (!selection[counter]) continue;
        const double net = static_cast<double>(reading.counts[counter].value()) -
                           static_cast<double>(harness.counts[counter].value());
        const double rate = std::max(net, 0.0) / expected;
        Interval& range = real ? truth[selection[counter]].real : truth[selection[counter]].fake;
        if (run < 2) range = {rate, rate};
        range = {std::min(range.low, rate), std::max(range.high, rate)};
      }
    }
  }
  return truth;
}

// A true rate this near a threshold may be put on either side of it.
constexpr double kTrueMargin = 0.05;

bool meets_whole(const Interval& rate, double tolerance) {
  return std::max(1.0, std::ceil(rate.low - tolerance)) <= std::min(16.0, rate.high + tolerance);
}

bool is_clearly_whole(const Interval& rate) {
  const double whole = std::clamp(std::round(rate.low), 1.0, 16.0);
  return rate.low >= whole - 0.02 && rate.high <= whole + 0.02;
}

double gap_between(const Interval& a, const Interval& b) {
  return std::max(a.low - b.high, b.low - a.high);
}

bool counts_any(const Wire& wire, const std::vector<Activity>& activities) {
  return std::find(activities.begin(), activities.end(), wire.activities.front()) !=
         activities.end();
}

// A stall is rightly a hit in one sweep, and timing in one whose controls provoke it too.
bool counts_stalls(const Wire& wire) {
  using enum Activity;
  const auto within = [&wire](Activity first, Activity last) {
    return wire.activities.front() >= first && wire.activities.front() <= last;
  };
  return counts_any(wire, {Cycle, MapRewindCycle, OldestMissCycle, OldestMissIdleCycle,
                           DataMissCycle, AtomicWaitCycle, InstructionMissCycle}) ||
         within(MapBubbleCycle, SpeculationBarrierCycle) ||
         within(IssueCycle, SchedulerEmptyCycle) || within(TimerTick, NonIntegerCycle);
}

// What is false in a finding; empty if nothing is.
std::string_view false_part(const Finding& finding, double expect, const Wire& wire,
                            const TrueRates& truth) {
  if (finding.counters && finding.counters != wire.counters) return "counters";
  if (!is_provoked(finding.verdict)) return "";
  if (counts_any(wire, {Activity::Cycle, Activity::ClockedCycle})) return "claim on cycles";
  const bool silent_fake = truth.fake.low < 0.05 + kTrueMargin;
  const bool right =
      finding.verdict == Verdict::Hit ? silent_fake && meets_whole(truth.real, 0.07 + kTrueMargin)
      : finding.verdict == Verdict::Only
          ? silent_fake && truth.real.high > 0.025 && !is_clearly_whole(truth.real)
          : truth.fake.high > 0.025 && meets_whole(truth.delta(), 0.07 + kTrueMargin);
  if (!right) return "verdict";
  const Interval& claimed = finding.delta.interval;
  const double miss = gap_between({claimed.low / expect, claimed.high / expect}, truth.delta());
  return miss > std::max(0.07, 0.03 * truth.real.high) ? "interval" : "";
}

struct RandomSweeps {
  int claims = 0;
  int same_as = 0;
  int true_hits = 0;  // at noise 1
  int found = 0;
  std::vector<std::string> wrong;

  void sweep(std::uint64_t seed) {
    Random random(derive_seed(seed, "sweep"));
    BackendOptions options{.chip = pick<const char*>(random, {"m1", "m2", "m3", "m4"}),
                           .core = pick(random, {CoreType::Performance, CoreType::Efficiency}),
                           .seed = seed};
    if (random.below(4) > 0) options.scramble = seed;
    const std::unique_ptr<Backend> quiet = open_sim_backend(options);
    options.noise = pick(random, {0.0, 1.0, 1.0, 1.0, std::pow(100, random.fraction()),
                                  std::pow(100, random.fraction()), 30 * random.fraction()});
    const std::vector<Wire> wires = draw_wires(random, simulated_wiring(options));
    std::vector<DrawnPair> pairs;
    while (pairs.size() < kPairsASweep) pairs.push_back(draw_pair(random));

    const std::vector<PairResult> results = run(options, wires, pairs);
    const EventTable table(find_chip(quiet->source().chip));
    const std::string where =
        fmt::format("seed {}, {}, noise {:.1f}", seed, *options.chip, options.noise);
    std::vector<std::map<EventId, TrueRates>> truths;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      ASSERT_FALSE(results.at(i).failure) << results[i].failure->describe() << pairs[i].text;
      truths.push_back(true_rates({*quiet, table}, pairs[i], wires));
      for (const Wire& wire : wires) {
        check(where, pairs[i], results[i], wire, truths[i].at(wire.id), options.noise == 1);
      }
    }
    check_same_as(where, results, truths);
  }

  static std::vector<PairResult> run(const BackendOptions& options, const std::vector<Wire>& wires,
                                     const std::vector<DrawnPair>& pairs) {
    IdSet ids;
    for (const Wire& wire : wires) ids.insert(wire.id);
    std::vector<FoundSnippet> snippets;
    snippets.reserve(pairs.size());
    for (const DrawnPair& pair : pairs) {
      snippets.push_back(pair.snippet(fmt::format("pair {}", snippets.size()), pair.iterations));
    }
    const std::unique_ptr<Backend> backend = open_sim_backend(options);
    const EventTable table(find_chip(backend->source().chip));
    const RunContext context{*backend, table};
    Console console(true);
    Batch batch(context, {}, console);
    run_sweep(context, ids, snippets, batch);
    return analyze_pairs(batch.recording());
  }

  void check(const std::string& where, const DrawnPair& pair, const PairResult& result,
             const Wire& wire, const TrueRates& truth, bool at_real_noise) {
    const Finding* finding = result.find(wire.id);
    if (at_real_noise && pair.ample && !counts_stalls(wire) && truth.fake.high < 0.02 &&
        is_clearly_whole(truth.real)) {
      ++true_hits;
      found += finding != nullptr && finding->verdict == Verdict::Hit ? 1 : 0;
    }
    if (finding == nullptr) return;
    claims += is_provoked(finding->verdict) ? 1 : 0;
    const std::string_view part = false_part(*finding, pair.expect, wire, truth);
    if (part.empty()) return;
    wrong.push_back(fmt::format(
        "{}, {}: false {}: {} is {} at {:.3f} ({:.3f}..{:.3f}) against {:.3f} in {} samples of {} "
        "turns; truly {:.3f}..{:.3f} against {:.3f}..{:.3f}",
        where, result.name, part, to_string(wire.original), to_string(finding->verdict),
        finding->real.value / pair.expect, finding->real.interval.low / pair.expect,
        finding->real.interval.high / pair.expect, finding->fake.value / pair.expect,
        finding->samples, pair.iterations.value_or(0), truth.real.low, truth.real.high,
        truth.fake.low, truth.fake.high));
    if (pair.text.size() < 400) wrong.back() += '\n' + pair.text;
  }

  void check_same_as(const std::string& where, const std::vector<PairResult>& results,
                     const std::vector<std::map<EventId, TrueRates>>& truths) {
    const auto differ = [](const Interval& a, const Interval& b) {
      return gap_between(a, b) > std::max(0.05, 0.06 * std::max(a.high, b.high)) + kTrueMargin;
    };
    for (const MappedEvent& mapped : map_events(results)) {
      for (const EventId other : mapped.same_as) {
        if (other < mapped.event) continue;
        ++same_as;
        for (std::size_t i = 0; i < truths.size(); ++i) {
          const TrueRates& a = truths[i].at(mapped.event);
          const TrueRates& b = truths[i].at(other);
          if (!differ(a.real, b.real) && !differ(a.fake, b.fake)) continue;
          wrong.push_back(fmt::format("{}, pair {}: false same as: {} and {}: {} {} against {} {}",
                                      where, i, to_string(mapped.event), to_string(other),
                                      a.real.low, a.fake.low, b.real.low, b.fake.low));
        }
      }
    }
  }
};

TEST(RandomSweeps, MakeNoFalseClaimAndFindTheTrueHitsAtTheNoiseOfRealReadings) {
  const char* setting = std::getenv("M1PMU_DRAWS");
  const std::vector<std::string_view> fields = split(setting != nullptr ? setting : "50", ':');
  const std::uint64_t draws = std::stoul(std::string(fields.at(0)));
  const std::uint64_t first = fields.size() > 1 ? std::stoul(std::string(fields[1])) : 1;
  RandomSweeps sweeps;
  for (std::uint64_t i = 0; i * kPairsASweep < draws; ++i) sweeps.sweep(first + i);

  fmt::print("{} pairs: {} claims, {} same as, {} false; {} of {} true hits found at noise 1\n",
             draws, sweeps.claims, sweeps.same_as, sweeps.wrong.size(), sweeps.found,
             sweeps.true_hits);
  for (const std::string& wrong : sweeps.wrong) ADD_FAILURE() << wrong;
  EXPECT_GT(sweeps.true_hits, 0);
  EXPECT_GE(sweeps.found, 0.99 * sweeps.true_hits);
}

}  // namespace
}  // namespace m1pmu
