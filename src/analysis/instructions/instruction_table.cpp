#include "analysis/instructions/instruction_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/instructions/pipe_usage.h"
#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// A loop and a window cost a test about this share, even after the baseline is taken off.
constexpr double kLoopShare = 0.015;

double to_decimals(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

double tidy_latency(double cycles) {
  const double whole = std::round(cycles);
  const bool near = std::abs(cycles - whole) <= kLoopShare * std::clamp(whole, 2.0, 4.0);
  return std::max(0.0, near ? whole : to_decimals(cycles, 2));
}

// N pipes give 1/N, so a quick instruction is tidied as instructions a cycle.
double tidy_throughput(double cycles) {
  if (cycles >= 1) return tidy_latency(cycles);
  const double each_cycle = std::round(1 / cycles);
  return to_decimals(std::abs(cycles * each_cycle - 1) <= kLoopShare ? 1 / each_cycle : cycles, 3);
}

double tidy_uops(double uops) {
  const double whole = std::round(uops);
  return std::max(0.0, std::abs(uops - whole) <= kWholeTolerance ? whole : to_decimals(uops, 2));
}

// Of one copy of the instruction, without its helpers.
std::optional<double> cycles_of_copy(const Entry& entry, const Measurement& test) {
  const auto rate = rate_of(test.counts.cycles, entry.harness.of(test).cycles, test.repetitions);
  if (test.failure || !rate || test.copies == 0) return std::nullopt;
  return (rate->value - test.chain_cycles) / static_cast<double>(test.copies);
}

// The code of a uops test. Nops may follow the instruction, to keep its copies from replaying.
struct PaddedCode {
  std::string instruction;
  double nops = 0;
};

PaddedCode split_padding(std::string text) {
  std::replace(text.begin(), text.end(), '\n', ';');
  std::vector<std::string_view> statements;
  for (const std::string_view piece : split(text, ';')) {
    if (!trim(piece).empty()) statements.push_back(trim(piece));
  }
  PaddedCode code;
  for (; statements.size() > 1 && to_lower(statements.back()) == "nop"; ++code.nops) {
    statements.pop_back();
  }
  code.instruction = fmt::format("{}", fmt::join(statements, "; "));
  return code;
}

// Some instructions cannot run without others beside them, which are then counted alone too.
const Measurement* helpers_alone(const Entry& entry) {
  const auto found = std::ranges::find_if(
      entry.measurements, [](const Measurement& one) { return one.is(TestRole::HelperUops); });
  return found == entry.measurements.end() ? nullptr : &*found;
}

Uops uops_in(const Entry& entry, const Measurement& test, const UopEvents& events, double nops) {
  const Measurement* helpers = helpers_alone(entry);
  const auto count = [&](const std::optional<Event>& event,
                         double padding) -> std::optional<double> {
    if (!event || test.failure || test.copies == 0) return std::nullopt;
    const std::optional<Rate> rate = rate_of(*event, test, entry.harness.of(test));
    const std::optional<Rate> beside =
        helpers == nullptr ? Rate{} : rate_of(*event, *helpers, entry.harness.of(*helpers));
    if (!rate || !beside) return std::nullopt;
    return tidy_uops((rate->value - beside->value - padding) / static_cast<double>(test.copies));
  };
  // A nop retires as one uop, and goes to no unit.
  return {count(events.retired, nops), count(events.integer, 0), count(events.memory, 0),
          count(events.simd, 0), &test};
}

// Replays only add to the uops that reach the units, so of two tests the one with fewer counts.
bool has_fewer_unit_uops(const Uops& a, const Uops& b) {
  const auto excess = [&](std::optional<double> Uops::*unit) {
    return a.*unit && b.*unit ? *(b.*unit) - *(a.*unit) : 0;
  };
  return excess(&Uops::integer) + excess(&Uops::memory) + excess(&Uops::simd) > kWholeTolerance;
}

std::string name_of_end(const PathEnd& end) {
  return end.name.empty() ? std::to_string(end.operand) : end.name;
}

// One test may be run in several shapes of loop. The front end can only slow it, so the quickest
// counts. Tests of one path with other code or other values stay apart.
void add_latency(const TestPurpose& purpose, const Measurement& test, double cycles,
                 InstructionRow& row) {
  constexpr double kBrokenChain = -0.25;
  if (cycles < kBrokenChain) {
    row.gaps.push_back({"it ran quicker than its helpers alone, so they formed no chain", &test});
    return;
  }
  const Latency latency{name_of_end(purpose.input),
                        name_of_end(purpose.output),
                        tidy_latency(cycles),
                        purpose.round_trip,
                        purpose.note(),
                        &test,
                        fmt::format("{}->{}", purpose.input.operand, purpose.output.operand)};
  const auto same = std::find_if(row.latencies.begin(), row.latencies.end(), [&](const auto& one) {
    return std::tie(one.test->purpose, one.test->text, one.test->setup) ==
           std::tie(test.purpose, test.text, test.setup);
  });
  if (same == row.latencies.end()) {
    row.latencies.push_back(latency);
  } else if (latency.cycles < same->cycles) {
    *same = latency;
  }
}

// The quickest test for each kind of values, the quickest of all first.
std::vector<Throughput> throughputs_of(const Entry& entry) {
  std::vector<Throughput> all;
  for (const Measurement& test : entry.measurements) {
    if (!test.is(TestRole::Throughput)) continue;
    const double cycles = cycles_of_copy(entry, test).value_or(0);
    if (cycles > 0) all.push_back({tidy_throughput(cycles), test.purpose->note(), &test});
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Throughput& a, const Throughput& b) { return a.cycles < b.cycles; });
  std::vector<Throughput> kept;
  for (const Throughput& one : all) {
    const auto same_values = [&](const Throughput& other) {
      return other.test->purpose == one.test->purpose;
    };
    if (std::none_of(kept.begin(), kept.end(), same_values)) kept.push_back(one);
  }
  return kept;
}

