#include "sim/model/predictors.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/model/digest.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kPathMultiplier = 0x9e3779b97f4a7c15;
constexpr unsigned kDirectionIndexBits = 14;
constexpr unsigned kTargetIndexBits = 12;
constexpr unsigned kFullConfidence = 3;

std::uint64_t scramble_path(std::uint64_t value) {
  value *= kPathMultiplier;
  return (value ^ value >> 32) * kPathMultiplier;
}

// A target is remembered as its distance from the branch, and a distance of 0 means none.
std::optional<std::uint64_t> guessed_target(std::uint64_t pc, std::uint32_t guess) {
  if (guess == 0) {
    return std::nullopt;
  }
  return pc + static_cast<std::int32_t>(guess);
}

std::uint64_t direct_successor(const Instruction& branch, std::uint64_t pc, bool taken) {
  return taken ? pc + branch.branch_offset : pc + kInstructionBytes;
}

}  // namespace

PathHistory::PathHistory(unsigned longest) : branches_(std::bit_ceil(longest)) {
  const std::array<unsigned, kLengths> lengths = {0, 4, 16, longest};
  for (std::size_t index = 0; index < kLengths; ++index) {
    Window& window = windows_.at(index);
    window.length = std::min(lengths.at(index), longest);
    for (unsigned step = 0; step < window.length; ++step) {
      window.weight_of_oldest *= kPathMultiplier;
    }
  }
}

void PathHistory::record(std::uint64_t pc, std::uint64_t target) {
  const std::size_t mask = branches_.size() - 1;
  const std::uint64_t branch = scramble_path(pc ^ std::rotl(target, 32)) >> 1;
  for (std::size_t index = 1; index < kLengths; ++index) {
    Window& window = windows_[index];
    const std::uint64_t oldest = branches_[(recorded_ - window.length) & mask];
    window.hash = window.hash * kPathMultiplier + branch - oldest * window.weight_of_oldest;
  }
  branches_[recorded_++ & mask] = branch;
}

PathPredictor::PathPredictor(unsigned index_bits)
    : index_bits_(index_bits), entries_(PathHistory::kLengths << index_bits) {}

PathPredictor::Place PathPredictor::place_of(std::uint64_t pc, const PathHistory& history,
                                             std::size_t length) const {
  // Neighbouring branches get neighbouring entries, so that they do not collide.
  const std::uint64_t word = pc / kInstructionBytes;
  const std::uint64_t hash = scramble_path(history.hash(length) + (word >> index_bits_));
  const std::size_t slot = ((hash >> 40) + word) & ((std::size_t{1} << index_bits_) - 1);
  const auto tag = static_cast<std::uint32_t>(hash) >> 2 | 1U;
  return {length, length << index_bits_ | slot, tag};
}

// The table for a history of length zero has no tags, so it always matches.
PathPredictor::Place PathPredictor::longest_match(std::uint64_t pc,
                                                  const PathHistory& history) const {
  for (std::size_t length = PathHistory::kLengths - 1; length > 0; --length) {
    const Place place = place_of(pc, history, length);
    if (entries_[place.index].tag == place.tag) {
      return place;
    }
  }
  return place_of(pc, history, 0);
}

std::uint32_t PathPredictor::guess(std::uint64_t pc, const PathHistory& history) const {
  return entries_[longest_match(pc, history).index].guess;
}

void PathPredictor::set(std::size_t index, Entry entry) {
  const auto term = [index](Entry one) {
    return hash_of(index, std::bit_cast<std::uint64_t>(one));
  };
  digest_ += term(entry) - term(entries_[index]);
  entries_[index] = entry;
}

std::uint32_t PathPredictor::learn(std::uint64_t pc, const PathHistory& history,
                                   std::uint32_t outcome) {
  const Place place = longest_match(pc, history);
  const std::uint32_t guessed = entries_[place.index].guess;
  const auto train = [&](std::size_t index) {
    Entry entry = entries_[index];
    if (entry.guess == outcome) {
      if (entry.confidence == kFullConfidence) return;
      ++entry.confidence;
    } else if (entry.confidence > 0) {
      --entry.confidence;
    } else {
      entry.guess = outcome;
    }
    set(index, entry);
  };
  train(place.index);
  // Wrong paths mostly use the table that has no history, so keep training it even when a longer
  // history matched.
  if (place.length > 0) train(place_of(pc, history, 0).index);
  if (guessed != outcome && place.length + 1 < PathHistory::kLengths) {
    const Place longer = place_of(pc, history, place.length + 1);
    set(longer.index, {outcome, longer.tag, 0});
  }
  return guessed;
}

BranchPredictor::BranchPredictor(const CoreConfig& config)
    : history_(config.branch_history),
      directions_(kDirectionIndexBits),
      targets_(kTargetIndexBits),
      returns_(config.return_stack) {}

void BranchPredictor::push_return(std::uint64_t address) {
  returns_[next_return_] = address;
  next_return_ = next_return_ + 1 == returns_.size() ? 0 : next_return_ + 1;
  return_depth_ = std::min(return_depth_ + 1, returns_.size());
}

std::optional<std::uint64_t> BranchPredictor::pop_return() {
  if (return_depth_ == 0) {
    return std::nullopt;
  }
  --return_depth_;
  next_return_ = (next_return_ == 0 ? returns_.size() : next_return_) - 1;
  return returns_[next_return_];
}

