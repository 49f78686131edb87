// Each suspect sends samples forwards, with a delay that is drawn from one distribution, and each
// branch on the way sends them on in some proportion. None of these is known. They are fitted to
// the arrivals by expectation-maximisation, as in Richardson and Lucy's deconvolution. A suspect
// loses where its samples would also have had to arrive at addresses that have none.
#include "analysis/profile/deconvolve.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace m1pmu {
namespace {

using ByDelay = std::array<float, kLongestSkidPath + 1>;

// Where a fit starts, and what it may assume.
struct Prejudice {
  int favoured = -1;            // among each kFavourCycle suspects, in the order of their addresses
  bool favours_hidden = false;  // and it believes no guess
  // Each suspect has delays of its own, as on a core that retires in groups, and the fewest
  // suspects that can explain the samples are preferred.
  bool own_delays = false;
};
constexpr int kFavourCycle = 4;
constexpr std::array<Prejudice, kSkidFits> kPrejudices = {{{.favoured = 0},
                                                           {.favoured = 1},
                                                           {.favoured = 2},
                                                           {.favoured = 3},
                                                           {.favours_hidden = true},
                                                           {.own_delays = true}}};
constexpr float kFavour = 30;
// Rivals that are far apart can be favoured together, so chance raises or lowers each by this too.
constexpr float kScatter = 5;
// A guessed way is taken only where it explains the samples better than a known one.
constexpr float kOddsOfGuess = 0.8;

// The share of samples that is one instruction outside the usual delays. It falls by this factor
// again for the next.
constexpr float kJustOutside = 0.01;
constexpr float kFurtherOutside = 0.2;
// So many samples are imagined for each way out of a branch. More would count again in each round,
// and wear the prejudices away.
constexpr float kImaginedSamples = 0.01;
// A favoured suspect gains this many standard errors of its samples in each round, so that noise
// alone does not take them from it.
constexpr float kLastingFavour = 0.3;
// A predictor expects the way that a branch usually goes, so few of its mistakes go that way.
constexpr float kUsualWay = 0.8;
constexpr float kMostUsualWay = 0.6;
// Every usual delay has been seen, so each keeps at least this share of the samples.
constexpr float kRarestDelay = 0.04;
// For this part of the rounds all usual delays are equally likely. Delays that were learnt sooner
// would be bent to suit the prejudice.
constexpr float kEvenRounds = 0.1;
// A suspect's odds count again in each round, to this power, so that one which seldom causes the
// event keeps only the samples that others explain much worse.
constexpr float kLastingOdds = 0.1;
// With delays of their own: the weight of the common ones, and the power that favours the large.
constexpr float kCommonDelays = 0.3;
constexpr float kParsimony = 1.05;

// Rounds times paths, for one fit.
constexpr double kFitWork = 1e6;
constexpr double kFewestRounds = 2;
constexpr double kMostRounds = 200;
// In a large profile, the hottest arrivals with this many paths are fitted again, for longer.
constexpr std::size_t kHotPaths = 5000;

// Some arrivals, and what their paths have.
struct FitScope {
  std::vector<std::uint32_t> arrivals;
  std::vector<std::uint32_t> suspects;  // in the order of their addresses
  std::vector<std::uint32_t> choices;
  int rounds = 0;
};

FitScope scope_of(const SkidPaths& all, const ControlFlow& flow,
                  std::vector<std::uint32_t> arrivals) {
  FitScope scope{std::move(arrivals)};
  std::vector<bool> has_suspect(all.suspects.size());
  std::vector<bool> has_choice(2 * flow.forks().size());
  const auto note = [](std::uint32_t item, std::vector<bool>& has, auto& list) {
    if (!has[item]) list.push_back(item);
    has[item] = true;
  };
  double paths = 1;
  for (const std::uint32_t arrival : scope.arrivals) {
    for (std::size_t i = all.arrivals[arrival].first; i < all.arrivals[arrival].end; ++i, ++paths) {
      const SkidPath& path = all.paths[i];
      note(path.suspect, has_suspect, scope.suspects);
      for (int k = 0; k < path.choices; ++k) {
        note(all.choices[path.first_choice + k], has_choice, scope.choices);
      }
    }
  }
  std::stable_sort(scope.suspects.begin(), scope.suspects.end(),
                   [&](auto a, auto b) { return all.suspects[a].spot < all.suspects[b].spot; });
  scope.rounds = std::clamp(kFitWork / paths, kFewestRounds, kMostRounds);
  return scope;
}

class SkidFit {
 public:
  SkidFit(const SkidPaths& all, const ControlFlow& flow, const FitScope& scope,
          const Prejudice& prejudice)
      : all_(all),
        flow_(flow),
        scope_(scope),
        odds_of_guess_(prejudice.favours_hidden ? kNegligible : kOddsOfGuess),
        is_favoured_(all.suspects.size()),
        rates_(all.suspects.size()),
        choices_(2 * flow.forks().size()),
        own_delays_(prejudice.own_delays ? all.suspects.size() : 0),
        by_suspect_(rates_.size()),
        by_choice_(choices_.size()),
        by_fork_(2 * flow.ways_out().size()),
        by_own_delay_(own_delays_.size()) {
    update_delays();
    update_choices();
    int rank = 0;
    std::mt19937 random(prejudice.favoured + 1);
    for (const std::uint32_t index : scope.suspects) {
      const Suspect& suspect = all.suspects[index];
      rates_[index] = suspect.odds;
      if (suspect.hidden != 0) {
        is_favoured_[index] = prejudice.favours_hidden;
        rates_[index] = prejudice.favours_hidden ? kFavour : 1 / kFavour;
      } else if (suspect.odds == 1 && !prejudice.own_delays) {
        is_favoured_[index] = rank++ % kFavourCycle == prejudice.favoured;
        rates_[index] = (is_favoured_[index] ? kFavour : 1) *
                        std::pow(kScatter, static_cast<float>(random() % 3) - 1);
      }
      if (!own_delays_.empty()) own_delays_[index] = delays_;
    }
    for (int round = 0; round < scope.rounds; ++round) {
      for (const std::uint32_t arrival : scope.arrivals) count(all.arrivals[arrival]);
      if (round < kEvenRounds * scope.rounds) by_delay_ = {};
      update_delays();
      update_choices();
      update_suspects();
    }
  }

