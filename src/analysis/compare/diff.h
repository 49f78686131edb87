#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/rates/rate_table.h"
#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// One measurement's rate on each side, per repetition.
struct RateChange {
  std::string measurement;
  double a = 0;
  double b = 0;
};

// The measurements in which an event's rates on the two sides differ, by clearly_differ().
struct RateChanges {
  std::size_t compared = 0;         // measurements that have a rate on both sides
  std::vector<RateChange> changes;  // the largest ratio first
};

enum class MatchBasis {
  Behaviour,  // these events have similar rates in all measurements, and no others do
  Id,         // they have the same id, and the two chips number their events alike
};

// A match with more than one event on a side is a group, within which the counts cannot tell which
// event corresponds to which.
struct EventMatch {
  std::vector<EventId> a;
  std::vector<EventId> b;
  MatchBasis basis = MatchBasis::Behaviour;
  // In a group, these two describe its most similar pair of events.
  double similarity = 0;
  RateChanges rates;

  bool ambiguous() const { return a.size() > 1 || b.size() > 1; }
};

struct Diff {
  std::size_t shared = 0;  // measurements that both sides ran
  std::vector<std::string> measured_only_in_a;
  std::vector<std::string> measured_only_in_b;
  std::vector<std::string> other_code;  // same name, but other code or settings: not compared

  bool any_id_in_common = false;  // whether some id was measured on both sides
  // Whether an id means the same event on both sides. The evidence is how many of the events that
  // were matched by behaviour have the same id.
  bool same_ids = false;
  std::size_t matched_by_behaviour = 0;
  std::size_t kept_their_id = 0;

  RateChanges cycles;  // of the fixed counter
  std::vector<EventMatch> matches;
  // Events that count, and have no partner.
  std::vector<EventId> only_in_a;
  std::vector<EventId> only_in_b;
  // Events that count on one side, and whose partner the other side may never have measured.
  std::vector<EventId> not_measured_in_b;
  std::vector<EventId> not_measured_in_a;
};

enum class IdTrust { FromCounts, Assumed };

// Compares the measurements that have the same name, code and settings. Throws Recording if there
// are none.
//
// Events are first matched by their rates alone. If most matches join an id to itself, the sides
// are taken to number their events alike, and each id is then compared with itself unless it
// closely matches another.
Diff diff_recordings(const Recording& a, const Recording& b, IdTrust trust = IdTrust::FromCounts);

// The rates in those same measurements, for events that the caller has paired. It may not outlive
// the recordings.
class SharedRates {
 public:
  SharedRates(const Recording& a, const Recording& b);

  [[nodiscard]] bool empty() const { return a_.rows().empty(); }
  [[nodiscard]] RateChanges changes(EventId a, EventId b) const;

 private:
  RateTable a_{std::vector<Located>()};
  RateTable b_{std::vector<Located>()};
};

// The names of the partner events, as suggestions for `events`. It is empty if `events` already
// have all of those names.
std::vector<std::string> suggested_names(const std::vector<EventId>& events,
                                         const EventTable& table,
                                         const std::vector<EventId>& partners,
                                         const EventTable& partner_table);

}  // namespace m1pmu
