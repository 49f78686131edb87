#include "analysis/metrics/bottleneck.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/metrics/full_unit.h"
#include "analysis/metrics/leads.h"

namespace m1pmu {
namespace {

// The shares above which Apple's Instruments makes a remark.
constexpr double kNotableDelivery = 0.2;
constexpr double kNotableDiscarded = 0.1;
constexpr double kNotableProcessing = 0.4;
// From this useful share on, no other share counts as notable. It is well under 1 because code that
// fills all six integer pipes of an eight-wide core is only 75% useful.
constexpr double kMostlyUseful = 0.7;
// If no share is notable, one is still named if it has this fraction of the slots that are lost.
constexpr double kMostOfTheLoss = 2.0 / 3;
// A unit that is this busy is named as a possible limit. For compiled loops on the simulator, more
// pipes often help from this level on.
constexpr double kNearlyFull = 0.75;
// From this rate of L1D fills, memory bandwidth may be the limit. It is about half of what the
// slowest core can read from memory and write back.
constexpr double kStreamingLinesPerCycle = 0.04;
// In misses per 1000 instructions. A miss that hits L2 costs about as much as 100 instructions.
constexpr double kFewMisses = 1;
constexpr double kManyMisses = 10;
// In mispredicts per 1000 instructions. Each discards a few hundred slots at most, so fewer than
// this cannot explain a notable discarded share.
constexpr double kFewMispredicts = 0.1;
// In real captures of mispredicts, up to this many slots stay empty while the front end refills,
// for each slot that is discarded.
constexpr double kMostRefillPerDiscard = 5;
// In the same captures, up to this many cycles are empty for each cycle of recovery from a flush.
constexpr double kMostRefillPerRecovery = 8;

enum class Share { Useful, Delivery, Processing, Discarded };  // in the order of kShareNames

struct Advice {
  std::string sentence;
  std::vector<std::string_view> events;  // to count next
};

struct UnitAdvice {
  std::string_view title;
  std::string_view remedy;
  std::vector<std::string_view> events;
};

UnitAdvice advice_on(ExecutionUnit unit) {
  switch (unit) {
    case ExecutionUnit::Integer:
      return {"integer",
              "unroll the loop, or move arithmetic out of it or into SIMD",
              {"INST_INT_ALU"}};
    case ExecutionUnit::Load:
      return {"load",
              "keep values in registers, and load the rest 16 bytes at a time",
              {"INST_INT_LD", "INST_SIMD_LD", "LDST_X64_UOP"}};
    case ExecutionUnit::Store:
      return {"store",
              "keep results in registers, and store them 16 bytes at a time",
              {"INST_INT_ST", "INST_SIMD_ST", "LDST_X64_UOP"}};
    case ExecutionUnit::Simd:
      break;
  }
  return {"SIMD",
          "use whole vectors, narrower elements, fused multiply-adds or fewer shuffles",
          {"INST_SIMD_ALU"}};
}

std::string slots_text(double share) { return fmt::format("{:.0f}% of the slots", 100 * share); }

std::string pipes_title(const PipeLoad& load) {
  if (load.shared) return "pipes that loads and stores share";
  return fmt::format("{} pipe{}", advice_on(load.unit).title, load.pipes == 1 ? "" : "s");
}

double data_misses(const MetricReport& report) {
  return report.value("l1d_load_mpki").value_or(0) + report.value("l1d_store_mpki").value_or(0) +
         report.value("l1d_tlb_mpki").value_or(0);
}

Advice unit_advice(const MetricReport& report, std::span<const PipeLoad> loads, bool starved) {
  const PipeLoad& full = loads.front();
  const UnitAdvice advice = advice_on(full.unit);
  Advice found{
      fmt::format("Limited by the {}: {:.1f} uops a cycle, of {} at most. To go faster, {}.",
                  pipes_title(full), full.used * full.pipes, full.pipes, advice.remedy),
      advice.events};
  if (loads.size() > 1 && loads[1].full) {
    found.sentence += fmt::format(" The next limit is as close: the {}.", pipes_title(loads[1]));
  } else if (report.value("useful") >= kNearWidth) {
    found.sentence += " The next limit is as close: the core's width.";
  } else if (starved) {
    found.sentence += " The next limit may be as close: instruction delivery.";
  }
  const bool accesses = full.unit == ExecutionUnit::Load || full.unit == ExecutionUnit::Store;
  if (accesses && data_misses(report) >= kManyMisses) {
    found.sentence += " Data often misses L1D or its TLB, and a miss can take a pipe again.";
    found.events.emplace_back("L1D_TLB_MISS_NONSPEC");
  }
  return found;
}

Advice useful_advice(double useful, std::span<const PipeLoad> loads) {
  Advice found{
      fmt::format("{}: {} do useful work. To go faster, run fewer instructions.",
                  useful >= kNearWidth ? "Limited by the amount of work, at the core's width"
                                       : "No one stall stands out",
                  slots_text(useful)),
      {"INST_ALL", "INST_INT_ALU", "INST_SIMD_ALU", "INST_LDST"}};
  if (!loads.empty() && loads.front().used >= kNearlyFull) {
    const PipeLoad& busiest = loads.front();
    found.sentence +=
        fmt::format(" Start with those for the {}, at {:.0f}%: {}.", pipes_title(busiest),
                    100 * busiest.used, advice_on(busiest.unit).remedy);
  }
  return found;
}

Advice discarded_advice(const MetricReport& report, double discarded, double delivery) {
  const std::string refill =
      delivery > kNotableDelivery
          ? fmt::format(", and {:.0f}% stay empty, as they do after each flush", 100 * delivery)
          : "";
  if (report.value("branch_mpki").value_or(kFewMispredicts) < kFewMispredicts) {
    return {fmt::format("Limited by discarded work, though few branches are mispredicted: {} are "
                        "thrown away{}.",
                        slots_text(discarded), refill),
            {"ST_MEMORY_ORDER_VIOLATION_NONSPEC", "FLUSH_RESTART_OTHER_NONSPEC"}};
  }
  Advice found{fmt::format("Limited by mispredicted branches: {} are discarded{}. To go faster, "
                           "replace the branch with a select, or make its outcome regular.",
                           slots_text(discarded), refill),
               {"BRANCH_MISPRED_NONSPEC", "BRANCH_COND_MISPRED_NONSPEC",
                "BRANCH_INDIR_MISPRED_NONSPEC", "ST_MEMORY_ORDER_VIOLATION_NONSPEC"}};
  if (report.value("l1i_mpki") >= kManyMisses) {
    found.sentence += " Fetches often miss L1I too.";
    found.events.back() = "L1I_CACHE_MISS_DEMAND";
  }
  return found;
}

Advice delivery_advice(const MetricReport& report, double delivery) {
  const std::string start =
      fmt::format("Limited by instruction delivery: {} get no uop", slots_text(delivery));
  const std::optional<double> misses = report.value("l1i_mpki");
  const std::vector<std::string_view> fetch = {"L1I_CACHE_MISS_DEMAND", "L1I_TLB_MISS_DEMAND",
                                               "FETCH_RESTART"};
  if (misses >= kManyMisses) {
    return {start +
                ", and fetches often miss L1I. To go faster, make the hot code smaller, or lay it "
                "out from a profile.",
            fetch};
  }
  // A nop retires without being mapped, so nops can cancel the discarded share, which is mapped
  // less retired uops. The cycles of recovery still show the flushes.
  const double recovery = report.value("flush_rate").value_or(0);
  if (delivery <= kMostRefillPerRecovery * recovery) {
    return {fmt::format("{}, and {:.0f}% of the cycles follow a flush, so look for mispredicted "
                        "branches.",
                        start, 100 * recovery),
            {"BRANCH_MISPRED_NONSPEC", "FLUSH_RESTART_OTHER_NONSPEC"}};
  }
  const std::optional<double> latency = report.value("delivery_latency");
  const bool too_few = latency && report.value("delivery_bandwidth") > latency;
  if (too_few || (!latency && misses && *misses < kFewMisses)) {
    return {fmt::format("{}, {}as at a taken branch. To go faster, unroll short loops, and let the "
                        "usual path fall through.",
                        start, too_few ? "mostly in cycles that bring too few, " : ""),
            {"INST_BRANCH_TAKEN", "MAP_REWIND", "L1I_CACHE_MISS_DEMAND"}};
  }
  return {start + ", as when fetch misses L1I or its TLB, or has to start again.", fetch};
}

// For a back end that stalls with no unit full, and without many misses.
Advice no_unit_advice(const MetricReport& report, const PipeLoad& busiest, const std::string& start,
                      bool few_misses) {
  if (busiest.used >= kNearlyFull) {
    const UnitAdvice advice = advice_on(busiest.unit);
    Advice found{fmt::format("{}, held up by a dependent chain or by the {}, at {:.0f}%. To go "
                             "faster, split the chain if there is one, or else {}.",
                             start, pipes_title(busiest), 100 * busiest.used, advice.remedy),
                 advice.events};
    found.events.emplace_back("CORE_ACTIVE_CYCLE");
    return found;
  }
  // Data that is read in order is prefetched, so few loads miss, but bandwidth can still be the
  // limit. l1d_fetch_mpki includes the prefetches.
  const double lines =
      report.value("l1d_fetch_mpki").value_or(0) / 1000 * report.value("ipc").value_or(0);
  if (lines >= kStreamingLinesPerCycle) {
    return {start +
                ". No unit is full, and data streams in from beyond L1D, so it is that bandwidth "
                "or a dependent chain. To tell which, measure with data that fits in L1D.",
            {"L1D_CACHE_MISS_LD", "L1D_CACHE_MISS_LD_NONSPEC"}};
  }
  if (!few_misses) {
    return {start + ". No unit is full, so look for cache misses or a dependent chain.",
            {"L1D_CACHE_MISS_LD_NONSPEC", "L1D_TLB_MISS_NONSPEC", "CORE_ACTIVE_CYCLE"}};
  }
  // Counts cannot tell a chain from code that fills only some pipes of a unit. On Firestorm, a
  // chain of adds and independent multiply-adds both issue one integer uop a cycle.
  return {start +
              ". No unit is full and data seldom misses, so it is most likely a dependent chain: "
              "split it, as with several accumulators. If there is none, look for work that only "
              "some pipes take, such as multiplies, divides, compares and branches.",
          {"CORE_ACTIVE_CYCLE", "INST_BARRIER"}};
}

Advice processing_advice(const MetricReport& report, std::span<const PipeLoad> loads,
                         double processing) {
  const std::string start =
      fmt::format("Limited by processing: {} wait for the back end", slots_text(processing));
  const double misses = data_misses(report);
  if (misses >= kManyMisses) {
    return {start +
                ", and data often misses L1D or its TLB. To go faster, make the data smaller, or "
                "use it in order or in blocks.",
            {"L1D_CACHE_MISS_LD_NONSPEC", "L1D_CACHE_MISS_ST_NONSPEC", "L1D_TLB_MISS_NONSPEC",
             "L2_TLB_MISS_DATA"}};
  }
  const bool few_misses = report.value("l1d_load_mpki") && misses < kFewMisses;
  const auto counted = [&](ExecutionUnit unit) {
    return report.value(unit_metric_name(unit)).has_value();
  };
  if (std::ranges::all_of(kExecutionUnits, counted)) {
    return no_unit_advice(report, loads.front(), start, few_misses);
  }
  Advice found{start + ". Data seldom misses, so look for a dependent chain or a busy pipe."};
  if (!few_misses) {
    found = {start + ", held up by cache misses, a dependent chain or a busy pipe.",
             {"L1D_CACHE_MISS_LD_NONSPEC", "L1D_TLB_MISS_NONSPEC"}};
  }
  for (const MetricValue& one : report.values) {
    if (!one.metric->unit) continue;
    found.events.insert(found.events.end(), one.missing.begin(), one.missing.end());
  }
  return found;
}

struct Shares {
  double useful;
  double delivery;
  double processing;
  double discarded;

