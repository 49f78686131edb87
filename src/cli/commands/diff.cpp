#include "render/events/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/instructions/mix.h"
#include "cli/models.h"
#include "cli/outputs.h"
#include "cli/recordings.h"
#include "cli/show_table.h"
#include "cli/write_suggestions.h"
#include "recording/file.h"
#include "render/instructions/table_diff.h"
#include "render/model/model_diff.h"
#include "render/profile/profile_diff.h"

namespace m1pmu {
namespace {

struct DiffOperand {
  std::filesystem::path path;
  std::optional<CoreType> core;
  std::optional<std::string> chip;
  std::optional<std::size_t> part;
  std::vector<std::filesystem::path> databases;

  void add_to(CLI::App& command, const std::string& side) {
    command.add_option(side, path, "A recording, a profile or a model")->type_name("")->required();
    add_core_option(command, "--core-" + to_lower(side), core, "--core, for " + side + " alone");
    command.add_option("--chip-" + to_lower(side), chip, "--chip, for " + side + " alone")
        ->type_name("CHIP")
        ->transform([](const std::string& name) { return to_lower(name); });
    add_part_option(command, "--part-" + to_lower(side), part, "The Nth core or chip in " + side);
    command.add_option("--db-" + to_lower(side), databases, "--db, for " + side + " alone")
        ->type_name("FILE")
        ->allow_extra_args(false);
  }

