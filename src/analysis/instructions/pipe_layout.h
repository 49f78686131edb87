#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/instructions/instruction_table.h"
#include "analysis/instructions/mix.h"

namespace m1pmu {

// It needs no pipe, so it shows how many instructions the front end delivers in a cycle.
inline constexpr std::string_view kFrontEndProbe = "nop";

// An instruction of one uop, whose copies keep a set of pipes full.
struct Blocker {
  std::string name;
  PipeSet pipes = 0;
  int width = 0;      // how many pipes those are
  double cycles = 0;  // its throughput
  const Measurement* test = nullptr;

  bool is_part_of(const Blocker& other) const {
    return pipes != other.pipes && (pipes & ~other.pipes) == 0;
  }
};

struct PipeLayout {
  double front_end = 0;           // instructions a cycle
  std::vector<Blocker> blockers;  // one for each different set, in the candidates' order
  std::vector<std::string> doubts;

  bool is_outermost(const Blocker& blocker) const;
};

// A core's pipes, from timings alone. A candidate's throughput says how many pipes it has, and two
// together say how many they share. The numbers of the pipes mean nothing on another core.
PipeLayout find_pipe_layout(const std::vector<std::string>& candidates, const TimeMix& time);

// The same from the blockers' entry.
PipeLayout recorded_pipe_layout(const Entry& blockers);

}  // namespace m1pmu
