#include "experiment/runner/batch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "experiment/runner/fingerprint.h"
#include "experiment/runner/ordered_tasks.h"
#include "snippet/input/front_ends.h"
#include "snippet/input/inline_code.h"

namespace m1pmu {
namespace {

// The facts that must be equal for a recording to be resumed. The kernel and the CPU's number are
// not among them, and may change in between.
std::map<std::string, std::string> resume_identity(const Source& source) {
  std::map<std::string, std::string> identity = {{"backend", source.backend},
                                                 {"chip", source.chip},
                                                 {"core", source.core},
                                                 {"seed", std::to_string(source.seed)}};
  for (const char* key : {"midr", "scramble", "noise", "model"}) {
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

// Empty if the snippet does not assemble.
std::string current_fingerprint(const RunContext& context, const SnippetText& source) try {
  const Snippet snippet = parse_snippet(source);
  const Target target = context.backend.target(Counting::WholeWindow);
  return fingerprint_of(snippet,
                        build_code(snippet, first_request(snippet, context.parameters, target)));
} catch (const Error&) {
  return {};
}

Symbols parameters_of(const RunContext& context, const SnippetText& source) {
  Symbols parameters = context.parameters;
  parameters.insert(source.settings.begin(), source.settings.end());
  return parameters;
}

// Whether a stored entry is of the same code. Equal text is not enough, since a file that the
// snippet includes may have changed.
bool is_up_to_date(const Entry& entry, const RunContext& context, const SnippetText& source) {
  if (entry.text != source.text || entry.ran.parameters != parameters_of(context, source))
    return false;
  if (entry.ran.fingerprint.empty()) return to_lower(entry.text).find(".inc") == std::string::npos;
  return entry.ran.fingerprint == current_fingerprint(context, source);
}

}  // namespace

bool stops_batch(ErrorKind kind) {
  return kind == ErrorKind::Access || kind == ErrorKind::Interrupted;
}

Batch::Batch(const RunContext& context, const BatchOptions& options, Console& console)
    : context_(context),
      options_(options),
      console_(console),
      recording_{context.backend.source()} {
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
  // A batch that was killed at its start leaves an empty file, with nothing to resume.
  if (std::filesystem::file_size(path, absent) == 0) return;
  RecordingFile file = read_recording(path);
  for (const std::string& warning : file.warnings) console_.warning(warning);
  const auto part = std::find_if(file.parts.begin(), file.parts.end(), [&](const Recording& each) {
    return resume_identity(each.source) == resume_identity(recording_.source);
  });
  if (part == file.parts.end())
    throw resume_mismatch(file.parts.at(0).source, recording_.source, path);
  for (Entry& entry : part->entries) resumed_[{name_of(entry.kind), entry.name}] = std::move(entry);
}

void Batch::run(const EntryKind& kind, const std::vector<FoundSnippet>& snippets,
                const Experiment& experiment) {
  // The file is opened here and not in the constructor, so that a command line which is refused in
  // between overwrites no file.
  if (!writer_ && (options_.output || options_.resume)) {
    const IfExists fresh = options_.force ? IfExists::Replace : IfExists::Refuse;
    writer_.emplace(appends() ? *options_.resume : *options_.output,
                    appends() ? IfExists::Append : fresh);
    writer_->begin(recording_.source);
  }
  if (stopped_by_) return;
  // A task gives nothing if the resumed recording has its result.
  OrderedTasks<std::optional<Entry>> tasks(
      snippets.size(), context_.backend.most_threads(),
      [&](std::size_t index) -> std::optional<Entry> {
        const FoundSnippet& found = snippets[index];
        const auto earlier = resumed_.find({name_of(kind), found.source.name});
        if (earlier == resumed_.end()) return run_one(kind, found, experiment);
        const Entry& kept = earlier->second;
        if (!kept.failure && is_up_to_date(kept, context_, found.source)) return std::nullopt;
        Entry again = run_one(kind, found, experiment);
        // A snippet that failed gets another try, but the same failure is not written twice.
        if (kept.failure && again.failure == kept.failure && again.text == kept.text) {
          return std::nullopt;
        }
        return again;
      });
  try {
    for (std::size_t done = 0; done < snippets.size(); ++done) {
      const std::string& name = snippets[done].source.name;
      console_.progress(done, snippets.size(), name);
      std::optional<Entry> fresh = tasks.next();
      const bool is_written = !fresh && appends();
      recording_.entries.push_back(fresh ? std::move(*fresh) : resumed_.at({name_of(kind), name}));
      if (writer_ && !is_written) writer_->append(recording_.entries.back());
    }
  } catch (const Error& error) {
    stopped_by_ = error.failure();
  }
  console_.clear_progress();
}

Entry Batch::run_one(const EntryKind& kind, const FoundSnippet& found,
                     const Experiment& experiment) {
  throw_if_interrupted();
  Entry entry{.kind = kind, .name = found.source.name, .text = found.source.text};
  entry.ran.parameters = parameters_of(context_, found.source);
  entry.ran.subject = found.source.subject;
  entry.ran.listed = found.source.listed;
  entry.failure = found.failure;
  if (found.failure) return entry;
  try {
    const Snippet snippet = parse_snippet(found.source);
    entry.ran.expect = snippet.expect;
    experiment(snippet, entry);
    // Each point of a scan has different code. The fingerprint is that of the parameter's default
    // value, so that it does not depend on the range.
    if (entry.is<ScanEntry>()) entry.ran.fingerprint = current_fingerprint(context_, found.source);
  } catch (const Error& error) {
    if (stops_batch(error.kind())) throw;
    entry.failure = error.failure();
  } catch (const std::bad_alloc&) {
    entry.failure = {ErrorKind::Limit, "out of memory; ask for less in '//@ memory' or 'unroll'"};
  }
  if (entry.failure && entry.failure->file.empty()) entry.failure->file = found.source.file;
  if (entry.failure) locate_in_options(*entry.failure, found.source);
  for (Measurement& point : entry.measurements) {
    if (point.failure) locate_in_options(*point.failure, found.source);
  }
  return entry;
}

}  // namespace m1pmu
