#include <fmt/format.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "cli/outputs.h"
#include "cli/show_results.h"
#include "import/perf/perf_data.h"

namespace m1pmu {
namespace {

struct ImportArguments {
  CommonOptions common;
  std::filesystem::path input;
  std::vector<std::string> columns;  // TITLE=MEANING
  std::vector<std::filesystem::path> binaries;
  ImportOptions options;
};

ImportOptions import_options(const ImportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  ImportOptions options = arguments.options;
  options.chip = common.backend.chip;
  options.usual_chip = default_chip(common).name;
  options.core = common.backend.core;
  // The importer asks for a chip's table several times. Cache it, so that --db is read and warned
  // about only once.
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

void save_imported(const ImportedReadings& readings, std::string_view noun,
                   const CommonOptions& common, Console& console) {
  check_outputs(common);
  RecordingWriter writer(common.batch.output.value(), if_exists(common));
  for (const Recording& part : readings.parts) {
    writer.begin(part.source);
    for (const Entry& entry : part.entries) writer.append(entry);
    console.note(fmt::format("{}: {} by {}", part.source.core, count_of(part.entries.size(), noun),
                             part.source.credit));
  }
}

// Shows the profile as `profile` does, for the type of core that --core names, or else the one that
// ran most.
ExitStatus run_perf_data_import(const ImportArguments& arguments, Console& console) {
  const CommonOptions& common = arguments.common;
  note_input(arguments.input);
  check_outputs(common);
  catch_interrupts();
  const ImportOptions options = import_options(arguments);
  const ImportedReadings readings = import_perf_data(arguments.input, arguments.binaries, options);
  if (common.batch.output) save_imported(readings, "profile", common, console);
  const auto asked = std::ranges::find_if(readings.parts, [&](const Recording& part) {
    return options.core && core_type_of(part.source.core) == options.core;
  });
  const Recording& shown = asked != readings.parts.end() ? *asked : readings.parts.front();
  for (const Recording& part : readings.parts) {
    if (&part != &shown)
      console.warning(
          fmt::format("it also has samples of {}, which --core shows", part.source.core));
  }
  const EventTable table = options.load_events(find_chip(shown.source.chip));
  show_results(shown.source, analyze_recording(shown, table), table, {common.format}, console);
  return ExitStatus::Done;
}

ExitStatus run_import(const ImportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  Console console(common.quiet);
  if (is_perf_data(arguments.input)) return run_perf_data_import(arguments, console);
  const ImportedReadings readings = import_readings(arguments.input, import_options(arguments));
  if (!arguments.binaries.empty() || common.format != Format::Text) {
    throw Error(ErrorKind::Usage,
                "--binary, --json and --csv are for a perf.data, and this is none",
                arguments.input);
  }
  if (!common.batch.output)
    throw Error(ErrorKind::Usage,
                "-o is required: it names the recording that `analyze` then reads");
  save_imported(readings, "reading", common, console);
  for (const std::string& note : readings.notes) console.note(note);
  for (const std::string& warning : readings.warnings) console.warning(warning);
  for (const Failure& failure : readings.failures) console.error(failure.describe());
  return readings.failures.empty() ? ExitStatus::Done : ExitStatus::SomeFailed;
}

}  // namespace

Action setup_import(CLI::App& command) {
  const auto arguments = std::make_shared<ImportArguments>();
  command
      .add_option(
          "PATH", arguments->input,
          "A perf.data; what perf stat wrote; a CSV or TSV of counts; or a clone of applecpu "
          "or m1_pmu_test")
      ->type_name("")
      ->required();
  add_output_options(command, arguments->common, "the recording");
  command
      .add_option("--binary", arguments->binaries,
                  "A program or library of a perf.data, where it has moved")
      ->type_name("FILE")
      ->allow_extra_args(false);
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
  add_format_options(command, arguments->common);
  return [arguments] { return run_import(*arguments); };
}

}  // namespace m1pmu
