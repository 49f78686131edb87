#include "render/events/export.h"

#include <algorithm>
#include <variant>

#include "analysis/overview/own_names.h"
#include "cli/models.h"
#include "cli/outputs.h"
#include "cli/recordings.h"
#include "host/perf_probe.h"
#include "host/topology.h"
#include "import/llvm/llvm_mc.h"
#include "model/figures.h"
#include "model/file.h"
#include "render/metrics/definitions.h"
#include "render/model/tablegen.h"

namespace m1pmu {
namespace {

// The formats that are not tables of events: perf's metrics, and the model of a core.
struct PerfMetricsFormat {};
enum class ModelFormat { Model, Llvm };
using ExportChoice = std::variant<ExportFormat, PerfMetricsFormat, ModelFormat>;

struct ExportArguments {
  CommonOptions common;
  std::filesystem::path recording;
  ExportChoice format;
  std::optional<std::string> base;
};

// The PMUs of this machine if it has the chip, and otherwise those that Linux's driver would name.
std::vector<MetricsPmu> metrics_pmus(const Chip& chip, CoreType first) {
  std::vector<MetricsPmu> here;
  std::vector<MetricsPmu> usual;
  const Topology topology = read_topology();
  for (const CoreType core : kCoreTypes) {
    const auto add = [&](std::vector<MetricsPmu>& list, const std::string& name) {
      if (!name.empty()) list.insert(core == first ? list.begin() : list.end(), {core, name});
    };
    add(usual, usual_pmu_name(chip, core));
    if (topology.chip_name() != chip.name || topology.online(core).empty()) continue;
    add(here, perf_pmu_name(chip, core));
  }
  return here.empty() ? usual : here;
}

std::string export_metrics(const EventTable& table, CoreType first, Console& console) {
  console.note(
      "put this file in the pmu-events folder of every type of core, since perf reads only the "
      "first CPU's. Perf 6.12 reads no metrics on a machine with two types of core");
  return export_perf_metrics(table, metrics_pmus(table.chip(), first));
}

std::string export_table(const ExportArguments& arguments, Console& console) {
  const CommonOptions& common = arguments.common;
  const EventTable table = load_events(default_chip(common), common);
  check_outputs(common);
  const auto* format = std::get_if<ExportFormat>(&arguments.format);
  if (format == nullptr) {
    return export_metrics(table, common.backend.core.value_or(CoreType::Performance), console);
  }
  if (table.events().empty()) {
    throw Error(ErrorKind::Usage,
                "an unknown chip has no built-in events; give a RECORDING of it, or --db");
  }
  if (*format == ExportFormat::Tsv && std::ranges::any_of(table.events(), &Event::name_inferred)) {
    throw Error(
        ErrorKind::Usage,
        "a table of inferred names must say which core it is of; give that core's RECORDING");
  }
  return render_export(table, *format);
}

std::string export_recording(const ExportArguments& arguments, Console& console) {
  const CommonOptions& common = arguments.common;
  const Recording recording = load_recording(arguments.recording, common, console);
  refuse_profiles(recording, arguments.recording);
  EventTable table = load_events(recording.source, common);
  check_outputs(common);
  const bool infers = is_map(recording) || table.chip() == unknown_chip();
  const Identification found = infers ? identify(recording) : Identification();
  add_inferred_names(names_alone(found), table);
  const auto* format = std::get_if<ExportFormat>(&arguments.format);
  if (format == nullptr) {
    const std::optional<CoreType> core = core_type_of(recording.source.core);
    return export_metrics(table, core.value_or(CoreType::Performance), console);
  }
  const std::vector<PairResult> pairs = analyze_pairs(recording);
  std::vector<CatalogueEntry> catalogue =
      catalogue_events(recording, pairs, explain_with_progress(recording, console), table);
  if (*format == ExportFormat::Linux) {
    name_fixed_candidates(catalogue, table, found, recording);
  }
  return render_export(catalogue, recording.source, *format);
}

CoreModel chosen_model(const ExportArguments& arguments, Console& console) {
  const CommonOptions& common = arguments.common;
  const std::filesystem::path path = common.model.value_or(arguments.recording);
  if (!path.empty()) return load_model(path, common, console, arguments.base);
  const Chip& chip = default_chip(common);
  if (arguments.base || chip == unknown_chip()) {
    throw Error(ErrorKind::Usage, "give the map or the RECORDING to build a model from");
  }
  return built_in_core(chip.core_name(common.backend.core.value_or(CoreType::Performance)));
}

std::string export_model(const ExportArguments& arguments, Console& console) {
  const CoreModel model = chosen_model(arguments, console);
  check_outputs(arguments.common);
  console.note(fmt::format("the model of {} has {}", model.name, provenance_of(model).describe()));
  if (std::get<ModelFormat>(arguments.format) == ModelFormat::Model) return model_text(model);
  const LlvmOpcodes opcodes = read_llvm_opcodes(find_llvm_mc());
  std::string text = render_tablegen(model, llvm_schedule(config_of(model), opcodes));
  console.note(fmt::format("it defines -mcpu={}, over {} opcodes of LLVM {}", llvm_cpu_name(model),
                           opcodes.by_name.size(), opcodes.version));
  return text;
}

std::string export_text(const ExportArguments& arguments, Console& console) {
  if (std::holds_alternative<ModelFormat>(arguments.format))
    return export_model(arguments, console);
  if (arguments.common.model || arguments.base) {
    throw Error(ErrorKind::Usage, "--model and --base go with --format model or llvm");
  }
  return (arguments.recording.empty() ? export_table : export_recording)(arguments, console);
}

ExitStatus run_export(const ExportArguments& arguments) {
  const CommonOptions& common = arguments.common;
  Console console(common.quiet);
  const std::string text = export_text(arguments, console);
  if (common.batch.output) {
    write_file(*common.batch.output, text, if_exists(common));
  } else {
    print_result(text);
  }
  return ExitStatus::Done;
}

}  // namespace

Action setup_export(CLI::App& command) {
  const auto arguments = std::make_shared<ExportArguments>();
  command
      .add_option("RECORDING", arguments->recording,
                  "A map, a sweep or imported readings (default: the chip's built-in table)")
      ->type_name("");
  add_choice<ExportChoice>(
      command, "--format", arguments->format,
      {{"linux", ExportFormat::Linux},
       {"perf-json", ExportFormat::PerfJson},
       {"perf-metrics", PerfMetricsFormat()},
       {"markdown", ExportFormat::Markdown},
       {"tsv", ExportFormat::Tsv},
       {"model", ModelFormat::Model},
       {"llvm", ModelFormat::Llvm}},
      "C in the shape of Linux's driver, pmu-events JSON of events or of metrics, a wiki's table, "
      "what --db reads, what --model reads, or a scheduling model for LLVM")
      ->required();
  add_model_option(command, arguments->common)
      ->description("The same as RECORDING, for a model")
      ->excludes("RECORDING");
  command
      .add_option("--base", arguments->base,
                  "The built-in core that fills a model's gaps (default: the nearest)")
      ->type_name("CORE");
  add_output_options(command, arguments->common, "the result");
  add_recording_options(command, arguments->common);
  add_quiet_option(command, arguments->common);
  return [arguments] { return run_export(*arguments); };
}

}  // namespace m1pmu
