#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace m1pmu {

struct Distribution {
  enum class Family { Fedora, Arch, Debian, Ubuntu, Other };
  Family family = Family::Other;
  std::optional<std::string> name;

  // What to do to get the headers of a kernel release, GNU as for AArch64, or perf.
  std::string headers_advice(std::string_view kernel, std::uint64_t page_size) const;
  std::string assembler_advice(bool arm64_host) const;
  std::string perf_advice() const;
};

// From os-release, under `root`.
Distribution read_distribution(const std::filesystem::path& root = "/");

}  // namespace m1pmu
