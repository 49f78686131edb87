#include "cli/show_table.h"

#include "render/instructions/fusion.h"
#include "render/instructions/instruction_table.h"

namespace m1pmu {

CLI::Option* add_markdown_option(CLI::App& command, CommonOptions& options) {
  return command
      .add_flag_callback(
          "--markdown", [&options] { options.format = Format::Markdown; }, "Print Markdown")
      ->excludes("--json")
      ->excludes("--csv");
}

ExitStatus show_fusion(const Recording& recording, const EventTable& events, Format format,
                       bool every_detail) {
  const FusionTable table = analyze_fusion(recording, events);
  if (table.empty()) {
    throw Error(
        ErrorKind::Recording,
        "the recording holds no tests of fusion; make one with `m1pmu table --fusion -o FILE`");
  }
  print_result(render_fusion(recording.source, table, format, every_detail));
  return table.any_failure() ? ExitStatus::SomeFailed : ExitStatus::Done;
}

bool holds_only_fusion(const Recording& recording) {
  return !recording.entries.empty() &&
         std::ranges::all_of(recording.entries, &Entry::is<FusionEntry>);
}

ExitStatus show_table(const Recording& recording, const EventTable& events, Format format,
                      bool every_detail) {
  const InstructionTable table = analyze_instructions(recording, events);
  if (table.rows.empty()) {
    throw Error(
        ErrorKind::Recording,
        "the recording holds no tests of instructions; make one with `m1pmu table -o FILE`, "
        "or import applecpu's pages");
  }
  print_result(render_instructions(recording.source, table, format, every_detail,
                                   analyze_fusion(recording, events)));
  return table.any_failure() ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace m1pmu
