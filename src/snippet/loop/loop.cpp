#include "snippet/loop/loop.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/image/assembler.h"
#include "snippet/image/screening.h"
#include "snippet/loop/loop_setup.h"
#include "snippet/source/settings.h"

namespace m1pmu {
namespace {

// If a run would cross more memory than this, it gets fewer repetitions, unless the snippet sets
// `iterations`.
constexpr std::uint64_t kUsualLoopMemoryBytes = 128 * kMiB;
// A hand-written body with more instructions than this must come from .rept, and is not searched
// for loops.
constexpr std::size_t kMostTracedBodyInstructions = 4 * limits::kPastedInstructions;

SideSource& source_of(Snippet& snippet, Side side) {
  return side == Side::Real ? snippet.real : snippet.fake.value();
}

// Cuts one turn out of a side's body. Returns nothing if the side is not a paste.
std::optional<PastedLoop> find_pasted_loop(Snippet& snippet, Side side, PasteOrigin origin,
                                           const Symbols& symbols) {
  Snippet split = snippet;
  Section& source = source_of(split, side).body;
  source = one_statement_a_line(source);
  const ObjectCode code = assemble_side(split, side, symbols);
  refuse_unsafe_code(code, snippet.file);
  const PieceCode& whole = code[Piece::Body];
  const auto refuse_length = [&] {
    if (whole.words.size() <= limits::kPastedInstructions) return;
    throw Error(ErrorKind::Limit,
                fmt::format("pasted code has {} instructions at most; paste only the loop",
                            limits::kPastedInstructions),
                snippet.file, whole.lines.at(limits::kPastedInstructions * kWordBytes));
  };
  if (origin >= PasteOrigin::Compiler) refuse_length();
  if (whole.words.empty() || whole.words.size() > kMostTracedBodyInstructions) return std::nullopt;
  const TracedCode body(code, Piece::Body);
  const std::vector<LoopSpan> loops = find_loop_spans(body);
  std::vector<int> ends;
  ends.reserve(loops.size());
  for (const LoopSpan& loop : loops) ends.push_back(body.places[loop.last].line);
  if (!is_pasted(snippet, origin, symbols, code, body, loops)) {
    if (!loops.empty() && side == Side::Real)
      snippet.notes.repetition =
          "one pass through the body, with every turn of the loop that ends on " + name_lines(ends);
    return std::nullopt;
  }
  refuse_length();
  if (loops.size() > 1) {
    throw Error(ErrorKind::Assembly,
                fmt::format("there are {} loops, which end on {}; paste one, or put each between "
                            "'# LLVM-MCA-BEGIN' and '# LLVM-MCA-END'",
                            loops.size(), name_lines(ends)),
                snippet.file, ends[1]);
  }
  PastedLoop loop =
      cut_turn(snippet, source, code, loops.empty() ? std::nullopt : std::optional(loops.front()));
  const auto names_x26_to_x28 = [](const TracedCode& setup) {
    return std::ranges::any_of(setup.instructions, [](const Instruction& each) {
      return each.kind != Kind::Unknown && (integer_registers_used(each.word) >> 26 & 7) != 0;
    });
  };
  loop.keeps_harness_registers =
      snippet.memory_fill == MemoryFill::Chain ||
      (origin < PasteOrigin::Compiler && std::ranges::any_of(loop.setups, names_x26_to_x28));
  return loop;
}

// Chooses the unrolling and the turns of a run. A compiled loop may use all of x0 to x30, which
// leaves no register to count turns in. Its run is then one pass over as many copies as fit in any
// L1I.
LoopCounts plan_turns(Snippet& snippet, const std::map<Side, PastedLoop>& loops,
                      const BuildRequest& request) {
  constexpr std::uint64_t kInsideAnyL1i = 96 * kKiB;
  std::uint32_t used = 0xf;  // the assumed set-up uses x0 to x3
  std::uint64_t copy = kWordBytes;
  for (const auto& [side, loop] : loops) {
    for (const Instruction& each : loop.code.instructions)
      used |= integer_registers_used(each.word);
    copy = std::max(copy, (loop.code.size() - loop.top) * kWordBytes);
  }
  const LoopCounts counts = plan_loop(snippet, request.symbols, request.length, copy);
  if (used != 0x7fffffff || counts.iterations == 1) return counts;
  const std::uint64_t copies =
      snippet.unroll ? counts.unroll : std::min(counts.repetitions(), kInsideAnyL1i / copy);
  snippet.notes.assumptions.push_back("no register is free to count turns, so a run has only " +
                                      count_of(copies, "repetition"));
  return {copies, 1};
}

void give_memory(Snippet& snippet, std::map<Side, LoopSetup>& setups, const Symbols& symbols,
                 LoopCounts& counts) {
  const std::uint64_t asked = plan_memory(snippet, symbols).bytes;
  const auto lay_out = [&] {
    std::uint64_t bytes = asked;
    for (const auto& side : setups) {
      if (snippet.memory_fill != MemoryFill::Chain)
        bytes = std::max(bytes, side.second.own_bytes(counts.repetitions()));
    }
    for (auto& side : setups) bytes = side.second.place_areas(bytes, counts.repetitions());
    return bytes;
  };
  const std::uint64_t usual = counts.repetitions();
  while (lay_out() > asked + kUsualLoopMemoryBytes && !snippet.iterations && counts.iterations > 1)
    counts.iterations /= 2;
  if (counts.repetitions() < usual) {
    snippet.notes.assumptions.push_back(fmt::format("a run has only {}, as the strides are long",
                                                    count_of(counts.repetitions(), "repetition")));
  }
  const std::uint64_t bytes = lay_out();
  try {
    snippet.memory_size = SourceLine{0, std::to_string(std::min(bytes, std::uint64_t{1} << 62))};
    plan_memory(snippet, symbols);
  } catch (const Error&) {
    throw Error(
        ErrorKind::Limit,
        fmt::format("with the values assumed, in {} the loop would cross {} of memory, which is "
                    "too much; {}",
                    count_of(counts.repetitions(), "turn"),
                    format_bytes(static_cast<double>(bytes)),
                    counts.repetitions() > 1
                        ? "lower 'iterations' or 'unroll', or set its strides in '//@ setup'"
                        : "measure the whole function from its file with --function"),
        snippet.file);
  }
}

}  // namespace

bool may_hold_loop(const Snippet& snippet) {
  const auto branches_back = [](const Section& body) {
    std::set<std::string> earlier;
    return std::ranges::any_of(one_statement_a_line(body), [&](const SourceLine& line) {
      const Statement statement = parse_statement(line.text);
      for (const std::string& label : statement.labels) earlier.insert({label, label + 'b'});
      return statement.is_direct_branch() &&
             (earlier.contains(statement.operands.back()) ||
              statement.operands.back().find('-') != std::string::npos);
    });
  };
  return branches_back(snippet.real.body) || (snippet.fake && branches_back(snippet.fake->body));
}

Snippet emit_pasted_loops(Snippet snippet, PasteOrigin origin, const BuildRequest& request) {
  std::map<Side, PastedLoop> loops;
  for (const Side side : {Side::Real, Side::Fake}) {
    if (side == Side::Fake && !snippet.fake) break;
    if (auto loop = find_pasted_loop(snippet, side, origin, request.symbols))
      loops.emplace(side, std::move(*loop));
  }
  if (loops.empty()) return snippet;

  if (snippet.kept.any()) {
    throw Error(
        ErrorKind::Syntax,
        "this is read as a pasted loop, whose registers m1pmu has to set, so '//@ keep' cannot "
        "hold; write one turn of it as the body, and set its pointers in '//@ setup'",
        snippet.file);
  }
  LoopCounts counts = plan_turns(snippet, loops, request);
  std::map<Side, LoopSetup> setups;
  for (auto& [side, loop] : loops)
    setups.try_emplace(side, std::move(loop), snippet.memory_fill, counts.repetitions());
  give_memory(snippet, setups, request.symbols, counts);
  // The snippet's own set-up must run after the assumed one, which differs between the sides. So
  // the shared set-up is moved into each side's.
  const Section shared = std::exchange(snippet.setup, {});
  for (const Side side : {Side::Real, Side::Fake}) {
    if (side == Side::Fake && !snippet.fake) break;
    SideSource& source = source_of(snippet, side);
    if (!setups.contains(side)) {
      source.setup.insert(source.setup.begin(), shared.begin(), shared.end());
      continue;
    }
    const LoopSetup& setup = setups.at(side);
    setup.write(source, shared, counts.repetitions());
    if (side == Side::Real) snippet.notes.repetition = setup.loop().repetition;
    const std::string whose = !snippet.fake        ? ""
                              : side == Side::Real ? "real side: "
                                                   : "fake side: ";
    for (const std::string& note : setup.assumptions())
      snippet.notes.assumptions.push_back(whose + note);
  }
  snippet.fitted = true;
  snippet.unroll = SourceLine{0, std::to_string(counts.unroll)};
  snippet.iterations = SourceLine{0, std::to_string(counts.iterations)};
  return snippet;
}

}  // namespace m1pmu
