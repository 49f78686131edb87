#include "experiment/map/map.h"

#include <fmt/format.h>

#include <map>

#include "analysis/identify/identify.h"
#include "base/text.h"
#include "experiment/scan/scan.h"
#include "experiment/sweep/sweep.h"
#include "experiment/table/table.h"

namespace m1pmu {
namespace {

// A silent id spikes now and then, so an id is live only if it counted in most runs of some code.
IdSet live_ids_of(const Recording& recording) {
  IdSet live;
  for (const Entry& entry : recording.entries) {
    for (const Measurement& measurement : entry.measurements) {
      for (const Series& series : measurement.counts.series) {
        const auto zeros = static_cast<std::size_t>(std::ranges::count(series.samples, 0U));
        if (2 * zeros < series.samples.size()) live.insert(series.event);
      }
    }
  }
  return live;
}

class ChipMapper {
 public:
  ChipMapper(const RunContext& context, Batch& batch) : context_(context), batch_(batch) {}

  void sweep_pairs(const std::vector<FoundSnippet>& pairs) {
    sweep_.emplace(context_, std::nullopt, batch_);
    sweep_->add(pairs);
  }

  void measure_forms(const std::vector<std::string>& forms) {
    run_table(context_, forms, {.ids = live_ids_of(batch_.recording())}, batch_);
  }

  void split_groups() {
    const NextRound round = next_round(identify(batch_.recording()), batch_.recording());
    if (sweep_ && !round.pairs.empty()) sweep_->add(find_snippets(round.pairs));
    if (round.instructions.empty()) return;
    // Every id, and not only those of the groups, so that `explain` can use these forms too.
    TableOptions options{.ids = live_ids_of(batch_.recording())};
    options.ids.insert(round.ids);
    run_table(context_, round.instructions, options, batch_);
  }

  // A miss event shows a knee more clearly than cycles do, so the probes get the names found so
  // far.
  void scan_probes(const std::vector<FoundSnippet>& probes) {
    EventTable named = context_.events;
    add_inferred_names(identify(batch_.recording()), named);
    const RunContext context{context_.backend, named, context_.parameters, context_.timeout};
    batch_.run(ScanEntry{}, probes, [&](const Snippet& probe, Entry& entry) {
      scan_snippet(context, {.sizes_only = true}, probe, entry);
    });
  }

 private:
  const RunContext& context_;
  Batch& batch_;
  std::optional<Sweep> sweep_;
};

}  // namespace

void MapSteps::run(std::string_view title, const std::function<void()>& step) {
  console_.note(fmt::format("step {} of {}: {}", ++done_, count_, title));
  try {
    step();
  } catch (const Error& error) {
    if (stops_batch(error.kind()) || error.kind() == ErrorKind::Io) throw;
    failures_.push_back(fmt::format("{}: {}", title, error.failure().describe()));
    console_.warning("going on without " + failures_.back());
  }
}

std::vector<std::string> sample_of_forms(const std::vector<std::string>& forms) {
  // A mnemonic with fewer forms than this has only widths of one operation.
  constexpr std::size_t kFormsOfSeveralKinds = 5;
  std::map<std::string_view, std::vector<std::size_t>> by_mnemonic;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    by_mnemonic[split_words(forms[index]).front()].push_back(index);
  }
  std::vector<std::string> sample;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    const std::vector<std::size_t>& all = by_mnemonic.at(split_words(forms[index]).front());
    if (index == all.back() || (index == all.front() && all.size() >= kFormsOfSeveralKinds)) {
      sample.push_back(forms[index]);
    }
  }
  return sample;
}

void measure_chip(const RunContext& context, const MapPlan& plan, Batch& batch, MapSteps& steps) {
  const auto step = [&](std::string_view title, const std::function<void()>& measure) {
    steps.run(title, measure);
    if (batch.stopped_by()) throw Error(*batch.stopped_by());
  };
  ChipMapper mapper(context, batch);
  step(count_of(plan.pairs.size(), "pair"), [&] { mapper.sweep_pairs(plan.pairs); });
  step(count_of(plan.forms.size(), "instruction form"), [&] { mapper.measure_forms(plan.forms); });
  step("experiments for the names that are still open", [&] { mapper.split_groups(); });
  step(count_of(plan.probes.size(), "probe"), [&] { mapper.scan_probes(plan.probes); });
}

}  // namespace m1pmu
