#include "analysis/instructions/placements.h"

#include <algorithm>
#include <bit>

namespace m1pmu {
namespace {

// These bound the search that a damaged recording can cause.
constexpr std::size_t kMostPlaces = 500'000;
constexpr std::size_t kMostNumberings = 64;

int pipes_in(const PipeNumbering& sets) {
  PipeSet all = 0;
  for (const PipeSet set : sets) all |= set;
  return std::popcount(all);
}

// Groups the pipes that belong to exactly the same sets. Those are interchangeable, so it matters
// only how many of each group a new set takes.
std::vector<PipeSet> groups_of_like_pipes(const PipeNumbering& sets) {
  std::vector<PipeSet> groups = {(PipeSet{1} << kMostPipes) - 1};
  for (const PipeSet set : sets) {
    std::vector<PipeSet> finer;
    for (const PipeSet group : groups) {
      if ((group & set) != 0) finer.push_back(group & set);
      if ((group & ~set) != 0) finer.push_back(group & ~set);
    }
    groups = std::move(finer);
  }
  return groups;
}

}  // namespace

Placements::Placements(const std::vector<PipeNumbering>& numberings, int width)
    : numberings_(numberings) {
  for (std::size_t index = 0; index < numberings.size(); ++index) {
    add_places({index, 0}, groups_of_like_pipes(numberings[index]), width);
  }
}

void Placements::add_places(Place so_far, std::span<const PipeSet> groups, int missing) {
  if (places_.size() == kMostPlaces) return;
  if (missing == 0) return places_.push_back(so_far);
  int left = 0;
  for (const PipeSet group : groups) left += std::popcount(group);
  if (left < missing) return;
  add_places(so_far, groups.subspan(1), missing);
  for (PipeSet rest = groups.front(); rest != 0 && missing > 0; rest &= rest - 1) {
    so_far.pipes |= rest & -rest;
    add_places(so_far, groups.subspan(1), --missing);
  }
}

int Placements::shared(const Place& place, std::size_t set) const {
  return std::popcount(place.pipes & numberings_[place.numbering][set]);
}

SharedRange Placements::shared_with(std::size_t set) const {
  SharedRange range{kMostPipes, 0};
  for (const Place& place : places_) {
    const int pipes = shared(place, set);
    range = {std::min(range.least, pipes), std::max(range.most, pipes)};
  }
  return range;
}

void Placements::keep(std::size_t set, SharedRange range) {
  std::erase_if(places_, [&](const Place& place) {
    return shared(place, set) < range.least || shared(place, set) > range.most;
  });
}

std::vector<PipeNumbering> Placements::numberings() const {
  std::vector<PipeNumbering> all;
  all.reserve(places_.size());
  for (const Place& place : places_)
    all.emplace_back(numberings_[place.numbering]).push_back(place.pipes);
  std::ranges::stable_sort(all, {}, pipes_in);
  all.resize(std::min(all.size(), kMostNumberings));
  return all;
}

PipeNumbering in_gray_code(const PipeNumbering& sets) {
  const int pipes = pipes_in(sets);
  std::vector<std::pair<std::uint64_t, int>> order;
  order.reserve(pipes);
  for (int pipe = 0; pipe < pipes; ++pipe) {
    std::uint64_t key = 0;
    for (const PipeSet set : sets) key = key << 1 | ((key ^ set >> pipe) & 1);
    order.emplace_back(~key, pipe);
  }
  std::sort(order.begin(), order.end());
  PipeNumbering renumbered(sets.size());
  for (std::size_t index = 0; index < sets.size(); ++index) {
    for (int place = 0; place < pipes; ++place) {
      renumbered[index] |= (sets[index] >> order[place].second & 1) << place;
    }
  }
  return renumbered;
}

}  // namespace m1pmu
