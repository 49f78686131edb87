#include "experiment/map/map.h"

#include <fmt/format.h>

#include "cli/map_folder.h"
#include "cli/measuring.h"
#include "cli/models.h"
#include "cli/recordings.h"
#include "cli/write_atlas.h"
#include "experiment/doctor/doctor.h"
#include "host/topology.h"
#include "model/file.h"
#include "render/events/event_table.h"
#include "render/instructions/instruction_table.h"
#include "render/map/summary.h"
#include "snippet/generate/selection.h"

namespace m1pmu {
namespace {

struct MapArguments {
  CommonOptions common;  // -o names the folder
  bool full = false;
  std::vector<std::string> pairs;
  std::vector<std::string> forms;
  std::vector<std::string> probes;
  std::vector<std::string> fusions;
};

MapPlan plan_map(const MapArguments& arguments) {
  const auto chosen = [](const std::vector<std::string>& names, BuiltinKind kind) {
    return names.empty() ? builtin_snippets(kind) : find_snippets(names);
  };
  const std::vector<std::string> forms = select_instructions(arguments.forms);
  return {chosen(arguments.pairs, BuiltinKind::Pair),
          arguments.full || !arguments.forms.empty() ? forms : sample_of_forms(forms),
          chosen(arguments.probes, BuiltinKind::Probe),
          arguments.probes.empty() ? load_prediction_tests() : std::vector<FoundSnippet>(),
          select_fusions(arguments.fusions)};
}

void check_machine_for_map(const BackendOptions& backend, Console& console) {
  const Checkup checkup =
      run_doctor({.core = backend.cpu ? backend.core : backend.core.value_or(CoreType::Performance),
                  .cpu = backend.cpu});
  std::vector<std::string> failed;
  for (const Check& check : checkup.checks) {
    if (check.status == CheckStatus::Ok || check.status == CheckStatus::Skipped) continue;
    console.warning(fmt::format("{}: {} {}", check.name, check.seen, check.remedy));
  }
  for (const CoreCheckup& core : checkup.cores) {
    for (const Check& check : core.checks) {
      if (check.status == CheckStatus::Failed) failed.push_back(check.name + ": " + check.seen);
    }
  }
  if (failed.empty()) return;
  throw Error(ErrorKind::Refused,
              fmt::format("the counts may be wrong, so run 'm1pmu doctor' before you publish them; "
                          "{} failed, the first being {}",
                          count_of(failed.size(), "self-test"), failed.front()));
}

// A function of its own, so that the module's lease on the counters ends before the analysis
// begins.
void measure_map(const CommonOptions& options, const MapPlan& plan, const MapFolder& folder,
                 MapSteps& steps) {
  MeasuringCommand measuring(options, plan.pairs);
  for (const auto& file : {folder.events, folder.instructions, folder.model, folder.atlas}) {
    refuse_replacing_input(file);
  }
  try {
    measure_chip(measuring.context, plan, measuring.batch, steps);
  } catch (const Error&) {
    measuring.console.note("what was measured is kept; run the same command again to go on");
    throw;
  }
}

ExitStatus run_map(const MapArguments& arguments) {
  const MapPlan plan = plan_map(arguments);
  CommonOptions options = arguments.common;
  MapFolder folder(options.batch.output.value(), options.batch.force);
  options.batch.output = folder.recording;
  if (!options.batch.force && exists(folder.recording)) options.batch.resume = folder.recording;
  Console console(options.quiet);
  const BackendKind kind = options.backend.kind;
  const bool on_hardware =
      kind == BackendKind::Auto ? is_apple_silicon() && !options.model : kind != BackendKind::Sim;
  MapSteps steps((on_hardware ? 1 : 0) + kMeasuringSteps + 2, console);
  if (on_hardware) {
    steps.run("the checks of this machine",
              [&] { check_machine_for_map(options.backend, console); });
  }
  measure_map(options, plan, folder, steps);

  // All results come from the saved file, so a map that was stopped and resumed gives the same
  // results as one that was not.
  CommonOptions reading = options;
  reading.backend.chip.reset();  // with --scramble, --chip is not the chip that was recorded
  const Recording recording = load_recording(folder.recording, reading, console);
  std::vector<AtlasPart> parts;
  parts.push_back(
      {folder.recording.filename(), &recording, load_events(recording.source, options)});
  const AtlasPart& found = parts.front();
  std::vector<std::filesystem::path> written = {folder.recording};
  const auto write = [&](const std::filesystem::path& file, const std::string& text) {
    written.push_back(folder.write(file, text, console));
  };
  steps.run("names, rules and the atlas", [&] {
    analyze_atlas_parts(parts, console);
    write(folder.events,
          render_event_table(inferred_events(found.identification), recording.source));
    write(folder.instructions,
          render_instructions(recording.source, found.instructions, Format::Csv));
    write(folder.atlas, render_atlas(parts));
  });
  std::optional<Provenance> model;
  steps.run("the model", [&] {
    const CoreModel fitted = fit_and_report(recording, found.table, nullptr, console);
    write(folder.model, model_text(fitted));
    model = provenance_of(fitted);
  });
  print_result(render_map_summary(found, model, written, steps.failures(), options.format));
  const bool failed =
      !steps.failures().empty() || found.results.any_failure() || found.fusion.any_failure();
  return failed ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace

Action setup_map(CLI::App& command) {
  const auto arguments = std::make_shared<MapArguments>();
  add_measuring_options(command, arguments->common);
  command.get_option("--output")
      ->description("Write the recording, the tables, the atlas and the model to this folder")
      ->type_name("DIR")
      ->required();
  command.get_option("--force")->description("Start afresh, and replace the folder's files");
  for (const char* unused : {"--csv", "--param"}) command.remove_option(command.get_option(unused));
  command.add_flag("--full", arguments->full,
                   "Measure every instruction form, and not one or two of each mnemonic");
  command.add_option("--pairs", arguments->pairs, "Sweep these, and not the built-in pairs")
      ->type_name("SNIPPET");
  command
      .add_option("--forms", arguments->forms,
                  "Measure these instructions, mnemonics or files, and not the catalogue")
      ->type_name("WHAT")
      ->excludes("--full");
  command.add_option("--probes", arguments->probes, "Scan these, and not the built-in probes")
      ->type_name("SNIPPET");
  command
      .add_option("--fusion", arguments->fusions,
                  "Test these pairs for fusion, and not the built-in list")
      ->type_name("WHAT");
  return [arguments] { return run_map(*arguments); };
}

}  // namespace m1pmu