  Share largest_notable() const {
    // Every flush also empties the front end. In real captures of a coin-flip branch, delivery is
    // even larger than discarded. So if discarded is notable, that part of delivery is added to it.
    const double refill = std::min(delivery, kMostRefillPerDiscard * discarded);
    const double flushes = discarded > kNotableDiscarded ? discarded + refill : 0;
    const double front_end = delivery > kNotableDelivery ? delivery : 0;
    const double back_end = processing > std::max(kNotableProcessing, useful) ? processing : 0;
    const double worst = std::max({flushes, front_end, back_end});
    if (worst == 0 || useful >= kMostlyUseful) return Share::Useful;
    if (worst == flushes) return Share::Discarded;
    return worst == front_end ? Share::Delivery : Share::Processing;
  }

  // The share that has most of the lost slots, for code with no notable share. It is Useful if the
  // core is near its width, or if no share dominates.
  Share main_loss() const {
    if (useful >= kNearWidth) return Share::Useful;
    const double most = kMostOfTheLoss * (delivery + processing + discarded);
    if (processing >= most) return Share::Processing;
    return delivery >= most ? Share::Delivery : Share::Useful;
  }
};

}  // namespace

std::optional<Bottleneck> find_bottleneck(const MetricReport& report, const CoreSlots& slots,
                                          const EventTable& table) {
  const auto known = [&](std::string_view name) { return report.value(name).has_value(); };
  if (!std::all_of(kShareNames.begin(), kShareNames.end(), known)) return std::nullopt;
  const Shares shares{*report.value("useful"), *report.value("delivery"),
                      *report.value("processing"), *report.value("discarded")};
  const std::vector<PipeLoad> loads = pipe_loads(report, slots);

  Share share = shares.largest_notable();
  // Wrong-path uops occupy pipes too. So when flushes are the limit, a full unit is not blamed.
  const bool unit_is_full = share != Share::Discarded && !loads.empty() && loads.front().full;
  if (!unit_is_full && share == Share::Useful) share = shares.main_loss();

  Advice found;
  if (unit_is_full) {
    found = unit_advice(report, loads,
                        share == Share::Delivery || shares.main_loss() == Share::Delivery);
  } else if (share == Share::Useful) {
    found = useful_advice(shares.useful, loads);
  } else if (share == Share::Discarded) {
    found = discarded_advice(report, shares.discarded, shares.delivery);
  } else if (share == Share::Delivery) {
    found = delivery_advice(report, shares.delivery);
  } else {
    found = processing_advice(report, loads, shares.processing);
  }
  if (share != Share::Discarded && shares.discarded > kNotableDiscarded) {
    found.sentence += fmt::format(" Another {:.0f}% are discarded.", 100 * shares.discarded);
    found.events.emplace_back("BRANCH_MISPRED_NONSPEC");
  }
  return Bottleneck{kShareNames.at(static_cast<std::size_t>(share)),
                    unit_is_full ? std::optional(loads.front().unit) : std::nullopt, found.sentence,
                    leads_for(found.events, table)};
}

}  // namespace m1pmu
