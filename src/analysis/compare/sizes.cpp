#include "analysis/compare/sizes.h"

#include <algorithm>
#include <cmath>

#include "analysis/rates/thresholds.h"
#include "model/figures.h"

namespace m1pmu {
namespace {

// A knee lies this near to the size that causes it.
constexpr double kKneeTolerance = 0.04;

struct ModelledSize {
  std::string_view probe;
  std::string_view subject;
  std::string_view key;
  double value;
};

// This is the reverse of sizes_from() in analysis/model/sizes.cpp, which explains the two sums.
std::vector<ModelledSize> modelled_sizes(const CoreConfig& core) {
  const auto size = [](const char* probe, const char* subject, const char* key, auto value) {
    return ModelledSize{probe, subject, key, static_cast<double>(value)};
  };
  return {
      size("l1d-size", "l1d", "bytes", core.l1d.bytes),
      size("l1i-size", "l1i", "bytes", core.l1i.bytes),
      size("l2-size", "l2", "bytes", core.l2.bytes),
      size("dtlb-size", "dtlb", "entries", core.dtlb.entries),
      size("itlb-size", "itlb", "entries", core.itlb.entries),
      size("l2-tlb-size", "l2_tlb", "entries", core.l2_tlb.entries),
      size("return-stack", "branches", "return_stack", core.return_stack),
      size("btb-size", "branches", "target_buffer", core.target_buffer),
      size("branch-history", "branches", "history", core.branch_history),
      size("reorder-buffer", "reorder_buffer", "groups",
           (std::max(core.reorder_groups, 2U) - 2) * core.group_uops),
      size("int-registers", "registers", "integer", core.integer_registers),
      size("fp-registers", "registers", "fp", core.fp_registers),
      size("flag-registers", "registers", "flags", core.flag_registers),
      size("load-queue", "queues", "load", core.load_queue),
      size("store-queue", "queues", "store", core.store_queue + core.load_store_scheduler - 1),
      size("int-scheduler", "schedulers", "integer", core.integer_scheduler),
      size("simd-scheduler", "schedulers", "simd", core.simd_scheduler),
      size("load-scheduler", "schedulers", "load_store", core.load_store_scheduler),
      size("mispredict-penalty", "branches", "mispredict_penalty", core.mispredict_penalty),
      size("l1d-latency", "load", "latency",
           core.costs.of({class_of(Operation::Load)}).uop.latency),
      size("l2-latency", "l2", "latency", core.l2_latency),
      size("memory-latency", "memory", "latency", core.memory_latency),
  };
}

Likeness likeness_of_sizes(const SheetFigure& a, const SheetFigure& b) {
  if (!a.found.value || !b.found.value) return Likeness::Absent;
  const double tolerance = a.structure->is_size() ? kKneeTolerance : kTimingTolerance;
  if (std::abs(*a.found.value - *b.found.value) <=
      tolerance * std::max(*a.found.value, *b.found.value))
    return Likeness::Same;
  const Interval& one = a.found.interval;
  const Interval& other = b.found.interval;
  return one.high < other.low || other.high < one.low ? Likeness::Differs : Likeness::Open;
}

}  // namespace

std::vector<SheetFigure> sheet_figures(std::span<const ScanResult> scans) {
  std::vector<SheetFigure> sheet;
  for (const Structure& structure : structures()) {
    // In joined recordings a probe may have run again, and then its last run counts.
    const auto scan = std::find_if(scans.rbegin(), scans.rend(), [&](const ScanResult& one) {
      return one.name == structure.probe;
    });
    if (scan != scans.rend()) sheet.push_back({&structure, read_probe(structure, *scan)});
  }
  return sheet;
}

std::vector<SheetFigure> sheet_figures(const CoreModel& model) {
  std::vector<SheetFigure> sheet;
  for (const auto& [probe, subject, key, value] : modelled_sizes(config_of(model))) {
    const Figure* figure = deciding_figure(model, subject, key);
    sheet.push_back({find_structure(probe),
                     {.value = value, .interval = {value, value}},
                     figure == nullptr ? std::nullopt : std::optional(*figure)});
  }
  return sheet;
}

std::vector<ComparedSize> compare_sheets(std::span<const SheetFigure> a,
                                         std::span<const SheetFigure> b) {
  std::vector<ComparedSize> sizes;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      if (a[i].structure == b[j].structure) sizes.push_back({i, j, likeness_of_sizes(a[i], b[j])});
    }
  }
  return sizes;
}

}  // namespace m1pmu
