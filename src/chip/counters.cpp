#include "chip/counters.h"

#include <fmt/format.h>

#include <limits>

#include "base/text.h"

namespace m1pmu {

std::string to_string(EventId id) { return fmt::format("0x{:02x}", id.value); }

std::optional<std::uint64_t> parse_raw_event(std::string_view text) {
  const std::string lower = to_lower(text);
  if (lower.starts_with("0x")) return parse_hex(lower);
  if (lower.starts_with('r')) return parse_hex(std::string_view(lower).substr(1));
  return std::nullopt;
}

std::optional<EventId> parse_event_id(std::string_view text) {
  const std::optional<std::uint64_t> value = parse_raw_event(text);
  if (!value || *value > std::numeric_limits<std::uint16_t>::max()) return std::nullopt;
  return EventId{static_cast<std::uint16_t>(*value)};
}

std::vector<Counter> CounterMask::list() const {
  std::vector<Counter> counters;
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    if (has(counter)) counters.push_back(counter);
  }
  return counters;
}

std::string to_string(CounterMask mask) {
  std::string text;
  for (Counter first = 0; first < kCounterCount; ++first) {
    if (!mask.has(first)) continue;
    Counter last = first;
    while (mask.has(last + 1)) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last > first) text += fmt::format("-{}", last);
    first = last;
  }
  return text;
}

std::optional<CounterMask> parse_counter_list(std::string_view text) {
  CounterMask mask;
  for (const std::string_view piece : split(text, ',')) {
    const std::vector<std::string_view> ends = split(piece, '-');
    const std::optional<std::uint64_t> first = parse_unsigned(trim(ends.front()));
    const std::optional<std::uint64_t> last = parse_unsigned(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *first > *last || *last >= kCounterCount) {
      return std::nullopt;
    }
    for (std::uint64_t counter = *first; counter <= *last; ++counter) {
      mask = mask | CounterMask::of(static_cast<Counter>(counter));
    }
  }
  return mask;
}

}  // namespace m1pmu
