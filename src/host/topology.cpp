#include "host/topology.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

constexpr std::string_view kCpuFolder = "sys/devices/system/cpu";

bool lists_cpu(const std::vector<int>& cpus, int number) {
  return std::find(cpus.begin(), cpus.end(), number) != cpus.end();
}

std::filesystem::path folder_of_cpu(const std::filesystem::path& root, int number) {
  return root / kCpuFolder / fmt::format("cpu{}", number);
}

// A device tree property is a list of strings, each ending in a NUL.
std::vector<std::string> device_tree_strings(const std::filesystem::path& path) {
  std::vector<std::string> strings;
  const std::string text = read_system_file(path).value_or("");
  for (const std::string_view piece : split(text, '\0')) {
    if (!piece.empty()) strings.emplace_back(piece);
  }
  return strings;
}

// Each CPU's MIDR from /proc/cpuinfo, for kernels whose sysfs has none.
std::map<int, std::optional<std::uint64_t>> read_cpuinfo(const std::filesystem::path& root) {
  std::map<int, std::optional<std::uint64_t>> midrs;
  const std::string text = read_system_file(root / "proc/cpuinfo").value_or("");
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find("\n\n", at), text.size());
    const std::string_view block = std::string_view(text).substr(at, end - at);
    at = end + 2;
    const auto field = [&](std::string_view key) {
      return parse_unsigned(find_field(block, key, ':').value_or(""));
    };
    const std::optional<std::uint64_t> number = field("processor");
    if (!number) continue;
    std::optional<std::uint64_t>& midr = midrs[static_cast<int>(*number)];
    const std::optional<std::uint64_t> implementer = field("CPU implementer");
    const std::optional<std::uint64_t> part = field("CPU part");
    if (!implementer || !part) continue;
    midr = *implementer << 24 | field("CPU variant").value_or(0) << 20 | 0xf << 16 | *part << 4 |
           field("CPU revision").value_or(0);
  }
  return midrs;
}

std::vector<Cpu> list_cpus(const std::filesystem::path& root) {
  std::set<int> numbers;
  for (const std::string& name : list_system_folder(root / kCpuFolder)) {
    if (!name.starts_with("cpu")) continue;
    for (const int number : parse_cpu_list(name.substr(3))) numbers.insert(number);
  }
  std::optional<std::map<int, std::optional<std::uint64_t>>> cpuinfo;
  if (numbers.empty()) {
    cpuinfo = read_cpuinfo(root);
    for (const auto& entry : *cpuinfo) numbers.insert(entry.first);
  }
  const std::optional<std::string> online = read_system_file(root / kCpuFolder / "online");
  const std::optional<std::string> allowed = find_field(
      read_system_file(root / "proc/thread-self/status").value_or(""), "Cpus_allowed_list", ':');

  std::vector<Cpu> cpus;
  for (const int number : numbers) {
    const std::filesystem::path folder = folder_of_cpu(root, number);
    Cpu cpu{.number = number};
    cpu.online = online ? lists_cpu(parse_cpu_list(*online), number)
                        : read_system_number(folder / "online") != std::uint64_t{0};
    cpu.allowed = !allowed || lists_cpu(parse_cpu_list(*allowed), number);
    cpu.midr = read_system_number(folder / "regs/identification/midr_el1");
    if (!cpu.midr) {
      if (!cpuinfo) cpuinfo = read_cpuinfo(root);
      cpu.midr = (*cpuinfo)[number];
    }
    // x86 reports this for no cluster, and arm64 reports -1.
    constexpr std::uint64_t kNoCluster = 0xffff;
    const auto cluster = read_system_number(folder / "topology/cluster_id").value_or(kNoCluster);
    if (cluster < kNoCluster) cpu.cluster = static_cast<int>(cluster);
    cpu.governor = read_system_file(folder / "cpufreq/scaling_governor");
    cpus.push_back(cpu);
  }
  return cpus;
}

// The type of a core whose name is known. The device tree names offline CPUs too.
std::optional<CoreType> named_core_type(const std::filesystem::path& root, const Cpu& cpu) {
  if (const std::optional<Part> part = identify_part(cpu.midr.value_or(0))) return part->core;
  constexpr std::string_view kVendor = "apple,";
  for (const std::string& name :
       device_tree_strings(folder_of_cpu(root, cpu.number) / "of_node/compatible")) {
    if (name.starts_with(kVendor)) return core_type_of(name.substr(kVendor.size()));
  }
  return std::nullopt;
}

// Cores with no known name are told apart by scheduler capacity, or by Intel's cpu_atom PMU.
void assign_core_types(const std::filesystem::path& root, std::vector<Cpu>& cpus) {
  const std::vector<int> atoms = parse_cpu_list(
      read_system_file(root / "sys/bus/event_source/devices/cpu_atom/cpus").value_or(""));
  std::map<int, std::uint64_t> capacities;
  std::set<std::uint64_t> levels;
  std::set<std::uint64_t> parts;
  for (const Cpu& cpu : cpus) {
    if (cpu.midr) parts.insert(*cpu.midr & 0xff00fff0);
    if (const auto level = read_system_number(folder_of_cpu(root, cpu.number) / "cpu_capacity")) {
      capacities[cpu.number] = *level;
      levels.insert(*level);
    }
  }
  // Every Apple chip has several types of core. If some CPUs are offline, those might be all the
  // fast ones, so the rest cannot be assumed to be Performance.
  const bool all_online =
      std::all_of(cpus.begin(), cpus.end(), [](const Cpu& cpu) { return cpu.online; });
  for (Cpu& cpu : cpus) {
    cpu.core = named_core_type(root, cpu);
    if (cpu.core || !cpu.online) continue;
    if (!atoms.empty()) {
      cpu.core = lists_cpu(atoms, cpu.number) ? CoreType::Efficiency : CoreType::Performance;
    } else if (levels.size() > 1 && capacities.contains(cpu.number)) {
      const bool smallest = capacities[cpu.number] == *levels.begin();
      cpu.core = smallest ? CoreType::Efficiency : CoreType::Performance;
    } else if (parts.size() <= 1 && (all_online || !is_apple_midr(cpu.midr.value_or(0)))) {
      cpu.core = CoreType::Performance;
    }
  }
}

