#include "snippet/loop/turn.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

// The limit on a turn, inner loops included. It is needed because every instruction of several
// turns is traced.
constexpr std::uint64_t kMostTurnInstructions = 100'000;

bool is_alignment(const Statement& statement) {
  return statement.mnemonic.starts_with('.') && statement.mnemonic.ends_with("align");
}

// The same code, with the part of the loop that lies above `header` moved to the loop's end.
TracedCode rotated(const TracedCode& body, LoopSpan loop, std::size_t header) {
  const auto moved = [&](std::size_t index) {
    if (index < loop.first || index > loop.last) return index;
    return index - header + (index < header ? loop.last + 1 : loop.first);
  };
  TracedCode result = body;
  for (std::size_t index = 0; index < body.size(); ++index) {
    result.places[moved(index)] = body.places[index];
    Instruction& instruction = result.instructions[moved(index)] = body.instructions[index];
    if (const std::optional<std::size_t> target = body.target(index))
      instruction.branch_offset = static_cast<std::int32_t>(moved(*target) - moved(index)) * 4;
  }
  return result;
}

class TurnCutter {
 public:
  TurnCutter(const Snippet& snippet, const Section& source, const ObjectCode& code,
             std::optional<LoopSpan> loop, std::optional<std::size_t> header = {})
      : snippet_(snippet),
        source_(source),
        body_(code, Piece::Body),
        loops_(loop.has_value()),
        end_(body_.size()) {
    if (loop) {
      begin_ = loop->first;
      end_ = loop->last + 1;
    } else if (body_.instructions.back().branch == BranchKind::Return) {
      --end_;
    }
    bottom_ = std::max<std::size_t>(end_, 1) - 1;  // a body that is only a `ret` leaves end_ at 0
    if (loop && header) {
      body_ = rotated(body_, *loop, *header);
      bottom_ -= *header - begin_;
    }
    result_.setups = {TracedCode(code, Piece::Setup), TracedCode(code, Piece::SideSetup)};
    const auto changes_text = [](const SourceLine& line) {
      const Statement statement = parse_statement(line.text);
      const std::string& name = statement.mnemonic;
      return statement.is_definition() || name == ".macro" || name == ".rept" ||
             name.starts_with(".irp") || name == ".include" || name == ".set" ||
             name.starts_with(".eq");
    };
    is_literal_ = std::ranges::none_of(source, changes_text) &&
                  std::ranges::none_of(snippet.preamble, [](const SourceLine& line) {
                    return line.text.find(".macro") != std::string::npos ||
                           line.text.find(".include") != std::string::npos;
                  });
  }

  PastedLoop cut() {
    const std::set<std::size_t> lead_in = find_lead_in();
    for (std::size_t index = 0; index < body_.size(); ++index) {
      const bool inside = index >= begin_ && index < end_;
      const Instruction& instruction = body_.instructions[index];
      if (index == begin_) result_.top = result_.code.size();
      places_.push_back(result_.code.size());
      if (instruction.operation == Operation::Nop && is_alignment(statement_of(index))) continue;
      if (inside || (lead_in.contains(index) && instruction.branch == BranchKind::None)) {
        keep(index);
      } else {
        result_.left_out.push_back(line_of(index));
      }
    }
    places_.push_back(result_.code.size());
    for (std::size_t index = begin_; index < end_; ++index) {
      if (body_.instructions[index].branch != BranchKind::None) straighten(index);
    }
    // The snippet's own set-up overrides the lead-in, so drop what the lead-in writes to the same
    // registers.
    result_.drop_writes([&](Register each) {
      return each != Register::flags() &&
             std::ranges::any_of(result_.setups, [&](const TracedCode& setup) {
               return std::ranges::any_of(setup.instructions, [&](const Instruction& one) {
                 return one.writes.contains(each);
               });
             });
    });
    while (!settle_inner_loops()) continue;
    describe();
    return std::move(result_);
  }

  // The loop's real header, if it is not the loop's first instruction. Call this after cut().
  // Compilers may put a loop's rare blocks above its header, and the closing branch then looks like
  // that of an inner loop. Falling through it to the first instruction would be a path that the
  // real code never takes.
  std::optional<std::size_t> header_below_top() const {
    if (!loops_ || !once_.contains(places_[bottom_])) return std::nullopt;
    for (std::size_t index = begin_; index < bottom_; ++index) {
      if (body_.target(index) == begin_ && !reaches(body_, index + 1, bottom_, true))
        return std::nullopt;
    }
    return body_.target(bottom_);
  }

 private:
  int line_of(std::size_t index) const { return body_.places[index].line; }

  Statement statement_of(std::size_t index) const {
    const std::size_t origin = body_.places[index].statement;
    Statement statement = parse_statement(origin < source_.size() ? source_[origin].text : "");
    statement.labels.clear();
    return statement;
  }

