#include "snippet/loop/recognition.h"

#include <algorithm>

#include "snippet/source/settings.h"

namespace m1pmu {
namespace {

// What the body would do as an ordinary snippet.
enum class PlainRun { Ends, Faults, GoesOn, Unknown };

PlainRun try_plain_run(const Snippet& snippet, const ObjectCode& code, const TracedCode& body,
                       int repetitions) {
  constexpr std::size_t kSteps = 6000;
  Tracer tracer;
  bool faults = false;
  tracer[Register::x(26)].known = snippet.memory_fill != MemoryFill::Chain;
  tracer.on_load = [&](std::size_t, unsigned, const TracedValue& address, unsigned) {
    const bool zeroed = address.bits < layout::kCode || (address.bits >= layout::kMemory &&
                                                         snippet.memory_fill == MemoryFill::Zero);
    return TracedValue{0, address.known && zeroed};
  };
  std::size_t steps = kSteps;
  for (const Piece piece : {Piece::Setup, Piece::SideSetup}) {
    if (tracer.run(TracedCode(code, piece), steps) != Tracer::End::Finished)
      return PlainRun::Unknown;
  }
  tracer.on_access = [&](std::size_t, const TracedValue& address) {
    faults = faults || (address.known && !layout::contains(address.bits));
  };
  for (steps = kSteps + repetitions * body.size(); repetitions > 0; --repetitions) {
    const Tracer::End end = tracer.run(body, steps);
    if (faults) return PlainRun::Faults;
    if (end == Tracer::End::Lost) return PlainRun::Unknown;
    if (end == Tracer::End::OutOfSteps) return PlainRun::GoesOn;
  }
  return PlainRun::Ends;
}

RegisterSet registers_written(std::span<const Instruction> instructions) {
  RegisterSet written;
  for (const Instruction& instruction : instructions) {
    for (const Register each : instruction.writes) written.set(each.id);
  }
  return written;
}

// Whether a comparison in the loop reads a register that neither the set-up nor the code before the
// loop writes. That suggests a limit which was set by code that was not pasted.
bool compares_unset_register(const ObjectCode& code, const TracedCode& body, LoopSpan loop) {
  RegisterSet set = registers_written(std::span(body.instructions).first(loop.first));
  for (const Piece piece : {Piece::Setup, Piece::SideSetup}) {
    set |= registers_written(TracedCode(code, piece).instructions);
  }
  for (std::size_t index = loop.first; index <= loop.last; ++index) {
    const Instruction& instruction = body.instructions[index];
    const bool compares =
        instruction.is_conditional_branch() || instruction.writes.contains(Register::flags());
    for (const Register read : instruction.reads) {
      if (compares && read.file() == RegisterFile::Integer && !set[read.id]) return true;
    }
  }
  return false;
}

}  // namespace

bool reaches(const TracedCode& code, std::size_t from, std::size_t to, bool forward_only) {
  std::vector<bool> seen(code.size());
  for (std::vector<std::size_t> ahead = {from}; !ahead.empty();) {
    const std::size_t index = ahead.back();
    ahead.pop_back();
    if (index == to) return true;
    if (index >= code.size() || seen[index]) continue;
    seen[index] = true;
    const std::size_t target = code.target(index).value_or(index);
    if (target > index || !forward_only) ahead.push_back(target);
    const BranchKind kind = code.instructions[index].branch;
    if (kind != BranchKind::Jump && kind != BranchKind::Return) ahead.push_back(index + 1);
  }
  return false;
}

std::vector<LoopSpan> find_loop_spans(const TracedCode& body) {
  std::vector<LoopSpan> loops;
  bool returned = false;
  for (std::size_t index = 0; index < body.size(); ++index) {
    returned = returned || body.instructions[index].branch == BranchKind::Return;
    LoopSpan loop{body.target(index).value_or(index), index};
    // Not every backward jump closes a loop. A block that was moved out of line jumps back into the
    // code, and a Go function jumps to its own start after it has grown the stack.
    const bool restarts =
        returned && loop.first == 0 && body.instructions[index].branch == BranchKind::Jump &&
        std::any_of(body.instructions.begin() + std::max<std::size_t>(index, 9) - 9,
                    body.instructions.begin() + index, std::mem_fn(&Instruction::is_call));
    if (loop.first >= index || restarts || !reaches(body, loop.first, index, false)) continue;
    for (; !loops.empty() && loops.back().last >= loop.first; loops.pop_back()) {
      loop.first = std::min(loop.first, loops.back().first);
    }
    loops.push_back(loop);
  }
  return loops;
}

bool is_pasted(const Snippet& snippet, PasteOrigin origin, const Symbols& symbols,
               const ObjectCode& code, const TracedCode& body, const std::vector<LoopSpan>& loops) {
  const bool from_tool = origin != PasteOrigin::Hand;
  if (origin == PasteOrigin::Foreign) return true;
  if (loops.empty() && !from_tool) return false;

  const auto is_one = [&](const std::optional<SourceLine>& count) {
    return count && evaluate(snippet, *count, symbols) == 1;
  };
  const bool runs_once = is_one(snippet.unroll) && is_one(snippet.iterations);
  const PlainRun plain = try_plain_run(snippet, code, body, runs_once ? 1 : 3);
  if (plain == PlainRun::Faults) return true;
  if (loops.size() != 1) return origin == PasteOrigin::Compiler && !loops.empty() && !runs_once;

  // A run of one repetition needs its counter started only once, so the set-up may do that, and the
  // loop then runs whole.
  const LoopSpan loop = loops.front();
  const bool unset = compares_unset_register(code, body, loop);
  if (runs_once && (plain == PlainRun::Ends || !unset)) return false;
  if (origin == PasteOrigin::Compiler) return true;

  // If there is no code around the loop, nothing restarts its counter for the next repetition.
  const std::span all(body.instructions);
  const auto does_nothing = [](const Instruction& each) {
    return each.operation == Operation::Nop;
  };
  const bool bare = std::all_of(all.begin(), all.begin() + loop.first, does_nothing) &&
                    std::all_of(all.begin() + loop.last + 1, all.end(), does_nothing);
  if (bare && from_tool) return true;
  if (plain != PlainRun::GoesOn) return false;
  if (!bare) return from_tool && unset;
  // A loop that writes no register, or has no conditional exit, is endless on purpose and is not a
  // paste.
  return all[loop.last].is_conditional_branch() && registers_written(all).any();
}

}  // namespace m1pmu
