#include "sim/machine/runner.h"

#include <fmt/format.h>

#include <bitset>
#include <cstring>

#include "base/interrupt.h"
#include "isa/encoding.h"
#include "isa/words.h"
#include "sim/machine/features.h"
#include "sim/model/digest.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kStepsBetweenTimeChecks = 1 << 14;
// A 24 MHz timer on a core that runs about three billion instructions a second.
constexpr std::uint64_t kStepsPerTimerTick = 128;

constexpr Address kUntaggedBits = low_bits(56);  // Linux ignores an address's top byte
constexpr std::uint64_t kStackAlignment = 16;
constexpr std::uint64_t kAtomicGranule = 16;
constexpr std::uint64_t kHashedBytes = sizeof(std::uint64_t);
constexpr std::size_t kMostRehearsedBranches = 1 << 19;
constexpr std::uint32_t kFibonacciHash = 0x9e3779b9;

}  // namespace

Runner::Runner(const Workload& workload, Variant variant, const Chip& chip, Emulator& emulator,
               Core& core, SimulatedPmu& pmu)
    : workload_(workload),
      variant_(variant),
      program_(workload.program(variant)),
      chip_(chip),
      emulator_(emulator),
      core_(core),
      pmu_(pmu),
      read_register_([&emulator](Register which) { return emulator.read(which); }),
      slots_(std::size_t{1} << kSlotBits) {
  emulator_.map_code(program_.base, program_.code);
  // Translating code is most of what a short run costs. So the emulator jumps over long rows of
  // nops, and over copies of the body whose values do not matter. The core is still given them all.
  for (std::size_t index = 0; index < program_.code.size(); ++index) {
    const Address at = program_.base + index * kInstructionBytes;
    if (const std::uint64_t nops = bypassed_nops_at(index))
      emulator_.bypass(at, at + nops * kInstructionBytes);
  }
  if (program_.second_copy < program_.end_of_copies && !program_.on_fault &&
      later_copies_change_nothing()) {
    bypassed_from_ = program_.second_copy;
    emulator_.bypass(program_.second_copy, program_.end_of_copies);
  }
  if (workload.has_assumed_memory && !program_.takes_random_input) branches_.emplace();
}

// The length of the row of nops that starts there, or 0 if it is short.
std::uint64_t Runner::bypassed_nops_at(std::size_t index) const {
  constexpr std::uint64_t kFewestNops = 16;
  const Words& code = program_.code;
  if (code[index] != kNopWord || (index > 0 && code[index - 1] == kNopWord)) return 0;
  std::uint64_t nops = 1;
  while (index + nops < code.size() && code[index + nops] == kNopWord) ++nops;
  return nops >= kFewestNops ? nops : 0;
}

// The predictors take several runs to learn where a loop ends. Replaying only the first run's
// branches trains them just as well, at a fraction of the cost of whole runs.
void Runner::rehearse_branches() {
  constexpr int kMostRehearsals = 6;
  if (!branches_) return;
  for (int rehearsal = 0; rehearsal < kMostRehearsals; ++rehearsal) {
    const std::uint64_t before = core_.learnt();
    for (const auto& [branch, outcome] : *branches_) core_.rehearse(*branch, outcome);
    if (core_.learnt() == before) break;
  }
  branches_.reset();
}

// True if the body runs straight through, and writes no register that its accesses or divisions
// read. Each copy then accesses and stores what the first did, and the harness reads no other
// value.
bool Runner::later_copies_change_nothing() {
  std::bitset<Register::kCount> needed;
  std::bitset<Register::kCount> written;
  for (Address pc = program_.second_copy; pc < program_.end_of_copies; pc += kInstructionBytes) {
    const Slot* slot = slot_at(pc);
    if (slot == nullptr) return false;
    const Instruction& instruction = slot->prepared->instruction;
    for (const Register each : instruction.writes) written.set(each.id);
    if (slot->handling == Handling::Nothing || slot->handling == Handling::Nop) continue;
    const std::optional<MemoryAccess>& memory = instruction.memory;
    const bool plain_access = slot->handling == Handling::Memory && memory && !memory->exclusive &&
                              memory->addressing != Addressing::Literal &&
                              instruction.kind != Kind::Atomic;
    if (!plain_access && slot->handling != Handling::Divide) return false;
    for (const Register each : instruction.reads) needed.set(each.id);
  }
  return (needed & written).none();
}

