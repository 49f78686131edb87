#include "analysis/profile/skid.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "analysis/profile/deconvolve.h"

namespace m1pmu {
namespace {

// An instruction is blamed if it has this fraction of an arrival's samples. A smaller fraction,
// down to kLeastListedPart, will do if it amounts to kLeastNamedSamples.
constexpr double kLeastNamedPart = 0.1;
constexpr double kLeastNamedSamples = 5;
// A smaller fraction is not listed, since the fits always differ by about that much.
constexpr double kLeastListedPart = 0.02;
constexpr std::size_t kMostCandidatesListed = 4;

// The fraction of an arrival's samples that each fit gives to one instruction.
struct BlamedSpot {
  Spot function = 0;
  Spot spot = 0;
  bool hidden = false;
  FittedParts parts{};
  double left = 0;  // the part of their mean that is not yet assigned
};

struct BlamedPart {
  Spot spot;
  Blame blame;
  double part;
};

void add_parts(FittedParts& sum, const FittedParts& more) {
  for (std::size_t i = 0; i < kSkidFits; ++i) sum[i] += more[i];
}

// Sorted so that the instructions of one function are adjacent, with hidden suspects last.
std::vector<BlamedSpot> blamed_spots(const SkidPaths& all, const SkidPaths::ToArrival& arrival,
                                     const std::vector<FittedParts>& parts,
                                     const ControlFlow& flow) {
  std::vector<BlamedSpot> spots;
  for (std::size_t i = arrival.first; i < arrival.end; ++i) {
    const Suspect& suspect = all.suspects[all.paths[i].suspect];
    const bool hidden = suspect.hidden != 0;
    const Spot spot = suspect.spot;
    auto same = std::find_if(spots.begin(), spots.end(), [&](const BlamedSpot& one) {
      return one.spot == spot && one.hidden == hidden;
    });
    if (same == spots.end()) {
      same = spots.insert(same, {flow.symbol_at(spot).value_or(spot), spot, hidden});
    }
    add_parts(same->parts, parts[i]);
    same->left += std::accumulate(parts[i].begin(), parts[i].end(), 0.0) / kSkidFits;
  }
  std::sort(spots.begin(), spots.end(), [](const BlamedSpot& a, const BlamedSpot& b) {
    return std::tie(a.hidden, a.function, a.spot) < std::tie(b.hidden, b.function, b.spot);
  });
  return spots;
}

// Lists the largest few of `parts`, scaled up so that they keep the sum of all of them.
void list_largest(std::vector<BlamedPart> parts, std::vector<BlamedPart>& listed) {
  const auto sum = [&] {
    return std::accumulate(parts.begin(), parts.end(), 0.0,
                           [](double so_far, const BlamedPart& one) { return so_far + one.part; });
  };
  const double whole = sum();
  if (whole < kLeastListedPart) return;
  std::stable_sort(parts.begin(), parts.end(),
                   [](const BlamedPart& a, const BlamedPart& b) { return a.part > b.part; });
  while (parts.size() > kMostCandidatesListed || parts.back().part < parts.front().part / 20) {
    parts.pop_back();
  }
  const double scale = whole / sum();
  for (const BlamedPart& one : parts) listed.push_back({one.spot, one.blame, one.part * scale});
}

// An instruction is charged with the least that any fit gives it. The function is then charged with
// what else all the fits agree lies somewhere within it.
void blame_function(std::span<BlamedSpot> spots, double samples, std::vector<BlamedPart>& listed) {
  FittedParts of_function{};
  double named = 0;
  double left = 0;
  for (BlamedSpot& one : spots) {
    add_parts(of_function, one.parts);
    const double agreed = std::ranges::min(one.parts);
    if (agreed >= std::clamp(kLeastNamedSamples / samples, kLeastListedPart, kLeastNamedPart)) {
      listed.push_back({one.spot, Blame::Instruction, agreed});
      named += agreed;
      one.left -= agreed;
    }
    left += one.left;
  }
  const double agreed = std::ranges::min(of_function) - named;
  if (agreed < kLeastListedPart || agreed + named < kLeastNamedPart) return;
  std::vector<BlamedPart> parts;
  for (BlamedSpot& one : spots) {
    parts.push_back({one.spot, Blame::Function, one.left * agreed / left});
    one.left -= parts.back().part;
  }
  list_largest(std::move(parts), listed);
}

std::vector<BlamedPart> blame_arrival(std::vector<BlamedSpot> spots, double samples,
                                      ControlFlow& flow) {
  std::vector<BlamedPart> listed;
  for (auto first = spots.begin(); first != spots.end() && !first->hidden;) {
    const auto last = std::find_if(first, spots.end(), [&](const BlamedSpot& one) {
      return one.hidden || one.function != first->function;
    });
    blame_function({first, last}, samples, listed);
    first = last;
  }
  std::vector<BlamedPart> rest;
  for (const BlamedSpot& one : spots) {
    if (!one.hidden) {
      rest.push_back({one.spot, Blame::Candidate, one.left});
      continue;
    }
    const std::vector<Spot>& calls = flow.ways_in(one.spot).unseen_after;
    if (calls.empty()) rest.push_back({one.spot, Blame::RanBefore, one.left});
    for (const Spot call : calls) rest.push_back({call, Blame::RanBefore, one.left / calls.size()});
  }
  list_largest(std::move(rest), listed);
  return listed;
}

class OriginFinder {
 public:
  OriginFinder(const ProfileEntry& profile, const ProfiledCode& code, const EventTable& table)
      : profile_(profile), code_(code), flow_(profile, code), by_event_(profile.events.size()) {
    for (const SampledEvent& event : profile.events) causes_.push_back(cause_of(event.name, table));
    for (std::uint32_t i = 0; i < profile.arrivals.size(); ++i) {
      const Arrival& arrival = profile.arrivals[i];
      const std::optional<Spot> spot = flow_.spot_of(arrival);
      if (!spot || arrival.samples == 0) continue;
      by_event_[arrival.event].push_back(i);
      if (!causes_[arrival.event]) running_.add(*spot, arrival.samples);
    }
    running_.finish();
  }

