#include "experiment/table/live_ids.h"

#include <fmt/format.h>

#include <map>

#include "analysis/rates/affinity.h"
#include "analysis/rates/rate.h"
#include "experiment/sweep/id_survey.h"

namespace m1pmu {

IdSet survey_live_ids(const RunContext& context, Batch& batch) {
  std::vector<FoundSnippet> snippets = builtin_snippets(BuiltinKind::Control);
  std::erase_if(snippets, [](const FoundSnippet& found) { return found.source.name != "survey"; });
  batch.run(SurveyEntry{}, snippets,
            [&](const Snippet& snippet, Entry& entry) { survey_ids(context, snippet, entry); });
  if (batch.stopped_by()) return {};
  const Entry& survey = batch.recording().entries.back();
  if (!survey.failure) return surveyed_candidates(survey, context.events).screened;
  throw Error(ErrorKind::Refused,
              fmt::format("cannot find which ids are live, so name them with --events: {}",
                          survey.failure->describe()));
}

std::vector<Event> place_ids(const IdSet& ids, const EventTable& table,
                             const Recording& recording) {
  // For each id, take the counters from the measurement with its largest count. That is the least
  // likely to be a spike on a counter that cannot count the id.
  std::map<EventId, std::pair<double, CounterMask>> best;
  IdSet tried;
  for (const Entry& entry : recording.entries) {
    for (const Measurement& measurement : entry.measurements) {
      tried.insert(measurement.counts.swept);
      const SeriesIndex index(measurement.counts);
      for (const EventId id : index.events()) {
        if (!ids.contains(id) || !measurement.counts.swept.contains(id)) continue;
        const Affinity affinity = affinity_of(index.series(id), 1);
        for (const CounterCount& one : affinity.counts) {
          if (!affinity.agreeing.has(one.counter) || one.count <= best[id].first) continue;
          best[id] = {one.count, affinity.agreeing};
        }
      }
    }
  }
  std::vector<Event> events;
  events.reserve(ids.size());
  for (const EventId id : ids.list()) {
    Event& event = events.emplace_back(table.at(id));
    // Count it on a programmable counter: `explain` needs the id's own series.
    event.fixed_counter.reset();
    const bool published = event.counters_known && !event.counters_assumed;
    const CounterMask seen = best[id].second;
    if (!published && !seen.empty()) event.counters = seen;
    // Mark the counters as known, so that find_counters() does not search again for each form. That
    // includes an id that was silent on every counter.
    if (!seen.empty() || (event.counters_known && tried.contains(id))) {
      event.counters_known = true;
      event.counters_assumed = false;
    }
  }
  return events;
}

}  // namespace m1pmu