void Runner::run(Seconds timeout, CoreTracer* tracer) {
  throw_if_interrupted();
  tracer_ = tracer;
  timeout_ = timeout;
  start_ = std::chrono::steady_clock::now();
  previous_ = nullptr;
  stored_ = {};
  memory_change_ = 0;
  read_timer_ = false;
  core_.set_runs_are_random(program_.takes_random_input);
  core_.set_wrong_path_source(this);
  auto crash = emulator_.call(program_.entry, *this);
  if (!crash) return rehearse_branches();
  // Unicorn 2.1 reports an address beyond its physical address space with the same abort as a
  // misaligned one, and gives no address.
  if (crash->kind == FaultKind::Misaligned && emulator_.peek(last_accessed_, 1) == nullptr) {
    crash->kind = FaultKind::BadAddress;
    crash->address = last_accessed_;
  }
  if (crash->address && *crash->address > kUntaggedBits &&
      emulator_.peek(*crash->address & kUntaggedBits, 1) != nullptr) {
    refuse("follow a pointer with a tag in its top byte");
  }
  fault(crash->kind, crash->address);
}

void Runner::step(Address pc) {
  const Address first = pc;
  Address end = pc == bypassed_from_ ? program_.end_of_copies : pc + kInstructionBytes;
  for (; pc < end; pc += kInstructionBytes) {
    if (take(pc) == Handling::Nop && pc == first && pc != bypassed_from_)
      end = pc + bypassed_nops_at((pc - program_.base) / kInstructionBytes) * kInstructionBytes;
  }
}

inline Runner::Handling Runner::take(Address pc) {
  if (previous_ != nullptr) finish_previous(pc);
  const Slot* slot = slot_at(pc);
  if (slot == nullptr) fault(FaultKind::BadJump, pc);
  previous_ = slot->prepared;
  outcome_ = {.pc = pc};
  if (++steps_ % kStepsBetweenTimeChecks == 0) check_time();

  const Instruction& instruction = slot->prepared->instruction;
  switch (slot->handling) {
    case Handling::Nothing:
    case Handling::Nop:
      break;
    case Handling::Memory:
      before_memory(instruction);
      break;
    case Handling::Branch:
      before_branch(instruction);
      break;
    case Handling::Divide:
      outcome_.quotient_bits = quotient_bits(instruction, read_register_);
      break;
    case Handling::System:
      before_system(instruction);
      break;
    case Handling::Unavailable:
      reject(instruction);
  }
  return slot->handling;
}

void Runner::reject(const Instruction& instruction) const {
  const Availability availability = availability_of(instruction, chip_);
  if (availability.status == Availability::Status::NotSimulated) {
    refuse(fmt::format("run {}", availability.missing));
  }
  fault(FaultKind::IllegalInstruction);
}

const Prepared* Runner::fetch(Address pc) {
  const Slot* slot = slot_at(pc);
  return slot != nullptr && slot->handling != Handling::Unavailable ? slot->prepared : nullptr;
}

std::optional<Address> Runner::address(const MemoryAccess& access, Address pc) {
  const Address at = effective_address(access, pc, read_register_) & kUntaggedBits;
  if (emulator_.peek(at, 1) == nullptr) return std::nullopt;
  return at;
}

inline const Runner::Slot* Runner::slot_at(Address pc) {
  const std::uint64_t index = (pc - program_.base) / kInstructionBytes;
  if (index >= program_.code.size()) return nullptr;
  const std::uint32_t word = program_.code[index];
  Slot& slot = slots_[word * kFibonacciHash >> (32 - kSlotBits)];
  if (slot.prepared == nullptr || slot.word != word) slot = make_slot(word);
  return &slot;
}

