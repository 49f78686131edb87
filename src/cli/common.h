#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/select.h"
#include "base/text.h"
#include "cli/command.h"
#include "experiment/batch.h"
#include "render/console.h"
#include "render/table.h"

namespace m1pmu {

// Options that several commands share, so that they mean the same in each.
struct CommonOptions {
  Format format = Format::Text;
  bool quiet = false;
  BackendOptions backend;  // with --chip, --core, --cpu and --seed
  std::vector<std::filesystem::path> databases;
  std::optional<std::string> recorded_backend;  // --backend, where it picks from a recording
  std::optional<double> timeout;
  std::vector<std::string> parameters;  // NAME=VALUE, or for `scan` NAME=LO:HI:STEP
  BatchOptions batch;                   // with -o and --force
};

void add_format_options(CLI::App& command, CommonOptions& options);     // --json --csv -q
void add_quiet_option(CLI::App& command, CommonOptions& options);       // -q alone
void add_chip_options(CLI::App& command, CommonOptions& options);       // --chip --core --db
void add_recording_options(CLI::App& command, CommonOptions& options);  // those, and --backend
void add_output_options(CLI::App& command, CommonOptions& options, const std::string& what);
// All of the above, and --backend --cpu --seed --timeout --param --scramble --noise.
void add_lab_options(CLI::App& command, CommonOptions& options);
void add_resume_option(CLI::App& command, CommonOptions& options);  // after add_lab_options()
// -e and --events, which may be repeated; `list` gets them joined by commas.
void add_events_option(CLI::App& command, std::optional<std::string>& list,
                       const std::string& help);

// An option that takes one of a few words, in any letter case.
template <typename Value, typename Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  const auto choose = [&target, name, choices, words](const std::string& text) {
    for (const auto& [word, value] : choices) {
      if (word != to_lower(text)) continue;
      target = value;
      return;
    }
    throw CLI::ValidationError(name, quote(text) + " is not one of " + words);
  };
  return command.add_option_function<std::string>(name, choose, help)->type_name(words);
}

CLI::Option* add_core_option(CLI::App& command, const std::string& name,
                             std::optional<CoreType>& core, const std::string& help);
// For CLI::Option::check().
CLI::Validator number_between(double least, double most);

// Throws Usage if `output` is that input, which even --force does not replace.
void refuse_overwriting(const std::filesystem::path& input,
                        const std::optional<std::filesystem::path>& output);
IfExists if_exists(const CommonOptions& options);

// The names of a chip, with those of --db on top.
EventTable load_events(const Chip& chip, const CommonOptions& options);
// For commands that measure nothing: the chip of --chip or of --db, else this machine's, else M1.
const Chip& default_chip(const CommonOptions& options);

// Reads a recording, shows its warnings, and picks the part that --chip, --core and --backend name.
Recording load_recording(const std::filesystem::path& path, const CommonOptions& options,
                         Console& console);

// SomeFailed if an entry or one of its points did.
ExitStatus exit_status_of(const Recording& recording);

// An open backend, with all that a command needs to run snippets on it. Ctrl-C is caught from here.
struct Workbench {
  // Whether --param may give a range, which the command then reads itself.
  enum class Ranges { Refused, Allowed };

  // Throws Usage if the options do not suit the snippets that are to run.
  Workbench(const CommonOptions& options, const std::vector<FoundSnippet>& snippets,
            Ranges ranges = Ranges::Refused);

  Console console;
  std::unique_ptr<Backend> backend;
  Chip chip;
  EventTable events;
  Lab lab;  // its parameters are the NAME=VALUE ones
  Batch batch;

  // Call it once the results are printed. It throws what stopped the batch, if anything did.
  ExitStatus finish() const;
};

}  // namespace m1pmu
