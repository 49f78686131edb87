#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/instructions/instruction_table.h"

namespace m1pmu {

// More than any core has.
inline constexpr int kMostPipes = 30;

// One way to number the pipes: a set for each blocker.
using PipeNumbering = std::vector<PipeSet>;

// How many pipes two sets may have in common.
struct SharedRange {
  int least = 0;
  int most = 0;

  bool is_exact() const { return least == most; }
};

// Every set of pipes that one more blocker could have, given the numberings so far. Timings then
// rule places out. Several numberings are kept, because only a later blocker may show which of them
// is right.
class Placements {
 public:
  Placements(const std::vector<PipeNumbering>& numberings, int width);

  bool empty() const { return places_.empty(); }
  // How many pipes the new set may share with the set that has this index in a numbering. At least
  // one place must be left.
  SharedRange shared_with(std::size_t set) const;
  void keep(std::size_t set, SharedRange range);
  // The numberings that are left, each with the new set last. Those with the fewest pipes come
  // first.
  std::vector<PipeNumbering> numberings() const;

 private:
  struct Place {
    std::size_t numbering;
    PipeSet pipes;
  };

  void add_places(Place so_far, std::span<const PipeSet> groups, int missing);
  int shared(const Place& place, std::size_t set) const;

  const std::vector<PipeNumbering>& numberings_;
  std::vector<Place> places_;
};

// Renumbers the pipes by the Gray code of the sets that each belongs to. Most sets then have
// consecutive numbers, and print as one range.
PipeNumbering in_gray_code(const PipeNumbering& sets);

}  // namespace m1pmu
