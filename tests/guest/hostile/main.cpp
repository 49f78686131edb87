// hostile cases [TEXT]        each case by itself, or those with TEXT in their name
// hostile rounds COUNT SEED   seeded mixtures of them, on two CPUs at once
// hostile lease CPU           exits with the errno of one attempt, for scripts
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "scenario.h"

namespace hostile {
namespace {

constexpr int kECore = 0;
constexpr int kFirstPCore = 1;
constexpr int kSecondPCore = 2;
constexpr uint64_t kMostDisturbances = 3;

// Whatever a failure left behind must not fail the next test too.
bool passes(const Action& test) {
  const int status = wait_for(spawn(test));
  if (status == 0) return true;
  if (WIFSIGNALED(status)) dprintf(STDOUT_FILENO, "    killed by signal %d\n", WTERMSIG(status));
  for (int cpu = 0; cpu < kCpus; ++cpu) set_online(cpu, true);
  tell_emulator("violations", 0);
  return false;
}

void report(bool passed, const std::string& name) {
  dprintf(STDOUT_FILENO, "%s %s\n", passed ? "ok" : "FAIL", name.c_str());
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = contract_cases();
  const Ending* close = &endings().front();
  for (const Disturbance& disturbance : disturbances()) {
    const Scenario scenario{.cpu = kFirstPCore, .disturbances = {&disturbance}, .endings = {close}};
    cases.push_back({std::string("a lease survives ") + disturbance.name,
                     [scenario] { play({scenario}); }, disturbance.perf});
  }
  for (const Ending& ending : endings()) {
    const Scenario scenario{.cpu = kSecondPCore, .endings = {&ending}};
    cases.push_back({std::string("a lease ends with ") + ending.name,
                     [scenario] { play({scenario}); }, perf_use(ending)});
  }
  const Disturbance* sleep = &disturbances().front();
  cases.push_back({"an E core and a P core are leased side by side", [=] {
                     play({{kECore, 1, false, {sleep, sleep}, {close}},
                           {kFirstPCore, 2, false, {sleep, sleep}, {close}}});
                   }});
  return cases;
}

void run_cases(const std::string& wanted) {
  const bool has_perf = perf_has_driver();
  for (const Case& each : all_cases()) {
    if (each.name.find(wanted) == std::string::npos) continue;
    if (has_perf || each.perf == Perf::Unused) report(passes(each.run), each.name);
  }
}

Scenario random_scenario(int cpu, std::mt19937_64& random) {
  const auto one_in = [&](uint64_t n) { return random() % n == 0; };
  const auto pick = [&](const auto& all) { return &all[random() % all.size()]; };
  Scenario scenario{.cpu = cpu, .seed = random(), .perf_was_counting = one_in(4)};
  for (uint64_t i = random() % (kMostDisturbances + 1); i > 0; --i) {
    scenario.disturbances.push_back(pick(disturbances()));
  }
  scenario.endings.push_back(pick(endings()));
  const Ending* rival = pick(endings());
  if (one_in(3) && rival != scenario.endings.front()) scenario.endings.push_back(rival);
  return scenario;
}

void describe(const Scenario& scenario) {
  std::string text = "CPU " + std::to_string(scenario.cpu);
  if (scenario.perf_was_counting) text += "; perf was counting";
  for (const Disturbance* each : scenario.disturbances) (text += "; ") += each->name;
  for (const Ending* each : scenario.endings) (text += "; ends with ") += each->name;
  dprintf(STDOUT_FILENO, "    %s\n", text.c_str());
}

std::vector<Scenario> round_of(uint64_t seed) {
  std::mt19937_64 random(seed);
  return {random_scenario(kFirstPCore, random), random_scenario(kSecondPCore, random)};
}

// One process plays them all, since fork is slow in QEMU, and shares how far it got.
void run_rounds(uint64_t count, uint64_t first_seed) {
  void* page =
      mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(page != MAP_FAILED, "mmap works");
  uint64_t& seed = *static_cast<uint64_t*>(page);
  const bool passed = passes([&] {
    for (seed = first_seed; seed - first_seed < count; ++seed) {
      restart_deadline();
      play(round_of(seed));
    }
  });
  if (passed) {
    report(true, std::to_string(count) + " rounds from seed " + std::to_string(first_seed));
    return;
  }
  for (const Scenario& scenario : round_of(seed)) describe(scenario);
  report(false, "the round with seed " + std::to_string(seed));
}

int try_lease(int cpu) {
  pin(cpu);
  const Device device;
  const int error = device.lease(cpu);
  require(has_access() == (error == 0), "access goes with the lease");
  // With the lease still held, which leaves the module work to do.
  _exit(error);
}

}  // namespace
}  // namespace hostile

int main(int argc, char** argv) {
  using namespace hostile;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string verb = words.empty() ? "" : words[0];
  survive_sigill();
  if (verb == "cases") {
    run_cases(words.size() > 1 ? words[1] : "");
  } else if (verb == "rounds" && words.size() == 3) {
    run_rounds(std::stoull(words[1]), std::stoull(words[2]));
  } else if (verb == "lease" && words.size() == 2) {
    return try_lease(std::stoi(words[1]));
  } else {
    require(verb == kExpectNoAccess, "the command line is one of those in main.cpp");
    require(!has_access(), "the new program has no access");
  }
  return 0;
}
