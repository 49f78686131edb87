#pragma once

#include <vector>

#include "analysis/instructions/instruction_table.h"

namespace m1pmu {

// Whether one tool wrote the tests of both tables. Published pages choose their own immediates,
// such as `lsr #17` where the catalogue has `lsr #7`, so between authors those need not agree.
enum class TestAuthors { Same, Different };

struct RowPair {
  const InstructionRow* a;
  const InstructionRow* b;
};

// A group is one pair, or else one row paired with each of several, such as a division with the
// pages for its fast and slow operands.
using RowGroup = std::vector<RowPair>;

// Matches rows by name and text, then by text, and then whatever their registers.
std::vector<RowGroup> match_rows(const InstructionTable& a, const InstructionTable& b,
                                 TestAuthors authors);

}  // namespace m1pmu
