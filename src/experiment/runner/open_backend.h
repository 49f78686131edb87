#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/options.h"

namespace m1pmu {

// If `auto` falls back from the native backend to perf, `note` is called with the reason. Throws
// Access, with the remedy, or Usage.
std::unique_ptr<Backend> open_backend(const BackendOptions& options,
                                      const std::function<void(const std::string&)>& note);

}  // namespace m1pmu
