#include "analysis/profile/skid.h"

#include "analysis/profile/causes.h"

namespace m1pmu {

bool has_known_cause(const SampledEvent& event, const EventTable& table) {
  return cause_of(event.name, table).has_value();
}

std::vector<SampleOrigin> find_origins(const ProfileEntry&, const ProfiledCode&,
                                       const EventTable&) {
  return {};
}

}  // namespace m1pmu
