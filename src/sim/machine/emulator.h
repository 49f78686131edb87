#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backend/backend.h"
#include "isa/registers.h"

struct uc_struct;

namespace m1pmu {

// Why emulated code stopped before it returned.
struct Crash {
  FaultKind kind;
  std::optional<Address> address;
};

// An AArch64 CPU at EL0, set up as Linux sets one up for a process. All use of Unicorn is here.
class Emulator {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    // Called before each instruction. What it throws ends the call and comes out of it.
    virtual void step(Address pc) = 0;
  };

  Emulator();
  Emulator(const Emulator&) = delete;
  Emulator& operator=(const Emulator&) = delete;
  ~Emulator();

  // Zeroed read-write memory, which lasts as long as the emulator does.
  std::span<std::byte> map_data(Address base, std::uint64_t bytes);
  std::span<std::byte> map_segment(const DataSegment& segment);
  void map_code(Address base, std::span<const std::uint32_t> code);
  // Puts a branch to `to` in place of the word at `from`, in code that has not run yet.
  void bypass(Address from, Address to);
  // The bytes at `address`; null unless all of them are mapped.
  const std::byte* peek(Address address, std::uint64_t bytes) const { return find(address, bytes); }

  bool is_writable(Address address) const;

  // Runs the function at `entry`.
  std::optional<Crash> call(Address entry, Observer& observer);

  // These are for an observer. A register is x0-x30, sp or the flags.
  std::uint64_t read(Register which) const;
  void write(Register which, std::uint64_t value);
  // Leaves out the instruction that is about to run, and goes on at `pc`.
  void jump(Address pc);

 private:
  struct Hooks;
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* memory) const;
  };
  struct Close {
    void operator()(uc_struct* engine) const;
  };
  using Mapping = std::unique_ptr<std::byte, Unmap>;
  struct Region {
    Address base;
    Mapping memory;
    bool writable;
  };

  static Mapping reserve(std::uint64_t bytes, std::string_view remedy);
  std::span<std::byte> map(Address base, std::uint64_t bytes, std::uint32_t permissions);
  std::byte* find(Address address, std::uint64_t bytes) const;
  void enter_user_mode();
  void install_hooks();

  std::vector<Region> regions_;  // declared first, so that the engine is destroyed first
  std::unique_ptr<uc_struct, Close> engine_;
  std::vector<Address> exits_;
  Observer* observer_ = nullptr;
  std::optional<Crash> crash_;
  std::exception_ptr thrown_;
};

}  // namespace m1pmu
