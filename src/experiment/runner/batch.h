#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/console.h"
#include "experiment/runner/snippet_runner.h"
#include "recording/file.h"
#include "snippet/input/library.h"

namespace m1pmu {

struct BatchOptions {
  std::optional<std::filesystem::path> output;  // -o
  bool force = false;
  std::optional<std::filesystem::path> resume;  // go on from this recording, and append to it
};

// Whether this kind of error ends a batch. Such an error is not caused by one snippet, and the next
// would meet it too.
bool stops_batch(ErrorKind kind);

// Runs a list of snippets. Each becomes an entry, whether it failed or not, which is written to the
// recording as soon as those before it are. So a batch that is killed keeps its finished results.
// On the simulator several snippets run at once, and the entries do not depend on how many.
class Batch {
 public:
  // Runs one snippet and fills in its entry, whose kind, name, text, parameters and expected rate
  // are set already. Several threads may call it at once, unless there is only one snippet.
  using Experiment = std::function<void(const Snippet&, Entry&)>;

  // Throws Usage or Recording before anything has run.
  Batch(const RunContext& context, const BatchOptions& options, Console& console);

  // Adds an entry for each snippet, taking it from the resumed recording where that has it. On
  // Ctrl-C, lost access or a full disk it keeps what is done and sets stopped_by().
  void run(const EntryKind& kind, const std::vector<FoundSnippet>& snippets,
           const Experiment& experiment);

  const Recording& recording() const { return recording_; }
  const std::optional<Failure>& stopped_by() const { return stopped_by_; }

 private:
  Entry run_one(const EntryKind& kind, const FoundSnippet& found, const Experiment& experiment);
  void resume_from(const std::filesystem::path& path);
  bool appends() const;

  const RunContext& context_;
  BatchOptions options_;
  Console& console_;
  Recording recording_;
  std::map<std::pair<std::string_view, std::string>, Entry> resumed_;  // by kind and name
  std::optional<RecordingWriter> writer_;
  std::optional<Failure> stopped_by_;
};

}  // namespace m1pmu
