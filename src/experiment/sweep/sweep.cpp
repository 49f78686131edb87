#include "experiment/sweep/sweep.h"

#include <fmt/format.h>

#include "base/text.h"
#include "experiment/sweep/id_survey.h"
#include "experiment/sweep/sweep_pair.h"

namespace m1pmu {
namespace {

constexpr std::string_view kSurveySnippet = "survey";
constexpr int kNarrowSelectorBits = 8;

// The survey's snippet or the timing controls, according to `kind`. Both are in snippets/controls.
std::vector<FoundSnippet> own_snippets(const EntryKind& kind) {
  std::vector<FoundSnippet> snippets = builtin_snippets(BuiltinKind::Control);
  std::erase_if(snippets, [&](const FoundSnippet& found) {
    return (found.source.name == kSurveySnippet) != std::holds_alternative<SurveyEntry>(kind);
  });
  return snippets;
}

Candidates choose_candidates(const RunContext& context, const std::optional<IdSet>& only,
                             Batch& batch) {
  if (only) return {*only};
  const Chip& chip = context.backend.chip();
  if (chip.selector_bits <= kNarrowSelectorBits) return {all_ids(chip)};

  batch.run(SurveyEntry{}, own_snippets(SurveyEntry{}),
            [&](const Snippet& snippet, Entry& entry) { survey_ids(context, snippet, entry); });
  if (batch.stopped_by()) return {};
  const Entry& survey = batch.recording().entries.back();
  if (!survey.failure) return surveyed_candidates(survey, context.events);
  throw Error(ErrorKind::Refused,
              fmt::format("cannot find which ids are live, so name them with --events: {}",
                          survey.failure->describe()));
}

std::vector<std::string> narrowing_of(const std::optional<IdSet>& only) {
  if (!only) return {};
  return {to_string(*only)};
}

void run_controls(const RunContext& context, const Candidates& candidates,
                  const std::vector<std::string>& narrowing, Batch& batch) {
  batch.run(ControlEntry{narrowing}, own_snippets(ControlEntry{}),
            [&](const Snippet& snippet, Entry& entry) {
              SnippetRunner runner(context, snippet, entry, Deadline(std::nullopt));
              sweep_pair(runner, candidates, Timing{}, entry);
              for (Measurement& side : entry.measurements) side.control = entry.name;
            });
  for (const Entry& entry : batch.recording().entries) {
    const auto* control = std::get_if<ControlEntry>(&entry.kind);
    if (control == nullptr || control->ids == narrowing) continue;
    throw Error(
        ErrorKind::Usage,
        fmt::format("cannot resume: the recording swept {}; repeat the first run's --events",
                    control->ids.empty() ? "every id" : quote(control->ids.front())));
  }
}

void sweep_snippet(const RunContext& context, const Candidates& candidates, const Timing& timing,
                   const Snippet& snippet, Entry& entry) {
  if (!snippet.fake) {
    throw Error(ErrorKind::Syntax,
                "a sweep needs two sides: add a '//@ fake' section, or count this one with "
                "'m1pmu measure'");
  }
  if (snippet.events) {
    for (const std::string_view event : split(snippet.events->text, ',')) {
      entry.as<PairEntry>().events.emplace_back(trim(event));
    }
  }
  SnippetRunner runner(context, snippet, entry, Deadline(context.timeout));
  try {
    sweep_pair(runner, candidates, timing, entry);
    entry.measurements.front().does = snippet.real.does;
    entry.measurements.back().does = snippet.fake->does;
  } catch (const Error&) {
    // Discard the counts, since a partial sweep would look like a complete one that found fewer
    // events.
    entry.measurements.clear();
    entry.harness = {};
    throw;
  }
}

}  // namespace

IdSet resolve_ids(const EventTable& table, std::string_view list) {
  IdSet ids;
  for (const Event& event : table.resolve_list(list)) {
    if (!event.id) {
      throw Error(ErrorKind::Usage,
                  fmt::format("the id of {} is not known on this chip; sweep without --events to "
                              "find it",
                              quote(event.name)));
    }
    ids.insert(event.id, event.id);
  }
  return ids;
}

Sweep::Sweep(const RunContext& context, const std::optional<IdSet>& only, Batch& batch)
    : context_(context), batch_(batch), candidates_(choose_candidates(context, only, batch)) {
  run_controls(context, candidates_, narrowing_of(only), batch);
  timing_ = learn_timing(batch.recording());
}

std::span<const Entry> Sweep::add(std::vector<FoundSnippet> pairs,
                                  const std::vector<std::string>& metrics) {
  make_names_unique(pairs, name_uses_);
  const std::size_t first = batch_.recording().entries.size();
  batch_.run(PairEntry{}, pairs, [&](const Snippet& snippet, Entry& entry) {
    entry.as<PairEntry>().metrics = metrics;
    sweep_snippet(context_, candidates_, timing_, snippet, entry);
  });
  return std::span(batch_.recording().entries).subspan(first);
}

}  // namespace m1pmu
