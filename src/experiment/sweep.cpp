#include "experiment/sweep.h"

#include <fmt/format.h>

#include "base/text.h"
#include "experiment/id_survey.h"
#include "experiment/sweep_pair.h"

namespace m1pmu {
namespace {

constexpr std::string_view kSurveySnippet = "survey";
constexpr int kNarrowSelectorBits = 8;

// snippets/controls holds the survey's snippet too.
std::vector<FoundSnippet> own_snippets(EntryKind kind) {
  std::vector<FoundSnippet> snippets = builtin_snippets(BuiltinKind::Control);
  std::erase_if(snippets, [&](const FoundSnippet& found) {
    return (found.source.name == kSurveySnippet) != (kind == EntryKind::Survey);
  });
  return snippets;
}

Candidates choose_candidates(const Lab& lab, const std::optional<IdSet>& only, Batch& batch) {
  if (only) return {*only};
  const Chip& chip = lab.backend.chip();
  if (chip.selector_bits <= kNarrowSelectorBits) return {all_ids(chip)};

  batch.run(EntryKind::Survey, own_snippets(EntryKind::Survey),
            [&](const Snippet& snippet, Entry& entry) { survey_ids(lab, snippet, entry); });
  if (batch.stopped_by()) return {};
  const Entry& survey = batch.recording().entries.back();
  if (!survey.failure) return surveyed_candidates(survey, lab.events);
  throw Error(ErrorKind::Refused,
              fmt::format("cannot find which ids are live, so name them with --events: {}",
                          survey.failure->describe()));
}

// A control's events are the ids that its sweep was narrowed to.
std::vector<std::string> narrowing_of(const std::optional<IdSet>& only) {
  if (!only) return {};
  return {to_string(*only)};
}

void run_controls(const Lab& lab, const Candidates& candidates,
                  const std::vector<std::string>& narrowing, Batch& batch) {
  batch.run(EntryKind::Control, own_snippets(EntryKind::Control),
            [&](const Snippet& snippet, Entry& entry) {
              entry.events = narrowing;
              Rig rig(lab, snippet, entry, Deadline(std::nullopt));
              sweep_pair(rig, candidates, Timing{}, entry);
              for (Measurement& side : entry.measurements) side.control = entry.name;
            });
  for (const Entry& entry : batch.recording().entries) {
    if (entry.kind != EntryKind::Control || entry.events == narrowing) continue;
    throw Error(
        ErrorKind::Usage,
        fmt::format("cannot resume: the recording swept {}; repeat the first run's --events",
                    entry.events.empty() ? "every id" : quote(entry.events.front())));
  }
}

void sweep_snippet(const Lab& lab, const Candidates& candidates, const Timing& timing,
                   const Snippet& snippet, Entry& entry) {
  if (!snippet.fake) {
    throw Error(ErrorKind::Syntax,
                "a sweep needs two sides: add a '//@ fake' section, or count this one with "
                "'m1pmu measure'");
  }
  if (snippet.events) {
    for (const std::string_view event : split(snippet.events->text, ',')) {
      entry.events.emplace_back(trim(event));
    }
  }
  Rig rig(lab, snippet, entry, Deadline(lab.timeout));
  try {
    sweep_pair(rig, candidates, timing, entry);
  } catch (const Error&) {
    // Half a sweep would pass for a whole one that found less.
    entry.measurements.clear();
    entry.harness = {};
    throw;
  }
}

}  // namespace

IdSet resolve_ids(const EventTable& table, std::string_view list) {
  const auto id_of = [&](std::string_view text) {
    const Event event = table.resolve(trim(text));
    if (event.id) return event.id;
    throw Error(ErrorKind::Usage,
                fmt::format("the id of {} is not known on this chip; sweep without --events to "
                            "find it",
                            quote(text)));
  };
  IdSet ids;
  for (const std::string_view item : split(list, ',')) {
    if (trim(item).empty()) continue;
    const std::size_t dash = item.find('-');
    const bool is_range =
        dash != std::string_view::npos && parse_event_id(trim(item.substr(0, dash)));
    const EventId first = id_of(is_range ? item.substr(0, dash) : item);
    const EventId last = is_range ? id_of(item.substr(dash + 1)) : first;
    if (last < first) {
      throw Error(ErrorKind::Usage, fmt::format("the range {} runs backwards", quote(item)));
    }
    ids.insert(first, last);
  }
  if (ids.empty()) throw Error(ErrorKind::Usage, "--events names no event");
  return ids;
}

void run_sweep(const Lab& lab, const std::optional<IdSet>& only,
               const std::vector<FoundSnippet>& pairs, Batch& batch) {
  const Candidates candidates = choose_candidates(lab, only, batch);
  run_controls(lab, candidates, narrowing_of(only), batch);
  const Timing timing = learn_timing(batch.recording());
  batch.run(EntryKind::Pair, pairs, [&](const Snippet& snippet, Entry& entry) {
    sweep_snippet(lab, candidates, timing, snippet, entry);
  });
}

}  // namespace m1pmu
