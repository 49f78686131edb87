#include "host/system_files.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {

std::optional<std::string> read_system_file(const std::filesystem::path& path) {
  // Check first, since most of the files asked for are absent on any one machine, and an exception
  // is slow.
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) return std::nullopt;
  try {
    return std::string(trim(read_bytes(path, 4 * kMiB)));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::uint64_t> read_system_number(const std::filesystem::path& path) {
  return parse_unsigned(read_system_file(path).value_or(""));
}

std::vector<std::string> list_system_folder(const std::filesystem::path& path) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(path, absent)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<std::string> find_field(std::string_view text, std::string_view key, char separator) {
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t at = line.find(separator);
    if (at != std::string_view::npos && trim(line.substr(0, at)) == key) {
      return std::string(trim(line.substr(at + 1)));
    }
  }
  return std::nullopt;
}

std::vector<int> parse_cpu_list(std::string_view text) {
  std::vector<int> cpus;
  for (const std::string_view range : split(text, ',')) {
    const std::vector<std::string_view> ends = split(trim(range), '-');
    const std::optional<std::uint64_t> first = parse_unsigned(ends.front());
    const std::optional<std::uint64_t> last = parse_unsigned(ends.back());
    if (!first || !last) continue;
    for (std::uint64_t cpu = *first; cpu <= *last && cpu < CPU_SETSIZE; ++cpu) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

std::string format_cpu_list(const std::vector<int>& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text.empty() ? "none" : text;
}

}  // namespace m1pmu
