#include "snippet/loop/footprint.h"

#include <algorithm>
#include <numeric>

namespace m1pmu {
namespace {

constexpr unsigned kAreaBits = 44;
constexpr std::int64_t kAreaReach = std::int64_t{1} << (kAreaBits - 1);

// How far `growth` in some turns goes in others. It stays finite, and far past any limit.
std::int64_t continued(std::int64_t growth, std::uint64_t traced, std::uint64_t turns) {
  const double far = static_cast<double>(growth) * static_cast<double>(turns);
  return static_cast<std::int64_t>(std::min<double>(far / static_cast<double>(traced), kAreaReach));
}

}  // namespace

Address provisional_address(std::uint64_t area) { return layout::kMemory + (area << kAreaBits); }

std::uint64_t area_of(Address provisional) {
  return (provisional - layout::kMemory + kAreaReach) >> kAreaBits;
}

Footprint::Footprint(const ObjectCode& code, const PastedLoop& loop, MemoryFill fill,
                     const std::map<InputId, std::uint64_t>& values) {
  constexpr std::uint64_t kTracedInstructions = 3000;
  const std::uint64_t length = std::max<std::uint64_t>(code[Piece::Body].words.size(), 1);
  traced_turns_ =
      2 * std::clamp<std::uint64_t>(kTracedInstructions / 2 / length, 4, kMostTracedTurns / 2);
  // A branch on floating-point data may go either way, so one trace takes in every instruction.
  for (const bool follows_branches : {false, true})
    trace(code, loop, fill, values, follows_branches);
}

void Footprint::note_access(std::size_t index, Address address, unsigned bytes,
                            std::uint64_t turn) {
  // The first turns still see assumed values that the loop replaces, which could hide its trend.
  constexpr std::uint64_t kSettlingTurns = 2;
  const std::uint64_t area = area_of(address);
  const auto low = static_cast<std::int64_t>(address - provisional_address(area));
  if (area == 0 && low < 0) return;  // the stack, or support code
  const AreaExtent touched{low, low + bytes};
  Trend& trend =
      trends_.try_emplace({area, index, turn >= kSettlingTurns}, Trend{{}, touched}).first->second;
  const auto widen = [&](const AreaExtent& extent) {
    return AreaExtent{std::min(extent.low, touched.low), std::max(extent.high, touched.high)};
  };
  trend.whole = widen(trend.whole);
  if (turn < traced_turns_ / 2) trend.early = widen(trend.early.value_or(touched));
}

void Footprint::trace(const ObjectCode& code, const PastedLoop& loop, MemoryFill fill,
                      const std::map<InputId, std::uint64_t>& values, bool follows_branches) {
  const TracedCode body(code[Piece::Body]);
  Tracer tracer;
  late_ = trace_setup(tracer, code, loop, [&](Register each) {
    return values.contains(each.id) ? std::optional(TracedValue{values.at(each.id)}) : std::nullopt;
  });
  std::uint64_t turn = 0;
  tracer.on_access = [&](std::size_t index, const TracedValue& address) {
    note_access(index, address.bits, body.instructions[index].memory->bytes, turn);
  };
  tracer.on_load = [&](std::size_t index, unsigned part, const TracedValue& address,
                       unsigned bytes) {
    const InputId input = loaded_input(index, part);
    if (!values.contains(input)) return TracedValue{0, fill == MemoryFill::Zero};
    Loads& loads = loads_[{input, follows_branches}];
    loads.bytes = bytes;
    loads.addresses.push_back(address.bits);
    return TracedValue{values.at(input)};
  };
  const std::set<std::size_t> exits(loop.exits.begin(), loop.exits.end());
  for (; turn < traced_turns_; ++turn) {
    // The bound is for code that jumps back in a way that the cutter did not take for a loop.
    std::size_t steps = 2 * body.instructions.size();
    for (std::size_t index = 0; index < body.instructions.size() && steps > 0; --steps) {
      const Instruction& instruction = body.instructions[index];
      tracer.step(body, index);
      const bool taken = follows_branches && instruction.is_direct_branch() &&
                         !instruction.is_call() && !body.relocated.contains(index) &&
                         tracer.is_taken(instruction);
      const bool closing = loop.closing == index;
      if (follows_branches && (closing || exits.contains(index))) {
        const bool leaves = tracer.knows_direction(instruction) && taken != closing;
        leaving_votes_[index] += leaves ? 1 : -1;
      }
      index += taken || (closing && follows_branches) ? instruction.branch_offset / 4 : 1;
    }
  }
}

std::map<std::uint64_t, AreaExtent> Footprint::extents(std::uint64_t turns) const {
  std::map<std::uint64_t, AreaExtent> areas;
  for (const auto& [key, trend] : trends_) {
    const AreaExtent early = trend.early.value_or(trend.whole);
    AreaExtent extent = trend.whole;
    extent.low -= continued(early.low - extent.low, traced_turns_ / 2, turns);
    extent.high += continued(extent.high - early.high, traced_turns_ / 2, turns);
    // Room for what the traced turns missed, such as the ends of a hash table.
    const std::int64_t slack = (trend.whole.high - trend.whole.low) / 4 + 4096;
    AreaExtent& area = areas.try_emplace(std::get<0>(key), extent).first->second;
    area = {std::min(area.low, extent.low - slack), std::max(area.high, extent.high + slack)};
  }
  return areas;
}

std::vector<PlantedInput> Footprint::planted(std::uint64_t turns) const {
  std::vector<PlantedInput> result;
  std::set<std::tuple<InputId, Address, std::int64_t>> seen;
  const auto plant = [&](const PlantedInput& one) {
    if (seen.emplace(one.input, one.first, one.step).second) result.push_back(one);
  };
  for (const auto& [key, loads] : loads_) {
    // An array of pointers is read at a new address in each turn, at even steps.
    const std::vector<Address>& at = loads.addresses;
    const auto step = static_cast<std::int64_t>(at.size() < 2 ? 0 : at.back() - at[at.size() - 2]);
    std::size_t first = at.size() - 1;
    while (first > 0 && at[first] - at[first - 1] == static_cast<Address>(step)) --first;
    const bool stream = at.size() - first > traced_turns_ / 2;
    if (stream) plant({key.first, at[first], loads.bytes, step, turns});
    for (std::size_t index = 0; index < (stream ? first : at.size()); ++index) {
      plant({key.first, at[index], loads.bytes});
    }
  }
  return result;
}

std::vector<std::size_t> Footprint::branches_that_leave() const {
  std::vector<std::size_t> branches;
  for (const auto& [index, votes] : leaving_votes_) {
    if (votes > 0) branches.push_back(index);
  }
  return branches;
}

}  // namespace m1pmu
