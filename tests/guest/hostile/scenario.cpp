#include "scenario.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <list>
#include <optional>
#include <random>
#include <thread>

namespace hostile {
namespace {

using Random = std::mt19937_64;

constexpr uint64_t kBelowOverflow = (1ULL << 47) - 1;
constexpr uint64_t kPmcr0OfPmc0 = kPmiOfPmc0 | 1;
constexpr uint64_t kPmcr1OfPmc0 = 0x10100;
constexpr uint64_t kMostAccessesBeforeEnding = 8;

// The emulator counts EL0 alone, so with only the kernel selected the counters stand still.
Registers random_registers(Random& random) {
  Registers registers{.pmcr0 = kEl0Access | (random() & (kRunAll | kPmiOfPmc0)),
                      .pmcr1 = random() & kCountKernel,
                      .pmesr0 = random(),
                      .pmesr1 = random()};
  for (uint64_t& count : registers.pmc) count = random() & kBelowOverflow;
  return registers;
}

// Perf may switch IMODE at any time, and reloads PMC0 when it is given a new pinned event.
void require_intact(const Registers& written, Perf perf) {
  const Registers seen = read_registers();
  const bool pmc0_is_perfs = perf == Perf::Used;
  const uint64_t pmcr0_mask = ~(kInterruptMode | (pmc0_is_perfs ? kPmcr0OfPmc0 : 0));
  const uint64_t pmcr1_mask = ~(pmc0_is_perfs ? kPmcr1OfPmc0 : 0);
  require_equal(seen.pmcr0 & pmcr0_mask, written.pmcr0 & pmcr0_mask, "PMCR0 is intact");
  require_equal(seen.pmcr1 & pmcr1_mask, written.pmcr1 & pmcr1_mask, "PMCR1 is intact");
  require_equal(seen.pmesr0, written.pmesr0, "PMESR0 is intact");
  require_equal(seen.pmesr1, written.pmesr1, "PMESR1 is intact");
  for (int n = pmc0_is_perfs ? 1 : 0; n < kCounters; ++n) {
    require_equal(seen.pmc.at(n), written.pmc.at(n), "PMC" + std::to_string(n) + " is intact");
  }
}

void endure(const Holder& holder, const Disturbance& disturbance, Random& random) {
  const Registers written = random_registers(random);
  write_registers(written);
  disturbance.act(holder);
  require_equal(holder.device.check(), 0, std::string("the lease survives ") + disturbance.name);
  require_intact(written, disturbance.perf);
}

void meet_endings(const Holder& holder, const Scenario& scenario, Random& random) {
  std::atomic<int> unfinished = 0;
  std::vector<std::thread> threads;
  for (const Ending* ending : scenario.endings) {
    if (ending->actor != Actor::ThreadElsewhere) continue;
    ++unfinished;
    threads.emplace_back([&holder, &unfinished, ending] {
      pin(kHelperCpu);
      ending->act(holder);
      --unfinished;
    });
  }
  for (uint64_t i = random() % kMostAccessesBeforeEnding; i > 0; --i) has_access();
  for (const Ending* ending : scenario.endings) {
    if (ending->actor == Actor::Holder) ending->act(holder);
  }
  // An ending from afar finds the holder either at its registers or asleep.
  if (random() % 2 == 0) {
    while (unfinished > 0) has_access();
  }
  for (std::thread& thread : threads) thread.join();
}

void hold(const Scenario& scenario, const Device& device, const PerfEvent* older_event) {
  Random random(scenario.seed);
  const Holder holder{device, scenario.cpu, gettid(), older_event};
  device.take(scenario.cpu);
  for (const Disturbance* disturbance : scenario.disturbances) endure(holder, *disturbance, random);

  write_registers(random_registers(random));
  meet_endings(holder, scenario, random);
  require_equal(device.check(), ENOLCK, "the lease has ended");
  require(!has_access(), "the ex-holder gets SIGILL");
  pin(scenario.cpu);
  require(!has_access(), "the ex-holder gets SIGILL on the CPU that it leased");
}

bool any_ending(const Scenario& scenario, const std::function<bool(const Ending*)>& is) {
  return std::any_of(scenario.endings.begin(), scenario.endings.end(), is);
}

bool evicts(const Ending* ending) { return ending->state == M1PMU_STATE_EVICTED; }

// Perf reprograms the PMU at once, and what a running holder had in it cannot be told apart.
bool may_evict_running_holder(const Scenario& scenario) {
  return any_ending(scenario, evicts) &&
         (scenario.endings.size() > 1 || scenario.endings[0]->actor == Actor::ThreadElsewhere);
}

// A scenario under way. This process keeps the file open, so the holder's death releases nothing.
class Performance {
 public:
  explicit Performance(const Scenario& scenario) : scenario_(scenario) {
    if (scenario.perf_was_counting) bystander_.emplace(scenario.cpu, PerfEvent::Kind::Flexible);
    if (any_ending(scenario, evicts))
      older_.emplace(scenario.cpu, PerfEvent::Kind::PinnedAndDisabled);
    require_equal(device_.status().state, M1PMU_STATE_NONE, "there is no lease yet");
    holder_ = spawn([&] { hold(scenario, device_, older_ ? &*older_ : nullptr); });
  }

