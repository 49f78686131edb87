#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/random.h"
#include "snippet/object/object_code.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Every backend maps a workload at these addresses, so the same bytes run on all of them. What
// lies between the regions stays unmapped, as a fence. All fit a 39-bit address space.
namespace layout {

inline constexpr std::uint64_t kAlignment = 64 * kKiB;  // of every region: the largest page size
inline constexpr Address kBegin = 0x10'0000'0000;
inline constexpr Address kMailbox = 0x11'0000'0000;  // read-write, kAlignment long
inline constexpr Address kStack = 0x12'0000'0000;    // read-write
inline constexpr std::uint64_t kStackBytes = kMiB + kAlignment;
inline constexpr Address kStackPointer = kStack + kMiB;
inline constexpr Address kCode = 0x14'0000'0000;  // read-execute; one program every kCodeStride
inline constexpr std::uint64_t kCodeStride = kGiB;
inline constexpr Address kMemory = 0x18'0000'0000;  // read-write; what x28 points to
inline constexpr Address kEnd = 0x1c'0000'0000;

constexpr bool contains(Address address) { return address >= kBegin && address < kEnd; }

}  // namespace layout

// What a backend and the harness pass each other, at layout::kMailbox.
struct Mailbox {
  std::uint64_t seed;           // in: x27
  std::uint64_t chain_offset;   // in: x26
  std::uint64_t window_result;  // out: what the window's code saw as it closed
  std::uint64_t window_scratch[7];
  std::uint64_t saved[26];  // the caller's registers
};

// The code that starts and stops counting. Opening may overwrite one register, and no flag.
struct WindowCode {
  Words open;
  Words close;
};
using Window = std::function<WindowCode(int scratch_register)>;

// A compiled function's constants, or its writable data.
struct DataSegment {
  Address base = 0;
  std::uint64_t bytes = 0;
  Words start;  // the rest is zero
  bool writable = false;

  // Writes every byte of the mapping, as MemoryPlan::write() does.
  void write(std::span<std::byte> mapping) const;
};

// A harness: position-dependent code to call as `void()`.
struct Program {
  Address base = 0;
  Words code;  // from `base`
  Address entry = 0;
  Words body;  // one repetition
  std::string body_text;

  struct LineSpan {
    Address begin;
    Address end;
    std::uint64_t period;  // the bytes of one copy
    LineTable lines;
  };
  std::vector<LineSpan> line_spans;
  SymbolMap symbols;  // of compiled functions and their data
  std::vector<DataSegment> segments;

  // The line of the snippet's file that the instruction at `pc` came from.
  std::optional<int> line_at(Address pc) const;
};

struct MemoryPlan {
  std::uint64_t bytes = 0;  // as asked for
  MemoryFill fill = MemoryFill::Zero;
  std::uint64_t stride = 0;  // of a chain
  // Each `mem` argument of a function has a region of `bytes`, with a fence between them.
  std::uint64_t regions = 1;

  Address base(std::uint64_t region) const;
  // `bytes` rounded up to whole pages.
  std::uint64_t mapped_bytes(std::uint64_t page_size) const;
  // Writes every byte of the mapping: pages never written share one frame, and never miss.
  void write(std::span<std::byte> mapping, std::uint64_t seed) const;
  // Sets the mailbox's inputs for one run.
  void start_run(Mailbox& mailbox, Random& random) const;
};

// Which of a workload's programs to run.
enum class Variant {
  Real,
  Fake,
  Empty,  // the window and the loop alone
  Bare,   // the window alone
};

// A snippet, ready to run.
struct Workload {
  std::string file;  // for errors
  Symbols symbols;
  MemoryPlan memory;
  std::uint64_t unroll = 1;
  std::uint64_t iterations = 1;
  bool sets_iterations = false;  // the snippet chose the length of a run
  bool calls_function = false;
  std::vector<Program> programs;  // by Variant; a snippet with no fake has an empty one there
  std::vector<std::string> assumptions;

  std::uint64_t repetitions() const { return unroll * iterations; }
  const Program& program(Variant variant) const {
    return programs.at(static_cast<std::size_t>(variant));
  }
};

// What a workload is built for. The defaults suit hardware.
struct Target {
  Window window;
  std::uint64_t page_size = 16 * kKiB;
  std::uint64_t repetitions = 100'000;       // in a run, unless the snippet sets `iterations`
  std::uint64_t long_repetitions = 100'000;  // the same, for experiments that take few runs
  std::uint64_t unroll = 100;                // the most copies, unless the snippet sets `unroll`
};

struct PastedLoop;

// A snippet's machine code, before the length of its loop is chosen.
struct AssembledSnippet {
  Symbols symbols;
  MemoryPlan memory;
  std::vector<ObjectCode> sides;  // the real side, then the fake one, which may be empty
  // What stands for the body when the harness runs alone: for functions, a call of an empty one.
  ObjectCode idle;
  std::map<std::string, std::string> compiler;  // as Entry::compiler
  std::vector<std::string> warnings;
  std::array<std::shared_ptr<const PastedLoop>, 2> loops;  // by side; null if not pasted
};

// These throw Syntax, Assembly, Refused or Limit, with the file and line.
AssembledSnippet assemble_snippet(const Snippet& snippet, const Symbols& overrides,
                                  std::uint64_t page_size);
Workload link_workload(const Snippet& snippet, const AssembledSnippet& code, const Target& target);
// Both steps.
Workload build_workload(const Snippet& snippet, const Symbols& overrides, const Target& target);

// Only the memory, so that a range can be refused before anything runs. Throws Syntax or Limit.
MemoryPlan plan_memory(const Snippet& snippet, const Symbols& symbols);

}  // namespace m1pmu
