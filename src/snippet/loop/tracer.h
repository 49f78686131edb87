#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "isa/operands.h"
#include "snippet/image/object_code.h"
#include "snippet/loop/value.h"

namespace m1pmu {

// A piece of code, decoded once.
struct TracedCode {
  TracedCode() = default;
  TracedCode(const ObjectCode& code, Piece piece);

  // Where the direct branch at `index` goes. Nothing for a call or a branch out of the piece.
  std::optional<std::size_t> target(std::size_t index) const;
  std::size_t size() const { return instructions.size(); }

  struct Place {
    int line = 0;
    std::size_t statement = 0;  // its index in the body's source
    bool relocated = false;
    bool is_data = false;
    std::optional<std::uint64_t> literal;  // the value, if it loads a literal
    // It replaces an instruction that took the address of data that was not pasted, so its result
    // is an input.
    bool takes_input = false;
  };
  std::vector<Instruction> instructions;
  std::vector<Place> places;
};

// Interprets code symbolically, following the integer registers, the flags and memory. A vector
// register is followed only while it holds an integer that was moved there.
class Tracer {
 public:
  // Starts with the registers as the harness sets them.
  Tracer();

  // Gives the value of a load from memory that the code has not written. Its arguments are the
  // instruction's index, which register of a pair is loaded, the address and the size. If it gives
  // nothing, the value is unknown.
  std::function<std::optional<TracedValue>(std::size_t, unsigned, const TracedValue&, unsigned)>
      on_load;
  // Gives the result of an instruction that has Place::takes_input.
  std::function<TracedValue(std::size_t)> on_stand_in;
  // Is called for each load and store.
  std::function<void(std::size_t, const TracedValue& address)> on_access;
  // If set, a csel ignores the flags, and takes its first operand (true) or its second (false). If
  // only one operand depends on inputs, it takes that one.
  std::optional<bool> selects_first;

  TracedValue& operator[](Register which) { return registers_.at(which.id); }

  // Traces one instruction. A branch has no effect.
  void step(const TracedCode& code, std::size_t index);
  bool is_taken(const Instruction& branch) const;
  // Whether the values that is_taken() depends on are all known.
  bool knows_direction(const Instruction& branch) const;
  // Whether the direction is known, and also depends on no input.
  bool has_fixed_direction(const Instruction& branch) const;

  enum class End {
    Finished,
    Lost,  // at a call, or at a branch on an unknown value
    OutOfSteps,
  };
  // Traces the code from its first instruction until it runs past the last, following branches.
  // Each instruction takes one from `steps`.
  End run(const TracedCode& code, std::size_t& steps);

 private:
  struct Stored {
    TracedValue value;
    unsigned bytes;
  };
  using Place = std::pair<std::vector<InputTerm>, std::uint64_t>;

  TracedValue value_of(const IntegerOperand& operand, unsigned width) const;
  TracedValue select(const Instruction& instruction, const TracedValue& first,
                     const TracedValue& second) const;
  std::optional<TracedValue> compute(const Instruction& instruction);
  void set_flags(const TracedValue& left, const TracedValue& right, bool subtracts, unsigned width);
  void access_memory(const TracedCode& code, std::size_t index);
  TracedValue load(std::size_t index, unsigned part, const TracedValue& address, unsigned bytes);
  void store(const TracedValue& address, const TracedValue& value, unsigned bytes);

  std::array<TracedValue, Register::kCount> registers_;
  std::map<Place, Stored> memory_;
};

}  // namespace m1pmu
