#include "experiment/map/map.h"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <set>

#include "analysis/identify/identify.h"
#include "base/text.h"
#include "chip/structures.h"
#include "experiment/measure/measure.h"
#include "experiment/scan/scan.h"
#include "experiment/sweep/sweep.h"
#include "experiment/table/fusion.h"
#include "experiment/table/table.h"
#include "model/selector.h"
#include "snippet/generate/word_cache.h"

namespace m1pmu {
namespace {

// The ids that count something. An id that counts nothing still shows a spike now and then, so one
// is live only if it counted in most runs of some code.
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

// Adds the forms that a model needs. It takes two forms of a class with a trait to tell that the
// trait matters, and one form for each pair of traits that occur together, as in
// `float_divide:double:q`.
void add_forms_for_a_model(const std::vector<std::string>& forms, std::set<std::size_t>& chosen) {
  WordCache words;
  words.learn(forms);
  std::map<Selector, std::vector<std::size_t>> matching;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    const std::optional<std::uint32_t> word = words.word_of(forms[index]);
    if (!word) continue;
    const Selector own = selector_of(decode(*word));
    std::set<Traits> sets = {0};
    for (Traits first = own.traits; first != 0; first &= first - 1) {
      for (Traits second = first; second != 0; second &= second - 1) {
        sets.insert((first & -first) | (second & -second));
      }
    }
    for (const Traits traits : sets) matching[{own.uop_class, traits}].push_back(index);
  }
  for (const int traits : {2, 1, 0}) {
    for (const auto& [selector, all] : matching) {
      if (std::popcount(selector.traits) != traits) continue;
      auto lacking = (traits == 2 ? 1 : 2) - std::ranges::count_if(all, [&](std::size_t each) {
                       return chosen.contains(each);
                     });
      for (const std::size_t index : all)
        lacking -= lacking > 0 && chosen.insert(index).second ? 1 : 0;
    }
  }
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
    // Count every live id, and not only the candidates for open names, so that `explain` can use
    // these forms too.
    TableOptions options{.ids = live_ids_of(batch_.recording())};
    options.ids.insert(round.ids);
    run_table(context_, round.instructions, options, batch_);
  }

  void test_fusion(const std::vector<FusionSubject>& subjects) {
    run_fusion(with_names(), subjects, batch_);
  }

  // A miss event shows a knee more clearly than cycles do, so the probes get the names found so
  // far.
  void scan_probes(const std::vector<FoundSnippet>& probes) {
    const RunContext context = with_names();
    batch_.run(ScanEntry{}, probes, [&](const Snippet& probe, Entry& entry) {
      scan_snippet(context, {.sizes_only = true}, probe, entry);
    });
  }

  void time_chains(const std::vector<FoundSnippet>& chains) {
    if (chains.empty() || batch_.stopped_by()) return;
    batch_.run(SingleEntry{}, chains, [&](const Snippet& chain, Entry& entry) {
      measure_snippet(context_, {.events = "cycles"}, chain, entry);
    });
  }

 private:
  RunContext with_names() {
    if (!named_) add_inferred_names(identify(batch_.recording()), named_.emplace(context_.events));
    return {context_.backend, *named_, context_.parameters, context_.timeout};
  }

  const RunContext& context_;
  Batch& batch_;
  std::optional<Sweep> sweep_;
  std::optional<EventTable> named_;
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
  // A mnemonic with fewer forms than this has only one operation, in different widths.
  constexpr std::size_t kFormsOfSeveralKinds = 5;
  std::map<std::string_view, std::vector<std::size_t>> by_mnemonic;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    by_mnemonic[split_words(forms[index]).front()].push_back(index);
  }
  std::set<std::size_t> chosen;
  for (const auto& [mnemonic, all] : by_mnemonic) {
    chosen.insert(all.back());
    if (all.size() >= kFormsOfSeveralKinds) chosen.insert(all.front());
  }
  add_forms_for_a_model(forms, chosen);
  std::vector<std::string> sample;
  sample.reserve(chosen.size());
  for (const std::size_t index : chosen) sample.push_back(forms[index]);
  return sample;
}

std::vector<FoundSnippet> load_prediction_tests() {
  // The memory holds zeros, so every load gives 0. The multiplications make the chain slow unless a
  // prediction breaks it.
  const auto chain = [](std::string_view name, std::string_view load) {
    return FoundSnippet{{std::string(name),
                         {},
                         fmt::format("//@ memory 16KiB\n//@ setup\nmov x1, #0\n//@ real\n{}\n.rept "
                                     "6\nmul x1, x1, x1\n.endr\n",
                                     load)}};
  };
  return {chain(kAddressPredictionTest, "ldr w1, [x28, x1]"),
          chain(kValuePredictionTest,
                "eor x27, x27, x27, lsl #7\neor x27, x27, x27, lsr #9\nand x2, x27, #8192 - 8\n"
                "add x2, x2, x1\nldr w1, [x28, x2]")};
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
  step("fusion", [&] { mapper.test_fusion(plan.fusions); });
  step(count_of(plan.probes.size(), "probe"), [&] {
    mapper.scan_probes(plan.probes);
    mapper.time_chains(plan.chains);
  });
}

}  // namespace m1pmu
