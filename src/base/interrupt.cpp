#include "base/interrupt.h"

#include <csignal>

#include "base/error.h"

namespace m1pmu {
namespace {

volatile std::sig_atomic_t stop_requested = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = 1; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupt_requested() { return stop_requested != 0; }

void throw_if_interrupted() {
  if (interrupt_requested()) throw Error(ErrorKind::Interrupted, "interrupted");
}

}  // namespace m1pmu
