// What the worker and its parent say to each other: one fixed-size packet each way for a run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backend/backend.h"
#include "base/error.h"
#include "base/file.h"

namespace m1pmu {

// The result of a run, before PreemptionPolicy has judged its task switches.
struct RunOutcome {
  Reading reading;
  std::uint64_t switches = 0;
};

struct WorkerReply {
  enum class Kind { Done, Failed, Signalled };
  Kind kind = Kind::Done;

  RunOutcome outcome;

  ErrorKind error = ErrorKind::Fault;
  std::array<char, 600> message{};

  int signal = 0;
  Address pc = 0;
  Address address = 0;
};

static_assert(std::is_trivially_copyable_v<WorkerReply> &&
              std::is_trivially_copyable_v<RunRequest>);

// Both are async-signal-safe, and return false if the other side is gone. A packet may carry a
// descriptor.
bool send_packet(int channel, const void* packet, std::size_t size, int descriptor = -1);
bool receive_packet(int channel, void* packet, std::size_t size, Descriptor* descriptor = nullptr);

}  // namespace m1pmu
