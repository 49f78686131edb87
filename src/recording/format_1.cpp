#include "recording/format_1.h"

#include <algorithm>

namespace m1pmu {
namespace {

// In format 1, a measurement without a parameter value was the baseline of the points that followed
// it.
void move_scan_baselines(Entry& scan) {
  const Counts* current = nullptr;
  bool changed = false;
  for (const Measurement& one : scan.measurements) {
    if (!one.at) {
      changed = current != nullptr;
      current = &one.counts;
      if (!changed) scan.harness = {one.counts};
    } else if (changed) {
      scan.harness.by_point[*one.at] = *current;
    }
  }
}

// In format 1, a measurement without a cycle was a part of the baseline, and its title said which.
void move_timeline_baselines(Entry& timeline) {
  for (const Measurement& one : timeline.measurements) {
    if (one.title == "window") timeline.harness.window = one.counts;
    if (one.title == "opening") timeline.harness.opening = one.counts;
    if (one.title == "length") timeline.harness.run_instructions = one.counts.instructions;
  }
}

// In format 1, only applecpu's pages had titles, and their baseline was always an estimate.
void describe_import(Entry& entry) {
  for (Measurement& one : entry.measurements) {
    if (!one.title.empty()) entry.harness.estimated = true;
    const double unroll = one.repetitions / static_cast<double>(std::max(one.turns, {1}));
    one.unroll = static_cast<std::uint64_t>(std::min(unroll, 0x1p53));
  }
}

}  // namespace

void upgrade_from_format_1(const Source& source, Entry& entry) {
  if (source.imported()) describe_import(entry);
  if (entry.is<ScanEntry>()) move_scan_baselines(entry);
  if (entry.is<TimelineEntry>()) move_timeline_baselines(entry);
  if (entry.is<ScanEntry, TimelineEntry>()) {
    std::erase_if(entry.measurements, [](const Measurement& one) { return !one.at; });
  }
}

}  // namespace m1pmu
