#include "experiment/table/pipes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/instructions/blockers.h"
#include "analysis/instructions/pipe_usage.h"
#include "base/text.h"
#include "snippet/generate/tests.h"

namespace m1pmu {
namespace {

// Whether the blocker is the first candidate of its unit, which is one that has no `like`. Such a
// blocker has the most pipes, so an error of one cycle in its time is worth the most uops, and its
// runs must be longer.
bool may_be_wide(const std::string& blocker) {
  return std::ranges::none_of(blocker_candidates(), [&](const BlockerCandidate& one) {
    return !one.like.empty() && blocker_name(one.text) == blocker;
  });
}

// The length of a run that has no loop. It need only be long enough to make the filling and
// draining of the pipeline negligible.
std::uint64_t instructions_without_a_loop(const InstructionTest& test, std::uint64_t most) {
  constexpr std::uint64_t kCopiesOfAForm = 120;
  constexpr std::uint64_t kFewest = 800;
  constexpr std::uint64_t kWithAWideBlocker = 2400;
  const Mix& mix = test.purpose.mix;
  if (mix.copies != 0 && (mix.subject.empty() || mix.subject == kFormsHelpers)) {
    return std::clamp(kCopiesOfAForm * test.body.size() / test.copies, kFewest, most);
  }
  return may_be_wide(mix.blocker) ? kWithAWideBlocker : kFewest;
}

// On hardware every mix gets about the same length of loop and of run. The loop then costs the same
// in a mix as in the blocker's own test, and cancels out. The simulator's runs are too short for
// that, so they have no loop.
TestLength length_of_mix(const InstructionTest& test, const TestLength& usual) {
  constexpr std::uint64_t kTimesUsual = 3;
  const std::uint64_t most = kTimesUsual * usual.throughput;
  const std::uint64_t instructions =
      most > usual.loop_instructions ? most : instructions_without_a_loop(test, most);
  const std::uint64_t body = test.body.size();
  return {.throughput = (instructions + body / 2) / body * test.copies,
          .loop_instructions = usual.loop_instructions + body / 2};
}

}  // namespace

void PipeTests::find_blockers(Batch& batch) {
  std::vector<std::string> texts;
  for (const BlockerCandidate& one : blocker_candidates()) texts.emplace_back(one.text);
  texts.emplace_back(kDoubleBlocker);
  texts.emplace_back(kFrontEndProbe);
  assemble_tests_of(texts, runner_.words());
  for (const std::string& text : texts) {
    blockers_.emplace(blocker_name(text), read_form(text, runner_.words()));
  }
  // A blocker uses other registers when it is the second form of a mix, so assemble those lines
  // too.
  std::vector<std::string> lines;
  for (const auto& [name, form] : blockers_) {
    constexpr unsigned kEveryRegister = 32;
    const InstructionTest test = mixed_test(form, kEveryRegister, form, kEveryRegister);
    lines.insert(lines.end(), test.setup.begin(), test.setup.end());
    lines.insert(lines.end(), test.body.begin(), test.body.end());
  }
  runner_.words().learn(lines);

  const FoundSnippet listing{{"pipe blockers", {}, fmt::format("{}", fmt::join(texts, "\n"))}};
  // A map calls this twice on one batch, and needs the entry only once.
  if (!batch.recording().has<BlockersEntry>()) {
    batch.run(BlockersEntry{}, {listing},
              [&](const Snippet&, Entry& entry) { find_pipe_layout(live_mixes(nullptr, entry)); });
  }
  // Take the layout from the recorded entry. That may have been resumed, and it is what the
  // analysis will read.
  if (batch.stopped_by()) return;
  layout_ = find_pipe_layout(recorded_mixes(*batch.recording().first<BlockersEntry>()));
}

void PipeTests::add_mixes(const Form& form, Entry& entry) const {
  find_pipe_usage(layout_, entry, live_mixes(&form, entry));
}

// A function that times a mix and adds the measurement to the entry. Its result points into the
// entry, and so is valid only until its next call.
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
    const auto write = mix.subject == kFormsHelpers ? mixed_helpers_test : mixed_test;
    test = write(*form, mix.copies, blocker, mix.blocker_copies);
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
