#include "analysis/instructions/pipe_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/instructions/blockers.h"
#include "analysis/instructions/placements.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// How far from a whole number a count of pipes may be.
constexpr double kPipeSlack = 0.35;

std::optional<int> whole_pipes(double pipes) {
  if (pipes < 1 - kPipeSlack || pipes > kMostPipes) return std::nullopt;
  if (std::abs(pipes - std::round(pipes)) > kPipeSlack) return std::nullopt;
  return static_cast<int>(std::lround(pipes));
}

struct TimedCandidate : Blocker {
  const BlockerCandidate* kind = nullptr;

  bool is_integer() const { return kind->unit == BlockerCandidate::Unit::Integer; }
};

// What a mix says of the pipes that two blockers share.
struct Overlap {
  SharedRange shared;
  bool fills_front_end = false;  // if so, they may share fewer pipes than the time suggests
};

class LayoutSearch {
 public:
  explicit LayoutSearch(const TimeMix& time) : time_(time) {}

  PipeLayout run() {
    const std::optional<Blocker> probe = time_alone(kFrontEndProbe);
    if (!probe) return std::move(layout_);
    layout_.front_end = 1 / probe->cycles;

    std::vector<TimedCandidate> candidates;
    for (const BlockerCandidate& kind : blocker_candidates()) {
      std::optional<Blocker> timed = time_alone(kind.text);
      if (timed && find_width(*timed, kind)) candidates.push_back({std::move(*timed), &kind});
    }
    // Place the widest sets first. A narrow set usually lies inside a wide one, and that one mix
    // then shows that it shares nothing with the sets outside it.
    std::ranges::stable_sort(candidates, std::greater(), &Blocker::width);
    for (const TimedCandidate& candidate : candidates) place(candidate);
    number_pipes();
    doubt_what_was_taken_apart();
    return std::move(layout_);
  }

 private:
  void leave_out(const std::string& name, std::string_view why) {
    layout_.doubts.push_back(fmt::format("{} is no blocker: {}.", name, why));
  }

