#include "analysis/model/trials.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "analysis/rates/rate.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "model/cracking.h"

namespace m1pmu {
namespace {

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
    const auto add_chain = [&](const Measurement& test, double weight) {
      const double cycles = cycles_of(entry, test);
      const double slack = std::max(0.35 * static_cast<double>(test.copies), 0.03 * cycles);
      add(TrialKind::Latency, test, test.code, {form, cycles, slack, slack, weight});
    };
    for (const Latency& latency : row.latencies) {
      add_chain(*latency.test, 1.0 / static_cast<double>(row.latencies.size()));
    }
    add_throughputs(entry, form);
    add_uops(row, form);
    for (const Measurement& test : entry.measurements) {
      // Every form that uses a helper repeats the helper's own latency test, so count it only once.
      if (test.is(TestRole::HelperLatency) && helper_chains_.insert(test.code).second) {
        const double cycles = cycles_of(entry, test);
        add(TrialKind::Latency, test, test.code, {table_.rows.size(), cycles, 0.35, 0.35});
      }
      if (!test.is(TestRole::Mix) || test.purpose->mix.copies == 0) continue;
      const Mix& mix = test.purpose->mix;
      if (const PipeUse* set = set_of(mix.blocker)) {
        // The slack is tight, because a uop that must use the blocker's pipes adds only a few
        // percent.
        const double cycles = cycles_of_mix(entry, test);
        const double slack = std::max(0.35 * mix.copies / std::popcount(set->pipes), 0.01 * cycles);
        add(TrialKind::Mix, test, test.code, {form, cycles, slack, slack, 0.5});
      }
    }
  }

  void add_blockers(const Entry& entry) {
    const std::size_t form = table_.rows.size();
    for (const Measurement& test : entry.measurements) {
      if (!test.is(TestRole::Mix) || test.purpose->mix.copies != 0) continue;
      const Mix& mix = test.purpose->mix;
      const double cycles = cycles_of(entry, test);
      add(TrialKind::Throughput, test, test.code, throughput_reading(form, cycles, 1));
      if (const PipeUse* set = set_of(mix.blocker); set != nullptr && cycles > 0) {
        loop_shares_[mix.blocker] =
            1 - 1.0 * mix.blocker_copies * set->cycles / std::popcount(set->pipes) / cycles;
      }
    }
    for (const Measurement& test : entry.measurements) {
      if (!test.is(TestRole::Mix) || test.purpose->mix.copies == 0) continue;
      const double cycles = cycles_of_mix(entry, test);
      add(TrialKind::Mix, test, test.code, {form, cycles, 0.06 * cycles, 0.04 * cycles, 2});
    }
  }

  std::vector<Trial> trials;

 private:
  // The test's cycles a repetition, or 0 if it failed or has no count.
  static double cycles_of(const Entry& entry, const Measurement& test) {
    const auto rate = rate_of(test.counts.cycles, entry.harness.of(test).cycles, test.repetitions);
    return rate && !test.failure ? rate->value : 0;
  }

  const PipeUse* set_of(const std::string& blocker) const {
    const auto set = std::ranges::find(table_.pipe_sets, blocker, &PipeUse::blocker);
    return set == table_.pipe_sets.end() ? nullptr : &*set;
  }

  // The mix's cycles without the loop's overhead, which is taken to be the same fraction as in the
  // test of the blocker alone.
  double cycles_of_mix(const Entry& entry, const Measurement& test) {
    return cycles_of(entry, test) * (1 - loop_shares_[test.purpose->mix.blocker]);
  }

  static TestReading throughput_reading(std::size_t form, double cycles, double weight) {
    return {form, cycles, 0.09 * cycles, 0.05 * cycles, weight};
  }

