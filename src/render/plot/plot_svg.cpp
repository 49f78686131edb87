#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/format/markup.h"
#include "render/plot/axis.h"
#include "render/plot/heat.h"
#include "render/plot/plot.h"

namespace m1pmu {
namespace {

// Sizes are in pixels.
struct SvgLayout {
  double width;
  double left;  // of the panels
  double right;
  double text_left;  // of the title and the labels above the panels
  double tall_panel;
  double short_panel;
  int ticks_across;
  std::size_t line_characters;  // longer text is wrapped
  std::size_t margin_characters;
};

constexpr SvgLayout kWideSvg{800, 64, 772, 64, 240, 130, 10, std::string::npos, 8};
constexpr SvgLayout kNarrowSvg{360, 46, 344, 2, 170, 100, 4, 48, 6};

constexpr double kSvgTextLine = 18;
constexpr double kSvgCharacter = 8.2;  // an upper estimate of a character's width
constexpr double kSvgSwatch = 24;

constexpr int kSvgTicksUp = 6;
constexpr std::size_t kMostDots = 100;

// Each has a contrast of 3:1 or more against both white and black.
constexpr std::array<std::string_view, 7> kSvgColours{"#2f7ed8", "#d9690f", "#259a58", "#a061d6",
                                                      "#17989e", "#a68300", "#d1559c"};
// So that colour is never the only difference between two lines.
constexpr std::array<std::string_view, 4> kSvgDashes{"none", "7 3", "2 3", "9 3 2 3"};
constexpr std::string_view kSvgMarkColour = "#dd4455";

// A heat map's colours get steadily lighter, so that they can be read in grey too.
constexpr std::array<std::array<double, 3>, 5> kHeatStops{
    {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}};
constexpr int kSvgShades = 32;
// A heat map with more cells gives none of them a tooltip, and joins those of one shade.
constexpr std::size_t kMostTooltips = 2500;

std::string heat_colour(int shade) {
  const double place = shade * (kHeatStops.size() - 1.0) / (kSvgShades - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), kHeatStops.size() - 2);
  const auto channel = [&](std::size_t i) {
    return std::lround(std::lerp(kHeatStops.at(stop).at(i), kHeatStops.at(stop + 1).at(i),
                                 place - static_cast<double>(stop)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

std::string stroke_of_line(std::size_t index) {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="1.8" stroke-dasharray="{}")",
                     kSvgColours[index % kSvgColours.size()],
                     kSvgDashes[index % kSvgDashes.size()]);
}

// Draws plots from the top down.
class SvgPage {
 public:
  explicit SvgPage(const SvgLayout& layout) : layout_(layout) {}

  void draw(const Plot& plot) {
    text(layout_.text_left, next_line(1.5), plot.title, R"(font-size="16" font-weight="600")");
    paragraph(1, plot.caption, R"(opacity=".75")");
    if (plot.panels.empty() && !plot.bars.empty()) return draw_bars(plot);
    const Axis across = Axis::horizontal(plot, layout_.ticks_across);
    if (!plot.heat.rows.empty()) draw_heat(plot, across);
    for (const PlotPanel& panel : plot.panels) {
      const bool first = &panel == &plot.panels.front();
      paragraph(1.4, panel.label, R"(font-weight="600")");
      draw_legend(panel);
      const double top = next_line(0.5);
      bottom_ += first ? layout_.tall_panel : layout_.short_panel;
      const Frame frame{layout_, across, Axis::vertical(panel, plot.y_scale, kSvgTicksUp), top,
                        bottom_};
      draw_grid(frame);
      draw_marks(frame, plot.marks, first);
      for (std::size_t i = 0; i < panel.lines.size(); ++i) draw_line(frame, panel.lines[i], i);
      if (has_axis_below(plot, &panel - plot.panels.data())) draw_axis(plot, across);
    }
    next_line();
  }

  std::string svg(std::string_view description) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1:.0f}" width="{0}" )"
        R"(height="{1:.0f}" role="img" aria-label="{2}" fill="currentColor" )"
        R"(font-family="system-ui, sans-serif" font-size="12" style="color-scheme: light dark">)"
        "\n{3}</svg>\n",
        layout_.width, bottom_, escape_markup(description), body_);
  }

