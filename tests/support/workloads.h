#pragma once

#include "snippet/harness/workload.h"

namespace m1pmu {

// From a plain snippet to its programs, with no trial run between.
inline Workload build_workload(const Snippet& snippet, const Symbols& overrides,
                               const Target& target) {
  return link_workload(
      assemble_snippet(snippet, bind_parameters(snippet, overrides, target.page_size)),
      target.window, {target.repetitions, target.unroll});
}

}  // namespace m1pmu