  // Where one test was run in several shapes of loop, only the fastest is used.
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
    const std::optional<std::uint32_t> word = lone_instruction(uops);
    if (!word) return;
    const std::vector<std::uint32_t> code = {*word};
    if (uops.retired) {
      add(TrialKind::RetiredUops, *uops.test, code, {form, *uops.retired, kSlack, kSlack});
    }
    if (table_.uop_events.stage == UopStage::Issued && uops.integer && uops.memory && uops.simd) {
      add(TrialKind::IssuedUops, *uops.test, code,
          {form, *uops.integer + *uops.memory + *uops.simd, kSlack, kSlack});
    }
  }

  // A number that is equal for two instructions if every model must time them alike.
  std::uint32_t shape_of(const Instruction& instruction) {
    const auto [known, is_new] = shapes_by_word_.try_emplace(instruction.word);
    if (!is_new) return known->second;
    const Selector own = selector_of(instruction);
    const Cracked cracked = crack(costs_, instruction);
    std::vector<std::uint32_t> shape = {static_cast<std::uint32_t>(own.uop_class), own.traits,
                                        cracked.retired_uops, instruction.accumulator ? 1U : 0U,
                                        makes_constant(instruction) ? 1U : 0U};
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

  // Whether the instruction is limited by ordering or by the front end, as barriers, atomics and
  // jumps are. A mix that has one says nothing about pipes.
  bool hides_pipes(const Instruction& instruction) const {
    const ClassCost cost = costs_.of(selector_of(instruction));
    return cost.alone != 0 || cost.ordering.interval != 0 ||
           (instruction.kind == Kind::Branch && !instruction.is_conditional_branch());
  }

  void add(TrialKind kind, const Measurement& test, const std::vector<std::uint32_t>& code,
           const TestReading& reading) {
    const bool counts_uops = kind > TrialKind::Mix;
    if (!std::isfinite(reading.value) || (reading.value <= 0 && !counts_uops)) return;
    std::optional<Trial> found = trial_of_test(kind, test, code, reading.value);
    if (!found) return;
    Trial& trial = *found;
    std::vector<std::uint32_t> key;
    for (const std::uint16_t index : trial.code) key.push_back(shape_of(trial.instructions[index]));
    for (const Instruction& instruction : trial.instructions) {
      if (kind == TrialKind::Mix && hides_pipes(instruction)) return;
    }
    key.insert(key.end(), {static_cast<std::uint32_t>(kind), trial.quotient_bits,
                           trial.taken ? 1U : 0U, static_cast<std::uint32_t>(trial.copies)});
    const auto [place, is_new] = places_.try_emplace(std::move(key), trials.size());
    if (is_new) trials.push_back(std::move(trial));
    trials[place->second].readings.push_back(reading);
  }

  const InstructionTable& table_;
  const CostTable& costs_;
  std::map<std::string, double> loop_shares_;  // for each blocker, the loop's share of its time
  std::set<std::vector<std::uint32_t>> helper_chains_;
  std::map<std::uint32_t, std::uint32_t> shapes_by_word_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> shapes_;
  std::map<std::vector<std::uint32_t>, std::size_t> places_;
};

}  // namespace

Trial trial_of(TrialKind kind, const std::vector<std::uint32_t>& code) {
  Trial trial{.kind = kind, .copies = static_cast<double>(code.size())};
  for (const std::uint32_t word : code) {
    const auto known = std::ranges::find(trial.instructions, word, &Instruction::word);
    trial.code.push_back(known - trial.instructions.begin());
    if (known == trial.instructions.end()) trial.instructions.push_back(decode(word));
  }
  return trial;
}

std::optional<Trial> trial_of_test(TrialKind kind, const Measurement& test,
                                   const std::vector<std::uint32_t>& code, double cycles) {
  if (code.empty() || code.size() > kLongestTrial || test.copies == 0) return std::nullopt;
  Trial trial = trial_of(kind, code);
  if (!test.is(TestRole::Mix) || test.purpose->mix.copies != 0) {
    trial.copies = static_cast<double>(test.copies);
  }
  for (const Instruction& instruction : trial.instructions) {
    if (instruction.kind == Kind::Unknown) return std::nullopt;
    // A published test does not say which way its branches go, but taken ones take a cycle each.
    if (instruction.is_conditional_branch() && kind == TrialKind::Throughput) {
      const Values values = test.purpose->values;
      trial.taken =
          values == Values::Taken || (values == Values::Usual && cycles > 0.95 * trial.copies);
    }
    if (instruction.operation == Operation::Divide) {
      trial.quotient_bits = std::max(trial.quotient_bits, quotient_bits_in(test, instruction));
    }
  }
  return trial;
}

std::optional<std::uint32_t> lone_instruction(const Uops& uops) {
  if (uops.test == nullptr || uops.test->copies != 1) return std::nullopt;
  std::vector<std::uint32_t> code = uops.test->code;
  while (code.size() > 1 && decode(code.back()).operation == Operation::Nop) code.pop_back();
  return code.size() == 1 ? std::optional(code.front()) : std::nullopt;
}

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
    collector.add_blockers(*blockers);
  }
  for (std::size_t form = 0; form < table.rows.size(); ++form) {
    if (!table.rows[form].entry->failure) collector.add_row(table.rows[form], form);
  }
  return std::move(collector.trials);
}

}  // namespace m1pmu
