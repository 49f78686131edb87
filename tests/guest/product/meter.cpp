// `guest_meter CASE` exits 0 if the public library behaves as that case expects.
#include <m1pmu/meter.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <thread>

namespace {

using m1pmu::Meter;
using m1pmu::MeterError;
using m1pmu::Region;
using m1pmu::Tally;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("expected " + what);
}

void require_error(const Tally& tally, const std::string& text) {
  require(!tally && tally.counts().empty() && tally.error().find(text) != std::string::npos,
          "an error with '" + text + "', not '" + tally.error() + "'");
}

bool throws(MeterError::Kind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const MeterError& error) {
    return error.kind() == kind;
  }
  return false;
}

// Two instructions a turn.
void loop(std::uint64_t turns) {
  __asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(turns) : : "cc");
}

int allowed_cpu_count() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  return CPU_COUNT(&set);
}

// Not inlined, since two copies may have different instructions around the loop.
[[gnu::noinline]] std::uint64_t instructions_of(Meter& meter, std::uint64_t turns) {
  return meter.count([&] { loop(turns); })["instructions"];
}

void counts_exactly() {
  Meter meter;
  require(meter.through_module() == (access("/dev/m1pmu", F_OK) == 0), "the module, if loaded");
  const std::uint64_t shorter = instructions_of(meter, 1000);
  const std::uint64_t added = instructions_of(meter, 6000) - shorter;
  require(added == 10'000, "5000 more turns to add 10000, not " + std::to_string(added));
  require(shorter < (meter.through_module() ? 2010 : 2200),
          "the window to add a few instructions, not " + std::to_string(shorter));

  const Meter::Handle handle = meter.handle("instructions");
  Region region(meter);
  const std::uint64_t before = region.read(handle);
  loop(1000);
  const std::uint64_t between = region.read(handle) - before;
  require(static_cast<bool>(region.stop()), "no error");
  require(between >= 2000 && between < (meter.through_module() ? 2050 : 2400),
          "inline reads, not " + std::to_string(between));
}

void survives_a_sleep() {
  Meter meter;
  const Tally tally = meter.count([] {
    loop(100'000);
    usleep(30'000);
    loop(100'000);
  });
  require(tally.preempted(), "the switch to be noticed");
  require(tally["instructions"] / 1000 == 400, "both loops to be counted");
}

void pins_and_gives_back() {
  const int before = allowed_cpu_count();
  {
    const Meter meter("", {.core = m1pmu::MeterOptions::Core::Efficiency});
    require(meter.core() == "icestorm" && sched_getcpu() == meter.cpu(), "an efficiency core");
    require(allowed_cpu_count() == 1, "the thread to be pinned");
  }
  require(throws(MeterError::Kind::BadRequest, [] { Meter("inst_ldst,inst_simd_alu"); }),
          "a clash");
  require(before > 1 && allowed_cpu_count() == before, "the old affinity");
}

void loses_by_migration() {
  const int before = allowed_cpu_count();
  {
    Meter meter;
    const Meter::Handle cycles = meter.handle("cycles");
    Region region(meter);
    cpu_set_t other{};
    CPU_SET(1 - meter.cpu(), &other);
    sched_setaffinity(0, sizeof other, &other);
    require(region.read(cycles) == 0, "a refused read to give 0");
    const Tally tally = region.stop();
    require_error(tally, "moved to another CPU");
    require(throws(MeterError::Kind::NoAccess, [&] { tally["cycles"]; }), "no count from it");
    require_error(meter.count([] {}), "was lost");
  }
  require(allowed_cpu_count() == before, "the old affinity");
  require(static_cast<bool>(Meter().count([] {})), "a new meter to count");
}

// With every signal blocked, as in many servers' threads.
void loses_bit_30() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  Meter meter;
  const Meter::Handle cycles = meter.handle("cycles");
  Region region(meter);
  std::ofstream("/sys/module/apple_pmu/parameters/lose_bit30_after") << 2;
  for (int read = 0; read < 5; ++read) region.read(cycles);
  require_error(region.stop(), "bit 30");
}

void refuses_misuse() {
  constexpr auto kBadRequest = MeterError::Kind::BadRequest;
  Meter meter;
  const auto count_nothing = [&] { meter.count([] {}); };
  bool refused = false;
  meter.count([&] { refused = throws(kBadRequest, count_nothing); });
  require(refused, "a nested region to be refused");
  std::thread([&] { refused = throws(kBadRequest, count_nothing); }).join();
  require(refused, "another thread to be refused");
  require(throws(MeterError::Kind::NoAccess, [&] { Meter("", {.cpu = meter.cpu()}); }), "busy");
  require(throws(kBadRequest, [&] { meter.count([] {})["inst_branch"]; }), "no such count");
  require(throws(kBadRequest, [&] { meter.count([] { throw MeterError(kBadRequest, ""); }); }),
          "an exception to leave a region");
  require(static_cast<bool>(meter.count([] {})), "the meter to count after all that");
}

void a_child_gets_an_error() {
  std::optional<Meter> meter(std::in_place);
  Region region(*meter);
  const pid_t child = fork();
  const bool counted = static_cast<bool>(region.stop());
  if (child == 0) {
    meter.reset();
    _exit(counted ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  require(status == 0, "the child's region to be an error");
  require(counted && meter->count([] {}), "the parent to keep its lease");
}

// For the scripts: holds the performance core until it is killed.
void hold() {
  const Meter meter;
  std::cout << "held" << std::endl;
  pause();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> cases = {
      {"exact", counts_exactly},         {"sleep", survives_a_sleep},
      {"affinity", pins_and_gives_back}, {"migration", loses_by_migration},
      {"bit30", loses_bit_30},           {"misuse", refuses_misuse},
      {"fork", a_child_gets_an_error},   {"hold", hold}};
  cases.at(argc == 2 ? argv[1] : "")();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
