#include "experiment/table/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/instructions/instruction_table.h"
#include "chip/metrics.h"
#include "cli/measuring.h"
#include "cli/show_table.h"
#include "experiment/sweep/sweep.h"
#include "experiment/table/fusion.h"
#include "experiment/table/live_ids.h"
#include "snippet/generate/catalogue.h"
#include "snippet/generate/selection.h"
#include "snippet/generate/tests.h"

namespace m1pmu {
namespace {

struct TableArguments {
  CommonOptions common;
  std::vector<std::string> what;
  std::optional<std::string> events;
  bool fusion = false;
  bool live_ids = false;
  bool no_pipes = false;
  bool every_detail = false;
  bool list_tests = false;
  std::optional<std::string> printed_test;
};

std::string numbered_titles(const std::vector<InstructionTest>& tests) {
  std::string list;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    list += fmt::format("  {:2}  {}\n", i + 1, tests[i].title());
  }
  return list;
}

// Gives the tests of an instruction, or of a pair.
using TestsOf = std::function<std::vector<InstructionTest>(const std::string&)>;

ExitStatus list_instruction_tests(const std::vector<std::string>& instructions,
                                  const TestsOf& tests_of_text) {
  ExitStatus status = ExitStatus::Done;
  for (const std::string& text : instructions) {
    std::string list;
    try {
      list = numbered_titles(tests_of_text(text));
    } catch (const Error& error) {
      list = fmt::format("  error: {}\n", error.failure().message);
      status = ExitStatus::SomeFailed;
    }
    print_result(printable_lines(fmt::format("{}\n{}", text, list)));
  }
  return status;
}

// Prints the test that has this number, or else the first whose title contains these words.
ExitStatus print_instruction_test(const std::vector<std::string>& instructions,
                                  const TestsOf& tests_of_text, const std::string& wanted) {
  if (instructions.size() != 1) {
    throw Error(ErrorKind::Usage,
                fmt::format("--print takes one instruction or pair, not {}; put one in "
                            "quotes, such as {}",
                            instructions.size(), quote(instructions.front())));
  }
  const std::vector<InstructionTest> tests = tests_of_text(instructions.front());
  const std::optional<std::uint64_t> number = parse_unsigned(wanted);
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const InstructionTest& test = tests[i];
    if (number ? *number != i + 1
               : to_lower(test.title()).find(to_lower(wanted)) == std::string::npos) {
      continue;
    }
    if (test.gap) throw Error(ErrorKind::Usage, "there is no code for that test: " + *test.gap);
    print_result(printable_lines(snippet_text(test, kHardwareTestLength, instructions.front())));
    return ExitStatus::Done;
  }
  throw Error(ErrorKind::Usage,
              fmt::format("{} has no test {}; --tests lists the {} that it has",
                          quote(instructions.front()), quote(wanted), tests.size()));
}

// The catalogue has the forms of every chip, so one that this core lacks is a result and not a
// failure.
ExitStatus status_of_table(const Recording& recording) {
  const std::set<std::string> catalogue(catalogue_forms().begin(), catalogue_forms().end());
  const auto failed = [&](const Entry& entry) {
    return entry.failure && !entry.is<FusionEntry>() &&
           !(core_lacks_form(entry) && catalogue.contains(entry.text));
  };
  return std::any_of(recording.entries.begin(), recording.entries.end(), failed)
             ? ExitStatus::SomeFailed
             : ExitStatus::Done;
}

void warn_of_uncounted_ids(const Recording& recording, const IdSet& ids, Console& console) {
  const std::vector<EventId> wanted = ids.list();
  const auto lacks_ids = [&](const Entry& entry) {
    return entry.is<FormEntry>() && !entry.failure &&
           std::any_of(wanted.begin(), wanted.end(),
                       [&](EventId id) { return !entry.measurements.front().counts.measured(id); });
  };
  const auto count = std::count_if(recording.entries.begin(), recording.entries.end(), lacks_ids);
  if (count == 0) return;
  console.warning(
      fmt::format("the resumed recording has {} without these ids; start a new one to "
                  "count them everywhere",
                  count_of(count, "form")));
}

ExitStatus run_fusion_command(const TableArguments& arguments) {
  const std::vector<FusionSubject> subjects = select_fusions(arguments.what);
  const std::vector<std::string> names = each_of(subjects, &FusionSubject::name);
  WordCache words;
  const auto tests_of_name = [&](const std::string& name) {
    return first_fusion_tests(subjects.at(std::ranges::find(names, name) - names.begin()), words);
  };
  if (arguments.list_tests) return list_instruction_tests(names, tests_of_name);
  if (arguments.printed_test)
    return print_instruction_test(names, tests_of_name, *arguments.printed_test);

  MeasuringCommand measuring(arguments.common, {});
  run_fusion(measuring.context, subjects, measuring.batch);
  const Recording& recording = measuring.batch.recording();
  if (recording.has<FusionEntry>()) {
    show_fusion(recording, measuring.events, arguments.common.format, arguments.every_detail);
  }
  return measuring.finish();
}

