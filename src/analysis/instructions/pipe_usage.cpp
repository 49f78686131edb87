#include "analysis/instructions/pipe_usage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace m1pmu {
namespace {

// In cycles. A slower form needs so many copies of a blocker around it that the time of one uop is
// lost in the timing error.
constexpr double kSlowestForm = 24;
// A set of pipes counts as full if it is busy for this fraction of the time.
constexpr double kFull = 0.88;
// How far from a whole number the cycles for which a form holds a set may be.
constexpr double kCycleSlack = 0.3;

// Chooses the numbers of copies for a mix. The blocker's copies must last several times as long as
// the form's, so that the form's other uops fit in the pipes and front-end slots that are left. A
// slow form has few uops for its time, and needs a smaller factor.
Mix mix_against(const Blocker& blocker, double throughput, double front_end) {
  constexpr double kUsualCover = 5;
  constexpr double kSlowCover = 1.5;
  constexpr double kQuickForm = 2;
  const double busy = std::min(throughput, kQuickForm);
  // The front-end slots that a copy may need. One of many uops starts a new cycle, and so may waste
  // up to a cycle's slots.
  const double slots = front_end * (1.6 * busy + (throughput >= kFull ? 1 : 0));
  const double span = std::max(
      {kUsualCover * busy, kSlowCover * throughput, slots / (front_end - 1 / blocker.cycles)});
  // A fast form gets up to eight copies, so that one whose destination is also an input does not
  // wait for itself. A slow one gets four, so that an atomic does not wait for the previous one at
  // its address.
  const double copies =
      std::clamp(std::round(2 / throughput), throughput > kQuickForm ? 4.0 : 1.0, 8.0);
  return {"", static_cast<unsigned>(copies), blocker.name,
          static_cast<unsigned>(std::ceil(copies * span / blocker.cycles - 0.1))};
}

class UsageSearch {
 public:
  UsageSearch(const PipeLayout& layout, double throughput, bool has_helpers, const TimeMix& time)
      : layout_(layout), throughput_(throughput), has_helpers_(has_helpers), time_(time) {}

  std::optional<PipeUsage> run() {
    std::vector<const Blocker*> widest_first;
    widest_first.reserve(layout_.blockers.size());
    for (const Blocker& one : layout_.blockers) widest_first.push_back(&one);
    std::ranges::stable_sort(widest_first, std::greater(), &Blocker::width);

    for (const Blocker* one : widest_first) {
      if (layout_.is_outermost(*one) && can_matter(*one) && !probe(*one)) return std::nullopt;
    }
    if (stops_everything()) {
      return PipeUsage{.doubt =
                           "it holds up every blocker, so something other than pipes limits it"};
    }
    for (const Blocker* one : widest_first) {
      if (!layout_.is_outermost(*one) && can_matter(*one) && !probe(*one)) return std::nullopt;
    }
    return conclude();
  }

 private:
  struct Probe {
    const Blocker* blocker;
    double measured;  // cycles for which a copy holds the set
    int cycles;       // that as a whole number; 0 if it is zero or not credible
    const Measurement* test;
  };

  // The most cycles of work that the blocker's pipes can do in the time of one copy of the form.
  double capacity(const Blocker& blocker) const { return throughput_ * blocker.width; }

  bool can_matter(const Blocker& blocker) const {
    return capacity(blocker) >= kFull && std::ranges::none_of(probes_, [&](const Probe& whole) {
             return whole.cycles == 0 && blocker.is_part_of(*whole.blocker);
           });
  }

  // False if the mix was never run.
  bool probe(const Blocker& blocker) {
    const Mix mix = mix_against(blocker, throughput_, layout_.front_end);
    const std::optional<MixTiming> timing = time_(mix);
    if (!timing) return false;
    Probe& found = probes_.emplace_back(Probe{&blocker, 0, 0, timing->test});
    if (!timing->cycles) {
      const std::optional<Failure>& failure = timing->test->failure;
      doubt(failure ? failure->message : "a test beside a blocker has no cycles");
      return true;
    }
    found.measured = confined_cycles(timing->mix, *timing->cycles, blocker);
    if (has_helpers_ && found.measured > kCycleSlack)
      found.measured -= held_by_helpers(mix, blocker);
    const double whole = std::max(0.0, std::round(found.measured));
    const double slack = std::max(kCycleSlack, 0.1 * whole);
    if (found.measured > capacity(blocker) / kFull + slack) {
      doubt(fmt::format("it slows {} by more than its pipes explain", blocker.name));
      return true;
    }
    found.cycles = static_cast<int>(whole);
    if (std::abs(found.measured - whole) > slack) {
      doubt(fmt::format("it holds the pipes of {} for {:.1f} cycles, which is no whole number",
                        blocker.name, found.measured));
    }
    return true;
  }

