// `guest_c_meter CASE` exits 0 if the C interface behaves as that case expects.
#include <m1pmu/m1pmu.h>
#include <sched.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>

#include "../../../examples/known_work.h"

namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("expected " + what);
}

struct CMeter {
  explicit CMeter(const char* events, unsigned flags = 0)
      : owner(m1pmu_open_with(events, flags), m1pmu_close) {}
  operator m1pmu_meter*() const { return owner.get(); }

  std::uint64_t count(const char* event) const {
    std::uint64_t value = 0;
    if (m1pmu_read(*this, event, &value) != 0) throw std::runtime_error(m1pmu_error(*this));
    return value;
  }
  void require_error(const char* event, const std::string& text) const {
    std::uint64_t value = 0;
    require(m1pmu_read(*this, event, &value) != 0, std::string("no count of ") + event);
    const std::string error = m1pmu_error(*this);
    require(error.find(text) != std::string::npos, "'" + text + "' in '" + error + "'");
  }
  [[gnu::noinline]] void count_spin(std::uint64_t turns,
                                    int (*begin)(m1pmu_meter*) = m1pmu_start) const {
    begin(*this);
    spin(turns);
    m1pmu_stop(*this);
  }

  std::unique_ptr<m1pmu_meter, void (*)(m1pmu_meter*)> owner;
};

int allowed_cpu_count() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  return CPU_COUNT(&set);
}

void move_to(int cpu) {
  cpu_set_t set{};
  CPU_SET(cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
}

bool handles_sigill() {
  struct sigaction action {};
  sigaction(SIGILL, nullptr, &action);
  return action.sa_handler != SIG_DFL;
}

void takes_turns_and_resumes() {
  const CMeter first("instructions");
  const CMeter second("instructions");
  first.count_spin(1000);
  second.count_spin(6000);
  const std::uint64_t once = first.count("instructions");
  require(second.count("instructions") - once == 10'000, "each meter to count its own region");
  first.count_spin(1000, m1pmu_resume);
  require(first.count("instructions") == 2 * once, "a resumed region to be added");
  require(once < 2000 + (m1pmu_backend(first) == std::string("module") ? 700 : 100),
          "few instructions of the library's, not " + std::to_string(once - 2000));
}

void leaves_the_program_alone() {
  const int before = allowed_cpu_count();
  const CMeter meter("instructions");
  require(m1pmu_backend(meter) == std::string("module"), "the module");
  require(before > 1 && allowed_cpu_count() == before && !handles_sigill(), "nothing after open");
  m1pmu_start(meter);
  require(allowed_cpu_count() == 1 && !handles_sigill(), "a pin and no handler in a region");
  m1pmu_stop(meter);
  require(allowed_cpu_count() == before && !handles_sigill(), "nothing after a region");
  require(meter.count("instructions") > 0, "a count");

  const CMeter unpinned("instructions", M1PMU_PERF_ONLY);
  m1pmu_start(unpinned);
  require(allowed_cpu_count() == before, "no pin under perf");
}

void loses_by_migration() {
  const CMeter meter("instructions,page-faults");
  m1pmu_start(meter);
  move_to(0);
  require(m1pmu_stop(meter) == 0, "the region to end");
  meter.require_error("instructions", "moved to another CPU");
  meter.count("page-faults");
  require(allowed_cpu_count() == 1 && sched_getcpu() == 0, "the program's own affinity to stay");
  meter.count_spin(1);
  meter.require_error("instructions", "may no longer run there");
  move_to(1);
  meter.count_spin(1);
  require(meter.count("instructions") > 0, "the meter to count again");
}

void loses_bit_30() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  const CMeter meter("instructions");
  m1pmu_start(meter);
  std::ofstream("/sys/module/apple_pmu/parameters/lose_bit30_after") << 1;
  m1pmu_stop(meter);
  meter.require_error("instructions", "bit 30");
}

void a_child_changes_nothing() {
  const CMeter meter("instructions");
  m1pmu_start(meter);
  if (fork() == 0) {
    const bool refused = m1pmu_stop(meter) != 0;
    m1pmu_close(meter);
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  spin(100'000);
  m1pmu_stop(meter);
  require(status == 0, "the child to be refused");
  require(meter.count("instructions") / 10'000 == 20, "the parent to go on counting");
}

// The guest's Arm PMU has seven counters, and these take six: each has cycles and instructions.
struct Crowd {
  void start() const {
    for (const CMeter& meter : meters) m1pmu_start(meter);
  }
  void stop() const {
    for (const CMeter& meter : meters) m1pmu_stop(meter);
  }

  std::array<CMeter, 3> meters = {CMeter(""), CMeter(""), CMeter("")};
};

void more_than_perf_has_room_for() {
  const Crowd crowd;
  crowd.start();
  const CMeter meter("cycles,instructions");
  meter.count_spin(1000);
  meter.require_error("instructions", "no room");
  require(meter.count("cycles") > 0, "the event that fits to be counted");
}

void overlapping_meters_are_not_partial() {
  const Crowd outer;
  const CMeter inner("instructions,page-faults");
  outer.start();
  inner.count_spin(1000);
  outer.stop();
  inner.require_error("instructions", "busy");
  inner.count("page-faults");
  require(outer.meters[0].count("instructions") > 2000, "the outer meter to count");
  inner.count_spin(1000);
  require(inner.count("instructions") / 1000 == 2, "the inner meter to count alone");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> cases = {{"turns", takes_turns_and_resumes},
                                                   {"alone", leaves_the_program_alone},
                                                   {"migration", loses_by_migration},
                                                   {"bit30", loses_bit_30},
                                                   {"fork", a_child_changes_nothing},
                                                   {"room", more_than_perf_has_room_for},
                                                   {"overlap", overlapping_meters_are_not_partial}};
  cases.at(argc == 2 ? argv[1] : "")();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
