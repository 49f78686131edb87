#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/axis.h"
#include "render/markup.h"
#include "render/plot.h"

namespace m1pmu {
namespace {

// In pixels.
constexpr double kSvgWidth = 800;
constexpr double kSvgLeft = 64;
constexpr double kSvgRight = kSvgWidth - 28;
constexpr double kSvgTallPanel = 240;
constexpr double kSvgShortPanel = 130;
constexpr double kSvgTextLine = 18;
constexpr double kSvgCharacter = 8.2;  // a generous width of one, to lay out a legend
constexpr double kSvgSwatch = 24;

constexpr int kSvgTicksAcross = 10;
constexpr int kSvgTicksUp = 6;
constexpr std::size_t kMostDots = 100;

// Each has a contrast of 3:1 or more against both white and black.
constexpr std::array<std::string_view, 7> kSvgColours{"#2f7ed8", "#d9690f", "#259a58", "#a061d6",
                                                      "#17989e", "#a68300", "#d1559c"};
// So that colour is never the only difference between two lines.
constexpr std::array<std::string_view, 4> kSvgDashes{"none", "7 3", "2 3", "9 3 2 3"};
constexpr std::string_view kSvgMarkColour = "#dd4455";

std::string stroke_of_line(std::size_t index) {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="1.8" stroke-dasharray="{}")",
                     kSvgColours[index % kSvgColours.size()],
                     kSvgDashes[index % kSvgDashes.size()]);
}

// Draws plots from the top down.
class SvgPage {
 public:
  void draw(const Plot& plot) {
    text(kSvgLeft, next_line(1.5), plot.title, R"(font-size="16" font-weight="600")");
    text(kSvgLeft, next_line(), plot.caption, R"(opacity=".75")");
    const Axis across = Axis::horizontal(plot, kSvgTicksAcross);
    for (const PlotPanel& panel : plot.panels) {
      const bool first = &panel == &plot.panels.front();
      text(kSvgLeft, next_line(1.4), panel.label, R"(font-weight="600")");
      draw_legend(panel);
      const double top = next_line(0.5);
      bottom_ += first ? kSvgTallPanel : kSvgShortPanel;
      const Frame frame{across, Axis::vertical(panel, plot.y_scale, kSvgTicksUp), top, bottom_};
      draw_grid(frame);
      draw_marks(frame, plot.marks, first);
      for (std::size_t i = 0; i < panel.lines.size(); ++i) draw_line(frame, panel.lines[i], i);
    }
    const double baseline = next_line();
    for (const Tick& tick : across.ticks()) {
      text(x_of(across, tick.value), baseline, tick.label, R"(text-anchor="middle")");
    }
    text((kSvgLeft + kSvgRight) / 2, next_line(), plot.x_label, R"(text-anchor="middle")");
    next_line();
  }

  std::string svg(std::string_view description) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1:.0f}" width="{0}" )"
        R"(height="{1:.0f}" role="img" aria-label="{2}" fill="currentColor" )"
        R"(font-family="system-ui, sans-serif" font-size="12" style="color-scheme: light dark">)"
        "\n{3}</svg>\n",
        kSvgWidth, bottom_, escape_markup(description), body_);
  }

 private:
  static double x_of(const Axis& across, double value) {
    return std::lerp(kSvgLeft, kSvgRight, across.place(value));
  }

  struct Frame {
    Axis across;
    Axis up;
    double top;
    double bottom;

    double x(double value) const { return x_of(across, value); }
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

  void segment(double x1, double y1, double x2, double y2, std::string_view attributes) {
    body_ +=
        fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, attributes);
  }

  void draw_legend(const PlotPanel& panel) {
    double x = kSvgRight;
    for (std::size_t i = 0; i < panel.lines.size(); ++i) {
      const std::string& label = panel.lines[i].label;
      if (label.empty()) continue;
      const double width = 2 * kSvgSwatch + kSvgCharacter * static_cast<double>(label.size());
      if (x + width > kSvgRight) {
        x = kSvgLeft;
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
      segment(kSvgLeft, frame.y(tick.value), kSvgRight, frame.y(tick.value), kFaint);
      text(kSvgLeft - 8, frame.y(tick.value) + 4, tick.label, R"(text-anchor="end")");
    }
    for (const Tick& tick : frame.across.ticks()) {
      segment(frame.x(tick.value), frame.top, frame.x(tick.value), frame.bottom, kFaint);
    }
    segment(kSvgLeft, frame.bottom, kSvgRight, frame.bottom,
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
      // A rising curve leaves room on the left.
      const bool fits = x - kSvgLeft > kSvgCharacter * static_cast<double>(mark.label.size());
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

  std::string body_;
  double bottom_ = 0;  // of what is drawn so far
};

}  // namespace

std::string plot_svg(std::span<const Plot> plots) {
  SvgPage page;
  std::string titles;
  for (const Plot& plot : plots) {
    page.draw(plot);
    titles += (titles.empty() ? "" : ", ") + plot.title;
  }
  return page.svg("Plot of " + titles);
}

std::string plot_svg(const Plot& plot) { return plot_svg(std::span(&plot, 1)); }

}  // namespace m1pmu
