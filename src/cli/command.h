#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// NOLINTNEXTLINE: CLI11's own name.
namespace CLI {
class App;
}

namespace m1pmu {

enum class ExitStatus { Done = 0, SomeFailed = 1, BadInput = 2, NoAccess = 3, Interrupted = 130 };

// A command's set-up adds its options to the parser, and returns what to run once they are parsed.
using Action = std::function<ExitStatus()>;

Action setup_sweep(CLI::App& command);
Action setup_map(CLI::App& command);
Action setup_analyze(CLI::App& command);
Action setup_import(CLI::App& command);
Action setup_explain(CLI::App& command);
Action setup_identify(CLI::App& command);
Action setup_report(CLI::App& command);
Action setup_export(CLI::App& command);
Action setup_diff(CLI::App& command);
Action setup_measure(CLI::App& command);
Action setup_table(CLI::App& command);
Action setup_stat(CLI::App& command);
Action setup_profile(CLI::App& command);
Action setup_scan(CLI::App& command);
Action setup_timeline(CLI::App& command);
Action setup_events(CLI::App& command);
Action setup_plan(CLI::App& command);
Action setup_snippets(CLI::App& command);
Action setup_doctor(CLI::App& command);

// For `stat`: joins the words after `--` into one command. It runs before parsing, because CLI11
// does not report where the `--` was.
void join_words_after_dashes(std::vector<std::string>& arguments);

int run_command_line(int argc, char** argv);

}  // namespace m1pmu
