// The data sheets of two cores side by side. Either may be that of a model.
#pragma once

#include <span>
#include <vector>

#include "analysis/curves/probe_result.h"
#include "analysis/rates/likeness.h"
#include "model/core_model.h"

namespace m1pmu {

struct SheetFigure {
  const Structure* structure;
  ProbeResult found;
  std::optional<Figure> figure;  // the model's figure that it mainly rests on; none for a reading
};

// Both are in the order of structures(). A model's are what each probe would find on it.
std::vector<SheetFigure> sheet_figures(std::span<const ScanResult> scans);
std::vector<SheetFigure> sheet_figures(const CoreModel& model);

struct ComparedSize {
  std::size_t a;  // places in the two sheets
  std::size_t b;
  Likeness likeness;
};

// The structures that both sheets have.
std::vector<ComparedSize> compare_sheets(std::span<const SheetFigure> a,
                                         std::span<const SheetFigure> b);

}  // namespace m1pmu
