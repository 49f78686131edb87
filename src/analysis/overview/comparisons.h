#pragma once

#include <map>

#include "analysis/overview/results.h"

namespace m1pmu {

// Finds the results of one command that are versions of each other: all its functions, or one
// snippet over lists of parameters. Each gets the number of its comparison, and its ratios. These
// are to the first function with the same parameters, or else to the first result.
void add_comparisons(Results& results);

// The results in order, with those of a comparison together and any other by itself.
template <typename Result>
std::vector<std::vector<const Result*>> in_comparisons(const std::vector<Result>& results) {
  std::vector<std::vector<const Result*>> sets;
  std::map<std::size_t, std::size_t> places;
  for (const Result& one : results) {
    const std::size_t place =
        one.comparison ? places.emplace(*one.comparison, sets.size()).first->second : sets.size();
    if (place == sets.size()) sets.emplace_back();
    sets[place].push_back(&one);
  }
  return sets;
}

// The name without the values of --param lists.
const std::string& subject_of(const Entry& entry);
// Those values, in the order of the lists.
std::vector<std::int64_t> listed_values(const Entry& entry);

}  // namespace m1pmu
