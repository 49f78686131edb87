#include "experiment/table/pipes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/instructions/pipe_usage.h"
#include "base/text.h"
#include "snippet/generate/tests.h"

namespace m1pmu {
namespace {

// Instructions of one uop, each of a kind that a core might give pipes of its own. Nothing is
// assumed of which pipes those are. Of two with the same pipes, the earlier is kept.
const std::vector<std::string>& candidate_blockers() {
  static const std::vector<std::string> kCandidates = {
      "add x0, x1, #1",
      "cmp x1, #1",
      "mrs x0, nzcv",
      "mul x0, x1, x2",
      "madd x0, x1, x2, x3",
      "udiv x0, x1, x2",
      "xpaci x0",
      "ldr x0, [x1, #2048]",
      "str x0, [x1, #3072]",
      "eor v0.16b, v1.16b, v2.16b",
      "fmul d0, d1, d2",
      "fcsel d0, d1, d2, eq",
      "frecpe d0, d1",
  };
  return kCandidates;
}

// Every mix has about the same length of loop and of run. What the loop and the pipeline's filling
// cost is then also in the blocker's own time, and cancels.
TestLength length_of_mix(const InstructionTest& test, const TestLength& usual) {
  constexpr std::uint64_t kTimesUsual = 3;
  const std::uint64_t repetitions = kTimesUsual * usual.throughput / test.body.size();
  return {.throughput = repetitions * test.copies,
          .loop_instructions = kHardwareTestLength.loop_instructions};
}

}  // namespace

void PipeTests::find_blockers(Batch& batch) {
  std::vector<std::string> texts = candidate_blockers();
  texts.emplace_back(kFrontEndProbe);
  assemble_tests_of(texts, runner_.words());
  std::vector<std::string> names;
  for (const std::string& text : texts) {
    const Form form = read_form(text, runner_.words());
    blockers_.emplace(form.mnemonic, form);
    if (text != kFrontEndProbe) names.push_back(form.mnemonic);
  }
  // A blocker has other registers as the second side of a mix.
  std::vector<std::string> lines;
  for (const auto& [name, form] : blockers_) {
    constexpr unsigned kEveryRegister = 32;
    const InstructionTest test = mixed_test(form, kEveryRegister, form, kEveryRegister);
    lines.insert(lines.end(), test.setup.begin(), test.setup.end());
    lines.insert(lines.end(), test.body.begin(), test.body.end());
  }
  runner_.words().learn(lines);

  const FoundSnippet listing{{"pipe blockers", {}, fmt::format("{}", fmt::join(texts, "\n"))}};
  // A map adds forms to its batch twice.
  if (!batch.recording().has<BlockersEntry>()) {
    batch.run(BlockersEntry{}, {listing}, [&](const Snippet&, Entry& entry) {
      find_pipe_layout(names, live_mixes(nullptr, entry));
    });
  }
  // From the entry, which may have been resumed, and which is what the analysis will read.
  if (!batch.stopped_by())
    layout_ = recorded_pipe_layout(*batch.recording().first<BlockersEntry>());
}

void PipeTests::add_mixes(const Form& form, Entry& entry) const {
  const std::optional<Throughput> throughput = throughput_of(entry);
  if (throughput) find_pipe_usage(layout_, throughput->cycles, live_mixes(&form, entry));
}

// Each timing is added to the entry, so it points there only until the next.
TimeMix PipeTests::live_mixes(const Form* form, Entry& entry) const {
  return [this, form, &entry](const Mix& mix) {
    Measurement measurement = run_mix(mix, form, entry);
    measurement.name = fmt::format("{}/{}", entry.name, entry.measurements.size() + 1);
    entry.measurements.push_back(std::move(measurement));
    return recorded_mixes(entry)(mix);
  };
}

Measurement PipeTests::run_mix(const Mix& mix, const Form* form, Entry& entry) const {
  const Form& blocker = blockers_.at(mix.blocker);
  if (form == nullptr) form = mix.subject.empty() ? &blocker : &blockers_.at(mix.subject);
  InstructionTest test{.purpose = {.role = TestRole::Mix, .mix = mix}};
  try {
    test = mixed_test(*form, mix.copies, blocker, mix.blocker_copies);
    test.purpose.mix = mix;
    test.shortening = 1;
    if (entry.harness.cycles.empty()) {
      std::vector<Event> no_events;
      runner_.count(test, no_events, entry);
    }
    return runner_.time(test, entry, length_of_mix(test, runner_.length()));
  } catch (const Error& error) {
    if (stops_batch(error.kind())) throw;
    Measurement failed = describe_test(test);
    failed.failure = Failure{error.kind(), error.failure().message};
    return failed;
  }
}

}  // namespace m1pmu
