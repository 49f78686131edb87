#include "render/results/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::string_view kScatterExcuse =
    ". Scatter or drift can explain that, so it does not fail";
constexpr std::string_view kMoveExcuse =
    ". Its own code is the same, and a move within its file can explain that, so it does not fail";

// Six significant digits, because a limit of 0% can fail on a very small difference, which must be
// visible.
std::string gated_figure(const GateCheck& check, std::optional<double> value) {
  if (!value) return "none";
  if (check.limit.is_fraction) return fmt::format("{:.2f}%", 100 * *value);
  constexpr double kSixDigits = 1e5;
  return *value >= kSixDigits ? fmt::format("{:.0f}", *value) : fmt::format("{:.6g}", *value);
}

std::string signed_percent(double share) {
  const double percent = 100 * share;
  if (percent == 0) return "0%";
  const int decimals =
      std::clamp(1 - static_cast<int>(std::floor(std::log10(std::abs(percent)))), 1, 8);
  return fmt::format("{:+.{}f}%", percent, decimals);
}

std::optional<Interval> relative_rise(const GateCheck& check) {
  if (!check.rise || !(check.before > 0)) return std::nullopt;
  return Interval{std::max(-1.0, check.rise->low / *check.before),
                  check.rise->high / *check.before};
}

std::string gated_change(const GateCheck& check) {
  if (!check.before || !check.after) return {};
  const std::optional<double> change = check.change();
  std::string text = change ? signed_percent(*change) : "up from 0";
  if (const std::optional<Interval> rise = relative_rise(check); rise && rise->width() > 0) {
    text += fmt::format(" ({} … {})", signed_percent(rise->low), signed_percent(rise->high));
  }
  return text;
}

}  // namespace

Table gate_table(const std::vector<CheckedResult>& results) {
  const bool has_limits = std::ranges::any_of(
      results, [](const CheckedResult& one) { return worst_verdict(one.checks).has_value(); });
  std::vector<Column> columns = {
      {"name"}, {"count"}, {"before", Align::Right}, {"now", Align::Right}, {"change"}};
  if (has_limits) columns.insert(columns.end(), {{"limit", Align::Right}, {"gate"}});
  Table table(columns);
  for (const auto& [name, checks] : results) {
    if (checks.empty()) table.add({name, "", "", "", "not compared"});
    for (const GateCheck& check : checks) {
      table.add({name, check.limit.name, gated_figure(check, check.before),
                 gated_figure(check, check.after), gated_change(check),
                 fmt::format("{:g}%", 100 * check.limit.rise),
                 std::string(check.verdict ? to_string(*check.verdict) : "")});
    }
  }
  return table;
}

std::vector<GateRemark> gate_remarks(const CheckedResult& result, std::string_view reference) {
  std::vector<GateRemark> remarks;
  for (const GateCheck& check : result.checks) {
    if (check.verdict.value_or(GateVerdict::Pass) == GateVerdict::Pass) continue;
    const std::string subject = fmt::format("{} of {}", check.limit.name, quote(result.name));
    const bool fails = check.verdict == GateVerdict::Fail;
    remarks.push_back(
        {*check.verdict,
         check.verdict == GateVerdict::Error
             ? fmt::format("{} cannot be compared with {}: {}", subject, reference, check.trouble)
             : fmt::format("{} {} over {:g}% above {}: {} against {}, {}{}", subject,
                           fails ? "is" : "may be", 100 * check.limit.rise, reference,
                           gated_figure(check, check.after), gated_figure(check, check.before),
                           gated_change(check),
                           fails        ? ""
                           : check.rise ? kScatterExcuse
                                        : kMoveExcuse)});
  }
  return remarks;
}

Row gate_check_row(const GateCheck& check) {
  const std::optional<Interval> rise = relative_rise(check);
  return {{"name", check.limit.name},
          {"before", check.before},
          {"value", check.after},
          {"change", check.change()},
          {"interval", rise ? Cell(std::vector{rise->low, rise->high}) : Cell()},
          {"limit", check.verdict ? Cell(check.limit.rise) : Cell()},
          {"gate", check.verdict ? Cell(to_string(*check.verdict)) : Cell()}};
}

}  // namespace m1pmu
