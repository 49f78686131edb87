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

// Finds a core's pipes from timings alone.
// 1. Nops give the width of the front end.
// 2. A candidate blocker that runs N times a cycle has N pipes.
// 3. Two candidates that are interleaved run as many uops a cycle as they have pipes between them,
//    which gives the number that they share.
// 4. Every numbering of the pipes that fits is kept, and two candidates are timed together only if
//    those numberings disagree on their overlap.
//
// A mix that a recording lacks is skipped. The numbers of the pipes mean nothing on another core.
PipeLayout find_pipe_layout(const TimeMix& time);

// For how many cycles each copy of a mix's subject holds one of the blocker's pipes. It comes from
// the time that the subject adds to that of the blocker's copies alone.
double confined_cycles(const Mix& mix, double cycles, const Blocker& blocker);

}  // namespace m1pmu
