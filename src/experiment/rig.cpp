#include "experiment/rig.h"

#include <fmt/format.h>

#include "base/interrupt.h"

namespace m1pmu {

Deadline::Deadline(std::optional<Seconds> timeout) : timeout_(timeout) {}

Seconds Deadline::allow_run(const std::string& file) const {
  const Seconds total = timeout_.value_or(limits::kSnippetTime);
  const Seconds left = total - (std::chrono::steady_clock::now() - start_);
  if (left > Seconds::zero()) return timeout_ ? left : std::min(left, limits::kRunTime);
  throw Error(ErrorKind::Timeout,
              fmt::format("its runs took more than {:g} s in all; lower 'iterations', or raise "
                          "--timeout",
                          total.count()),
              file);
}

Rig::Rig(const Lab& lab, const Snippet& snippet, Entry& entry, const Deadline& deadline,
         Counting counting)
    : Rig(lab, snippet, entry, deadline, lab.backend.target(counting)) {}

Rig::Rig(const Lab& lab, const Snippet& snippet, Entry& entry, const Deadline& deadline,
         const Target& target)
    : entry_(entry),
      deadline_(deadline),
      backend_(lab.backend),
      workload_(build_workload(snippet, lab.parameters, target)) {
  // From the code and not its place in the batch, so that a resumed batch equals an unbroken one.
  std::uint64_t seed = lab.backend.source().seed;
  for (const std::uint32_t word : workload_.program(Variant::Real).body) {
    seed = Random(seed ^ word).next();
  }
  session_ = lab.backend.load(workload_, seed);
  run({Variant::Real});
  if (snippet.fake) run({Variant::Fake});
}

Measurement Rig::measurement(Variant variant, std::string name) const {
  return {.name = std::move(name),
          .text = workload_.program(variant).body_text,
          .code = workload_.program(variant).body,
          .repetitions = static_cast<double>(workload_.repetitions())};
}

Reading Rig::run(const RunRequest& request) {
  constexpr int kMostAttempts = 200;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    throw_if_interrupted();
    const Seconds allowed = deadline_.allow_run(workload_.file);
    ++entry_.runs;
    const Reading reading = session_->run(request, allowed);
    if (!reading.disturbed) return reading;
    ++entry_.dropped;
  }
  throw Error(ErrorKind::Refused,
              fmt::format("{} runs in a row were preempted or had their counters overwritten; stop "
                          "other work on that CPU, pick another with --cpu, or lower 'iterations'",
                          kMostAttempts),
              workload_.file);
}

Reading Rig::sample(const RunRequest& request, Counts& counts) {
  const Reading reading = run(request);
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    const std::optional<std::uint64_t> count = reading.counts[counter];
    if (!count) continue;
    if (counter == kCycleCounter) {
      counts.cycles.push_back(*count);
    } else if (counter == kInstructionCounter) {
      counts.instructions.push_back(*count);
    } else if (const EventId event = request.selection[counter]) {
      const auto counted_on = backend_.chooses_counters() ? std::optional(counter) : std::nullopt;
      counts.samples_of(event, counted_on).push_back(*count);
    }
  }
  return reading;
}

}  // namespace m1pmu
