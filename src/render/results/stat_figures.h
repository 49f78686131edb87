#pragma once

#include <string>

#include "analysis/programs/stat.h"
#include "render/format/table.h"

// What the text and the Markdown of `stat` share.

namespace m1pmu {

// Of the figures that are written unscaled, for scripts.
std::string_view metric_unit_name(MetricUnit unit);

// Writes all the figures of a row in the unit that suits its mean.
class RowScale {
 public:
  RowScale(MetricUnit unit, double typical);
  std::string operator()(double value) const;

 private:
  double size_;
  const char* suffix_;
  int decimals_;
};

// "+3.1% (+1.0% … +5.2%)", for a metric that has a delta.
std::string stat_change_text(const MetricSummary& metric, const RowScale& scale);
// The same and whether it is significant, or else why there is none.
std::string stat_delta_text(const MetricSummary& metric, const RowScale& scale);
std::string_view reference_title(const StatSummary& summary);
std::string describe_setting(const StatSetting& setting);
// "ls -l (20 runs)"
std::string describe_command(const StatSummary& summary, const CommandSummary& command);
Table stat_command_table(const StatSummary& summary, const CommandSummary& command);

}  // namespace m1pmu
