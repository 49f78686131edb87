#include "analysis/profile/sampled_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/profile/causes.h"
#include "analysis/programs/stat_metrics.h"
#include "base/text.h"
#include "chip/formula.h"
#include "model/slots.h"

namespace m1pmu {
namespace {

// A top-down share or a unit is left out if its standard error is over these.
constexpr double kMostShareError = 0.03;
constexpr double kMostUnitError = 0.05;
// A ratio is left out if its error is over this fraction of its value. Near zero that would be too
// strict, so a rate or an MPKI may instead have the absolute error below.
constexpr double kMostRelativeError = 0.15;
constexpr double kMostRateError = 0.002;
constexpr double kMostMpkiError = 0.05;
// With fewer samples than this, a function's own count has more than that relative error.
constexpr double kFewestSamplesForMetric = 1 / (kMostRelativeError * kMostRelativeError);
// Metrics that use cycles are left out if more than this fraction of a function's cycles,
// instructions or uops skidded in from other functions.
constexpr double kMostBlur = 0.1;

double greatest_error(const MetricDefinition& metric, double value) {
  if (metric.group == kTopdownGroup) return kMostShareError;
  if (metric.unit) return kMostUnitError;
  const double near_zero = metric.fraction                  ? kMostRateError
                           : metric.name.ends_with("_mpki") ? kMostMpkiError
                                                            : 0;
  return std::max(kMostRelativeError * value, near_zero);
}

double sum_of_events(const std::vector<std::size_t>& events, const std::vector<double>& counts) {
  double sum = 0;
  for (const std::size_t event : events) sum += counts[event];
  return sum;
}

template <typename Term>
double count_of_term(const Term& term, const std::vector<double>& counts) {
  const double count = sum_of_events(term.events, counts);
  return term.per.empty() ? count : count / sum_of_events(term.per, counts);
}

std::vector<std::string> names_for_metrics(const ProfileEntry& profile, const Charges& charges,
                                           const EventTable& table) {
  std::vector<std::string> names(profile.events.size());
  std::set<std::pair<std::string, std::uint64_t>> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const SampledEvent& event = profile.events[i];
    if (!event.pass || event.timing == SampleTiming::Borrowed || charges.events[i].period == 0) {
      continue;
    }
    const std::string name = canonical_event_name(event.name, table);
    if (seen.emplace(name, *event.pass).second) names[i] = name;
  }
  return names;
}

CoreSlots slots_of_source(const Source& source, const EventTable& table) {
  const std::optional<CoreType> type = table.chip().type_of_core(source.core);
  return (type ? slots_of(table, *type) : std::nullopt).value_or(CoreSlots());
}

}  // namespace

SampledMetrics::SampledMetrics(const ProfileEntry& profile, const Charges& charges,
                               const Source& source, const EventTable& table,
                               const std::vector<std::string>& names)
    : profile_(profile),
      charges_(charges),
      table_(table),
      names_(names_for_metrics(profile, charges, table)),
      cycles_(events_named("cycles")),
      instructions_(events_named("instructions")),
      uops_(events_named("RETIRE_UOP")),
      all_allowed_(names.empty()),
      slots_(slots_of_source(source, table)),
      evaluator_(table, source.core, names.empty() ? allowed_metrics() : names) {
  for (const auto& metric : evaluator_.metrics()) recipes_.push_back(recipe_for(*metric));
}

SampledMetrics::Events SampledMetrics::events_named(const std::string& name) const {
  const std::string wanted = canonical_event_name(name, table_);
  Events events;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (names_[i] == wanted) events.push_back(i);
  }
  return events;
}

