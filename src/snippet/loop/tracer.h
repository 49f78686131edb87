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
    std::optional<std::uint64_t> literal;  // that it loads
    bool takes_input = false;              // it stands in for the address of data that is missing
  };
  std::vector<Instruction> instructions;
  std::vector<Place> places;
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
  // What an instruction that stands in for an address gives.
  std::function<TracedValue(std::size_t)> on_stand_in;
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
  // Whether, besides, it is the same whatever the inputs are.
  bool has_fixed_direction(const Instruction& branch) const;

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
