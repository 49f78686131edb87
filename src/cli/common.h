#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/console.h"
#include "base/text.h"
#include "cli/command.h"
#include "experiment/runner/batch.h"
#include "experiment/runner/open_backend.h"
#include "host/topology.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

// Options that several commands share, so that they mean the same in each.
struct CommonOptions {
  Format format = Format::Text;
  bool quiet = false;
  BackendOptions backend;  // with --chip, --core, --cpu and --seed
  std::vector<std::filesystem::path> databases;
  std::optional<std::filesystem::path> model;   // --model; load_model() reads it
  std::optional<std::string> recorded_backend;  // --backend, where it picks from a recording
  std::optional<std::size_t> part;              // --part, from 1
  std::optional<double> timeout;
  std::vector<std::string> parameters;  // NAME=VALUE, or for `scan` NAME=LO:HI:STEP
  CodeOptions code;                     // --function --args --memory --cc --cflags
  bool annotate = false;
  bool show_code = false;
  BatchOptions batch;  // with -o and --force
  std::optional<std::filesystem::path> svg;
  Scale y_scale = Scale::Linear;  // --log
};

void add_format_options(CLI::App& command, CommonOptions& options);     // --json --csv -q
void add_quiet_option(CLI::App& command, CommonOptions& options);       // -q alone
void add_chip_options(CLI::App& command, CommonOptions& options);       // --chip --core --db
void add_recording_options(CLI::App& command, CommonOptions& options);  // with --backend --part
void add_output_options(CLI::App& command, CommonOptions& options, const std::string& what);
// All of the above, and --backend --cpu --seed --timeout --param --scramble --noise --model.
void add_measuring_options(CLI::App& command, CommonOptions& options);
CLI::Option* add_model_option(CLI::App& command, CommonOptions& options);
void add_resume_option(CLI::App& command, CommonOptions& options);  // after add_measuring_options()
void add_plot_options(CLI::App& command, CommonOptions& options);   // --svg --log
// An option that may be repeated; `take` gets its values joined by commas.
CLI::Option* add_list_option(CLI::App& command, const std::string& name,
                             const std::function<void(const std::string&)>& take,
                             const std::string& help);
// -e and --events, which is such an option.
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
CLI::Option* add_part_option(CLI::App& command, const std::string& name,
                             std::optional<std::size_t>& part, const std::string& help);
// For CLI::Option::check().
CLI::Validator number_between(double least, double most);

// The built-in events of the source's chip, with those of --db merged in. A --db table of another
// core is refused, unless the command also reads that core. `beside` lists the sources that it
// reads.
EventTable load_events(const Source& source, const CommonOptions& options,
                       std::span<const Source> beside = {});
// The same, for a `chip` whose counter and selector widths a backend has found.
EventTable load_events(const Chip& chip, const Source& source, const CommonOptions& options,
                       std::span<const Source> beside = {});
// The same, for a command that has no counts and so no Source.
EventTable load_events(const Chip& chip, const CommonOptions& options);
// For programs that run on this machine: the events of the core that --core or `cpu` picks.
EventTable load_host_events(const Topology& topology, std::optional<int> cpu,
                            const CommonOptions& options);
// For commands that measure nothing: the chip of --chip or of --db, else this machine's, else M1.
const Chip& default_chip(const CommonOptions& options);

}  // namespace m1pmu
