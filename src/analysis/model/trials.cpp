#include "analysis/model/trials.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "analysis/rates/rate.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "model/cracking.h"

namespace m1pmu {
namespace {

// No generated or published test comes near it.
constexpr std::size_t kLongestTrial = 1000;

// A division's operands are the constants that the set-up moves into its registers.
unsigned quotient_bits_in(const Measurement& test, const Instruction& division) {
  std::map<std::uint64_t, std::uint64_t> values;
  for (const Statement& line : parse_statements(test.setup)) {
    if (line.mnemonic != "mov" || line.operands.size() != 2 || line.operands[0].empty()) continue;
    const std::string_view constant = line.operands[1];
    const auto number = parse_unsigned(std::string_view(line.operands[0]).substr(1));
    const auto value = parse_unsigned(constant.substr(constant.starts_with('#') ? 1 : 0));
    if (number && value) values[*number] = *value;
  }
  return quotient_bits(division, [&](Register read) { return values[read.id]; });
}

class TrialCollector {
 public:
  TrialCollector(const InstructionTable& table, const CostTable& costs)
      : table_(table), costs_(costs) {}

  void add_row(const InstructionRow& row, std::size_t form) {
    const Entry& entry = *row.entry;
    for (const Latency& latency : row.latencies) {
      const Measurement& test = *latency.test;
      const double cycles = cycles_of(entry, test);
      const double slack = std::max(0.35 * static_cast<double>(test.copies), 0.03 * cycles);
      add(TrialKind::Latency, test, test.code,
          {form, cycles, slack, slack, 1.0 / static_cast<double>(row.latencies.size())});
    }
    add_throughputs(entry, form);
    if (row.pipes) add_mixes(entry, form);
    add_uops(row, form);
  }

  void add_mixes(const Entry& entry, std::size_t form) {
    for (const Measurement& test : entry.measurements) {
      if (!test.is(TestRole::Mix)) continue;
      const Mix& mix = test.purpose->mix;
      double cycles = cycles_of(entry, test);
      if (mix.copies == 0) {
        add(TrialKind::Throughput, test, test.code, throughput_reading(form, cycles, 1));
      } else if (!mix.subject.empty()) {
        add(TrialKind::Mix, test, test.code, {form, cycles, 0.06 * cycles, 0.04 * cycles, 2});
      } else if (const auto set =
                     std::ranges::find(table_.pipe_sets, mix.blocker, &PipeUse::blocker);
                 set != table_.pipe_sets.end()) {
        // One uop is a few percent of such a mix, so the loop's share matters. The blocker's own
        // test had the same.
        const double pipes = std::popcount(set->pipes);
        cycles *= set->cycles / pipes / blocker_cycles_[mix.blocker];
        const double slack = std::max(0.35 * mix.copies / pipes, 0.01 * cycles);
        add(TrialKind::Mix, test, test.code, {form, cycles, slack, slack, 0.5});
      }
      if (mix.copies == 0) blocker_cycles_[mix.blocker] = cycles / mix.blocker_copies;
    }
  }

  std::vector<Trial> trials;

 private:
  // 0 if it has none.
  static double cycles_of(const Entry& entry, const Measurement& test) {
    const auto rate = rate_of(test.counts.cycles, entry.harness.of(test).cycles, test.repetitions);
    return rate && !test.failure ? rate->value : 0;
  }

  static TestReading throughput_reading(std::size_t form, double cycles, double weight) {
    return {form, cycles, 0.09 * cycles, 0.05 * cycles, weight};
  }

  // Of one test in several shapes of loop, the quickest counts.
  void add_throughputs(const Entry& entry, std::size_t form) {
    std::map<std::pair<std::string, std::string>, const Measurement*> quickest;
    for (const Measurement& test : entry.measurements) {
      if (!test.is(TestRole::Throughput) || cycles_of(entry, test) <= 0) continue;
      const Measurement*& known = quickest[{test.text, test.setup}];
      if (known == nullptr || cycles_of(entry, test) < cycles_of(entry, *known)) known = &test;
    }
    for (const auto& [text, test] : quickest) {
      add(TrialKind::Throughput, *test, test->code,
          throughput_reading(form, cycles_of(entry, *test),
                             1.0 / static_cast<double>(quickest.size())));
    }
  }

  void add_uops(const InstructionRow& row, std::size_t form) {
    constexpr double kSlack = 0.2;
    const Uops& uops = row.uops;
    if (uops.test == nullptr || uops.test->copies != 1) return;
    std::vector<std::uint32_t> code = uops.test->code;
    while (code.size() > 1 && decode(code.back()).operation == Operation::Nop) code.pop_back();
    if (code.size() != 1) return;
    if (uops.retired) {
      add(TrialKind::RetiredUops, *uops.test, code, {form, *uops.retired, kSlack, kSlack});
    }
    if (table_.uop_events.stage == UopStage::Issued && uops.integer && uops.memory && uops.simd) {
      add(TrialKind::IssuedUops, *uops.test, code,
          {form, *uops.integer + *uops.memory + *uops.simd, kSlack, kSlack});
    }
  }

