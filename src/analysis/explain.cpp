#include "analysis/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "analysis/shared_search.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::size_t kLeastActive = 4;
constexpr std::size_t kLeastMnemonics = 2;
constexpr double kFitWorthTrying = 0.9;
constexpr double kAccuracyThatHolds = 0.95;
// Below this on the further rows, a rule describes how the main ones were run, not the event.
constexpr double kLeastFurtherAccuracy = 0.75;
constexpr std::size_t kExamplesShown = 5;

// "ldr x0, [x1]; nop (60 times)"
std::string code_in_brief(const Measurement& measurement) {
  constexpr std::size_t kStatementsShown = 3;
  const std::vector<std::string> statements = statements_of(measurement);
  std::vector<std::string> shown;
  auto next = statements.begin();
  while (next != statements.end() && shown.size() < kStatementsShown) {
    const auto end =
        std::find_if(next, statements.end(), [&](const std::string& one) { return one != *next; });
    shown.push_back(end - next == 1 ? *next : fmt::format("{} ({} times)", *next, end - next));
    next = end;
  }
  if (next != statements.end()) shown.emplace_back("...");
  return fmt::format("{}", fmt::join(shown, "; "));
}

// Terms that add come first, and those that touch more rows before the rest.
std::string rule_in_words(Rule rule, const RuleEvidence& evidence) {
  const auto rank = [&](const RuleTerm& term) {
    const auto rows = static_cast<std::ptrdiff_t>(evidence.inputs()[term.input].by_row.size());
    const bool is_event = evidence.is_event(term.input);
    return std::tuple(term.coefficient < 0, !is_event, is_event ? 0 : -rows, term.input);
  };
  std::sort(rule.begin(), rule.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
  std::string words;
  for (const RuleTerm& term : rule) {
    const float size = std::abs(term.coefficient);
    if (!words.empty()) words += term.coefficient < 0 ? " - " : " + ";
    if (size > 1) words += fmt::format("{} * ", size);
    words += evidence.describe(term.input);
    if (size < 1) words += fmt::format(" / {}", std::round(1 / size));
  }
  return words;
}

// With so few rows some rule always fits. Only the very simplest is worth a mention.
bool is_lone_exact_feature(const ChosenRule& chosen) {
  return chosen.kind == RuleKind::Features && chosen.found.fit == 1 &&
         chosen.found.rule.size() == 1 && chosen.found.rule.front().coefficient == 1;
}

// Works out one event's explanation.
class EventInquiry {
 public:
  EventInquiry(const RuleEvidence& evidence, std::size_t event)
      : evidence_(evidence), event_(event), column_(evidence.rates().column(event)) {
    result_.event = evidence.rates().events()[event];
  }

  Explanation run(SharedSearch& search, Kinship& kinship) {
    for (const std::size_t other : kinship.same_as(event_)) {
      result_.same_as.push_back(evidence_.rates().events()[other]);
    }
    find_what_raises_it();
    count_support(rows_where([&](std::size_t row) { return column_[row].active(); }));
    if (result_.support == 0) return advise();

    const ChosenRule& chosen = search.chosen();
    if (!has_enough_support()) {
      if (is_lone_exact_feature(chosen)) note_best_try(chosen);
      return advise();
    }
    if (chosen.found.fit < kFitWorthTrying) return result_;
    note_best_try(chosen);
    test_on_further_rows(chosen.found.rule);
    if (result_.further_accuracy.value_or(1) < kLeastFurtherAccuracy) return result_;

    const std::vector<float>& predictions = search.held_out_predictions();
    const auto outcome = [&](std::size_t row) {
      return std::isnan(predictions[row]) || !column_[row].measured()
                 ? Prediction::Idle
                 : judge_prediction(column_[row].value, predictions[row]);
    };
    count_support(rows_where([&](std::size_t row) { return outcome(row) != Prediction::Idle; }));
    if (!has_enough_support()) return advise();
    auto right = rows_where([&](std::size_t row) { return outcome(row) == Prediction::Right; });
    auto wrong = rows_where([&](std::size_t row) { return outcome(row) == Prediction::Wrong; });
    result_.wrong = wrong.size();
    result_.accuracy = RuleScore{result_.support, right.size()}.accuracy();
    if (result_.accuracy >= kAccuracyThatHolds) {
      accept(chosen, kinship);
      pick_examples(std::move(right), std::move(wrong), predictions);
    }
    return result_;
  }

 private:
  template <typename Test>
  std::vector<std::size_t> rows_where(Test test) const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < evidence_.main_rows(); ++row) {
      if (test(row)) rows.push_back(row);
    }
    return rows;
  }

  // The first rows, one for each mnemonic.
  std::vector<Example> examples_of(const std::vector<std::size_t>& rows,
                                   const std::vector<float>& predictions = {}) const {
    std::vector<Example> examples;
    std::set<std::size_t> shown;
    for (const std::size_t row : rows) {
      if (examples.size() == kExamplesShown) break;
      if (!shown.insert(evidence_.mnemonics()[row]).second) continue;
      const Measurement& measurement = *evidence_.rates().rows()[row].measurement;
      examples.push_back({measurement.name, code_in_brief(measurement), column_[row].value});
      if (!predictions.empty()) examples.back().predicted = predictions[row];
    }
    return examples;
  }

  void find_what_raises_it() {
    auto rows = rows_where([&](std::size_t row) { return column_[row].value > 0; });
    std::stable_sort(rows.begin(), rows.end(),
                     [&](auto a, auto b) { return column_[a].value > column_[b].value; });
    result_.raised_by = examples_of(rows);
  }

  void count_support(const std::vector<std::size_t>& rows) {
    std::set<std::size_t> mnemonics;
    for (const std::size_t row : rows) mnemonics.insert(evidence_.mnemonics()[row]);
    result_.support = rows.size();
    result_.mnemonics = mnemonics.size();
  }

  bool has_enough_support() const {
    return result_.support >= kLeastActive && result_.mnemonics >= kLeastMnemonics;
  }

  Explanation advise() {
    result_.enough_evidence = false;
    const std::string like =
        result_.raised_by.empty() ? "" : " like " + result_.raised_by.front().measurement;
    if (result_.support == 0) {
      result_.advice = fmt::format(
          "It is never active: measure code{} that raises it to {} a repetition or more.", like,
          kActiveRate);
    } else {
      result_.advice = fmt::format(
          "It is active in {} of {}, and a rule needs {} of {}: measure more code{}, with other "
          "instructions.",
          count_of(result_.support, "usable measurement"), count_of(result_.mnemonics, "mnemonic"),
          kLeastActive, kLeastMnemonics, like);
    }
    return result_;
  }

  void note_best_try(const ChosenRule& chosen) {
    result_.best_try = rule_in_words(chosen.found.rule, evidence_);
  }

  void test_on_further_rows(const Rule& rule) {
    RuleScore score;
    for (std::size_t row = evidence_.main_rows(); row < column_.size(); ++row) {
      const std::optional<float> predicted = evidence_.predict(rule, row);
      if (predicted && column_[row].measured()) {
        score.add(judge_prediction(column_[row].value, *predicted));
      }
    }
    result_.further_support = score.judged;
    if (score.judged > 0) result_.further_accuracy = score.accuracy();
  }

  void accept(const ChosenRule& chosen, Kinship& kinship) {
    result_.kind = chosen.kind;
    result_.rule = std::exchange(result_.best_try, "");
    for (const RuleTerm& term : chosen.found.rule) {
      if (!evidence_.is_event(term.input)) continue;
      kinship.add_relation(event_, term.input);
      result_.uses.push_back(evidence_.rates().events()[term.input]);
    }
    std::sort(result_.uses.begin(), result_.uses.end());
  }

  void pick_examples(std::vector<std::size_t> right, std::vector<std::size_t> wrong,
                     const std::vector<float>& predictions) {
    const auto error = [&](std::size_t row) {
      return std::abs(column_[row].value - predictions[row]);
    };
    std::stable_sort(wrong.begin(), wrong.end(),
                     [&](auto a, auto b) { return error(a) > error(b); });
    // One example of each small value shows more of a rule than five of the commonest.
    std::stable_sort(right.begin(), right.end(),
                     [&](auto a, auto b) { return predictions[a] < predictions[b]; });
    std::vector<std::size_t> varied;
    std::unique_copy(right.begin(), right.end(), std::back_inserter(varied), [&](auto a, auto b) {
      return std::round(predictions[a]) == std::round(predictions[b]);
    });
    varied.insert(varied.end(), right.begin(), right.end());
    result_.examples = examples_of(varied, predictions);
    result_.counter_examples = examples_of(wrong, predictions);
  }

  const RuleEvidence& evidence_;
  std::size_t event_;
  std::span<const RateCell> column_;
  Explanation result_;
};

