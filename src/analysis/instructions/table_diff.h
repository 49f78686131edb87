#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/instruction_table.h"

namespace m1pmu {

enum class Aspect {
  Runs,  // it ran on one side only
  Latency,
  Throughput,
  RetiredUops,
  IntegerUops,
  MemoryUops,
  SimdUops,
  Pipes,  // how many, and for how long; their numbers mean nothing across cores
};

struct ChangedRow {
  const InstructionRow* a;
  const InstructionRow* b;
  std::vector<Aspect> aspects;
};

// It may not outlive the tables.
struct TableDiff {
  std::size_t compared = 0;
  std::vector<ChangedRow> changed;  // in the order of the first table
  std::vector<std::string> only_in_a;
  std::vector<std::string> only_in_b;
  // One side counts each unit's uops where they issue and the other where they are mapped, so they
  // are not compared.
  bool other_uop_stage = false;
};

// Rows are matched by name and instruction, or else by the instruction alone. A figure is compared
// only if both sides have it.
TableDiff diff_tables(const InstructionTable& a, const InstructionTable& b);

}  // namespace m1pmu
