#include "analysis/metrics/leads.h"

#include <algorithm>
#include <array>

namespace m1pmu {
namespace {

// clang-format off
constexpr auto kLeads = std::to_array<Lead>({
    {"INST_ALL", "the functions and lines that run the most instructions"},
    {"CORE_ACTIVE_CYCLE", "the loop in which the cycles gather, and what each turn takes from the last"},
    {"INST_INT_ALU", "arithmetic on addresses and counters, which unrolling spreads thinner"},
    {"INST_SIMD_ALU", "scalar or narrow operations, and shuffles, among the SIMD work"},
    {"INST_LDST", "values that go to memory and come back, such as spills"},
    {"INST_INT_LD", "many of these mean scalar loads, which pairs or vectors can replace"},
    {"INST_SIMD_LD", "more than the data needs means that values are loaded again"},
    {"INST_INT_ST", "many of these mean scalar stores, which pairs or vectors can replace"},
    {"INST_SIMD_ST", "more than the results need means spills, or sums kept in memory"},
    {"INST_BARRIER", "any at all: each holds up the accesses after it"},
    {"LDST_X64_UOP", "accesses that cross a cache line, which aligned data avoids"},
    {"MAP_INT_UOP", "near the number of integer pipes a cycle means that they are full"},
    {"MAP_SIMD_UOP", "near the number of SIMD pipes a cycle means that they are full"},
    {"LD_UNIT_UOP", "near the number of load pipes a cycle means that they are full"},
    {"ST_UNIT_UOP", "near the number of store pipes a cycle means that they are full"},
    {"BRANCH_MISPRED_NONSPEC", "the branches that have most of them; each costs 13 cycles or more"},
    {"BRANCH_COND_MISPRED_NONSPEC", "if most are these, use a select, or sort the data"},
    {"BRANCH_INDIR_MISPRED_NONSPEC", "if most are these, group the calls or cases by target"},
    {"ST_MEMORY_ORDER_VIOLATION_NONSPEC", "loads that ran ahead of a store to their address"},
    {"FLUSH_RESTART_OTHER_NONSPEC", "flushes by an isb, a system register or a failed atomic"},
    {"INST_BRANCH_TAKEN", "near one a cycle means that the loop or its blocks are too short"},
    {"MAP_REWIND", "more than a few percent of the cycles means that flushes are the cause"},
    {"FETCH_RESTART", "many without misses mean more taken branches than the predictor holds"},
    {"L1I_CACHE_MISS_DEMAND", "over 10 in 1000 instructions means that the hot code exceeds L1I"},
    {"L1I_TLB_MISS_DEMAND", "over 1 in 1000 instructions means hot code on too many pages"},
    {"L1D_CACHE_MISS_LD_NONSPEC", "the loads that miss; over 10 in 1000 instructions is many"},
    {"L1D_CACHE_MISS_ST_NONSPEC", "the stores that miss; over 10 in 1000 instructions is many"},
    {"L1D_CACHE_MISS_LD", "if the cycles fall with it on less data, bandwidth is the limit"},
    {"L1D_TLB_MISS_NONSPEC", "as many as the cache misses means data spread over too many pages"},
    {"L2_TLB_MISS_DATA", "each walks the page table, which huge pages avoid"},
});
// clang-format on

}  // namespace

std::vector<Lead> leads_for(const std::vector<std::string_view>& events, const EventTable& table) {
  std::vector<Lead> leads;
  for (const std::string_view event : events) {
    const auto* const lead = std::ranges::find(kLeads, event, &Lead::event);
    if (lead != kLeads.end() && table.find(event)) leads.push_back(*lead);
  }
  return leads;
}

}  // namespace m1pmu
