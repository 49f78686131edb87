#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "import/events/event_list.h"
#include "recording/recording.h"

namespace m1pmu {

// Reads an event table. That is Apple's kpep property list, binary or XML, or a CSV or TSV of id,
// name and counters, or a recording. A recording gives the counters that it measured and, if it is
// a map's, the names that it inferred. Throws Recording, naming the line or key, if the file is
// damaged.
EventList read_event_list(const std::filesystem::path& path);

// False if the list says which cores it is of, and the source's is not among them.
bool describes_core(const EventList& list, const Source& source);
// Leaves out the rows of other cores. Throws Recording if the list does not describe this one.
void keep_rows_of_core(EventList& list, const Source& source, const std::string& file);
// The same for commands that read no counts, and so have no Source. If `type` is not given, it
// prefers the list's performance core.
void keep_rows_of_core(EventList& list, const Chip& chip, std::optional<CoreType> type,
                       const std::string& file);

// The chip that an event table describes. It is unknown_chip() for a new one, and null if the file
// does not say.
const Chip* chip_of_event_database(const std::filesystem::path& path);

}  // namespace m1pmu
