#include "import/readings/m1_readings.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"

namespace m1pmu {

Source m1_import_source(CoreType core, std::string credit) {
  const Chip& chip = find_chip("m1");
  return {.backend = "import",
          .chip = std::string(chip.name),
          .core = std::string(chip.core_name(core)),
          .credit = std::move(credit)};
}

void settle_imported_counts(Counts& counts) {
  std::erase_if(counts.series, [](const Series& one) {
    return std::all_of(one.samples.begin(), one.samples.end(), [](auto n) { return n == 0; });
  });
  counts.series.shrink_to_fit();
  std::sort(counts.series.begin(), counts.series.end(),
            [](const Series& a, const Series& b) { return a.event < b.event; });
  for (const Series& one : counts.series) {
    if (one.event == kM1Cycles) counts.cycles = one.samples;
    if (one.event == kM1Instructions) counts.instructions = one.samples;
  }
}

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  if (!std::filesystem::is_directory(folder, error)) return paths;
  for (std::filesystem::directory_iterator it(folder, error), end; !error && it != end;
       it.increment(error)) {
    // Such as the "._NAME" files that macOS leaves in archives.
    if (!it->path().filename().native().starts_with('.')) paths.push_back(it->path());
  }
  if (error) {
    throw Error(ErrorKind::Recording, "cannot list the folder: " + error.message(),
                folder.string());
  }
  std::sort(paths.begin(), paths.end(),
            [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder,
                                              std::string_view extension) {
  std::vector<std::filesystem::path> paths = list_folder(folder);
  std::erase_if(paths, [&](const std::filesystem::path& path) {
    std::error_code unreadable;
    return to_lower(path.extension().native()) != extension ||
           !std::filesystem::is_regular_file(path, unreadable);
  });
  return paths;
}

}  // namespace m1pmu
