#include "analysis/instructions/pipe_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace m1pmu {
namespace {

// More than any core has. They bound the search that a damaged recording can cause.
constexpr int kMostPipes = 22;
constexpr std::size_t kMostCandidates = 32;
// How far from a whole number a count of pipes may be.
constexpr double kPipeSlack = 0.35;

// How many pipes a candidate has in common with one set.
struct Overlap {
  PipeSet with;
  int shared;
};

// A set of `width` pipes with these overlaps, which takes new pipes from `next` on.
std::optional<PipeSet> set_with(const std::vector<Overlap>& overlaps, int width, int next) {
  PipeSet possible = 0;
  for (const Overlap& one : overlaps) possible |= one.shared > 0 ? one.with : 0;
  // This steps through the subsets of `possible`.
  for (PipeSet old = 0;; old = (old - possible) & possible) {
    const int added = width - std::popcount(old);
    const bool fits = added >= 0 && next + added <= kMostPipes &&
                      std::ranges::all_of(overlaps, [&](const Overlap& one) {
                        return std::popcount(old & one.with) == one.shared;
                      });
    if (fits) return old | ((PipeSet{1} << added) - 1) << next;
    if (old == possible) return std::nullopt;
  }
}

// Numbers the pipes in the Gray code of their blockers, which keeps most sets in one piece.
void renumber_pipes(std::vector<Blocker>& blockers, int pipes) {
  std::vector<std::pair<std::uint64_t, int>> order;
  order.reserve(pipes);
  for (int pipe = 0; pipe < pipes; ++pipe) {
    std::uint64_t key = 0;
    for (const Blocker& one : blockers) key = key << 1 | ((key ^ one.pipes >> pipe) & 1);
    order.emplace_back(~key, pipe);
  }
  std::sort(order.begin(), order.end());
  for (Blocker& one : blockers) {
    PipeSet renumbered = 0;
    for (int place = 0; place < pipes; ++place) {
      renumbered |= (one.pipes >> order[place].second & 1) << place;
    }
    one.pipes = renumbered;
  }
}

class LayoutSearch {
 public:
  explicit LayoutSearch(const TimeMix& time) : time_(time) {}

  PipeLayout run(const std::vector<std::string>& names) {
    const std::optional<Blocker> probe = time_alone(std::string(kFrontEndProbe));
    if (!probe) return std::move(layout_);
    layout_.front_end = 1 / probe->cycles;

    std::vector<Blocker> candidates;
    for (const std::string& name : names) {
      std::optional<Blocker> candidate = time_alone(name);
      if (candidate && find_width(*candidate)) candidates.push_back(std::move(*candidate));
    }
    // A narrow set is most often a part of a wide one, which then rules out the sets beside it.
    std::ranges::stable_sort(candidates, std::greater(), &Blocker::width);
    for (const Blocker& candidate : candidates) place(candidate);

    std::ranges::sort(layout_.blockers, {}, [&](const Blocker& one) {
      return std::ranges::find(names, one.name) - names.begin();
    });
    renumber_pipes(layout_.blockers, pipes_);
    doubt_what_was_taken_apart();
    return std::move(layout_);
  }

 private:
  void leave_out(const std::string& name, std::string_view why) {
    layout_.doubts.push_back(fmt::format("{} is no blocker: {}.", name, why));
  }

  void doubt_what_was_taken_apart() {
    std::vector<std::string> pairs;
    for (const auto& [wide, narrow] : taken_apart_) {
      const auto kept = std::ranges::find(layout_.blockers, narrow, &Blocker::name);
      if (kept == layout_.blockers.end() || !layout_.is_outermost(*kept)) continue;
      pairs.push_back(fmt::format("{} and {}", wide, narrow));
    }
    if (pairs.empty()) return;
    layout_.doubts.push_back(fmt::format(
        "Taken to share no pipe, since they fill the front end: {}.", fmt::join(pairs, "; ")));
  }

  std::optional<Blocker> time_alone(const std::string& name) {
    constexpr unsigned kCopies = 24;
    const std::optional<MixTiming> timing = time_({.blocker = name, .blocker_copies = kCopies});
    if (timing && timing->cycles) {
      return Blocker{.name = name,
                     .cycles = *timing->cycles / timing->mix.blocker_copies,
                     .test = timing->test};
    }
    leave_out(name, "it could not be timed");
    return std::nullopt;
  }

