#include "analysis/rules/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "analysis/rates/agreement.h"
#include "analysis/rules/cross_validation.h"
#include "analysis/rules/event_graph.h"
#include "analysis/rules/exceptions.h"
#include "analysis/rules/rule_search.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

constexpr std::size_t kLeastActive = 4;
constexpr std::size_t kLeastMnemonics = 2;
constexpr double kAccuracyWorthMention = 0.8;
// A rule that is less accurate than this on the further rows has captured how the training rows
// were run, and not what the event counts.
constexpr double kLeastFurtherAccuracy = 0.75;
constexpr std::size_t kExamplesShown = 5;

// "ldr x0, [x1]; nop (60 times)"
std::string code_in_brief(const Measurement& measurement) {
  constexpr std::size_t kStatementsShown = 3;
  const std::vector<std::string> statements = instruction_texts(measurement.text);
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
std::string rule_in_words(Rule rule, const RuleDataset& data) {
  const auto rank = [&](const RuleTerm& term) {
    const auto rows = static_cast<std::ptrdiff_t>(data.inputs()[term.input].by_row.size());
    const bool is_event = data.is_event(term.input);
    return std::tuple(term.coefficient < 0, !is_event, is_event ? 0 : -rows, term.input);
  };
  std::sort(rule.begin(), rule.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
  std::string words;
  for (const RuleTerm& term : rule) {
    const float size = std::abs(term.coefficient);
    if (!words.empty()) words += term.coefficient < 0 ? " - " : " + ";
    if (size > 1) words += fmt::format("{} * ", size);
    words += data.describe(term.input);
    if (size < 1) words += fmt::format(" / {}", std::round(1 / size));
  }
  return words;
}

// An event's rate in each row, or NaN.
std::vector<float> rates_of_event(const RuleDataset& data, std::size_t event) {
  std::vector<float> rates;
  for (const RateCell& cell : data.rates().column(event)) rates.push_back(cell.value);
  return rates;
}

// The search for one event's rule. The event's twins reuse the rule, but each is scored on its own
// counts.
struct SharedSearch {
  SharedSearch(const RuleDataset& data, const EventGraph& graph, std::size_t event)
      : target(rates_of_event(data, event)), usable_events(graph.usable_to_explain(event)) {
    target.resize(data.training_rows());
    rule = search_rule(data, target, usable_events);
  }

  std::vector<float> target;
  std::vector<bool> usable_events;
  Rule rule;
  std::vector<float> held_out;  // empty until a rule is good enough to need it
};

// Tests a rule on one event's counts, and gathers the evidence.
class RuleAssessment {
 public:
  RuleAssessment(const RuleDataset& data, std::size_t event, SharedSearch& search)
      : data_(data), search_(search), measured_(rates_of_event(data, event)) {
    result_.event = data.rates().events()[event];
  }

  Explanation run() {
    const Rule& rule = search_.rule;
    auto raised = rows_where([&](std::size_t row) { return measured_[row] > 0; });
    std::ranges::stable_sort(raised, std::greater(), [&](auto row) { return measured_[row]; });
    result_.raised_by = examples_of(raised);
    count_support(rows_where([&](std::size_t row) { return measured_[row] >= kActiveRate; }));
    if (result_.support == 0) return without_enough_evidence();

    for (std::size_t row = 0; row < measured_.size(); ++row) {
      predicted_.push_back(data_.predict(rule, row));
    }
    const double accuracy = score_predictions(training(measured_), predicted_).accuracy();
    if (!has_enough_support()) {
      // With so few rows some rule always fits. Only the very simplest is worth a mention.
      const bool is_lone_feature =
          rule.size() == 1 && rule[0].coefficient == 1 && !data_.is_event(rule[0].input);
      if (is_lone_feature && accuracy == 1) result_.best_try = rule_in_words(rule, data_);
      return without_enough_evidence();
    }
    if (accuracy < kAccuracyWorthMention) return result_;

    result_.best_try = rule_in_words(rule, data_);
    for (const RuleTerm& term : rule) {
      if (!data_.is_event(term.input)) continue;
      result_.best_try_uses.push_back(data_.rates().events()[term.input]);
    }
    count_support(rows_where([&](auto row) { return outcome(row) != Prediction::NotJudged; }));
    if (!has_enough_support()) return without_enough_evidence();
    const bool fits = accuracy >= kAccuracyThatHolds;
    if (!passes_further_tests() || (fits && !passes_cross_validation())) return result_;

    const auto wrong = rows_where([&](auto row) { return outcome(row) == Prediction::Wrong; });
    result_.accuracy = accuracy;
    result_.wrong = wrong.size();
    result_.exceptions = classify_exceptions(data_, wrong);
    if (fits) accept(wrong);
    return result_;
  }

 private:
  std::span<const float> training(std::span<const float> rows) const {
    return rows.first(data_.training_rows());
  }
  std::span<const float> further(std::span<const float> rows) const {
    return rows.subspan(data_.training_rows());
  }
  Prediction outcome(std::size_t row) const {
    return judge_prediction(measured_[row], predicted_[row]);
  }

  template <typename Test>
  std::vector<std::size_t> rows_where(Test test) const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < data_.training_rows(); ++row) {
      if (test(row)) rows.push_back(row);
    }
    return rows;
  }

  // The first rows, one for each mnemonic.
  std::vector<Example> examples_of(const std::vector<std::size_t>& rows) const {
    std::vector<Example> examples;
    std::set<std::size_t> shown;
    for (const std::size_t row : rows) {
      if (examples.size() == kExamplesShown) break;
      if (!shown.insert(data_.mnemonic_of(row)).second) continue;
      const Measurement& measurement = *data_.rates().rows()[row].measurement;
      examples.push_back({measurement.name, code_in_brief(measurement), measured_[row]});
      if (!predicted_.empty()) examples.back().predicted = predicted_[row];
    }
    return examples;
  }

  void count_support(const std::vector<std::size_t>& rows) {
    std::set<std::size_t> mnemonics;
    for (const std::size_t row : rows) mnemonics.insert(data_.mnemonic_of(row));
    result_.support = rows.size();
    result_.mnemonics = mnemonics.size();
  }

  bool has_enough_support() const {
    return result_.support >= kLeastActive && result_.mnemonics >= kLeastMnemonics;
  }

  Explanation without_enough_evidence() {
    result_.enough_evidence = false;
    const std::string like =
        result_.raised_by.empty() ? "" : " like " + result_.raised_by.front().measurement;
    if (result_.support == 0) {
      result_.advice = fmt::format(
          "It is never active: measure code{} that raises it to {} a repetition or more.", like,
          kActiveRate);
    } else {
      result_.advice = fmt::format(
          "It is active in {} of {}, and a rule needs {} measurements of {} mnemonics: measure "
          "more code{}, with other instructions.",
          count_of(result_.support, "usable measurement"), count_of(result_.mnemonics, "mnemonic"),
          kLeastActive, kLeastMnemonics, like);
    }
    return result_;
  }

  bool passes_further_tests() {
    const RuleScore score = score_predictions(further(measured_), further(predicted_));
    result_.further_support = score.judged;
    if (score.judged > 0) result_.further_accuracy = score.accuracy();
    return result_.further_accuracy.value_or(1) >= kLeastFurtherAccuracy;
  }

  bool passes_cross_validation() {
    if (search_.held_out.empty()) {
      search_.held_out = held_out_predictions(data_, search_.target, search_.usable_events);
    }
    // Leave out the rows for which the final rule has no prediction either.
    std::vector<float> judged(measured_);
    for (std::size_t row = 0; row < judged.size(); ++row) {
      if (std::isnan(predicted_[row])) judged[row] = kUnknownRate;
    }
    result_.held_out_accuracy = score_predictions(training(judged), search_.held_out).accuracy();
    return result_.held_out_accuracy >= kAccuracyThatHolds;
  }

  void accept(std::vector<std::size_t> wrong) {
    result_.rule = std::exchange(result_.best_try, "");
    result_.uses = std::exchange(result_.best_try_uses, {});
    result_.kind = result_.uses.empty() ? RuleKind::Features : RuleKind::Relation;

    std::ranges::stable_sort(wrong, std::greater(),
                             [&](auto row) { return std::abs(measured_[row] - predicted_[row]); });
    result_.counter_examples = examples_of(wrong);

    // Show one example of each predicted value first. That says more than five of the commonest
    // value.
    auto right = rows_where([&](auto row) { return outcome(row) == Prediction::Right; });
    const auto value = [&](std::size_t row) { return std::round(predicted_[row]); };
    std::ranges::stable_sort(right, {}, value);
    std::vector<std::size_t> varied;
    std::ranges::unique_copy(right, std::back_inserter(varied), {}, value);
    varied.insert(varied.end(), right.begin(), right.end());
    result_.examples = examples_of(varied);
  }

  const RuleDataset& data_;
  SharedSearch& search_;
  std::vector<float> measured_;  // by row
  std::vector<float> predicted_;
  Explanation result_;
};

