#pragma once

#include <string>

#include "snippet/harness/workload.h"

namespace m1pmu {

// The request for a snippet's first build. It asks for one repetition, as a trial, unless the
// snippet sets the length of a run.
BuildRequest first_request(const Snippet& snippet, const Symbols& parameters, const Target& target);
// Runs the snippet's front end, if it has one, and then the toolchain. Throws what they throw.
AssembledSnippet build_code(const Snippet& snippet, const BuildRequest& request);

// A hash of the machine code and the settings, for WhatRan::fingerprint. Recordings store it, so
// the way it is computed must not change. `code` must have been built from first_request().
std::string fingerprint_of(const Snippet& snippet, const AssembledSnippet& code);

}  // namespace m1pmu
