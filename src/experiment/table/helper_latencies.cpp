#include "experiment/table/helper_latencies.h"

#include <algorithm>
#include <cmath>

#include "analysis/rates/rate.h"

namespace m1pmu {

double HelperLatencies::chain_cycles(const std::vector<std::string>& chain,
                                     std::vector<Measurement>& evidence) {
  const std::lock_guard lock(mutex_);
  auto found = chains_.find(chain);
  if (found == chains_.end()) {
    // No form's entry counts these runs, since which form comes first depends on the threads.
    Entry scratch;
    std::vector<Event> no_events;
    Measurement measurement = runner_.count(
        {.purpose = {.role = TestRole::HelperLatency}, .body = chain}, no_events, scratch);
    const std::optional<Rate> rate =
        rate_of(measurement.counts.cycles, scratch.harness.cycles, measurement.repetitions);
    if (!rate) throw Error(ErrorKind::Refused, "no cycles were counted; run 'm1pmu doctor'");
    found =
        chains_.emplace(chain, TimedChain{std::move(measurement), std::round(rate->value)}).first;
  }
  const Measurement& measurement = found->second.measurement;
  if (std::find(evidence.begin(), evidence.end(), measurement) == evidence.end()) {
    evidence.push_back(measurement);
  }
  return found->second.cycles;
}

std::optional<double> HelperLatencies::latency_of(Helper helper,
                                                  std::vector<Measurement>& evidence) {
  if (helper == Helper::IntegerLogic) return chain_cycles({"eor x0, x0, x1"}, evidence);
  if (helper == Helper::VectorLogic) return chain_cycles({"eor v0.16b, v0.16b, v1.16b"}, evidence);

  // A way to or from the flags can be timed only with the way back. But a select can be chained
  // through its register, and a conditional compare through the flags. If those two add up to the
  // round trip, they say how it is shared.
  const bool integer = helper == Helper::FlagsToInteger || helper == Helper::IntegerToFlags;
  const double select =
      chain_cycles({integer ? "csel x0, x0, x1, cc" : "fcsel d0, d0, d1, eq"}, evidence);
  const double compare =
      chain_cycles({integer ? "ccmp x0, #0, #0, cc" : "fccmp d0, d1, #0, eq"}, evidence);
  const double both = chain_cycles(
      {integer ? "tst x0, #1" : "fcmp d0, d1", integer ? "cset x0, cc" : "fcsel d0, d2, d2, eq"},
      evidence);
  if (both != select + compare) return std::nullopt;
  return helper == Helper::FlagsToInteger || helper == Helper::FlagsToVector ? select : compare;
}

}  // namespace m1pmu
