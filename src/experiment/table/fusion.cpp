#include "experiment/table/fusion.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "analysis/instructions/fusion.h"
#include "experiment/table/test_runner.h"
#include "snippet/generate/fusion_tests.h"

namespace m1pmu {
namespace {

// The numbers of instructions in a repetition, tried in turn until the timing is conclusive. The
// closer a unit's pipes come to the core's width, the more fillers it takes to make them the
// bottleneck. The lengths are primes, so that a pair falls at every position of the decode group in
// turn. Even at the shortest, moves of constants stay below the two in eight that Firestorm can
// eliminate.
constexpr std::array kFusionLengths = {11U, 13U, 19U, 23U, 31U, 37U, 47U, 53U};

// On the simulator a test has no loop. It has enough repetitions that one more uop in each adds ten
// cycles or more.
constexpr std::uint64_t kSimulatedFusionCopies = 90;
constexpr std::uint64_t kHardwareFusionCopies = 4000;

void time_fusion(const FusionWriter& writer, std::vector<Event> events, std::uint64_t copies,
                 TestRunner& runner, Entry& entry) {
  for (const ExecutionUnit unit : units_to_time(writer.code())) {
    std::optional<bool> shown;
    for (const auto* length = kFusionLengths.begin(); !shown && length != kFusionLengths.end();
         ++length) {
      const bool counts = entry.measurements.empty();
      for (InstructionTest& test : writer.tests(unit, *length)) {
        test.most_repetitions = copies;
        Measurement measurement =
            counts ? runner.count(test, events, entry) : runner.time(test, entry);
        measurement.name = fmt::format("{}/{}", entry.name, entry.measurements.size() + 1);
        entry.measurements.push_back(std::move(measurement));
      }
      shown = timing_shows_uop(entry, unit);
    }
    if (shown.value_or(false)) return;
  }
}

// One run of the assembler serves most of the tests.
void assemble_fusion_tests(const std::vector<FusionSubject>& subjects, WordCache& words) {
  std::vector<std::string> lines;
  for (const FusionSubject& subject : subjects) {
    for (const std::string& instruction : subject.instructions) {
      try {
        lines.push_back(InstructionText(instruction).text());
      } catch (const Error&) {
        continue;  // its own entry will report the error
      }
    }
  }
  words.learn(lines);
}

}  // namespace

void run_fusion(const RunContext& context, const std::vector<FusionSubject>& subjects,
                Batch& batch) {
  if (batch.stopped_by()) return;
  TestRunner runner(context);
  assemble_fusion_tests(subjects, runner.words());
  std::vector<Event> events;
  if (const std::optional<Event> event = issue_event(context.events)) events.push_back(*event);
  const std::uint64_t copies =
      context.backend.source().simulated() ? kSimulatedFusionCopies : kHardwareFusionCopies;

  std::map<std::string, const FusionSubject*> by_name;
  std::vector<FoundSnippet> listed;
  listed.reserve(subjects.size());
  for (const FusionSubject& subject : subjects) {
    by_name[subject.name()] = &subject;
    listed.push_back({{subject.name(), {}, subject.name()}});
  }
  batch.run(FusionEntry{}, listed, [&](const Snippet&, Entry& entry) {
    const FusionSubject& subject = *by_name.at(entry.name);
    entry.as<FusionEntry>().known = subject.known;
    try {
      const FusionWriter writer(subject.instructions, runner.words());
      entry.as<FusionEntry>().code = writer.code();
      time_fusion(writer, events, copies, runner, entry);
    } catch (const Error& error) {
      entry.measurements.clear();
      throw Error(failure_of_test(error, entry.as<FusionEntry>().code));
    }
  });
}

std::vector<InstructionTest> first_fusion_tests(const FusionSubject& subject, WordCache& words) {
  const FusionWriter writer(subject.instructions, words);
  std::vector<InstructionTest> tests;
  for (const ExecutionUnit unit : units_to_time(writer.code())) {
    for (InstructionTest& test : writer.tests(unit, kFusionLengths.front())) {
      test.most_repetitions = kHardwareFusionCopies;
      tests.push_back(std::move(test));
    }
  }
  return tests;
}

}  // namespace m1pmu
