#pragma once

#include <array>
#include <string>
#include <vector>

#include "analysis/instructions/row_matching.h"
#include "analysis/rates/likeness.h"

namespace m1pmu {

enum class Aspect {
  Runs,  // it ran on one side only
  Latency,
  Throughput,
  RetiredUops,
  IntegerUops,
  MemoryUops,
  SimdUops,
  Pipes,  // their number and cycles; which pipes cannot be compared across cores
};

inline constexpr std::size_t kAspectCount = 8;

struct MatchedRow {
  const InstructionRow* a;
  const InstructionRow* b;
  std::array<Likeness, kAspectCount> likeness{};  // by Aspect
};

struct ChangedRow {
  const InstructionRow* a;
  const InstructionRow* b;
  std::vector<Aspect> aspects;
};

// It may not outlive the tables.
struct TableDiff {
  std::size_t compared = 0;
  std::vector<MatchedRow> matched;  // in the order of the first table
  std::vector<ChangedRow> changed;  // those of them whose figures or bounds differ
  std::vector<std::string> only_in_a;
  std::vector<std::string> only_in_b;
  // One side counts each unit's uops where they issue and the other where they are mapped, so they
  // are not compared.
  bool other_uop_stage = false;
};

// Rows are paired by match_rows(). A figure is compared only if both sides have it.
TableDiff diff_tables(const InstructionTable& a, const InstructionTable& b,
                      TestAuthors authors = TestAuthors::Same);

inline TestAuthors authors_of(const Source& a, const Source& b) {
  return a.imported() == b.imported() ? TestAuthors::Same : TestAuthors::Different;
}

}  // namespace m1pmu