  // By path. They add up to 1.
  const std::vector<double>& parts_of(const SkidPaths::ToArrival& arrival) {
    parts_.resize(arrival.end - arrival.first);
    double* const parts = parts_.data();
    double sum = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const SkidPath& path = all_.paths[arrival.first + i];
      const ByDelay& delays = own_delays_.empty() ? delays_ : own_delays_[path.suspect];
      double odds = double{path.odds} * rates_[path.suspect] * delays[path.delay];
      if (path.guessed) odds *= odds_of_guess_;
      for (int k = 0; k < path.choices; ++k) odds *= choices_[all_.choices[path.first_choice + k]];
      sum += parts[i] = odds;
    }
    for (double& part : parts_) part /= sum;
    return parts_;
  }

 private:
  void count(const SkidPaths::ToArrival& arrival) {
    const std::vector<double>& parts = parts_of(arrival);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i] < kNegligible) continue;
      const SkidPath& path = all_.paths[arrival.first + i];
      const float samples = parts[i] * arrival.samples;
      by_suspect_[path.suspect] += samples;
      for (int k = 0; k < path.choices; ++k)
        by_choice_[all_.choices[path.first_choice + k]] += samples;
      if (all_.suspects[path.suspect].hidden != 0) continue;
      by_delay_[path.delay] += samples;
      if (!by_own_delay_.empty()) by_own_delay_[path.suspect][path.delay] += samples;
    }
  }

  void update_delays() {
    const auto usual = std::span(by_delay_).subspan(kLeastSkid, kMostSkid - kLeastSkid + 1);
    const float least =
        kRarestDelay * std::accumulate(usual.begin(), usual.end(), kImaginedSamples);
    for (float& samples : usual) samples = std::max(samples, least);
    const float sum = std::accumulate(usual.begin(), usual.end(), 0.0F);
    for (int delay = kLongestSkidPath; delay >= kShortestSkidPath; --delay) {
      const int outside = std::max(kLeastSkid - delay, delay - kMostSkid);
      delays_[delay] = outside > 0 ? kJustOutside * std::pow(kFurtherOutside, outside - 1)
                                   : by_delay_[delay] / sum;
    }
    std::partial_sum(delays_.rbegin(), delays_.rend(), at_least_.rbegin());
    by_delay_ = {};
  }

  void update_choices() {
    const auto fork_of = [&](std::uint32_t choice) {
      return 2 * flow_.forks()[choice / 2] + choice % 2;
    };
    for (const std::uint32_t choice : scope_.choices) by_fork_[fork_of(choice)] = 0;
    for (const std::uint32_t choice : scope_.choices)
      by_fork_[fork_of(choice)] += by_choice_[choice];
    for (const std::uint32_t choice : scope_.choices) {
      const std::uint32_t fork = fork_of(choice);
      choices_[choice] = (std::exchange(by_choice_[choice], 0) + kImaginedSamples) /
                         (by_fork_[fork] + kImaginedSamples * flow_.ways_out()[fork / 2]);
    }
    for (const std::uint32_t choice : scope_.choices) {
      if (choice % 2 == 0 || flow_.ways_out()[fork_of(choice) / 2] != 2) continue;
      const float usually = choices_[choice - 1];
      if (usually > kUsualWay) choices_[choice] = std::min(choices_[choice], kMostUsualWay);
      if (usually > 0 && usually < 1 - kUsualWay) {
        choices_[choice] = std::max(choices_[choice], 1 - kMostUsualWay);
      }
    }
  }

  void update_suspects() {
    for (const std::uint32_t index : scope_.suspects) {
      const Suspect& suspect = all_.suspects[index];
      const float samples = std::exchange(by_suspect_[index], 0) + kNegligible;
      // Of a hidden suspect's samples, only those with a long enough delay come into view.
      rates_[index] = samples / at_least_[suspect.hidden];
      if (is_favoured_[index]) rates_[index] *= 1 + kLastingFavour / std::sqrt(samples + 1);
      if (suspect.odds != 1) rates_[index] *= std::pow(suspect.odds, kLastingOdds);
      if (own_delays_.empty()) continue;
      rates_[index] *= std::pow(samples, kParsimony - 1);
      own_delays_[index] = delays_;
      if (suspect.hidden != 0) continue;
      const ByDelay own = std::exchange(by_own_delay_[index], {});
      for (int delay = kLeastSkid; delay <= kMostSkid; ++delay) {
        own_delays_[index][delay] = std::lerp(own[delay] / samples, delays_[delay], kCommonDelays);
      }
    }
  }

  static constexpr float kNegligible = 1e-7;

  const SkidPaths& all_;
  const ControlFlow& flow_;
  const FitScope& scope_;
  float odds_of_guess_;

  std::vector<bool> is_favoured_;  // by suspect, as is the next
  std::vector<float> rates_;
  std::vector<float> choices_;
  ByDelay delays_{};
  ByDelay at_least_{};
  std::vector<ByDelay> own_delays_;

  // The samples that those explain, in this round.
  std::vector<float> by_suspect_;
  std::vector<float> by_choice_;
  std::vector<float> by_fork_;
  ByDelay by_delay_{};
  std::vector<ByDelay> by_own_delay_;
  std::vector<double> parts_;
};

