#include "backend/sim/runner.h"

#include <fmt/format.h>

#include <cstring>

#include "backend/sim/features.h"
#include "base/interrupt.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kStepsBetweenTimeChecks = 1 << 14;
// A 24 MHz timer on a core that runs about three thousand million instructions a second.
constexpr std::uint64_t kStepsPerTimerTick = 128;

constexpr Address kUntaggedBits = low_bits(56);  // Linux ignores an address's top byte
constexpr std::uint64_t kStackAlignment = 16;
constexpr std::uint64_t kAtomicGranule = 16;
constexpr std::uint32_t kFibonacciHash = 0x9e3779b9;
constexpr unsigned kZeroRegisterNumber = 31;

unsigned rt_field(std::uint32_t word) { return word & kZeroRegisterNumber; }
unsigned rs_field(std::uint32_t word) { return word >> 16 & kZeroRegisterNumber; }

bool is_wait_for_interrupt(std::uint32_t word) { return word == 0xd503207f; }
bool reads_timer(std::uint32_t word) { return (word & 0xffffffe0) == 0xd53be040; }  // cntvct_el0

// MRS and MSR of DIT and SSBS. Unicorn lacks both, and neither changes what code computes.
bool accesses_speculation_control(std::uint32_t word) {
  const std::uint32_t by_register = word & 0xffdfffe0;
  const std::uint32_t by_immediate = word & 0xfffffeff;
  return by_register == 0xd51b42a0 || by_register == 0xd51b42c0 || by_immediate == 0xd503405f ||
         by_immediate == 0xd503403f;
}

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
}

void Runner::run(Seconds timeout) {
  throw_if_interrupted();
  timeout_ = timeout;
  start_ = std::chrono::steady_clock::now();
  previous_ = nullptr;
  core_.set_wrong_path_source(this);
  const auto crash = emulator_.call(program_.entry, *this);
  if (!crash) return;
  if (crash->address && *crash->address > kUntaggedBits &&
      emulator_.peek(*crash->address & kUntaggedBits, 1) != nullptr) {
    refuse("follow a pointer with a tag in its top byte");
  }
  fault(crash->kind, crash->address);
}