std::vector<RateCell> cycles_of_rows(const RateTable& rates) {
  std::vector<RateCell> cycles(rates.rows().size());
  for (std::size_t row = 0; row < cycles.size(); ++row) {
    const auto& [entry, measurement] = rates.rows()[row];
    const std::optional<Rate> rate =
        rate_of(measurement->counts.cycles, entry->harness.of(*measurement).cycles,
                measurement->repetitions);
    if (rate) cycles[row] = cell_of(*rate, measurement->counts.cycles.size());
  }
  return cycles;
}

// Where the code gives a rule too, the counts cannot say which of the two the event follows.
bool is_twin_of_cycles(const Explanation& found, std::span<const RateCell> rates,
                       std::span<const RateCell> cycles) {
  const Agreement agreement = compare_events(rates, cycles);
  return found.enough_evidence && found.kind != RuleKind::Features && agreement.near_copy() &&
         !agreement.told_apart();
}

// A relation can explain only one of its events. The largest goes first, so that a whole is
// explained by its parts.
std::vector<std::size_t> largest_events_first(const RuleDataset& data) {
  std::vector<double> totals;
  for (std::size_t event = 0; event < data.rates().events().size(); ++event) {
    totals.push_back(0);
    for (const SparseValue& cell : data.inputs()[event].by_row) totals.back() += cell.value;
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

std::size_t Explanations::distinct_rules(double least_accuracy) const {
  std::set<std::string> rules;
  for (const Explanation& one : events) {
    if (one.kind == RuleKind::None) continue;
    if (std::min(one.accuracy, one.held_out_accuracy) >= least_accuracy) rules.insert(one.rule);
  }
  return rules.size();
}

Explanations explain(const Recording& recording, const ExplainProgress& progress) {
  const RuleDataset data(recording);
  const std::vector<EventId>& ids = data.rates().events();
  EventGraph graph(data);
  Explanations found{.measurements = data.training_rows(), .mnemonics = data.mnemonic_count()};
  found.events.resize(ids.size());
  const std::vector<RateCell> cycles = cycles_of_rows(data.rates());
  std::size_t done = 0;
  for (const std::size_t first : largest_events_first(data)) {
    if (progress) progress(done++, ids.size());
    if (found.events[first].event) continue;
    SharedSearch search(data, graph, first);
    std::vector<std::size_t> twins = graph.same_as(first);
    twins.push_back(first);
    for (const std::size_t event : twins) {
      Explanation& one = found.events[event];
      if (one.event) continue;
      one = RuleAssessment(data, event, search).run();
      one.twin_of_cycles = is_twin_of_cycles(one, data.rates().column(event), cycles);
      for (const std::size_t twin : graph.same_as(event)) one.same_as.push_back(ids[twin]);
      if (one.kind == RuleKind::Relation) graph.add_relation(event, search.rule);
    }
  }
  return found;
}

}  // namespace m1pmu