  // Finds a path to the loop from as early in the paste as possible, preferring to fall through.
  // The path starts after the last call, since registers do not survive that.
  std::set<std::size_t> find_lead_in() const {
    std::vector<std::optional<std::size_t>> next(begin_);
    const auto leads_there = [&](std::size_t index) {
      return index < begin_ ? next[index].has_value() : index < end_;
    };
    std::size_t start = begin_;
    for (std::size_t index = begin_; index-- > 0;) {
      const Instruction& instruction = body_.instructions[index];
      const bool falls =
          instruction.branch == BranchKind::None || instruction.is_conditional_branch();
      if (instruction.is_call() || instruction.kind == Kind::System ||
          body_.places[index].is_data != body_.places[begin_].is_data)
        continue;
      const std::size_t target = body_.target(index).value_or(index);
      if (target > index && leads_there(target)) next[index] = target;
      if (falls && leads_there(index + 1)) next[index] = index + 1;
      if (next[index]) start = index;
    }
    std::set<std::size_t> way;
    for (; start < begin_; start = next[start].value()) way.insert(start);
    return way;
  }

  // Adds an instruction to the result. If macros or symbols produced it, its text would not
  // assemble by itself, so it is written as `.inst`.
  void keep(std::size_t index) {
    const Instruction& instruction = body_.instructions[index];
    TracedCode::Place place = body_.places[index];
    const Statement statement = statement_of(index);
    const bool stands_alone =
        is_literal_ && statement.is_instruction() && !statement.addresses_label();
    place.takes_input = index < begin_ && statement.mnemonic == "mov" &&
                        !instruction.writes.empty() &&
                        statement.operands.back() == fmt::format("#{:#x}", layout::kMemory);
    result_.code.instructions.push_back(instruction);
    result_.code.places.push_back(place);
    result_.texts.push_back(
        stands_alone || place.relocated
            ? statement.text()
            : fmt::format(".inst {:#010x}  // {}", instruction.word, statement.text()));
  }

  void send(std::size_t place, std::size_t target) {
    Instruction& branch = result_.code.instructions[place];
    if (branch.branch == BranchKind::Return) branch.branch = BranchKind::Jump;
    branch.branch_offset = static_cast<std::int32_t>(target - place) * 4;
  }

  // Redirects a branch so that one turn runs from its start to its end. A branch back to the top
  // goes to the next repetition. A conditional branch out of the loop goes to the next instruction,
  // so the loop is never left. A branch within the loop keeps its target.
  void straighten(std::size_t index) {
    const Instruction& instruction = body_.instructions[index];
    const std::size_t place = places_[index];
    const std::size_t next_turn = result_.code.size();
    const auto refuse = [&](std::string_view what) {
      throw Error(ErrorKind::Assembly,
                  fmt::format("this {} that was not pasted; put it in '//@ support', or measure "
                              "the whole function from its file with --function",
                              what),
                  snippet_.file, line_of(index));
    };
    if (instruction.branch == BranchKind::Call && !body_.places[index].relocated)
      refuse("calls a function");
    const bool through_register =
        instruction.is_indirect_branch() && instruction.branch != BranchKind::Return;
    if (through_register && snippet_.setup.empty() &&
        (snippet_.support.empty() || snippet_.support[0].text == ".balign 16")) {
      refuse("branches through a register, to code");
    }
    if (instruction.branch == BranchKind::Return && loops_) return send(place, next_turn);
    const std::optional<std::size_t> target = body_.target(index);
    if (!target) return;

    const bool leaves = *target == index || (loops_ && (*target < begin_ || *target >= end_));
    const bool closes = (loops_ && *target == begin_) || (!loops_ && leaves && index + 1 == end_);
    // Whether it closes an inner loop. The jump back from a block that the compiler moved out of
    // line does not.
    const bool repeats =
        !leaves && !closes && *target < index &&
        (instruction.is_conditional_branch() || reaches(body_, *target, index, true));
    if (repeats) result_.inner.insert(place);
    if (!instruction.is_conditional_branch())
      return send(place, leaves || closes ? next_turn : places_[*target]);
    if (closes && (index == bottom_ || !reaches(body_, index + 1, end_ - 1, true))) {
      result_.closing.insert(place);
    } else if (leaves) {
      result_.exits.insert(place);
      return send(place, place + 1);
    } else if (!repeats) {
      forward_lines_.push_back(line_of(index));
    }
    send(place, closes ? next_turn : places_[*target]);
  }

