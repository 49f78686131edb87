#include "analysis/profile/paths.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace m1pmu {
namespace {

// The walk from an arrival gets this many steps for each of its samples, since more samples can
// tell more paths apart.
constexpr double kStepsForEachSample = 100;
constexpr double kMostWalkSteps = 20000;
// Guessed edges are followed only from an arrival with at least this many samples.
constexpr double kFewestForGuesses = 4;
// The odds of a path through one caller, when the call chain names another.
constexpr float kOddsAgainstChain = 0.02;
// The odds of a suspect that seems not to have run: other events, such as cycles, have no sample
// near it, although they have at least kBusySamples near the arrival.
constexpr float kOddsOfIdleCode = 0.3;
constexpr double kBusySamples = 50;

// How far a walk has come, from the arrival backwards.
struct Trail {
  struct OpenCall {
    Spot call;
    std::uint8_t choice;  // the index in `choices` of the return that came back from it
  };
  Spot spot = 0;
  std::uint8_t delay = 0;
  float odds = 1;
  bool guessed = false;
  bool left_function = false;  // the walk has gone back past the entry of the arrival's function
  bool just_chose = false;     // the last of `choices` is that of `spot`
  std::uint8_t chosen = 0;
  std::uint8_t depth = 0;
  std::array<std::uint32_t, kLongestSkidPath> choices{};
  std::array<OpenCall, kLongestSkidPath> calls{};  // calls whose callees the walk is inside
};

class PathFinder {
 public:
  PathFinder(CauseOdds cause, const SampleDensity& running, ControlFlow& flow)
      : cause_(cause), running_(running), flow_(flow) {}

  void add(SkidPaths::ToArrival arrival, std::vector<Spot> chain_calls) {
    arrival.first = found_.paths.size();
    const std::size_t first_choice = found_.choices.size();
    chain_calls_ = std::move(chain_calls);
    home_ = flow_.entry_before(arrival.spot);
    may_guess_ = arrival.samples >= kFewestForGuesses;
    is_busy_ = running_.around(arrival.spot, kLeastSkid) >= kBusySamples;
    for (const std::size_t width : {16, 4, 2, 1}) {
      found_.paths.resize(arrival.first);
      found_.choices.resize(first_choice);
      width_ = width;
      steps_left_ = std::min(kMostWalkSteps, kStepsForEachSample * (arrival.samples + 1));
      walk({.spot = arrival.spot});
      if (steps_left_ > 0) break;
    }
    arrival.end = found_.paths.size();
    found_.arrivals.push_back(arrival);
  }

  SkidPaths finish() { return std::move(found_); }

 private:
  void add_path(const Trail& trail, int hidden, float odds) {
    const float as_cause = hidden != 0 ? 1 : cause_(decode(flow_.word(trail.spot)));
    if (as_cause == 0) return;
    const auto [known, is_new] =
        suspects_.try_emplace(std::uint64_t{trail.spot} << 8 | hidden, found_.suspects.size());
    if (is_new) {
      found_.suspects.push_back({trail.spot, hidden, as_cause});
      is_idle_.push_back(hidden == 0 && running_.around(trail.spot, kLeastSkid) == 0);
    }
    const std::uint32_t suspect = known->second;
    if (is_busy_ && is_idle_[suspect]) odds *= kOddsOfIdleCode;
    found_.paths.push_back({suspect, trail.odds * odds,
                            static_cast<std::uint32_t>(found_.choices.size()), trail.chosen,
                            static_cast<std::uint8_t>(trail.delay + hidden), trail.guessed});
    found_.choices.insert(found_.choices.end(), trail.choices.begin(),
                          trail.choices.begin() + trail.chosen);
    if (hidden == 0 && trail.just_chose) ++found_.choices.back();
  }

  void walk(Trail trail) {
    for (;; --trail.spot, ++trail.delay, trail.just_chose = false) {
      // A path that leaves the arrival's function and comes back into it by a guessed edge is no
      // reason to blame that function.
      const bool is_back_home =
          trail.guessed && trail.left_function && flow_.entry_before(trail.spot) == home_;
      if (trail.delay >= kShortestSkidPath && !is_back_home) add_path(trail, 0, 1);
      if (trail.delay == kLongestSkidPath || --steps_left_ <= 0) return;
      if (!flow_.only_follows(trail.spot)) break;
    }
    const WaysIn& in = flow_.ways_in(trail.spot);
    const bool knows_caller = trail.depth > 0 && in.is_entry;
    const float unseen = std::max(follow_ways(trail, in), knows_caller ? 0 : in.unseen);
    if (knows_caller) leave_callee(trail);
    if (unseen == 0) return;
    for (int hidden = std::max(1, kLeastSkid - trail.delay); trail.delay + hidden <= kMostSkid;
         ++hidden) {
      add_path(trail, hidden, unseen);
    }
  }

