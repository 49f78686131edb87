#pragma once

#include <cstdint>

#include "base/random.h"
#include "chip/chip.h"
#include "sim/model/activity.h"

namespace m1pmu {

// Adds the kinds of error that real readings have to exact counts. Level 1 is the scatter of
// Dougall Johnson's M1 readings; a level multiplies both how often a count is off and by how much.
class Noise {
 public:
  Noise(double level, CoreType core, std::uint64_t seed);

  // `first` says that this code has not run before.
  void start_run(bool first);
  void add_to(ActivityCounts& counts);

 private:
  struct Scatter;

  const Scatter& scatter_of(Activity activity) const;
  bool happens(double chance);
  double relative_error(const Scatter& scatter);

  double level_;
  CoreType core_;
  Random random_;
  double drift_ = 0;
  double slowdown_ = 0;  // of this run
};

}  // namespace m1pmu