  void number_pipes() {
    for (std::size_t i = 0; i < placed_.size(); ++i) placed_[i].pipes = numberings_.front()[i];
    std::ranges::sort(placed_, {}, &TimedCandidate::kind);
    layout_.blockers.assign(placed_.begin(), placed_.end());
    PipeNumbering sets;
    for (const Blocker& one : placed_) sets.push_back(one.pipes);
    sets = in_gray_code(sets);
    for (std::size_t i = 0; i < sets.size(); ++i) layout_.blockers[i].pipes = sets[i];
    if (numberings_.size() > 1) {
      layout_.doubts.emplace_back(
          "The pipes that three blockers have in common are not settled, though those of any two "
          "are.");
    }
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

  const std::optional<MixTiming>& time_once(const Mix& mix) {
    const auto [known, is_new] = timings_.try_emplace({mix.subject, mix.blocker});
    if (is_new) known->second = time_(mix);
    return known->second;
  }

  std::optional<Blocker> time_alone(std::string_view text) {
    constexpr unsigned kCopies = 24;
    const std::string name = blocker_name(text);
    const std::optional<MixTiming>& timing =
        time_once({.blocker = name, .blocker_copies = kCopies});
    if (!timing) return std::nullopt;
    if (!timing->cycles) {
      leave_out(name, "it could not be timed");
      return std::nullopt;
    }
    return Blocker{
        .name = name, .cycles = *timing->cycles / timing->mix.blocker_copies, .test = timing->test};
  }

  // Mixes two blockers in numbers that would each take the same time alone, so that the mix keeps
  // every pipe of both full.
  std::optional<MixTiming> time_together(const Blocker& a, const Blocker& b) {
    // The cap is for a damaged recording, which may have any time.
    constexpr double kMostCopies = 1000;
    const double span = 4 * std::max({a.cycles, b.cycles, 1.0});
    const auto copies = [&](const Blocker& one) {
      return static_cast<unsigned>(std::lround(std::min(span / one.cycles, kMostCopies)));
    };
    const std::optional<MixTiming>& timing = time_once({a.name, copies(a), b.name, copies(b)});
    return timing && timing->cycles ? timing : std::nullopt;
  }

  // Returns kDoubleBlocker with its width, if `quick` runs on the same pipes. The test is that each
  // copy of `quick` adds one cycle divided by that width.
  std::optional<Blocker> double_blocker_around(const Blocker& quick) {
    constexpr unsigned kCopies = 12;
    std::optional<Blocker> twice = time_alone(kDoubleBlocker);
    if (!twice) return std::nullopt;
    const std::optional<MixTiming>& timing = time_once({quick.name, kCopies, twice->name, kCopies});
    if (!timing || !timing->cycles) return std::nullopt;
    const double added = *timing->cycles - timing->mix.blocker_copies * twice->cycles;
    const std::optional<int> width = whole_pipes(timing->mix.copies / added);
    if (!width || whole_pipes(2 / twice->cycles) != width) return std::nullopt;
    twice->width = *width;
    return twice;
  }

  // An instruction that takes a cycle or more is taken to have one pipe.
  bool find_width(Blocker& candidate, const BlockerCandidate& kind) {
    const double width = std::max(1.0, 1 / candidate.cycles);
    // A candidate must reach this fraction of a whole number of pipes. It can fall short because of
    // the loop, or because the core spreads uops unevenly: a real Icestorm runs 2.76 compares a
    // cycle on three pipes.
    constexpr double kLeastUse = 0.88;
    constexpr double kTimingError = 0.15;
    // A blocker that takes more than this fraction of the front end's slots leaves too few for the
    // form under test.
    constexpr double kMostSlots = 0.85;
    const double whole = std::ceil(width - kTimingError);
    const bool too_quick = width > std::min<double>(layout_.front_end, kMostPipes) - kPipeSlack;
    if (kind.unit == BlockerCandidate::Unit::Integer && width > kMostSlots * layout_.front_end) {
      const std::optional<Blocker> twice = double_blocker_around(candidate);
      if (twice && (too_quick ? twice->width >= whole : twice->width == whole)) {
        same_pipes_[candidate.name] = twice->name;
        candidate = *twice;
        return true;
      }
    }
    if (too_quick) {
      leave_out(candidate.name, "it runs as fast as the front end");
    } else if (width < kLeastUse * whole) {
      leave_out(candidate.name, fmt::format("{:.1f} run in a cycle", width));
    } else {
      candidate.width = static_cast<int>(whole);
    }
    return candidate.width > 0;
  }

  // Corrects the width of a candidate such as a divide. One that holds each of two pipes for two
  // cycles has the same throughput as one with a single pipe, but it takes twice as much time from
  // the blocker `around`, whose pipes include its own.
  void widen(Blocker& candidate, const Blocker& around) {
    const std::optional<MixTiming> timing = time_together(candidate, around);
    if (!timing) return;
    const double held = confined_cycles(timing->mix, timing->cycles.value(), around);
    const int width = whole_pipes(held / candidate.cycles).value_or(0);
    if (width > candidate.width && width <= around.width) candidate.width = width;
  }

  std::optional<Overlap> overlap_of(const Blocker& a, const Blocker& b) {
    const std::optional<MixTiming> timing = time_together(a, b);
    if (!timing) return std::nullopt;
    const Mix& mix = timing->mix;
    const double cycles = timing->cycles.value();
    const double work = mix.copies * a.cycles * a.width + mix.blocker_copies * b.cycles * b.width;
    // This is an upper bound on the shared pipes, since uneven use of the pipes also slows the mix.
    const double shared =
        std::clamp<double>(a.width + b.width - work / cycles, 0, std::min(a.width, b.width));
    const int below = static_cast<int>(shared);
    const int nearest = static_cast<int>(std::lround(shared));
    // The mix is limited by the front end if it runs within one instruction a cycle of its width.
    // It seldom reaches the width exactly, but a limit of the pipes would be a whole one lower.
    const double front_end = std::round(layout_.front_end);
    const double rate = (mix.copies + mix.blocker_copies) / cycles;
    if (std::round(1 / a.cycles + 1 / b.cycles) >= front_end &&
        rate > front_end - std::min(0.9, 0.15 * front_end)) {
      constexpr double kTimingError = 0.1;
      return Overlap{{0, static_cast<int>(shared + kTimingError)}, true};
    }
    if (std::abs(shared - nearest) > kPipeSlack) return Overlap{{below, below + 1}};
    return Overlap{{nearest, nearest}};
  }

  // If two integer blockers fill the front end, their overlap is hidden. So the mix is tried again
  // with kDoubleBlocker in place of the wider one.
  std::optional<Overlap> closest_overlap_of(const TimedCandidate& narrow,
                                            const TimedCandidate& wide) {
    const std::optional<Overlap> overlap = overlap_of(narrow, wide);
    if (!overlap || !overlap->fills_front_end || overlap->shared.is_exact() ||
        !narrow.is_integer() || !wide.is_integer()) {
      return overlap;
    }
    const std::optional<Blocker> twice = double_blocker_around(wide);
    return twice && twice->width == wide.width ? overlap_of(narrow, *twice) : overlap;
  }

  // The order in which to compare a candidate with the placed blockers: those that it is `like`,
  // then the rest of its unit, then the others.
  std::vector<std::size_t> likeliest_first(const TimedCandidate& candidate) const {
    std::vector<std::string> like;
    for (const std::string_view word : split_words(candidate.kind->like)) {
      std::string& name = like.emplace_back(word);
      while (same_pipes_.contains(name)) name = same_pipes_.at(name);
    }
    std::vector<std::size_t> order(placed_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
      const TimedCandidate& other = placed_[index];
      return std::pair(std::ranges::find(like, other.name) - like.begin(),
                       other.kind->unit != candidate.kind->unit);
    });
    return order;
  }

