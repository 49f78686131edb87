#include "snippet/functions/convention.h"
#include "snippet/functions/function_symbols.h"
#include "snippet/harness/harness.h"
#include "snippet/image/screening.h"
#include "target.h"

namespace m1pmu {
namespace {

// As the assembler's output for a snippet.
void screen_and_place(std::string_view input) {
  const ObjectCode code = read_object_code(parse_elf(input), {}, nullptr, "fuzz");
  refuse_unsafe_code(code, "fuzz");
  const LoopShape loop{
      {}, find_free_register({&code, 1}, {}, false, "fuzz"), 2, 1, copy_bytes(code)};
  const Program program = build_program(code, loop, layout::kCode, "fuzz");
  program.line_at(program.base + input.size());
}

// As a user's object file, with each of its first few functions as the one to call.
void pass_to_each_function(const std::string& input) {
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
    is_address_taken(object, symbol);
    Arguments arguments = parse_arguments("{1,{2}},[3],mem,4.0", {});
    ArgumentPasser passer(arguments, {});
    std::vector<std::string> assumptions;
    allow_refusal([&] { passer.pass(EntryRegisters(object, symbol), assumptions); });
    if (const auto prototype = read_prototype(input, &symbol - object.symbols.data())) {
      const std::size_t count = std::min(prototype->parameters.size(), arguments.values.size());
      allow_refusal([&] { passer.pass(*prototype, count); });
    }
  }
}

}  // namespace

void fuzz(std::string_view input) {
  allow_refusal([&] { screen_and_place(input); });
  pass_to_each_function(std::string(input));
}

}  // namespace m1pmu