SampledMetrics::Recipe SampledMetrics::recipe_for(const MetricDefinition& metric) const {
  // Those of `events` that share a pass with one of `others`.
  const auto beside = [&](Events events, const Events& others) {
    std::set<std::optional<std::uint64_t>> passes;
    for (const std::size_t other : others) passes.insert(profile_.events[other].pass);
    std::erase_if(events,
                  [&](std::size_t one) { return !passes.contains(profile_.events[one].pass); });
    return events;
  };
  Recipe recipe;
  std::vector<Term> terms;
  for (const std::string& name : metric.events) {
    const bool replaced = terms.empty() && metric.issued_uops &&
                          !events_named(to_string(*metric.issued_uops)).empty();
    const std::string counted = replaced ? to_string(*metric.issued_uops) : name;
    terms.push_back({counted, events_named(counted)});
    recipe.has_cycles = recipe.has_cycles || terms.back().events == cycles_;
    if (terms.back().events.empty()) recipe.missing.push_back(name);
  }
  Events common = terms.front().events;
  for (const Term& term : terms) common = beside(common, term.events);
  // Use the passes that have all of the events. If there are none, divide each event by the cycles,
  // or else the instructions, of its own passes.
  for (const Events* basis : {&std::as_const(common), &cycles_, &instructions_}) {
    recipe.terms.clear();
    for (const Term& term : terms) {
      const Events events = beside(term.events, *basis);
      if (events.empty()) break;
      recipe.terms.push_back(
          {term.name, events, basis == &common ? Events() : beside(*basis, events)});
    }
    if (recipe.terms.size() == terms.size()) break;
    recipe.terms.clear();
  }
  std::set<std::size_t> inputs;
  for (const Term& term : recipe.terms) {
    inputs.insert(term.events.begin(), term.events.end());
    inputs.insert(term.per.begin(), term.per.end());
  }
  recipe.inputs.assign(inputs.begin(), inputs.end());
  return recipe;
}

std::vector<std::string> SampledMetrics::allowed_metrics() const {
  std::vector<std::string> names;
  for (const MetricDefinition& metric : metrics_of(table_)) {
    if (!recipe_for(metric).terms.empty()) names.emplace_back(metric.name);
  }
  return names;
}

// Whether the metric's standard error is small enough to show it. Each count is moved by its own
// error, in both directions because formulas contain max(), and the larger effects are added in
// quadrature.
bool SampledMetrics::supports(const MetricDefinition& metric, const Recipe& recipe,
                              std::vector<double> counts, const std::vector<double>& errors) const {
  const auto evaluated = [&] {
    return evaluate_formula(metric.formula, [&](std::string_view name) -> double {
      if (name == kWidthSymbol) return slots_.width;
      if (name == kPipesSymbol && metric.unit) return slots_.pipes_of(*metric.unit);
      const auto term = std::find(metric.events.begin(), metric.events.end(), name);
      return count_of_term(recipe.terms.at(term - metric.events.begin()), counts);
    });
  };
  const double value = evaluated();
  double room = std::pow(greatest_error(metric, value), 2);
  for (const std::size_t event : recipe.inputs) {
    const double count = counts[event];
    counts[event] = count + errors[event];
    const double up = evaluated() - value;
    counts[event] = std::max(0.0, count - errors[event]);
    const double down = evaluated() - value;
    counts[event] = count;
    room -= std::max(up * up, down * down);
    if (std::isunordered(up, down) || room < 0) return false;
  }
  return true;
}

MetricReport SampledMetrics::evaluate(const std::vector<double>& counts,
                                      const std::vector<bool>& wanted) const {
  const auto& metrics = evaluator_.metrics();
  MetricReport report = evaluator_.evaluate(
      [&](const std::string& name,
          const MetricDefinition& metric) -> std::optional<MetricEvaluator::Count> {
        std::size_t index = 0;
        while (metrics[index].get() != &metric) ++index;
        for (const Term& term : recipes_[index].terms) {
          if (wanted[index] && term.name == name) return {{count_of_term(term, counts)}};
        }
        return std::nullopt;
      });
  for (std::size_t i = 0; i < recipes_.size(); ++i) report.values[i].missing = recipes_[i].missing;
  // Asking for the four shares also adds the units, whose events may not have been sampled.
  std::erase_if(report.values,
                [&](const MetricValue& one) { return all_allowed_ && !one.missing.empty(); });
  return report;
}

