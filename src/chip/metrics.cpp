// The formulas of the shares and the widths are from filipecosta90/topdown-profiler. It inferred
// M1's from captures of Instruments, and quotes the later ones for the A18 Pro, whose cores are
// M4's. The ratios are the field's usual ones, over Apple's events.
#include "chip/metrics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "chip/uop_events.h"

namespace m1pmu {
namespace {

struct WidthRow {
  std::string_view chip;
  int performance;
  int efficiency;
};
constexpr auto kMapWidths =
    std::to_array<WidthRow>({{"m1", 8, 4}, {"m2", 8, 5}, {"m3", 9, 5}, {"m4", 10, 5}});

// A formula may use the name of a share or of one of these terms.
struct FormulaTerm {
  std::string_view name;
  std::string_view formula;
};
constexpr auto kFormulaTerms = std::to_array<FormulaTerm>({
    {"slots", "W * CORE_ACTIVE_CYCLE"},
    {"excess", "max(0, useful + processing + discarded + delivery_latency - 1)"},
});

struct ShareRow {
  std::string_view name;
  std::string_view description;
  std::string_view on_m1;
  std::string_view on_m4;   // empty where none is known
  bool in_captures = true;  // the captures have Xcode's own figure for it
};

// clang-format off
constexpr auto kShareRows = std::to_array<ShareRow>({
    {"useful", "Slots whose uop retired", "RETIRE_UOP / slots", "RETIRE_UOP / slots"},
    {"delivery", "Slots that the front end left empty",
     "max(0, 1 - useful - max(0, processing + discarded - excess))",
     "MAP_DISPATCH_BUBBLE_SLOT / slots"},
    {"processing", "Slots lost because the back end had no room",
     "MAP_STALL / CORE_ACTIVE_CYCLE", "MAP_STALL_NONRECOVERY / CORE_ACTIVE_CYCLE"},
    {"discarded", "Slots spent on a wrong path, or on recovering from one",
     "max(0, W * MAP_REWIND + MAP_INT_UOP + MAP_LDST_UOP + MAP_SIMD_UOP - RETIRE_UOP) / slots",
     "max(0, MAP_UOP - RETIRE_UOP + W * MAP_RECOVERY) / slots"},
    {"delivery_latency", "The part of delivery in cycles when no uop came",
     "MAP_DISPATCH_BUBBLE / CORE_ACTIVE_CYCLE", "", false},
    {"delivery_bandwidth", "The part of delivery in cycles when too few uops came",
     "max(0, delivery - delivery_latency)", "", false},
});

struct UnitRow {
  std::string_view name;
  std::string_view description;
  std::string_view event;
  std::optional<Event> UopEvents::*issued = nullptr;  // set if `event` counts mapped uops
};

// In the order of ExecutionUnit. MAP_LDST_UOP cannot serve for loads or stores: it counts both
// together, and it counts an integer ldp or stp twice although that takes one pipe.
constexpr auto kUnitRows = std::to_array<UnitRow>({
    {"unit_integer", "Slots of the integer pipes that were used", "MAP_INT_UOP", &UopEvents::integer},
    {"unit_load", "Slots of the load pipes that were used", "LD_UNIT_UOP"},
    {"unit_store", "Slots of the store pipes that were used", "ST_UNIT_UOP"},
    {"unit_simd", "Slots of the SIMD and FP pipes that were used", "MAP_SIMD_UOP", &UopEvents::simd},
});

enum class RatioForm { Number, Fraction };
enum class RatioCheck { None, OnM1 };  // tests/analysis/real_metrics_test.cpp has the checks

struct RatioRow {
  std::string_view name;
  RatioForm form;
  RatioCheck check;
  std::string_view description;
  std::string_view formula;
};

constexpr auto kRatioRows = std::to_array<RatioRow>({
    {"ipc", RatioForm::Number, RatioCheck::OnM1, "Instructions a cycle", "instructions / cycles"},
    {"branch_mpki", RatioForm::Number, RatioCheck::OnM1, "Mispredicts per 1000 instructions",
     "1000 * BRANCH_MISPRED_NONSPEC / instructions"},
    {"l1d_load_mpki", RatioForm::Number, RatioCheck::OnM1, "L1D load misses per 1000 instructions",
     "1000 * L1D_CACHE_MISS_LD_NONSPEC / instructions"},
    {"l1d_store_mpki", RatioForm::Number, RatioCheck::None,
     "L1D store misses per 1000 instructions", "1000 * L1D_CACHE_MISS_ST_NONSPEC / instructions"},
    {"l1d_fetch_mpki", RatioForm::Number, RatioCheck::None,
     "L1D load misses, with prefetches, per 1000 instructions",
     "1000 * L1D_CACHE_MISS_LD / instructions"},
    {"l1i_mpki", RatioForm::Number, RatioCheck::None, "L1I misses per 1000 instructions",
     "1000 * L1I_CACHE_MISS_DEMAND / instructions"},
    {"l1d_tlb_mpki", RatioForm::Number, RatioCheck::None,
     "L1 data TLB misses per 1000 instructions", "1000 * L1D_TLB_MISS_NONSPEC / instructions"},
    {"l1i_tlb_mpki", RatioForm::Number, RatioCheck::None,
     "L1 instruction TLB misses per 1000 instructions",
     "1000 * L1I_TLB_MISS_DEMAND / instructions"},
    {"l2_tlb_mpki", RatioForm::Number, RatioCheck::None, "L2 TLB misses per 1000 instructions",
     "1000 * (L2_TLB_MISS_DATA + L2_TLB_MISS_INSTRUCTION) / instructions"},
    {"branch_mispredict_rate", RatioForm::Fraction, RatioCheck::OnM1,
     "Branches that were mispredicted", "BRANCH_MISPRED_NONSPEC / INST_BRANCH"},
    {"flush_rate", RatioForm::Fraction, RatioCheck::None,
     "Cycles spent recovering from a flush", "MAP_REWIND / cycles"},
    {"l1d_load_miss_rate", RatioForm::Fraction, RatioCheck::OnM1, "Loads that missed L1D",
     "L1D_CACHE_MISS_LD_NONSPEC / (INST_INT_LD + INST_SIMD_LD)"},
    {"l1d_tlb_miss_rate", RatioForm::Fraction, RatioCheck::None,
     "Look-ups that missed the L1 data TLB", "L1D_TLB_MISS / L1D_TLB_ACCESS"},
    {"mix_branch", RatioForm::Fraction, RatioCheck::OnM1, "Instructions that are branches",
     "INST_BRANCH / instructions"},
    {"mix_load", RatioForm::Fraction, RatioCheck::OnM1, "Instructions that are loads",
     "(INST_INT_LD + INST_SIMD_LD) / instructions"},
    {"mix_store", RatioForm::Fraction, RatioCheck::OnM1, "Instructions that are stores",
     "(INST_INT_ST + INST_SIMD_ST) / instructions"},
    {"mix_integer", RatioForm::Fraction, RatioCheck::OnM1,
     "Instructions that are integer arithmetic", "INST_INT_ALU / instructions"},
    {"mix_simd", RatioForm::Fraction, RatioCheck::OnM1,
     "Instructions that are SIMD or FP arithmetic", "INST_SIMD_ALU / instructions"},
});
// clang-format on

struct ShareFamily {
  std::string_view chip;
  std::string_view ShareRow::*formula;
  std::string_view source;
  bool checked;
};
constexpr std::string_view kAsOnM1 = "the accounting of slots, with M1's events";
constexpr std::string_view kAsOnM4 = "the accounting of slots, with M4's events";
// An unknown chip takes the first of its two rows for which the table names all the events.
constexpr auto kShareFamilies = std::to_array<ShareFamily>({
    {"m1", &ShareRow::on_m1, "topdown-profiler, from captures of Instruments", true},
    {"m2", &ShareRow::on_m1, "topdown-profiler's formula for M1, which has the same events", false},
    {"m3", &ShareRow::on_m1, kAsOnM1, false},
    {"m4", &ShareRow::on_m4, "topdown-profiler, which quotes it for the A18 Pro", false},
    {"m5", &ShareRow::on_m4, kAsOnM4, false},
    {"unknown", &ShareRow::on_m4, kAsOnM4, false},
    {"unknown", &ShareRow::on_m1, kAsOnM1, false},
});
constexpr std::string_view kUnitSource = "uops, over the pipes of the core's model";
constexpr std::string_view kRatioSource = "the usual definition";

std::string spell_out(std::string_view formula, const ShareFamily& family) {
  return replace_names(formula, [&](std::string_view name) {
    for (const FormulaTerm& term : kFormulaTerms) {
      if (term.name == name) return "(" + spell_out(term.formula, family) + ")";
    }
    for (const ShareRow& row : kShareRows) {
      if (row.name == name) return "(" + spell_out(row.*family.formula, family) + ")";
    }
    return std::string(name);
  });
}

std::vector<std::string> event_names_in(std::string_view formula) {
  std::vector<std::string> names;
  replace_names(formula, [&](std::string_view name) {
    const bool known = std::find(names.begin(), names.end(), name) != names.end();
    if (!known && name != kWidthSymbol && name != kPipesSymbol) names.emplace_back(name);
    return std::string();
  });
  return names;
}

std::vector<std::string> unnamed_events(const MetricDefinition& metric, const EventTable& table) {
  std::vector<std::string> names = metric.events;
  std::erase_if(names, [&](const std::string& name) { return table.find(name).has_value(); });
  return names;
}

bool can_define(const MetricDefinition& metric, const EventTable& table) {
  return table.chip() != unknown_chip() || unnamed_events(metric, table).empty();
}

// Uses the fixed counter if CORE_ACTIVE_CYCLE has no id in the table. Several ids count every
// cycle, so a map may have given that name to none of them.
std::string with_known_cycles(std::string_view formula, const EventTable& table) {
  return replace_names(formula, [&](std::string_view name) {
    return std::string(name == "CORE_ACTIVE_CYCLE" && !table.find(name) ? "cycles" : name);
  });
}

std::vector<MetricDefinition> share_metrics(const EventTable& table) {
  for (const ShareFamily& family : kShareFamilies) {
    if (family.chip != table.chip().name) continue;
    std::vector<MetricDefinition> shares;
    for (const ShareRow& row : kShareRows) {
      if ((row.*family.formula).empty()) continue;
      const std::string formula = with_known_cycles(spell_out(row.*family.formula, family), table);
      shares.push_back({row.name, kTopdownGroup, true, row.description, formula,
                        event_names_in(formula), family.source, family.checked && row.in_captures});
    }
    const auto defined = [&](const MetricDefinition& one) { return can_define(one, table); };
    if (std::ranges::all_of(shares, defined)) return shares;
  }
  return {};
}

MetricDefinition unit_metric(ExecutionUnit unit, const EventTable& table) {
  const UnitRow& row = kUnitRows.at(static_cast<std::size_t>(unit));
  const std::string formula = with_known_cycles(
      fmt::format("{} / ({} * CORE_ACTIVE_CYCLE)", row.event, kPipesSymbol), table);
  MetricDefinition metric{row.name,    kUnitsGroup,
                          true,        row.description,
                          formula,     event_names_in(formula),
                          kUnitSource, table.chip().name == "m1",
                          unit,        row.issued != nullptr};
  if (!metric.counts_mapped_uops) return metric;
  const UopEvents uops = uop_events(table);
  if (uops.stage == UopStage::Issued) metric.issued_uops = (uops.*row.issued)->id;
  return metric;
}

bool can_count(const EventTable& table, std::string_view group) {
  const std::vector<MetricDefinition> metrics = metrics_named(table, group);
  return !metrics.empty() && std::ranges::all_of(metrics, [&](const MetricDefinition& one) {
    return unnamed_events(one, table).empty();
  });
}

}  // namespace

std::string replace_names(std::string_view formula,
                          const std::function<std::string(std::string_view)>& replacement) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::string result;
  while (!formula.empty()) {
    const auto end = std::find_if_not(formula.begin(), formula.end(), in_word);
    const std::string_view word(formula.begin(), std::max(end, formula.begin() + 1));
    const bool is_name = std::isalpha(static_cast<unsigned char>(word[0])) != 0 && word != "max";
    result += is_name ? replacement(word) : std::string(word);
    formula.remove_prefix(word.size());
  }
  return result;
}

