#include "support/corpus.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <stdexcept>

#include "base/file.h"
#include "base/random.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

std::filesystem::path cached_import(const std::string& subfolder) {
  namespace fs = std::filesystem;
  const fs::path readings = corpus_folder().value() / subfolder;
  fs::path recording = built_tool().parent_path() /
                       fmt::format("{}-{:x}.jsonl", subfolder, derive_seed(0, readings.native()));
  // Tests run side by side, and the first to get here imports for all.
  const Descriptor lock(open((recording.string() + ".lock").c_str(), O_CREAT | O_CLOEXEC, 0600));
  flock(lock.get(), LOCK_EX);
  if (fs::exists(recording) &&
      fs::last_write_time(recording) >= fs::last_write_time(built_tool())) {
    return recording;
  }
  const std::string draft = recording.string() + ".draft";
  const CliResult result = run_cli({"import", readings, "-o", draft, "--force"});
  if (result.status != 0) throw std::runtime_error("the import failed: " + result.err);
  fs::rename(draft, recording);
  return recording;
}

}  // namespace

std::filesystem::path applecpu_recording() { return cached_import("measurements"); }
std::filesystem::path m1_pmu_test_recording() { return cached_import("data"); }

}  // namespace m1pmu
