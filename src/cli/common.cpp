#include "cli/common.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "chip/metrics.h"
#include "cli/map_folder.h"
#include "cli/stand_ins.h"
#include "host/topology.h"
#include "import/events/event_database.h"
#include "model/file.h"
#include "model/slots.h"

namespace m1pmu {
namespace {

std::string check_seed(const std::string& text) {
  return parse_unsigned(text) ? "" : quote(text) + " is not a whole number of 64 bits";
}

// The shares and units need a core's width and pipes. Where those are not published, the model of
// the map that gave the names has them.
void add_slots_of_map(EventTable& table, const std::filesystem::path& database) {
  const std::filesystem::path file = database.parent_path() / kMapModelName;
  std::error_code absent;
  if (map_width(table.chip(), CoreType::Performance) || !is_regular_file(file, absent)) return;
  const CoreModel model = parse_model(read_text(file, kModelFileBytes), file);
  if (find_chip(model.chip) == table.chip()) table.set_mapped_slots(model.type, slots_of(model));
}

// `narrow` removes from each --db list the rows that do not apply. It returns false to skip the
// list.
EventTable events_with_databases(
    const Chip& chip, const CommonOptions& options,
    const std::function<bool(EventList&, const std::string& file)>& narrow) {
  EventTable table(chip);
  for (const std::filesystem::path& path : options.databases) {
    EventList list = read_event_list(path);
    if (!narrow(list, path)) continue;
    for (const std::string& warning : merge_event_list(table, std::move(list), path)) {
      Console().warning(warning);
    }
    add_slots_of_map(table, path);
  }
  announce_stand_ins(table);
  return table;
}

}  // namespace

CLI::Validator number_between(double least, double most) {
  return {[=](const std::string& text) -> std::string {
            const std::optional<double> value = parse_real(text);
            if (value && *value >= least && *value <= most) return {};
            return fmt::format("{} is not a number from {} to {}", quote(text), least, most);
          },
          ""};
}

void add_quiet_option(CLI::App& command, CommonOptions& options) {
  command.add_flag("-q,--quiet", options.quiet, "Show no progress and no notes");
}

void add_format_options(CLI::App& command, CommonOptions& options) {
  CLI::Option* json = command.add_flag_callback(
      "--json", [&options] { options.format = Format::Json; }, "Print one JSON document");
  command
      .add_flag_callback(
          "--csv", [&options] { options.format = Format::Csv; }, "Print CSV")
      ->excludes(json);
  add_quiet_option(command, options);
}

CLI::Option* add_core_option(CLI::App& command, const std::string& name,
                             std::optional<CoreType>& core, const std::string& help) {
  return add_choice<CoreType>(
      command, name, core,
      {{"p", CoreType::Performance}, {"e", CoreType::Efficiency}, {"m", CoreType::Middle}}, help);
}

CLI::Option* add_part_option(CLI::App& command, const std::string& name,
                             std::optional<std::size_t>& part, const std::string& help) {
  return command.add_option(name, part, help)->type_name("N")->check(number_between(1, 65535));
}

void add_chip_options(CLI::App& command, CommonOptions& options) {
  std::vector<std::pair<std::string, std::string>> chips;
  for (const Chip& chip : known_chips()) chips.emplace_back(chip.name, chip.name);
  chips.emplace_back(unknown_chip().name, unknown_chip().name);
  add_choice(command, "--chip", options.backend.chip, chips,
             "The chip (default: this machine's, else m1)");
  add_core_option(command, "--core", options.backend.core,
                  "Performance, efficiency or (M5) middle core (default: p)");
  command
      .add_option("--db", options.databases,
                  "More event names and counters: a kpep plist, a CSV or TSV, or a recording")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_recording_options(CLI::App& command, CommonOptions& options) {
  add_chip_options(command, options);
  std::vector<std::pair<std::string, std::string>> backends;
  for (const char* name : {"native", "perf", "sim", "import"}) backends.emplace_back(name, name);
  add_choice(command, "--backend", options.recorded_backend, backends,
             "Pick from a recording that holds several");
  command
      .add_option("--scramble", options.backend.scramble, "Pick the chip scrambled by this seed")
      ->type_name("SEED")
      ->check(check_seed);
  add_part_option(command, "--part", options.part, "Pick the Nth core or chip in the recording");
}

void add_output_options(CLI::App& command, CommonOptions& options, const std::string& what) {
  command
      .add_option_function<std::string>(
          "-o,--output",
          [&options](const std::string& path) {
            if (path == "-") throw CLI::ValidationError("-o", "name a file, or /dev/stdout");
            options.batch.output = path;
          },
          "Write " + what + " to this file")
      ->type_name("FILE");
  command.add_flag("--force", options.batch.force, "Replace an output file that exists");
}

void add_measuring_options(CLI::App& command, CommonOptions& options) {
  constexpr double kYear = 365 * 24 * 3600;
  BackendOptions& backend = options.backend;
  add_format_options(command, options);
  add_output_options(command, options, "the recording");
  add_choice<BackendKind>(command, "--backend", backend.kind,
                          {{"auto", BackendKind::Auto},
                           {"native", BackendKind::Native},
                           {"perf", BackendKind::Perf},
                           {"sim", BackendKind::Sim}},
                          "Where counts come from (default: auto)");
  add_chip_options(command, options);
  command.add_option("--cpu", backend.cpu, "Run on this CPU")
      ->type_name("N")
      ->check(number_between(0, 65535));
  command.add_option("--seed", backend.seed, "Seed for everything random (default: 1)")
      ->type_name("N")
      ->check(check_seed);
  command.add_option("--timeout", options.timeout, "Give up on one snippet after this long")
      ->type_name("SECONDS")
      ->check(number_between(0.001, kYear));
  command
      .add_option("--param", options.parameters,
                  "Set a snippet's parameter; a list runs each value")
      ->type_name("NAME=VALUE[,...]")
      ->allow_extra_args(false);
  command
      .add_option("--scramble", backend.scramble, "Simulate a chip with shuffled ids and no names")
      ->type_name("SEED")
      ->check(check_seed);
  command.add_option("--noise", backend.noise, "Simulate noise; 1 is that of published readings")
      ->type_name("LEVEL")
      ->check(number_between(0, 100));
  add_model_option(command, options);
}

CLI::Option* add_model_option(CLI::App& command, CommonOptions& options) {
  return command
      .add_option_function<std::string>(
          "--model", [&options](const std::string& path) { options.model = path; },
          "The core to simulate: a model file, a map's folder, or a recording with a table")
      ->type_name("PATH");
}

void add_resume_option(CLI::App& command, CommonOptions& options) {
  command
      .add_option_function<std::string>(
          "--resume",
          [&options](const std::string& path) {
            options.batch.resume = path.empty() ? options.batch.output : path;
            if (!options.batch.resume) throw CLI::ValidationError("--resume", "name a recording");
          },
          "Continue this recording (default: that of -o), and append to it")
      ->type_name("[FILE]")
      ->expected(0, 1);
}

void add_plot_options(CLI::App& command, CommonOptions& options) {
  command
      .add_option_function<std::string>(
          "--svg", [&options](const std::string& path) { options.svg = path; },
          "Draw the plots into this file too")
      ->type_name("FILE");
  command.add_flag_callback(
      "--log", [&options] { options.y_scale = Scale::Log; }, "Plot counts on a log scale");
}

CLI::Option* add_list_option(CLI::App& command, const std::string& name,
                             const std::function<void(const std::string&)>& take,
                             const std::string& help) {
  const auto join = [take](const std::vector<std::string>& lists) {
    take(fmt::to_string(fmt::join(lists, ",")));
  };
  return command.add_option_function<std::vector<std::string>>(name, join, help)
      ->allow_extra_args(false);
}

void add_events_option(CLI::App& command, std::optional<std::string>& list,
                       const std::string& help) {
  add_list_option(
      command, "-e,--events", [&list](const std::string& all) { list = all; }, help)
      ->type_name("EVENTS");
}

EventTable load_events(const Source& source, const CommonOptions& options,
                       std::span<const Source> beside) {
  return load_events(find_chip(source.chip), source, options, beside);
}

EventTable load_events(const Chip& chip, const Source& source, const CommonOptions& options,
                       std::span<const Source> beside) {
  return events_with_databases(chip, options, [&](EventList& list, const std::string& file) {
    const auto described = [&](const Source& one) { return describes_core(list, one); };
    if (!described(source) && std::ranges::any_of(beside, described)) return false;
    keep_rows_of_core(list, source, file);
    return true;
  });
}

EventTable load_events(const Chip& chip, const CommonOptions& options) {
  return events_with_databases(chip, options, [&](EventList& list, const std::string& file) {
    keep_rows_of_core(list, chip, options.backend.core, file);
    return true;
  });
}

EventTable load_host_events(const Topology& topology, std::optional<int> cpu,
                            const CommonOptions& options) {
  const Cpu& chosen = topology.choose_cpu(options.backend.core, cpu);
  const Source host{.chip = std::string(topology.chip().name),
                    .core = topology.core_name(chosen),
                    .machine = topology.identity(chosen)};
  return topology.apple_silicon() ? load_events(host, options)
                                  : load_events(default_chip(options), options);
}

const Chip& default_chip(const CommonOptions& options) {
  if (options.backend.chip) return find_chip(*options.backend.chip);
  for (const std::filesystem::path& path : options.databases) {
    if (const Chip* described = chip_of_event_database(path)) return *described;
  }
  return find_chip(host_chip_name().value_or("m1"));
}

}  // namespace m1pmu
