#pragma once

#include <filesystem>

namespace m1pmu {

// The recording that the built tool imports from each set of readings in corpus_folder(). It is
// made once for each build of the tool, and kept beside it. Use SKIP_WITHOUT_CORPUS() first.
std::filesystem::path applecpu_recording();
std::filesystem::path m1_pmu_test_recording();

}  // namespace m1pmu
