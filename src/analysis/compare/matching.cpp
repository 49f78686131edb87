#include "analysis/compare/matching.h"

#include <algorithm>

#include "analysis/rates/agreement.h"

namespace m1pmu {
namespace {

// A distance is 1 - similarity. The limit is generous because the same event can be this far from
// itself on two cores of different widths and cache sizes.
constexpr double kFarthestMatch = 0.35;
// Another event remains a candidate if its distance is at most the nearest one's times the factor,
// plus the margin.
constexpr double kRivalFactor = 1.5;
constexpr double kRivalMargin = 0.02;

// Logarithms keep a few slow measurements from outweighing all the others.
std::vector<float> profile_of(std::span<const RateCell> column) {
  std::vector<float> profile;
  profile.reserve(column.size());
  for (const RateCell& cell : column) profile.push_back(std::log1p(cell.value));
  return profile;
}

// The Ruzicka distance: the sum of the rows' differences, divided by the sum of the rows' maxima.
double profile_distance(const std::vector<float>& a, const std::vector<float>& b) {
  double apart = 0;
  double either = 0;
  for (std::size_t row = 0; row < a.size(); ++row) {
    const float gap = std::abs(a[row] - b[row]);
    if (std::isnan(gap)) continue;
    apart += gap;
    either += std::max(a[row], b[row]);
  }
  return either < kSilentShare / 2 ? 1 : apart / either;
}

// For each event of `others`, whether it may be the partner of `event`.
std::vector<bool> candidates_for(std::span<const RateCell> event, const RateTable& others,
                                 const std::vector<double>& distances) {
  std::vector<bool> candidates(distances.size());
  if (distances.empty()) return candidates;
  const auto nearest = std::min_element(distances.begin(), distances.end());
  const double reach = std::min(kFarthestMatch, *nearest * kRivalFactor + kRivalMargin);
  const std::span<const RateCell> partner = others.column(nearest - distances.begin());
  // If the nearest event agrees with `event` in every measurement, then a single measurement in
  // which a rival differs from both rules that rival out, however small its distance.
  const bool partner_agrees = !compare_events(event, partner).told_apart();
  for (std::size_t other = 0; other < distances.size(); ++other) {
    const auto differs_from = [&](std::span<const RateCell> one) {
      return compare_events(one, others.column(other)).told_apart();
    };
    candidates[other] = distances[other] <= reach &&
                        !(partner_agrees && differs_from(event) && differs_from(partner));
  }
  return candidates;
}

// The profile of an event that is silent everywhere is left empty.
std::vector<std::vector<float>> profiles_of(const RateTable& table) {
  std::vector<std::vector<float>> profiles(table.events().size());
  for (std::size_t event = 0; event < profiles.size(); ++event) {
    if (shows_behaviour(table.column(event))) profiles[event] = profile_of(table.column(event));
  }
  return profiles;
}

// Element [i][j] says whether event i of `a` and event j of `b` are each a candidate for the other.
std::vector<std::vector<bool>> mutual_candidates(const RateTable& a, const RateTable& b) {
  const auto of_a = profiles_of(a);
  const auto of_b = profiles_of(b);
  std::vector from_a(of_a.size(), std::vector<double>(of_b.size(), 1));
  std::vector from_b(of_b.size(), std::vector<double>(of_a.size(), 1));
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    for (std::size_t j = 0; j < of_b.size(); ++j) {
      if (of_a[i].empty() || of_b[j].empty()) continue;
      from_a[i][j] = from_b[j][i] = profile_distance(of_a[i], of_b[j]);
    }
  }
  std::vector<std::vector<bool>> linked;
  linked.reserve(of_a.size());
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    linked.push_back(candidates_for(a.column(i), b, from_a[i]));
  }
  for (std::size_t j = 0; j < of_b.size(); ++j) {
    const std::vector<bool> back = candidates_for(b.column(j), a, from_b[j]);
    for (std::size_t i = 0; i < of_a.size(); ++i) linked[i][j] = linked[i][j] && back[i];
  }
  return linked;
}

}  // namespace

bool shows_behaviour(std::span<const RateCell> column) {
  return std::any_of(column.begin(), column.end(),
                     [](const RateCell& cell) { return cell.value >= kSilentShare; });
}

double similarity_of(std::span<const RateCell> a, std::span<const RateCell> b) {
  return 1 - profile_distance(profile_of(a), profile_of(b));
}

std::vector<BehaviourGroup> match_by_behaviour(const RateTable& a, const RateTable& b) {
  const std::vector<std::vector<bool>> linked = mutual_candidates(a, b);
  std::vector<bool> taken_a(a.events().size());
  std::vector<bool> taken_b(b.events().size());
  std::vector<BehaviourGroup> groups;
  for (std::size_t first = 0; first < taken_a.size(); ++first) {
    if (taken_a[first]) continue;
    taken_a[first] = true;
    BehaviourGroup group{{first}, {}};
    for (std::size_t next = 0; next < group.a.size(); ++next) {
      for (std::size_t j = 0; j < taken_b.size(); ++j) {
        if (taken_b[j] || !linked[group.a[next]][j]) continue;
        taken_b[j] = true;
        group.b.push_back(j);
        for (std::size_t i = 0; i < taken_a.size(); ++i) {
          if (taken_a[i] || !linked[i][j]) continue;
          taken_a[i] = true;
          group.a.push_back(i);
        }
      }
    }
    std::sort(group.a.begin(), group.a.end());
    std::sort(group.b.begin(), group.b.end());
    if (!group.b.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace m1pmu
