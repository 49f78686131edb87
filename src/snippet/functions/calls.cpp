#include "snippet/functions/calls.h"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "isa/syntax.h"
#include "isa/words.h"
#include "snippet/functions/convention.h"
#include "snippet/functions/function_symbols.h"
#include "snippet/image/object_code.h"
#include "snippet/source/settings.h"
#include "snippet/toolchain/compiler.h"
#include "snippet/toolchain/runtime.h"

namespace m1pmu {
namespace {

constexpr std::string_view kEmptyFunction = "m1pmu.empty";

Section call_of(std::string_view symbol, const std::vector<std::string>& load = {}) {
  if (symbol.find_first_of("\"\\\n") != symbol.npos) {
    throw Error(ErrorKind::Assembly, quote(symbol) + " cannot be named in assembly; rename it");
  }
  Section code;
  for (const std::string& line : load) code.push_back({0, line});
  code.push_back(
      {0, fmt::format("bl {0}{1}{0}", leading_name(symbol) == symbol ? "" : "\"", symbol)});
  return code;
}

class CallWriter {
 public:
  CallWriter(const FunctionFile& file, Snippet snippet, const Symbols& symbols)
      : file_(file),
        snippet_(std::move(snippet)),
        targets_(find_targets(file, snippet_, symbols)),
        object_(targets_.built.elf),
        list_(argument_list()),
        arguments_(parse_arguments(list_, symbols)),
        passer_(arguments_, plan_argument_memory(symbols)) {}

  Snippet emit(const OtherFiles& others, bool runs_constructors) && {
    // Both sides and the idle body must spend the same instructions on arguments, so that
    // subtracting the idle body is right for each. If the sides load them differently, each runs
    // the other side's loads before its own.
    std::vector<std::vector<std::string>> loads;
    for (const ElfSymbol& function : targets_.sides) {
      SideSource& side = loads.empty() ? snippet_.real : snippet_.fake.value();
      loads.push_back(pass_to(function, side.call.emplace()));
    }
    if (snippet_.fake && loads[0] != loads[1]) {
      const std::vector<std::string> real = loads[0];
      loads[0].insert(loads[0].begin(), loads[1].begin(), loads[1].end());
      loads[1].insert(loads[1].begin(), real.begin(), real.end());
    }
    snippet_.real.body = repeated_call(targets_.sides[0].name, loads[0]);
    if (snippet_.fake) snippet_.fake->body = repeated_call(targets_.sides[1].name, loads[1]);
    snippet_.idle = repeated_call(kEmptyFunction, loads[0]);
    snippet_.support = {{0, fmt::format("{}: ret", kEmptyFunction)}};
    snippet_.setup = call_of(kStartRoutine);
    if (runs_constructors) snippet_.setup.push_back(call_of(kConstructRoutine).front());
    if (targets_.setup) snippet_.real.setup = call_setup(loads[0]);
    if (snippet_.fake) snippet_.fake->setup = snippet_.real.setup;

    snippet_.objects = objects_to_link(targets_.built, others, notes_.assumptions);
    snippet_.library_folders = find_library_folders(snippet_.options);
    snippet_.blocks = arguments_.blocks;
    describe();
    return std::move(snippet_);
  }

 private:
  static std::string plain_name(const ElfSymbol& function) {
    return without_parameters(demangled(function.name));
  }

  // With --latency, barriers keep the calls from overlapping: a call starts once its arguments are
  // ready, and the next waits for its results and its stores. Chaining the calls through the return
  // value would miss results that are written to memory.
  Section repeated_call(std::string_view symbol, std::vector<std::string> load) const {
    if (!snippet_.options.latency) return call_of(symbol, load);
    load.emplace_back("isb");
    Section code = call_of(symbol, load);
    code.insert(code.end(), {{0, "dsb ish"}, {0, "isb"}});
    return code;
  }

  bool is_side(const ElfSymbol& function) const {
    return snippet_.fake || plain_name(function) == "real" || plain_name(function) == "fake";
  }

  std::string argument_list() const {
    return snippet_.options.arguments.value_or(is_side(targets_.sides[0]) ? "mem" : "");
  }

  MemoryPlan plan_argument_memory(const Symbols& symbols) {
    snippet_.memory_regions = std::max<std::uint64_t>(arguments_.regions, 1);
    if (!snippet_.memory_size && snippet_.options.arguments && arguments_.regions != 0) {
      snippet_.memory_size = {0, std::to_string(arguments_.usual_bytes)};
    }
    MemoryPlan plan = plan_memory(snippet_, symbols);
    const std::array fills = {"zeros", "random bytes", "a chain of offsets"};
    std::vector<std::string> parts = arguments_.files;
    if (arguments_.regions != 0) {
      parts.insert(parts.begin(),
                   fmt::format("{}mem has {} of {}", arguments_.regions > 1 ? "each " : "",
                               format_bytes(static_cast<double>(plan.bytes)),
                               fills.at(static_cast<std::size_t>(plan.fill))));
    }
    if (targets_.setup) parts.push_back(plain_name(*targets_.setup) + " runs first");
    notes_.memory = fmt::to_string(fmt::join(parts, ", and "));
    return plan;
  }

  std::optional<Prototype> prototype_of(const ElfSymbol& function) const {
    // The debug information does not say which parameters a compiler's clone of a function takes,
    // such as sum.constprop.0.
    if (function.name.find('.') != std::string_view::npos) return std::nullopt;
    const auto is_it = [&](const ElfSymbol& one) {
      return one.name.data() == function.name.data() && one.value == function.value &&
             one.section == function.section;
    };
    return read_prototype(*targets_.built.file.bytes,
                          std::ranges::find_if(object_.symbols, is_it) - object_.symbols.begin());
  }

