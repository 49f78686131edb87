#include "analysis/compare/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/matching.h"
#include "analysis/rates/rate.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

// The sides are taken to number their events alike if this fraction of the matches joins an id to
// itself. In practice the fraction is near 1 or near 0.
constexpr double kShareThatKeepsIds = 0.7;

struct SharedRows {
  std::vector<Located> a;
  std::vector<Located> b;
};

// If several measurements have one name, as in joined recordings, the last is used.
std::map<std::string, Located> measurements_by_name(const Recording& recording) {
  std::map<std::string, Located> rows;
  for (const Located& row : whole_measurements(recording)) {
    rows.insert_or_assign(row.measurement->name, row);
  }
  return rows;
}

// A snippet's code and directives, without its comments and blank lines.
std::vector<std::string> lines_that_matter(std::string_view text) {
  std::vector<std::string> lines;
  CommentScanner scanner(CommentScanner::Language::C);
  for (std::string_view line : split(text, '\n')) {
    // Dropping the first slash makes the scanner read a directive as code, and still strip a
    // comment that follows it.
    if (trim(line).starts_with("//@")) line = trim(line).substr(1);
    const std::string code = scanner.divide(line).code;
    if (!trim(code).empty()) lines.emplace_back(trim(code));
  }
  return lines;
}

// Where a side has no fingerprint, the snippets' texts are compared instead. Imports are exempt,
// because their text is only a title.
bool is_same_measurement(const Located& a, const Located& b, bool imported) {
  const std::vector<std::uint32_t>& one = a.measurement->code;
  const std::vector<std::uint32_t>& other = b.measurement->code;
  if (!one.empty() && !other.empty() && one != other) return false;
  if (a.entry->ran.parameters != b.entry->ran.parameters) return false;
  if (!a.entry->ran.fingerprint.empty() && !b.entry->ran.fingerprint.empty()) {
    return a.entry->ran.fingerprint == b.entry->ran.fingerprint;
  }
  return imported || lines_that_matter(a.entry->text) == lines_that_matter(b.entry->text);
}

// An id that a survey found silent was measured too, although no pair reads it again.
IdSet ids_measured(const Recording& recording, const std::vector<Located>& rows) {
  IdSet ids;
  for (const Entry& entry : recording.entries) {
    if (!entry.is<SurveyEntry>()) continue;
    for (const Measurement& survey : entry.measurements) ids.insert(survey.counts.swept);
  }
  for (const Located& row : rows) {
    const Counts& counts = row.measurement->counts;
    ids.insert(counts.swept);
    for (const Series& one : counts.series) {
      if (!ids.contains(one.event)) ids.insert(one.event);
    }
  }
  return ids;
}

// If each side measured ids that the other did not, an event's real partner may be among those, and
// the most similar event that was measured is then a false match.
void keep_only_ids(const IdSet& ids, const RateTable& a, const RateTable& b,
                   std::vector<BehaviourGroup>& groups) {
  for (BehaviourGroup& group : groups) {
    std::erase_if(group.a, [&](std::size_t event) { return !ids.contains(a.events()[event]); });
    std::erase_if(group.b, [&](std::size_t event) { return !ids.contains(b.events()[event]); });
  }
  std::erase_if(groups, [](const auto& group) { return group.a.empty() || group.b.empty(); });
}

// Removes and returns the events whose partner the other side may not have measured. If the sides
// number their events differently, the partner could have any id, so it is known to be absent only
// if the other side measured all 255.
std::vector<EventId> take_unmeasured(std::vector<EventId>& events, const IdSet& other_side,
                                     bool same_ids) {
  const IdSet every_id({0x01}, {0xff});
  if (!same_ids && other_side.intersection(every_id) == every_id) return {};
  const auto first = std::stable_partition(events.begin(), events.end(),
                                           [&](EventId id) { return other_side.contains(id); });
  std::vector<EventId> unmeasured(first, events.end());
  events.erase(first, events.end());
  return unmeasured;
}

