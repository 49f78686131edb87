#include "snippet/functions/arguments.h"
#include "snippet/functions/routines.h"
#include "snippet/harness/harness.h"
#include "snippet/object/function_symbols.h"
#include "snippet/object/linker.h"
#include "snippet/object/screening.h"
#include "target.h"

namespace m1pmu {
namespace {

void screen_and_place(const ObjectCode& code, std::uint64_t probe) {
  refuse_unsafe_code(code, "fuzz");
  const LoopShape loop{{}, find_free_register({&code, 1}, "fuzz"), 2, 1, copy_bytes(code)};
  const Program program = build_program(code, loop, layout::kCode, "fuzz");
  program.line_at(program.base + probe);
  symbol_and_offset(program.symbols, program.base + probe);
}

// As a user's object file, with each of its first few functions as the one to call.
void link_each_function(std::string_view input) {
  constexpr int kMostFunctions = 8;
  const ElfObject object = parse_object_file(input, "fuzz");
  allow_refusal([&] { choose_function(object, "", "fuzz"); });
  allow_refusal([&] { choose_function(object, "check", "fuzz"); });
  const ElfSymbol* previous = nullptr;
  int tried = 0;
  for (const ElfSymbol& symbol : object.symbols) {
    if (!is_code_label(object, symbol) || tried++ >= kMostFunctions) continue;
    if (previous != nullptr) same_function(object, *previous, symbol);
    previous = &symbol;
    allow_refusal([&] {
      LinkedFunctions linked =
          link_functions(object, {&previous, 1}, Constructors::Load, compiler_routines, "fuzz");
      FunctionInputs().add(linked.code[Piece::Support], linked.entries.front());
      linked.code.called.emplace();
      screen_and_place(linked.code, input.size());
    });
  }
}

}  // namespace

void fuzz(std::string_view input) {
  allow_refusal([&] { screen_and_place(read_object_code(input, {}, "fuzz"), input.size()); });
  link_each_function(input);
}

}  // namespace m1pmu