BranchPredictor::Verdict BranchPredictor::resolve(const Instruction& branch, std::uint64_t pc,
                                                  bool taken, std::uint64_t target) {
  Verdict verdict;
  if (branch.is_conditional_branch()) {
    const bool guess = directions_.learn(pc, history_, taken ? 1 : 0) != 0;
    verdict = {guess != taken, direct_successor(branch, pc, guess)};
  } else if (branch.branch == BranchKind::Return) {
    verdict.fetched = pop_return();
    verdict.mispredicted = verdict.fetched != target;
  } else if (branch.is_indirect_branch()) {
    const auto distance = static_cast<std::uint32_t>(target - pc);
    const std::uint32_t guess = targets_.learn(pc, history_, distance);
    verdict = {guess != distance, guessed_target(pc, guess)};
  }
  if (branch.is_call()) {
    push_return(pc + kInstructionBytes);
  }
  if (taken) {
    history_.record(pc, target);
  }
  return verdict;
}

std::optional<std::uint64_t> BranchPredictor::follow(const Instruction& instruction,
                                                     std::uint64_t pc) const {
  if (instruction.branch == BranchKind::Return) {
    return std::nullopt;
  }
  if (instruction.is_indirect_branch()) {
    return guessed_target(pc, targets_.guess(pc, history_));
  }
  const bool taken = instruction.is_conditional_branch() ? directions_.guess(pc, history_) != 0
                                                         : instruction.is_direct_branch();
  return direct_successor(instruction, pc, taken);
}

TargetBuffer::Found TargetBuffer::learn(std::uint64_t pc, std::uint64_t target) {
  std::uint32_t& place = places_[pc / kInstructionBytes % kKnownBranches];
  if (place == 0) place = last_place_ = last_place_ % entries_.size() + 1;
  const Entry held = std::exchange(entries_[place - 1], {pc, target});
  if (held.pc != pc) return Found::Nothing;
  return held.target == target ? Found::Target : Found::OtherTarget;
}

unsigned StoreLoadPredictor::byte_mask(std::uint64_t granule, std::uint64_t address,
                                       unsigned bytes) {
  const std::uint64_t begin = granule * kGranuleBytes;
  const std::uint64_t first = std::max(address, begin) - begin;
  const std::uint64_t past = std::min<std::uint64_t>(address + bytes - begin, kGranuleBytes);
  return (1U << past) - (1U << first);
}

void StoreLoadPredictor::record_store(std::uint64_t address, unsigned bytes, Cycle issue) {
  const std::uint64_t last = (address + bytes - 1) / kGranuleBytes;
  for (std::uint64_t number = address / kGranuleBytes; number <= last; ++number) {
    granules_[number % granules_.size()] = {number, issue, byte_mask(number, address, bytes)};
  }
}

Cycle StoreLoadPredictor::store_issue(std::uint64_t address, unsigned bytes) const {
  Cycle issue = 0;
  const std::uint64_t last = (address + bytes - 1) / kGranuleBytes;
  for (std::uint64_t number = address / kGranuleBytes; number <= last; ++number) {
    const Granule& granule = granules_[number % granules_.size()];
    if (granule.number == number &&
        (granule.written_bytes & byte_mask(number, address, bytes)) != 0) {
      issue = std::max(issue, granule.issue);
    }
  }
  return issue;
}

bool StoreLoadPredictor::waits(std::uint64_t pc) {
  // After a violation, the next few unknown loads wait too. That matches the real core, whose
  // violations stay under about 0.3 a load even in code with too many loads to learn.
  constexpr unsigned kCautiousAfterViolation = 3;
  std::uint64_t& learnt = learnt_loads_[pc % learnt_loads_.size()];
  if (learnt == pc) {
    return true;
  }
  if (cautious_loads_ > 0) {
    --cautious_loads_;
    return true;
  }
  learnt = pc;
  cautious_loads_ = kCautiousAfterViolation;
  return false;
}

std::uint64_t StoreLoadPredictor::learnt() const {
  std::uint64_t digest = cautious_loads_;
  for (const std::uint64_t pc : learnt_loads_) digest = digest * kPathMultiplier + pc;
  return digest;
}

bool LoadPredictor::Streak::predicts(std::uint64_t next) {
  // A guess. It is low so that the warm-up of a short simulated run is enough to train it.
  constexpr unsigned kTrustedRepeats = 4;
  repeats = next == last ? std::min(repeats + 1, kTrustedRepeats) : 0;
  last = next;
  return repeats == kTrustedRepeats;
}

LoadPredictor::Guessed LoadPredictor::learn(std::uint64_t pc, std::uint64_t address,
                                            std::uint64_t value) {
  Entry& entry = entries_[pc % entries_.size()];
  const auto term = [&entry] {
    return hash_of(entry.pc, std::uint64_t{entry.address.repeats} << 32 | entry.value.repeats);
  };
  digest_ -= term();
  if (entry.pc != pc) {
    entry = {.pc = pc};
  }
  const Guessed guessed = {entry.address.predicts(address), entry.value.predicts(value)};
  digest_ += term();
  return guessed;
}

}  // namespace m1pmu
