#include "snippet/functions/calls.h"

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/emitter.h"
#include "snippet/functions/arguments.h"
#include "snippet/functions/function_file.h"
#include "snippet/functions/routines.h"
#include "snippet/harness/harness.h"
#include "snippet/object/function_symbols.h"
#include "snippet/object/linker.h"

namespace m1pmu {
namespace {

constexpr std::uint32_t kCallWord = 0x94000000;
constexpr std::uint32_t kReturnWord = 0xd65f03c0;

// In C, a parameter that only --args uses is no macro, so it may share a variable's name. PAGE is
// none either, since many files define their own.
Symbols symbols_for_source(const Snippet& snippet, Symbols symbols) {
  const SnippetText& source = snippet.functions->source;
  if (language_of(source) == Language::Assembly) return symbols;
  std::string spaced = source.options.arguments.value_or("");
  std::replace_if(
      spaced.begin(), spaced.end(),
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  for (const std::string_view word : split_words(spaced)) {
    if (snippet.find_parameter(word) == nullptr) symbols.erase(std::string(word));
  }
  symbols.erase("PAGE");
  return symbols;
}

// Without a stated size, there is room for the largest argument that can be a count of elements.
MemoryPlan plan_argument_memory(const Snippet& snippet, const Symbols& symbols,
                                const std::vector<Argument>& arguments) {
  constexpr std::int64_t kUsualBytes = 8 * kMiB;
  constexpr std::int64_t kLargestCount = 1 << 24;
  constexpr std::int64_t kElementBytes = 16;
  MemoryPlan plan = plan_memory(snippet, symbols);
  std::int64_t bytes = 0;
  std::int64_t count = 0;
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::Pointer) {
      plan.regions = std::max(plan.regions, argument.region + 1);
      bytes = std::max(
          {bytes, kUsualBytes, std::min<std::int64_t>(argument.value, limits::kMemoryBytes)});
    } else if (argument.value <= kLargestCount) {
      count = std::max(count, argument.value);
    }
  }
  if (!snippet.memory_size && snippet.functions->source.options.arguments && bytes != 0) {
    plan.bytes = std::max(bytes, count * kElementBytes);
  }
  check_memory_size(snippet, static_cast<std::int64_t>(plan.bytes * plan.regions));
  return plan;
}

void append_call(PieceCode& piece, const Words& load, std::uint64_t entry) {
  piece.words.insert(piece.words.end(), load.begin(), load.end());
  piece.relocations.push_back({piece.bytes(), R_AARCH64_CALL26, Piece::Support, entry});
  piece.words.push_back(kCallWord);
}

// The harness puts the caller's thread pointer back afterwards.
void point_thread_at_data(PieceCode& setup) {
  constexpr std::uint32_t kPageToX0 = 0x90000000;  // adrp
  constexpr SystemRegister kTpidr{3, 3, 13, 0, 2};
  setup.relocations.push_back({setup.bytes(), R_AARCH64_ADR_PREL_PG_HI21, Piece::Data, 0});
  setup.words.push_back(kPageToX0);
  Emitter(setup.words).msr(kTpidr, 0);
}

class CallAssembler {
 public:
  CallAssembler(const Snippet& snippet, const Symbols& symbols)
      : snippet_(snippet),
        options_(snippet.functions->source.options),
        built_(snippet.functions->build(symbols_for_source(snippet, symbols))),
        object_(parse_object_file(built_->bytes, snippet.file)) {
    code_.symbols = symbols;
    code_.compiler = built_->compiler;
    if (const auto& name = snippet.functions->setup)
      setup_ = &choose_function(object_, *name, snippet.file);
  }

  AssembledSnippet assemble() && {
    const std::vector<const ElfSymbol*> functions = choose_functions();
    const std::vector<Argument> arguments = read_arguments(*functions.front());
    code_.memory = plan_argument_memory(snippet_, code_.symbols, arguments);

    std::vector<LinkedFunctions> sides;
    FunctionInputs inputs;
    for (const ElfSymbol* function : functions) {
      const LinkedFunctions& side = sides.emplace_back(link(*function));
      for (const std::uint64_t entry : side.entries) inputs.add(side.code[Piece::Support], entry);
    }
    // Every program passes the same arguments, so that the harness's share is the same in each.
    const Words load = load_arguments(arguments, inputs, code_.memory);
    code_.sides.resize(2);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      note_supplied(sides[side]);
      code_.sides[side] = wrap(std::move(sides[side]), load);
      code_.sides[side].called = describe(*functions[side], arguments);
    }
    code_.idle[Piece::Support].words = {kReturnWord};
    append_call(code_.idle[Piece::Body], load, 0);