  // Throws if the optimiser removed parameters from a static function. GCC renames such a function,
  // but Clang does not. Clang removes every parameter that is constant or unused, so a function
  // that does not read the last register passed to it has lost a parameter.
  void refuse_if_changed(const ElfSymbol& function, const PassedArguments& passed,
                         bool lost_a_parameter) const {
    const auto is_clangs = [](const ElfSection& one) {
      return one.name == ".comment" && one.bytes.find("clang") != one.bytes.npos;
    };
    if (function.is_exported() || std::ranges::none_of(object_.sections, is_clangs) ||
        is_address_taken(object_, function))
      return;
    const EntryRegisters reads(object_, function);
    const auto is_unread = [&](unsigned count, Register last) {
      return count > 0 && !(reads.perhaps | reads.unseen)[last.id];
    };
    if (lost_a_parameter ||
        is_unread(passed.integer_registers, Register::x(passed.integer_registers - 1)) ||
        is_unread(passed.vector_registers, Register::v(passed.vector_registers - 1))) {
      throw Error(ErrorKind::Assembly,
                  fmt::format("{} is static, and has lost arguments to the optimiser; name the "
                              "source file, or remove 'static'",
                              quote(plain_name(function))));
    }
  }

  std::vector<std::string> pass_to(const ElfSymbol& function, Call& call) {
    const std::optional<Prototype> prototype = prototype_of(function);
    std::vector<Argument> given = arguments_.values;
    std::vector<std::string> typed = split_operands(list_);
    PassedArguments passed;
    Type result;
    if (prototype) {
      // The functions `real` and `fake` get `mem` by default, but may be declared without
      // parameters.
      if (is_side(function) && prototype->parameters.empty() &&
          (snippet_.fake || !snippet_.options.arguments)) {
        given.clear();
        typed.clear();
      }
      passed = passer_.pass(*prototype, given.size());
      result = prototype->result;
    } else {
      const EntryRegisters reads(object_, function);
      passed = passer_.pass(reads, notes_.assumptions);
      if (const unsigned bytes = reads.result_bytes.value_or(0)) {
        result = {bytes == 8 ? Type::Kind::Pointer : Type::Kind::Signed, bytes};
        add_new(notes_.assumptions, {"with no prototype, the value returned is taken from x0"});
      }
    }
    refuse_if_changed(function, passed, prototype && prototype->lost_a_parameter);
    call = {std::string(function.name),
            fmt::format("{}({})", plain_name(function), arguments_text(given)),
            fmt::format("{}({})", plain_name(function), fmt::join(typed, ", ")),
            to_words(function_bytes(object_, function)),
            passer_.result_reader(result),
            arguments_.length};
    if (!call.code.empty() && call.code.back() == kReturnWord) call.code.pop_back();
    return passed.code;
  }

  // The call of the set-up function, which may take fewer arguments than the measured function. If
  // the arguments do not suit its prototype, or it has none, it gets the registers that the
  // measured function gets.
  Section call_setup(const std::vector<std::string>& same_registers) {
    const ElfSymbol& setup = targets_.setup.value();
    if (const std::optional<Prototype> prototype = prototype_of(setup)) {
      const std::size_t count = std::min(prototype->parameters.size(), arguments_.values.size());
      try {
        return call_of(setup.name, passer_.pass(*prototype, count).code);
      } catch (const Error&) {
        if (count < prototype->parameters.size()) throw;
        notes_.assumptions.push_back(fmt::format(
            "the arguments do not suit {}, so it finds them in the function's registers",
            prototype->text));
      }
    }
    return call_of(setup.name, same_registers);
  }

  void describe() {
    notes_.repetition = "one call";
    notes_.compiler = targets_.built.compiler;
    const auto does_nothing = [](std::uint32_t word) {
      return decode(word).operation == Operation::Nop;
    };
    const Words whole = to_words(function_bytes(object_, targets_.sides[0]));
    if (std::ranges::all_of(snippet_.real.call.value().code, does_nothing) && !whole.empty() &&
        whole.back() == kReturnWord && !snippet_.fake && file_.language != Language::Assembly) {
      notes_.warnings.emplace_back(
          "the compiler left no work, so the function only returns. It removes work whose result "
          "is unused; return the result, or store it through a pointer");
    }
    if (snippet_.fake && same_function(object_, targets_.sides[0], targets_.sides[1])) {
      notes_.warnings.emplace_back(
          "real and fake compile to the same code, so no event can tell them apart; the compiler "
          "may have removed the difference, which 'volatile' prevents");
    }
    if (file_.language == Language::Object && snippet_.options.flags && !file_.source.companions) {
      notes_.warnings.emplace_back("--cflags has no effect on a file that is compiled already");
    }
  }

  const FunctionFile& file_;
  Snippet snippet_;
  CodeNotes& notes_ = snippet_.notes;
  CallTargets targets_;
  const ElfObject& object_;
  std::string list_;
  Arguments arguments_;
  ArgumentPasser passer_;
};

}  // namespace

Snippet emit_calls(const FunctionFile& file, const OtherFiles& others, Snippet snippet,
                   const BuildRequest& request) {
  return CallWriter(file, std::move(snippet), request.symbols)
      .emit(others, request.runs_constructors);
}

}  // namespace m1pmu
