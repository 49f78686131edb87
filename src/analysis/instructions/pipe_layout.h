#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/instruction_table.h"
#include "analysis/instructions/mix.h"

namespace m1pmu {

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
// together say how many they share. It asks only for mixes whose outcome the others leave open, and
// does without any that a recording lacks. The numbers of the pipes mean nothing on another core.
PipeLayout find_pipe_layout(const TimeMix& time);

// For how many cycles each copy of a mix's subject holds one of the blocker's pipes.
double confined_cycles(const Mix& mix, double cycles, const Blocker& blocker);

}  // namespace m1pmu
