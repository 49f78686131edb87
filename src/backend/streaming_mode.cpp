#include "backend/streaming_mode.h"

#include <sys/auxv.h>

#include "snippet/harness/workload.h"

namespace m1pmu {
namespace {

constexpr SystemRegister kSvcrOperand{3, 3, 4, 2, 2};  // bit 0 is streaming mode
constexpr SystemRegister kFpsrOperand{3, 3, 4, 4, 1};
constexpr std::uint32_t kSmstartSmWord = 0xd503437f;
constexpr std::uint32_t kTbzBit0OfX0Word = 0x36000000;

// The state is saved in the mailbox's page, after the mailbox: SVCR and FPSR, then P0-P15 starting
// one vector's length in, then Z0-Z31. The slots are in units of the register's size, and a
// predicate is an eighth of a vector.
constexpr Address kStreamingState = layout::kMailbox + 4 * kKiB;
constexpr std::uint64_t kSvcrOffset = 0;
constexpr std::uint64_t kFpsrOffset = 8;
constexpr std::uint32_t kFirstPredicateSlot = 8;
constexpr std::uint32_t kFirstVectorSlot = 3;
constexpr std::uint64_t kLongestVectorBytes = 256;
static_assert(layout::kMailbox + sizeof(Mailbox) <= kStreamingState);
static_assert(kStreamingState + (kFirstVectorSlot + 32) * kLongestVectorBytes <=
              layout::kMailbox + layout::kAlignment);

// The encodings of SVE's LDR and STR of a predicate at [x1, #slot, mul vl]. Setting kVectorBit
// makes them transfer a vector.
enum class ScalableAccess : std::uint32_t { Load = 0x85800020, Store = 0xe5800020 };

void emit_scalable_registers(Emitter& emit, ScalableAccess access) {
  constexpr std::uint32_t kVectorBit = 1 << 14;
  const auto transfer = [&](std::uint32_t operand, std::uint32_t slot) {
    emit.append({static_cast<std::uint32_t>(access) | slot / 8 << 16 | slot % 8 << 10 | operand});
  };
  for (std::uint32_t p = 0; p < 16; ++p) transfer(p, kFirstPredicateSlot + p);
  for (std::uint32_t z = 0; z < 32; ++z) transfer(kVectorBit | z, kFirstVectorSlot + z);
}

// Emits a branch that is taken outside streaming mode, and returns its offset for Emitter::land().
// SVCR must be in x0.
std::uint64_t skip_unless_streaming(Emitter& emit) {
  const std::uint64_t skip = emit.offset();
  emit.append({kTbzBit0OfX0Word});
  return skip;
}

}  // namespace

Sme host_sme() {
#ifdef __aarch64__
  constexpr unsigned long kHwcap2Sme = 1UL << 23;  // older headers lack HWCAP2_SME
  if ((getauxval(AT_HWCAP2) & kHwcap2Sme) != 0) return Sme::Present;
#endif
  return Sme::Absent;
}

void emit_streaming_save(Emitter& emit) {
  emit.move(1, kStreamingState);
  emit.mrs(0, kSvcrOperand);
  emit.store(0, 1, kSvcrOffset);
  const std::uint64_t skip = skip_unless_streaming(emit);
  emit.mrs(0, kFpsrOperand);
  emit.store(0, 1, kFpsrOffset);
  emit_scalable_registers(emit, ScalableAccess::Store);
  emit.land(skip);
}

void emit_streaming_restore(Emitter& emit) {
  emit.move(1, kStreamingState);
  emit.load(0, 1, kSvcrOffset);
  const std::uint64_t skip = skip_unless_streaming(emit);
  emit.append({kSmstartSmWord});
  emit_scalable_registers(emit, ScalableAccess::Load);
  emit.load(0, 1, kFpsrOffset);
  emit.msr(kFpsrOperand, 0);
  emit.land(skip);
}

}  // namespace m1pmu
