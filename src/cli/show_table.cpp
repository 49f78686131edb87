#include "cli/show_table.h"

#include "render/instructions/instruction_table.h"

namespace m1pmu {

CLI::Option* add_markdown_option(CLI::App& command, CommonOptions& options) {
  return command
      .add_flag_callback(
          "--markdown", [&options] { options.format = Format::Markdown; }, "Print Markdown")
      ->excludes("--json")
      ->excludes("--csv");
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
  print_result(render_instructions(recording.source, table, format, every_detail));
  return table.any_failure() ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace m1pmu
