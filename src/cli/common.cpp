#include "cli/common.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "host/topology.h"
#include "import/event_database.h"
#include "snippet/parameters.h"

namespace m1pmu {
namespace {

// Symbols set by NAME=VALUE. A value with a colon is a range, which is `scan`'s to read.
Symbols fixed_parameters(const std::vector<std::string>& settings, const Backend& backend) {
  const Symbols page = {{"PAGE", backend.target(Counting::WholeWindow).page_size}};
  Symbols symbols;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    const std::string name(trim(std::string_view(setting).substr(0, equals)));
    if (equals == std::string::npos || !is_symbol_name(name) || to_upper(name) == "PAGE") {
      throw Error(
          ErrorKind::Usage,
          fmt::format("--param {} is not NAME=VALUE, with a NAME other than PAGE", quote(setting)));
    }
    if (setting.find(':') != std::string::npos) continue;
    if (!symbols.emplace(name, evaluate(setting.substr(equals + 1), page)).second) {
      throw Error(ErrorKind::Usage, fmt::format("--param sets {} twice; keep one", name));
    }
  }
  return symbols;
}

// A scrambled chip has the widths of a known one, and none of its names.
Chip named_chip(const Backend& backend) {
  Chip chip = backend.chip();
  chip.name = find_chip(backend.source().chip).name;
  return chip;
}

std::string describe_parts(const std::vector<Recording>& parts) {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const Recording& part : parts) {
    names.push_back(
        fmt::format("{} {} ({})", part.source.chip, part.source.core, part.source.backend));
  }
  return fmt::format("{}", fmt::join(names, ", "));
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
  return add_choice<CoreType>(command, name, core,
                              {{"p", CoreType::Performance}, {"e", CoreType::Efficiency}}, help);
}