  CommonOptions options(CommonOptions common) const {
    if (core) common.backend.core = core;
    if (chip) common.backend.chip = chip;
    common.part = part;
    common.databases.insert(common.databases.end(), databases.begin(), databases.end());
    return common;
  }
};

struct DiffArguments {
  CommonOptions common;
  DiffOperand a;
  DiffOperand b;
  bool same_ids = false;
  bool instructions_alone = false;
};

// If one file is given twice, compare two different parts of it: its P core with its E core, or
// else its first two parts.
void default_to_two_parts(DiffArguments& arguments) {
  DiffOperand& a = arguments.a;
  DiffOperand& b = arguments.b;
  const BackendOptions& both = arguments.common.backend;
  std::error_code ignored;
  if (!std::filesystem::equivalent(a.path, b.path, ignored)) return;
  if (both.core || a.chip || b.chip) return;
  const std::vector<Recording> parts = read_recording(a.path).parts;
  std::set<std::optional<CoreType>> cores;
  for (const Recording& part : parts) cores.insert(core_type_of(part.source.core));
  if (!a.part && !b.part && cores.contains(CoreType::Performance) &&
      cores.contains(CoreType::Efficiency)) {
    const auto other = [](std::optional<CoreType> core) {
      return core == CoreType::Performance ? CoreType::Efficiency : CoreType::Performance;
    };
    if (!a.core) a.core = other(b.core);
    if (!b.core) b.core = other(a.core);
  } else if (parts.size() > 1 && !both.chip && !a.core && !b.core) {
    if (!a.part) a.part = b.part == 1U ? 2 : 1;
    if (!b.part) b.part = a.part == 1U ? 2 : 1;
  }
}

// Whether the recording is of `table` with only its usual events. Those are too few to match by
// behaviour, so only its instructions are compared.
bool is_only_a_table(const Recording& recording) {
  return !recording.source.imported() && recording.has<FormEntry>() &&
         std::ranges::all_of(recording.entries, [&](const Entry& entry) {
           if (entry.is<BlockersEntry, FusionEntry>()) return true;
           return entry.is<FormEntry>() &&
                  std::ranges::all_of(entry.measurements,
                                      [](const Measurement& one) { return one.control.empty(); });
         });
}

ExitStatus run_model_diff(const DiffArguments& arguments) {
  if (arguments.same_ids || arguments.common.batch.output) {
    throw Error(ErrorKind::Usage, "--same-ids and -o are about events, and a model has none");
  }
  Console console(arguments.common.quiet);
  const CoreModel a = load_model(arguments.a.path, arguments.a.options(arguments.common), console);
  const CoreModel b = load_model(arguments.b.path, arguments.b.options(arguments.common), console);
  print_result(render_model_diff(a, b, diff_models(a, b), arguments.common.format));
  return ExitStatus::Done;
}

ProfileResult profile_to_compare(const Recording& recording, const EventTable& names,
                                 const std::filesystem::path& path, Console& console) {
  const Entry* entry = recording.first<ProfileEntry>();
  if (entry == nullptr) {
    throw Error(ErrorKind::Recording,
                "it holds no profile, and the other side holds nothing else. Make one with "
                "`m1pmu profile -o FILE`",
                path);
  }
  if (std::ranges::count_if(recording.entries, &Entry::is<ProfileEntry>) > 1)
    console.warning(path.string() + " holds several profiles, and only the first is compared");
  return summarize_profile(*entry, recording.source, names);
}

ExitStatus run_diff(DiffArguments arguments) {
  if (names_model(arguments.a.path) || names_model(arguments.b.path))
    return run_model_diff(arguments);
  default_to_two_parts(arguments);
  const CommonOptions for_a = arguments.a.options(arguments.common);
  const CommonOptions for_b = arguments.b.options(arguments.common);
  Console console(arguments.common.quiet);
  const Recording a = load_recording(arguments.a.path, for_a, console);
  const Recording b = load_recording(arguments.b.path, for_b, console);
  const EventTable names_a = load_events_of(a, for_a);
  const EventTable names_b = load_events_of(b, for_b);
  if (holds_only_profiles(a) || holds_only_profiles(b)) {
    if (arguments.same_ids || arguments.instructions_alone || arguments.common.batch.output)
      throw Error(ErrorKind::Usage, "--same-ids, --table and -o do not apply to profiles");
    const ProfileResult first = profile_to_compare(a, names_a, arguments.a.path, console);
    const ProfileResult second = profile_to_compare(b, names_b, arguments.b.path, console);
    const ProfileDiff diff = diff_profiles({a.source, first, names_a}, {b.source, second, names_b});
    for (const std::string& warning : diff.warnings) console.warning(warning);
    print_result(render_profile_diff(diff, {a.source, first, names_a}, {b.source, second, names_b},
                                     arguments.common.format));
    return ExitStatus::Done;
  }
  check_outputs(arguments.common);
  const InstructionTable table_a = analyze_instructions(a, names_a);
  const InstructionTable table_b = analyze_instructions(b, names_b);
  const TableDiff instructions = diff_tables(table_a, table_b, authors_of(a.source, b.source));
  if (arguments.instructions_alone || is_only_a_table(a) || is_only_a_table(b)) {
    if (arguments.common.batch.output) {
      throw Error(ErrorKind::Usage,
                  "-o writes event names, and only instructions are compared here");
    }
    if (instructions.compared == 0) {
      throw Error(ErrorKind::Recording,
                  fmt::format("the two sides have no instruction in common ({} in the first, {} in "
                              "the second); run `m1pmu table` with the same instructions on both",
                              table_a.rows.size(), table_b.rows.size()));
    }
    print_result(render_table_diff(instructions, a.source, b.source, arguments.common.format));
    return ExitStatus::Done;
  }
  const Diff diff =
      diff_recordings(a, b, arguments.same_ids ? IdTrust::Assumed : IdTrust::FromCounts);
  print_result(render_diff(diff, {a.source, names_a}, {b.source, names_b}, arguments.common.format,
                           instructions));
  if (arguments.common.batch.output) {
    const auto [for_first, events] = suggest_events(diff, names_a, names_b);
    write_suggestions(events, for_first ? a : b, arguments.common, console);
  }
  return ExitStatus::Done;
}

}  // namespace

Action setup_diff(CLI::App& command) {
  const auto arguments = std::make_shared<DiffArguments>();
  arguments->a.add_to(command, "A");
  arguments->b.add_to(command, "B");
  command.add_flag("--same-ids", arguments->same_ids,
                   "Compare each id with itself, whether or not the counts bear that out");
  add_output_options(command, arguments->common, "the suggested names, for --db,");
  add_chip_options(command, arguments->common);
  add_format_options(command, arguments->common);
  CLI::Option* table = command.add_flag("--table", arguments->instructions_alone,
                                        "List every instruction that differs, and no events");
  table->excludes("--same-ids");
  add_markdown_option(command, arguments->common)->needs(table);
  command.footer(
      "One file given twice compares its P core with its E core, or else its first two parts.");
  return [arguments] { return run_diff(*arguments); };
}

}  // namespace m1pmu
