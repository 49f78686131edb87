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

void add_code_options(CLI::App& command, CommonOptions& common) {
  CodeOptions& options = common.code;
  command.add_flag("--show-code", common.show_code,
                   "Print what would run, with its set-up, and run nothing");
  add_file_option(command, "--args", options.arguments, "LIST",
                  R"(A function's arguments: numbers, mem, "text", @FILE, len, [a,b] and {a,b})");
  add_file_option(command, "--memory", options.memory, "SIZE",
                  "The memory, as in '//@ memory': 64MiB, or '1MiB random'");
  add_file_option(command, "--cc", options.compiler, "PROGRAM",
                  "The compiler for .c, .cpp and .S files (default: GCC, else Clang)");
  add_file_option(command, "--cflags", options.flags, "FLAGS",
                  "Its flags, after -O2 and the chip's -march unless they name their own");
}

void add_function_options(CLI::App& command, CommonOptions& common) {
  add_list_option(
      command, "--function", [&common](const std::string& all) { common.code.function = all; },
      "Functions of a .c, .cpp, .s or .o, or a pattern (default: its only one)")
      ->type_name("NAME[,...]")
      ->needs(command.get_option("SNIPPET"));
  add_code_options(command, common);
}

void add_timing_options(CLI::App& command, CommonOptions& common) {
  command
      .add_option_function<std::string>(
          "--per", [&common](const std::string& text) { common.code.per = text; },
          "Show figures per element, of which a repetition has this many: 1024, N/4")
      ->type_name("EXPR");
  command.add_flag("--latency", common.code.latency, "Let no call overlap the one before it")
      ->needs(command.get_option("SNIPPET"));
}

}  // namespace m1pmu
