#include "host/task_watch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "host/system_files.h"

namespace m1pmu {
namespace {

constexpr Seconds kShortestMeanPause{0.002};
// A pause is at least this many times the cost of a sample, so sampling takes about 3% of a CPU at
// most. It is also at least a hundredth of the time so far, so a long run is sampled more sparsely.
constexpr double kPauseToCostRatio = 33;
constexpr double kPausesInTimeSoFar = 100;
constexpr double kSamplesInMeanCost = 32;

// Empty if the task has gone. read_system_file() would remember each of these paths as an input.
std::string read_task_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4 * kKiB> block;
  for (ssize_t got = 0; (got = read(file.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), got);
  }
  return text;
}

// How many tasks of a process and its descendants are runnable, up to `most`. Returns nothing if
// the process is idle and has no child. A task that cannot be read counts as runnable, so that only
// a sleep that was really seen is reported as one.
std::optional<std::size_t> count_runnable(pid_t root, std::size_t most) {
  std::vector<std::string> processes = {std::to_string(root)};
  std::size_t runnable = 0;
  for (std::size_t i = 0; i < processes.size() && runnable < most; ++i) {
    const std::string folder = "/proc/" + processes[i] + "/task/";
    const std::vector<std::string> threads = list_system_folder(folder);
    if (threads.empty()) ++runnable;
    for (const std::string& thread : threads) {
      // "1234 (a name) R 1200 ..."
      const std::string status = read_task_file(folder + thread + "/stat");
      const std::size_t name_end = status.rfind(')');
      if (name_end == std::string::npos || status.compare(name_end, 3, ") R") == 0) ++runnable;
      const std::string children = read_task_file(folder + thread + "/children");
      for (const std::string_view child : split_words(children)) processes.emplace_back(child);
    }
  }
  if (processes.size() == 1 && runnable == 0) return std::nullopt;
  return std::min(runnable, most);
}

}  // namespace

Seconds TaskWatch::mean_pause() const {
  return std::max({kShortestMeanPause, cost_ * kPauseToCostRatio, last_ / kPausesInTimeSoFar});
}

void TaskWatch::begin(pid_t root, std::size_t cpus) {
  root_ = root;
  cpus_ = cpus;
  times_ = {};
  start_ = std::chrono::steady_clock::now();
  // Pretend that the run starts at a random point within a pause. The first sample then covers some
  // time before the run, which on average makes up for the time after the last sample.
  last_ = {};
  const Seconds whole = mean_pause();
  pause_ = whole * random_.fraction();
  last_ = pause_ - whole;
}

void TaskWatch::sample() {
  const Seconds before = thread_cpu_time();
  std::optional<std::size_t> runnable = count_runnable(root_, cpus_);
  // Look again before calling it a sleep. One task may have woken another that had been read
  // already, and then gone to sleep itself.
  if (runnable == 0U) runnable = count_runnable(root_, cpus_);
  cost_ += (thread_cpu_time() - before - cost_) / kSamplesInMeanCost;
  const Seconds now = std::chrono::steady_clock::now() - start_;
  const Seconds span = now - std::exchange(last_, now);
  // Randomise the pauses, since regular ones could fall into step with the program.
  pause_ = mean_pause() * (0.75 + random_.fraction() / 2);
  if (!runnable) return;
  (*runnable == 0 ? times_.asleep : times_.awake) += span;
  times_.runnable += span * *runnable;
}

Seconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace m1pmu
