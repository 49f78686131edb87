#include "experiment/doctor/machine_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "host/perf_probe.h"
#include "import/perf/perf_tool.h"
#include "isa/words.h"
#include "snippet/image/assembler.h"

namespace m1pmu {
namespace {

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

Machine read_machine(const std::filesystem::path& root, std::uint64_t page_size) {
  return {root, read_topology(root), read_distribution(root), page_size};
}

Checkup describe_machine(const Machine& machine) {
  const Topology& topology = machine.topology;
  Checkup checkup{.chip = topology.chip_name(),
                  .model = unless_empty(topology.model),
                  .kernel = unless_empty(topology.kernel),
                  .distribution = machine.distribution.name,
                  .page_size = machine.page_size};
  for (const Cpu& cpu : topology.cpus) {
    CpuFacts facts{cpu.number, cpu.online, cpu.midr, std::nullopt, cpu.cluster};
    if (cpu.core && topology.apple_silicon()) facts.core = topology.core_name(cpu);
    checkup.cpus.push_back(facts);
  }
  return checkup;
}

Check check_chip(const Machine& machine) {
  const std::optional<std::string> chip = machine.topology.chip_name();
  if (!chip) {
    return {"chip", CheckStatus::Failed, "this is not Apple silicon",
            "Measure on a Mac that runs Linux. Here, snippets run on the simulator, and `stat` and "
            "the commands that read recordings work"};
  }
  if (chip != unknown_chip().name) return {"chip", CheckStatus::Ok, "Apple " + *chip};
  return {"chip", CheckStatus::Warning,
          "an Apple chip that m1pmu does not know, so events have no names",
          "Load the module with force=1, and give events by id or with --db"};
}

Check check_platform(const Machine& machine) {
  if (!machine.topology.apple_silicon()) {
    return {"platform", CheckStatus::Skipped, "it needs Apple silicon"};
  }
  if (machine.topology.apple_platform) {
    return {"platform", CheckStatus::Ok, "the device tree says apple,arm-platform"};
  }
  return {"platform", CheckStatus::Failed,
          "the device tree does not say apple,arm-platform, as in a virtual machine",
          "Boot Linux on the Mac itself: a guest cannot reach the PMU"};
}

Check check_headers(const Machine& machine, bool module_loaded) {
  if (!machine.topology.apple_platform) {
    return {"headers", CheckStatus::Skipped, "the module cannot be used here"};
  }
  const std::string& kernel = machine.topology.kernel;
  std::error_code absent;
  if (std::filesystem::exists(machine.root / "lib/modules" / kernel / "build/Makefile", absent)) {
    return {"headers", CheckStatus::Ok, "installed for the running kernel"};
  }
  if (module_loaded) {
    return {"headers", CheckStatus::Skipped, "not installed, but the module is already built"};
  }
  return {"headers", CheckStatus::Failed,
          "the running kernel's headers, which the module is built with, are not installed",
          machine.distribution.headers_advice(kernel, machine.page_size) +
              ". If the package is gone or is for a newer kernel, upgrade the system and reboot"};
}

Check check_permission(const ModuleInfo& module, int cpu) {
  if (!module.may_lease) {
    return {"permission", CheckStatus::Failed, lease_refusal(EPERM, cpu, module).what()};
  }
  return {"permission", CheckStatus::Ok,
          module.owner ? fmt::format("root and uid {} may lease a CPU", *module.owner)
                       : "only root may lease a CPU"};
}

Check check_assembler(const Machine& machine) {
  const bool arm64 = std::any_of(machine.topology.cpus.begin(), machine.topology.cpus.end(),
                                 [](const Cpu& cpu) { return cpu.midr.has_value(); });
  const auto missing = [&](const std::string& seen) {
    return Check{"assembler", CheckStatus::Failed, seen,
                 machine.distribution.assembler_advice(arm64) + ", or set M1PMU_AS to its path"};
  };
  const std::optional<std::filesystem::path> assembler = find_binutil("as");
  if (!assembler) return missing("GNU as for AArch64 was not found");
  try {
    if (assemble_each({"nop"}).front() == std::vector{kNopWord}) {
      return {"assembler", CheckStatus::Ok, assembler->string()};
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) throw;
    return missing(error.what());
  }
  return missing(assembler->string() + " does not assemble AArch64");
}

std::optional<Check> check_governor(const std::vector<Cpu>& cpus) {
  std::optional<Check> check;
  for (const Cpu& cpu : cpus) {
    if (!cpu.governor) continue;
    check = {"governor", CheckStatus::Ok, *cpu.governor};
    if (cpu.governor == "performance") continue;
    return Check{
        "governor", CheckStatus::Warning,
        fmt::format("{} varies the clock rate of CPU {}, and so the latency of main memory "
                    "in cycles",
                    *cpu.governor, cpu.number),
        "Run `echo performance | sudo tee "
        "/sys/devices/system/cpu/cpufreq/policy*/scaling_governor`, which lasts until the "
        "next boot"};
  }
  return check;
}

Check check_perf_tool(const Machine& machine) {
  try {
    const PerfTool perf = PerfTool::find(machine.root);
    return {"profiler", CheckStatus::Ok,
            fmt::format("{}, version {}", perf.path().string(), perf.version())};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) throw;
    return {"profiler", CheckStatus::Warning, error.what()};
  }
}

Check check_perf(int cpu) {
  try {
    return {"perf", CheckStatus::Ok, fmt::format("{} counts on CPU {}", probe_perf(cpu).name, cpu)};
  } catch (const Error& error) {
    return {"perf", CheckStatus::Warning, error.what()};
  }
}

}  // namespace m1pmu
