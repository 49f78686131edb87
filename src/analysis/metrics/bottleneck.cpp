#include "analysis/metrics/bottleneck.h"

#include <fmt/format.h>

#include <algorithm>

namespace m1pmu {
namespace {

// The shares above which Apple's Instruments makes a remark.
constexpr double kNotableDelivery = 0.2;
constexpr double kNotableDiscarded = 0.1;
constexpr double kNotableProcessing = 0.4;
// A core has fewer pipes of any kind than slots, so code that fills its pipes is only 75% useful.
constexpr double kMostlyUseful = 0.7;
// Misses per thousand instructions: one that hits L2 costs about as much as 100 instructions.
constexpr double kFewMisses = 1;
constexpr double kManyMisses = 10;
// A mispredict discards a few hundred slots at most, so fewer than these explain little.
constexpr double kFewMispredicts = 0.1;
// In real captures of mispredicts, up to this many slots stay empty for each that is discarded.
constexpr double kMostRefillPerDiscard = 5;

std::string slots_text(double share) { return fmt::format("{:.0f}% of the slots", 100 * share); }

Bottleneck useful_bottleneck(double useful) {
  return {"useful",
          fmt::format("{}: {} do useful work. To go faster, run fewer instructions.",
                      useful > 0.5 ? "Limited by the amount of work" : "No one stall stands out",
                      slots_text(useful)),
          {"INST_ALL", "INST_INT_ALU", "INST_SIMD_ALU", "INST_LDST"}};
}

Bottleneck discarded_bottleneck(const MetricReport& report, double discarded, double delivery) {
  const std::string refill =
      delivery > kNotableDelivery
          ? fmt::format(", and {:.0f}% stay empty, as they do after each flush", 100 * delivery)
          : "";
  if (report.value("branch_mpki").value_or(kFewMispredicts) < kFewMispredicts) {
    return {"discarded",
            fmt::format("Limited by discarded work, though few branches are mispredicted: {} are "
                        "thrown away{}.",
                        slots_text(discarded), refill),
            {"ST_MEMORY_ORDER_VIOLATION_NONSPEC", "FLUSH_RESTART_OTHER_NONSPEC"}};
  }
  Bottleneck found{"discarded",
                   fmt::format("Limited by mispredicted branches: {} are discarded{}.",
                               slots_text(discarded), refill),
                   {"BRANCH_MISPRED_NONSPEC", "BRANCH_COND_MISPRED_NONSPEC",
                    "BRANCH_INDIR_MISPRED_NONSPEC", "ST_MEMORY_ORDER_VIOLATION_NONSPEC"}};
  if (report.value("l1i_mpki") >= kManyMisses) {
    found.sentence += " Fetches often miss L1I too.";
    found.look_at.back() = "L1I_CACHE_MISS_DEMAND";
  }
  return found;
}

Bottleneck delivery_bottleneck(const MetricReport& report, double delivery) {
  const std::string start =
      fmt::format("Limited by instruction delivery: {} get no uop", slots_text(delivery));
  const bool many_misses = report.value("l1i_mpki").value_or(0) >= kManyMisses;
  if (!many_misses && report.value("delivery_bandwidth") > report.value("delivery_latency")) {
    return {"delivery",
            start + ", mostly in cycles that bring too few, as at a taken branch.",
            {"INST_BRANCH_TAKEN", "MAP_REWIND", "L1I_CACHE_MISS_DEMAND"}};
  }
  return {"delivery",
          start + (many_misses ? ", and fetches often miss L1I."
                               : ", as when fetch misses L1I or its TLB, or has to start again."),
          {"L1I_CACHE_MISS_DEMAND", "L1I_TLB_MISS_DEMAND", "FETCH_RESTART"}};
}

Bottleneck processing_bottleneck(const MetricReport& report, double processing) {
  const std::string start =
      fmt::format("Limited by processing: {} wait for the back end", slots_text(processing));
  const std::optional<double> loads = report.value("l1d_load_mpki");
  const double misses = loads.value_or(0) + report.value("l1d_store_mpki").value_or(0) +
                        report.value("l1d_tlb_mpki").value_or(0);
  if (misses >= kManyMisses) {
    return {"processing",
            start + ", and data often misses L1D or its TLB.",
            {"L1D_CACHE_MISS_LD_NONSPEC", "L1D_CACHE_MISS_ST_NONSPEC", "L1D_TLB_MISS_NONSPEC",
             "L2_TLB_MISS_DATA"}};
  }
  if (loads && misses < kFewMisses) {
    return {"processing",
            start + ". Data seldom misses, so look for a dependent chain or a busy pipe.",
            {"MAP_STALL_DISPATCH", "MAP_INT_UOP", "MAP_LDST_UOP", "MAP_SIMD_UOP"}};
  }
  return {"processing",
          start + ", held up by cache misses, a dependent chain or a busy pipe.",
          {"L1D_CACHE_MISS_LD_NONSPEC", "L1D_TLB_MISS_NONSPEC", "MAP_STALL_DISPATCH"}};
}

}  // namespace

std::optional<Bottleneck> find_bottleneck(const MetricReport& report, const EventTable& table) {
  const auto known = [&](std::string_view name) { return report.value(name).has_value(); };
  if (!std::all_of(kShareNames.begin(), kShareNames.end(), known)) return std::nullopt;
  const double useful = *report.value("useful");
  const double delivery = *report.value("delivery");
  const double processing = *report.value("processing");
  const double discarded = *report.value("discarded");

  // Every flush also empties the front end. In real captures of a coin-flip branch, delivery is
  // the larger share, so it is charged to the flushes where those are notable.
  const double refill = std::min(delivery, kMostRefillPerDiscard * discarded);
  const double flushes = discarded > kNotableDiscarded ? discarded + refill : 0;
  const double front_end = delivery > kNotableDelivery ? delivery : 0;
  const double back_end = processing > std::max(kNotableProcessing, useful) ? processing : 0;
  const double worst = std::max({flushes, front_end, back_end});

  Bottleneck found = worst == 0 || useful >= kMostlyUseful ? useful_bottleneck(useful)
                     : worst == flushes   ? discarded_bottleneck(report, discarded, delivery)
                     : worst == front_end ? delivery_bottleneck(report, delivery)
                                          : processing_bottleneck(report, processing);
  if (found.share != "discarded" && discarded > kNotableDiscarded) {
    found.sentence += fmt::format(" Another {:.0f}% are discarded.", 100 * discarded);
    found.look_at.emplace_back("BRANCH_MISPRED_NONSPEC");
  }
  std::erase_if(found.look_at, [&](const std::string& name) { return !table.find(name); });
  return found;
}

}  // namespace m1pmu
