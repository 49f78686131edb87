#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/options.h"

namespace m1pmu {

// `note` hears why `auto` did not take the native backend. Throws Access, with the remedy, or
// Usage.
std::unique_ptr<Backend> open_backend(const BackendOptions& options,
                                      const std::function<void(const std::string&)>& note);

}  // namespace m1pmu
