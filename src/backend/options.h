#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "backend/backend.h"

namespace m1pmu {

struct CoreModel;

enum class BackendKind { Auto, Native, Perf, Sim };

struct BackendOptions {
  BackendKind kind = BackendKind::Auto;
  std::optional<std::string> chip;  // the sim's chip; on hardware it must be the machine's
  std::optional<CoreType> core;     // by default that of `cpu`, or else a performance core
  std::optional<int> cpu;
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> scramble;   // the sim only
  double noise = 0;                        // the sim only; 1 is the level of published readings
  std::shared_ptr<const CoreModel> model;  // the sim only; null for the chip's built-in core
};

// These open one backend each. Those for hardware check that they have access before they return.
std::unique_ptr<Backend> open_native_backend(const BackendOptions& options);
std::unique_ptr<Backend> open_perf_backend(const BackendOptions& options);
std::unique_ptr<Backend> open_sim_backend(const BackendOptions& options);

}  // namespace m1pmu
