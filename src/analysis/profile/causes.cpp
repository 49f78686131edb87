#include "analysis/profile/causes.h"

#include <algorithm>
#include <array>
#include <string>

#include "analysis/programs/stat_metrics.h"

namespace m1pmu {
namespace {

// A return, or a branch with one target, is mispredicted only when a predictor has no room for it.
constexpr double kSeldomMispredicted = 0.02;
// The top of the stack is nearly always in the cache.
constexpr double kSeldomMissed = 0.1;

double odds_of_mispredict(const Instruction& one) {
  if (one.branch == BranchKind::None) return 0;
  if (one.is_conditional_branch()) return 1;
  return one.is_indirect_branch() && one.branch != BranchKind::Return ? 1 : kSeldomMispredicted;
}

double odds_of_indirect(const Instruction& one) {
  return one.is_indirect_branch() ? odds_of_mispredict(one) : 0;
}

double odds_of_conditional(const Instruction& one) { return one.is_conditional_branch() ? 1 : 0; }

template <BranchKind kind>
double odds_of_branch(const Instruction& one) {
  return one.branch == kind ? 1 : 0;
}

template <Kind... kinds>
double odds_of_miss(const Instruction& one) {
  if (!one.memory || ((one.kind != kinds) && ...)) return 0;
  const bool on_stack =
      one.memory->addressing != Addressing::Literal && one.memory->base == Register::sp();
  return on_stack ? kSeldomMissed : 1;
}

struct CauseRow {
  std::string_view prefix;  // of Apple's name for the event
  CauseOdds odds;
};

// L1I misses are left out: any instruction can be the first that is fetched from its line.
constexpr auto kCauseRows = std::to_array<CauseRow>({
    {"BRANCH_MISPRED_NONSPEC", odds_of_mispredict},
    {"BRANCH_COND_MISPRED_NONSPEC", odds_of_conditional},
    {"BRANCH_INDIR_MISPRED_NONSPEC", odds_of_indirect},
    {"BRANCH_BR_INDIR_MISPRED_NONSPEC", odds_of_branch<BranchKind::IndirectJump>},
    {"BRANCH_CALL_INDIR_MISPRED_NONSPEC", odds_of_branch<BranchKind::IndirectCall>},
    {"BRANCH_RET_INDIR_MISPRED_NONSPEC", odds_of_branch<BranchKind::Return>},
    {"L1D_CACHE_MISS_LD", odds_of_miss<Kind::Load, Kind::Atomic>},
    {"L1D_CACHE_MISS_ST", odds_of_miss<Kind::Store, Kind::Atomic, Kind::System>},
    {"L1D_TLB_MISS", odds_of_miss<Kind::Load, Kind::Store, Kind::Atomic, Kind::System>},
    {"L2_TLB_MISS_DATA", odds_of_miss<Kind::Load, Kind::Store, Kind::Atomic, Kind::System>},
    {"LD_SRC_", odds_of_miss<Kind::Load, Kind::Atomic>},
});

}  // namespace

std::optional<CauseOdds> cause_of(std::string_view event, const EventTable& table) {
  const std::optional<GenericEvent> generic = find_generic_event(event);
  const std::string name =
      generic ? std::string(generic->nearest) : canonical_event_name(std::string(event), table);
  const auto named = [&](const CauseRow& row) { return name.starts_with(row.prefix); };
  const auto* row = std::find_if(kCauseRows.begin(), kCauseRows.end(), named);
  return row == kCauseRows.end() ? std::nullopt : std::optional(row->odds);
}

}  // namespace m1pmu
