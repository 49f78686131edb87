#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "experiment/rig.h"
#include "recording/file.h"
#include "render/console.h"
#include "snippet/library.h"

namespace m1pmu {

struct BatchOptions {
  std::optional<std::filesystem::path> output;  // -o
  bool force = false;
  std::optional<std::filesystem::path> resume;  // go on from this recording, and append to it
};

// Runs snippets one by one. Each becomes an entry, failed or not, which is written at once.
class Batch {
 public:
  // Fills in the entry, whose kind, name, text, parameters and expected rate are set.
  using Experiment = std::function<void(const Snippet&, Entry&)>;

  // Throws Usage or Recording before anything has run.
  Batch(const Lab& lab, const BatchOptions& options, Console& console);

  // Adds an entry for each snippet, taking it from the resumed recording where that has it. On
  // Ctrl-C, lost access or a full disk it keeps what is done and sets stopped_by().
  void run(EntryKind kind, const std::vector<FoundSnippet>& snippets, const Experiment& experiment);

  const Recording& recording() const { return recording_; }
  const std::optional<Failure>& stopped_by() const { return stopped_by_; }

 private:
  Entry run_one(EntryKind kind, const FoundSnippet& found, const Experiment& experiment);
  void resume_from(const std::filesystem::path& path);
  bool appends() const;

  const Lab& lab_;
  BatchOptions options_;
  Console& console_;
  Recording recording_;
  std::map<std::pair<EntryKind, std::string>, Entry> resumed_;
  std::optional<RecordingWriter> writer_;
  std::optional<Failure> stopped_by_;
};

}  // namespace m1pmu
