#include "host/memory.h"

#include "base/limits.h"
#include "base/text.h"
#include "host/system_files.h"

namespace m1pmu {

std::optional<std::uint64_t> available_memory() {
  const std::string meminfo = read_system_file("/proc/meminfo").value_or("");
  const std::string field = find_field(meminfo, "MemAvailable", ':').value_or("");
  const std::optional<std::uint64_t> kib = parse_unsigned(split(field, ' ').front());
  return kib ? std::optional(*kib * kKiB) : std::nullopt;
}

}  // namespace m1pmu
