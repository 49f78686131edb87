#pragma once

#include <set>

#include "snippet/loop/recognition.h"

namespace m1pmu {

// One turn of a pasted loop, or pasted code with no loop. It runs from its start to its end, and
// its registers still need values.
struct PastedLoop {
  std::array<TracedCode, 2> setups;  // the snippet's own
  // The lead-in, which is the way from the top of the paste to the loop, and then the turn.
  TracedCode code;
  std::vector<std::string> texts;  // of each instruction; a branch's is written anew
  std::size_t top = 0;             // the index at which the turn starts

  std::set<std::size_t> closing;  // the conditional branches that closed the loop
  std::set<std::size_t> exits;    // those that left it
  std::set<std::size_t> inner;    // those that close inner loops which run whole
  std::uint64_t turn_instructions = 0;
  bool keeps_harness_registers = false;  // x26 to x28 mean what they do in any snippet

  std::string repetition;
  std::vector<int> left_out;  // lines
  std::vector<std::string> assumptions;

  std::vector<int> lines_of(const std::set<std::size_t>& indexes) const;
  // Whether the lead-in points into the stack, which must then last the run as other memory does.
  bool moves_stack() const;
  bool is_in_inner_loop(std::size_t index) const;
  // Leaves out the instructions of the lead-in that write one of these registers, or all of them.
  void drop_writes(const std::function<bool(Register)>& is_dropped, bool all = false);
};

// Adds `text`, with the lines named in place of its "{}". Without lines it adds nothing.
void say_of_lines(std::vector<std::string>& notes, const std::vector<int>& lines,
                  std::string_view text);

// `source` is the body, with one statement a line. Throws Assembly or Limit, with the file and
// line.
PastedLoop cut_turn(const Snippet& snippet, const Section& source, const ObjectCode& code,
                    std::optional<LoopSpan> loop);

}  // namespace m1pmu