std::string usable_cpus(const Topology& topology) {
  const std::string text = "The usable CPUs are " + format_cpu_list(topology.online());
  std::vector<std::string> by_type;
  for (const CoreType type : kCoreTypes) {
    const std::vector<int> cpus = topology.online(type);
    if (!cpus.empty())
      by_type.push_back(fmt::format("{}: {}", to_string(type), format_cpu_list(cpus)));
  }
  return by_type.size() < 2 ? text : fmt::format("{} ({})", text, fmt::join(by_type, "; "));
}

}  // namespace

bool Topology::apple_silicon() const {
  return std::any_of(cpus.begin(), cpus.end(),
                     [](const Cpu& cpu) { return is_apple_midr(cpu.midr.value_or(0)); });
}

std::optional<std::string> Topology::chip_name() const {
  if (!apple_silicon()) return std::nullopt;
  return std::string(chip().name);
}

const Chip& Topology::chip() const {
  const Chip* found = &unknown_chip();
  for (const Cpu& cpu : cpus) {
    if (!cpu.midr) continue;
    const std::optional<Part> part = identify_part(*cpu.midr);
    if (!part) return unknown_chip();
    found = part->chip;
  }
  return *found;
}

std::string Topology::core_name(const Cpu& cpu) const {
  return std::string(cpu.core ? chip().core_name(*cpu.core) : "unknown");
}

std::vector<int> Topology::online(std::optional<CoreType> core) const {
  std::vector<int> numbers;
  for (const Cpu& cpu : cpus) {
    if (cpu.online && (!core || cpu.core == core)) numbers.push_back(cpu.number);
  }
  return numbers;
}

const Cpu& Topology::choose_cpu(std::optional<CoreType> core, std::optional<int> cpu,
                                const std::vector<int>& taken) const {
  const auto refuse = [&](const std::string& why) {
    return Error(ErrorKind::Usage, fmt::format("{}. {}", why, usable_cpus(*this)));
  };
  if (cpu) {
    const auto found = std::find_if(cpus.begin(), cpus.end(),
                                    [&](const Cpu& other) { return other.number == *cpu; });
    if (found == cpus.end()) throw refuse(fmt::format("there is no CPU {}", *cpu));
    if (!found->online) throw refuse(fmt::format("CPU {} is offline", *cpu));
    if (core && found->core != core) {
      throw refuse(fmt::format("CPU {} is not one of the {} cores", *cpu, to_string(*core)));
    }
    return *found;
  }

  // The highest number wins a tie, since CPU 0 takes most of the interrupts.
  const auto rank = [&](const Cpu& other) {
    return std::tuple(other.core == CoreType::Performance, !lists_cpu(taken, other.number),
                      other.allowed, other.number);
  };
  const Cpu* best = nullptr;
  for (const Cpu& other : cpus) {
    if (!other.online || (core && other.core != core)) continue;
    if (best == nullptr || rank(other) > rank(*best)) best = &other;
  }
  if (best != nullptr) return *best;
  throw refuse(
      fmt::format("no {} core is online", to_string(core.value_or(CoreType::Performance))));
}

void Topology::require_chip(const std::optional<std::string>& name,
                            std::string_view other_way) const {
  if (!name || *name == chip().name) return;
  throw Error(ErrorKind::Usage,
              fmt::format("--chip is {}, but this machine's chip is {}. Leave --chip out{}",
                          quote(*name), chip_name().value_or("not Apple's"), other_way));
}

std::map<std::string, std::string> Topology::identity(const Cpu& cpu) const {
  std::map<std::string, std::string> facts = {{"cpu", std::to_string(cpu.number)}};
  if (cpu.midr) facts["midr"] = fmt::format("{:#x}", *cpu.midr);
  if (cpu.governor) facts["governor"] = *cpu.governor;
  if (!model.empty()) facts["model"] = model;
  if (!kernel.empty()) facts["kernel"] = kernel;
  return facts;
}

Topology read_topology(const std::filesystem::path& root) {
  Topology topology{.cpus = list_cpus(root)};
  assign_core_types(root, topology.cpus);
  const std::filesystem::path tree = root / "sys/firmware/devicetree/base";
  for (const std::string& name : device_tree_strings(tree / "compatible")) {
    if (name == "apple,arm-platform") topology.apple_platform = true;
  }
  for (const std::string& name : device_tree_strings(tree / "model")) topology.model = name;
  topology.kernel = read_system_file(root / "proc/sys/kernel/osrelease").value_or("");
  return topology;
}

bool is_apple_silicon() { return read_topology().apple_silicon(); }

std::optional<std::string> host_chip_name() { return read_topology().chip_name(); }

}  // namespace m1pmu
