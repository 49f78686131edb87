#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/identify/meanings.h"
#include "analysis/identify/parts.h"
#include "analysis/rates/rate_table.h"
#include "base/amounts.h"

namespace m1pmu {

// An id is live from this rate up. Events that a predictor suppresses reach little more.
inline constexpr float kLiveRate = 0.1F;

// By quantity, then by row.
using AmountColumns = std::vector<std::vector<Amount>>;

// A recording as `identify` sees it: what each measurement did, and what each id counted in it.
// It may not outlive the recording or the meanings.
struct Observations {
  Observations(const CoreParts& parts, const Meanings& meanings);

  // The rates of rates.events()[event], in which an id that a sweep found silent reads zero.
  std::span<const RateCell> column(std::size_t event) const;
  const Counts& counts(std::size_t row) const { return rates.rows()[row].measurement->counts; }

  const Meanings& meanings;
  RateTable rates;
  // By row: the place in `parts` of the recording that has it.
  std::vector<std::size_t> recording_of;
  // By row. A sweep of wide selectors looks at every id near one that its survey found, but
  // records only those that counted.
  std::vector<bool> looked_at_all;
  std::map<std::size_t, std::vector<RateCell>> filled_columns;  // those that this changes
  // The indexes of those of rates.events() that clearly counted somewhere.
  std::vector<std::size_t> live;
  // The ids that were read somewhere and never clearly counted.
  IdSet silent;
  int selector_bits = 8;
  // Every id that the chip may have.
  IdSet selectable;
  // Whether every id was looked at. If not, any name may belong to one that was not.
  bool complete = false;
  // Where perf picks the counter, an id may read zero because it cannot count on that one.
  bool chose_counters = true;
  // Those of events are unknown.
  AmountColumns amounts;
  std::vector<std::string> warnings;
};

// A missing end, or one that depends on something unknown, is 0 or infinite.
Amount amount_of(const SumRange& range, const AmountColumns& amounts, std::size_t row);
bool certainly_holds(const CodeCondition& condition, const AmountColumns& amounts, std::size_t row);

}  // namespace m1pmu