void add_chip_options(CLI::App& command, CommonOptions& options) {
  std::vector<std::pair<std::string, std::string>> chips;
  for (const Chip& chip : known_chips()) chips.emplace_back(chip.name, chip.name);
  chips.emplace_back(unknown_chip().name, unknown_chip().name);
  add_choice(command, "--chip", options.backend.chip, chips,
             "The chip (default: this machine's, else m1)");
  add_core_option(command, "--core", options.backend.core,
                  "Performance or efficiency core (default: p)");
  command
      .add_option("--db", options.databases,
                  "More event names and counters: a kpep plist, a TSV or a recording")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_recording_options(CLI::App& command, CommonOptions& options) {
  add_chip_options(command, options);
  std::vector<std::pair<std::string, std::string>> backends;
  for (const char* name : {"native", "perf", "sim", "import"}) backends.emplace_back(name, name);
  add_choice(command, "--backend", options.recorded_backend, backends,
             "Pick from a recording that holds several");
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

void add_lab_options(CLI::App& command, CommonOptions& options) {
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
  const CLI::Validator is_seed(
      [](const std::string& text) {
        return parse_unsigned(text) ? "" : quote(text) + " is not a whole number of 64 bits";
      },
      "");
  command.add_option("--seed", backend.seed, "Seed all that is random (default: 1)")
      ->type_name("N")
      ->check(is_seed);
  command.add_option("--timeout", options.timeout, "Give up on one snippet after this long")
      ->type_name("SECONDS")
      ->check(number_between(0.001, kYear));
  command.add_option("--param", options.parameters, "Set a snippet's parameter")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--scramble", backend.scramble, "Simulate a chip with shuffled ids and no names")
      ->type_name("SEED")
      ->check(is_seed);
  command.add_option("--noise", backend.noise, "Simulate noise; 1 is that of published readings")
      ->type_name("LEVEL")
      ->check(number_between(0, 100));
}

void add_resume_option(CLI::App& command, CommonOptions& options) {
  command
      .add_option_function<std::string>(
          "--resume",
          [&options](const std::string& path) {
            options.batch.resume = path.empty() ? options.batch.output : path;
            if (!options.batch.resume) throw CLI::ValidationError("--resume", "name a recording");
          },
          "Go on from this recording (default: that of -o), and append to it")
      ->type_name("[FILE]")
      ->expected(0, 1);
}

void add_events_option(CLI::App& command, std::optional<std::string>& list,
                       const std::string& help) {
  command
      .add_option_function<std::vector<std::string>>(
          "-e,--events",
          [&list](const std::vector<std::string>& lists) {
            list = fmt::format("{}", fmt::join(lists, ","));
          },
          help)
      ->type_name("EVENTS")
      ->allow_extra_args(false);
}

void refuse_overwriting(const std::filesystem::path& input,
                        const std::optional<std::filesystem::path>& output) {
  std::error_code absent;
  if (output && std::filesystem::is_regular_file(*output, absent) &&
      std::filesystem::equivalent(input, *output, absent)) {
    throw Error(ErrorKind::Usage, "the output names a file that is being read; name another",
                *output);
  }
}

IfExists if_exists(const CommonOptions& options) {
  return options.batch.force ? IfExists::Replace : IfExists::Refuse;
}

EventTable load_events(const Chip& chip, const CommonOptions& options) {
  EventTable table(chip);
  for (const std::filesystem::path& path : options.databases) {
    for (const std::string& warning : merge_event_database(table, path)) Console().warning(warning);
  }
  return table;
}

const Chip& default_chip(const CommonOptions& options) {
  if (options.backend.chip) return find_chip(*options.backend.chip);
  for (const std::filesystem::path& path : options.databases) {
    if (const Chip* described = chip_of_event_database(path)) return *described;
  }
  return find_chip(host_chip_name().value_or("m1"));
}

Recording load_recording(const std::filesystem::path& path, const CommonOptions& options,
                         Console& console) {
  RecordingFile file = read_recording(path);
  for (const std::string& warning : file.warnings) console.warning(warning);
  const std::string held = describe_parts(file.parts);
  const auto keep = [&](auto wanted) {
    std::erase_if(file.parts, [&](const Recording& part) { return !wanted(part.source); });
  };
  if (const auto& chip = options.backend.chip) {
    keep([&](const Source& source) { return source.chip == *chip; });
  }
  if (const auto& backend = options.recorded_backend) {
    keep([&](const Source& source) { return source.backend == *backend; });
  }
  const auto is_core = [&](const Source& source) {
    return core_type_of(source.core) == options.backend.core.value_or(CoreType::Performance);
  };
  const auto holds_core = [&](const Recording& part) { return is_core(part.source); };
  if (options.backend.core || std::any_of(file.parts.begin(), file.parts.end(), holds_core)) {
    keep(is_core);
  }
  if (file.parts.empty()) {
    throw Error(
        ErrorKind::Recording,
        fmt::format("it has nothing of that --chip, --core and --backend; it holds {}", held),
        path);
  }
  if (file.parts.size() > 1) {
    console.warning(
        fmt::format("{} holds {}, which are never mixed; using the first that fits "
                    "--chip, --core and --backend",
                    path.string(), held));
  }
  return std::move(file.parts.front());
}

Workbench::Workbench(const CommonOptions& options, const std::vector<FoundSnippet>& snippets,
                     Ranges ranges)
    : console(options.quiet),
      backend(open_backend(options.backend, [&](const std::string& text) { console.note(text); })),
      chip(named_chip(*backend)),
      events(load_events(chip, options)),
      lab{*backend, events, fixed_parameters(options.parameters, *backend),
          options.timeout ? std::optional(Seconds(*options.timeout)) : std::nullopt},
      batch(lab, options.batch, console) {
  if (ranges == Ranges::Refused && lab.parameters.size() != options.parameters.size()) {
    throw Error(ErrorKind::Usage, "--param takes NAME=VALUE here; a range is for 'm1pmu scan'");
  }
  for (const FoundSnippet& found : snippets)
    refuse_overwriting(found.source.file, options.batch.output);
  for (const auto& parameter : lab.parameters) refuse_unused_parameter(parameter.first, snippets);
  if (options.backend.cpu && backend->source().simulated())
    console.note("--cpu means nothing to the simulator; --core picks its core");
  if (backend->working_counters() != kProgrammableCounters) {
    console.warning(fmt::format("only counters {} work on this core; 'm1pmu doctor' says more",
                                to_string(backend->working_counters())));
  }
  catch_interrupts();
}

ExitStatus Workbench::finish() const {
  if (batch.stopped_by()) throw Error(*batch.stopped_by());
  return exit_status_of(batch.recording());
}

ExitStatus exit_status_of(const Recording& recording) {
  const auto failed = [](const auto& item) { return item.failure.has_value(); };
  for (const Entry& entry : recording.entries) {
    if (failed(entry) ||
        std::any_of(entry.measurements.begin(), entry.measurements.end(), failed)) {
      return ExitStatus::SomeFailed;
    }
  }
  return ExitStatus::Done;
}

}  // namespace m1pmu
