#include "experiment/profile/profile.h"

#include "base/interrupt.h"
#include "host/command_words.h"

namespace m1pmu {

ProfileOutcome run_profile(const std::vector<std::string>& command, SamplingPlan plan,
                           const PerfTool& perf, const EventTable& table, ProgramOutput output) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "perf.data";
  const SampledRun run = run_sampled(command, plan, perf, file, output);
  if (!run.interrupted) catch_interrupts();

  std::vector<ProfilePart> parts = {std::move(plan.part)};
  ProfilePart& part = parts.front();
  part.source.machine["perf"] = perf.version();
  part.entry.name = join_command(command);
  part.entry.as<ProfileEntry>().bad_end = run.bad_end;
  read_samples(perf, file, ObjectStore({}, {}, {}), CallChains::Read, table, parts);

  ProfileOutcome outcome{{part.source}, run.interrupted};
  outcome.recording.entries.push_back(std::move(part.entry));
  return outcome;
}

}  // namespace m1pmu
