// SME's streaming mode, which M4 and later have. Linux ends it at every system call, and that
// zeroes the Z and P registers and resets FPSR. ZA is kept.
#pragma once

#include <cstdint>

#include "isa/emitter.h"

namespace m1pmu {

// Whether user code may use SME. Where it may not, even reading SVCR is a fault.
enum class Sme { Absent, Present };
Sme host_sme();

inline constexpr std::uint32_t kSmstopWord = 0xd503467f;

// These go before and after a system call, and put back what it takes if the thread was in
// streaming mode. Both overwrite x0 and x1, and no flag.
void emit_streaming_save(Emitter& emit);
void emit_streaming_restore(Emitter& emit);

}  // namespace m1pmu
