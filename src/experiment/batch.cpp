#include "experiment/batch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// What must be the same for two runs' results to belong together. The kernel and the CPU's number
// may change in between.
std::map<std::string, std::string> resume_identity(const Source& source) {
  std::map<std::string, std::string> identity = {{"backend", source.backend},
                                                 {"chip", source.chip},
                                                 {"core", source.core},
                                                 {"seed", std::to_string(source.seed)}};
  for (const char* key : {"midr", "scramble", "noise"}) {
    identity[key] = source.machine.contains(key) ? source.machine.at(key) : "none";
  }
  return identity;
}

Error resume_mismatch(const Source& recorded, const Source& current, const std::string& file) {
  const auto then = resume_identity(recorded);
  const auto now = resume_identity(current);
  const auto [was, is] = std::mismatch(then.begin(), then.end(), now.begin());
  return {ErrorKind::Usage,
          fmt::format("cannot resume: its {} is {}, and this run's is {}; repeat the first run's "
                      "options",
                      was->first, quote(was->second), quote(is->second)),
          file};
}

// These end the batch, since they are no snippet's doing and the next would meet them too.
bool stops_batch(ErrorKind kind) {
  return kind == ErrorKind::Access || kind == ErrorKind::Interrupted;
}

}  // namespace

Batch::Batch(const Lab& lab, const BatchOptions& options, Console& console)
    : lab_(lab), options_(options), console_(console), recording_{lab.backend.source()} {
  if (options.resume) resume_from(*options.resume);
  if (appends()) return;
  if (options.output && !options.force) refuse_existing(*options.output);
}

bool Batch::appends() const {
  std::error_code absent;
  return options_.resume &&
         (!options_.output || *options_.output == *options_.resume ||
          std::filesystem::equivalent(*options_.output, *options_.resume, absent));
}

void Batch::resume_from(const std::filesystem::path& path) {
  std::error_code absent;
  // A batch that was killed at once has nothing to keep.
  if (std::filesystem::file_size(path, absent) == 0) return;
  RecordingFile file = read_recording(path);
  for (const std::string& warning : file.warnings) console_.warning(warning);
  const auto part = std::find_if(file.parts.begin(), file.parts.end(), [&](const Recording& each) {
    return resume_identity(each.source) == resume_identity(recording_.source);
  });
  if (part == file.parts.end())
    throw resume_mismatch(file.parts.at(0).source, recording_.source, path);
  for (Entry& entry : part->entries) {
    if (!entry.failure) resumed_[{entry.kind, entry.name}] = std::move(entry);
  }
}

void Batch::run(EntryKind kind, const std::vector<FoundSnippet>& snippets,
                const Experiment& experiment) {
  // Only now, so that a command line refused since the constructor replaces no file.
  if (!writer_ && (options_.output || options_.resume)) {
    const IfExists fresh = options_.force ? IfExists::Replace : IfExists::Refuse;
    writer_.emplace(appends() ? *options_.resume : *options_.output,
                    appends() ? IfExists::Append : fresh);
    writer_->begin(recording_.source);
  }
  std::size_t done = 0;
  std::size_t total = snippets.size();
  for (const FoundSnippet& found : snippets) {
    if (stopped_by_) break;
    const auto earlier = resumed_.find({kind, found.source.name});
    const bool reuse = earlier != resumed_.end() && earlier->second.text == found.source.text &&
                       earlier->second.parameters == lab_.parameters;
    try {
      if (reuse) {
        --total;
        recording_.entries.push_back(std::move(resumed_.extract(earlier).mapped()));
      } else {
        console_.progress(done++, total, found.source.name);
        recording_.entries.push_back(run_one(kind, found, experiment));
      }
      if (writer_ && !(reuse && appends())) writer_->append(recording_.entries.back());
    } catch (const Error& error) {
      stopped_by_ = error.failure();
    }
  }
  console_.clear_progress();
}

Entry Batch::run_one(EntryKind kind, const FoundSnippet& found, const Experiment& experiment) {
  throw_if_interrupted();
  Entry entry{.kind = kind, .name = found.source.name, .text = found.source.text};
  entry.parameters = lab_.parameters;
  entry.failure = found.failure;
  if (found.failure) return entry;
  try {
    const Snippet snippet = parse_snippet(found.source);
    entry.expect = snippet.expect;
    experiment(snippet, entry);
  } catch (const Error& error) {
    if (stops_batch(error.kind())) throw;
    entry.failure = error.failure();
  } catch (const std::bad_alloc&) {
    entry.failure = {ErrorKind::Limit, "out of memory; ask for less in '//@ memory' or 'unroll'"};
  }
  if (entry.failure && entry.failure->file.empty()) entry.failure->file = found.source.file;
  return entry;
}

}  // namespace m1pmu
