#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "chip/chip.h"

namespace m1pmu {

// What the kernel does not say of a CPU stays empty.
struct Cpu {
  int number = 0;
  bool online = true;
  bool allowed = true;  // by this process's affinity
  std::optional<std::uint64_t> midr;
  std::optional<CoreType> core;  // where all CPUs are alike, they are Performance
  std::optional<int> cluster;
  std::optional<std::string> governor;  // cpufreq's, which chooses the clock rate
};

struct Topology {
  std::vector<Cpu> cpus;        // sorted by number
  bool apple_platform = false;  // the device tree says so, which it does not in a virtual machine
  std::string model;            // empty if unknown
  std::string kernel;           // its release

  // Whether the cores are Apple's, in a virtual machine too.
  bool apple_silicon() const;
  // A Chip::name, "unknown" for an Apple part that is in no table, and nothing elsewhere.
  std::optional<std::string> chip_name() const;
  // unknown_chip() unless it is a known Apple part.
  const Chip& chip() const;
  // As a Source names it; "unknown" if the type is.
  std::string core_name(const Cpu& cpu) const;

  // The numbers of the online CPUs, of one type or of all.
  std::vector<int> online(std::optional<CoreType> core = {}) const;

  // The CPU to measure on: `cpu`, or else one of type `core` (by default a performance core),
  // preferring those that the process may use and that are not in `taken`. Throws Usage, listing
  // the usable ones.
  const Cpu& choose_cpu(std::optional<CoreType> core, std::optional<int> cpu,
                        const std::vector<int>& taken = {}) const;
  // Throws Usage unless `name` (of --chip) is absent or this machine's. `other_way` ends the
  // advice.
  void require_chip(
      const std::optional<std::string>& name,
      std::string_view other_way = ", or simulate that chip with --backend sim") const;

  // For Source::machine.
  std::map<std::string, std::string> identity(const Cpu& cpu) const;
};

// Reads sys/ and proc/ under `root`.
Topology read_topology(const std::filesystem::path& root = "/");

// Of this machine.
bool is_apple_silicon();
std::optional<std::string> host_chip_name();

}  // namespace m1pmu
