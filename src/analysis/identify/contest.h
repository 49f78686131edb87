#pragma once

#include <vector>

#include "analysis/identify/fit.h"

namespace m1pmu {

// The test of one meaning against every id: which ids may be that event, and whether that is
// settled.
struct Contest {
  Contest(const Meaning& meaning, const AmountColumns& amounts, const Observations& observed);

  // Whether `fits` holds just one id (or two twins) that passes every check, and no unmeasured id
  // could be the event instead.
  bool settled() const;
  // The ids that are shown not to be the event. It is empty until every check that the name needs
  // has been run, since a few measurements could be odd in a way that the meaning does not foresee.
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
