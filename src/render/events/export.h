#pragma once

#include <span>
#include <string>

#include "analysis/overview/catalogue.h"

namespace m1pmu {

enum class ExportFormat {
  Linux,     // an enum and an affinity table, in the shape of drivers/perf/apple_m1_cpu_pmu.c
  PerfJson,  // a file for tools/perf/pmu-events
  Markdown,
  Tsv,  // what --db reads
};

// Each format says where the counts came from, and marks whatever is inferred or guessed.
std::string render_export(std::span<const CatalogueEntry> catalogue, const Source& source,
                          ExportFormat format);
// The same for a table alone, with no counts.
std::string render_export(const EventTable& table, ExportFormat format);

}  // namespace m1pmu