  double held_by_helpers(Mix mix, const Blocker& blocker) {
    mix.subject = kFormsHelpers;
    const std::optional<MixTiming> timing = time_(mix);
    if (timing && timing->cycles) return confined_cycles(timing->mix, *timing->cycles, blocker);
    doubt("it runs only beside helpers, and their pipes are among these");
    return 0;
  }

  // Whether the form delays every blocker by most of its own time, as a barrier does. The mixes
  // then say nothing about its pipes.
  bool stops_everything() const {
    return probes_.size() > 2 && std::ranges::all_of(probes_, [&](const Probe& one) {
             return one.measured >= 0.75 * capacity(*one.blocker);
           });
  }

  void doubt(std::string text) {
    if (std::ranges::count(doubts_, text) == 0) doubts_.push_back(std::move(text));
  }

  // The total cycles of the uses whose pipes lie within `pipes`.
  static int cycles_within(const std::vector<PipeUse>& uses, PipeSet pipes) {
    int cycles = 0;
    for (const PipeUse& use : uses) cycles += (use.pipes & ~pipes) == 0 ? use.cycles : 0;
    return cycles;
  }

  // A uop that runs only on the pipes which two sets share slows the blockers of both sets, and so
  // looks like two uops. If `whole`, which contains both sets, is held for only one uop's cycles,
  // the two uses are replaced by one on the shared pipes.
  void join_overlapping_parts(const Probe& whole, std::vector<PipeUse>& uses) const {
    const PipeSet all = whole.blocker->pipes;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      for (std::size_t j = uses.size() - 1; j > i; --j) {
        const PipeSet both = uses[i].pipes & uses[j].pipes;
        if (both == 0 || both == uses[i].pipes || uses[i].cycles != uses[j].cycles ||
            ((uses[i].pipes | uses[j].pipes) & ~all) != 0 ||
            cycles_within(uses, all) - uses[j].cycles < whole.cycles) {
          continue;
        }
        const int width = std::popcount(both);
        uses[i].pipes = both;
        uses[i].blocker += " and " + uses[j].blocker;
        uses[i].settled = width == 1 || uses[i].cycles >= kFull * throughput_ * width;
        uses.erase(uses.begin() + static_cast<std::ptrdiff_t>(j));
      }
    }
  }

  // Turns the probes into uses, the narrowest set first. A uop that is confined to a narrow set
  // also slows the blocker of every set that contains it. So a set is credited with the cycles for
  // which the form holds it, less those already credited to its subsets. For example, a form that
  // holds the six ALUs for 2 cycles, and the two multipliers among them for 1, has one uop on each
  // set.
  PipeUsage conclude() {
    std::ranges::stable_sort(probes_, {}, [](const Probe& one) { return one.blocker->width; });
    PipeUsage usage;
    for (const Probe& one : probes_) {
      const Blocker& blocker = *one.blocker;
      if (one.cycles > 0) join_overlapping_parts(one, usage.uses);
      const int own = one.cycles - cycles_within(usage.uses, blocker.pipes);
      if (own < 0) doubt(fmt::format("it holds parts of {}'s pipes more than all", blocker.name));
      if (own <= 0) continue;
      const bool needs_all = blocker.width == 1 || one.cycles >= kFull * capacity(blocker);
      usage.uses.push_back({blocker.pipes, own, blocker.name, needs_all, one.test});
    }
    std::vector<std::string> not_filled;
    for (const PipeUse& use : usage.uses) {
      if (!use.settled) not_filled.push_back(use.blocker);
    }
    for (PipeUse& use : usage.uses) use.settled = use.settled && doubts_.empty();
    if (!not_filled.empty()) {
      doubt(fmt::format("it does not fill the pipes of {}, so it may be confined to some of them",
                        fmt::join(not_filled, " or ")));
    }
    if (usage.uses.empty() && doubts_.empty() && kFull * throughput_ * layout_.front_end > 1) {
      doubt("it is slower than the front end, but holds the pipes of no blocker");
    }
    std::ranges::sort(usage.uses, {}, &PipeUse::pipes);
    usage.doubt = fmt::format("{}", fmt::join(doubts_, "; "));
    return usage;
  }

  const PipeLayout& layout_;
  double throughput_;
  bool has_helpers_;
  const TimeMix& time_;
  std::vector<Probe> probes_;
  std::vector<std::string> doubts_;
};

}  // namespace

std::optional<PipeUsage> find_pipe_usage(const PipeLayout& layout, const Entry& form,
                                         const TimeMix& time) {
  const std::optional<Throughput> throughput = throughput_of(form);
  if (layout.blockers.empty() || !throughput || throughput->cycles <= 0) return std::nullopt;
  if (throughput->cycles > kSlowestForm)
    return PipeUsage{.doubt = "it is too slow for its uops to show"};
  const bool has_helpers = std::ranges::any_of(
      form.measurements, [](const Measurement& test) { return test.is(TestRole::HelperUops); });
  return UsageSearch(layout, throughput->cycles, has_helpers, time).run();
}

}  // namespace m1pmu
