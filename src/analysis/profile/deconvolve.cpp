// The model: each suspect instruction causes some number of samples. A sample arrives after a
// delay, in executed instructions, that is drawn from one distribution, and each branch on the way
// splits the samples in some proportion. The numbers, the distribution and the proportions are all
// unknown. They are fitted to the arrivals by expectation-maximisation, as in Richardson-Lucy
// deconvolution. A suspect loses its samples if it would also have sent some to addresses that have
// none.
#include "analysis/profile/deconvolve.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace m1pmu {
namespace {

using ByDelay = std::array<float, kLongestSkidPath + 1>;

// The bias of one fit: the suspects that it starts out favouring, and what it may assume.
struct Prejudice {
  int favoured = -1;  // favours the suspects with this rank by address, modulo kFavourCycle
  bool favours_hidden = false;  // favours unseen code, and distrusts guessed branch targets
  // Each suspect has its own distribution of delays, as on a core that retires in groups. The fit
  // also prefers the fewest suspects that can explain the samples.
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
// Two rival suspects can have the same rank modulo kFavourCycle, and so always be favoured
// together. To separate them, each starting rate is also multiplied or divided by this at random.
constexpr float kScatter = 5;
// The weight of a path through a guessed branch target. Being under 1, it lets such a path win only
// where it explains the samples better than a known path.
constexpr float kOddsOfGuess = 0.8;

// The probability of a delay that is one instruction outside the usual range. For each further
// instruction it is multiplied by kFurtherOutside.
constexpr float kJustOutside = 0.01;
constexpr float kFurtherOutside = 0.2;
// A pseudo-count for each way out of a branch. It is tiny because it is added again in every round,
// and a larger one would gradually erase the fit's bias.
constexpr float kImaginedSamples = 0.01;
// In each round a favoured suspect's count is raised by this many standard errors, so that sampling
// noise alone does not move its samples to a rival.
constexpr float kLastingFavour = 0.3;
// A predictor expects the way that a branch usually goes, so it mostly mispredicts when the branch
// goes the other way. If a branch goes one way more than kUsualWay of the time, at most
// kMostUsualWay of its own mispredicts are taken to go that way.
constexpr float kUsualWay = 0.8;
constexpr float kMostUsualWay = 0.6;
// Every usual delay has been seen, so each keeps at least this share of the samples.
constexpr float kRarestDelay = 0.04;
// For this first fraction of the rounds, all usual delays are held equally likely. If they were
// fitted from the start, they would adapt to the fit's bias and lock it in.
constexpr float kEvenRounds = 0.1;
// In each round a suspect's count is multiplied by its CauseOdds to this power. An unlikely cause
// then keeps only the samples that other suspects explain much worse.
constexpr float kLastingOdds = 0.1;
// For the fit with `own_delays`: each suspect's delays are blended with the common ones in this
// proportion, and its count is raised to the power kParsimony, so that large suspects absorb small
// ones.
constexpr float kCommonDelays = 0.3;
constexpr float kParsimony = 1.05;

// The work that one fit may do, as rounds times paths.
constexpr double kFitWork = 1e6;
constexpr double kFewestRounds = 2;
constexpr double kMostRounds = 200;
// A large profile gets few rounds. So its hottest arrivals, up to this many paths in all, are
// fitted again with more rounds.
constexpr std::size_t kHotPaths = 5000;

// The arrivals that one fit covers, with the suspects and branch choices on their paths.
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

  // The fraction of the arrival's samples that each of its paths explains. They add up to 1.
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
      // A hidden suspect's samples reach known code only if their delay is long enough.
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

  std::vector<bool> is_favoured_;  // by suspect, as is rates_
  std::vector<float> rates_;
  std::vector<float> choices_;
  ByDelay delays_{};
  ByDelay at_least_{};
  std::vector<ByDelay> own_delays_;

  // The samples that the current round assigns to each suspect, choice, branch and delay.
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
  // Include every arrival that the hot arrivals' suspects can reach, so that those suspects are
  // judged on all of their samples.
  std::erase_if(every, [&](std::uint32_t arrival) {
    return std::ranges::none_of(paths_to(arrival),
                                [&](const SkidPath& path) { return is_hot_suspect[path.suspect]; });
  });
  const FitScope around = scope_of(paths, flow, every);
  if (around.rounds > whole.rounds) fit_arrivals(paths, flow, around, hot, parts);
  return parts;
}

}  // namespace m1pmu
