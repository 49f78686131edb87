#include "render/diff.h"

#include <set>

#include "cli/common.h"
#include "recording/file.h"

namespace m1pmu {
namespace {

struct DiffOperand {
  std::filesystem::path path;
  std::optional<CoreType> core;
  std::optional<std::string> chip;

  void add_to(CLI::App& command, const std::string& side) {
    command.add_option(side, path, "A recording")->type_name("")->required();
    add_core_option(command, "--core-" + to_lower(side), core, "--core, for " + side + " alone");
    command.add_option("--chip-" + to_lower(side), chip, "--chip, for " + side + " alone")
        ->type_name("CHIP")
        ->transform([](const std::string& name) { return to_lower(name); });
  }

  CommonOptions options(CommonOptions common) const {
    if (core) common.backend.core = core;
    if (chip) common.backend.chip = chip;
    return common;
  }
};

struct DiffArguments {
  CommonOptions common;
  DiffOperand a;
  DiffOperand b;
  bool same_ids = false;
};

bool holds_both_cores(const std::filesystem::path& path) {
  std::set<std::optional<CoreType>> cores;
  for (const Recording& part : read_recording(path).parts)
    cores.insert(core_type_of(part.source.core));
  return cores.contains(CoreType::Performance) && cores.contains(CoreType::Efficiency);
}

// A file is compared with itself for the sake of its two cores.
void default_to_both_cores(DiffArguments& arguments) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(arguments.a.path, arguments.b.path, ignored)) return;
  if (arguments.common.backend.core || arguments.a.chip || arguments.b.chip) return;
  if (!holds_both_cores(arguments.a.path)) return;
  const auto other = [](std::optional<CoreType> core) {
    return core == CoreType::Performance ? CoreType::Efficiency : CoreType::Performance;
  };
  if (!arguments.a.core) arguments.a.core = other(arguments.b.core);
  if (!arguments.b.core) arguments.b.core = other(arguments.a.core);
}

ExitStatus run_diff(DiffArguments arguments) {
  default_to_both_cores(arguments);
  Console console(arguments.common.quiet);
  const Recording a =
      load_recording(arguments.a.path, arguments.a.options(arguments.common), console);
  const Recording b =
      load_recording(arguments.b.path, arguments.b.options(arguments.common), console);
  const EventTable names_a = load_events(find_chip(a.source.chip), arguments.common);
  const EventTable names_b = load_events(find_chip(b.source.chip), arguments.common);
  const Diff diff =
      diff_recordings(a, b, arguments.same_ids ? IdTrust::Assumed : IdTrust::FromCounts);
  print_result(
      render_diff(diff, {a.source, names_a}, {b.source, names_b}, arguments.common.format));
  return ExitStatus::Done;
}

}  // namespace

Action setup_diff(CLI::App& command) {
  const auto arguments = std::make_shared<DiffArguments>();
  arguments->a.add_to(command, "A");
  arguments->b.add_to(command, "B");
  command.add_flag("--same-ids", arguments->same_ids,
                   "Compare each id with itself, whether or not the counts bear that out");
  add_chip_options(command, arguments->common);
  add_format_options(command, arguments->common);
  command.footer("One file given twice compares its P core with its E core.");
  return [arguments] { return run_diff(*arguments); };
}

}  // namespace m1pmu
