#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/profile/profile.h"

namespace m1pmu {

// The functions of one name in one profile. Overloads and static functions may be several.
struct FunctionSide {
  const FunctionProfile* largest = nullptr;  // null if none has a sample of the first event
  std::string object;                        // the name of its file
  double share = 0;                          // of the first event
  std::optional<double> count;               // of that event, if ProfileDiff::has_counts
};

struct FunctionChange {
  std::string name;  // empty for an object's code with no symbol, whose addresses cannot be matched
  FunctionSide a;
  FunctionSide b;
  // Whether the share and the count changed by more than sampling error. The test is corrected for
  // the number of functions that are compared.
  bool share_differs = false;
  bool count_differs = false;

  double share_change() const { return b.share - a.share; }
  // As a fraction of A's count.
  std::optional<double> count_change() const {
    return a.count > 0 ? std::optional(*b.count / *a.count - 1) : std::nullopt;
  }
};

// It may not outlive the two results.
struct ProfileDiff {
  bool has_counts = false;  // whether the samples' periods add up to each run's whole count
  FunctionChange whole;
  std::vector<FunctionChange> functions;  // significant changes first, and then the largest
  std::vector<std::string> warnings;
};

struct ComparedProfile {
  const Source& source;
  const ProfileResult& result;
  const EventTable& names;
};

// Compares the first event of two profiles, function by function. Functions are matched by name and
// by the file name of their object. Throws Recording unless both have samples of the same first
// event.
ProfileDiff diff_profiles(const ComparedProfile& first, const ComparedProfile& second);

}  // namespace m1pmu