std::string_view unit_metric_name(ExecutionUnit unit) {
  return kUnitRows.at(static_cast<std::size_t>(unit)).name;
}

std::vector<MetricDefinition> metrics_of(const EventTable& table) {
  const Chip& chip = table.chip();
  std::vector<MetricDefinition> metrics = share_metrics(table);
  for (const ExecutionUnit unit : kExecutionUnits) {
    MetricDefinition metric = unit_metric(unit, table);
    if (can_define(metric, table)) metrics.push_back(std::move(metric));
  }
  for (const RatioRow& row : kRatioRows) {
    metrics.push_back({row.name, kRatiosGroup, row.form == RatioForm::Fraction, row.description,
                       std::string(row.formula), event_names_in(row.formula), kRatioSource,
                       row.check == RatioCheck::OnM1 && chip.name == "m1"});
  }
  return metrics;
}

std::vector<MetricDefinition> metrics_named(const EventTable& table, std::string_view name) {
  const std::string wanted = to_lower(name);
  std::vector<MetricDefinition> metrics = metrics_of(table);
  std::erase_if(metrics, [&](const MetricDefinition& metric) {
    return metric.name != wanted && metric.group != wanted;
  });
  return metrics;
}

std::vector<MetricDefinition> search_metrics(const EventTable& table, std::string_view pattern) {
  const std::string text = to_lower(trim(pattern));
  std::vector<MetricDefinition> metrics = metrics_named(table, text);
  if (!metrics.empty()) return metrics;
  const bool has_wildcard = text.find_first_of("*?[") != std::string::npos;
  const std::string glob = text == "metrics" ? "*" : has_wildcard ? text : "*" + text + "*";
  metrics = metrics_of(table);
  std::erase_if(metrics, [&](const MetricDefinition& metric) {
    return fnmatch(glob.c_str(), std::string(metric.name).c_str(), 0) != 0;
  });
  return metrics;
}

