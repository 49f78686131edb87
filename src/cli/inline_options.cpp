#include "cli/inline_options.h"

#include "snippet/input/inline_code.h"

namespace m1pmu {
namespace {

void add_setup_option(CLI::App& command, InlineOptions& options, CLI::Option* code) {
  command
      .add_option("--setup", options.setup, "Uncounted code before each run of " + code->get_name())
      ->type_name("CODE")
      ->needs(code);
}

}  // namespace

std::vector<FoundSnippet> InlineOptions::after(std::vector<FoundSnippet> files) const {
  for (const std::string& each : code) files.push_back(inline_snippet(each, setup));
  if (real) files.push_back(inline_pair(*real, fake.value_or(""), setup));
  return files;
}

void add_asm_options(CLI::App& command, InlineOptions& options) {
  add_setup_option(
      command, options,
      command.add_option("--asm", options.code, "Run these instructions, joined by ';'")
          ->type_name("CODE")
          ->allow_extra_args(false));
}

void add_pair_options(CLI::App& command, InlineOptions& options) {
  const auto add_side = [&](const std::string& name, std::optional<std::string>& side,
                            const std::string& help) {
    return command
        .add_option_function<std::string>(
            name, [&side](const std::string& text) { side = text; }, help)
        ->type_name("CODE");
  };
  CLI::Option* real =
      add_side("--real", options.real, "Instructions that cause the event, joined by ';'");
  CLI::Option* fake = add_side("--fake", options.fake, "Their look-alike, which does not");
  real->needs(fake);
  fake->needs(real);
  add_setup_option(command, options, real);
}

}  // namespace m1pmu
