#include "experiment/table/helper_latencies.h"

#include <algorithm>
#include <cmath>

#include "analysis/rates/rate.h"

namespace m1pmu {
namespace {

// The instructions that pass a dependency between x0, d0 and the flags.
constexpr const char* kIntegerToFlags = "tst x0, #1";
constexpr const char* kFlagsToInteger = "cset x0, cc";
constexpr const char* kVectorToFlags = "fcmp d0, d1";
constexpr const char* kFlagsToVector = "fcsel d0, d2, d2, eq";
constexpr const char* kIntegerToVector = "fmov d0, x0";
constexpr const char* kVectorToInteger = "fmov x0, d0";

}  // namespace

double HelperLatencies::chain_cycles(const std::vector<std::string>& chain,
                                     std::vector<Measurement>& evidence) {
  const std::lock_guard lock(mutex_);
  auto found = chains_.find(chain);
  if (found == chains_.end()) {
    // These runs go into no form's tally, since which form needs them first depends on the threads'
    // timing.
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

// The latencies from a register to the flags and back. Directly, only their round trip can be
// timed. But a select can be chained through its register alone, and a conditional compare through
// the flags alone. If those two latencies add up to the round trip, they are taken for its two
// halves.
std::optional<HelperLatencies::FlagPaths> HelperLatencies::flag_paths(
    RegisterFile file, std::vector<Measurement>& evidence) {
  const bool integer = file == RegisterFile::Integer;
  const double select =
      chain_cycles({integer ? "csel x0, x0, x1, cc" : "fcsel d0, d0, d1, eq"}, evidence);
  const double compare =
      chain_cycles({integer ? "ccmp x0, #0, #0, cc" : "fccmp d0, d1, #0, eq"}, evidence);
  const double both = chain_cycles(
      {integer ? kIntegerToFlags : kVectorToFlags, integer ? kFlagsToInteger : kFlagsToVector},
      evidence);
  if (both != select + compare) return std::nullopt;
  return FlagPaths{.to_flags = compare, .from_flags = select};
}

// The latency of a move into `file` from the other register file. The chain is closed through the
// flags, whose latencies are known. But a core may take extra time to pass flags from one unit to
// the other, and that would be charged to the move. So the two moves' latencies are accepted only
// if they add up to their own round trip.
std::optional<double> HelperLatencies::move_into(RegisterFile file,
                                                 std::vector<Measurement>& evidence) {
  const std::optional<FlagPaths> integer = flag_paths(RegisterFile::Integer, evidence);
  if (!integer) return std::nullopt;
  const std::optional<FlagPaths> vector = flag_paths(RegisterFile::Vector, evidence);
  if (!vector) return std::nullopt;
  const double to_integer =
      chain_cycles({kVectorToInteger, kIntegerToFlags, kFlagsToVector}, evidence) -
      integer->to_flags - vector->from_flags;
  const double to_vector =
      chain_cycles({kIntegerToVector, kVectorToFlags, kFlagsToInteger}, evidence) -
      vector->to_flags - integer->from_flags;
  const double both = chain_cycles({kVectorToInteger, kIntegerToVector}, evidence);
  if (both != to_integer + to_vector) return std::nullopt;
  return file == RegisterFile::Integer ? to_integer : to_vector;
}

std::optional<double> HelperLatencies::latency_of(Helper helper,
                                                  std::vector<Measurement>& evidence) {
  const auto flag_path = [&](RegisterFile file, double FlagPaths::*way) {
    const std::optional<FlagPaths> paths = flag_paths(file, evidence);
    return paths ? std::optional(*paths.*way) : std::nullopt;
  };
  switch (helper) {
    case Helper::IntegerLogic:
      return chain_cycles({"eor x0, x0, x1"}, evidence);
    case Helper::VectorLogic:
      return chain_cycles({"eor v0.16b, v0.16b, v1.16b"}, evidence);
    case Helper::PointerSign:
      return chain_cycles({"pacdza x0"}, evidence);
    case Helper::FlagsToInteger:
      return flag_path(RegisterFile::Integer, &FlagPaths::from_flags);
    case Helper::IntegerToFlags:
      return flag_path(RegisterFile::Integer, &FlagPaths::to_flags);
    case Helper::FlagsToVector:
      return flag_path(RegisterFile::Vector, &FlagPaths::from_flags);
    case Helper::VectorToFlags:
      return flag_path(RegisterFile::Vector, &FlagPaths::to_flags);
    case Helper::IntegerToVector:
      return move_into(RegisterFile::Vector, evidence);
    case Helper::VectorToInteger:
      return move_into(RegisterFile::Integer, evidence);
  }
  return std::nullopt;
}

}  // namespace m1pmu
