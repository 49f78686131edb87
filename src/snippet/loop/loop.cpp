#include "snippet/loop/loop.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/emitter.h"
#include "snippet/loop/recognition.h"
#include "snippet/paste/statement.h"

namespace m1pmu {
namespace {

// Within the reach of tbz, and far more than a compiler unrolls.
constexpr std::size_t kLongestPastedLoop = 8000;

std::uint32_t with_branch_distance(const Instruction& branch, std::int64_t instructions) {
  const auto field = static_cast<std::uint32_t>(instructions);
  if (!branch.is_conditional_branch()) return 0x14000000 | (field & 0x3ffffff);
  const std::uint32_t mask = (branch.branch == BranchKind::OnBit ? 0x3fffU : 0x7ffffU) << 5;
  return (branch.word & ~mask) | (field << 5 & mask);
}

// Makes one turn of a loop a body that runs from its start to its end.
class TurnCutter {
 public:
  TurnCutter(const Snippet& snippet, const Section& source, const TracedCode& body,
             std::optional<LoopSpan> loop)
      : snippet_(snippet), body_(body), loops_(loop.has_value()), end_(body.instructions.size()) {
    if (loop) {
      begin_ = loop->first;
      end_ = loop->last + 1;
    } else if (body.instructions.back().branch == BranchKind::Return) {
      --end_;
    }
    for (const SourceLine& line : source) {
      const std::string name = parse_statement(line.text).mnemonic;
      if (name.starts_with('.') && name.ends_with("align")) alignment_lines_.insert(line.number);
    }
  }

  PieceCode cut(PastedLoop& result) {
    std::vector<int> left_out;
    for (std::size_t index = 0; index < body_.instructions.size(); ++index) {
      const bool padding = body_.instructions[index].operation == Operation::Nop &&
                           alignment_lines_.contains(line_of(index));
      const bool inside = index >= begin_ && index < end_;
      places_.push_back(kept_.size());
      if (!padding && inside) kept_.push_back(index);
      if (!padding && !inside) left_out.push_back(line_of(index));
    }
    places_.push_back(kept_.size());

    PieceCode turn;
    for (const std::size_t index : kept_) {
      turn.lines.add(turn.bytes(), line_of(index));
      turn.words.push_back(straightened(index, result));
    }
    for (Relocation relocation : body_.piece.relocations) {
      const std::size_t index = relocation.offset / kWordBytes;
      if (index < begin_ || index >= end_) continue;
      relocation.offset = places_[index] * kWordBytes;
      if (relocation.target == Piece::Body) {
        relocation.addend = places_[std::min(relocation.addend / kWordBytes, end_)] * kWordBytes;
      }
      turn.relocations.push_back(relocation);
    }
    describe(left_out, result.assumptions);
    return turn;
  }

 private:
  int line_of(std::size_t index) const {
    return body_.piece.lines.at(index * kWordBytes).value_or(0);
  }

  // Whether the code from `from` on can come to `to` without going back.
  bool reaches(std::size_t from, std::size_t to) const {
    std::set<std::size_t> ahead = {from};
    while (!ahead.empty() && *ahead.begin() < to) {
      const std::size_t index = ahead.extract(ahead.begin()).value();
      const std::size_t target = local_target(body_, index).value_or(index);
      if (target > index) ahead.insert(target);
      const BranchKind kind = body_.instructions[index].branch;
      if (kind != BranchKind::Jump && kind != BranchKind::Return) ahead.insert(index + 1);
    }
    return ahead.contains(to);
  }

  std::uint32_t straightened(std::size_t index, PastedLoop& result) {
    const Instruction& instruction = body_.instructions[index];
    const std::size_t place = places_[index];
    const auto to = [&](std::size_t target) {
      return with_branch_distance(instruction, static_cast<std::int64_t>(target - place));
    };
    if (instruction.branch == BranchKind::Call && instruction.branch_offset == 0 &&
        !body_.relocated.contains(index)) {
      throw Error(ErrorKind::Assembly,
                  "this calls a function that was not pasted; put it in '//@ support', or measure "
                  "the whole function from its file with --function",
                  snippet_.file, line_of(index));
    }
    const bool through_register = instruction.branch == BranchKind::IndirectJump ||
                                  instruction.branch == BranchKind::IndirectCall;
    if (through_register && snippet_.support.empty() && snippet_.setup.empty()) {
      throw Error(
          ErrorKind::Assembly,
          "this branches through a register, to code that was not pasted; measure the whole "
          "function from its file with --function",
          snippet_.file, line_of(index));
    }
    if (instruction.branch == BranchKind::Return && loops_) return to(kept_.size());
    const std::optional<std::size_t> target = local_target(body_, index);
    if (!target) return instruction.word;

    const bool leaves = *target == index || (loops_ && (*target < begin_ || *target >= end_));
    const bool closes = (loops_ && *target == begin_) || (!loops_ && leaves && index + 1 == end_);
    if (!instruction.is_conditional_branch()) {
      // A block that the compiler moved out of line ends with a jump back, which is no loop.
      const bool repeats = *target < index && reaches(*target, index);
      return to(leaves || closes || repeats ? kept_.size() : places_[*target]);
    }
    if (closes && (index + 1 == end_ || !reaches(index + 1, end_ - 1))) result.closing = place;
    if (closes && result.closing == place) return to(kept_.size());
    if (leaves) {
      result.exits.push_back(place);
      exit_lines_.push_back(line_of(index));
      return to(place + 1);
    }
    (closes || *target > index ? forward_lines_ : inner_lines_).push_back(line_of(index));
    if (closes) return to(kept_.size());
    return to(*target > index ? places_[*target] : place + 1);
  }

