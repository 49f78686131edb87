// The ways a lease ends. Any two may race, so none assumes that the lease is still held.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "scenario.h"

namespace hostile {
namespace {

// A duplicate, so that the holder can still ask about the lease.
void close_device(const Holder& holder) { close(dup(holder.device.fd())); }

void exit_process(const Holder& /*holder*/) { _exit(0); }

// The file table lives on, so nothing is closed.
void exit_thread(const Holder& holder) {
  std::thread([&] {
    require_soon([&] { return holder.device.status().state != M1PMU_STATE_HELD; },
                 "the lease ends with its thread");
    require(!has_access(), "the surviving thread has no access");
    _exit(0);
  }).detach();
  syscall(SYS_exit, 0);
}

void kill_process(const Holder& /*holder*/) { kill(getpid(), SIGKILL); }

void exec_again(const Holder& /*holder*/) {
  execl("/usr/bin/hostile", "hostile", kExpectNoAccess, nullptr);
  require(false, "exec works");
}

void migrate(const Holder& holder) { try_pin(kHelperCpu, holder.thread); }

void cycle_cpu(const Holder& holder) {
  set_online(holder.cpu, false);
  set_online(holder.cpu, true);
}

void enable_older_event(const Holder& holder) { holder.older_event->enable(); }

void enable_older_event_beside(const Holder& holder) {
  std::thread(enable_older_event, holder).join();
}

void clear_bit_30(const Holder& /*holder*/) { try_write_pmcr0(kRunAll); }

}  // namespace

const std::vector<Ending>& endings() {
  constexpr Actor kElsewhere = Actor::ThreadElsewhere;
  static const std::vector<Ending> all = {
      {"close", M1PMU_STATE_CLOSED, Actor::Holder, close_device},
      {"close on another CPU", M1PMU_STATE_CLOSED, kElsewhere, close_device},
      {"exit", M1PMU_STATE_EXITED, Actor::Holder, exit_process},
      {"the exit of its thread alone", M1PMU_STATE_EXITED, Actor::Holder, exit_thread},
      {"SIGKILL", M1PMU_STATE_EXITED, kElsewhere, kill_process, SIGKILL},
      {"exec", M1PMU_STATE_EXECED, Actor::Holder, exec_again},
      {"moving to another CPU", M1PMU_STATE_MIGRATED, Actor::Holder, migrate},
      {"being moved to another CPU", M1PMU_STATE_MIGRATED, kElsewhere, migrate},
      {"its CPU going offline", M1PMU_STATE_OFFLINE, kElsewhere, cycle_cpu},
      {"an older pinned event enabled on its CPU", M1PMU_STATE_EVICTED, Actor::Holder,
       enable_older_event_beside},
      {"an older pinned event enabled from another CPU", M1PMU_STATE_EVICTED, kElsewhere,
       enable_older_event},
      {"the loss of bit 30", M1PMU_STATE_ACCESS_LOST, Actor::Holder, clear_bit_30},
  };
  return all;
}

Perf perf_use(const Ending& ending) {
  return ending.state == M1PMU_STATE_EVICTED ? Perf::Used : Perf::Unused;
}

}  // namespace hostile
