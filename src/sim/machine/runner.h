#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "backend/backend.h"
#include "sim/machine/emulator.h"
#include "sim/machine/simulated_pmu.h"
#include "sim/model/core.h"
#include "sim/trace/core_tracer.h"

namespace m1pmu {

// Runs one program of a workload: the emulator computes its values, and each instruction is passed
// on to the core, which works out what it would have counted.
class Runner final : private Emulator::Observer, private WrongPathSource {
 public:
  // Maps the program. All the arguments must outlive the runner.
  Runner(const Workload& workload, Variant variant, const Chip& chip, Emulator& emulator,
         Core& core, SimulatedPmu& pmu);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Throws Fault, Refused, Timeout or Interrupted.
  void run(Seconds timeout, CoreTracer* tracer = nullptr);

  // The hash of memory after the last run, minus the hash before it. It is zero if the run restored
  // all that it overwrote. The mailbox is left out.
  std::uint64_t memory_change() const { return memory_change_; }
  bool read_timer() const { return read_timer_; }

 private:
  // What must be done before an instruction runs.
  enum class Handling : std::uint8_t { Nothing, Nop, Memory, Branch, Divide, System, Unavailable };

  struct Slot {
    const Prepared* prepared = nullptr;
    std::uint32_t word = 0;
    Handling handling = Handling::Nothing;
  };
  // Slots are cached by a hash of the instruction word, not by address, because even huge programs
  // have few distinct words.
  static constexpr int kSlotBits = 12;

  bool later_copies_change_nothing();
  std::uint64_t bypassed_nops_at(std::size_t index) const;
  void rehearse_branches();
  void step(Address pc) override;
  Handling take(Address pc);
  const Prepared* fetch(Address pc) override;
  std::optional<Address> address(const MemoryAccess& access, Address pc) override;

  // Null outside the program. The pointer is valid until the next call.
  const Slot* slot_at(Address pc);
  Slot make_slot(std::uint32_t word);
  void finish_previous(Address next_pc);
  void check_time() const;

  void before_memory(const Instruction& instruction);
  bool takes_expected_fault(const Instruction& instruction);
  void before_store(const Instruction& instruction);
  std::uint64_t hash_of_stored() const;
  bool comparison_holds(const Instruction& instruction) const;
  void before_branch(const Instruction& instruction);
  void before_system(const Instruction& instruction);
  void access_pmu(const RegisterAccess& access);
  std::uint64_t read_general(unsigned number) const;
  void write_general(unsigned number, std::uint64_t value);

  [[noreturn]] void reject(const Instruction& instruction) const;
  [[noreturn]] void refuse(std::string_view action) const;
  [[noreturn]] void fault(FaultKind kind, std::optional<Address> at = {}) const;

  const Workload& workload_;
  Variant variant_;
  const Program& program_;
  const Chip& chip_;
  Emulator& emulator_;
  Core& core_;
  SimulatedPmu& pmu_;
  RegisterReader read_register_;
  std::vector<Slot> slots_;
  std::optional<Address> bypassed_from_;
  // The branches of the first run, for rehearse_branches(). It is set only if later runs will take
  // the same ones.
  std::optional<std::vector<std::pair<const Instruction*, Outcome>>> branches_;

  // An instruction reaches the core only once the next one starts, when its outcome is known.
  const Prepared* previous_ = nullptr;
  Address last_accessed_ = 0;  // with its tag
  Outcome outcome_;
  // The aligned words of memory that the previous instruction may overwrite.
  std::span<const std::byte> stored_;

  std::uint64_t memory_change_ = 0;
  bool read_timer_ = false;

  CoreTracer* tracer_ = nullptr;
  std::uint64_t steps_ = 0;
  Seconds timeout_{};
  std::chrono::steady_clock::time_point start_;
};

}  // namespace m1pmu
