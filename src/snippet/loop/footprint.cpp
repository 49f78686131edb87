#include "snippet/loop/footprint.h"

#include <algorithm>
#include <numeric>

namespace m1pmu {
namespace {

constexpr unsigned kAreaBits = 44;
constexpr std::int64_t kAreaReach = std::int64_t{1} << (kAreaBits - 1);

// Extrapolates a `growth` that was seen in `traced` turns to `turns` turns. The result is capped so
// that it cannot overflow, but the cap is far above any limit on memory.
std::int64_t continued(std::int64_t growth, std::uint64_t traced, std::uint64_t turns) {
  const double far = static_cast<double>(growth) * static_cast<double>(turns);
  return static_cast<std::int64_t>(std::min<double>(far / static_cast<double>(traced), kAreaReach));
}

}  // namespace

Address provisional_address(std::uint64_t area) { return layout::kMemory + (area << kAreaBits); }

std::uint64_t area_of(Address provisional) {
  return (provisional - layout::kMemory + kAreaReach) >> kAreaBits;
}

Footprint::Footprint(const PastedLoop& loop, MemoryFill fill,
                     const std::map<InputId, std::uint64_t>& values, std::uint64_t turns)
    : turns_(turns) {
  constexpr std::uint64_t kTracedInstructions = 3000;
  const std::uint64_t length = std::max<std::uint64_t>(loop.turn_instructions, 1);
  traced_turns_ =
      2 * std::clamp<std::uint64_t>(kTracedInstructions / 2 / length, 4, kMostTracedTurns / 2);
  // Trace twice. A branch on floating-point data may go either way, so one trace ignores branches
  // and runs every instruction.
  for (const bool follows_branches : {false, true}) trace(loop, fill, values, follows_branches);
}

void Footprint::note_access(std::size_t index, Address address, unsigned bytes,
                            std::uint64_t turn) {
  // The first turns get a trend of their own. They still use assumed values that the loop then
  // replaces, which could hide the steady trend.
  constexpr std::uint64_t kSettlingTurns = 2;
  const std::uint64_t area = area_of(address);
  const auto low = static_cast<std::int64_t>(address - provisional_address(area));
  if (area == 0 && low < 0) {
    // A mapped address below x28 is the stack or support code.
    strays_ = strays_ || !layout::contains(address);
    return;
  }
  const AreaExtent touched{low, low + bytes};
  Trend& trend =
      trends_.try_emplace({area, index, turn >= kSettlingTurns}, Trend{{}, touched}).first->second;
  const auto widen = [&](const AreaExtent& extent) {
    return AreaExtent{std::min(extent.low, touched.low), std::max(extent.high, touched.high)};
  };
  trend.whole = widen(trend.whole);
  if (turn < traced_turns_ / 2) trend.early = widen(trend.early.value_or(touched));
}

void Footprint::trace(const PastedLoop& loop, MemoryFill fill,
                      const std::map<InputId, std::uint64_t>& values, bool follows_branches) {
  const TracedCode& body = loop.code;
  Tracer tracer;
  const auto value_of = [&](InputId input) {
    return values.contains(input) ? std::optional(TracedValue{values.at(input)}) : std::nullopt;
  };
  late_ = trace_setup(tracer, loop, [&](Register each) { return value_of(each.id); });
  tracer.on_stand_in = [&](std::size_t index) {
    return value_of(loaded_input(index, 0)).value_or(TracedValue{layout::kMemory});
  };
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
  for (std::size_t index = 0; index < loop.top; ++index) tracer.step(body, index);
  std::array<std::array<std::uint64_t, Register::kStackPointer>, 3> ends{};
  for (; turn < traced_turns_; ++turn) {
    trace_turn(loop, tracer, follows_branches, follows_branches && turns_ <= traced_turns_);
    std::rotate(ends.begin(), ends.begin() + 1, ends.end());
    for (std::uint8_t id = 0; id < Register::kStackPointer; ++id) ends[2][id] = tracer[{id}].bits;
  }
  if (!follows_branches || turns_ <= traced_turns_) return;
  // A counter may pass its limit only after the traced turns. So advance each register that changes
  // by a constant step to the middle of the run, and see there which way the branches go.
  tracer.on_access = nullptr;
  tracer.on_load = [&](std::size_t index, unsigned part, const TracedValue&, unsigned) {
    return value_of(loaded_input(index, part)).value_or(TracedValue{0, fill == MemoryFill::Zero});
  };
  for (std::uint8_t id = 0; id < Register::kStackPointer; ++id) {
    const std::uint64_t step = ends[2][id] - ends[1][id];
    if (step == ends[1][id] - ends[0][id])
      tracer[{id}].bits += step * ((turns_ - traced_turns_) / 2);
  }
  for (turn = 0; turn < std::min<std::uint64_t>(traced_turns_, 9); ++turn)
    trace_turn(loop, tracer, true, true);
}

void Footprint::trace_turn(const PastedLoop& loop, Tracer& tracer, bool follows_branches,
                           bool votes) {
  const TracedCode& body = loop.code;
  std::size_t steps = 2 * (loop.turn_instructions + body.size());
  for (std::size_t index = loop.top; index < body.size() && steps > 0; --steps) {
    const Instruction& instruction = body.instructions[index];
    tracer.step(body, index);
    const bool closing = loop.closing.contains(index);
    const bool is_followed = follows_branches ||
                             (!loop.inner.empty() && tracer.has_fixed_direction(instruction) &&
                              loop.is_in_inner_loop(index)) ||
                             loop.inner.contains(index);
    const bool taken = is_followed && body.target(index) && tracer.is_taken(instruction);
    if (votes && (closing || loop.exits.contains(index))) {
      leaving_votes_[index] += tracer.knows_direction(instruction) && taken != closing ? 1 : -1;
    }
    index = taken || (closing && follows_branches) ? body.target(index).value() : index + 1;
  }
}

std::map<std::uint64_t, AreaExtent> Footprint::extents(std::uint64_t turns) const {
  std::map<std::uint64_t, AreaExtent> areas;
  for (const auto& [key, trend] : trends_) {
    const AreaExtent early = trend.early.value_or(trend.whole);
    AreaExtent extent = trend.whole;
    extent.low -= continued(early.low - extent.low, traced_turns_ / 2, turns);
    extent.high += continued(extent.high - early.high, traced_turns_ / 2, turns);
    // Leave a margin for addresses that the traced turns missed, such as the ends of a hash table.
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
    // A load whose address advances by a constant step reads an array, so the input is stored in
    // every element. Any other load gets it at each address that was seen.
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

std::set<std::size_t> Footprint::branches_that_leave() const {
  std::set<std::size_t> branches;
  for (const auto& [index, votes] : leaving_votes_) {
    if (votes > 0) branches.insert(index);
  }
  return branches;
}

}  // namespace m1pmu
