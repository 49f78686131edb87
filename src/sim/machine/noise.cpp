#include "sim/machine/noise.h"

#include <algorithm>
#include <cmath>

namespace m1pmu {
namespace {

constexpr double kOutlierSize = 0.05;  // what "over 5% off" means
constexpr double kRunsInTable = 10;
// The chance for each sample, such that 1% of tables of ten runs exceed Scatter::range.
constexpr double kBeyondRange = 0.01 / kRunsInTable;

constexpr double kSpikeChance = 0.0005;
constexpr double kLeastSpike = 1000;
constexpr double kGreatestSpike = 10'000;
constexpr double kFirstRunSlowdown = 1;  // a first run takes up to this fraction longer
constexpr double kDriftChance = 0.005;   // the chance in each run that the speed changes
constexpr double kDriftSize = 0.01;

}  // namespace

// How one class of event scatters in applecpu's readings, which are tables of ten runs.
struct Noise::Scatter {
  double all_equal;  // the share of tables whose runs agree exactly
  double range;      // a table's range over its value, at the 99th percentile
  double outliers;   // the share of samples that are over 5% off
  double worst;      // the largest error, as a multiple of the count
  bool follows_time = false;
  bool spikes = true;
  double chance_of_error = 1 - std::pow(all_equal, 1 / kRunsInTable);

  // The relative size of an outlier, from a Pareto distribution that is fitted to both `outliers`
  // and `range`.
  double outlier(double uniform) const {
    const double shape = range > kOutlierSize
                             ? std::log(outliers / kBeyondRange) / std::log(range / kOutlierSize)
                             : 1;
    return std::min(worst, kOutlierSize * std::pow(1 - uniform, -1 / shape));
  }
};

Noise::Noise(double level, CoreType core, std::uint64_t seed)
    : level_(level), core_(core), random_(seed) {}

const Noise::Scatter& Noise::scatter_of(Activity activity) const {
  static const Scatter kRetire{0.93, 0.001, 0, 0, false, false};
  static const Scatter kMapAndIssue{0.91, 0.12, 0.0018, 1};
  static const Scatter kLoadStore{0.29, 0.048, 0.00009, 1};
  static const Scatter kFrontEnd{0.004, 0.15, 0.022, 6};
  static const Scatter kPerformanceCycles{0.77, 0.06, 0.0026, 6, true};
  static const Scatter kEfficiencyCycles{0.71, 0.92, 0.014, 71, true};

  using enum Activity;
  const auto within = [activity](Activity first, Activity last) {
    return activity >= first && activity <= last;
  };
  if (within(RetiredUop, RetiredConditionUse)) return kRetire;
  if (within(RetiredLoadMiss, OrderViolation) || within(LoadUnitUop, DataTableWalk)) {
    return kLoadStore;
  }
  if (within(Mispredict, InstructionTableWalk) || activity == MapBubbleCycle) return kFrontEnd;
  if (within(DecodedUop, SchedulerEmptyCycle)) return kMapAndIssue;
  return core_ == CoreType::Performance ? kPerformanceCycles : kEfficiencyCycles;
}

bool Noise::happens(double chance) { return random_.fraction() < chance * level_; }

double Noise::relative_error(const Scatter& scatter) {
  if (happens(scatter.outliers)) return scatter.outlier(random_.fraction());
  if (!happens(scatter.chance_of_error - scatter.outliers)) return 0;
  // Jitter goes either way, and is mostly far smaller than its range.
  const double either_way = 2 * random_.fraction() - 1;
  return std::min(scatter.range, kOutlierSize) * either_way * either_way * either_way;
}

void Noise::start_run(bool first) {
  if (happens(kDriftChance)) drift_ = kDriftSize * random_.fraction();
  slowdown_ = drift_ + (first ? kFirstRunSlowdown * random_.fraction() : 0);
}

void Noise::add_to(ActivityCounts& counts) {
  if (level_ == 0) return;
  for (std::size_t index = 0; index < kActivityCount; ++index) {
    const auto activity = static_cast<Activity>(index);
    if (activity == Activity::MemoryFault) continue;  // no reading shows its scatter
    const Scatter& scatter = scatter_of(activity);
    const auto exact = static_cast<double>(counts[activity]);
    const double relative = relative_error(scatter) + (scatter.follows_time ? slowdown_ : 0);
    // An error that happens moves the count by at least one.
    double error = std::copysign(std::ceil(std::abs(exact * relative * level_)), relative);
    if (scatter.spikes && happens(kSpikeChance)) {
      error += kLeastSpike * std::pow(kGreatestSpike / kLeastSpike, random_.fraction());
    }
    counts[activity] = static_cast<std::uint64_t>(std::max(0.0, exact + error));
  }
}

}  // namespace m1pmu