 private:
  static double x_of(const SvgLayout& layout, const Axis& across, double value) {
    return std::lerp(layout.left, layout.right, across.place(value));
  }

  struct Frame {
    SvgLayout layout;
    Axis across;
    Axis up;
    double top;
    double bottom;

    double x(double value) const { return x_of(layout, across, value); }
    double y(double value) const { return std::lerp(bottom, top, up.place(value)); }
    std::string point(double x_value, double y_value) const {
      return fmt::format("{:.1f},{:.1f} ", x(x_value), y(y_value));
    }
  };

  double next_line(double lines = 1) { return bottom_ += lines * kSvgTextLine; }

  void text(double x, double y, std::string_view content, std::string_view attributes = "") {
    body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                         escape_markup(content));
  }

  // Starts `lines` further down, and breaks at spaces.
  void paragraph(double lines, std::string_view content, std::string_view attributes) {
    while (content.size() > layout_.line_characters) {
      const std::size_t space = content.rfind(' ', layout_.line_characters);
      if (space == std::string_view::npos) break;
      text(layout_.text_left, next_line(lines), content.substr(0, space), attributes);
      content.remove_prefix(space + 1);
      lines = 1;
    }
    text(layout_.text_left, next_line(lines), content, attributes);
  }

  void segment(double x1, double y1, double x2, double y2, std::string_view attributes) {
    body_ +=
        fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, attributes);
  }

  void draw_axis(const Plot& plot, const Axis& across) {
    const double baseline = next_line();
    for (const Tick& tick : across.ticks()) {
      text(x_of(layout_, across, tick.value), baseline, tick.label, R"(text-anchor="middle")");
    }
    text((layout_.left + layout_.right) / 2, next_line(), plot.x_label, R"(text-anchor="middle")");
  }

  void box(double left, double right, double top, double height, std::string_view colour,
           std::string_view tooltip = "") {
    body_ += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" )"
        "shape-rendering=\"crispEdges\">{}</rect>\n",
        left, top, std::max(right - left + 0.1, 1.0), height, colour,
        tooltip.empty() ? "" : fmt::format("<title>{}</title>", escape_markup(tooltip)));
  }

  void draw_heat_legend(const HeatScale& scale) {
    constexpr int kLabels = 4;
    const auto x = [&](int shade) {
      return std::lerp(layout_.left, layout_.right, static_cast<double>(shade) / kSvgShades);
    };
    const double top = next_line(0.5);
    for (int shade = 0; shade < kSvgShades; ++shade)
      box(x(shade), x(shade + 1), top, kSvgTextLine / 2, heat_colour(shade));
    const double baseline = next_line(1.3);
    for (int shade = 0; shade < kSvgShades; shade += kSvgShades / kLabels)
      text(x(shade), baseline, scale.start_of(shade), R"(text-anchor="middle")");
    text(layout_.right, baseline,
         scale.start_of(kSvgShades) + (scale.has_values_above() ? "+" : ""),
         R"(text-anchor="end")");
    paragraph(1, "a dot is a knee, × failed, and a blank was not measured", R"(opacity=".75")");
  }

  void draw_heat_row(const HeatRow& row, const Axis& across, const HeatScale& scale, double height,
                     bool has_tooltips) {
    const auto x = [&](double place) { return std::lerp(layout_.left, layout_.right, place); };
    const auto shade = [&](std::size_t i) {
      return row.cells[i].value ? scale.shade_of(*row.cells[i].value) : -1;
    };
    const std::vector<Interval> spans = cell_spans(row, across);
    for (std::size_t i = 0; i < spans.size(); ++i) {
      const HeatCell& cell = row.cells[i];
      if (!cell.value) continue;
      const double left = x(spans[i].low);
      while (!has_tooltips && i + 1 < spans.size() && shade(i + 1) == shade(i)) ++i;
      box(left, x(spans[i].high), bottom_, height, heat_colour(shade(i)),
          has_tooltips ? fmt::format("{}, {:.0f}: {:.4g}", row.label, cell.x, *cell.value) : "");
    }
    const double middle = bottom_ + height / 2;
    for (const HeatCell& cell : row.cells) {
      if (!cell.failed) continue;
      text(x(across.place(cell.x)), middle + 4, "×",
           fmt::format(R"(text-anchor="middle" fill="{}")", kSvgMarkColour));
    }
    for (const double knee : row.knees) {
      body_ += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="#fff" stroke="#000">)"
          "<title>{}: knee at {:.0f}</title></circle>\n",
          x(across.place(knee)), middle, std::min(3.0, height / 2), escape_markup(row.label), knee);
    }
  }

  void draw_heat(const Plot& plot, const Axis& across) {
    constexpr double kThinnestRow = 2;
    constexpr double kLabelHeight = 12;
    const std::vector<HeatRow>& rows = plot.heat.rows;
    const HeatScale scale(plot.heat, plot.y_scale, kSvgShades);
    paragraph(1.4, plot.heat.label, R"(font-weight="600")");
    draw_heat_legend(scale);
    const double width = kSvgCharacter * static_cast<double>(plot.heat.rows_label.size());
    text(std::max(2.0, layout_.left - 4 - width), next_line(), plot.heat.rows_label);
    next_line(0.3);
    const double height =
        std::clamp(std::floor(2 * layout_.tall_panel / static_cast<double>(rows.size())),
                   kThinnestRow, 1.5 * kSvgTextLine);
    std::size_t cells = 0;
    for (const HeatRow& row : rows) cells += row.cells.size();
    std::string_view group;
    double labelled = 0;
    for (const HeatRow& row : rows) {
      if (row.group != group) text(layout_.left, next_line(1.2) - 5, row.group);
      group = row.group;
      if (bottom_ - labelled >= kLabelHeight) {
        labelled = bottom_;
        text(layout_.left - 4, bottom_ + height / 2 + 4,
             margin_label(row.label, layout_.margin_characters), R"(text-anchor="end")");
      }
      draw_heat_row(row, across, scale, height, cells <= kMostTooltips);
      bottom_ += height;
    }
    draw_axis(plot, across);
  }

  // Each bar is under its label, so that a long name needs no room beside it.
  void draw_bars(const Plot& plot) {
    constexpr double kBarHeight = 12;
    paragraph(1.4, plot.x_label, R"(font-weight="600")");
    const std::vector<double> lengths = bar_lengths(plot.bars);
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      paragraph(1.2, fmt::format("{}: {}", plot.bars[i].label, plot.bars[i].figure), "");
      body_ += fmt::format(
          "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{}\" fill=\"{}\"/>\n",
          layout_.text_left, next_line() - kBarHeight,
          lengths[i] * (layout_.right - layout_.text_left), kBarHeight,
          kSvgColours[i % kSvgColours.size()]);
    }
    next_line();
  }

  void draw_legend(const PlotPanel& panel) {
    double x = layout_.right;
    for (std::size_t i = 0; i < panel.lines.size(); ++i) {
      const std::string& label = panel.lines[i].label;
      if (label.empty()) continue;
      const double width = 2 * kSvgSwatch + kSvgCharacter * static_cast<double>(label.size());
      if (x + width > layout_.right) {
        x = layout_.left;
        next_line();
      }
      segment(x, bottom_ - 4, x + kSvgSwatch, bottom_ - 4, stroke_of_line(i));
      text(x + kSvgSwatch + 6, bottom_, label);
      x += width;
    }
  }

  void draw_grid(const Frame& frame) {
    constexpr std::string_view kFaint = R"(stroke="currentColor" opacity=".14")";
    for (const Tick& tick : frame.up.ticks()) {
      segment(layout_.left, frame.y(tick.value), layout_.right, frame.y(tick.value), kFaint);
      text(layout_.left - 8, frame.y(tick.value) + 4, tick.label, R"(text-anchor="end")");
    }
    for (const Tick& tick : frame.across.ticks()) {
      segment(frame.x(tick.value), frame.top, frame.x(tick.value), frame.bottom, kFaint);
    }
    segment(layout_.left, frame.bottom, layout_.right, frame.bottom,
            R"(stroke="currentColor" opacity=".5")");
  }

  void draw_marks(const Frame& frame, const std::vector<PlotMark>& marks, bool labelled) {
    const std::string colour = fmt::format("fill=\"{}\"", kSvgMarkColour);
    double baseline = frame.top;
    for (const PlotMark& mark : marks) {
      const double x = frame.x(mark.x);
      if (mark.kind == PlotMark::Kind::Failure) {
        body_ += fmt::format(
            "<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"middle\" {}><title>{}</title>×</text>\n",
            x, frame.bottom - 3, colour, escape_markup(mark.label));
        continue;
      }
      body_ +=
          fmt::format("<path d=\"M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z\" {} opacity=\".13\"/>\n",
                      frame.x(mark.span.low), frame.top, frame.x(mark.span.high), frame.bottom,
                      frame.x(mark.span.low), colour);
      segment(x, frame.top, x, frame.bottom,
              fmt::format(R"(stroke="{}" stroke-dasharray="4 3")", kSvgMarkColour));
      baseline += kSvgTextLine;
      if (!labelled || baseline > frame.bottom) continue;
      // Put the label left of the knee if it fits, since a rising curve leaves that side empty.
      const bool fits = x - layout_.left > kSvgCharacter * static_cast<double>(mark.label.size());
      text(fits ? x - 6 : x + 6, baseline, mark.label,
           colour + (fits ? R"( text-anchor="end")" : ""));
    }
  }

  void draw_line(const Frame& frame, const PlotLine& line, std::size_t index) {
    const std::string_view colour = kSvgColours[index % kSvgColours.size()];
    std::string path;
    std::string band;
    for (const PlotPoint& point : line.points) {
      path += frame.point(point.x, point.y);
      band += frame.point(point.x, point.spread.high);
    }
    for (auto point = line.points.rbegin(); point != line.points.rend(); ++point) {
      band += frame.point(point->x, point->spread.low);
    }
    body_ += fmt::format("<polygon points=\"{}\" fill=\"{}\" opacity=\".2\"/>\n", band, colour);
    body_ += fmt::format("<polyline points=\"{}\" {} stroke-linejoin=\"round\"/>\n", path,
                         stroke_of_line(index));
    if (line.points.size() > kMostDots) return;
    for (const PlotPoint& point : line.points) {
      body_ += fmt::format(
          "<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"2.4\" fill=\"{}\">"
          "<title>{:.0f}: {:.4g}</title></circle>\n",
          frame.x(point.x), frame.y(point.y), colour, point.x, point.y);
    }
  }

  SvgLayout layout_;
  std::string body_;
  double bottom_ = 0;  // of what is drawn so far
};

std::string draw_svg(std::span<const Plot> plots, const SvgLayout& layout) {
  SvgPage page(layout);
  std::string titles;
  for (const Plot& plot : plots) {
    page.draw(plot);
    titles += (titles.empty() ? "" : ", ") + plot.title;
  }
  return page.svg("Plot of " + titles);
}

}  // namespace

std::string plot_svg(std::span<const Plot> plots) { return draw_svg(plots, kWideSvg); }

std::string plot_svg(const Plot& plot) { return plot_svg(std::span(&plot, 1)); }

std::string narrow_plot_svg(const Plot& plot) { return draw_svg(std::span(&plot, 1), kNarrowSvg); }

}  // namespace m1pmu
