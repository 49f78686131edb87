#include "cli/command.h"

#include <fmt/format.h>

#include <csignal>

#include "cli/common.h"
#include "cli/completion.h"

namespace m1pmu {
namespace {

struct Command {
  const char* name;
  const char* summary;
  Action (*setup)(CLI::App&);
  void (*prepare)(std::vector<std::string>& arguments) = nullptr;  // before they are parsed
};

const std::vector<Command>& commands() {
  static const std::vector<Command> all = {
      {"sweep", "Find the event ids that tell a real snippet from a fake one", setup_sweep},
      {"map", "Take a chip to its named events, instruction table and sizes", setup_map},
      {"measure", "Count events per repetition of a snippet", setup_measure},
      {"table", "Time every instruction: latency, throughput and uops", setup_table},
      {"stat", "Compare whole programs", setup_stat, join_words_after_dashes},
      {"profile", "Find the functions and instructions that slow a program", setup_profile},
      {"scan", "Grow a parameter until the cost jumps, to find a structure's size", setup_scan},
      {"timeline", "Count cycle by cycle", setup_timeline},
      {"analyze", "Draw the findings from a recording again", setup_analyze},
      {"import", "Turn a perf.data, counts or published readings into a recording", setup_import},
      {"identify", "Work out which id is which of Apple's events", setup_identify},
      {"explain", "Work out what each event counts, with evidence", setup_explain},
      {"report", "Write the atlas, one HTML file", setup_report},
      {"export", "Write an event table for Linux, perf or a wiki, or a model of a core",
       setup_export},
      {"diff", "Show what differs between two cores, chips, runs or models", setup_diff},
      {"events", "Look up events", setup_events},
      {"plan", "Place events on counters, in the fewest passes", setup_plan},
      {"snippets", "List the built-in snippets, or print one", setup_snippets},
      {"doctor", "Check this machine", setup_doctor}};
  return all;
}

ExitStatus exit_status_of_error(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Access:
      return ExitStatus::NoAccess;
    case ErrorKind::Interrupted:
      return ExitStatus::Interrupted;
    default:
      return ExitStatus::BadInput;
  }
}

void refuse_unknown_command(std::string_view word) {
  std::vector<std::string> names;
  for (const Command& command : commands()) names.emplace_back(command.name);
  if (word.starts_with('-') || std::count(names.begin(), names.end(), word) != 0) return;
  throw Error(ErrorKind::Usage, fmt::format("{} is not a command; 'm1pmu --help' lists them.{}",
                                            quote(word), did_you_mean(word, names)));
}

ExitStatus parse_and_run(int argc, char** argv) {
  CLI::App app("Find out what the performance counters of Apple silicon count.", "m1pmu");
  app.set_version_flag("--version", "m1pmu " M1PMU_VERSION);
  app.require_subcommand(0, 1);
  const std::string_view word = argc > 1 ? argv[1] : "--help";
  // The shells' completion scripts call this, with the words up to the cursor.
  const bool completing = word == "--complete";
  refuse_unknown_command(word);
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  Action action;
  std::vector<Action> unused;  // they own the variables that their parsers write to
  for (const Command& command : commands()) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    if (word == command.name) action = command.setup(*parser);
    if (word == command.name && command.prepare) command.prepare(arguments);
    if (completing) unused.push_back(command.setup(*parser));
  }
  if (completing) return print_completions(app, {argv + 2, argv + argc});
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 takes them from the back
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::Done;
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::Usage, fmt::format("{}; see 'm1pmu {}--help'", error.what(),
                                              action ? std::string(word) + " " : ""));
  }
  if (action) return action();
  throw Error(ErrorKind::Usage, "name a command.\n\n" + app.help());
}

}  // namespace

int run_command_line(int argc, char** argv) {
  // With these signals caught, a closed pipe or a file over its size limit makes the write fail
  // with an error. An empty handler is used because SIG_IGN would be inherited by the programs that
  // `stat` runs.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  ExitStatus status = ExitStatus::BadInput;
  try {
    status = parse_and_run(argc, argv);
  } catch (const Error& error) {
    Console().error(error.what());
    status = exit_status_of_error(error.kind());
  } catch (const std::bad_alloc&) {
    Console().error("out of memory; try a smaller input");
  } catch (const std::exception& error) {
    Console().error(error.what());
  }
  return static_cast<int>(status);
}

}  // namespace m1pmu
