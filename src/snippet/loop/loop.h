#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "snippet/harness/workload.h"

namespace m1pmu {

// A body that is one turn of a pasted loop, or pasted code with no loop. Its branches all go
// forward, and its registers still need values.
struct PastedLoop {
  std::optional<std::size_t> closing;  // the index of the conditional branch that closed the loop
  std::vector<std::size_t> exits;      // of those that left it
  bool keeps_harness_registers;        // x26 to x28 mean what they do in any snippet
  std::vector<std::string> assumptions;
  // What the code before the loop leaves in registers, by their ids, where it is a constant.
  std::map<unsigned, std::uint64_t> constants;
};

// Null if the body means something as it stands, such as a loop with its own counter. Otherwise the
// body in `code` is cut down to one turn. Throws Assembly or Limit, with the file and line.
std::shared_ptr<const PastedLoop> find_pasted_loop(const Snippet& snippet, Side side,
                                                   const Symbols& symbols, ObjectCode& code);

}  // namespace m1pmu
