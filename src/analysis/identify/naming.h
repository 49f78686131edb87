#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/identify/identify.h"
#include "analysis/identify/observations.h"

namespace m1pmu {

// identify() with other meanings.
Identification identify(const CoreParts& parts, const Meanings& meanings);

// identify() without the measured counters. An event may be absent from a chip, and most have
// look-alikes, so the best match is not enough. An id gets a name only if:
// 1. It passes every check of that name's meaning, apart from a few odd measurements.
// 2. Every check that tells the event from a known look-alike was really run on it.
// 3. Every other id is ruled out. One that was not read where the event must count is not.
// 4. No other name could still be that id's.
//
// No name is given at all if some id was never measured. A name is called absent only if every id
// that the selectors can hold clearly fails one of its checks.
Identification name_events(const Observations& observed);

// Every check of one meaning, tried on one id.
struct MeaningTrial {
  enum class Outcome { Satisfied, Open, Refuted };
  struct Check {
    Outcome outcome;
    std::string text;
  };

  EventId id;
  Outcome outcome = Outcome::Satisfied;
  std::vector<Check> checks;
};

// The ids that the meaning does not rule out, then the few that come nearest. `name` is in any
// letter case. Throws Usage if there is no such meaning.
std::vector<MeaningTrial> try_meaning(const Observations& observed, std::string_view name);

}  // namespace m1pmu
