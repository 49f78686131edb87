#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <set>
#include <vector>

namespace m1pmu {

// Identifies a value that the pasted code reads but does not set: a register by its id, or the
// result of a load by loaded_input().
using InputId = unsigned;

struct InputTerm {
  InputId input;
  std::int64_t factor;
  bool narrow;  // it passed through a 32-bit register, so it is not a pointer and can wrap

  auto operator<=>(const InputTerm&) const = default;
};

// A symbolic value: `bits` plus a multiple of each input in `terms`. The first term came from the
// operand in which a base address usually stands.
struct TracedValue {
  std::uint64_t bits = 0;
  bool known = true;  // if false, `bits` is a guess
  std::vector<InputTerm> terms;
  std::set<InputId> mixed;  // inputs on which it depends, but not linearly

  static TracedValue of_input(InputId input) { return {0, true, {{input, 1, false}}}; }
  // The result of an operation that is not linear.
  static TracedValue mix(std::uint64_t bits, std::initializer_list<const TracedValue*> operands);

  bool is_constant() const { return terms.empty() && mixed.empty(); }
  TracedValue plus(const TracedValue& other) const;
  TracedValue times(std::int64_t factor) const;
  // The low `width` bits, extended to 64. Inputs are assumed to fit in 32 bits, so their terms
  // survive a width of 32.
  TracedValue low_bits(unsigned width, bool is_signed = false) const;
};

}  // namespace m1pmu