void Runner::step(Address pc) {
  if (previous_ != nullptr) finish_previous(pc);
  const Slot* slot = slot_at(pc);
  if (slot == nullptr) fault(FaultKind::BadJump, pc);
  previous_ = slot->prepared;
  outcome_ = {.pc = pc};
  if (++steps_ % kStepsBetweenTimeChecks == 0) check_time();

  const Instruction& instruction = slot->prepared->instruction;
  switch (slot->handling) {
    case Handling::Nothing:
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
      if (availability_of(instruction, chip_) == Availability::NotEmulated) {
        refuse("run BF16 and I8MM instructions");
      }
      fault(FaultKind::IllegalInstruction);
  }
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

const Runner::Slot* Runner::slot_at(Address pc) {
  const std::uint64_t index = (pc - program_.base) / kInstructionBytes;
  if (index >= program_.code.size()) return nullptr;
  const std::uint32_t word = program_.code[index];
  Slot& slot = slots_[word * kFibonacciHash >> (32 - kSlotBits)];
  if (slot.prepared == nullptr || slot.word != word) slot = make_slot(word);
  return &slot;
}

Runner::Slot Runner::make_slot(std::uint32_t word) {
  const Prepared& prepared = core_.prepare(word);
  const Instruction& instruction = prepared.instruction;
  Handling handling = Handling::Nothing;
  if (availability_of(instruction, chip_) != Availability::Runs) {
    handling = Handling::Unavailable;
  } else if (instruction.memory) {
    handling = Handling::Memory;
  } else if (instruction.branch != BranchKind::None) {
    handling = Handling::Branch;
  } else if (instruction.operation == Operation::Divide) {
    handling = Handling::Divide;
  } else if (instruction.kind == Kind::System || is_wait_for_interrupt(word)) {
    handling = Handling::System;
  }
  return {&prepared, word, handling};
}

void Runner::finish_previous(Address next_pc) {
  const Instruction& instruction = previous_->instruction;
  outcome_.target = next_pc;
  if (instruction.kind == Kind::Store && instruction.memory && instruction.memory->exclusive) {
    outcome_.succeeded = read_general(rs_field(instruction.word)) == 0;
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
  const Address at = effective_address(access, outcome_.pc, read_register_) & kUntaggedBits;
  outcome_.address = at;
  if (instruction.kind == Kind::Prefetch) return;

  const bool uses_sp = access.base == Register::sp() && access.addressing != Addressing::Literal;
  if (uses_sp && emulator_.read(Register::sp()) % kStackAlignment != 0) {
    fault(FaultKind::Misaligned, emulator_.read(Register::sp()));
  }
  const bool indivisible =
      instruction.kind == Kind::Atomic || access.exclusive || access.acquire || access.release;
  if (indivisible && at % kAtomicGranule + access.bytes > kAtomicGranule) {
    fault(FaultKind::Misaligned, at);
  }
  if (instruction.operation == Operation::CompareAndSwap) {
    outcome_.succeeded = comparison_holds(instruction);
  }
}

bool Runner::comparison_holds(const Instruction& instruction) const {
  const MemoryAccess& access = *instruction.memory;
  const std::byte* memory = emulator_.peek(outcome_.address, access.bytes);
  if (memory == nullptr) return false;  // it is about to fault
  const unsigned parts = access.layout == Layout::Pair ? 2 : 1;
  const unsigned bytes = access.bytes / parts;
  for (unsigned part = 0; part < parts; ++part) {
    const std::uint64_t expected = read_general(rs_field(instruction.word) + part);
    if (std::memcmp(memory + part * bytes, &expected, bytes) != 0) return false;
  }
  return true;
}

void Runner::before_branch(const Instruction& instruction) {
  outcome_.taken = branch_is_taken(instruction, read_register_);
  if (!instruction.is_indirect_branch() || instruction.reads.empty()) return;
  // Unicorn would run whatever the bytes at a misaligned address spell.
  const Address target = emulator_.read(instruction.reads[0]);
  if (target % kInstructionBytes != 0) fault(FaultKind::BadJump, target);
}

void Runner::before_system(const Instruction& instruction) {
  const std::uint32_t word = instruction.word;
  if (const auto access = decode_register_access(word)) {
    access_pmu(*access);
  } else if (reads_timer(word)) {
    write_general(rt_field(word), steps_ / kStepsPerTimerTick);  // the host's would not repeat
  } else if (accesses_speculation_control(word)) {
    if (instruction.operation == Operation::ReadSystem) write_general(rt_field(word), 0);
  } else if (!is_wait_for_interrupt(word)) {  // Linux steps over a wfi
    return;
  }
  emulator_.skip(outcome_.pc);
}

void Runner::access_pmu(const RegisterAccess& access) {
  const auto number = static_cast<unsigned>(access.general_register);
  if (access.is_read) {
    write_general(number, pmu_.read(access.which, core_));
    return;
  }
  pmu_.write(access.which, read_general(number), core_);
  previous_ = nullptr;  // silicon counts neither write of a window
}

std::uint64_t Runner::read_general(unsigned number) const {
  return number >= kZeroRegisterNumber ? 0 : emulator_.read(Register::x(number));
}

void Runner::write_general(unsigned number, std::uint64_t value) {
  if (number != kZeroRegisterNumber) emulator_.write(Register::x(number), value);
}

void Runner::refuse(std::string_view action) const {
  throw Error(
      ErrorKind::Refused,
      fmt::format("the simulator cannot {}, although the chip can; run this on hardware", action),
      workload_.file, program_.line_at(outcome_.pc));
}

void Runner::fault(FaultKind kind, std::optional<Address> at) const {
  throw fault_error(workload_, variant_, kind, outcome_.pc, at);
}

}  // namespace m1pmu
