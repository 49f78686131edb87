#include "analysis/model/predicted_table.h"

#include <algorithm>
#include <cmath>

#include "analysis/model/estimate.h"

namespace m1pmu {
namespace {

double predicted_figure(double total, const Measurement& test) {
  constexpr double kSteps = 1000;
  return std::round(total / static_cast<double>(test.copies) * kSteps) / kSteps;
}

std::optional<Latency> predict_latency(Latency latency, const std::optional<Instruction>& subject,
                                       const CoreConfig& core) {
  const Measurement& test = *latency.test;
  const std::optional<Trial> trial = trial_of_test(TrialKind::Latency, test, test.code, 0);
  if (!trial) return std::nullopt;
  const double total = estimate_for(*trial, core);
  latency.at_most = test.purpose->round_trip;
  double helpers = test.chain_cycles;
  // The helpers that close the chain may take another time on this core than on the measured one.
  if (helpers > 0 && !latency.at_most) {
    if (!subject) return std::nullopt;
    const std::optional<ChainShares> chain = chain_shares(*trial, subject->operation, core);
    if (!chain) return std::nullopt;
    helpers = chain->helpers;
    latency.at_most = total > chain->whole;
  }
  latency.cycles = predicted_figure(std::max(0.0, total - helpers), test);
  return latency;
}

std::optional<Throughput> predict_throughput(Throughput throughput, const CoreConfig& core) {
  const Measurement& test = *throughput.test;
  const std::optional<Trial> trial = trial_of_test(
      TrialKind::Throughput, test, test.code, throughput.cycles * static_cast<double>(test.copies));
  if (!trial) return std::nullopt;
  throughput.cycles = predicted_figure(estimate_for(*trial, core), test);
  return throughput;
}

InstructionRow predict_row(const InstructionRow& measured, const CoreConfig& core) {
  InstructionRow row{.entry = measured.entry, .instruction = measured.instruction};
  std::optional<Instruction> subject;
  if (const std::optional<std::uint32_t> word = lone_instruction(measured.uops)) {
    subject = decode(*word);
    if (const auto trial = trial_of_test(TrialKind::RetiredUops, *measured.uops.test, {*word}, 0)) {
      row.uops = {.retired = estimate_for(*trial, core), .test = measured.uops.test};
    }
  }
  for (const Latency& one : measured.latencies) {
    if (const auto latency = predict_latency(one, subject, core)) row.latencies.push_back(*latency);
  }
  if (measured.throughput) row.throughput = predict_throughput(*measured.throughput, core);
  for (const Throughput& one : measured.other_throughputs) {
    const std::optional<Throughput> other = predict_throughput(one, core);
    if (!other || !row.throughput) continue;
    row.other_throughputs.push_back(*other);
    if (other->cycles < row.throughput->cycles) {
      std::swap(*row.throughput, row.other_throughputs.back());
    }
  }
  return row;
}

}  // namespace

InstructionTable predict_table(const InstructionTable& measured, const CoreConfig& core) {
  InstructionTable table;
  table.rows.reserve(measured.rows.size());
  for (const InstructionRow& row : measured.rows) table.rows.push_back(predict_row(row, core));
  return table;
}

}  // namespace m1pmu