  // An instruction that takes a cycle or more is taken to have one pipe.
  bool find_width(Blocker& candidate) {
    const double width = std::max(1.0, 1 / candidate.cycles);
    // A loop, or uops that are shared out badly, can only slow it: a real Icestorm runs 2.76
    // compares a cycle on three pipes.
    constexpr double kLeastUse = 0.88;
    constexpr double kTimingError = 0.15;
    const double whole = std::ceil(width - kTimingError);
    if (width > std::min<double>(layout_.front_end, kMostPipes) - kPipeSlack) {
      leave_out(candidate.name, "it runs as fast as the front end");
    } else if (width < kLeastUse * whole) {
      leave_out(candidate.name, fmt::format("{:.1f} run in a cycle", width));
    } else {
      candidate.width = static_cast<int>(whole);
    }
    return candidate.width > 0;
  }

  // Each side gets work for the same time, so the mix keeps every pipe of both full.
  std::optional<int> shared_pipes(const Blocker& a, const Blocker& b) {
    const double span = 2 * std::max({a.cycles, b.cycles, 1.0});
    const auto copies = [&](const Blocker& one) {
      return static_cast<unsigned>(std::lround(span / one.cycles));
    };
    const std::optional<MixTiming> timing = time_({a.name, copies(a), b.name, copies(b)});
    if (!timing || !timing->cycles) return std::nullopt;
    const Mix& mix = timing->mix;
    const double work = mix.copies * a.cycles * a.width + mix.blocker_copies * b.cycles * b.width;
    const double shared = a.width + b.width - work / *timing->cycles;
    if (shared < kPipeSlack) return 0;
    // A mix seldom quite reaches the front end's width, and one pipe fewer is a whole one below it.
    const double front_end = std::round(layout_.front_end);
    const int both = a.width + b.width;
    if (both >= front_end && (mix.copies + mix.blocker_copies) / *timing->cycles >
                                 front_end - std::min(0.9, 0.15 * front_end)) {
      if (both > front_end) taken_apart_.emplace_back(b.name, a.name);
      return 0;
    }
    // Uops that are shared out badly run slower still, but no more pipes can be shared than this.
    const int most = std::min(a.width, b.width);
    if (shared > most) return most;
    if (std::abs(shared - std::round(shared)) > kPipeSlack) return std::nullopt;
    return static_cast<int>(std::lround(shared));
  }

  void place(Blocker candidate) {
    std::vector<Overlap> overlaps;
    PipeSet ruled_out = 0;
    for (const Blocker& placed : layout_.blockers) {
      if ((placed.pipes & ~ruled_out) == 0) continue;
      const std::optional<int> shared = shared_pipes(candidate, placed);
      if (!shared) {
        return leave_out(candidate.name,
                         fmt::format("the pipes that it shares with {} are unclear", placed.name));
      }
      if (*shared == placed.width && *shared == candidate.width) return;
      overlaps.push_back({placed.pipes, *shared});
      if (*shared == 0) ruled_out |= placed.pipes;
      if (*shared == candidate.width) ruled_out |= ~placed.pipes;
    }
    const std::optional<PipeSet> pipes = set_with(overlaps, candidate.width, pipes_);
    if (!pipes) return leave_out(candidate.name, "no set of pipes fits its timings");
    candidate.pipes = *pipes;
    pipes_ = std::max(pipes_, static_cast<int>(std::bit_width(*pipes)));
    layout_.blockers.push_back(std::move(candidate));
  }

  const TimeMix& time_;
  PipeLayout layout_;
  int pipes_ = 0;
  std::vector<std::pair<std::string, std::string>> taken_apart_;  // the wider blocker first
};

}  // namespace

bool PipeLayout::is_outermost(const Blocker& blocker) const {
  return std::ranges::none_of(blockers,
                              [&](const Blocker& other) { return blocker.is_part_of(other); });
}

PipeLayout find_pipe_layout(const std::vector<std::string>& candidates, const TimeMix& time) {
  return LayoutSearch(time).run(candidates);
}

PipeLayout recorded_pipe_layout(const Entry& blockers) {
  std::vector<std::string> candidates;
  for (const Measurement& test : blockers.measurements) {
    if (!test.is(TestRole::Mix)) continue;
    const Mix& mix = test.purpose->mix;
    if (mix.copies != 0 || mix.blocker == kFrontEndProbe) continue;
    if (candidates.size() < kMostCandidates) candidates.push_back(mix.blocker);
  }
  return find_pipe_layout(candidates, recorded_mixes(blockers));
}

}  // namespace m1pmu
