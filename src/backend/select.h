#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "backend/backend.h"

namespace m1pmu {

enum class BackendKind { Auto, Native, Perf, Sim };

struct BackendOptions {
  BackendKind kind = BackendKind::Auto;
  std::optional<std::string> chip;  // the sim's chip; on hardware it must be the machine's
  std::optional<CoreType> core;     // by default that of `cpu`, or else a performance core
  std::optional<int> cpu;
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> scramble;  // the sim only
  double noise = 0;                       // the sim only; 1 is the level of published readings
};

// `note` hears why `auto` did not take the native backend. Throws Access, with the remedy, or
// Usage.
std::unique_ptr<Backend> open_backend(const BackendOptions& options,
                                      const std::function<void(const std::string&)>& note);

// Each backend's own entry. Those for hardware check access before they return.
std::unique_ptr<Backend> open_native_backend(const BackendOptions& options);
std::unique_ptr<Backend> open_perf_backend(const BackendOptions& options);
std::unique_ptr<Backend> open_sim_backend(const BackendOptions& options);

}  // namespace m1pmu
