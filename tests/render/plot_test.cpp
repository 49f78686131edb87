#include "render/plot/plot.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "render/plot/axis.h"
#include "render/plot/heat.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Plot plot_through(const std::vector<std::pair<double, double>>& points) {
  PlotLine line;
  for (const auto& [x, y] : points) line.points.push_back({x, y, {y, y}});
  return {.title = "title", .x_label = "N", .panels = {{"count", {line}}}};
}

std::vector<std::string> tick_labels(const Axis& axis) {
  std::vector<std::string> labels;
  for (const Tick& tick : axis.ticks()) labels.push_back(tick.label);
  return labels;
}

TEST(Axis, ALinearOneRunsFromZeroToARoundNumber) {
  const Axis axis = Axis::vertical(plot_through({{1, 0.4}, {2, 0.93}}).panels[0], Scale::Linear, 6);
  EXPECT_THAT(tick_labels(axis), ElementsAre("0", "0.2", "0.4", "0.6", "0.8", "1"));
  EXPECT_DOUBLE_EQ(axis.place(0.5), 0.5);
}

TEST(Axis, ALogOneSpacesDecadesEvenlyAndShowsZero) {
  const Axis axis =
      Axis::vertical(plot_through({{1, 0}, {2, 3}, {3, 700}}).panels[0], Scale::Log, 6);
  EXPECT_THAT(tick_labels(axis), ElementsAre("0", "1", "10", "100", "1000"));
  EXPECT_NEAR(axis.place(10) - axis.place(1), axis.place(1000) - axis.place(100), 1e-9);
  EXPECT_GT(axis.place(1), axis.place(0));
}

TEST(Axis, SizesAreLabelledInPowersOfTwo) {
  Plot plot = plot_through({{200'000, 0}, {3'000'000, 1}});
  plot.x_scale = Scale::Log;
  EXPECT_THAT(tick_labels(Axis::horizontal(plot, 7)), ElementsAre("256Ki", "512Ki", "1Mi", "2Mi"));
}

TEST(Plot, InTheTerminalAStepGoesFromBottomLeftToTopRight) {
  Plot plot = plot_through({{0, 0}, {50, 0}, {51, 6}, {100, 6}});
  plot.marks = {{PlotMark::Kind::Knee, 50, {50, 51}}, {PlotMark::Kind::Failure, 100}};
  const std::string text = plot_text(plot);
  const std::vector<std::string_view> lines = split(text, '\n');
  EXPECT_THAT(std::string(lines.at(1)), testing::ContainsRegex("6 ┤ +\\*(·)+\\*$"));
  EXPECT_THAT(std::string(lines.at(7)), testing::ContainsRegex("3 ┤ +┆$"));
  EXPECT_THAT(std::string(lines.at(13)), testing::ContainsRegex("0 ┤\\*(·)+\\*$"));
  EXPECT_THAT(std::string(lines.at(14)), testing::EndsWith("─!"));
}

std::string repeated(std::string_view glyph, int times) {
  std::string text;
  while (times-- > 0) text += glyph;
  return text;
}

TEST(Plot, AHeatMapGivesEachRowItsOwnCellsAndNoShadeToWhatHasNoValue) {
  Plot plot{.x_label = "N"};
  plot.heat = {"count",
               "A",
               {{"", "1", {{0, 0.0}, {9, 0.0}, {10, 8.0}, {67, 8.0}}, {9}},
                {"", "2", {{0, 0.0}, {21, {}, true}, {42, {}}, {67, 4.0}}},
                {"", "134217728", {{0, 8.0}, {30, 8.0}}}}};
  const std::string text = plot_text(plot);
  EXPECT_THAT(text, HasSubstr("1 ┤" + repeated("▁", 10) + repeated("█", 58) + '\n'));
  EXPECT_THAT(text, HasSubstr("2 ┤" + repeated("▁", 11) + repeated("!", 21) + repeated("?", 23) +
                              repeated("▅", 13) + '\n'));
  EXPECT_THAT(text, HasSubstr("   128Mi ┤" + repeated("█", 31) + '\n'));
  for (const char* key : {"▁ under 1 ", "▅ from 4 ", "█ from 7\n", "! failed", "? not measured"})
    EXPECT_THAT(text, HasSubstr(key));
  const std::string svg = plot_svg(plot);
  for (const char* part : {"2, 0: 0<", "2, 67: 4<", "1: knee at 9<", ">×<"})
    EXPECT_THAT(svg, HasSubstr(part));
  EXPECT_THAT(svg, Not(testing::ContainsRegex("2, (21|42):")));
}

TEST(Plot, AHeatMapIsNeitherStretchedByNoiseNorFlattenedByASpike) {
  const auto shades = [](double step, double spike) {
    PlotHeat heat{.rows = {{}}};
    for (int i = 0; i < 200; ++i) heat.rows[0].cells.push_back({1.0 * i, i < 100 ? 4 : 4 + step});
    heat.rows[0].cells.back().value = spike;
    return HeatScale(heat, Scale::Linear, 8).shade_of(4 + step);
  };
  EXPECT_EQ(shades(0.02, 4), 0);
  EXPECT_EQ(shades(4, 4), 7);
  EXPECT_EQ(shades(4, 4000), 4);
}

TEST(Plot, NoDataIsTooOddToDraw) {
  const std::vector<Plot> plots = {
      plot_through({}),
      plot_through({{5, 0}}),
      plot_through({{1, 7}, {2, 7}}),
      plot_through({{-9, 0}, {0, 1e-9}, {9e18, 1e18}}),
      plot_through({{9e18, 1}, {9e18 + 1024, 10}}),
  };
  for (Plot plot : plots) {
    plot.heat.rows.emplace_back();
    for (const PlotPoint& point : plot.panels[0].lines[0].points)
      plot.heat.rows[0].cells.push_back({point.x, point.y});
    for (const Scale scale : {Scale::Linear, Scale::Log}) {
      plot.x_scale = plot.y_scale = scale;
      for (const std::string& drawn : {plot_text(plot), plot_svg(plot)}) {
        EXPECT_THAT(drawn, HasSubstr("count"));
        EXPECT_THAT(drawn, Not(testing::ContainsRegex("nan|inf")));
      }
    }
  }
}

TEST(Plot, UsersTextStaysText) {
  const std::string hostile = "\"><script>&\x1b[2J";
  Plot plot = plot_through({{1, 1}, {2, 2}});
  plot.title = plot.caption = plot.x_label = hostile;
  plot.panels[0].label = plot.panels[0].lines[0].label = hostile;
  plot.heat = {hostile, hostile, {{hostile, hostile, {{1, 1.0}}, {1}}}};
  plot.marks = {{PlotMark::Kind::Knee, 1, {1, 2}, hostile},
                {PlotMark::Kind::Failure, 2, {}, hostile}};
  EXPECT_THAT(plot_svg(plot), HasSubstr("&quot;&gt;&lt;script&gt;&amp;"));
  EXPECT_THAT(plot_svg(plot), Not(testing::ContainsRegex("<script|\x1b")));
  EXPECT_THAT(plot_text(plot), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace m1pmu
