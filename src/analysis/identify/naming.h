#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/identify/identify.h"
#include "analysis/identify/observations.h"

namespace m1pmu {

// identify() with other meanings.
Identification identify(const CoreParts& parts, const Meanings& meanings);

// Its core, which leaves out the counters.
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
