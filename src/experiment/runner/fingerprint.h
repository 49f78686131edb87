#pragma once

#include <string>

#include "snippet/harness/workload.h"

namespace m1pmu {

// What is built first: one repetition for a trial, unless the snippet sets the length of a run.
BuildRequest first_request(const Snippet& snippet, const Symbols& parameters, const Target& target);
// Through the snippet's front end, if it has one, and the toolchain. Throws as they do.
AssembledSnippet build_code(const Snippet& snippet, const BuildRequest& request);

// The value of WhatRan::fingerprint. Recordings store it, so the way it is computed may not change.
// `code` is that of the first request.
std::string fingerprint_of(const Snippet& snippet, const AssembledSnippet& code);

}  // namespace m1pmu
