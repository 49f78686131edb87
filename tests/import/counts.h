#pragma once

#include <gtest/gtest.h>

#include "import/readings/readings.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {

inline ImportedReadings import_counts_text(std::string_view text,
                                           const ImportOptions& options = {}) {
  const Scratch scratch;
  return import_readings(scratch.write("app.csv", text), options);
}

inline Measurement only_counts_in(std::string_view text, const ImportOptions& options = {}) {
  const ImportedReadings readings = import_counts_text(text, options);
  EXPECT_EQ(readings.parts.size(), 1U) << text;
  EXPECT_EQ(readings.parts.at(0).entries.size(), 1U) << text;
  return readings.parts.at(0).entries.at(0).measurements.at(0);
}

inline std::vector<std::string> imported_names(std::string_view text,
                                               const ImportOptions& options = {}) {
  std::vector<std::string> names;
  for (const Recording& part : import_counts_text(text, options).parts) {
    for (const Entry& entry : part.entries) names.push_back(entry.name);
  }
  return names;
}

inline std::string counts_refusal(std::string_view text, const ImportOptions& options = {}) {
  return failure_of([&] { import_counts_text(text, options); }).describe();
}

}  // namespace m1pmu
