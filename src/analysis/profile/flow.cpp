#include "analysis/profile/flow.h"

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_set>

#include "analysis/profile/causes.h"
#include "isa/words.h"

namespace m1pmu {
namespace {

// These bound the work for one instruction. What is left out counts as code that was not seen.
constexpr std::size_t kMostWaysIn = 16;
constexpr std::size_t kMostGuesses = 6;
constexpr std::size_t kMostCalleeWords = 1 << 14;
constexpr Spot kMostPadding = 15;

// The odds that a jump table leads to a label which direct branches also target.
constexpr float kOddsOfSharedLabel = 0.5;
// The odds that an indirect call also has targets, or a function callers, that no call chain shows.
constexpr float kOddsBeyondChains = 0.7;
// The odds that a function with a direct caller is also called through a pointer.
constexpr float kOddsOfOtherCallers = 0.9;
// The same odds, when no indirect call anywhere has samples near it.
constexpr float kOddsOfUnseenCallers = 0.05;

// Most words are not in the group of branches and system instructions, and need no decoding.
bool is_in_branch_group(std::uint32_t word) { return (word >> 26 & 7) == 5; }

bool is_conditional(BranchKind kind) {
  return kind == BranchKind::OnFlags || kind == BranchKind::OnZero || kind == BranchKind::OnBit;
}

template <typename Item>
void sort_distinct(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

void SampleDensity::finish() {
  std::sort(sums_.begin(), sums_.end());
  for (std::size_t i = 1; i < sums_.size(); ++i) sums_[i].second += sums_[i - 1].second;
}

double SampleDensity::around(Spot spot, Spot reach) const {
  const auto before = [&](Spot end) {
    const auto next = std::partition_point(sums_.begin(), sums_.end(),
                                           [&](const auto& sum) { return sum.first < end; });
    return next == sums_.begin() ? 0 : std::prev(next)->second;
  };
  return before(spot + reach + 1) - before(spot - std::min(spot, reach));
}

ControlFlow::ControlFlow(const ProfileEntry& profile, const ProfiledCode& code)
    : profile_(profile), code_(code), words_(1) {
  for (std::uint32_t object = 0; object < code.objects.size(); ++object) read_object(object);
  sort_distinct(symbols_);
  find_branches();
  for (const Arrival& arrival : profile.arrivals) {
    if (const std::optional<Spot> spot = spot_of(arrival)) density_.add(*spot, arrival.samples);
  }
  density_.finish();
  link_callers();
  guess_links();
}

void ControlFlow::read_object(std::uint32_t object) {
  for (const ObjectInstructions::Section& section : code_.objects[object].sections) {
    if (words_.size() + section.words.size() > std::numeric_limits<Spot>::max() / 2) break;
    stretches_.push_back(
        {static_cast<Spot>(words_.size()), object, section.address, section.words.size()});
    words_.insert(words_.end(), section.words.begin(), section.words.end());
    words_.push_back(0);
  }
  for (const ObjectInstructions::Symbol& symbol : code_.objects[object].functions) {
    const std::optional<Spot> start = spot_at(object, symbol.address);
    if (!start) continue;
    // Assembly often gives a symbol no size. It then reaches to the next.
    const std::uint64_t words =
        symbol.bytes == 0 ? words_.size() : symbol.bytes / kInstructionBytes;
    symbols_.emplace_back(*start, std::min<std::uint64_t>(*start + words, words_.size()));
  }
}

void ControlFlow::find_branches() {
  branches_.resize(words_.size());
  is_entry_.resize(words_.size());
  is_target_.resize(words_.size());
  for (const Link& symbol : symbols_) is_entry_[symbol.first] = true;
  for (const Stretch& stretch : stretches_) {
    is_entry_[stretch.first] = true;
    for (std::size_t i = 0; i < stretch.words; ++i) {
      const Spot spot = stretch.first + i;
      if (!is_in_branch_group(words_[spot])) continue;
      const Instruction one = decode(words_[spot]);
      branches_[spot] = one.branch;
      if (one.branch == BranchKind::Return) returns_.push_back(spot);
      if (one.branch == BranchKind::IndirectJump) indirect_jumps_.push_back(spot);
      if (one.branch == BranchKind::IndirectCall) indirect_calls_.push_back(spot);
      if (!one.is_direct_branch()) continue;
      const std::optional<Spot> to =
          spot_at(stretch.object, stretch.address + i * kInstructionBytes + one.branch_offset);
      if (!to) continue;
      direct_.emplace_back(*to, spot);
      is_target_[*to] = true;
      if (one.is_call()) is_entry_[*to] = true;
    }
  }
  std::stable_sort(direct_.begin(), direct_.end(),
                   [](const Link& a, const Link& b) { return a.first < b.first; });
  for (Spot spot = 0; spot < words_.size(); ++spot) {
    if (is_entry_[spot]) entries_.push_back(spot);
  }
}

void ControlFlow::link_callers() {
  std::set<Link> links;
  for (const ArrivalCaller& caller : code_.callers) {
    const std::optional<Spot> arrived = spot_of(profile_.arrivals[caller.arrival]);
    const std::optional<Spot> back = spot_of(caller.return_address);
    if (!arrived || !back || !is_call(*back - 1)) continue;
    const Spot entry = entry_before(*arrived);
    const std::optional<Spot> called = target(*back - 1);
    if (!called) {
      links.emplace(*back - 1, entry);
    } else if (*called != entry) {
      const CalleeExits& exits = exits_of(*called);
      if (exits.returns.empty() && exits.far_jumps.size() == 1) {
        links.emplace(exits.far_jumps.front(), entry);
      }
    }
  }
  for (const auto& [call, entry] : links) {
    callees_[call].push_back(entry);
    callers_[entry].push_back(call);
  }
}

// For indirect calls that no call chain resolves, guesses that the busiest such calls lead to the
// busiest functions. Functions that have no direct caller come first.
void ControlFlow::guess_links() {
  std::vector<Spot> calls = indirect_calls_;
  std::copy_if(indirect_jumps_.begin(), indirect_jumps_.end(), std::back_inserter(calls),
               [&](Spot jump) { return !is_table_jump(jump); });
  std::erase_if(calls, [&](Spot call) { return heat(call) == 0; });
  guessed_calls_ = hottest(calls, kMostGuesses);
  std::vector<Spot> of_called;
  std::vector<Spot> of_others;
  for (const Spot one : returns_) {
    if (heat(one) == 0) continue;
    const std::optional<Spot> symbol = symbol_at(one);
    (symbol && is_called(*symbol) ? of_called : of_others).push_back(one);
  }
  guessed_returns_ = hottest(of_others, kMostGuesses);
  for (const Spot one : hottest(of_called, kMostGuesses)) guessed_returns_.push_back(one);
}

std::optional<Spot> ControlFlow::spot_at(std::uint32_t object, std::uint64_t address) const {
  const auto next =
      std::partition_point(stretches_.begin(), stretches_.end(), [&](const Stretch& one) {
        return one.object < object || (one.object == object && one.address <= address);
      });
  if (next == stretches_.begin()) return std::nullopt;
  const Stretch& stretch = *std::prev(next);
  const std::uint64_t index = (address - stretch.address) / kInstructionBytes;
  if (stretch.object != object || index >= stretch.words) return std::nullopt;
  return stretch.first + index;
}

std::optional<Spot> ControlFlow::spot_of(const CodePlace& place) const {
  return spot_at(profile_.functions[place.function].object, place.address);
}

std::pair<std::uint32_t, std::uint64_t> ControlFlow::object_and_address(Spot spot) const {
  const Stretch& stretch = *std::prev(std::partition_point(
      stretches_.begin(), stretches_.end(), [&](const Stretch& one) { return one.first <= spot; }));
  return {stretch.object,
          stretch.address + std::uint64_t{spot - stretch.first} * kInstructionBytes};
}

CodePlace ControlFlow::place_of(Spot spot) const {
  const auto [object, address] = object_and_address(spot);
  return {code_.function_at(object, address), address};
}

bool ControlFlow::is_call(Spot spot) const {
  return branches_[spot] == BranchKind::Call || branches_[spot] == BranchKind::IndirectCall;
}

std::optional<Spot> ControlFlow::target(Spot spot) const {
  const std::optional<std::int64_t> offset = direct_branch_offset(words_[spot]);
  if (!offset) return std::nullopt;
  const auto [object, address] = object_and_address(spot);
  return spot_at(object, address + *offset);
}

std::optional<Spot> ControlFlow::symbol_at(Spot spot) const {
  const auto next = std::partition_point(symbols_.begin(), symbols_.end(),
                                         [&](const Link& one) { return one.first <= spot; });
  if (next == symbols_.begin() || spot >= std::prev(next)->second) return std::nullopt;
  return std::prev(next)->first;
}

Spot ControlFlow::entry_before(Spot spot) const {
  return *std::prev(std::upper_bound(entries_.begin(), entries_.end(), spot));
}

std::span<const ControlFlow::Link> ControlFlow::links_to(Spot spot) const {
  const auto [first, last] =
      std::equal_range(direct_.begin(), direct_.end(), Link(spot, 0),
                       [](const Link& a, const Link& b) { return a.first < b.first; });
  return {first, last};
}

bool ControlFlow::is_label(Spot spot) const {
  return std::ranges::any_of(links_to(spot), [&](const Link& link) {
    return !is_call(link.second) && entry_before(link.second) == entry_before(spot);
  });
}

bool ControlFlow::is_called(Spot entry) const {
  return std::ranges::any_of(links_to(entry), [&](const Link& link) {
    return is_call(link.second) || entry_before(link.second) != entry;
  });
}

// Whether execution can go on to the next instruction, by falling through or when a call returns.
bool ControlFlow::runs_on(Spot spot) const {
  const auto is_padding = [&](Spot one) {
    return words_[one] == kNopWord && !is_entry_[one] && !is_target_[one];
  };
  Spot last = spot;
  while (spot - last < kMostPadding && is_padding(last)) --last;
  // A call at the end of a function is one that does not return.
  if (is_call(last)) return !is_entry_[spot + 1];
  if (branches_[last] != BranchKind::None) return is_conditional(branches_[last]);
  const std::uint32_t word = words_[last];
  if (!is_in_branch_group(word)) return word != 0;
  return is_system_call(word) || decode(word).operation != Operation::Exception;
}

// A jump through a table is recognised by the `add` that computes its target just before it.
bool ControlFlow::is_table_jump(Spot spot) const {
  const RegisterList address = decode(words_[spot]).reads;
  for (Spot before = spot - 1; spot - before <= 3 && words_[before] != 0; --before) {
    const Instruction one = decode(words_[before]);
    for (const Register written : one.writes) {
      if (std::find(address.begin(), address.end(), written) == address.end()) continue;
      return one.operation == Operation::Add;
    }
  }
  return false;
}

// The ABI reserves x16 and x17 for PLT stubs and veneers.
bool ControlFlow::is_stub_jump(Spot spot) const {
  const RegisterList address = decode(words_[spot]).reads;
  const auto is_kept = [](Register one) {
    return one == Register::x(16) || one == Register::x(17);
  };
  return std::any_of(address.begin(), address.end(), is_kept) && !is_table_jump(spot);
}

std::vector<Spot> ControlFlow::in_function(Spot spot, const std::vector<Spot>& sorted) const {
  const auto next = std::upper_bound(entries_.begin(), entries_.end(), spot);
  auto first = std::lower_bound(sorted.begin(), sorted.end(), *std::prev(next));
  auto last = next == entries_.end() ? sorted.end() : std::lower_bound(first, sorted.end(), *next);
  // Stripped code with no direct calls looks like one huge function.
  constexpr std::ptrdiff_t kMostOnEachSide = 256;
  const auto middle = std::lower_bound(first, last, spot);
  return {middle - std::min(middle - first, kMostOnEachSide),
          middle + std::min(last - middle, kMostOnEachSide)};
}

double ControlFlow::heat(Spot spot) const {
  if (branches_[spot] != BranchKind::IndirectJump || !is_stub_jump(spot)) {
    return density_.around(spot, kMostSkid);
  }
  // PLT stubs are packed together, so count only the samples in this stub and not its neighbours'.
  const Spot entry = entry_before(spot);
  return spot - entry < kMostSkid ? density_.around(spot - 1, 2) : density_.around(spot, kMostSkid);
}

std::vector<Spot> ControlFlow::hottest(const std::vector<Spot>& spots, std::size_t most) const {
  if (spots.size() == 1) return spots;
  std::vector<std::pair<double, Spot>> ranked;
  ranked.reserve(spots.size());
  for (const Spot spot : spots) ranked.emplace_back(-heat(spot), spot);
  sort_distinct(ranked);
  std::vector<Spot> found(std::min(most, ranked.size()));
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = ranked[i].second;
  return found;
}

const CalleeExits& ControlFlow::exits_of(Spot entry) {
  const auto [known, is_new] = exits_.try_emplace(entry);
  CalleeExits& exits = known->second;
  if (!is_new) return exits;
  std::vector<Spot> starts = {entry};
  std::unordered_set<Spot> seen;
  const auto add_all_returns = [&](Spot spot) {
    const std::vector<Spot> all = in_function(spot, returns_);
    exits.returns.insert(exits.returns.end(), all.begin(), all.end());
  };
  for (std::size_t words = 0; !starts.empty();) {
    Spot spot = starts.back();
    starts.pop_back();
    for (; ++words < kMostCalleeWords && words_[spot] != 0; ++spot) {
      const BranchKind kind = branches_[spot];
      if (kind != BranchKind::None && !is_call(spot)) {
        if (!seen.insert(spot).second) break;
        if (kind == BranchKind::Return) exits.returns.push_back(spot);
        if (kind == BranchKind::IndirectJump && !is_stub_jump(spot)) add_all_returns(spot);
        if (kind == BranchKind::IndirectJump && !is_table_jump(spot)) {
          exits.far_jumps.push_back(spot);
        }
        if (const std::optional<Spot> to = target(spot)) starts.push_back(*to);
        if (!is_conditional(kind)) break;
      } else if (is_entry_[spot + 1] && !runs_on(spot)) {
        break;
      }
    }
    if (words == kMostCalleeWords) add_all_returns(entry);
  }
  sort_distinct(exits.returns);
  return exits;
}

bool ControlFlow::only_follows(Spot spot) const {
  return !is_entry_[spot] && !is_target_[spot] && branches_[spot - 1] == BranchKind::None &&
         runs_on(spot - 1);
}

void ControlFlow::add_way(WaysIn& in, WayIn way) {
  const BranchKind kind = branches_[way.from];
  const bool is_forced =
      kind == BranchKind::None || kind == BranchKind::Jump || kind == BranchKind::Call;
  const auto is_same = [&](const WayIn& other) { return other.from == way.from; };
  if (std::ranges::any_of(in.ways, is_same)) return;
  if (in.ways.size() == kMostWaysIn) {
    in.unseen = 1;
    return;
  }
  if (!is_forced) {
    const auto [fork, is_new] = fork_at_.try_emplace(way.from, ways_out_.size());
    if (is_new) ways_out_.push_back(0);
    ways_out_[fork->second] = is_conditional(kind) ? 2 : ways_out_[fork->second] + 1;
    way.choice = forks_.size();
    forks_.push_back(fork->second);
  }
  in.ways.push_back(way);
}

void ControlFlow::add_returns(WaysIn& in, Spot call) {
  const std::optional<Spot> callee = target(call);
  const CalleeExits exits = callee ? exits_of(*callee) : CalleeExits{{}, {call}};
  for (const Spot one : hottest(exits.returns, kMostWaysIn + 1)) add_way(in, {one});
  in.unseen_after = {call};
  for (const Spot jump : exits.far_jumps) {
    const auto linked = callees_.find(jump);
    in.unseen = std::max(in.unseen, linked == callees_.end() ? 1 : kOddsBeyondChains);
    std::vector<Spot> returns = linked == callees_.end() ? guessed_returns_ : std::vector<Spot>();
    for (const Spot entry : linked == callees_.end() ? std::vector<Spot>() : linked->second) {
      const std::vector<Spot>& more = exits_of(entry).returns;
      returns.insert(returns.end(), more.begin(), more.end());
    }
    for (const Spot one : hottest(returns, kMostWaysIn))
      add_way(in, {.from = one, .is_far = true, .guessed = linked == callees_.end()});
  }
}

void ControlFlow::add_indirect_calls(WaysIn& in, Spot entry) {
  const bool has_live_caller = std::ranges::any_of(links_to(entry), [&](const Link& link) {
    return (is_call(link.second) || entry_before(link.second) != entry) && heat(link.second) > 0;
  });
  const auto linked = callers_.find(entry);
  const bool is_linked = linked != callers_.end();
  float unseen = is_linked ? kOddsBeyondChains : has_live_caller ? kOddsOfOtherCallers : 1;
  if (has_live_caller && !is_linked && guessed_calls_.empty()) unseen = kOddsOfUnseenCallers;
  in.unseen = std::max(in.unseen, unseen);
  const std::vector<Spot> calls = is_linked ? hottest(linked->second, kMostWaysIn) : guessed_calls_;
  // The list of guessed calls is shown only if it is complete, and not cut to the busiest few.
  if (is_linked || calls.size() < kMostGuesses) in.unseen_after = calls;
  for (const Spot call : calls) {
    add_way(in, {.from = call, .is_far = true, .guessed = !is_linked});
  }
}

const WaysIn& ControlFlow::ways_in(Spot spot) {
  const auto [known, is_new] = ways_in_.try_emplace(spot);
  WaysIn& in = known->second;
  if (!is_new) return in;
  const bool follows = runs_on(spot - 1);
  if (follows && !is_call(spot - 1)) add_way(in, {spot - 1});
  std::vector<Spot> direct;
  for (const Link& link : links_to(spot)) direct.push_back(link.second);
  for (const Spot from : hottest(direct, kMostWaysIn + 1)) add_way(in, {from});
  if (follows && is_call(spot - 1)) add_returns(in, spot - 1);

  const bool is_orphan = !follows && direct.empty();
  if (!is_entry_[spot] && (is_orphan || !direct.empty())) {
    std::vector<Spot> jumps = in_function(spot, indirect_jumps_);
    std::erase_if(jumps, [&](Spot jump) { return is_stub_jump(jump); });
    for (const Spot jump : hottest(jumps, is_orphan ? kMostWaysIn + 1 : 1)) {
      add_way(in, {.from = jump, .odds = is_orphan ? 1 : kOddsOfSharedLabel});
    }
  }
  in.is_entry = is_entry_[spot] || (is_orphan && !symbol_at(spot));
  if (in.is_entry) add_indirect_calls(in, spot);
  if (in.ways.empty()) in.unseen = 1;
  return in;
}

}  // namespace m1pmu
