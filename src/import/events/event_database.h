#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "import/events/event_list.h"
#include "recording/recording.h"

namespace m1pmu {

// Reads Apple's kpep property list, binary or XML; a CSV or TSV of id, name and counters; or a
// recording, for its measured counters and, if it is a map's, its names. Throws Recording, naming
// the line or key, if the file is damaged.
EventList read_event_list(const std::filesystem::path& path);

// False if the list says which cores it is of, and the source's is not among them.
bool describes_core(const EventList& list, const Source& source);
// Leaves out the rows of other cores. Throws Recording if the list does not describe this one.
void keep_rows_of_core(EventList& list, const Source& source, const std::string& file);
// The same where no counts are read, so that any machine will do. With no type of core, the list's
// performance core is preferred.
void keep_rows_of_core(EventList& list, const Chip& chip, std::optional<CoreType> type,
                       const std::string& file);

// The chip that such a file describes: unknown_chip() for a new one, null if the file does not say.
const Chip* chip_of_event_database(const std::filesystem::path& path);

}  // namespace m1pmu
