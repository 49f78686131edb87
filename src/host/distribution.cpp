#include "host/distribution.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

std::string os_release_field(std::string_view text, std::string_view key) {
  std::string value = find_field(text, key, '=').value_or("");
  std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
  return value;
}

std::string install_advice(Distribution::Family family, std::string_view package) {
  const char* command = family == Distribution::Family::Fedora ? "dnf install"
                        : family == Distribution::Family::Arch ? "pacman -S"
                                                               : "apt install";
  return fmt::format("Run `sudo {} {}`", command, shell_quote(package));
}

}  // namespace

std::string Distribution::headers_advice(std::string_view kernel, std::uint64_t page_size) const {
  const bool asahi = kernel.find("asahi") != std::string_view::npos;
  const bool large_pages = page_size == 16 * kKiB;
  switch (family) {
    case Family::Fedora:
      return install_advice(family, large_pages ? "kernel-16k-devel" : "kernel-devel");
    case Family::Arch:
      return install_advice(family, asahi || large_pages ? "linux-asahi-headers" : "linux-headers");
    case Family::Ubuntu:
      if (asahi) return install_advice(family, "linux-headers-asahi-arm");
      break;
    case Family::Debian:
      if (asahi) return install_advice(family, "linux-headers-asahi");
      if (large_pages) return install_advice(family, "linux-headers-arm64-16k");
      break;
    case Family::Other:
      return fmt::format("Install your distribution's headers for kernel {}", kernel);
  }
  return install_advice(family, fmt::format("linux-headers-{}", kernel));
}

std::string Distribution::assembler_advice(bool arm64_host) const {
  if (family == Family::Other) return "Install GNU binutils for AArch64";
  if (arm64_host) return install_advice(family, "binutils");
  return install_advice(
      family, family == Family::Arch ? "aarch64-linux-gnu-binutils" : "binutils-aarch64-linux-gnu");
}

std::string Distribution::perf_advice() const {
  if (family == Family::Other) return "Install your distribution's package of perf";
  if (family == Family::Ubuntu) return install_advice(family, "linux-tools-generic");
  return install_advice(family, family == Family::Debian ? "linux-perf" : "perf");
}

Distribution read_distribution(const std::filesystem::path& root) {
  std::optional<std::string> text = read_system_file(root / "etc/os-release");
  if (!text) text = read_system_file(root / "usr/lib/os-release");
  if (!text) return {};

  Distribution distribution;
  for (const std::string_view key : {"ID", "PRETTY_NAME"}) {
    const std::string name = os_release_field(*text, key);
    if (!name.empty()) distribution.name = name;
  }
  // ID_LIKE lists the most closely related distribution first.
  const std::string ids = os_release_field(*text, "ID") + ' ' + os_release_field(*text, "ID_LIKE");
  for (const std::string_view id : split_words(ids)) {
    using Family = Distribution::Family;
    if (id.starts_with("fedora")) distribution.family = Family::Fedora;
    if (id.starts_with("arch")) distribution.family = Family::Arch;
    if (id == "ubuntu") distribution.family = Family::Ubuntu;
    if (id == "debian") distribution.family = Family::Debian;
    if (distribution.family != Family::Other) break;
  }
  return distribution;
}

}  // namespace m1pmu
