#pragma once

#include <cstdint>
#include <vector>

#include "analysis/instructions/instruction_table.h"
#include "isa/instruction.h"
#include "model/costs.h"

namespace m1pmu {

enum class TrialKind : std::uint8_t { Latency, Throughput, Mix, RetiredUops, IssuedUops };

// What one test gave for one repetition, in cycles or uops.
struct TestReading {
  std::size_t form = 0;  // its row in the table; the number of rows for a blocker or a helper
  double value = 0;
  // How far the reading may lie above and below an estimate, and still agree with it. Most
  // disturbances only add time, so the slack above may be the larger.
  double slack_above = 0;
  double slack_below = 0;
  double weight = 1;  // the tests of one form and kind share one vote

  [[nodiscard]] bool agrees_with(double estimate) const {
    return value - estimate <= slack_above && estimate - value <= slack_below;
  }
};

// Tests that every model must time alike, such as those of `add` and of `sub`. They are estimated
// once, and each keeps its own reading.
struct Trial {
  TrialKind kind = TrialKind::Latency;
  std::vector<Instruction> instructions;  // the distinct instructions
  std::vector<std::uint16_t> code;        // one repetition, as indexes into `instructions`
  double copies = 1;                      // of the instruction under test
  unsigned quotient_bits = 0;             // of its divisions
  bool taken = false;                     // whether its conditional branches are taken
  std::vector<TestReading> readings;

  // The votes against an estimate. A reading's vote grows from nothing at half its slack to its
  // full weight at twice its slack. It grows no further, so one wild reading cannot outvote the
  // rest.
  [[nodiscard]] double misfit(double estimate) const;
  [[nodiscard]] double votes() const;
  [[nodiscard]] bool tests_pipes() const {
    return kind == TrialKind::Throughput || kind == TrialKind::Mix;
  }
};

// No generated or published test has nearly as many instructions.
inline constexpr std::size_t kLongestTrial = 1000;

// A trial with no readings, in which every instruction counts as a copy of the one under test.
Trial trial_of(TrialKind kind, const std::vector<std::uint32_t>& code);

// The same for the code of a test, with its copies, divisions and branches. `cycles` are those that
// it took. There is no trial if the decoder does not know the code.
std::optional<Trial> trial_of_test(TrialKind kind, const Measurement& test,
                                   const std::vector<std::uint32_t>& code, double cycles);

// The instruction of a uops test, if nothing but nops ran beside it.
std::optional<std::uint32_t> lone_instruction(const Uops& uops);

// A change to a model must win this many votes more than it loses.
inline constexpr double kLeastGain = 0.2;

// The tests behind a table that have machine code which the decoder knows. `costs` says only how
// instructions are cracked.
std::vector<Trial> trials_of(const Recording& recording, const InstructionTable& table,
                             const CostTable& costs);

}  // namespace m1pmu
