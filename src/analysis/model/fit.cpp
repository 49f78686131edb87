#include "analysis/model/fit.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/model/cost_search.h"
#include "analysis/model/fusion_fit.h"
#include "analysis/model/origins.h"
#include "analysis/model/pipe_search.h"
#include "base/error.h"
#include "model/figures.h"
#include "model/file.h"
#include "model/provenance.h"

namespace m1pmu {
namespace {

// How badly a core fits: the fraction of timings that it gets wrong, plus the fraction of sizes.
double unlikeness(const CoreConfig& core, const std::vector<Trial>& trials, const Probed& probed) {
  double votes = 0;
  double against = 0;
  for (const Trial& trial : trials) {
    if (trial.kind != TrialKind::Latency && trial.kind != TrialKind::Throughput) continue;
    votes += trial.votes();
    against += trial.misfit(estimate_for(trial, core));
  }
  const std::vector<FittedSize> sizes = sizes_from(probed, core);
  const auto differing = static_cast<double>(std::ranges::count_if(sizes, &FittedSize::differs));
  return against / std::max(votes, 1.0) + differing / std::max<double>(sizes.size(), 1);
}

CoreModel nearest_built_in(const Source& source, const std::vector<Trial>& trials,
                           const Probed& probed) {
  const std::vector<std::string> names = built_in_core_names();
  if (std::ranges::count(names, source.core) != 0) return built_in_core(source.core);
  // Of two cores that fit equally, prefer the one that took over fewer figures from another.
  std::map<std::pair<double, std::size_t>, CoreModel> ranked;
  for (const std::string& name : names) {
    CoreModel core = built_in_core(name);
    const std::pair rank(unlikeness(config_of(core), trials, probed),
                         provenance_of(core).taken_over);
    ranked.emplace(rank, std::move(core));
  }
  return ranked.begin()->second;
}

// The best value of each kind of figure depends on the others, so the searches are repeated until a
// round gains nothing.
void search_figures(Ballot& ballot, std::size_t trials) {
  constexpr int kMostRounds = 5;
  const auto misfit = [&] {
    double sum = 0;
    for (std::size_t index = 0; index < trials; ++index) sum += ballot.misfit(index);
    return sum;
  };
  fit_width(ballot);
  fit_plain_latencies(ballot);
  for (int round = 0; round < kMostRounds; ++round) {
    const double before = misfit();
    fit_failure_penalty(ballot);
    fit_divider(ballot);
    // The first round places pipes by instructions of one or two uops only. A longer one may be
    // slow for another reason, which fit_classes() must find first.
    fit_groups(ballot, round == 0 ? 2 : kLongestTrial);
    regroup_classes(ballot);
    fit_classes(ballot);
    fit_pointer_lead(ballot);
    if (round > 0 && before - misfit() < kLeastGain) break;
  }
}

void list_forms(const Ballot& ballot, const std::vector<Trial>& trials,
                const InstructionTable& table, ModelFit& fit) {
  constexpr double kTolerance = 0.1;
  std::set<std::size_t> used;
  std::set<std::size_t> missed;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const double estimate = ballot.estimate_of(index);
    for (const TestReading& reading : trials[index].readings) {
      if (reading.form >= table.rows.size()) continue;
      used.insert(reading.form);
      if (trials[index].kind > TrialKind::Throughput || reading.agrees_with(estimate)) continue;
      if (std::abs(estimate - reading.value) > kTolerance * reading.value)
        missed.insert(reading.form);
    }
  }
  fit.forms = used.size();
  for (const std::size_t form : missed) fit.unexplained.push_back(table.rows[form].entry->name);
}

}  // namespace

ModelFit fit_model(const Recording& recording, const EventTable& events, const CoreModel* base) {
  const Source& source = recording.source;
  const InstructionTable table = analyze_instructions(recording, events);
  const std::vector<Trial> trials = trials_of(
      recording, table, config_of(base != nullptr ? *base : built_in_core("firestorm")).costs);
  const FusionTable fusion = analyze_fusion(recording, events);
  if (fusion.empty() && (table.rows.empty() || trials.empty())) {
    throw Error(
        ErrorKind::Recording,
        std::string(table.rows.empty() ? "the recording holds no instruction table"
                                       : "no form of the recording's instruction table was timed") +
            ", so no model can be built from it; make one with `m1pmu map -o DIR` or "
            "`m1pmu table -o FILE`");
  }
  const Probed probed = read_probes(recording, events);
  const CoreModel start = base != nullptr ? *base : nearest_built_in(source, trials, probed);
  CoreConfig core = config_of(start);
  fit_fusion(fusion, core.costs);
  Ballot ballot(trials, std::move(core));
  search_figures(ballot, trials.size());

  ModelFit fit;
  CoreModel& model = fit.model;
  model.take_over(start);
  // A model file can name only a built-in core as its base.
  if (!start.file.empty() && !start.base.empty()) model.base = start.base;
  model.name = source.core;
  model.chip = source.chip;
  model.type = core_type_of(source.core).value_or(start.type);
  state_figures(ballot, sizes_from(probed, ballot.core()), fusion, source, model);
  config_of(model);
  list_forms(ballot, trials, table, fit);
  fit.unexplained_fusion = unexplained_fusion(fusion, ballot.core().costs);
  return fit;
}

}  // namespace m1pmu