// A relation can explain only one of its events. The largest goes first, so that a whole is
// explained by its parts.
std::vector<std::size_t> largest_events_first(const RuleEvidence& evidence) {
  std::vector<double> totals;
  for (std::size_t event = 0; event < evidence.rates().events().size(); ++event) {
    totals.push_back(0);
    for (const SparseValue& cell : evidence.inputs()[event].by_row) totals.back() += cell.value;
  }
  std::vector<std::size_t> order(totals.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return totals[a] > totals[b]; });
  return order;
}

}  // namespace

std::string_view to_string(RuleKind kind) {
  switch (kind) {
    case RuleKind::Features:
      return "features";
    case RuleKind::Relation:
      return "relation";
    case RuleKind::None:
      break;
  }
  return "none";
}

Explanation Explanations::of(EventId event) const {
  const auto found = std::find_if(events.begin(), events.end(),
                                  [&](const Explanation& one) { return one.event == event; });
  if (found != events.end()) return *found;
  return {.event = event,
          .enough_evidence = false,
          .advice = "It was zero or not measured throughout: sweep code that should raise it."};
}

Explanations explain(const Recording& recording, const ExplainProgress& progress) {
  const RuleEvidence evidence(recording);
  Kinship kinship(evidence);
  Explanations found{.measurements = evidence.main_rows(), .mnemonics = evidence.mnemonic_count()};
  found.events.resize(evidence.rates().events().size());
  std::size_t done = 0;
  for (const std::size_t first : largest_events_first(evidence)) {
    if (progress) progress(done++, found.events.size());
    if (found.events[first].event) continue;
    SharedSearch search(evidence, kinship, first);
    found.events[first] = EventInquiry(evidence, first).run(search, kinship);
    for (const std::size_t event : kinship.same_as(first)) {
      if (!found.events[event].event) {
        found.events[event] = EventInquiry(evidence, event).run(search, kinship);
      }
    }
  }
  return found;
}

}  // namespace m1pmu
