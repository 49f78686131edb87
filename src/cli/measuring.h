#pragma once

#include <memory>
#include <vector>

#include "cli/common.h"

namespace m1pmu {

// An open backend, and everything that a command needs to run snippets on it. Once it exists,
// Ctrl-C stops the batch instead of the process.
struct MeasuringCommand {
  // Whether --param may give a range, which the command then reads itself.
  enum class Ranges { Refused, Allowed };

  // Throws Usage if the options do not suit the snippets that are to run.
  MeasuringCommand(const CommonOptions& options, const std::vector<FoundSnippet>& found,
                   Ranges ranges = Ranges::Refused);

  Console console;
  BackendOptions backend_options;  // with the model of --model
  std::unique_ptr<Backend> backend;
  Chip chip;
  EventTable events;
  RunContext context;                  // its parameters are the NAME=VALUE ones
  std::vector<FoundSnippet> snippets;  // one for each value of a --param list
  Batch batch;

  // For --show-code: prints what each snippet would run, and runs nothing.
  ExitStatus show_code(const std::function<void(Snippet&)>& adjust = {});

  // Call it once the results are printed. It throws what stopped the batch, if anything did.
  ExitStatus finish();

 private:
  Symbols first_values_;  // of each --param
  bool prints_notes_;     // on stderr, because nobody reads the notes inside JSON or CSV
};

}  // namespace m1pmu