MetricReport SampledMetrics::report_on(std::span<const Charge> charges, bool blurred) const {
  std::vector<double> counts;
  std::vector<double> errors;
  for (std::size_t i = 0; i < charges.size(); ++i) {
    // The number of samples has a Poisson error. One is added, because part of a period is always
    // counted without giving a sample.
    const double period = charges[i].samples >= 1 ? charges[i].weight / charges[i].samples
                                                  : charges_.events[i].period;
    counts.push_back(charges[i].weight);
    errors.push_back(std::hypot(period * std::sqrt(charges[i].samples + 1), charges[i].doubt));
  }
  std::vector<bool> wanted;
  std::vector<std::string> unsupported;
  bool hides_blurred = false;
  for (std::size_t i = 0; i < recipes_.size(); ++i) {
    const MetricDefinition& metric = *evaluator_.metrics()[i];
    const Recipe& recipe = recipes_[i];
    const bool is_blurred = blurred && recipe.has_cycles && !recipe.terms.empty();
    const bool is_possible = !recipe.terms.empty() && !is_blurred;
    wanted.push_back(is_possible && supports(metric, recipe, counts, errors));
    hides_blurred = hides_blurred || is_blurred;
    if (is_possible && !wanted.back()) unsupported.emplace_back(metric.name);
  }
  MetricReport report = evaluate(counts, wanted);
  if (hides_blurred) {
    report.notes.emplace_back(
        "It runs so briefly between calls and returns that skid mixes its cycles with those of "
        "other functions, so the figures that rest on them are left out.");
  }
  if (!unsupported.empty()) {
    report.notes.push_back(
        fmt::format("Left out, as too few samples support them: {}.", join_names(unsupported)));
  }
  // Every share and unit is divided by the cycles, so an error in those moves all of them at once.
  // Name no limit if one standard error of the cycles would change it.
  for (const double sign : {-1, 1}) {
    if (!report.bottleneck) break;
    std::vector<double> moved = counts;
    for (const std::size_t event : cycles_) moved[event] += sign * errors[event];
    const std::optional<Bottleneck> other = evaluate(moved, wanted).bottleneck;
    if (other &&
        (other->share != report.bottleneck->share || other->unit != report.bottleneck->unit)) {
      report.bottleneck.reset();
      report.notes.emplace_back("Two limits are too close for these samples to tell them apart.");
    }
  }
  return report;
}

MetricReport SampledMetrics::of_function(std::size_t function) const {
  const std::span<const Charge> own = charges_.of(function);
  double samples = 0;
  for (std::size_t i = 0; i < own.size(); ++i) samples += names_[i].empty() ? 0 : own[i].samples;
  if (recipes_.empty() || samples < kFewestSamplesForMetric) return {};

  bool blurred = false;
  double part_of_program = 0;
  for (const Events* basis : {&cycles_, &instructions_, &uops_}) {
    double weight = 0;
    double crossing = 0;
    double whole = 0;
    for (const std::size_t event : *basis) {
      weight += own[event].weight;
      crossing += own[event].crossing;
      whole += charges_.events[event].total.weight;
    }
    // `crossing` has only the samples at the first instruction after a call or return. Samples skid
    // in for the whole length of the skid, so multiply by its mean.
    blurred = blurred || crossing * (kLeastSkid + kMostSkid) / 2 > kMostBlur * weight;
    if (whole > 0) part_of_program = std::max(part_of_program, weight / whole);
  }
  // Samples with no candidate cause could belong to any function, so each function's doubt grows in
  // proportion to its share of the program.
  std::vector<Charge> charges(own.begin(), own.end());
  for (std::size_t i = 0; i < charges.size(); ++i) {
    charges[i].doubt += part_of_program * charges_.events[i].unseen;
  }
  return report_on(charges, blurred);
}

MetricReport SampledMetrics::of_whole() const {
  std::vector<Charge> totals;
  totals.reserve(charges_.events.size());
  for (const Charges::OfEvent& event : charges_.events) totals.push_back(event.total);
  return recipes_.empty() && all_allowed_ ? MetricReport() : report_on(totals, false);
}

}  // namespace m1pmu
