#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// How far the counts go in telling what an id is.
enum class Standing {
  Named,      // they single it out as one of Apple's events
  Twin,       // it and one other id count alike, and have two names in an unknown order
  Candidate,  // it passed some test of a name, but not enough to get it
  Described,  // it fits a meaning of ours
  Unexplained,
};

// "named", "twins", "grouped", "described" or "unexplained", which JSON, CSV and the atlas share.
std::string_view to_string(Standing standing);

// One sentence of the evidence for an id's name. A recording is given by its place among those that
// were read together.
struct NameEvidence {
  // A stretch of the sentence, which may be an id or the name of a measurement.
  struct Piece {
    std::string text;
    bool is_id = false;
    std::optional<std::size_t> measured_in;  // the recording that has the measurement
  };

  std::vector<Piece> pieces;
  std::set<std::size_t> recordings;  // those whose counts it rests on

  std::string text() const;
};

// What the counts say of one id.
struct IdentifiedEvent {
  EventId id;
  // Apple's; empty unless the counts settle it. Of two twins the first has it, and stands for both.
  std::string name;
  std::vector<std::string> candidates;  // the names of which it passed a test, and failed none
  std::vector<std::string> untested;    // names that it may have too, for want of a test
  std::optional<EventId> twin;
  std::string meaning;                  // ours, for an id with no name; empty if none is known
  std::string description;              // what a named event or a twin counts, in our words
  std::optional<CounterMask> counters;  // those on which it counted; imports do not say
  std::vector<NameEvidence> evidence;   // a sentence for each check that it passed
  // For each open name among its candidates: a sentence for each check that was tried.
  std::map<std::string, std::vector<NameEvidence>> checks_as;

  Standing standing() const;
};

// One of Apple's names that some ids may have, but that the counts give to none.
struct OpenName {
  std::string name;
  std::vector<EventId> ids;       // those that counted where the event must, and failed no check
  std::vector<EventId> untested;  // those that were not read there, so are not ruled out either
  std::string decide;             // the experiment that would decide, or why none is known
  // What raises the event or tells it from its look-alikes.
  std::vector<std::string> pairs;         // names of built-in pairs
  std::vector<std::string> instructions;  // texts for `table`
};

struct Identification {
  std::vector<IdentifiedEvent> events;  // every id that clearly counted, sorted
  std::vector<OpenName> open;
  std::vector<std::string> absent;    // names that were tested in full, and that no id fits
  std::vector<std::string> untested;  // names with no candidate, that were not tested in full
  std::vector<std::string> warnings;
  std::map<std::string, IdSet> ruled_out;  // for each name that no id got, those shown to lack it

  std::size_t count(Standing standing) const;
  // Null if the id did not count.
  const IdentifiedEvent* find(EventId id) const;
};

// Which id is which of Apple's events, by the built-in meanings. It reads counts, code and what
// the code says that it does, and never the chip's table or a measurement's name.
Identification identify(const Recording& recording);

// A further round of measurements, aimed at the names that are still open.
struct NextRound {
  std::vector<std::string> pairs;         // names of built-in pairs
  std::vector<std::string> instructions;  // texts for `table`
  IdSet ids;                              // to count in all of them

  bool empty() const { return pairs.empty() && instructions.empty(); }
};

// It leaves out a pair or an instruction that the recording already has with those ids.
NextRound next_round(const Identification& found, const Recording& recording);

// How the counts bear on one name of a known chip's table.
struct TableCheck {
  enum class Verdict {
    Agrees,     // the counts give this name to this id
    Possible,   // the name is among the id's candidates
    Untested,   // the event was not tested on this id, or has no meaning to check
    Disagrees,  // the counts rule this id out, or give it another name
  };

  EventId id;
  std::string name;  // the table's
  Verdict verdict = Verdict::Untested;
  std::string detail;              // for Disagrees: what the counts say instead
  std::vector<EventId> points_to;  // the ids in `detail`
};

// One for each name of `table` that is not itself inferred, sorted by id.
std::vector<TableCheck> check_table(const Identification& found, const EventTable& table);

// The events that got a name, a meaning or counters, ready for EventTable::merge(). Every name is
// marked as inferred.
std::vector<Event> inferred_events(const Identification& found);
// For output that shows measured counters and inferred meanings as such, and not as a table's
// facts.
Identification names_alone(Identification found);
// Merges inferred_events() into a table. It keeps every name, mask and description that the table
// has.
void add_inferred_names(const Identification& found, EventTable& table);

}  // namespace m1pmu
