#include "snippet/loop/value.h"

#include <algorithm>

namespace m1pmu {
namespace {

// No address depends on more inputs than this. Without a limit, tracing a checksum of many loads
// would take quadratic time.
constexpr std::size_t kMostTracedInputs = 24;

}  // namespace

TracedValue TracedValue::mix(std::uint64_t bits,
                             std::initializer_list<const TracedValue*> operands) {
  TracedValue result{bits};
  for (const TracedValue* operand : operands) {
    result.known = result.known && operand->known;
    for (const InputTerm& term : operand->terms) result.mixed.insert(term.input);
    result.mixed.insert(operand->mixed.begin(), operand->mixed.end());
  }
  while (result.mixed.size() > kMostTracedInputs) result.mixed.erase(std::prev(result.mixed.end()));
  return result;
}

TracedValue TracedValue::plus(const TracedValue& other) const {
  if (terms.size() + other.terms.size() + mixed.size() > 3 * kMostTracedInputs) {
    return mix(bits + other.bits, {this, &other});
  }
  TracedValue sum = *this;
  sum.bits += other.bits;
  sum.known = known && other.known;
  if (other.is_constant()) return sum;
  sum.mixed.insert(other.mixed.begin(), other.mixed.end());
  for (const InputTerm& term : other.terms) {
    const auto same = std::find_if(sum.terms.begin(), sum.terms.end(),
                                   [&](const InputTerm& own) { return own.input == term.input; });
    if (same == sum.terms.end()) {
      sum.terms.push_back(term);
      continue;
    }
    same->factor =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(same->factor) + term.factor);
    same->narrow = same->narrow || term.narrow;
    if (same->factor == 0) sum.terms.erase(same);
  }
  return sum;
}

TracedValue TracedValue::times(std::int64_t factor) const {
  TracedValue product = *this;
  product.bits *= factor;
  if (terms.empty()) return product;
  for (InputTerm& term : product.terms) {
    term.factor = static_cast<std::int64_t>(static_cast<std::uint64_t>(term.factor) * factor);
  }
  std::erase_if(product.terms, [](const InputTerm& term) { return term.factor == 0; });
  return product;
}

TracedValue TracedValue::low_bits(unsigned width, bool is_signed) const {
  constexpr unsigned kIndexBits = 31;
  if (width >= 64) return *this;
  const std::uint64_t top = bits << (64 - width);
  const std::uint64_t extended = is_signed || !terms.empty()
                                     ? static_cast<std::int64_t>(top) >> (64 - width)
                                     : top >> (64 - width);
  if (width < kIndexBits) return mix(extended, {this});
  TracedValue result = *this;
  result.bits = extended;
  for (InputTerm& term : result.terms) term.narrow = true;
  return result;
}

}  // namespace m1pmu
