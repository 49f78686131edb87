#pragma once

#include <string>
#include <vector>

#include "render/plot/plot.h"

namespace m1pmu {

struct Tick {
  double value;
  std::string label;
};

// "512", "256Ki", "2Mi"
std::string binary_label(double value);

// Whether the horizontal axis is labelled under this panel. It is under every fourth, and the last.
bool has_axis_below(const Plot& plot, std::size_t panel);

// Each bar's length, as a fraction of the longest.
std::vector<double> bar_lengths(const std::vector<PlotBar>& bars);

// Maps values to places along one side of a plot, and labels round ones.
class Axis {
 public:
  // Both have at most about `ticks` ticks.
  static Axis horizontal(const Plot& plot, int ticks);
  static Axis vertical(const PlotPanel& panel, Scale scale, int ticks);

  // A value's position, from 0 at the low end to 1 at the high end. Values outside are clamped.
  double place(double value) const;
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  Axis(Scale scale, const std::vector<double>& values);

  double warp(double value) const;
  double linear_step(int ticks) const;
  void add_linear_ticks(double step);
  void add_log_ticks(double base, int ticks);

  Scale scale_;
  double low_ = 0;
  double high_ = 1;
  double linear_below_ = 1;  // a log scale is linear from here down, so that it can show zero
  std::vector<Tick> ticks_;
};

}  // namespace m1pmu