[[gnu::noinline]] Runner::Slot Runner::make_slot(std::uint32_t word) {
  const Prepared& prepared = core_.prepare(word);
  const Instruction& instruction = prepared.instruction;
  Handling handling = Handling::Nothing;
  if (availability_of(instruction, chip_).status != Availability::Status::Runs) {
    handling = Handling::Unavailable;
  } else if (word == kNopWord) {
    handling = Handling::Nop;
  } else if (instruction.memory) {
    handling = Handling::Memory;
  } else if (instruction.branch != BranchKind::None) {
    handling = Handling::Branch;
  } else if (instruction.operation == Operation::Divide) {
    handling = Handling::Divide;
  } else if (instruction.kind == Kind::System || word == kWfiWord) {
    handling = Handling::System;
  }
  return {&prepared, word, handling};
}

inline void Runner::finish_previous(Address next_pc) {
  const Instruction& instruction = previous_->instruction;
  outcome_.target = next_pc;
  if (instruction.kind == Kind::Store && instruction.memory && instruction.memory->exclusive) {
    outcome_.succeeded = read_general(encoding::Word(instruction.word).rm()) == 0;
  }
  if (!stored_.empty()) {
    memory_change_ += hash_of_stored();
    stored_ = {};
  }
  if (branches_ && instruction.kind == Kind::Branch) {
    branches_->emplace_back(&instruction, outcome_);
    if (branches_->size() == kMostRehearsedBranches) branches_.reset();
  }
  core_.execute(*previous_, outcome_);
}

void Runner::check_time() const {
  throw_if_interrupted();
  if (std::chrono::steady_clock::now() - start_ > timeout_) {
    throw timeout_error(workload_, timeout_, program_.line_at(outcome_.pc));
  }
}

// Unicorn checks the alignment of neither sp nor ordered accesses.
void Runner::before_memory(const Instruction& instruction) {
  const MemoryAccess& access = *instruction.memory;
  last_accessed_ = effective_address(access, outcome_.pc, read_register_);
  const Address at = last_accessed_ & kUntaggedBits;
  outcome_.address = at;
  if (instruction.kind == Kind::Prefetch) {
    outcome_.succeeded = emulator_.peek(at, 1) != nullptr;
    return;
  }

  const bool uses_sp = access.base == Register::sp() && access.addressing != Addressing::Literal;
  if (uses_sp && emulator_.read(Register::sp()) % kStackAlignment != 0) {
    fault(FaultKind::Misaligned, emulator_.read(Register::sp()));
  }
  const bool indivisible =
      instruction.kind == Kind::Atomic || access.exclusive || access.acquire || access.release;
  if (indivisible && at % kAtomicGranule + access.bytes > kAtomicGranule) {
    fault(FaultKind::Misaligned, at);
  }
  if (program_.on_fault && takes_expected_fault(instruction)) [[unlikely]]
    return;
  if (instruction.kind != Kind::Load) before_store(instruction);
  if (instruction.operation == Operation::CompareAndSwap) {
    outcome_.succeeded = comparison_holds(instruction);
  } else if (previous_->predictable) {
    const std::byte* loaded = emulator_.peek(at, access.bytes);
    if (loaded != nullptr) std::memcpy(&outcome_.value, loaded, access.bytes);
  }
}

// Unicorn cannot continue after a fault. So an access that is meant to fault is detected before it
// runs, and the emulator jumps to the snippet's label instead.
bool Runner::takes_expected_fault(const Instruction& instruction) {
  const std::optional<Address> label = program_.after_fault_at(outcome_.pc);
  const bool whole_block = instruction.operation == Operation::ZeroBlock;
  const std::uint64_t bytes = instruction.memory && !whole_block ? instruction.memory->bytes : 1;
  const bool is_good = emulator_.peek(outcome_.address, bytes) != nullptr &&
                       (instruction.kind == Kind::Load || emulator_.is_writable(outcome_.address));
  if (!label || is_good) return false;
  core_.fault(*std::exchange(previous_, nullptr), outcome_.pc);
  emulator_.jump(*label);
  return true;
}