    for (std::string& text : argument_warnings(arguments, inputs)) warn(std::move(text));
    if (functions.size() == 2 && same_function(object_, *functions[0], *functions[1])) {
      warn(
          "real and fake compile to the same code, so no event can tell them apart; the compiler "
          "may have removed the difference, which 'volatile' prevents");
    }
    if (code_.compiler.empty() && (options_.compiler || options_.flags) &&
        !snippet_.file.ends_with(".S")) {
      warn("--cc and --cflags have no effect on a file that is compiled already");
    }
    return std::move(code_);
  }

 private:
  void warn(std::string text) {
    if (std::count(code_.warnings.begin(), code_.warnings.end(), text) != 0) return;
    code_.warnings.push_back(std::move(text));
  }

  bool has(const std::string& name) const { return !functions_named(object_, name).empty(); }

  std::vector<const ElfSymbol*> choose_functions() const {
    if (!snippet_.fake) {
      const std::string& name = snippet_.real.function;
      return {&choose_function(object_, name.empty() && has("real") ? "real" : name, snippet_.file,
                               setup_)};
    }
    try {
      return {&choose_function(object_, "real", snippet_.file),
              &choose_function(object_, "fake", snippet_.file)};
    } catch (const Error& error) {
      throw Error(error.kind(),
                  "a pair is the functions real and fake, and " + error.failure().message,
                  snippet_.file);
    }
  }

  std::vector<Argument> read_arguments(const ElfSymbol& function) const try {
    const auto is_named = [&](const char* name) {
      return functions_named(object_, name) == std::vector{&function};
    };
    const bool is_side = snippet_.fake || is_named("real") || is_named("fake");
    return parse_arguments(options_.arguments.value_or(is_side ? "mem" : ""), code_.symbols);
  } catch (const Error& error) {
    throw Error(error.kind(), error.failure().message, snippet_.file);
  }

  LinkedFunctions link(const ElfSymbol& function) {
    std::vector<const ElfSymbol*> roots = {&function};
    if (setup_ != nullptr) roots.push_back(setup_);
    const auto link_with = [&](Constructors constructors) {
      return link_functions(object_, roots, constructors, compiler_routines, snippet_.file);
    };
    try {
      return link_with(Constructors::Load);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Assembly) throw;
      // The function may not need what they set. If the fault is its own, this throws again.
      LinkedFunctions linked = link_with(Constructors::Leave);
      warn("the file's constructors did not run, so the variables that they set are 0: " +
           error.failure().message);
      return linked;
    }
  }

  void note_supplied(const LinkedFunctions& linked) {
    std::vector<std::string> names;
    std::copy_if(linked.supplied.begin(), linked.supplied.end(), std::back_inserter(names),
                 stands_in_for_library);
    if (names.empty()) return;
    warn(fmt::format(
        "calls of {} go to m1pmu's own plain code, whose counts differ from a library's",
        fmt::join(names, ", ")));
  }

  static ObjectCode wrap(LinkedFunctions linked, const Words& load) {
    PieceCode& setup = linked.code[Piece::Setup];
    if (linked.uses_thread_pointer) point_thread_at_data(setup);
    for (const std::uint64_t constructor : linked.constructors) append_call(setup, {}, constructor);
    if (linked.entries.size() > 1) append_call(setup, load, linked.entries.back());
    append_call(linked.code[Piece::Body], load, linked.entries.front());
    return std::move(linked.code);
  }

  CalledFunction describe(const ElfSymbol& function, const std::vector<Argument>& arguments) const {
    std::vector<std::string> texts;
    texts.reserve(arguments.size());
    for (const Argument& argument : arguments) texts.push_back(argument.text);
    CalledFunction called{fmt::format("{}({})", function.name, fmt::join(texts, ", ")),
                          to_words(function_bytes(object_, function))};
    if (!called.code.empty() && called.code.back() == kReturnWord) called.code.pop_back();
    return called;
  }

  const Snippet& snippet_;
  const CodeOptions& options_;
  std::shared_ptr<const BuiltObject> built_;
  ElfObject object_;
  const ElfSymbol* setup_ = nullptr;
  AssembledSnippet code_;
};

}  // namespace

AssembledSnippet assemble_calls(const Snippet& snippet, const Symbols& symbols) {
  return CallAssembler(snippet, symbols).assemble();
}

}  // namespace m1pmu