  // Decides which inner loops run in full, which are those with a constant count. It traces one
  // turn, with every input and every register that the loop writes unknown. If the end of an inner
  // loop depends on one of those, that loop is made to run once, and this returns false so that it
  // is called again.
  bool settle_inner_loops() {
    const TracedCode& code = result_.code;
    result_.turn_instructions = code.size() - result_.top;
    if (result_.inner.empty()) return true;
    Tracer tracer;
    for (std::uint8_t id = 0; id < Register::kCount; ++id) tracer[{id}] = TracedValue::of_input(id);
    for (const TracedCode& setup : result_.setups) {
      std::size_t steps = kMostTurnInstructions;
      tracer.run(setup, steps);
    }
    for (std::size_t index = 0; index < result_.top; ++index) tracer.step(code, index);
    for (std::size_t index = result_.top; index < code.size(); ++index) {
      for (const Register each : code.instructions[index].writes)
        tracer[each] = TracedValue::of_input(each.id);
    }
    std::set<std::size_t> unseen = result_.inner;
    std::size_t last_back = 0;
    std::uint64_t steps = 0;
    for (std::size_t index = result_.top; index < code.size(); ++steps) {
      const Instruction& instruction = code.instructions[index];
      const bool fixed = code.target(index) && tracer.has_fixed_direction(instruction);
      if (unseen.erase(index) != 0 || result_.inner.contains(index)) last_back = index;
      if (result_.inner.contains(index) && !fixed) return run_once(index);
      if (steps == kMostTurnInstructions && !code.instructions[last_back].is_conditional_branch())
        return run_once(last_back);
      if (steps == kMostTurnInstructions) {
        throw Error(
            ErrorKind::Limit,
            fmt::format(
                "with this inner loop, a turn has over {} instructions; paste only the inner loop",
                kMostTurnInstructions),
            snippet_.file, code.places[last_back].line);
      }
      tracer.step(code, index);
      index = fixed && tracer.is_taken(instruction) ? code.target(index).value() : index + 1;
    }
    result_.turn_instructions = steps;
    return unseen.empty() || run_once(*unseen.begin());
  }

  bool run_once(std::size_t place) {
    result_.inner.erase(place);
    once_.insert(place);
    send(place, result_.code.instructions[place].is_conditional_branch() ? place + 1
                                                                         : result_.code.size());
    return false;
  }

  void describe() {
    const int first = line_of(bottom_ + 1 < end_ ? bottom_ + 1 : begin_);
    const int last = line_of(bottom_);
    result_.repetition =
        (loops_ ? "one turn of the loop on " : "one pass through the code on ") +
        (first == last ? name_lines({first}) : fmt::format("lines {} to {}", first, last));
    std::vector<std::string>& notes = result_.assumptions;
    say_of_lines(notes, result_.lines_of(result_.exits), "the loop is never left on {}");
    say_of_lines(notes, result_.lines_of(result_.inner),
                 "the inner loop that ends on {} has a constant count, and runs whole");
    say_of_lines(notes, result_.lines_of(once_), "the inner loop that ends on {} runs once a turn");
    say_of_lines(notes, forward_lines_, "the assumed values decide which way it branches on {}");
  }

  const Snippet& snippet_;
  const Section& source_;
  TracedCode body_;
  bool loops_;
  bool is_literal_;
  std::size_t begin_ = 0;
  std::size_t end_;
  std::size_t bottom_ = 0;  // the index of the turn's last instruction in the pasted order
  PastedLoop result_;
  // Maps each index of the body to the index in the result of the first kept instruction at or
  // after it.
  std::vector<std::size_t> places_;
  std::set<std::size_t> once_;  // the branches that closed inner loops which run once
  std::vector<int> forward_lines_;
};

}  // namespace

void say_of_lines(std::vector<std::string>& notes, const std::vector<int>& lines,
                  std::string_view text) {
  if (!lines.empty()) notes.push_back(fmt::format(fmt::runtime(text), name_lines(lines)));
}

std::vector<int> PastedLoop::lines_of(const std::set<std::size_t>& indexes) const {
  std::vector<int> lines;
  lines.reserve(indexes.size());
  for (const std::size_t index : indexes) lines.push_back(code.places[index].line);
  return lines;
}

bool PastedLoop::moves_stack() const {
  return std::any_of(code.instructions.begin(), code.instructions.begin() + top,
                     [](const Instruction& each) {
                       return each.kind == Kind::Integer && each.reads.contains(Register::sp());
                     });
}

bool PastedLoop::is_in_inner_loop(std::size_t index) const {
  return std::ranges::any_of(
      inner, [&](std::size_t last) { return index <= last && index >= code.target(last); });
}

// A dropped instruction leaves an empty entry, so that no index changes.
void PastedLoop::drop_writes(const std::function<bool(Register)>& is_dropped, bool all) {
  for (std::size_t index = 0; index < top; ++index) {
    if (texts[index].empty() ||
        (!all && std::ranges::none_of(code.instructions[index].writes, is_dropped)))
      continue;
    left_out.push_back(code.places[index].line);
    code.instructions[index] = {};
    code.places[index] = {};
    texts[index].clear();
  }
}

PastedLoop cut_turn(const Snippet& snippet, const Section& source, const ObjectCode& code,
                    std::optional<LoopSpan> loop) {
  TurnCutter cutter(snippet, source, code, loop);
  PastedLoop turn = cutter.cut();
  const std::optional<std::size_t> header = cutter.header_below_top();
  return header ? TurnCutter(snippet, source, code, loop, header).cut() : std::move(turn);
}

}  // namespace m1pmu
