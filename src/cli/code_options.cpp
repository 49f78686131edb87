#include "cli/code_options.h"

namespace m1pmu {
namespace {

CLI::Option* add_file_option(CLI::App& command, const std::string& name,
                             std::optional<std::string>& value, const std::string& type,
                             const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type)
      ->needs(command.get_option("SNIPPET"));
}

}  // namespace

void add_code_options(CLI::App& command, CodeOptions& options) {
  add_file_option(command, "--args", options.arguments, "LIST",
                  "A function's arguments: numbers, and mem for a pointer to memory of its own");
  add_file_option(command, "--memory", options.memory, "SIZE",
                  "The memory, as in '//@ memory': 64MiB, or '1MiB random'");
  add_file_option(command, "--cc", options.compiler, "PROGRAM",
                  "The compiler for .c, .cpp and .S files (default: GCC, else Clang)");
  add_file_option(command, "--cflags", options.flags, "FLAGS",
                  "Its flags, with -O2 unless they name another level");
}

void add_function_options(CLI::App& command, CodeOptions& options) {
  add_file_option(command, "--function", options.function, "NAME",
                  "Call this function of a .c, .cpp, .s or .o (default: its only one)");
  add_code_options(command, options);
}

}  // namespace m1pmu