SharedRows share_rows(const Recording& a, const Recording& b, Diff& diff) {
  SharedRows shared;
  std::map<std::string, Located> left_in_b = measurements_by_name(b);
  for (const auto& [name, row] : measurements_by_name(a)) {
    const auto partner = left_in_b.extract(name);
    if (!partner) {
      diff.measured_only_in_a.push_back(name);
    } else if (!is_same_measurement(row, partner.mapped(),
                                    a.source.imported() || b.source.imported())) {
      diff.other_code.push_back(name);
    } else {
      shared.a.push_back(row);
      shared.b.push_back(partner.mapped());
    }
  }
  for (const auto& left : left_in_b) diff.measured_only_in_b.push_back(left.first);
  diff.shared = shared.a.size();
  return shared;
}

RateChanges changes_between(std::span<const RateCell> a, std::span<const RateCell> b,
                            const std::vector<Located>& rows) {
  RateChanges found;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!a[row].measured() || !b[row].measured()) continue;
    ++found.compared;
    if (clearly_differ(a[row], b[row])) {
      found.changes.push_back({rows[row].measurement->name, a[row].value, b[row].value});
    }
  }
  const auto width = [](const RateChange& one) {
    return std::abs(std::log((1 + one.a) / (1 + one.b)));
  };
  std::stable_sort(found.changes.begin(), found.changes.end(),
                   [&](const auto& one, const auto& other) { return width(one) > width(other); });
  return found;
}

std::vector<RateCell> cycle_rates(const std::vector<Located>& rows) {
  std::vector<RateCell> cells;
  for (const Located& row : rows) {
    const std::optional<Rate> rate = rate_of(
        row.measurement->counts.cycles, row.entry->harness.cycles, row.measurement->repetitions);
    cells.push_back(rate ? cell_of(*rate) : RateCell());
  }
  return cells;
}

// Turns the groups of match_by_behaviour() into the matches of a Diff.
class MatchMaker {
 public:
  MatchMaker(const RateTable& a, const RateTable& b) : a_(a), b_(b) {}

  std::size_t kept_ids(const BehaviourGroup& group) const {
    return std::count_if(group.a.begin(), group.a.end(),
                         [&](std::size_t i) { return has_id(b_, group.b, a_.events()[i]); });
  }

  void add(const BehaviourGroup& group, MatchBasis basis) {
    EventMatch match{.basis = basis, .similarity = -1};
    std::pair<EventId, EventId> best;
    for (const std::size_t i : group.a) match.a.push_back(a_.events()[i]);
    for (const std::size_t j : group.b) match.b.push_back(b_.events()[j]);
    for (const std::size_t i : group.a) {
      for (const std::size_t j : group.b) {
        const double similarity = similarity_of(a_.column(i), b_.column(j));
        if (similarity <= match.similarity) continue;
        match.similarity = similarity;
        best = {a_.events()[i], b_.events()[j]};
      }
    }
    match.rates = changes_between(a_.column_of(best.first), b_.column_of(best.second), a_.rows());
    keep(std::move(match));
  }

  // Pairs each id with itself, unless the counts gave it another partner.
  void add_equal_ids(const std::vector<BehaviourGroup>& groups) {
    for (const BehaviourGroup& group : groups) {
      const bool single = group.a.size() == 1 && group.b.size() == 1;
      if (single && (kept_ids(group) == 1 || has_moved(group))) add(group, MatchBasis::Behaviour);
    }
    std::set<EventId> ids(a_.events().begin(), a_.events().end());
    ids.insert(b_.events().begin(), b_.events().end());
    for (const EventId id : ids) {
      if (matched_a_.contains(id) || matched_b_.contains(id)) continue;
      const std::vector<RateCell> in_a = a_.column_of(id);
      const std::vector<RateCell> in_b = b_.column_of(id);
      if (!shows_behaviour(in_a) && !shows_behaviour(in_b)) continue;
      RateChanges rates = changes_between(in_a, in_b, a_.rows());
      if (rates.compared == 0) continue;
      keep({{id}, {id}, MatchBasis::Id, similarity_of(in_a, in_b), std::move(rates)});
    }
  }

  void finish(Diff& diff) {
    std::sort(matches_.begin(), matches_.end(),
              [](auto& one, auto& other) { return one.a < other.a; });
    diff.matches = std::move(matches_);
    diff.only_in_a = left_over(a_, matched_a_);
    diff.only_in_b = left_over(b_, matched_b_);
  }

 private:
  static bool has_id(const RateTable& table, const std::vector<std::size_t>& events, EventId id) {
    return std::any_of(events.begin(), events.end(),
                       [&](std::size_t event) { return table.events()[event] == id; });
  }

