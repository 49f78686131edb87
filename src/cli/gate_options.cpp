#include "cli/gate_options.h"

#include <fmt/format.h>

namespace m1pmu {

void add_gate_options(CLI::App& command, GateOptions& options, std::string_view bare_name) {
  command
      .add_option_function<std::string>(
          "--baseline", [&options](const std::string& path) { options.baseline = path; },
          "Compare each result with its runs in this recording")
      ->type_name("FILE");
  add_list_option(
      command, "--fail-above",
      [&options, bare_name](const std::string& list) {
        options.limits = parse_gate_limits(list, bare_name);
      },
      fmt::format("Exit 1 on a sure rise of more than this: 5% of {}, or instructions=0%",
                  bare_name))
      ->type_name("[NAME=]PERCENT,...");
}

bool report_gate(const std::vector<GateRemark>& remarks, Console& console) {
  bool fails = false;
  for (const auto& [verdict, sentence] : remarks) {
    if (verdict == GateVerdict::Undecided) console.warning(sentence);
    if (verdict <= GateVerdict::Undecided) continue;
    console.error(sentence);
    fails = true;
  }
  return fails;
}

}  // namespace m1pmu