  // All that an estimate can depend on, as a number.
  std::uint32_t shape_of(const Instruction& instruction) {
    const auto [known, is_new] = shapes_by_word_.try_emplace(instruction.word);
    if (!is_new) return known->second;
    const Selector own = selector_of(instruction);
    const Cracked cracked = crack(costs_, instruction);
    std::vector<std::uint32_t> shape = {static_cast<std::uint32_t>(own.uop_class), own.traits,
                                        cracked.retired_uops, instruction.accumulator ? 1U : 0U};
    for (const RegisterList& list : {instruction.reads, instruction.writes}) {
      shape.push_back(list.size());
      for (const Register each : list) shape.push_back(each.id);
    }
    for (const Uop& uop : cracked.uops) {
      shape.push_back(static_cast<std::uint32_t>(uop.selector.uop_class));
      shape.insert(shape.end(), uop.inputs.begin(), uop.inputs.end());
    }
    return known->second = shapes_.try_emplace(shape, shapes_.size()).first->second;
  }

  // What waits for a barrier or an atomic says nothing of pipes.
  bool waits_in_order(const Instruction& instruction) const {
    const ClassCost cost = costs_.of(selector_of(instruction));
    return cost.alone != 0 || cost.ordering.interval != 0;
  }

  void add(TrialKind kind, const Measurement& test, const std::vector<std::uint32_t>& code,
           const TestReading& reading) {
    Trial trial{.kind = kind,
                .copies = static_cast<double>(test.copies),
                .taken = test.purpose->values == Values::Taken};
    const bool counts_uops = kind > TrialKind::Mix;
    if (code.empty() || code.size() > kLongestTrial || test.copies == 0) return;
    if (!std::isfinite(reading.value) || (reading.value <= 0 && !counts_uops)) return;
    if (test.is(TestRole::Mix) && test.purpose->mix.copies == 0) {
      trial.copies = static_cast<double>(code.size());
    }
    std::vector<std::uint32_t> key;
    for (const std::uint32_t word : code) {
      const auto known = std::ranges::find(trial.instructions, word, &Instruction::word);
      trial.code.push_back(known - trial.instructions.begin());
      if (known == trial.instructions.end()) trial.instructions.push_back(decode(word));
      key.push_back(shape_of(trial.instructions[trial.code.back()]));
    }
    for (const Instruction& instruction : trial.instructions) {
      if (instruction.kind == Kind::Unknown) return;
      if (kind == TrialKind::Mix && waits_in_order(instruction)) return;
      if (instruction.operation == Operation::Divide) {
        trial.quotient_bits = std::max(trial.quotient_bits, quotient_bits_in(test, instruction));
      }
    }
    key.insert(key.end(), {static_cast<std::uint32_t>(kind), trial.quotient_bits,
                           trial.taken ? 1U : 0U, static_cast<std::uint32_t>(trial.copies)});
    const auto [place, is_new] = places_.try_emplace(std::move(key), trials.size());
    if (is_new) trials.push_back(std::move(trial));
    trials[place->second].readings.push_back(reading);
  }

  const InstructionTable& table_;
  const CostTable& costs_;
  std::map<std::string, double> blocker_cycles_;  // of one copy, alone
  std::map<std::uint32_t, std::uint32_t> shapes_by_word_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> shapes_;
  std::map<std::vector<std::uint32_t>, std::size_t> places_;
};

}  // namespace

double Trial::misfit(double estimate) const {
  double against = 0;
  for (const TestReading& reading : readings) {
    const double slacks = std::max((reading.value - estimate) / reading.slack_above,
                                   (estimate - reading.value) / reading.slack_below);
    against += reading.weight * std::clamp((slacks - 0.5) / 1.5, 0.0, 1.0);
  }
  return against;
}

double Trial::votes() const {
  double all = 0;
  for (const TestReading& reading : readings) all += reading.weight;
  return all;
}

std::vector<Trial> trials_of(const Recording& recording, const InstructionTable& table,
                             const CostTable& costs) {
  TrialCollector collector(table, costs);
  if (const Entry* blockers = recording.first<BlockersEntry>()) {
    collector.add_mixes(*blockers, table.rows.size());
  }
  for (std::size_t form = 0; form < table.rows.size(); ++form) {
    if (!table.rows[form].entry->failure) collector.add_row(table.rows[form], form);
  }
  return std::move(collector.trials);
}

}  // namespace m1pmu