  static std::vector<EventId> left_over(const RateTable& table, const std::set<EventId>& matched) {
    std::vector<EventId> ids;
    for (std::size_t event = 0; event < table.events().size(); ++event) {
      const EventId id = table.events()[event];
      if (!matched.contains(id) && shows_behaviour(table.column(event))) ids.push_back(id);
    }
    return ids;
  }

  // When most events keep their id, it takes a near-perfect match to believe that one has another
  // id.
  bool has_moved(const BehaviourGroup& group) const {
    constexpr double kCloseMatch = 0.95;
    return similarity_of(a_.column(group.a.front()), b_.column(group.b.front())) >= kCloseMatch;
  }

  void keep(EventMatch match) {
    matched_a_.insert(match.a.begin(), match.a.end());
    matched_b_.insert(match.b.begin(), match.b.end());
    matches_.push_back(std::move(match));
  }

  const RateTable& a_;
  const RateTable& b_;
  std::vector<EventMatch> matches_;
  std::set<EventId> matched_a_;
  std::set<EventId> matched_b_;
};

}  // namespace

Diff diff_recordings(const Recording& a, const Recording& b, IdTrust trust) {
  Diff diff;
  SharedRows shared = share_rows(a, b, diff);
  if (diff.shared == 0) {
    throw Error(
        ErrorKind::Recording,
        fmt::format(
            "the two sides have no measurement in common ({} only in the first, {} "
            "only in the second, {} with other code or settings); run the same snippets on both",
            diff.measured_only_in_a.size(), diff.measured_only_in_b.size(),
            diff.other_code.size()));
  }
  diff.cycles = changes_between(cycle_rates(shared.a), cycle_rates(shared.b), shared.a);

  const IdSet ids_a = ids_measured(a, shared.a);
  const IdSet ids_b = ids_measured(b, shared.b);
  const IdSet common = ids_a.intersection(ids_b);
  diff.any_id_in_common = !common.empty();

  const RateTable of_a(std::move(shared.a));
  const RateTable of_b(std::move(shared.b));
  std::vector<BehaviourGroup> groups = match_by_behaviour(of_a, of_b);
  if (common != ids_a && common != ids_b) keep_only_ids(common, of_a, of_b, groups);
  MatchMaker maker(of_a, of_b);
  for (const BehaviourGroup& group : groups) {
    diff.matched_by_behaviour += std::min(group.a.size(), group.b.size());
    diff.kept_their_id += maker.kept_ids(group);
  }
  const double needed = kShareThatKeepsIds * static_cast<double>(diff.matched_by_behaviour);
  diff.same_ids = trust == IdTrust::Assumed ||
                  (diff.kept_their_id > 0 && static_cast<double>(diff.kept_their_id) >= needed);
  if (diff.same_ids) {
    maker.add_equal_ids(trust == IdTrust::Assumed ? std::vector<BehaviourGroup>() : groups);
  } else {
    for (const BehaviourGroup& group : groups) maker.add(group, MatchBasis::Behaviour);
  }
  maker.finish(diff);
  diff.not_measured_in_b = take_unmeasured(diff.only_in_a, ids_b, diff.same_ids);
  diff.not_measured_in_a = take_unmeasured(diff.only_in_b, ids_a, diff.same_ids);
  return diff;
}

SharedRates::SharedRates(const Recording& a, const Recording& b) {
  Diff unused;
  SharedRows shared = share_rows(a, b, unused);
  a_ = RateTable(std::move(shared.a));
  b_ = RateTable(std::move(shared.b));
}

RateChanges SharedRates::changes(EventId a, EventId b) const {
  return changes_between(a_.column_of(a), b_.column_of(b), a_.rows());
}

std::vector<std::string> suggested_names(const std::vector<EventId>& events,
                                         const EventTable& table,
                                         const std::vector<EventId>& partners,
                                         const EventTable& partner_table) {
  std::set<std::string> own = {""};
  for (const EventId event : events) own.insert(table.at(event).name);
  std::vector<std::string> names;
  bool any_new = false;
  for (const EventId partner : partners) {
    std::string name = partner_table.at(partner).name;
    any_new = any_new || !own.contains(name);
    if (!name.empty()) names.push_back(std::move(name));
  }
  return any_new ? names : std::vector<std::string>();
}

}  // namespace m1pmu
