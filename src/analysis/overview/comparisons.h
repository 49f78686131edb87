#pragma once

#include <map>

#include "analysis/overview/results.h"

namespace m1pmu {

// Groups the results of one command that should be compared: all its functions, or one snippet over
// lists of parameters. Each result gets the number of its group, and its ratio to the first
// function with the same parameters. If there is only one function or snippet, ratios are to the
// first result.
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
// The entry's values of those lists, in the order in which the lists were given.
std::vector<std::int64_t> listed_values(const Entry& entry);

}  // namespace m1pmu
