#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "isa/instruction.h"
#include "snippet/loop/value.h"
#include "snippet/object/object_code.h"

namespace m1pmu {

// A piece of code, decoded once.
struct TracedCode {
  explicit TracedCode(const PieceCode& code);

  const PieceCode& piece;
  std::vector<Instruction> instructions;
  std::set<std::size_t> relocated;  // indexes of words
};

// Follows the integer registers, the flags and memory through code, without running it. Of a vector
// register it knows only an integer that was parked there.
class Tracer {
 public:
  // The registers of a run, before its set-up.
  Tracer();

  // What a load finds where the code has stored nothing: its index, which register of a pair, its
  // address and size. With no answer the value is unknown.
  std::function<std::optional<TracedValue>(std::size_t, unsigned, const TracedValue&, unsigned)>
      on_load;
  // Hears of each load and store.
  std::function<void(std::size_t, const TracedValue& address)> on_access;
  // Which operand a csel gives, in place of what the flags say.
  std::optional<bool> selects_first;

  TracedValue& operator[](Register which) { return registers_.at(which.id); }

  // One instruction. A branch does nothing.
  void step(const TracedCode& code, std::size_t index);
  bool is_taken(const Instruction& branch) const;
  // Whether is_taken() is more than a guess.
  bool knows_direction(const Instruction& branch) const;

  enum class End {
    Finished,
    Lost,  // at a call, or at a branch on an unknown value
    OutOfSteps,
  };
  // From the first instruction past the last, taking `steps` from the budget.
  End run(const TracedCode& code, std::size_t& steps);

 private:
  struct Stored {
    TracedValue value;
    unsigned bytes;
  };
  using Place = std::pair<std::vector<InputTerm>, std::uint64_t>;

  TracedValue operand(unsigned number, bool may_be_sp = false) const;
  TracedValue second_operand(const Instruction& instruction) const;
  TracedValue select(const Instruction& instruction) const;
  TracedValue multiply(const Instruction& instruction) const;
  std::optional<TracedValue> compute(const Instruction& instruction);
  void set_flags(const TracedValue& left, const TracedValue& right, bool subtracts, unsigned width);
  void access_memory(const TracedCode& code, std::size_t index);
  TracedValue load(std::size_t index, unsigned part, const TracedValue& address, unsigned bytes);
  void store(const TracedValue& address, const TracedValue& value, unsigned bytes);

  std::array<TracedValue, Register::kCount> registers_;
  std::map<Place, Stored> memory_;
};

}  // namespace m1pmu
