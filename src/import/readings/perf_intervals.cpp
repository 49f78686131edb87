#include "import/readings/perf_intervals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace m1pmu {
namespace {

// The lines of one scope in one interval, by event.
using PerfInterval = std::map<std::string, const PerfLine*>;

// The length of each interval, by its end.
std::map<double, double> interval_lengths(const std::vector<PerfLine>& lines) {
  std::map<double, double> lengths;
  for (const PerfLine& line : lines) lengths[*line.time];
  constexpr double kShortest = 1e-9;
  double start = 0;
  for (auto& [end, length] : lengths) length = std::max(end - std::exchange(start, end), kShortest);
  // A paste may start in the middle of a run, which makes its first interval look long. It then
  // gets the length of the second, since only the last interval differs from the rest.
  if (lengths.size() > 2) {
    double& first = lengths.begin()->second;
    if (const double second = std::next(lengths.begin())->second; first > 2 * second)
      first = second;
  }
  return lengths;
}

struct EventSum {
  PerfLine line;
  double printed = 0;  // the sum of the counts, each of which perf scaled up to its interval
  double raw = 0;      // the same, without that scaling
  double counted = 0;  // the seconds of the intervals that have a count
  double running = 0;  // the seconds for which it was on a counter
};

class ScopeSum {
 public:
  explicit ScopeSum(const GatheredCounts& gathered) : gathered_(gathered) {}

  void add(const PerfInterval& interval, double seconds) {
    std::set<std::optional<CoreType>> cores;
    bool awake = false;
    for (const auto& [event, line] : interval) {
      EventSum& sum = sums_.try_emplace(event, EventSum{*line}).first->second;
      const auto& [value, share] = line->count;
      // Perf gives no count and a share of 100% while the program sleeps.
      awake = awake || value || share < 1;
      if (!value) continue;
      cores.insert(gathered_.event(event)->core);
      sum.printed += *value;
      sum.raw += *value * share;
      sum.counted += seconds;
      sum.running += seconds * share;
    }
    for (const std::optional<CoreType>& core : cores) active_[core] += seconds;
    if (awake) awake_ += seconds;
  }

  // Scales each count up to all the intervals in which its type of core counted anything. If the
  // program moved between types, each interval is weighted by the time that it spent on this type.
  void finish(std::vector<PerfLine>& lines) const {
    for (const auto& [event, sum] : sums_) {
      PerfLine& line = lines.emplace_back(sum.line);
      line.count = {};
      if (sum.counted == 0) continue;
      const double active = active_.at(gathered_.event(event)->core);
      const double total = active_.size() > 1 && sum.running > 0
                               ? sum.raw * (active / sum.running)
                               : sum.printed * (active / sum.counted);
      if (total >= 0x1p63) continue;
      line.count = {total == sum.printed ? total : std::round(total), sum.running / awake_};
    }
  }

 private:
  const GatheredCounts& gathered_;
  std::map<std::string, EventSum> sums_;
  // The seconds in which each type of core counted anything.
  std::map<std::optional<CoreType>, double> active_;
  double awake_ = 0;
};

}  // namespace

std::vector<PerfLine> sum_intervals(const std::vector<PerfLine>& lines,
                                    const GatheredCounts& gathered, std::vector<int>& incomplete) {
  const std::map<double, double> lengths = interval_lengths(lines);
  std::map<std::string, std::map<double, PerfInterval>> scopes;
  for (const PerfLine& line : lines) {
    if (gathered.event(line.event) == nullptr) continue;
    // An event that is in two groups has two lines.
    const PerfLine*& kept = scopes[line.scope][*line.time][line.event];
    if (kept == nullptr || (line.count.value && !kept->count.value)) kept = &line;
  }
  std::vector<PerfLine> sums;
  for (const auto& [scope, intervals] : scopes) {
    std::size_t events = 0;
    for (const auto& [time, interval] : intervals) events = std::max(events, interval.size());
    ScopeSum sum(gathered);
    for (const auto& [time, interval] : intervals) {
      const PerfLine& first = *interval.begin()->second;
      if (interval.size() == events || first.of_thread) {
        sum.add(interval, lengths.at(time));
      } else {
        incomplete.push_back(first.number);
      }
    }
    sum.finish(sums);
  }
  std::sort(sums.begin(), sums.end(),
            [](const PerfLine& a, const PerfLine& b) { return a.number < b.number; });
  return sums;
}

}  // namespace m1pmu
