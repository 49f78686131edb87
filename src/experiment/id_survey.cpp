#include "experiment/id_survey.h"

#include <algorithm>
#include <array>

#include "experiment/screen.h"

namespace m1pmu {
namespace {

constexpr std::uint16_t kWithinPage = 0xff;
// Half way round, since a mask is mostly a run of neighbouring counters.
constexpr std::array kSurveyTurns = {0, 4};

IdSet page_of(EventId id) {
  const auto first = static_cast<std::uint16_t>(id.value & ~kWithinPage);
  return {{std::max<std::uint16_t>(first, 1)}, {static_cast<std::uint16_t>(first | kWithinPage)}};
}

// A silent event now and then spikes, but hardly ever twice.
bool counts_again(Rig& rig, EventId id) {
  constexpr int kTries = 3;
  for (int tries = 0; tries < kTries; ++tries) {
    Counts counts;
    screen_id(rig, Variant::Real, id, counts);
    if (!counts.series.empty()) return true;
  }
  return false;
}

IdSet find_live_pages(Rig& rig, const EventTable& table) {
  IdSet pages;
  for (const Event& event : table.events()) pages.insert(page_of(event.id));
  const std::vector<EventId> ids = all_ids(rig.backend().chip()).list();
  for (const int turn : kSurveyTurns) {
    for (const EventId id : glance_at_ids(rig, Variant::Real, ids, turn)) {
      if (!pages.contains(id) && counts_again(rig, id)) pages.insert(page_of(id));
    }
    if (!rig.backend().chooses_counters()) break;
  }
  return pages;
}

}  // namespace

IdSet all_ids(const Chip& chip) {
  return {{1}, {static_cast<std::uint16_t>((1U << chip.selector_bits) - 1)}};
}

void survey_ids(const Lab& lab, const Snippet& snippet, Entry& entry) {
  Rig rig(lab, snippet, entry, Deadline(std::nullopt));
  Measurement survey = rig.measurement(Variant::Real, entry.name);
  for (const EventId id : find_live_pages(rig, lab.events).list()) {
    screen_id(rig, Variant::Real, id, survey.counts);
  }
  drop_zero_series(survey.counts, SIZE_MAX);
  entry.measurements.push_back(std::move(survey));
}

Candidates surveyed_candidates(const Entry& survey, const EventTable& table) {
  Candidates candidates;
  for (const Event& event : table.events()) candidates.screened.insert(event.id);
  for (const Measurement& measurement : survey.measurements) {
    for (const Series& one : measurement.counts.series) candidates.screened.insert(one.event);
    for (const EventId id : measurement.counts.swept.list()) {
      if (!candidates.screened.contains(id)) candidates.glanced.insert(id);
    }
  }
  return candidates;
}

}  // namespace m1pmu
