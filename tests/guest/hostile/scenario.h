// A scenario is one lease: taken, disturbed any number of times, and ended.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "pmu.h"
#include "system.h"

namespace hostile {

struct Holder {
  const Device& device;
  int cpu;
  pid_t thread;
  const PerfEvent* older_event;  // pinned, and opened disabled before the lease
};

enum class Perf { Unused, Used };

// Something that a lease must live through, with its registers intact.
struct Disturbance {
  const char* name;
  void (*act)(const Holder&);
  Perf perf = Perf::Unused;
};

enum class Actor { Holder, ThreadElsewhere };

struct Ending {
  const char* name;
  uint32_t state;
  Actor actor;
  void (*act)(const Holder&);
  int fatal_signal = 0;
};

struct Scenario {
  int cpu = 0;
  uint64_t seed = 0;
  bool perf_was_counting = false;
  std::vector<const Disturbance*> disturbances{};
  std::vector<const Ending*> endings{};  // more than one race each other
};

struct Case {
  std::string name;
  Action run;
  Perf perf = Perf::Unused;
};

const std::vector<Disturbance>& disturbances();
const std::vector<Ending>& endings();
Perf perf_use(const Ending& ending);

// What does not fit the shape of a scenario.
std::vector<Case> contract_cases();
void require_bad_arguments_refused(int cpu);

// The argument with which the holder execs this program.
constexpr const char* kExpectNoAccess = "expect-no-access";

// Plays them side by side, then requires the machine to be as it was.
void play(const std::vector<Scenario>& scenarios);

enum class Compare { AllRegisters, AccessOnly };
void prepare_machine(uint64_t seed);
void require_machine_restored(Compare compare = Compare::AllRegisters);

}  // namespace hostile
