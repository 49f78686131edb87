#include "analysis/identify/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"

namespace m1pmu {
namespace {

// Real cores have odd instructions, so an event may fail a check in this share of measurements.
constexpr double kExceptionShare = 0.03;
// An id that fails in more than this share is something else.
constexpr double kRefutingShare = 0.2;
// A reading from one run may be a stray, so it takes more of those.
constexpr double kRefutingShareWithUnsure = 0.34;
// A check that is needed must clearly pass in this share.
constexpr double kPassingShare = 0.75;

double share_of_tally(std::size_t part, const CheckTally& tally) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(tally.total(), 1));
}

std::string describe_expected(const Amount& amount) {
  if (std::isinf(amount.most)) return fmt::format("at least {:.2f}", amount.least);
  if (amount.least == amount.most) return fmt::format("{:.2f}", amount.least);
  return fmt::format("{:.2f} to {:.2f}", amount.least, amount.most);
}

// Nearly every id is refuted, so the checks with the fewest measurements are tried first.
std::vector<std::size_t> cheapest_first(const Expectations& expected) {
  std::vector<std::size_t> order(expected.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return expected[a].size() < expected[b].size(); });
  return order;
}

}  // namespace

bool Expectation::raises() const { return static_cast<float>(amount.least) >= kLiveRate; }

Expectations expectations_of(const Meaning& meaning, const AmountColumns& amounts) {
  Expectations all;
  for (const MeaningCheck& check : meaning.checks) {
    std::vector<Expectation>& expected = all.emplace_back();
    for (std::size_t row = 0; row < amounts.front().size(); ++row) {
      if (!certainly_holds(check.where, amounts, row)) continue;
      const Expectation one{row, amount_of(check.range, amounts, row)};
      if (one.raises() || !std::isinf(one.amount.most)) expected.push_back(one);
    }
  }
  return all;
}

bool CheckTally::clearly_refutes() const { return share_of_tally(failed, *this) > kRefutingShare; }

bool CheckTally::refutes() const {
  return clearly_refutes() || share_of_tally(failed + unsure, *this) > kRefutingShareWithUnsure;
}

bool CheckTally::satisfies(const MeaningCheck& check) const {
  // One stray reading among a dozen is what a noisy machine gives.
  const bool few_fail = share_of_tally(failed, *this) <= kExceptionShare || failed == 1;
  return few_fail && !refutes() &&
         (!check.needed || share_of_tally(passed, *this) >= kPassingShare);
}

CheckTally tally_check(const MeaningCheck& check, std::span<const Expectation> expected,
                       std::span<const RateCell> rates) {
  CheckTally tally;
  const bool everywhere = check.where.empty();
  for (const Expectation& one : expected) {
    const RateCell& cell = rates[one.row];
    if (!cell.measured()) continue;
    // Most code leaves most events silent, and those zeros would outvote any failure.
    if (everywhere && cell.value < kLiveRate && !one.raises()) continue;
    const double least = one.amount.least - tolerance_at(one.amount.least);
    const double most = one.amount.most + tolerance_at(one.amount.most);
    if (cell.value >= least && cell.value <= most) {
      if (tally.passed++ == 0 || (one.raises() && tally.raised == 0)) tally.example = &one;
      tally.raised += one.raises() ? 1 : 0;
    } else {
      ++(cell.high < least || cell.low > most ? tally.failed : tally.unsure);
      if (tally.failure == nullptr) tally.failure = &one;
    }
  }
  return tally;
}

std::vector<MeaningFit> fit_meaning(const Meaning& meaning, const Expectations& expected,
                                    const Observations& observed) {
  const std::vector<std::size_t> order = cheapest_first(expected);
  std::vector<MeaningFit> fits;
  for (const std::size_t event : observed.live) {
    MeaningFit fit{
        .event = event, .tallies = std::vector<CheckTally>(order.size()), .satisfied = true};
    const bool refuted = std::any_of(order.begin(), order.end(), [&](std::size_t index) {
      const MeaningCheck& check = meaning.checks[index];
      CheckTally& tally = fit.tallies[index];
      tally = tally_check(check, expected[index], observed.column(event));
      fit.raised = fit.raised || tally.raised > 0;
      fit.satisfied = fit.satisfied && tally.satisfies(check);
      return tally.refutes() && !check.only_splits;
    });
    fit.satisfied = fit.satisfied && fit.raised;
    if (!refuted) fits.push_back(std::move(fit));
  }
  for (std::size_t index = 0; index < order.size(); ++index) {
    const auto fails = [&](const MeaningFit& fit) { return fit.tallies[index].refutes(); };
    if (!std::all_of(fits.begin(), fits.end(), fails)) std::erase_if(fits, fails);
  }
  return fits;
}

bool clearly_fails(const Meaning& meaning, const Expectations& expected,
                   std::span<const RateCell> rates) {
  return std::ranges::any_of(cheapest_first(expected), [&](std::size_t index) {
    const MeaningCheck& check = meaning.checks[index];
    return !check.only_splits && tally_check(check, expected[index], rates).clearly_refutes();
  });
}

std::set<std::size_t> recordings_behind(const MeaningCheck& check,
                                        std::span<const Expectation> expected,
                                        const Observations& observed, std::size_t event) {
  std::set<std::size_t> recordings;
  for (const Expectation& one : expected) {
    const std::size_t recording = observed.recording_of[one.row];
    if (recordings.contains(recording)) continue;
    if (tally_check(check, {&one, 1}, observed.column(event)).total() > 0) {
      recordings.insert(recording);
    }
  }
  return recordings;
}

NameEvidence describe_tally(const MeaningCheck& check, const CheckTally& tally,
                            const Observations& observed, std::size_t event) {
  if (tally.total() == 0) return {.pieces = {{check.sentence + ": not tried"}}};
  const bool fails = tally.failure != nullptr;
  const Expectation& shown = fails ? *tally.failure : *tally.example;
  const std::string before =
      fmt::format("{}: holds in {} of {} ({}", check.sentence, tally.passed,
                  count_of(tally.total(), "measurement"), fails ? "but " : "");
  const std::string after = fmt::format(" reads {:.2f}{})", observed.column(event)[shown.row].value,
                                        fails ? ", not " + describe_expected(shown.amount) : "");
  return {.pieces = {{before},
                     {.text = observed.rates.rows()[shown.row].measurement->name,
                      .measured_in = observed.recording_of[shown.row]},
                     {after}}};
}

}  // namespace m1pmu
