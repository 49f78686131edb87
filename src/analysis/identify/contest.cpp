#include "analysis/identify/contest.h"

#include <algorithm>

#include "analysis/rates/agreement.h"

namespace m1pmu {
namespace {

// The measurements in which the event must count. Checks that rest on a guess about the core are
// left out.
std::vector<std::size_t> raising_rows(const Meaning& meaning, const Expectations& expected) {
  std::vector<std::size_t> rows;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    for (const Expectation& one : expected[index]) {
      if (one.raises() && !meaning.checks[index].only_splits) rows.push_back(one.row);
    }
  }
  return rows;
}

IdSet ids_swept_in(const std::vector<std::size_t>& rows, const Observations& observed) {
  IdSet swept;
  for (const std::size_t row : rows) swept.insert(observed.counts(row).swept);
  return swept;
}

std::vector<EventId> silent_ids_not_read_in(const std::vector<std::size_t>& rows,
                                            const Observations& observed) {
  const auto looked_at_all = [&](std::size_t row) -> bool { return observed.looked_at_all[row]; };
  if (std::any_of(rows.begin(), rows.end(), looked_at_all)) return {};
  const IdSet swept = ids_swept_in(rows, observed);
  std::vector<EventId> unread = observed.silent.list();
  std::erase_if(unread, [&](EventId id) {
    const auto reads_it = [&](std::size_t row) { return observed.counts(row).measured(id); };
    return swept.contains(id) || std::any_of(rows.begin(), rows.end(), reads_it);
  });
  return unread;
}

}  // namespace

Contest::Contest(const Meaning& meaning, const AmountColumns& amounts, const Observations& observed)
    : meaning(&meaning), expected(expectations_of(meaning, amounts)) {
  const std::vector<std::size_t> raising = raising_rows(meaning, expected);
  provoked = !raising.empty();
  if (!provoked) return;
  fits = fit_meaning(meaning, expected, observed);
  unread = silent_ids_not_read_in(raising, observed);
  if (has_second_name(meaning, observed) && fits.size() == 2) {
    const auto rates = [&](std::size_t n) { return observed.column(fits[n].event); };
    twins = fits[1].satisfied && compare_events(rates(0), rates(1)).near_copy();
  }
}

bool Contest::settled() const {
  return (fits.size() == 1 || twins) && fits.front().satisfied && unread.empty() &&
         meaning->twin.empty();
}

IdSet Contest::ruled_out(const Observations& observed) const {
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (meaning->checks[index].needed && expected[index].empty()) return {};
  }
  IdSet out;
  const std::vector<EventId>& counting = observed.rates.events();
  for (std::size_t event = 0; provoked && event < counting.size(); ++event) {
    if (clearly_fails(*meaning, expected, observed.column(event))) out.insert(counting[event]);
  }
  if (!observed.chose_counters) return out;
  for (const EventId id : ids_swept_in(raising_rows(*meaning, expected), observed).list()) {
    if (!std::binary_search(counting.begin(), counting.end(), id)) out.insert(id);
  }
  return out;
}

bool has_second_name(const Meaning& meaning, const Observations& observed) {
  return !meaning.also.empty() && observed.selector_bits > 8;
}

}  // namespace m1pmu