  // Walks on along each way in, up to width_ of them. Returns 1 if some were left out, which then
  // count as unknown code, and otherwise 0.
  float follow_ways(const Trail& trail, const WaysIn& in) {
    const auto is_in_chain = [&](const WayIn& way) {
      return std::find(chain_calls_.begin(), chain_calls_.end(), way.from) != chain_calls_.end();
    };
    const bool leaves = in.is_entry && trail.depth == 0;
    // A call chain that names none of the possible callers has skipped a frame, and is ignored.
    const bool has_chain =
        leaves && !trail.left_function && std::ranges::any_of(in.ways, is_in_chain);
    std::size_t followed = 0;
    for (const WayIn& way : in.ways) {
      const bool returns = flow_.branch(way.from) == BranchKind::Return;
      const bool calls = flow_.is_call(way.from) || (way.is_far && !returns);
      if ((way.guessed && !may_guess_) || (calls && trail.depth > 0)) continue;
      const bool enters = in.is_entry && (calls || flow_.entry_before(way.from) != trail.spot);
      if (enters && trail.depth > 0 &&
          flow_.target(trail.calls[trail.depth - 1].call) == trail.spot)
        continue;
      if (followed++ == width_) return 1;
      Trail next = step_to(trail, way.from);
      next.odds *= way.odds * (has_chain && calls && !is_in_chain(way) ? kOddsAgainstChain : 1);
      next.guessed = trail.guessed || way.guessed;
      next.left_function = trail.left_function || (leaves && enters);
      next.just_chose = way.choice.has_value();
      if (returns) next.calls[next.depth++] = {trail.spot - 1, next.chosen};
      if (way.choice) next.choices[next.chosen++] = 2 * *way.choice;
      walk(next);
    }
    return 0;
  }

  // The walk entered this function backwards through a return. So at its entry, it must go on to
  // the call that this return belongs to.
  void leave_callee(const Trail& trail) {
    const Trail::OpenCall open = trail.calls[trail.depth - 1];
    const std::optional<Spot> callee = flow_.target(open.call);
    if (callee && *callee != trail.spot) {
      const std::vector<Spot>& jumps = flow_.exits_of(*callee).far_jumps;
      if (jumps.size() == 1) walk(step_to(trail, jumps.front()));
      return;
    }
    Trail next = step_to(trail, open.call);
    --next.depth;
    // Given that call, the return could go to only one place, so drop it from the choices.
    std::copy(trail.choices.begin() + open.choice + 1, trail.choices.end(),
              next.choices.begin() + open.choice);
    --next.chosen;
    walk(next);
  }

  static Trail step_to(Trail trail, Spot spot) {
    trail.spot = spot;
    ++trail.delay;
    trail.just_chose = false;
    return trail;
  }

  CauseOdds cause_;
  const SampleDensity& running_;
  ControlFlow& flow_;
  SkidPaths found_;
  std::unordered_map<std::uint64_t, std::uint32_t> suspects_;
  std::vector<bool> is_idle_;  // by suspect

  // These describe the arrival that is being walked from.
  std::vector<Spot> chain_calls_;
  Spot home_ = 0;
  bool may_guess_ = false;
  bool is_busy_ = false;
  std::size_t width_ = 0;  // how many ways into an instruction are followed
  int steps_left_ = 0;
};

}  // namespace

SkidPaths find_paths(const ProfileEntry& profile, std::span<const std::uint32_t> arrivals,
                     std::span<const ArrivalCaller> callers, CauseOdds cause,
                     const SampleDensity& running, ControlFlow& flow) {
  PathFinder finder(cause, running, flow);
  for (const std::uint32_t index : arrivals) {
    const Arrival& arrival = profile.arrivals[index];
    const std::optional<Spot> spot = flow.spot_of(arrival);
    if (!spot) continue;
    std::vector<Spot> calls;
    auto caller =
        std::partition_point(callers.begin(), callers.end(),
                             [&](const ArrivalCaller& one) { return one.arrival < index; });
    for (; caller != callers.end() && caller->arrival == index; ++caller) {
      if (const auto back = flow.spot_of(caller->return_address)) calls.push_back(*back - 1);
    }
    finder.add({index, *spot, static_cast<double>(arrival.samples)}, std::move(calls));
  }
  return finder.finish();
}

}  // namespace m1pmu
