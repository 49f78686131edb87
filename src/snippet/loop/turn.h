#pragma once

#include <set>

#include "snippet/loop/recognition.h"

namespace m1pmu {

// One turn of a pasted loop, or pasted code that has no loop. Execution runs from its start to its
// end. Its inputs have no values yet.
struct PastedLoop {
  std::array<TracedCode, 2> setups;  // the snippet's shared set-up, and this side's
  // The lead-in and then the turn. The lead-in is the instructions on one path from the top of the
  // paste to the loop.
  TracedCode code;
  std::vector<std::string> texts;  // the source of each instruction; branches are rewritten later
  std::size_t top = 0;             // the index at which the turn starts

  std::set<std::size_t> closing;  // the conditional branches that closed the loop
  std::set<std::size_t> exits;    // the branches that left the loop
  std::set<std::size_t> inner;    // the branches that close inner loops which run in full
  std::uint64_t turn_instructions = 0;
  bool keeps_harness_registers = false;  // x26 to x28 keep the values that the harness gives them

  std::string repetition;
  std::vector<int> left_out;  // the lines that were dropped
  std::vector<std::string> assumptions;

  std::vector<int> lines_of(const std::set<std::size_t>& indexes) const;
  // Whether the lead-in takes a pointer into the stack. The stack must then be large enough for the
  // whole run, as other memory is.
  bool moves_stack() const;
  bool is_in_inner_loop(std::size_t index) const;
  // Leaves out the instructions of the lead-in that write one of these registers, or all of them.
  void drop_writes(const std::function<bool(Register)>& is_dropped, bool all = false);
};

// Adds `text` to `notes`, with the line numbers in place of its "{}". It adds nothing if there are
// no lines.
void say_of_lines(std::vector<std::string>& notes, const std::vector<int>& lines,
                  std::string_view text);

// Cuts the lead-in and one turn of `loop` out of a body. `source` is that body, with one statement
// on each line. Throws Assembly or Limit, with the file and line.
PastedLoop cut_turn(const Snippet& snippet, const Section& source, const ObjectCode& code,
                    std::optional<LoopSpan> loop);

}  // namespace m1pmu