  void finish() {
    const int status = wait_for(holder_);
    const bool meant_to_die = any_ending(scenario_, [&](const Ending* ending) {
      return WIFSIGNALED(status) && WTERMSIG(status) == ending->fatal_signal;
    });
    if (!meant_to_die) require_equal(status, 0, "the holder succeeds");
    const uint32_t state = device_.status().state;
    require(any_ending(scenario_, [&](const Ending* ending) { return ending->state == state; }),
            "the status page gives the right reason, not " + std::to_string(state));
    set_online(scenario_.cpu, true);
    older_.reset();
  }

 private:
  const Scenario& scenario_;
  Device device_;
  std::optional<PerfEvent> bystander_;
  std::optional<PerfEvent> older_;
  pid_t holder_;
};

void require_registers_as_before(Compare compare) {
  FILE* file = fopen("/proc/apple_pmu", "r");
  require(file != nullptr, "the emulator is loaded");
  for (int cpu = 0; cpu < kCpus; ++cpu) {
    std::array<Registers, 2> both;
    require(fscanf(file, "%*d %*u") == 0, "every CPU is online");
    for (Registers& set : both) {
      require_equal(fscanf(file, "%" SCNx64 "%" SCNx64 "%" SCNx64 "%" SCNx64, &set.pmcr0,
                           &set.pmcr1, &set.pmesr0, &set.pmesr1),
                    4, "the emulator lists every CPU's registers");
    }
    const auto& [now, before] = both;
    const std::string of_cpu = " of CPU " + std::to_string(cpu) + " is as before";
    require_equal(now.pmcr0 & kEl0Access, 0, "bit 30" + of_cpu);
    if (compare == Compare::AccessOnly) continue;
    require_equal(now.pmcr0, before.pmcr0, "PMCR0" + of_cpu);
    require_equal(now.pmcr1, before.pmcr1, "PMCR1" + of_cpu);
    require_equal(now.pmesr0, before.pmesr0, "PMESR0" + of_cpu);
    require_equal(now.pmesr1, before.pmesr1, "PMESR1" + of_cpu);
  }
  fclose(file);
}

}  // namespace

void prepare_machine(uint64_t seed) {
  pin(kHelperCpu);
  tell_emulator("scribble", seed);
}

void require_machine_restored(Compare compare) {
  const Device observer;
  require_soon([&] { return observer.info().leased_cpus == 0; }, "no CPU stays leased");
  require_registers_as_before(compare);
  for (int cpu = 0; cpu < kCpus; ++cpu) {
    const Device device;
    device.take(cpu);
    require(has_access(), "a new holder has access");
  }
  if (ask_emulator("violations") != "0") {
    require(false, "the registers were always safe (" + ask_emulator("last_violation") + ")");
  }
}

void play(const std::vector<Scenario>& scenarios) {
  prepare_machine(scenarios.front().seed);
  std::list<Performance> performances(scenarios.begin(), scenarios.end());
  for (Performance& performance : performances) performance.finish();
  const bool lenient = std::any_of(scenarios.begin(), scenarios.end(), may_evict_running_holder);
  require_machine_restored(lenient ? Compare::AccessOnly : Compare::AllRegisters);
}

}  // namespace hostile
