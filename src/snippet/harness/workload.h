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

// For a snippet whose body is a call.
struct CallSlots {
  std::uint64_t skips_setup;  // in: the side's own set-up is left out
  std::uint64_t skips_body;   // in
  std::uint64_t x0;           // out: what the last call left there
  std::uint64_t d0;
};

// What a backend and the harness pass each other, at layout::kMailbox.
struct Mailbox {
  std::uint64_t seed;           // in: x27
  std::uint64_t chain_offset;   // in: x26
  std::uint64_t window_result;  // out: what the window's code saw as it closed
  std::uint64_t window_scratch[7];
  std::uint64_t saved[26];  // the caller's registers
  CallSlots call;

  // Sets x26 and x27 for one run.
  void start_run(const MemoryPlan& memory, Random& random);
};

// The code that starts and stops counting. Opening may overwrite one register, and no flag.
struct WindowCode {
  Words open;
  Words close;
};
using Window = std::function<WindowCode(int scratch_register)>;

// A harness: position-dependent code to call as `void()`.
struct Program {
  Address base = 0;
  Words code;  // from `base`
  Address entry = 0;
  Address first_copy = 0;  // of the body
  Address second_copy = 0;
  Address end_of_copies = 0;
  Words body;  // one repetition
  std::string body_text;
  // It may read what Mailbox::start_run draws, or what the last run left in a register.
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
      std::make_shared<LinkedCode>();  // `code` starts with it

  // The line of the snippet's file that the instruction at `pc` came from.
  std::optional<int> line_at(Address pc) const;
  // Where to go on if the instruction at `pc` accesses a bad address. Nothing if that is an error.
  std::optional<Address> after_fault_at(Address pc) const;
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
  bool has_assumed_memory = false;  // a pasted loop's, which holds no data of the user's
  bool has_assumed_length = false;  // m1pmu also chose how far that loop streams
  // If the run stands for a longer one: the memory that such a loop would cross in that.
  std::uint64_t full_run_bytes = 0;
  std::vector<Program> programs;  // by Variant; a snippet with no fake has an empty one there
  bool keeps_registers = false;
  bool enters_kernel = false;
  // If faults are expected: the window for a handler, which may overwrite x16.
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