  std::vector<SampleOrigin> find() {
    for (std::size_t event = 0; event < by_event_.size(); ++event) {
      if (profile_.events[event].timing != SampleTiming::Skids) continue;
      if (const std::optional<CauseOdds> cause = causes_[event]) {
        move_back(by_event_[event], *cause);
      } else {
        for (const std::uint32_t arrival : by_event_[event]) mark_crossing(arrival);
      }
    }
    std::stable_sort(origins_.begin(), origins_.end(),
                     [](const auto& a, const auto& b) { return a.arrival < b.arrival; });
    return std::move(origins_);
  }

 private:
  void move_back(const std::vector<std::uint32_t>& arrivals, CauseOdds cause) {
    const SkidPaths paths = find_paths(profile_, arrivals, code_.callers, cause, running_, flow_);
    const std::vector<FittedParts> parts = deconvolve(paths, flow_);
    for (const SkidPaths::ToArrival& arrival : paths.arrivals) {
      std::vector<BlamedPart> blamed =
          blame_arrival(blamed_spots(paths, arrival, parts, flow_), arrival.samples, flow_);
      if (blamed.empty()) {
        const Spot before = arrival.spot - (flow_.only_follows(arrival.spot) ? 1 : 0);
        blamed = {{before, Blame::RanBefore, 1}};
      }
      add(arrival.arrival, blamed);
    }
  }

  // For an arrival at a function's entry or just after a call, records the part that came from
  // another function. If a local branch leads there too, that part is estimated from the samples at
  // the call, or at the function's returns.
  void mark_crossing(std::uint32_t arrival) {
    const Spot spot = flow_.spot_of(profile_.arrivals[arrival]).value_or(0);
    const bool is_entry = flow_.entry_before(spot) == spot;
    if (!is_entry && !flow_.is_call(spot - 1)) return;
    double part = 1;
    if (flow_.is_label(spot)) {
      double crossings = is_entry ? 0 : running_.around(spot - 1, 0);
      if (is_entry) {
        for (const Spot one : flow_.exits_of(spot).returns) crossings += running_.around(one, 0);
      }
      part = std::min(1.0, crossings / running_.around(spot, 0));
    }
    add(arrival,
        {{is_entry ? spot : spot - 1, Blame::RanBefore, part}, {spot, Blame::Function, 1 - part}});
  }

  void add(std::uint32_t arrival, const std::vector<BlamedPart>& parts) {
    std::uint64_t weight = profile_.arrivals[arrival].weight;
    double left = 0;
    for (const BlamedPart& one : parts) left += one.part;
    for (const BlamedPart& one : parts) {
      const double wanted = std::round(weight * one.part / left);
      const std::uint64_t taken =
          &one != &parts.back() && wanted < weight ? static_cast<std::uint64_t>(wanted) : weight;
      if (taken != 0) origins_.push_back({flow_.place_of(one.spot), arrival, one.blame, taken});
      weight -= taken;
      left -= one.part;
    }
  }

  const ProfileEntry& profile_;
  const ProfiledCode& code_;
  ControlFlow flow_;
  std::vector<std::vector<std::uint32_t>> by_event_;  // the arrivals whose code was read
  std::vector<std::optional<CauseOdds>> causes_;
  SampleDensity running_;
  std::vector<SampleOrigin> origins_;
};

}  // namespace

bool has_known_cause(const SampledEvent& event, const EventTable& table) {
  return cause_of(event.name, table).has_value();
}

std::vector<SampleOrigin> find_origins(const ProfileEntry& profile, const ProfiledCode& code,
                                       const EventTable& table) {
  const auto skids = [](const SampledEvent& one) { return one.timing == SampleTiming::Skids; };
  if (std::ranges::none_of(profile.events, skids)) return {};
  return OriginFinder(profile, code, table).find();
}

}  // namespace m1pmu
