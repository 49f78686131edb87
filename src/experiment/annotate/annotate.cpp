#include "experiment/annotate/annotate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "analysis/annotation/diagnosis.h"
#include "experiment/annotate/lifts.h"
#include "experiment/annotate/loops.h"
#include "experiment/annotate/places.h"
#include "model/provenance.h"

namespace m1pmu {
namespace {

// Loop-carried chains are found only for this many of the hottest loops, since each takes a search
// of the trace's samples.
constexpr std::size_t kMostChains = 8;

std::string uop_pipes_text(const TracedInstruction& instruction) {
  if (instruction.fused) return "fused";
  const std::vector<PipeMask>& pipes = instruction.pipes;
  std::vector<std::string> parts;
  for (auto each = pipes.begin(); each != pipes.end(); ++each) {
    if (std::find(pipes.begin(), each, *each) != each) continue;
    const auto uops = std::ranges::count(pipes, *each);
    parts.push_back((uops > 1 ? fmt::format("{}*", uops) : "") + pipes_text(*each));
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, " + "));
}

void add_costs(const Trace& trace, Annotation& annotation) {
  const auto repetitions = static_cast<double>(trace.repetitions);
  double critical = 0;
  for (const TracedInstruction& each : trace.instructions) critical += each.critical_cycles;
  const double whole = critical + trace.harness_critical_cycles;
  annotation.harness_share = whole == 0 ? 0 : trace.harness_critical_cycles / whole;
  for (std::size_t index = 0; index < trace.instructions.size(); ++index) {
    const TracedInstruction& traced = trace.instructions[index];
    AnnotatedInstruction& each = annotation.instructions[index];
    each.runs = static_cast<double>(traced.runs) / repetitions;
    each.uops = traced.uops;
    each.pipes = uop_pipes_text(traced);
    each.units = traced.units;
    each.latency = traced.latency;
    each.critical = critical == 0 ? 1 / static_cast<double>(trace.instructions.size())
                                  : traced.critical_cycles / critical;
    for (const auto& [name, count] : traced.events)
      each.events[name] = static_cast<double>(count) / repetitions;
  }
  for (const PipeWork& busy : pipe_pressure(trace.work))
    annotation.pressure.push_back({pipes_text(busy.pipes), busy.cycles / repetitions});
}

// Puts the instructions in `order`, numbers the loops in that same order, and finds the
// loop-carried chains of the hottest.
void arrange_by_loop(const std::vector<std::uint32_t>& order, std::vector<TracedLoop> loops,
                     RunTracer& tracer, Annotation& annotation) {
  std::vector<std::size_t> places(order.size());
  std::vector<AnnotatedInstruction> code;
  for (const std::uint32_t number : order) {
    places[number] = code.size();
    code.push_back(std::move(annotation.instructions[number]));
  }
  const auto place_of = [&](std::uint32_t number) { return places[number]; };
  std::ranges::stable_sort(loops, {}, [&](const TracedLoop& loop) {
    return place_of(std::ranges::min(loop, {}, place_of));
  });
  for (const TracedLoop& loop : loops) {
    const AnnotatedInstruction& header = code[place_of(loop.front())];
    annotation.loops.push_back({header.loop, header.runs});
    for (const std::uint32_t number : loop)
      code[place_of(number)].loop = annotation.loops.size() - 1;
  }
  annotation.instructions = std::move(code);

  std::vector<std::size_t> hottest = hottest_loops(annotation);
  hottest.resize(std::min(hottest.size(), kMostChains));
  for (const std::size_t index : hottest) {
    const std::optional<CarriedChain> chain = tracer.carried_chain(loops[index]);
    if (!chain) continue;
    AnnotatedLoop& loop = annotation.loops[index];
    loop.chain_cycles = chain->cycles;
    std::ranges::transform(chain->instructions, std::back_inserter(loop.chain), place_of);
    std::ranges::sort(loop.chain);
  }
}

}  // namespace

Annotation annotate_run(SnippetRunner& runner, const Counts& usual, double cycles) {
  const std::shared_ptr<RunTracer> tracer = runner.trace(usual);
  const Trace trace = tracer->finish();
  // Run objdump in the background while the lifts are simulated.
  auto located = std::async(std::launch::async | std::launch::deferred, [&] {
    return locate_instructions(trace.instructions, runner.workload());
  });
  Lifter lifter(*tracer, trace, cycles);
  const Source& source = runner.backend().source();
  const std::optional<ModelUsed> model = model_used(source.machine);
  Annotation annotation{.model = model && !model->file.empty() ? model->file : source.core,
                        .file = runner.workload().file,
                        .cycles = cycles,
                        .lifts = lifter.lift_each()};
  annotation.instructions = located.get();
  add_costs(trace, annotation);
  std::vector<TracedLoop> loops = find_traced_loops(trace.instructions);
  const std::vector<std::uint32_t> order =
      listing_order(trace.instructions, annotation.instructions, loops);
  arrange_by_loop(order, std::move(loops), *tracer, annotation);
  const std::vector<CoreLimit> limits = diagnose(annotation, cycles, true).limits;
  if (!limits.empty() && limits.front() == CoreLimit::Memory)
    lifter.try_hits(annotation.instructions, order);
  return annotation;
}

}  // namespace m1pmu
