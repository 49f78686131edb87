#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "chip/chip.h"

namespace m1pmu {

// A field stays empty if the kernel does not report it.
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
  // A Chip::name, or "unknown" for an Apple part that is in no table. Returns nothing if the chip
  // is not Apple's.
  std::optional<std::string> chip_name() const;
  // unknown_chip() unless it is a known Apple part.
  const Chip& chip() const;
  // The core's name, as in Source::core. It is "unknown" if the CPU's type is not known.
  std::string core_name(const Cpu& cpu) const;

  // The numbers of the online CPUs, of one type or of all.
  std::vector<int> online(std::optional<CoreType> core = {}) const;

  // The CPU to measure on: `cpu`, or else one of type `core` (by default a performance core),
  // preferring those that the process may use and that are not in `taken`. Throws Usage, listing
  // the usable ones.
  const Cpu& choose_cpu(std::optional<CoreType> core, std::optional<int> cpu,
                        const std::vector<int>& taken = {}) const;
  // Throws Usage if `name`, the value of --chip, is given and is not this machine's chip.
  // `other_way` is appended to the error's advice.
  void require_chip(
      const std::optional<std::string>& name,
      std::string_view other_way = ", or simulate that chip with --backend sim") const;

  // The facts about this machine that a recording stores in Source::machine.
  std::map<std::string, std::string> identity(const Cpu& cpu) const;
};

// Reads sys/ and proc/ under `root`.
Topology read_topology(const std::filesystem::path& root = "/");

// These two read this machine's own topology.
bool is_apple_silicon();
std::optional<std::string> host_chip_name();

}  // namespace m1pmu
