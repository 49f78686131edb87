#pragma once

#include <vector>

#include "analysis/identify/fit.h"

namespace m1pmu {

// One meaning, and the ids that may have it.
struct Contest {
  Contest(const Meaning& meaning, const AmountColumns& amounts, const Observations& observed);

  // The ids in `fits` are the event, and no other id can be.
  bool settled() const;
  // The ids that are shown not to be the event. One measurement may be odd in a way that the
  // meaning does not foresee, so there are none until every check that a name needs was run.
  IdSet ruled_out(const Observations& observed) const;

  const Meaning* meaning;
  Expectations expected;
  std::vector<MeaningFit> fits;
  std::vector<EventId> unread;  // silent ids that were not read where the event must count
  bool provoked = false;
  bool twins = false;  // Apple has two names for this, and the two ids that fit count alike
};

bool has_second_name(const Meaning& meaning, const Observations& observed);

}  // namespace m1pmu
