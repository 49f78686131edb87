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
#include "snippet/image/object_code.h"
#include "snippet/source/settings.h"

namespace m1pmu {

// The part of the mailbox that is used if the snippet's body is a call.
struct CallSlots {
  std::uint64_t skips_setup;  // in: if not 0, the side's own set-up is skipped
  std::uint64_t skips_body;   // in: if not 0, the body is skipped
  std::uint64_t x0;           // out: x0 and d0 after the last call
  std::uint64_t d0;
};

// The data that a backend and the harness pass to each other. It lies at layout::kMailbox.
struct Mailbox {
  std::uint64_t seed;           // in: x27
  std::uint64_t chain_offset;   // in: x26
  std::uint64_t window_result;  // out: a value that the backend's closing code stores
  std::uint64_t window_scratch[7];
  std::uint64_t saved[26];  // the caller's registers
  CallSlots call;

  // Draws the values of x26 and x27 for one run.
  void start_run(const MemoryPlan& memory, Random& random);
};

// The code that starts and stops counting. `open` may overwrite one scratch register, but not the
// flags.
struct WindowCode {
  Words open;
  Words close;
};
using Window = std::function<WindowCode(int scratch_register)>;

// One body within its harness, as position-dependent code that is called as `void()`.
struct Program {
  Address base = 0;
  Words code;  // to be loaded at `base`
  Address entry = 0;
  Address first_copy = 0;  // the address of the body's first copy
  Address second_copy = 0;
  Address end_of_copies = 0;
  Words body;  // one repetition
  std::string body_text;
  // Whether the code may read the random values of x26 or x27, or what the last run left in a kept
  // register. Its runs may then differ.
  bool takes_random_input = true;
  // The label of `//@ on-fault`. If it is in the body, this is the first copy's.
  struct FaultLabel {
    Address address;
    bool is_in_body;
  };
  std::optional<FaultLabel> on_fault;

  struct LineSpan {
    Address begin;
    Address end;
    std::uint64_t period;  // the bytes of one copy
    LineTable lines;
  };
  std::vector<LineSpan> line_spans;
  std::shared_ptr<const LinkedCode> linked =
      std::make_shared<LinkedCode>();  // `code` starts with its text

  // The line of the snippet's file that the instruction at `pc` came from.
  std::optional<int> line_at(Address pc) const;
  // Where execution resumes if the instruction at `pc` accesses a bad address. Returns nothing if
  // such a fault is an error.
  std::optional<Address> after_fault_at(Address pc) const;
};

// Which of a workload's programs to run.
enum class Variant {
  Real,
  Fake,
  Empty,  // the window and the loop, without the body: what the harness adds
  Bare,   // the window without a loop: what starting and stopping adds
};

// A snippet, ready to run.
struct Workload {
  std::string file;  // for errors
  Symbols symbols;
  MemoryPlan memory;
  std::uint64_t unroll = 1;
  std::uint64_t iterations = 1;
  bool sets_iterations = false;  // the length of a run is fixed, and must not be adjusted
  bool calls_function = false;
  // The memory is a pasted loop's, and holds only zeros and pointers.
  bool has_assumed_memory = false;
  bool has_assumed_length = false;  // m1pmu, and not the user, also chose how far that loop streams
  // If this is a shortened run of such a loop, the bytes of memory that the full run would cross.
  std::uint64_t full_run_bytes = 0;
  // Indexed by Variant; without a fake side, that program's body is empty.
  std::vector<Program> programs;
  bool keeps_registers = false;
  bool enters_kernel = false;
  // With `//@ on-fault`, the code with which the fault handler stops and restarts counting. It may
  // overwrite x16.
  std::optional<WindowCode> handler_window;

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

// A plain snippet and its machine code, before the length of its loop is chosen.
struct AssembledSnippet {
  Snippet snippet;
  Symbols symbols;
  std::array<ObjectCode, 2> sides;  // the real side, then the fake one, which may be empty
  ObjectCode idle;
};

// These take a plain snippet, and throw Syntax, Assembly, Refused or Limit, with the file and line.
AssembledSnippet assemble_snippet(Snippet snippet, const Symbols& symbols);
Workload link_workload(const AssembledSnippet& code, const Window& window, const RunLength& length);

}  // namespace m1pmu
