#include "host/memory.h"

#include <fstream>
#include <string>

#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {

std::optional<std::uint64_t> available_memory() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string line; std::getline(meminfo, line);) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 2 || words[0] != "MemAvailable:") continue;
    if (const std::optional<std::uint64_t> kib = parse_unsigned(words[1])) return *kib * kKiB;
  }
  return std::nullopt;
}

}  // namespace m1pmu
