#include "render/events/identify.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "cli/outputs.h"
#include "cli/recordings.h"
#include "render/events/event_table.h"

namespace m1pmu {
namespace {

struct IdentifyArguments {
  CommonOptions common;
  std::vector<std::filesystem::path> recordings;
  std::optional<std::filesystem::path> meanings;
  std::optional<std::string> why;
  bool print_meanings = false;
};

// The first file says which core is meant, and each of the others must have that core.
std::vector<Recording> load_one_core(const IdentifyArguments& arguments, Console& console) {
  std::vector<Recording> all;
  for (const std::filesystem::path& path : arguments.recordings) {
    std::vector<Recording> parts = load_parts(path, arguments.common, console);
    std::stable_partition(parts.begin(), parts.end(), [](const Recording& part) {
      return core_type_of(part.source.core) == CoreType::Performance;
    });
    const Source wanted = (all.empty() ? parts : all).front().source;
    const CoreParts fitting = parts_like(parts, wanted);
    if (fitting.empty()) {
      throw Error(ErrorKind::Recording,
                  fmt::format("it is not of the chip, core and kind of backend that {} is ({}), so "
                              "its ids may mean other things. Identify each by itself",
                              arguments.recordings.front().string(), trim(describe_source(wanted))),
                  path);
    }
    bool left_out = false;
    for (Recording& part : parts) {
      if (std::count(fitting.begin(), fitting.end(), &part) != 0) {
        all.push_back(std::move(part));
      } else {
        left_out = left_out || part.source.core == wanted.core;
      }
    }
    if (left_out) {
      console.warning(fmt::format(
          "{} also holds another chip, which is left out; pick it with --part", path.string()));
    }
  }
  return all;
}

Source joined_source(const CoreParts& parts) {
  Source source = parts.front()->source;
  for (const Recording* part : parts) {
    const std::string& credit = part->source.credit;
    if (source.credit.find(credit) != std::string::npos) continue;
    source.credit.append(source.credit.empty() ? "" : "; ") += credit;
  }
  return source;
}

ExitStatus run_identify(const IdentifyArguments& arguments) {
  const CommonOptions& common = arguments.common;
  if (arguments.print_meanings) {
    print_result(std::string(built_in_meanings_text()));
    return ExitStatus::Done;
  }
  if (arguments.recordings.empty()) {
    throw Error(ErrorKind::Usage, "give a recording, such as that of 'm1pmu sweep -o FILE'");
  }
  Console console(common.quiet);
  const Meanings meanings =
      arguments.meanings ? parse_meanings(read_text(*arguments.meanings, limits::kSnippetBytes),
                                          *arguments.meanings)
                         : built_in_meanings();
  const std::vector<Recording> loaded = load_one_core(arguments, console);
  const CoreParts parts = parts_like(loaded, loaded.front().source);
  if (std::ranges::all_of(loaded, holds_only_profiles))
    refuse_profiles(loaded.front(), arguments.recordings.front());
  const Source source = joined_source(parts);
  if (arguments.why) {
    const auto trials = try_meaning(Observations(parts, meanings), *arguments.why);
    print_result(render_meaning_trials(to_upper(*arguments.why), trials, source, common.format));
    return ExitStatus::Done;
  }
  const EventTable table = load_events(source, common);
  check_outputs(common);
  const Identification found = identify(parts, meanings);
  for (const std::string& warning : found.warnings) console.warning(warning);
  print_result(render_identification(found, check_table(found, table), source, common.format));
  if (!common.batch.output) return ExitStatus::Done;
  const std::vector<Event> events = inferred_events(found);
  if (events.empty()) {
    throw Error(ErrorKind::Recording, "no event was identified, so the table is not written",
                *common.batch.output);
  }
  write_file(*common.batch.output, render_event_table(events, source), if_exists(common));
  return ExitStatus::Done;
}

}  // namespace

Action setup_identify(CLI::App& command) {
  const auto arguments = std::make_shared<IdentifyArguments>();
  command
      .add_option("RECORDING", arguments->recordings,
                  "Sweeps, tables or imported readings of one core, which are read as one")
      ->type_name("");
  add_output_options(command, arguments->common, "a table that --db reads");
  command.add_option("--why", arguments->why, "Show every check of this name, on the nearest ids")
      ->type_name("NAME")
      ->excludes("-o");
  command
      .add_option("--meanings", arguments->meanings, "Use these meanings, not the built-in ones")
      ->type_name("FILE");
  command.add_flag("--print-meanings", arguments->print_meanings,
                   "Print the built-in meanings, to read or to change");
  add_recording_options(command, arguments->common);
  add_format_options(command, arguments->common);
  return [arguments] { return run_identify(*arguments); };
}

}  // namespace m1pmu
