#include "experiment/measure/prediction.h"

#include <fmt/format.h>

#include "analysis/rates/rate.h"
#include "base/text.h"
#include "experiment/annotate/annotate.h"
#include "experiment/runner/batch.h"
#include "experiment/runner/open_backend.h"
#include "model/core_model.h"

namespace m1pmu {
namespace {

std::unique_ptr<Backend> open_predictor(const BackendOptions& simulator) {
  return open_backend(simulator, [](const std::string&) {});
}

template <typename Annotate>
void warn_if_it_fails(Entry& entry, Annotate annotate) try {
  annotate();
} catch (const Error& error) {
  if (stops_batch(error.kind())) throw;
  entry.ran.warnings.push_back("there is no annotation: " + error.failure().describe());
}

}  // namespace

BackendOptions simulator_for(const Backend& measured, BackendOptions given) {
  given.noise = 0;
  given.kind = BackendKind::Sim;
  const Source& source = measured.source();
  if (source.simulated()) return given;
  const bool is_known = &find_chip(source.chip) != &unknown_chip();
  if (!given.model && !is_known) {
    throw Error(ErrorKind::Usage,
                "--annotate needs a model of this chip; make one with 'm1pmu map -o DIR', and add "
                "--backend native --model DIR");
  }
  given.core = core_type_of(source.core);
  if (given.model && given.core.value_or(given.model->type) != given.model->type) {
    throw Error(
        ErrorKind::Usage,
        fmt::format(
            "this is a model of the {} core, and the code would run on {}; choose with --core",
            to_string(given.model->type), source.core),
        given.model->file);
  }
  given.chip = given.model ? std::nullopt : std::optional(source.chip);
  open_predictor(given);
  return given;
}

CountedCode count_and_annotate(const RunContext& context, const BackendOptions& simulator,
                               Snippet snippet, std::span<const Event> events,
                               const Sampling& sampling, Entry& entry) {
  snippet.options.wants_lines = true;
  const auto annotate = [&](SnippetRunner& runner, const CountedCode& counted) {
    const Measurement& measurement = counted.measurement;
    const Rate cycles = rate_of(context.events.cycles(), measurement, counted.harness).value();
    warn_if_it_fails(entry, [&] {
      entry.as<SingleEntry>().annotation =
          annotate_run(runner, measurement.counts, std::max(cycles.value, 0.0));
    });
  };
  const Source& source = context.backend.source();
  if (source.simulated() && !source.machine.contains("noise"))
    return count_code(context, snippet, events, sampling, entry, annotate);

  CountedCode counted = count_code(context, snippet, events, sampling, entry);
  // The simulator is opened only for this step, so that its threads never run during a measurement.
  warn_if_it_fails(entry, [&] {
    const std::unique_ptr<Backend> backend = open_predictor(simulator);
    Entry predicted{.name = entry.name};
    count_code({*backend, context.events, context.parameters, context.timeout}, snippet,
               std::array{context.events.cycles()}, {.samples = 3}, predicted, annotate);
    for (const std::string& sentence : predicted.ran.assumptions) {
      std::vector<std::string> known = entry.ran.assumptions;
      add_new(known, {sentence});
      if (known != entry.ran.assumptions)
        entry.ran.assumptions.push_back("for the prediction, " + sentence);
    }
  });
  return counted;
}

}  // namespace m1pmu
