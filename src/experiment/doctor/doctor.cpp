#include "experiment/doctor/doctor.h"

#include <fmt/format.h>

#include "backend/options.h"
#include "backend/worker/loaded_workload.h"
#include "experiment/doctor/lease_checks.h"
#include "experiment/doctor/machine_checks.h"
#include "experiment/doctor/snippet_checks.h"

namespace m1pmu {
namespace {

std::optional<ModuleInfo> check_module(const Machine& machine, Check& check) {
  try {
    const ModuleInfo module = query_module(open_module());
    check = {"module", CheckStatus::Ok,
             fmt::format("loaded{}, with the kernel at {}", module.forced ? " with force=1" : "",
                         module.bare_metal ? "EL2" : "EL1 under a hypervisor")};
    return module;
  } catch (const Error& error) {
    check = machine.topology.apple_platform
                ? Check{"module", CheckStatus::Failed, error.what()}
                : Check{"module", CheckStatus::Skipped, "it needs Linux on a Mac itself"};
    return std::nullopt;
  }
}

std::vector<Cpu> cpus_to_test(const Topology& topology, const DoctorOptions& options,
                              const std::vector<int>& taken) {
  std::vector<Cpu> cpus = {topology.choose_cpu(options.core, options.cpu, taken)};
  if (options.core || options.cpu) return cpus;
  for (const CoreType type : {CoreType::Efficiency, CoreType::Middle}) {
    if (cpus[0].core == type || topology.online(type).empty()) continue;
    cpus.push_back(topology.choose_cpu(type, std::nullopt, taken));
  }
  return cpus;
}

void check_snippets(int cpu, const DoctorOptions& options, bool perf_usable,
                    std::vector<Check>& checks) {
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Backend> perf;
  const Check opened = run_self_test({"generated-code", [&] {
                                        backend = open_native_backend({.cpu = cpu});
                                        if (perf_usable) perf = open_perf_backend({.cpu = cpu});
                                        return Check{};
                                      }});
  if (!backend) {
    checks.push_back(opened);
    return;
  }
  const EventTable events(backend->chip());
  const RunContext context{*backend, events};
  const RunContext through_perf{perf ? *perf : *backend, events};
  for (const SelfTest& test :
       snippet_tests(context, perf ? &through_perf : nullptr, options.experimental)) {
    checks.push_back(run_self_test(test));
  }
}

}  // namespace

Checkup run_doctor(const DoctorOptions& options) {
  const Machine machine = read_machine("/", host_page_size());
  const Topology& topology = machine.topology;
  Check module_check;
  const std::optional<ModuleInfo> module = check_module(machine, module_check);
  const std::vector<Cpu> cpus =
      cpus_to_test(topology, options, module ? module->leased_cpus : std::vector<int>{});

  const Check permission = module
                               ? check_permission(*module, cpus[0].number)
                               : Check{"permission", CheckStatus::Skipped, "it needs the module"};
  const Check assembler = check_assembler(machine);
  const Check perf = check_perf(cpus[0].number);
  Checkup checkup = describe_machine(machine);
  checkup.checks = {check_chip(machine),
                    check_platform(machine),
                    check_headers(machine, module.has_value()),
                    module_check,
                    permission,
                    assembler,
                    perf,
                    check_perf_tool(machine)};
  if (const std::optional<Check> governor = check_governor(cpus))
    checkup.checks.push_back(*governor);
  checkup.perf_usable = topology.apple_silicon() && perf.status == CheckStatus::Ok;
  if (permission.status != CheckStatus::Ok) return checkup;

  for (const Cpu& cpu : cpus) {
    CoreCheckup core{topology.core_name(cpu), cpu.number,
                     check_leased_cpu(cpu.number, topology.chip())};
    const bool leased = core.checks.front().status == CheckStatus::Ok;
    checkup.native_usable = checkup.native_usable || leased;
    if (leased && assembler.status == CheckStatus::Ok) {
      check_snippets(cpu.number, options, checkup.perf_usable, core.checks);
    }
    checkup.cores.push_back(std::move(core));
  }
  return checkup;
}

}  // namespace m1pmu