void Runner::before_store(const Instruction& instruction) {
  const std::uint64_t bytes = instruction.memory ? instruction.memory->bytes : 0;
  const Address at = outcome_.address;
  if (at - layout::kMailbox < sizeof(Mailbox)) return;
  const bool whole_block = instruction.operation == Operation::ZeroBlock;
  const Address first = at & -(whole_block ? bytes : kHashedBytes);
  const std::uint64_t covered = whole_block ? bytes : round_up(at + bytes - first, kHashedBytes);
  const std::byte* memory = emulator_.peek(first, covered);
  if (memory == nullptr) return;  // it is about to fault
  stored_ = {memory, covered};
  memory_change_ -= hash_of_stored();
}

// A sum of one hash for each word. It is subtracted before each store and added after it, so a
// word's intermediate values cancel, and only its first and last remain.
std::uint64_t Runner::hash_of_stored() const {
  std::uint64_t sum = 0;
  for (std::size_t offset = 0; offset < stored_.size(); offset += kHashedBytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, &stored_[offset], kHashedBytes);
    sum += hash_of(reinterpret_cast<std::uintptr_t>(&stored_[offset]), word);
  }
  return sum;
}

bool Runner::comparison_holds(const Instruction& instruction) const {
  const MemoryAccess& access = *instruction.memory;
  const std::byte* memory = emulator_.peek(outcome_.address, access.bytes);
  if (memory == nullptr) return false;  // it is about to fault
  const unsigned parts = access.layout == Layout::Pair ? 2 : 1;
  const unsigned bytes = access.bytes / parts;
  for (unsigned part = 0; part < parts; ++part) {
    const std::uint64_t expected = read_general(encoding::Word(instruction.word).rm() + part);
    if (std::memcmp(memory + part * bytes, &expected, bytes) != 0) return false;
  }
  return true;
}

void Runner::before_branch(const Instruction& instruction) {
  outcome_.taken = branch_is_taken(instruction, read_register_);
  if (!instruction.is_indirect_branch() || instruction.reads.empty()) return;
  // Unicorn does not fault on a branch to a misaligned address, and would run the bytes there.
  const Address target = emulator_.read(instruction.reads[0]);
  if (target % kInstructionBytes != 0) fault(FaultKind::BadJump, target);
}

void Runner::before_system(const Instruction& instruction) {
  const std::uint32_t word = instruction.word;
  const unsigned target = encoding::Word(word).rd();
  if (const auto access = decode_register_access(word)) {
    access_pmu(*access);
  } else if (reads_timer(word)) {
    write_general(target, steps_ / kStepsPerTimerTick);
    read_timer_ = true;
  } else if (accesses_dit_or_ssbs(word)) {
    // Unicorn lacks both, and neither changes what code computes.
    if (instruction.operation == Operation::ReadSystem) write_general(target, 0);
  } else if (word != kWfiWord) {  // Linux steps over a wfi
    return;
  }
  emulator_.jump(outcome_.pc + kInstructionBytes);
}

void Runner::access_pmu(const RegisterAccess& access) {
  const auto number = static_cast<unsigned>(access.general_register);
  if (access.is_read) {
    write_general(number, pmu_.read(access.which, core_));
    return;
  }
  pmu_.write(access.which, read_general(number), core_);
  previous_ = nullptr;  // real cores count neither the opening nor the closing write
  if (tracer_ == nullptr) return;
  tracer_->close_window(core_);
  if (pmu_.is_counting()) tracer_->open_window(core_);
}

std::uint64_t Runner::read_general(unsigned number) const {
  return number >= encoding::kZeroOrSp ? 0 : emulator_.read(Register::x(number));
}

void Runner::write_general(unsigned number, std::uint64_t value) {
  if (number != encoding::kZeroOrSp) emulator_.write(Register::x(number), value);
}

void Runner::refuse(std::string_view action) const {
  throw Error(ErrorKind::Refused,
              fmt::format("the simulator cannot {}; try this on Apple hardware", action),
              workload_.file, program_.line_at(outcome_.pc));
}

void Runner::fault(FaultKind kind, std::optional<Address> at) const {
  throw fault_error(workload_, variant_, kind, outcome_.pc, at);
}

}  // namespace m1pmu
