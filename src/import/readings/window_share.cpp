#include "import/readings/window_share.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/rates/agreement.h"
#include "analysis/rates/statistics.h"
#include "import/readings/m1_readings.h"

namespace m1pmu {
namespace {

// What the readings would count for a test of no instructions.
constexpr double kWindowUops = 4;
constexpr double kWindowCycles = 30;
constexpr double kWindowInstructions = 1;

// "Nearly all" tests leave out this share.
constexpr double kFewTests = 0.05;

struct LooplessTest {
  double repetitions;
  std::map<EventId, double> medians;

  double count(EventId event) const {
    const auto found = medians.find(event);
    return found == medians.end() ? 0 : found->second;
  }
};

// The count that nearly all the tests reach. Not quantile(): among few tests, it would mix in the
// count of one that raises the event.
double floor_of(EventId event, const std::vector<const LooplessTest*>& tests) {
  std::vector<double> counts;
  counts.reserve(tests.size());
  for (const LooplessTest* test : tests) counts.push_back(test->count(event));
  const auto few = static_cast<std::ptrdiff_t>(kFewTests * static_cast<double>(counts.size()));
  std::nth_element(counts.begin(), counts.begin() + few, counts.end());
  return counts[few];
}

class WindowEvidence {
 public:
  explicit WindowEvidence(const std::vector<LooplessTest>& tests) {
    for (const LooplessTest& test : tests) {
      all_.push_back(&test);
      by_length_[std::lround(test.count(kM1Instructions) / test.repetitions)].push_back(&test);
    }
    quickest_ = all_;
    std::stable_sort(quickest_.begin(), quickest_.end(),
                     [](auto* a, auto* b) { return a->count(kM1Cycles) < b->count(kM1Cycles); });
    quickest_.resize(std::lround(std::ceil(kFewTests * static_cast<double>(all_.size()))));
  }

  double share_of(EventId event) const {
    if (event == kM1RetiredUops) return kWindowUops;
    if (event == kM1Instructions) return kWindowInstructions;
    if (is_a_cycle_count(event)) return kWindowCycles;
    // A floor of this many counts a repetition comes from the code, not from the window.
    constexpr double kLargestShare = 0.1;
    const double floor = floor_of(event, all_);
    if (floor >= kLargestShare * all_.front()->repetitions) return 0;
    return std::max(0.0, floor - share_of_shortest_code(event, floor));
  }

 private:
  // Only in the quickest tests is the window a large enough part of the cycles to show.
  bool is_a_cycle_count(EventId event) const {
    const auto others = std::count_if(quickest_.begin(), quickest_.end(), [&](const auto* test) {
      return !follows_cycles(test->count(event), test->count(kM1Cycles));
    });
    return static_cast<double>(others) <= kFewTests * static_cast<double>(quickest_.size());
  }

  // If the floor rises with each added instruction, as it does for fetches, then even the shortest
  // code causes a part of it.
  double share_of_shortest_code(EventId event, double floor) const {
    const long shortest = by_length_.begin()->first;
    std::vector<double> slopes;
    for (const auto& [length, tests] : by_length_) {
      if (length == shortest) continue;
      slopes.push_back((floor_of(event, tests) - floor) / static_cast<double>(length - shortest));
    }
    return std::max(0.0, quantile(slopes, 0)) * static_cast<double>(shortest);
  }

  std::vector<const LooplessTest*> all_;
  std::vector<const LooplessTest*> quickest_;
  std::map<long, std::vector<const LooplessTest*>> by_length_;  // in instructions
};

}  // namespace

Counts learn_window_share(const Recording& pages) {
  std::vector<LooplessTest> tests;
  IdSet swept;
  IdSet counted;
  for (const Entry& entry : pages.entries) {
    for (const Measurement& test : entry.measurements) {
      if (!test.loop.empty()) continue;
      swept.insert(test.counts.swept);
      tests.push_back({test.repetitions, {}});
      for (const Series& one : test.counts.series) {
        counted.insert(one.event);
        tests.back().medians[one.event] = median({one.samples.begin(), one.samples.end()});
      }
    }
  }
  for (const EventId always : {kM1RetiredUops, kM1Cycles, kM1Instructions}) counted.insert(always);

  Counts window;
  const WindowEvidence evidence(tests);
  for (const EventId event : counted.intersection(swept).list()) {
    const auto share = static_cast<std::uint64_t>(std::llround(evidence.share_of(event)));
    window.series.push_back({event, std::nullopt, {share}});
  }
  settle_imported_counts(window);
  return window;
}

}  // namespace m1pmu