std::vector<std::string> metric_names() {
  std::vector<std::string> names = {std::string(kTopdownGroup), std::string(kUnitsGroup),
                                    std::string(kRatiosGroup)};
  names.reserve(names.size() + kShareRows.size() + kUnitRows.size() + kRatioRows.size());
  for (const ShareRow& row : kShareRows) names.emplace_back(row.name);
  for (const UnitRow& row : kUnitRows) names.emplace_back(row.name);
  for (const RatioRow& row : kRatioRows) names.emplace_back(row.name);
  return names;
}

bool names_metric(const EventTable& table, std::string_view item) {
  static const std::vector<std::string> names = metric_names();
  return std::find(names.begin(), names.end(), to_lower(item)) != names.end() && !table.find(item);
}

std::optional<int> map_width(const Chip& chip, CoreType core) {
  for (const WidthRow& row : kMapWidths) {
    if (row.chip != chip.name || core == CoreType::Middle) continue;
    return core == CoreType::Performance ? row.performance : row.efficiency;
  }
  return std::nullopt;
}

std::vector<Event> events_for_metrics(const EventTable& table, std::string_view name) {
  const std::vector<MetricDefinition> metrics = metrics_named(table, name);
  if (metrics.empty()) {
    throw Error(
        ErrorKind::Usage,
        fmt::format("no formula for {} is known on chip {}, as its events have no such names. "
                    "--db adds those of a map, and `-e ratios` works on any chip",
                    quote(name), table.chip().name));
  }
  std::vector<Event> events;
  for (const MetricDefinition& metric : metrics) {
    const std::vector<std::string> unnamed = unnamed_events(metric, table);
    if (!unnamed.empty() && to_lower(name) == kRatiosGroup) continue;
    if (!unnamed.empty()) {
      throw Error(ErrorKind::Usage,
                  fmt::format("the metric {} needs {}, and no event of chip {} has such a name. "
                              "--db adds names",
                              metric.name, fmt::join(unnamed, " and "), table.chip().name));
    }
    for (const std::string& event : metric.events) {
      events.emplace_back(table.resolve(event)).metrics = {std::string(metric.name)};
    }
    if (metric.issued_uops) {
      Event& issued = events.emplace_back(table.at(*metric.issued_uops));
      issued.metrics = {std::string(metric.name)};
      // Linux's table, which was found by experiment on M1, restricts neither of these ids.
      issued.counters_known = true;
    }
  }
  return events;
}