  void describe(const std::vector<int>& left_out, std::vector<std::string>& notes) const {
    if (loops_) {
      const int first = line_of(begin_);
      const int last = line_of(end_ - 1);
      notes.push_back(
          "a repetition is one turn of the loop on " +
          (first == last ? name_lines({first}) : fmt::format("lines {} to {}", first, last)));
    }
    const auto say = [&](const std::vector<int>& lines, std::string_view text) {
      if (!lines.empty()) notes.push_back(fmt::format(fmt::runtime(text), name_lines(lines)));
    };
    say(left_out, "the code on {} is left out");
    say(exit_lines_, "the loop is never left on {}");
    say(inner_lines_, "the inner loop that ends on {} runs once a turn");
    say(forward_lines_, "the assumed values decide which way it branches on {}");
  }

  const Snippet& snippet_;
  const TracedCode& body_;
  bool loops_;
  std::size_t begin_ = 0;
  std::size_t end_;
  std::set<int> alignment_lines_;
  std::vector<std::size_t> kept_;    // indexes into the body
  std::vector<std::size_t> places_;  // for each index, that of the first kept one from there on
  std::vector<int> exit_lines_;
  std::vector<int> inner_lines_;
  std::vector<int> forward_lines_;
};

std::map<InputId, std::uint64_t> constants_before(const TracedCode& body, std::size_t loop) {
  // What comes before a call or a jump does not reach the loop unchanged.
  std::size_t first = loop;
  while (first > 0 && (body.instructions[first - 1].branch == BranchKind::None ||
                       body.instructions[first - 1].is_conditional_branch())) {
    --first;
  }
  Tracer tracer;
  for (std::uint8_t id = 0; id < Register::kFlags; ++id) tracer[{id}] = TracedValue::of_input(id);
  for (std::size_t index = first; index < loop; ++index) tracer.step(body, index);
  std::map<InputId, std::uint64_t> constants;
  for (std::uint8_t id = 0; id < Register::kStackPointer; ++id) {
    const TracedValue& value = tracer[{id}];
    const bool is_address = layout::contains(value.bits);
    if (value.known && value.is_constant() && !is_address) constants[id] = value.bits;
  }
  return constants;
}

bool setup_names_harness_registers(const ObjectCode& code) {
  constexpr std::uint32_t kX26ToX28 = 7U << 26;
  const auto names = [](std::uint32_t word) {
    return decode(word).kind != Kind::Unknown && (integer_registers_used(word) & kX26ToX28) != 0;
  };
  return std::ranges::any_of(code[Piece::Setup].words, names) ||
         std::ranges::any_of(code[Piece::SideSetup].words, names);
}

}  // namespace

std::shared_ptr<const PastedLoop> find_pasted_loop(const Snippet& snippet, Side side,
                                                   const Symbols& symbols, ObjectCode& code) {
  const Paste& paste = snippet.paste;
  const PieceCode& whole = code[Piece::Body];
  if (whole.words.size() > kLongestPastedLoop && paste.foreign) {
    throw Error(ErrorKind::Limit,
                fmt::format("pasted code has {} instructions at most; paste only the loop",
                            kLongestPastedLoop),
                snippet.file, whole.lines.at(kLongestPastedLoop * kWordBytes));
  }
  if (whole.words.empty() || whole.words.size() > kLongestPastedLoop) return nullptr;
  const TracedCode body(whole);
  const std::vector<LoopSpan> loops = find_loop_spans(body);
  if (!is_pasted(snippet, symbols, code, body, loops)) return nullptr;
  if (loops.size() > 1) {
    std::vector<int> ends;
    ends.reserve(loops.size());
    for (const LoopSpan& loop : loops)
      ends.push_back(whole.lines.at(loop.last * kWordBytes).value_or(0));
    throw Error(ErrorKind::Assembly,
                fmt::format("there are {} loops, which end on {}; paste one, or put each between "
                            "'# LLVM-MCA-BEGIN' and '# LLVM-MCA-END'",
                            loops.size(), name_lines(ends)),
                snippet.file, ends[1]);
  }

  PastedLoop result{.keeps_harness_registers =
                        snippet.memory_fill == MemoryFill::Chain ||
                        (!paste.compiled && !paste.foreign && setup_names_harness_registers(code))};
  const Section& source = side == Side::Real ? snippet.real.body : snippet.fake.value().body;
  const auto loop = loops.empty() ? std::nullopt : std::optional(loops.front());
  if (loop) result.constants = constants_before(body, loop->first);
  code[Piece::Body] = TurnCutter(snippet, source, body, loop).cut(result);
  return std::make_shared<const PastedLoop>(std::move(result));
}

}  // namespace m1pmu