  void place(TimedCandidate candidate) {
    if (std::ranges::count(placed_, candidate.name, &Blocker::name) > 0) return;
    const std::vector<std::size_t> order = likeliest_first(candidate);
    if (candidate.kind->iterates && !order.empty()) widen(candidate, placed_[order.front()]);

    Placements places(numberings_, candidate.width);
    std::vector<std::size_t> hidden;  // blockers whose overlap a full front end hides
    for (const std::size_t other : order) {
      if (places.empty() || places.shared_with(other).is_exact()) continue;
      const std::optional<Overlap> overlap = closest_overlap_of(candidate, placed_[other]);
      if (!overlap) continue;
      places.keep(other, overlap->shared);
      if (overlap->fills_front_end) hidden.push_back(other);
    }
    if (places.empty()) return leave_out(candidate.name, "no set of pipes fits its timings");
    for (const std::size_t other : hidden) {
      const SharedRange open = places.shared_with(other);
      if (open.is_exact() || open.least > 0) continue;
      places.keep(other, {0, 0});
      taken_apart_.emplace_back(placed_[other].name, candidate.name);
    }
    for (const std::size_t other : order) {
      const Blocker& placed = placed_[other];
      const SharedRange shared = places.shared_with(other);
      if (!shared.is_exact()) {
        return leave_out(candidate.name,
                         fmt::format("the pipes that it shares with {} are unclear", placed.name));
      }
      if (shared.least == placed.width && shared.least == candidate.width) {
        same_pipes_[candidate.name] = placed.name;
        return;
      }
    }
    numberings_ = places.numberings();
    placed_.push_back(std::move(candidate));
  }

  const TimeMix& time_;
  std::map<std::pair<std::string, std::string>, std::optional<MixTiming>> timings_;
  PipeLayout layout_;
  std::vector<TimedCandidate> placed_;
  std::vector<PipeNumbering> numberings_{1};       // each has a set for each of placed_
  std::map<std::string, std::string> same_pipes_;  // the blocker that stands for a candidate
  std::vector<std::pair<std::string, std::string>> taken_apart_;  // the wider blocker first
};

}  // namespace

bool PipeLayout::is_outermost(const Blocker& blocker) const {
  return std::ranges::none_of(blockers,
                              [&](const Blocker& other) { return blocker.is_part_of(other); });
}

PipeLayout find_pipe_layout(const TimeMix& time) { return LayoutSearch(time).run(); }

double confined_cycles(const Mix& mix, double cycles, const Blocker& blocker) {
  return (cycles - mix.blocker_copies * blocker.cycles) * blocker.width / mix.copies;
}

}  // namespace m1pmu
