#pragma once

// Particular A64 instructions, and tests for them that need no decoding.

#include <cstdint>
#include <optional>

namespace m1pmu {

inline constexpr std::uint32_t kNopWord = 0xd503201f;
inline constexpr std::uint32_t kWfiWord = 0xd503207f;
inline constexpr std::uint32_t kBreakpointWord = 0xd4200000;
inline constexpr std::uint32_t kReturnWord = 0xd65f03c0;
inline constexpr std::uint32_t kEretWord = 0xd69f03e0;

bool is_system_call(std::uint32_t word);
// MSR with op0 3 and CRn 11 or 15: the registers that the architecture leaves to the chip's maker.
bool writes_vendor_register(std::uint32_t word);
bool reads_timer(std::uint32_t word);          // CNTVCT_EL0
bool reads_random_number(std::uint32_t word);  // RNDR and RNDRRS
bool accesses_dit_or_ssbs(std::uint32_t word);
bool is_bf16_or_i8mm(std::uint32_t word);
bool is_amx(std::uint32_t word);  // Apple's undocumented matrix instructions
bool is_sve(std::uint32_t word);
bool is_sme(std::uint32_t word);
bool is_wait_with_timeout(std::uint32_t word);  // wfet and wfit
// Whether it is an unallocated opcode in the half-precision groups of two or three registers.
bool is_unallocated_half_precision(std::uint32_t word);

}  // namespace m1pmu
