#include "analysis/gates/limits.h"

#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "chip/metrics.h"

namespace m1pmu {
namespace {

// Code that is ten thousand times as slow meets a timeout first.
constexpr double kUnreachablePercent = 1e6;

[[noreturn]] void refuse_limit(const std::string& message) {
  throw Error(ErrorKind::Usage, "--fail-above: " + message);
}

// A bare 0.05 could mean 5% or 0.05%, so only whole numbers may leave out the percent sign.
double parse_rise(std::string_view given) {
  const std::string_view number =
      trim(given.substr(0, given.size() - (given.ends_with('%') ? 1 : 0)));
  const std::optional<double> percent = parse_real(number);
  if (!percent || *percent < 0 || (!given.ends_with('%') && !parse_unsigned(number))) {
    refuse_limit(quote(given) +
                 " is not a percentage such as 5% or 2.5%; write NAME=5% for a count");
  }
  if (*percent >= kUnreachablePercent) {
    refuse_limit(fmt::format("a limit of {} could never fail; give one under {:.0f}%", quote(given),
                             kUnreachablePercent));
  }
  return std::abs(*percent) / 100;
}

}  // namespace

std::vector<GateLimit> parse_gate_limits(std::string_view list, std::string_view bare_name) {
  std::vector<GateLimit> limits;
  for (const std::string_view item : split(list, ',')) {
    // Split at the last '=', because a name in perf's syntax, such as pmu/event=0x8c/, has one too.
    const std::size_t equals = item.rfind('=');
    const bool is_bare = equals == std::string_view::npos;
    const std::string_view name = is_bare ? bare_name : trim(item.substr(0, equals));
    if (name.empty()) refuse_limit(quote(item) + " has no name; write it as in cycles=2%");
    limits.push_back({std::string(name), parse_rise(trim(item.substr(is_bare ? 0 : equals + 1)))});
  }
  return limits;
}

bool resolve_metric_limit(GateLimit& limit, const EventTable& table) {
  if (!names_metric(table, limit.name)) return false;
  limit.name = to_lower(limit.name);
  const std::vector<MetricDefinition> metrics = metrics_named(table, limit.name);
  if (metrics.empty()) {
    refuse_limit(fmt::format("no formula for {} is known here; gate on cycles", quote(limit.name)));
  }
  if (metrics.front().name != limit.name) {
    refuse_limit(fmt::format("{} is a group; name a metric of it, such as {}", quote(limit.name),
                             metrics.back().name));
  }
  if (limit.name == "ipc" || limit.name == "useful") {
    refuse_limit(
        fmt::format("{} falls when code gets slower, so a limit on its rise could never "
                    "fail for that; gate on cycles",
                    limit.name));
  }
  limit.is_fraction = metrics.front().fraction;
  return true;
}

void refuse_repeated_limits(const std::vector<GateLimit>& limits) {
  std::set<std::string> names;
  for (const GateLimit& limit : limits) {
    if (!names.insert(limit.name).second) refuse_limit(limit.name + " has two limits; keep one");
  }
}

bool is_out_of_reach(const GateLimit& limit, double before) {
  return limit.is_fraction && before * (1 + limit.rise) >= 1;
}

}  // namespace m1pmu
