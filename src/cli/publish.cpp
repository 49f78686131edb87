#include "cli/publish.h"

#include <system_error>

namespace m1pmu {

void check_published_file(std::span<const std::filesystem::path> recordings,
                          const CommonOptions& options) {
  const auto& output = options.batch.output;
  for (const std::filesystem::path& recording : recordings) refuse_overwriting(recording, output);
  if (output && !options.batch.force) refuse_existing(*output);
}

Explanations explain_with_progress(const Recording& recording, Console& console) {
  Explanations found = explain(recording, [&](std::size_t done, std::size_t total) {
    console.progress(done, total, "searching for rules");
  });
  console.clear_progress();
  return found;
}

}  // namespace m1pmu
