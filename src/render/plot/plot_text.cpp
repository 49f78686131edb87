#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "render/format/table.h"
#include "render/plot/axis.h"
#include "render/plot/heat.h"
#include "render/plot/plot.h"

namespace m1pmu {
namespace {

// With the margin, a plot fits 80 columns.
constexpr int kTextColumns = 68;
constexpr int kTextMargin = 8;
constexpr int kTallPanelRows = 13;  // 12 steps, which 2, 3, 4 and 6 ticks divide evenly
constexpr int kShortPanelRows = 7;
constexpr int kTextTicksAcross = 7;
constexpr std::array<std::string_view, kMostLines> kLineGlyphs{"*", "o", "+", "x",
                                                               "=", "%", "&", "@"};
constexpr std::string_view kSharedGlyph = "#";
constexpr std::string_view kTraceGlyph = "·";
constexpr std::string_view kKneeGlyph = "┆";
// Block heights need no colour, and make each row read as a small curve.
constexpr std::array<std::string_view, 8> kShadeGlyphs{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
constexpr std::string_view kFailedGlyph = "!";
constexpr std::string_view kMissingGlyph = "?";

int text_column(const Axis& across, double x) {
  return static_cast<int>(std::lround(across.place(x) * (kTextColumns - 1)));
}

std::string end_line(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

class TextPanel {
 public:
  TextPanel(const Axis& across, const Axis& up, int rows)
      : across_(across), up_(up), cells_(rows, std::vector<std::string_view>(kTextColumns, " ")) {}

  void draw_knee(double x) {
    for (auto& row : cells_) row[text_column(across_, x)] = kKneeGlyph;
  }

  // Dots join points that are more than a column apart.
  void draw_trace(const PlotLine& line) {
    for (std::size_t i = 1; i < line.points.size(); ++i) {
      const PlotPoint& from = line.points[i - 1];
      const PlotPoint& to = line.points[i];
      const int first = text_column(across_, from.x);
      const int last = text_column(across_, to.x);
      for (int column = first + 1; column < last; ++column) {
        const double along = static_cast<double>(column - first) / (last - first);
        cells_[row_at(std::lerp(up_.place(from.y), up_.place(to.y), along))][column] = kTraceGlyph;
      }
    }
  }

  void draw_points(const PlotLine& line, std::string_view glyph) {
    for (const PlotPoint& point : line.points) {
      std::string_view& cell = cells_[row_at(up_.place(point.y))][text_column(across_, point.x)];
      const bool free = cell == " " || cell == kTraceGlyph || cell == kKneeGlyph || cell == glyph;
      cell = free ? glyph : kSharedGlyph;
      shared_ = shared_ || !free;
    }
  }

  bool any_shared() const { return shared_; }

  std::string text() const {
    std::vector<std::string> labels(cells_.size());
    for (const Tick& tick : up_.ticks()) labels[row_at(up_.place(tick.value))] = tick.label;
    std::string text;
    for (std::size_t row = cells_.size(); row-- > 0;) {
      std::string line =
          fmt::format("{:>{}} {}", labels[row], kTextMargin, labels[row].empty() ? "│" : "┤");
      for (const std::string_view cell : cells_[row]) line += cell;
      text += end_line(line);
    }
    return text;
  }

 private:
  std::size_t row_at(double place) const {
    return static_cast<std::size_t>(std::lround(place * static_cast<double>(cells_.size() - 1)));
  }

  const Axis& across_;
  const Axis& up_;
  std::vector<std::vector<std::string_view>> cells_;  // the bottom row first
  bool shared_ = false;
};

std::string panel_text(const Plot& plot, const PlotPanel& panel, const Axis& across, int rows) {
  const Axis up = Axis::vertical(panel, plot.y_scale, rows == kTallPanelRows ? 7 : 4);
  TextPanel grid(across, up, rows);
  for (const PlotMark& mark : plot.marks) {
    if (mark.kind == PlotMark::Kind::Knee) grid.draw_knee(mark.x);
  }
  for (const PlotLine& line : panel.lines) grid.draw_trace(line);

  std::string legend;
  const auto explain = [&](std::string_view glyph, std::string_view label) {
    legend += fmt::format("{:{}}  {} {}\n", "", kTextMargin, glyph, printable(label));
  };
  for (std::size_t i = 0; i < panel.lines.size(); ++i) {
    const std::string_view glyph = kLineGlyphs[i % kLineGlyphs.size()];
    grid.draw_points(panel.lines[i], glyph);
    if (!panel.lines[i].label.empty()) explain(glyph, panel.lines[i].label);
  }
  if (grid.any_shared()) explain(kSharedGlyph, "more than one");
  return fmt::format("  {}\n{}{}", printable(panel.label), legend, grid.text());
}

std::string horizontal_axis_text(const Plot& plot, const Axis& across) {
  std::vector<std::string_view> rule(kTextColumns, "─");
  std::string labels;
  for (const Tick& tick : across.ticks()) {
    const int column = text_column(across, tick.value);
    const auto start = static_cast<std::size_t>(
        std::max(0, kTextMargin + 2 + column - static_cast<int>(tick.label.size()) / 2));
    if (start <= labels.size()) continue;
    rule[column] = "┬";
    labels.resize(start, ' ');
    labels += tick.label;
  }
  for (const PlotMark& mark : plot.marks) {
    if (mark.kind == PlotMark::Kind::Failure) rule[text_column(across, mark.x)] = kFailedGlyph;
  }
  std::string text = fmt::format("{:{}} └", "", kTextMargin);
  for (const std::string_view cell : rule) text += cell;
  return text + '\n' + end_line(labels) +
         end_line(
             fmt::format("{:{}}  {:^{}}", "", kTextMargin, printable(plot.x_label), kTextColumns));
}

// A column shows the median of the cells in it, or else the nearest cell. Any failure in it shows.
std::string heat_cells_text(const HeatRow& row, const Axis& across, const HeatScale& scale) {
  const auto glyph = [&](const HeatCell& cell) {
    if (cell.value) return kShadeGlyphs.at(scale.shade_of(*cell.value));
    return cell.failed ? kFailedGlyph : kMissingGlyph;
  };
  std::vector<std::string_view> columns(kTextColumns, " ");
  std::vector<std::vector<double>> values(kTextColumns);
  const std::vector<Interval> spans = cell_spans(row, across);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto first = static_cast<int>(std::ceil(spans[i].low * (kTextColumns - 1)));
    for (int column = first; column <= spans[i].high * (kTextColumns - 1); ++column)
      columns[column] = glyph(row.cells[i]);
  }
  for (const HeatCell& cell : row.cells) {
    const int column = text_column(across, cell.x);
    columns[column] = glyph(cell);
    if (cell.value) values[column].push_back(*cell.value);
  }
  for (int column = 0; column < kTextColumns; ++column) {
    std::vector<double>& here = values[column];
    // Take the lower median. The mean of two cells on either side of a step would give a shade that
    // neither has.
    std::sort(here.begin(), here.end());
    if (!here.empty()) columns[column] = glyph({0, here[(here.size() - 1) / 2]});
  }
  for (const HeatCell& cell : row.cells) {
    if (cell.failed) columns[text_column(across, cell.x)] = kFailedGlyph;
  }
  return fmt::to_string(fmt::join(columns, ""));
}

std::string heat_text(const Plot& plot, const Axis& across) {
  constexpr int kShades = kShadeGlyphs.size();
  constexpr int kShadesToALine = 4;
  const HeatScale scale(plot.heat, plot.y_scale, kShades);
  std::string rows;
  std::string_view group;
  for (const HeatRow& row : plot.heat.rows) {
    if (row.group != group)
      rows += fmt::format("{:{}} │ {}\n", "", kTextMargin, printable(row.group));
    group = row.group;
    rows += end_line(fmt::format("{:>{}} ┤{}", printable(margin_label(row.label, kTextMargin)),
                                 kTextMargin, heat_cells_text(row, across, scale)));
  }
  std::string legend;
  for (int shade = 0; shade < kShades; shade += kShadesToALine) {
    std::string line(kTextMargin + 2, ' ');
    for (int i = shade; i < shade + kShadesToALine; ++i) {
      line += fmt::format("{} {:<15}", kShadeGlyphs.at(i),
                          (i == 0 ? "under " : "from ") + scale.start_of(std::max(i, 1)));
    }
    legend += end_line(line);
  }
  for (const auto& [glyph, meaning] :
       {std::pair(kFailedGlyph, "failed"), std::pair(kMissingGlyph, "not measured")}) {
    if (rows.find(glyph) != std::string::npos)
      legend += fmt::format("{:{}}  {} {}\n", "", kTextMargin, glyph, meaning);
  }
  return fmt::format("  {}\n{}{:>{}}\n{}{}", printable(plot.heat.label), legend,
                     printable(plot.heat.rows_label), kTextMargin, rows,
                     horizontal_axis_text(plot, across));
}

std::string bars_text(const Plot& plot) {
  constexpr double kLongestBar = 40;
  const std::vector<double> lengths = bar_lengths(plot.bars);
  Table rows({{""}, {""}});
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    std::string bar;
    for (long cell = std::lround(lengths[i] * kLongestBar); cell > 0; --cell) bar += "█";
    rows.add({plot.bars[i].label, fmt::format("{} {}", bar, plot.bars[i].figure)});
  }
  return fmt::format("  {}\n{}", printable(plot.x_label), rows.text(4));
}

}  // namespace

std::string plot_text(const Plot& plot) {
  if (plot.panels.empty() && !plot.bars.empty()) return bars_text(plot);
  const Axis across = Axis::horizontal(plot, kTextTicksAcross);
  std::string text = plot.heat.rows.empty() ? "" : heat_text(plot, across);
  for (std::size_t i = 0; i < plot.panels.size(); ++i) {
    text += panel_text(plot, plot.panels[i], across, i == 0 ? kTallPanelRows : kShortPanelRows);
    if (has_axis_below(plot, i)) text += horizontal_axis_text(plot, across);
  }
  return text;
}

}  // namespace m1pmu
