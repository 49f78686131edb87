#include "sim/machine/emulator.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unicorn/unicorn.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "isa/emitter.h"
#include "isa/instruction.h"
#include "isa/words.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kMapAlignment = 16 * kKiB;
constexpr std::uint64_t kTranslationBytes = kGiB + 16 * kMiB;

// The caller of the emulated function: an eret that leaves EL1, then the place to return to.
constexpr Address kCallerCode = layout::kEnd + kGiB;
constexpr Address kReturnAddress = kCallerCode + kInstructionBytes;
constexpr std::array<std::uint32_t, 2> kCallerWords = {kEretWord, kNopWord};
constexpr Register kCallerLink = Register::x(30);

// The numbers that QEMU gives to exceptions.
enum class CpuException : std::uint32_t { SystemCall = 2, DataAbort = 4, Breakpoint = 7 };

constexpr std::uint64_t control_bits(std::initializer_list<int> positions) {
  std::uint64_t value = 0;
  for (const int position : positions) value |= std::uint64_t{1} << position;
  return value;
}

// Each row is CRn, CRm, op0, op1, op2 and the value. Pointer authentication stays off, so that
// signing leaves a pointer unchanged, because Unicorn authenticates ldraa wrongly. Unicorn uses a
// wfi to stop, so wfi must not trap.
constexpr std::array<uc_arm64_cp_reg, 8> kUserModeControls = {{
    {1, 1, 3, 6, 0, control_bits({0, 10, 16, 17})},       // SCR_EL3: NS, RW, APK, API
    {1, 1, 3, 4, 0, control_bits({31, 40, 41})},          // HCR_EL2: RW, APK, API
    {1, 0, 3, 0, 0, control_bits({14, 15, 16, 18, 26})},  // SCTLR_EL1: DZE, UCT, nTWI, nTWE, UCI
    {1, 0, 3, 0, 2, control_bits({20, 21})},              // CPACR_EL1: FPEN
    {14, 1, 3, 0, 0, control_bits({1})},                  // CNTKCTL_EL1: EL0VCTEN
    {14, 0, 3, 3, 0, 24'000'000},                         // CNTFRQ_EL0
    {4, 0, 3, 0, 0, 0},                                   // SPSR_EL1: EL0
    {4, 0, 3, 0, 1, kReturnAddress},                      // ELR_EL1
}};

void check_unicorn(uc_err status, std::string_view action) {
  if (status == UC_ERR_OK) return;
  throw Error(ErrorKind::Limit,
              fmt::format("the simulator cannot {}: {}", action, uc_strerror(status)));
}

int unicorn_register(Register which) {
  constexpr unsigned kFramePointer = 29;
  if (which.id < kFramePointer) return UC_ARM64_REG_X0 + which.id;
  if (which.id == kFramePointer) return UC_ARM64_REG_X29;
  if (which == kCallerLink) return UC_ARM64_REG_X30;
  return which == Register::sp() ? UC_ARM64_REG_SP : UC_ARM64_REG_NZCV;
}

FaultKind fault_kind_of(CpuException exception) {
  switch (exception) {
    case CpuException::SystemCall:
    case CpuException::Breakpoint:
      return FaultKind::Trap;
    case CpuException::DataAbort:  // the runner tells a bad address from a misaligned one
      return FaultKind::Misaligned;
  }
  return FaultKind::IllegalInstruction;
}

}  // namespace

// No C++ exception may unwind through Unicorn's frames, so the hooks catch them.
struct Emulator::Hooks {
  static void on_instruction(uc_engine* engine, Address pc, std::uint32_t, void* self) {
    auto& emulator = *static_cast<Emulator*>(self);
    if (emulator.crash_) return;  // a faulting dc zva stops one instruction late
    try {
      emulator.observer_->step(pc);
    } catch (...) {
      emulator.thrown_ = std::current_exception();
      uc_emu_stop(engine);
    }
  }

  static void on_exception(uc_engine* engine, std::uint32_t number, void* self) {
    auto& crash = static_cast<Emulator*>(self)->crash_;
    if (!crash) crash = Crash{fault_kind_of(static_cast<CpuException>(number))};
    uc_emu_stop(engine);
  }

  static bool on_bad_access(uc_engine*, uc_mem_type type, Address address, int, std::int64_t,
                            void* self) {
    auto& crash = static_cast<Emulator*>(self)->crash_;
    const bool fetch = type == UC_MEM_FETCH_UNMAPPED || type == UC_MEM_FETCH_PROT;
    if (!crash) crash = Crash{fetch ? FaultKind::BadJump : FaultKind::BadAddress, address};
    return false;
  }
};

void Emulator::Unmap::operator()(std::byte* memory) const { munmap(memory, bytes); }
void Emulator::Close::operator()(uc_struct* engine) const { uc_close(engine); }

Emulator::Emulator() : exits_{kReturnAddress} {
  // Unicorn ends the process if it cannot reserve room for translated code, so try that first.
  // The kernel refuses that much writable memory if the machine has less, although little is used.
  reserve(kTranslationBytes,
          "Raise the limit on address space (ulimit -v), or add memory or swap.");
  uc_engine* engine = nullptr;
  check_unicorn(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &engine), "start");
  engine_.reset(engine);
  check_unicorn(uc_ctl_set_cpu_model(engine, UC_CPU_ARM64_MAX), "choose its CPU");
  check_unicorn(uc_ctl_exits_enable(engine), "start");
  map_code(kCallerCode, kCallerWords);
  enter_user_mode();
  install_hooks();
}

