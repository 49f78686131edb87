#include "sim/machine/wiring.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "base/random.h"
#include "chip/published.h"
#include "sim/machine/meanings.h"

namespace m1pmu {
namespace {

constexpr CounterMask kCounters5To7{0x0e0};
constexpr int kLowByteBits = 8;
constexpr unsigned kByteValues = 1U << kLowByteBits;

// On M1 two events were seen to count on counters 5 to 7, outside Apple's mask. Linux's first table
// had them there too.
CounterMask counting_mask(const Chip& chip, const Event& event) {
  const bool wider = event.name == "INST_INT_ST" || event.name == "INST_LDST";
  return chip.name == "m1" && wider ? kCounters5To7 : event.counters;
}

std::vector<unsigned> shuffled_range(unsigned begin, unsigned end, Random& random) {
  std::vector<unsigned> values(end - begin);
  std::iota(values.begin(), values.end(), begin);
  random.shuffle(values);
  return values;
}

void scramble_ids(std::vector<Wire>& wires, Random& random) {
  std::map<unsigned, std::vector<Wire*>> pages;
  for (Wire& wire : wires) pages[wire.id.value >> kLowByteBits].push_back(&wire);
  const bool one_byte = pages.rbegin()->first == 0;
  const auto high_bytes = shuffled_range(0, one_byte ? 1 : kByteValues, random);

  auto high_byte = high_bytes.begin();
  for (const auto& page : pages) {
    const auto low_bytes = shuffled_range(1, kByteValues, random);
    auto low_byte = low_bytes.begin();
    for (Wire* wire : page.second) {
      wire->id = {static_cast<std::uint16_t>(*high_byte << kLowByteBits | *low_byte++)};
    }
    ++high_byte;
  }
}

// Shuffles the masks among the events and renumbers the counters, so that none of Apple's masks
// survives.
void scramble_masks(std::span<Wire> wires, Random& random) {
  const auto renumbered = shuffled_range(kFirstProgrammable, kCounterCount, random);
  std::vector<CounterMask> masks;
  for (const Wire& wire : wires) {
    CounterMask& mask = masks.emplace_back();
    for (const Counter counter : wire.counters.list()) {
      mask = mask | CounterMask::of(static_cast<Counter>(renumbered[counter - kFirstProgrammable]));
    }
  }
  random.shuffle(masks);
  for (std::size_t index = 0; index < wires.size(); ++index) wires[index].counters = masks[index];
}

}  // namespace

std::uint64_t Wire::count(const ActivityCounts& counts) const {
  std::uint64_t sum = 0;
  for (const Activity activity : activities) sum += counts[activity];
  return sum;
}

Wiring::Wiring(const Chip& chip) {
  const EventTable table(chip);
  const NamedMeanings meanings = named_meanings(chip);
  for (const Event& event : table.events()) {
    auto meaning = meanings.find(event.name);
    if (meaning == meanings.end()) meaning = meanings.find(synonym_of(event.name));
    if (meaning == meanings.end()) continue;
    wires_.push_back({event.id, counting_mask(chip, event), meaning->second, event.id});
  }
  for (const UnnamedEvent& event : unnamed_meanings()) {
    const bool wide = chip.selector_bits > kLowByteBits;
    const EventId id{static_cast<std::uint16_t>(wide ? event.id : event.id % kByteValues)};
    if (table.at(id).name.empty()) {
      wires_.push_back({id, event.counters, event.activities, id});
    }
  }
  sort();
}

Wiring Wiring::scrambled(std::uint64_t seed) const {
  Random random(derive_seed(seed, "scramble"));
  Wiring result = *this;
  // A seed must keep giving the same ids and masks, or stored recordings of a scrambled chip would
  // no longer match it. So the event that was added to the simulator later, MemoryFault, gets its
  // id last and keeps its mask.
  const auto later = std::stable_partition(
      result.wires_.begin(), result.wires_.end(),
      [](const Wire& wire) { return wire.activities != std::vector{Activity::MemoryFault}; });
  scramble_ids(result.wires_, random);
  scramble_masks({result.wires_.begin(), later}, random);
  result.sort();
  return result;
}

const Wire* Wiring::find(EventId id) const {
  const auto wire = std::lower_bound(wires_.begin(), wires_.end(), id,
                                     [](const Wire& each, EventId key) { return each.id < key; });
  return wire != wires_.end() && wire->id == id ? &*wire : nullptr;
}

void Wiring::sort() {
  std::sort(wires_.begin(), wires_.end(), [](const Wire& a, const Wire& b) { return a.id < b.id; });
}

}  // namespace m1pmu
