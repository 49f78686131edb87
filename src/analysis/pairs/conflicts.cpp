#include "analysis/pairs/conflicts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/pairs/event_map.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

class ConflictFinder {
 public:
  explicit ConflictFinder(const EventTable& table) : table_(table) {}

  void check_masks(const std::map<EventId, CounterMask>& measured) {
    for (const auto& [id, counters] : measured) {
      const Event event = table_.at(id);
      if (!event.counters_known || event.counters == counters) continue;
      if (is_other_published_mask(table_.chip(), id, counters)) continue;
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
          fmt::format("its counters disagree in {}: {}", pair.name, fmt::join(rates, ", ")),
          pair.name);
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
                    pair.name),
        pair.name);
  }

  void check_parts(const PairResult& pair) {
    constexpr double kMargin = 1.1;
    for (const auto& [part_name, whole_name] : parts_of_wholes()) {
      const std::optional<EventId> part_id = measured_id(pair, part_name);
      const std::optional<EventId> whole_id = measured_id(pair, whole_name);
      const Finding* part = part_id ? pair.find(*part_id) : nullptr;
      if (part == nullptr || !whole_id || !is_moved(part->verdict)) continue;
      const Finding* whole = pair.find(*whole_id);
      // `exact` is unset if there were too few runs.
      if (whole != nullptr && !whole->exact) continue;
      const Rate limit = whole != nullptr ? whole->real : Rate{};
      if (is_silent(part->real.interval.low - kMargin * limit.interval.high, 2 * pair.expect)) {
        continue;
      }
      add(*part_id, ConflictKind::Name,
          fmt::format("counts {:.2f} in {}, more than the {:.2f} of {}, of which its name makes it "
                      "a part",
                      part->real.value, pair.name, limit.value, whole_name),
          pair.name, whole_id);
    }
  }

  std::vector<Conflict> finish() const {
    std::vector<Conflict> conflicts;
    for (const auto& [key, conflict] : found_) conflicts.push_back(conflict);
    return conflicts;
  }

 private:
  std::optional<EventId> measured_id(const PairResult& pair, std::string_view name) const {
    const std::optional<Event> event = table_.find(name);
    if (!event || !pair.measured.contains(event->id)) return std::nullopt;
    return event->id;
  }

  void add(EventId id, ConflictKind kind, const std::string& message, const std::string& pair = {},
           std::optional<EventId> whole = {}) {
    found_.try_emplace({id, kind}, Conflict{id, kind, message, pair, whole});
  }

  const EventTable& table_;
  std::map<std::pair<EventId, ConflictKind>, Conflict> found_;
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
