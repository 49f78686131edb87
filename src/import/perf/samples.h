#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "chip/events.h"
#include "import/perf/object_store.h"
#include "import/perf/perf_tool.h"
#include "recording/recording.h"

namespace m1pmu {

// The events of a perf.data that belong to one type of core.
struct ProfilePart {
  Source source;
  Entry entry;                          // a ProfileEntry whose events are filled in
  std::vector<std::string> perf_names;  // those events' names as `perf script` prints them
};

enum class CallChains { Read, Ignore };

// Adds the samples of `file` to each part, with the code that they point to, and warns of what was
// not found. Throws Recording.
void read_samples(const PerfTool& perf, const std::filesystem::path& file, const ObjectStore& store,
                  CallChains chains, const EventTable& table, std::vector<ProfilePart>& parts);

}  // namespace m1pmu
