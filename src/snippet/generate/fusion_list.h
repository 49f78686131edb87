#pragma once

#include <string>
#include <vector>

namespace m1pmu {

// Two instructions that may issue as one uop, or one that may never issue.
struct FusionSubject {
  std::vector<std::string> instructions;
  std::string known;  // what is published of it, and by whom; may be empty

  // "cmp x0, x1; b.ne 1f"
  std::string name() const;
};

// What the arguments of `table --fusion` name, in order and each once. An argument is a pair, or a
// file with one on each line. No argument means the built-in list. Throws Usage, Io or Limit.
std::vector<FusionSubject> select_fusions(const std::vector<std::string>& arguments);

}  // namespace m1pmu
