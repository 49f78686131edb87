#include "experiment/sweep/id_survey.h"

#include <algorithm>

#include "experiment/sweep/screen.h"

namespace m1pmu {
namespace {

IdSet page_of(EventId id) {
  constexpr std::uint16_t kWithinPage = 0xff;
  const auto first = static_cast<std::uint16_t>(id.value & ~kWithinPage);
  return {{std::max<std::uint16_t>(first, 1)}, {static_cast<std::uint16_t>(first | kWithinPage)}};
}

// An id that counts nothing shows a spike now and then, but hardly ever twice in a few runs.
bool counts_again(SnippetRunner& runner, Variant side, EventId id) {
  constexpr int kTries = 4;
  for (int tries = 0; tries < kTries; ++tries) {
    Counts counts;
    screen_id(runner, side, id, counts);
    if (!counts.series.empty()) return true;
  }
  return false;
}

Measurement survey_side(SnippetRunner& runner, Variant side, std::string name, const IdSet& ids) {
  Measurement survey = runner.measurement(side, std::move(name));
  std::vector<Series>& series = survey.counts.series;
  for (const EventId id : ids.list()) {
    const std::size_t before = series.size();
    screen_id(runner, side, id, survey.counts);
    if (series.size() > before && !counts_again(runner, side, id)) series.resize(before);
  }
  drop_zero_series(survey.counts, SIZE_MAX);
  return survey;
}

}  // namespace

IdSet all_ids(const Chip& chip) {
  return {{1}, {static_cast<std::uint16_t>((1U << chip.selector_bits) - 1)}};
}

void survey_ids(const RunContext& context, const Snippet& snippet, Entry& entry) {
  SnippetRunner runner(context, snippet, entry, Deadline(std::nullopt));
  entry.measurements.push_back(
      survey_side(runner, Variant::Real, entry.name, all_ids(context.backend.chip())));
  const IdSet neighbours = surveyed_candidates(entry, context.events).glanced;
  entry.measurements.push_back(
      survey_side(runner, Variant::Fake, entry.name + "/long", neighbours));
}

Candidates surveyed_candidates(const Entry& survey, const EventTable& table) {
  Candidates candidates;
  for (const Event& event : table.events()) {
    if (event.id) candidates.screened.insert(event.id);
  }
  for (const Measurement& measurement : survey.measurements) {
    for (const Series& one : measurement.counts.series) candidates.screened.insert(one.event);
  }
  IdSet pages;
  for (const EventId id : candidates.screened.list()) pages.insert(page_of(id));
  for (const EventId id : pages.list()) {
    if (!candidates.screened.contains(id)) candidates.glanced.insert(id);
  }
  return candidates;
}

}  // namespace m1pmu
