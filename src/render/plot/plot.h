#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/rates/rate.h"

namespace m1pmu {

enum class Scale { Linear, Log };

struct PlotPoint {
  double x = 0;
  double y = 0;
  Interval spread;
};

struct PlotLine {
  std::string label;
  std::vector<PlotPoint> points;  // sorted by x
};

// Lines that share a vertical axis.
struct PlotPanel {
  std::string label;
  std::vector<PlotLine> lines;
};

// A place on the horizontal axis to point out.
struct PlotMark {
  enum class Kind { Knee, Failure };

  Kind kind = Kind::Knee;
  double x = 0;
  Interval span;
  std::string label;
};

struct PlotBar {
  std::string label;
  double value = 0;
  std::string figure;  // the value, as text
};

// A cell without a value was not measured, or failed.
struct HeatCell {
  double x = 0;
  std::optional<double> value;
  bool failed = false;
};

struct HeatRow {
  std::string group;  // a heading over this row and the next ones that have it
  std::string label;
  std::vector<HeatCell> cells;  // sorted by x; each row has its own
  std::vector<double> knees;
};

struct PlotHeat {
  std::string label;
  std::string rows_label;
  std::vector<HeatRow> rows;  // from the top; none if the plot has no heat map
};

// The most lines in one panel, which is the number of symbols that the text plot has.
inline constexpr std::size_t kMostLines = 8;

// A heat map and panels, stacked over one horizontal axis; or else bars along it.
struct Plot {
  std::string title;
  std::string caption;  // where the counts came from
  std::string x_label;
  Scale x_scale = Scale::Linear;
  Scale y_scale = Scale::Linear;
  std::vector<PlotPanel> panels;
  std::vector<PlotMark> marks;
  std::vector<PlotBar> bars;
  PlotHeat heat;
};

// Log if these rising values span a wide range with gaps that widen.
Scale scale_for(const std::vector<double>& values);

// For a terminal, without the title and the caption.
std::string plot_text(const Plot& plot);

// One <svg> element with the plots below each other, to save as a file or to put into a page. It
// has no ids and no scripts, and draws its text in currentColor, so it suits light and dark.
std::string plot_svg(std::span<const Plot> plots);
std::string plot_svg(const Plot& plot);
// The same, laid out for the width of a phone.
std::string narrow_plot_svg(const Plot& plot);

}  // namespace m1pmu
