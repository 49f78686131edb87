#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "host/topology.h"

namespace m1pmu {

inline constexpr std::string_view kLoadModuleAdvice =
    "Load it with `sudo insmod kmod/m1pmu.ko` (after `make -C kmod`), or with `sudo modprobe "
    "m1pmu` if DKMS built it";

struct ModuleInfo {
  std::optional<uid_t> owner;
  bool may_lease = false;  // whether the caller may take a lease
  bool forced = false;
  bool bare_metal = false;  // the kernel runs at EL2
  std::vector<int> leased_cpus;
};

// Opens /dev/m1pmu and checks its version. Throws Access, with the remedy.
Descriptor open_module();
ModuleInfo query_module(const Descriptor& device);

// The Access errors of the module, each with its remedy.
Error module_open_error(int error, const Topology& topology, const std::filesystem::path& root);
Error module_version_error(int version);
Error lease_refusal(int error, int cpu, const ModuleInfo& module);
// `state` is one of M1PMU_STATE_*.
Error lease_loss(std::uint32_t state, int cpu);

}  // namespace m1pmu