// For an argument such as `a; b`, each instruction is timed alone. The two rows would mislead if
// the pair fuses, so such pairs are tested for fusion too.
std::vector<FusionSubject> pairs_among(const std::vector<std::vector<std::string>>& joined,
                                       const std::vector<std::string>& instructions,
                                       Console& console) {
  if (joined.empty()) return {};
  console.warning(fmt::format(
      "each instruction of {} is timed by itself. To time them as a sequence, give them to "
      "'m1pmu measure --asm'; 'm1pmu table --fusion' says whether two issue as one uop",
      first_few(
          each_of(joined, [](const auto& run) { return quote(FusionSubject{run}.name()); }))));
  const std::set<std::string> whole(instructions.begin(), instructions.end());
  std::vector<FusionSubject> pairs;
  for (const std::vector<std::string>& run : std::set(joined.begin(), joined.end())) {
    if (run.size() == 2 && whole.contains(run[0]) && whole.contains(run[1])) pairs.push_back({run});
  }
  return pairs;
}

ExitStatus run_table_command(const TableArguments& arguments) {
  if (arguments.fusion) return run_fusion_command(arguments);
  std::vector<std::vector<std::string>> joined;
  const std::vector<std::string> instructions = select_instructions(arguments.what, &joined);
  WordCache words;
  const auto tests_of_form = [&](const std::string& text) {
    return tests_of(read_form(text, words));
  };
  if (arguments.list_tests) {
    assemble_tests_of(instructions, words);
    return list_instruction_tests(instructions, tests_of_form);
  }
  if (arguments.printed_test)
    return print_instruction_test(instructions, tests_of_form, *arguments.printed_test);

  MeasuringCommand measuring(arguments.common, {});
  TableOptions options{.pipes = !arguments.no_pipes};
  if (arguments.events) options.ids = resolve_ids(measuring.events, *arguments.events);
  if (arguments.events && !metrics_in_list(measuring.events, *arguments.events).empty()) {
    measuring.console.warning(
        "the table shows no metric, and only records its events. To see it, give `measure -e` a "
        "test from --print");
  }
  if (arguments.live_ids) options.ids.insert(survey_live_ids(measuring.context, measuring.batch));
  const std::vector<FusionSubject> pairs = pairs_among(joined, instructions, measuring.console);
  run_table(measuring.context, instructions, options, measuring.batch);
  if (!pairs.empty()) run_fusion(measuring.context, pairs, measuring.batch);

  const Recording& recording = measuring.batch.recording();
  if (recording.has<FormEntry>()) {
    show_table(recording, measuring.events, arguments.common.format, arguments.every_detail);
  }
  if (arguments.common.batch.resume) {
    warn_of_uncounted_ids(recording, options.ids, measuring.console);
  }
  measuring.finish();
  return status_of_table(recording);
}

}  // namespace

Action setup_table(CLI::App& command) {
  const auto arguments = std::make_shared<TableArguments>();
  command
      .add_option("WHAT", arguments->what,
                  "An instruction in quotes, a mnemonic or pattern such as 'ld*', or a file of "
                  "instructions (default: the whole catalogue). With --fusion, two joined by ';'")
      ->type_name("");
  command.add_flag("--all", arguments->every_detail, "Show the result of every test");
  CLI::Option* list = command.add_flag("--tests", arguments->list_tests,
                                       "List each instruction's tests, and run none");
  CLI::Option* print = command
                           .add_option("--print", arguments->printed_test,
                                       "Print a test as a snippet, by its number or its words")
                           ->type_name("TEST")
                           ->excludes(list);
  add_events_option(command, arguments->events, "Count these events too, for the recording");
  command.add_flag("--live-ids", arguments->live_ids,
                   "Count every id that counts anything too, for 'm1pmu explain'");
  command.add_flag("--no-pipes", arguments->no_pipes, "Leave out the tests that find pipes");
  CLI::Option* fusion =
      command.add_flag("--fusion", arguments->fusion,
                       "Find which pairs issue as one uop (default: a built-in list)");
  for (const char* name : {"--events", "--live-ids"}) fusion->excludes(name);
  add_measuring_options(command, arguments->common);
  add_markdown_option(command, arguments->common);
  add_resume_option(command, arguments->common);
  for (const char* name : {"-o", "--resume", "--json", "--csv", "--markdown"}) {
    command.get_option(name)->excludes(list)->excludes(print);
  }
  return [arguments] { return run_table_command(*arguments); };
}

}  // namespace m1pmu