std::string topdown_list(const EventTable& table) {
  if (!can_count(table, kTopdownGroup)) return std::string(kRatiosGroup);
  return fmt::format("{},{}", with_units(table, kTopdownGroup), kRatiosGroup);
}

std::string with_units(const EventTable& table, std::string_view list) {
  const auto is_topdown = [&](const std::string& item) {
    return to_lower(item) == kTopdownGroup && names_metric(table, item);
  };
  const bool wanted =
      std::ranges::any_of(table.expand_list(list), is_topdown) && can_count(table, kUnitsGroup);
  return wanted ? fmt::format("{},{}", list, kUnitsGroup) : std::string(list);
}

std::vector<std::string> metrics_in_list(const EventTable& table, std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& item : table.expand_list(list)) {
    if (!names_metric(table, item)) continue;
    for (const MetricDefinition& metric : metrics_named(table, item)) {
      if (std::count(names.begin(), names.end(), metric.name) == 0) names.emplace_back(metric.name);
    }
  }
  return names;
}

std::vector<std::string> labels_in_list(const EventTable& table, std::string_view list) {
  std::vector<std::string> labels;
  for (const std::string& item : table.expand_list(list)) {
    if (!names_metric(table, item)) labels.push_back(table.resolve(item).label());
    for (std::string& name : metrics_in_list(table, item)) labels.push_back(std::move(name));
  }
  return labels;
}

}  // namespace m1pmu