void fit_arrivals(const SkidPaths& all, const ControlFlow& flow, const FitScope& scope,
                  const std::vector<std::uint32_t>& wanted, std::vector<FittedParts>& parts) {
  for (std::size_t which = 0; which < kSkidFits; ++which) {
    SkidFit fit(all, flow, scope, kPrejudices[which]);
    for (const std::uint32_t arrival : wanted) {
      std::size_t path = all.arrivals[arrival].first;
      for (const double part : fit.parts_of(all.arrivals[arrival])) parts[path++][which] = part;
    }
  }
}

}  // namespace

std::vector<FittedParts> deconvolve(const SkidPaths& paths, const ControlFlow& flow) {
  std::vector<FittedParts> parts(paths.paths.size());
  std::vector<std::uint32_t> every(paths.arrivals.size());
  std::iota(every.begin(), every.end(), 0);
  const FitScope whole = scope_of(paths, flow, every);
  fit_arrivals(paths, flow, whole, every, parts);
  if (whole.rounds >= kMostRounds / 4) return parts;

  std::stable_sort(every.begin(), every.end(), [&](auto a, auto b) {
    return paths.arrivals[a].samples > paths.arrivals[b].samples;
  });
  const auto paths_to = [&](std::uint32_t index) {
    const SkidPaths::ToArrival& arrival = paths.arrivals[index];
    return std::span(paths.paths).subspan(arrival.first, arrival.end - arrival.first);
  };
  std::vector<std::uint32_t> hot;
  std::vector<bool> is_hot_suspect(paths.suspects.size());
  for (std::size_t taken = 0; taken < kHotPaths && hot.size() < every.size();) {
    hot.push_back(every[hot.size()]);
    taken += paths_to(hot.back()).size();
    for (const SkidPath& path : paths_to(hot.back())) is_hot_suspect[path.suspect] = true;
  }
  // Their suspects are judged by all the arrivals that they reach.
  std::erase_if(every, [&](std::uint32_t arrival) {
    return std::ranges::none_of(paths_to(arrival),
                                [&](const SkidPath& path) { return is_hot_suspect[path.suspect]; });
  });
  const FitScope around = scope_of(paths, flow, every);
  if (around.rounds > whole.rounds) fit_arrivals(paths, flow, around, hot, parts);
  return parts;
}

}  // namespace m1pmu
