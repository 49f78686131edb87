#include "experiment/runner/baseline.h"

namespace m1pmu {

void sample_baseline(SnippetRunner& runner, const Selection& pass, int samples,
                     const IdSet& follows_time, Counts& baseline,
                     std::optional<std::uint64_t> freeze_after) {
  RunRequest loop{Variant::Empty, {}, freeze_after};
  RunRequest window{Variant::Bare, {}, freeze_after};
  for (const Counter counter : kProgrammableCounters.list()) {
    (follows_time.contains(pass[counter]) ? window : loop).selection[counter] = pass[counter];
  }
  const auto sample_without = [&](const RunRequest& request, Samples& unwanted) {
    const std::size_t kept = unwanted.size();
    for (int sample = 0; sample < samples; ++sample) runner.sample(request, baseline);
    unwanted.resize(kept);
  };
  const bool first = baseline.cycles.empty();
  if (first) {
    runner.run(loop);  // warms the code up
    runner.run(window);
  }
  if (runner.is_fenced()) {
    for (int sample = 0; sample < samples; ++sample) {
      runner.sample({Variant::Empty, pass, freeze_after}, baseline);
    }
    return;
  }
  if (first || loop.selection != Selection{}) sample_without(loop, baseline.cycles);
  if (first || window.selection != Selection{}) sample_without(window, baseline.instructions);
}

}  // namespace m1pmu
