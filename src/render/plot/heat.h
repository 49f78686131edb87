#pragma once

// What the heat maps of the terminal and of SVG share.

#include "render/plot/axis.h"
#include "render/plot/plot.h"

namespace m1pmu {

// Divides the values of a heat map among so many shades.
class HeatScale {
 public:
  HeatScale(const PlotHeat& heat, Scale scale, int shades);

  int shade_of(double value) const;
  // The value at which a shade starts. The last shade also takes any value above the scale.
  std::string start_of(int shade) const;
  bool has_values_above() const { return has_values_above_; }

 private:
  Scale scale_;
  int shades_;
  double low_ = 0;
  double high_ = 1;
  bool has_values_above_ = false;
};

// A row's label. A number with more characters than that is rounded.
std::string margin_label(const std::string& label, std::size_t characters);

// For each cell, the stretch of the axis that is nearer to it than to any other cell of its row.
std::vector<Interval> cell_spans(const HeatRow& row, const Axis& across);

}  // namespace m1pmu
