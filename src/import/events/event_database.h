#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// Puts what a file says of events on top of `table`. The file is Apple's kpep property list, binary
// or XML; a CSV or TSV of id, name and counters; or a recording, whose measured counters then hold.
// Throws Recording, naming the line or key, if it is damaged or describes another chip.
// Returns what the user should be warned of.
std::vector<std::string> merge_event_database(EventTable& table, const std::filesystem::path& path);

// The chip that such a file describes: unknown_chip() for a new one, null if the file does not say.
const Chip* chip_of_event_database(const std::filesystem::path& path);

}  // namespace m1pmu
