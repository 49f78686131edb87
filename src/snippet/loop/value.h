#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <set>
#include <vector>

namespace m1pmu {

// Something whose value the pasted code does not set: a register by its id, or what a load finds.
using InputId = unsigned;

struct InputTerm {
  InputId input;
  std::int64_t factor;
  bool narrow;  // it went through 32 bits, so it is no address, and it can wrap

  auto operator<=>(const InputTerm&) const = default;
};

// What a register holds: `bits`, plus a multiple of each input. The first term came from the
// operand where a base address usually stands.
struct TracedValue {
  std::uint64_t bits = 0;
  bool known = true;  // or else `bits` is a guess
  std::vector<InputTerm> terms;
  std::set<InputId> mixed;  // inputs that it depends on in another way than by a multiple

  static TracedValue of_input(InputId input) { return {0, true, {{input, 1, false}}}; }
  // The result of an operation that is not linear.
  static TracedValue mix(std::uint64_t bits, std::initializer_list<const TracedValue*> operands);

  bool is_constant() const { return terms.empty() && mixed.empty(); }
  TracedValue plus(const TracedValue& other) const;
  TracedValue times(std::int64_t factor) const;
  // The low `width` bits, extended. An index is taken to fit 32 bits.
  TracedValue low_bits(unsigned width, bool is_signed = false) const;
};

}  // namespace m1pmu