// A chain that runs no slower than independent copies do shows their throughput. Its helpers should
// have made it slower, so the latency may be less than it seems.
void bound_hidden_latencies(double throughput, std::vector<Latency>& latencies) {
  constexpr double kClearlySlowerCycles = 0.5;
  for (Latency& one : latencies) {
    const double helpers = one.test->chain_cycles / static_cast<double>(one.test->copies);
    if (helpers > 0 && one.cycles + helpers < throughput + kClearlySlowerCycles) one.at_most = true;
  }
}

InstructionRow instruction_row(const Entry& entry, const UopEvents& events, bool imported) {
  InstructionRow row{.entry = &entry};
  for (const Measurement& test : entry.measurements) {
    if (!test.purpose || test.is(TestRole::Mix) || test.is(TestRole::HelperLatency)) continue;
    if (test.is(TestRole::Uops)) {
      const PaddedCode code = split_padding(test.text);
      const Uops uops = uops_in(entry, test, events, code.nops);
      if (row.uops.test == nullptr) row.instruction = code.instruction;
      if (row.uops.test == nullptr || has_fewer_unit_uops(uops, row.uops)) row.uops = uops;
    }
    if (entry.failure) continue;
    if (test.failure) {
      row.gaps.push_back({test.failure->message, &test});
    } else if (!test.purpose->counts_uops()) {
      const std::optional<double> cycles = cycles_of_copy(entry, test);
      if (!cycles) {
        row.gaps.push_back({"its cycles were not counted", &test});
      } else if (test.is(TestRole::Latency)) {
        add_latency(*test.purpose, test, *cycles, row);
      } else if (*cycles <= 0) {
        row.gaps.push_back({"it took no longer than the empty loop", &test});
      }
    }
  }
  // The text of a page is its title. That of a generated entry is the instruction as it was typed.
  if (row.instruction.empty() || !imported) row.instruction = entry.text;
  for (Latency& one : row.latencies) one.names = path_names(row, *one.test->purpose);
  row.other_throughputs = throughputs_of(entry);
  if (!row.other_throughputs.empty()) {
    row.throughput = row.other_throughputs.front();
    row.other_throughputs.erase(row.other_throughputs.begin());
    bound_hidden_latencies(row.throughput->cycles, row.latencies);
  }
  return row;
}

}  // namespace

PipeSet PipeUsage::all() const {
  PipeSet pipes = 0;
  for (const PipeUse& use : uses) pipes |= use.pipes;
  return pipes;
}

bool InstructionTable::any_failure() const {
  return std::any_of(rows.begin(), rows.end(),
                     [](const InstructionRow& row) { return row.entry->failure.has_value(); });
}

bool core_lacks_form(const Entry& entry) {
  return entry.is<FormEntry>() && entry.failure &&
         entry.failure->fault == FaultKind::IllegalInstruction;
}

PathNames path_names(const InstructionRow& row, const TestPurpose& purpose) {
  // The row has the text of the first uops test, and a later one may use other registers.
  const std::vector<Measurement>& tests = row.entry->measurements;
  const auto first =
      std::ranges::find_if(tests, [](const Measurement& one) { return one.is(TestRole::Uops); });
  if (first == tests.end()) return name_path(purpose, row.instruction, {});
  return name_path(purpose, row.instruction, first->code);
}

std::optional<std::uint32_t> word_of_row(const InstructionRow& row) {
  const Measurement* test = row.uops.test;
  if (test == nullptr || test->code.empty()) return std::nullopt;
  const Measurement* helpers = helpers_alone(*row.entry);
  const auto own = std::ranges::find_if(test->code, [&](std::uint32_t word) {
    return helpers == nullptr || std::ranges::count(helpers->code, word) == 0;
  });
  return own == test->code.end() ? test->code.front() : *own;
}

std::optional<Throughput> throughput_of(const Entry& entry) {
  const std::vector<Throughput> all = throughputs_of(entry);
  if (all.empty()) return std::nullopt;
  return all.front();
}

InstructionTable analyze_instructions(const Recording& recording, const EventTable& events) {
  InstructionTable table{.uop_events = uop_events(events)};
  // Joined recordings are of one core, so any of their entries of blockers will do.
  const Entry* blockers = recording.first<BlockersEntry>();
  const PipeLayout layout =
      blockers == nullptr ? PipeLayout{} : find_pipe_layout(recorded_mixes(*blockers));
  table.pipe_doubts = layout.doubts;
  for (const Blocker& one : layout.blockers) {
    const int cycles = static_cast<int>(std::lround(one.cycles * one.width));
    table.pipe_sets.push_back({one.pipes, cycles, one.name, true, one.test});
  }
  for (const Entry& entry : recording.entries) {
    if (!entry.is<FormEntry>()) continue;
    table.rows.push_back(instruction_row(entry, table.uop_events, recording.source.imported()));
    table.rows.back().pipes = find_pipe_usage(layout, entry, recorded_mixes(entry));
  }
  return table;
}

}  // namespace m1pmu
