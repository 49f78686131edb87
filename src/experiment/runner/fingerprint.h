#pragma once

#include <string>

#include "snippet/harness/workload.h"

namespace m1pmu {

// The value of Entry::fingerprint. Recordings store it, so the way it is computed may not change.
std::string fingerprint_of(const Snippet& snippet, const AssembledSnippet& code);

}  // namespace m1pmu
