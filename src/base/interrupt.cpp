#include "base/interrupt.h"

#include <atomic>
#include <csignal>

#include "base/error.h"

namespace m1pmu {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupt_requested() { return stop_requested; }

void throw_if_interrupted() {
  if (interrupt_requested()) throw Error(ErrorKind::Interrupted, "interrupted");
}

}  // namespace m1pmu