Emulator::~Emulator() = default;

void Emulator::enter_user_mode() {
  for (const uc_arm64_cp_reg& control : kUserModeControls) {
    check_unicorn(uc_reg_write(engine_.get(), UC_ARM64_REG_CP_REG, &control), "set up its CPU");
  }
  check_unicorn(uc_emu_start(engine_.get(), kCallerCode, 0, 0, 0), "enter user mode");
}

void Emulator::install_hooks() {
  const auto add = [this](int type, auto* function) {
    uc_hook hook = 0;
    // Unicorn takes a range that ends before it begins, here 1 to 0, to mean all of memory.
    check_unicorn(
        uc_hook_add(engine_.get(), &hook, type, reinterpret_cast<void*>(function), this, 1, 0),
        "watch the code");
  };
  add(UC_HOOK_CODE, &Hooks::on_instruction);
  add(UC_HOOK_INTR, &Hooks::on_exception);
  add(UC_HOOK_MEM_INVALID, &Hooks::on_bad_access);
}

Emulator::Mapping Emulator::reserve(std::uint64_t bytes, std::string_view remedy) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    const std::string reason = errno_text(errno);
    throw Error(ErrorKind::Limit,
                fmt::format("the simulator cannot allocate {}: {}. {}",
                            format_bytes(static_cast<double>(bytes)), reason, remedy));
  }
  return {static_cast<std::byte*>(memory), Unmap{bytes}};
}

std::span<std::byte> Emulator::map(Address base, std::uint64_t bytes, std::uint32_t permissions) {
  bytes = (bytes + kMapAlignment - 1) / kMapAlignment * kMapAlignment;
  regions_.push_back(
      {base, reserve(bytes, "Ask for less memory."), (permissions & UC_PROT_WRITE) != 0});
  std::byte* memory = regions_.back().memory.get();
  check_unicorn(uc_mem_map_ptr(engine_.get(), base, bytes, permissions, memory), "map memory");
  return {memory, bytes};
}

std::span<std::byte> Emulator::map_data(Address base, std::uint64_t bytes) {
  return map(base, bytes, UC_PROT_READ | UC_PROT_WRITE);
}

std::span<std::byte> Emulator::map_segment(const DataSegment& segment) {
  return map(segment.base, segment.bytes, UC_PROT_READ | (segment.writable ? UC_PROT_WRITE : 0));
}

void Emulator::map_code(Address base, std::span<const std::uint32_t> code) {
  const auto memory = map(base, code.size_bytes(), UC_PROT_READ | UC_PROT_EXEC);
  for (std::size_t index = 0; index < code.size(); ++index) {
    // Large code is mostly padding, whose pages cost nothing until they are written.
    if (code[index] == 0) continue;
    std::memcpy(&memory[index * kInstructionBytes], &code[index], kInstructionBytes);
    // Unicorn aborts the process if it translates an unallocated half-precision encoding. Making
    // the address an exit stops it before it translates the word, which can still be read as data.
    if (is_unallocated_half_precision(code[index]))
      exits_.push_back(base + index * kInstructionBytes);
  }
  check_unicorn(uc_ctl_set_exits(engine_.get(), exits_.data(), exits_.size()), "load the code");
}

void Emulator::bypass(Address from, Address to) {
  Words branch;
  Emitter(branch).branch(to - from);
  std::memcpy(find(from, kInstructionBytes), branch.data(), kInstructionBytes);
}

std::byte* Emulator::find(Address address, std::uint64_t bytes) const {
  for (const Region& region : regions_) {
    const std::uint64_t offset = address - region.base;
    if (offset <= region.memory.get_deleter().bytes - bytes) return region.memory.get() + offset;
  }
  return nullptr;
}

bool Emulator::is_writable(Address address) const {
  return std::ranges::any_of(regions_, [&](const Region& region) {
    return region.writable && address - region.base < region.memory.get_deleter().bytes;
  });
}

std::optional<Crash> Emulator::call(Address entry, Observer& observer) {
  observer_ = &observer;
  crash_.reset();
  write(kCallerLink, kReturnAddress);
  write(Register::sp(), layout::kStackPointer);
  const uc_err status = uc_emu_start(engine_.get(), entry, 0, 0, 0);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (crash_) return crash_;

  Address pc = 0;
  uc_reg_read(engine_.get(), UC_ARM64_REG_PC, &pc);
  if (status == UC_ERR_OK && pc == kReturnAddress) return std::nullopt;
  // It stopped before an instruction that it cannot run.
  observer.step(pc);
  return Crash{FaultKind::IllegalInstruction};
}

std::uint64_t Emulator::read(Register which) const {
  std::uint64_t value = 0;
  uc_reg_read(engine_.get(), unicorn_register(which), &value);
  return value;
}

void Emulator::write(Register which, std::uint64_t value) {
  uc_reg_write(engine_.get(), unicorn_register(which), &value);
}

void Emulator::jump(Address pc) { uc_reg_write(engine_.get(), UC_ARM64_REG_PC, &pc); }

}  // namespace m1pmu
