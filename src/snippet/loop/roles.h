#pragma once

#include <map>
#include <string>

#include "snippet/loop/turn.h"

namespace m1pmu {

// What an input does in the addresses of a loop.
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
  std::uint64_t value = 0;  // unless it is a pointer
  std::uint64_t falls = 0;  // how much it needs for each turn besides, lest 32 bits wrap below 0
};

// The input that the load at `index` gives to the first or second register of its pair, or that a
// stand-in for an address gives.
inline InputId loaded_input(std::size_t index, unsigned part) {
  return static_cast<InputId>(Register::kCount + 2 * index + part);
}

// Gives the tracer's registers their inputs, and takes it through the snippet's own set-up, which
// overrides them. Returns the registers that can only be given theirs after the set-up.
std::vector<Register> trace_setup(Tracer& tracer, const PastedLoop& loop,
                                  const std::function<std::optional<TracedValue>(Register)>& input);

// The inputs that the body's addresses depend on. Each address gets exactly one pointer.
std::map<InputId, LoopInput> find_input_roles(const PastedLoop& loop);

}  // namespace m1pmu
