#pragma once

#include <map>
#include <string>

#include "snippet/loop/turn.h"

namespace m1pmu {

// An input is a register or a place in memory that the code reads before it writes it. Its role is
// what it does in the loop's addresses, and decides the value that it is given.
enum class InputRole {
  Pointer,
  Index,   // it changes from turn to turn
  Stride,  // it is added again in each turn
  Offset,  // it is added once, as the distance between two rows is
  Factor,  // it multiplies, divides, masks or shifts
};

struct LoopInput {
  InputRole role;
  std::string name;         // "x3", "[sp, #8]"
  std::uint64_t value = 0;  // its starting value, unless it is a pointer
  // How much it falls in each turn. It must start that much higher for each turn of the run, or a
  // 32-bit index would wrap below 0.
  std::uint64_t falls = 0;
};

// The id of the input that the instruction at `index` produces. For a load, `part` is 0 or 1, for
// the first or second register of a pair. For a stand-in for an address it is 0.
inline InputId loaded_input(std::size_t index, unsigned part) {
  return static_cast<InputId>(Register::kCount + 2 * index + part);
}

// Sets the tracer's registers from `input`, and then traces the snippet's own set-up, whose writes
// override them. Returns those of x26 to x28 that get their inputs only after the set-up, since it
// may read what the harness put there.
std::vector<Register> trace_setup(Tracer& tracer, const PastedLoop& loop,
                                  const std::function<std::optional<TracedValue>(Register)>& input);

// Traces each address of the loop back to its inputs, and gives each input a role. One input of
// each address is taken for a pointer, and the others for plain numbers.
std::map<InputId, LoopInput> find_input_roles(const PastedLoop& loop);

}  // namespace m1pmu
