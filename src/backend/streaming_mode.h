// Support for SME's streaming mode, which M4 and later have. Linux ends that mode at every system
// call, which zeroes the Z and P registers and resets FPSR. ZA is kept.
#pragma once

#include <cstdint>

#include "isa/emitter.h"

namespace m1pmu {

// Whether user code may use SME. Where it may not, even reading SVCR is a fault.
enum class Sme { Absent, Present };
Sme host_sme();

inline constexpr std::uint32_t kSmstopWord = 0xd503467f;

// These go before and after a system call. If the thread was in streaming mode, they enter it again
// and restore its registers. Both overwrite x0 and x1, but not the flags.
void emit_streaming_save(Emitter& emit);
void emit_streaming_restore(Emitter& emit);

}  // namespace m1pmu
