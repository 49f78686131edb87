#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// The trimmed text of a small file in /sys, /proc or /etc. Returns nothing if it cannot be read,
// since such files differ between kernels.
std::optional<std::string> read_system_file(const std::filesystem::path& path);
// The same, for a file that holds one decimal or 0x number.
std::optional<std::uint64_t> read_system_number(const std::filesystem::path& path);
// The names in a folder, sorted; none if it cannot be read.
std::vector<std::string> list_system_folder(const std::filesystem::path& path);

// What follows `separator` on the first line whose key is `key`, trimmed.
std::optional<std::string> find_field(std::string_view text, std::string_view key, char separator);

// These read and write the kernel's format for CPU lists, such as "0-3,8".
std::vector<int> parse_cpu_list(std::string_view text);
std::string format_cpu_list(const std::vector<int>& cpus);

}  // namespace m1pmu
