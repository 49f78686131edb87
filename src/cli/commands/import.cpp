#include <fmt/format.h>

#include "base/text.h"
#include "cli/outputs.h"
#include "import/readings/readings.h"

namespace m1pmu {
namespace {

struct ImportArguments {
  CommonOptions common;
  std::filesystem::path input;
  std::vector<std::string> columns;  // TITLE=MEANING
  ImportOptions options;
};

ImportOptions import_options(const ImportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  ImportOptions options = arguments.options;
  options.chip = common.backend.chip;
  options.usual_chip = default_chip(common).name;
  options.core = common.backend.core;
  // A table is asked for several times, and --db should be read, and warned of, once.
  options.load_events =
      [&common, loaded = std::map<std::string_view, EventTable>()](const Chip& chip) mutable {
        if (!loaded.contains(chip.name)) loaded.emplace(chip.name, load_events(chip, common));
        return loaded.at(chip.name);
      };
  for (const std::string& column : arguments.columns) {
    const std::size_t equals = column.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorKind::Usage,
                  fmt::format("--column {} is not TITLE=MEANING, such as size=n or min=cycles",
                              quote(column)));
    }
    options.columns[to_lower(trim(column.substr(0, equals)))] =
        to_lower(trim(column.substr(equals + 1)));
  }
  return options;
}

ExitStatus run_import(const ImportArguments& arguments) {
  Console console(arguments.common.quiet);
  const ImportedReadings readings = import_readings(arguments.input, import_options(arguments));
  check_outputs(arguments.common);
  RecordingWriter writer(arguments.common.batch.output.value(), if_exists(arguments.common));
  for (const Recording& part : readings.parts) {
    writer.begin(part.source);
    for (const Entry& entry : part.entries) writer.append(entry);
    console.note(fmt::format("{}: {} by {}", part.source.core,
                             count_of(part.entries.size(), "reading"), part.source.credit));
  }
  for (const std::string& note : readings.notes) console.note(note);
  for (const std::string& warning : readings.warnings) console.warning(warning);
  for (const Failure& failure : readings.failures) console.error(failure.describe());
  return readings.failures.empty() ? ExitStatus::Done : ExitStatus::SomeFailed;
}

}  // namespace

Action setup_import(CLI::App& command) {
  const auto arguments = std::make_shared<ImportArguments>();
  command
      .add_option("PATH", arguments->input,
                  "What perf stat wrote; a CSV or TSV of counts; or a clone of applecpu "
                  "or m1_pmu_test")
      ->type_name("")
      ->required();
  add_output_options(command, arguments->common, "the recording");
  command.get_option("-o")->required();
  command.add_option("--runs", arguments->options.runs, "The most runs to take from a folder")
      ->check(CLI::Range(std::uint64_t{1}, limits::kSamples))
      ->capture_default_str();
  command
      .add_option("--column", arguments->columns,
                  "Read a table's column as name, chip, core, n (the N of a curve), key (it tells "
                  "measurements apart), run (it does not) or an event")
      ->type_name("TITLE=MEANING")
      ->allow_extra_args(false);
  add_choice<DecimalMark>(command, "--decimal", arguments->options.decimal_mark,
                          {{"point", DecimalMark::Point}, {"comma", DecimalMark::Comma}},
                          "A table's decimal mark (default: as its numbers show)");
  add_chip_options(command, arguments->common);
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_import(*arguments); };
}

}  // namespace m1pmu
