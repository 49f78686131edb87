#include "analysis/conflicts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/event_map.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// By their names, the first event is a part of the second.
constexpr std::array<std::pair<std::string_view, std::string_view>, 21> kPartsOfWholes = {{
    {"INST_BRANCH", "INST_ALL"},
    {"INST_LDST", "INST_ALL"},
    {"INST_INT_ALU", "INST_ALL"},
    {"INST_SIMD_ALU", "INST_ALL"},
    {"INST_BARRIER", "INST_ALL"},
    {"INST_BRANCH_CALL", "INST_BRANCH_TAKEN"},
    {"INST_BRANCH_RET", "INST_BRANCH_TAKEN"},
    {"INST_BRANCH_INDIR", "INST_BRANCH_TAKEN"},
    {"INST_BRANCH_TAKEN", "INST_BRANCH"},
    {"INST_BRANCH_COND", "INST_BRANCH"},
    {"INST_INT_LD", "INST_LDST"},
    {"INST_INT_ST", "INST_LDST"},
    {"INST_SIMD_LD", "INST_LDST"},
    {"INST_SIMD_ST", "INST_LDST"},
    {"INST_SIMD_ALU_VEC", "INST_SIMD_ALU"},
    {"BRANCH_MISPRED_NONSPEC", "INST_BRANCH"},
    {"BRANCH_COND_MISPRED_NONSPEC", "BRANCH_MISPRED_NONSPEC"},
    {"BRANCH_INDIR_MISPRED_NONSPEC", "BRANCH_MISPRED_NONSPEC"},
    {"BRANCH_CALL_INDIR_MISPRED_NONSPEC", "BRANCH_INDIR_MISPRED_NONSPEC"},
    {"BRANCH_RET_INDIR_MISPRED_NONSPEC", "BRANCH_INDIR_MISPRED_NONSPEC"},
    {"L1D_TLB_MISS", "L1D_TLB_ACCESS"},
}};

class ConflictFinder {
 public:
  explicit ConflictFinder(const EventTable& table) : table_(table) {
    for (const Event& event : table.events()) {
      if (!event.name.empty()) ids_[to_upper(event.name)] = event.id;
    }
  }

  void check_masks(const std::map<EventId, CounterMask>& measured) {
    for (const auto& [id, counters] : measured) {
      const Event event = table_.at(id);
      if (!event.counters_known || event.counters == counters) continue;
      add(id, ConflictKind::Mask,
          fmt::format("counted on {}, and the table gives {}", to_string(counters),
                      to_string(event.counters)));
    }
  }

  void check_counters_agree(const PairResult& pair) {
    for (const Finding& finding : pair.findings) {
      if (finding.disagreement.empty()) continue;
      std::vector<std::string> rates;
      for (const CounterRate& one : finding.disagreement) {
        rates.push_back(fmt::format("{:.2f} on {}", one.rate, one.counter));
      }
      add(finding.event, ConflictKind::Counters,
          fmt::format("its counters disagree in {}: {}", pair.name, fmt::join(rates, ", ")));
    }
  }

  void check_purpose(const PairResult& pair) {
    const std::optional<EventId> id = measured_id(pair, pair.meant_for);
    if (!id) return;
    const Finding* finding = pair.find(*id);
    const bool stayed_silent =
        finding == nullptr || is_silent(finding->real.interval.high, pair.expect);
    if (!stayed_silent) return;
    add(*id, ConflictKind::Name,
        fmt::format("is silent in {}, which is meant to raise it: the name or the pair is wrong",
                    pair.name));
  }

  void check_parts(const PairResult& pair) {
    constexpr double kMargin = 1.1;
    for (const auto& [part_name, whole_name] : kPartsOfWholes) {
      const std::optional<EventId> part_id = measured_id(pair, part_name);
      const std::optional<EventId> whole_id = measured_id(pair, whole_name);
      const Finding* part = part_id ? pair.find(*part_id) : nullptr;
      if (part == nullptr || !whole_id || !is_moved(part->verdict)) continue;
      const Finding* whole = pair.find(*whole_id);
      if (whole != nullptr && !whole->exact) continue;  // too few runs to go by
      const Rate limit = whole != nullptr ? whole->real : Rate{};
      if (is_silent(part->real.interval.low - kMargin * limit.interval.high, 2 * pair.expect)) {
        continue;
      }
      add(*part_id, ConflictKind::Name,
          fmt::format("counts {:.2f} in {}, more than the {:.2f} of {}, of which its name makes it "
                      "a part",
                      part->real.value, pair.name, limit.value, whole_name));
    }
  }

  std::vector<Conflict> finish() const {
    std::vector<Conflict> conflicts;
    for (const auto& [key, message] : found_) conflicts.push_back({key.first, key.second, message});
    return conflicts;
  }

 private:
  std::optional<EventId> measured_id(const PairResult& pair, std::string_view name) const {
    const auto found = ids_.find(to_upper(name));
    if (found == ids_.end() || !pair.measured.contains(found->second)) return std::nullopt;
    return found->second;
  }

  void add(EventId id, ConflictKind kind, const std::string& message) {
    found_.try_emplace({id, kind}, message);
  }

  const EventTable& table_;
  std::map<std::string, EventId> ids_;
  std::map<std::pair<EventId, ConflictKind>, std::string> found_;
};

}  // namespace

std::string_view to_string(ConflictKind kind) {
  constexpr std::array<std::string_view, 3> kNames = {"name", "mask", "counters"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Conflict> find_conflicts(std::span<const PairResult> results, const EventTable& table) {
  ConflictFinder finder(table);
  finder.check_masks(measured_counters(results));
  for (const PairResult& pair : results) {
    finder.check_counters_agree(pair);
    finder.check_purpose(pair);
    finder.check_parts(pair);
  }
  return finder.finish();
}

}  // namespace m1pmu
