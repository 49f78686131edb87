#include "backend/window.h"

#include <linux/perf_event.h>

#include <cstddef>

#include "isa/emitter.h"

namespace m1pmu {
namespace {

constexpr SystemRegister kPmcr0Operand{3, 1, 15, 0, 0};

constexpr SystemRegister kTimerFrequency{3, 3, 14, 0, 0};  // CNTFRQ_EL0
constexpr SystemRegister kTimerCount{3, 3, 14, 0, 2};      // CNTVCT_EL0

// What a timed window keeps in Mailbox::window_scratch.
enum TimerSlot : std::size_t { kBorrowedRegister, kTicksAtOpen, kTicksAtClose, kTicksPerSecond };

constexpr std::uint64_t offset_of(TimerSlot slot) {
  return offsetof(Mailbox, window_scratch) + slot * sizeof(std::uint64_t);
}

void emit_pmcr0_write(Words& code, int scratch, std::uint64_t value) {
  Emitter emit(code);
  emit.move(scratch, value);
  emit.msr(kPmcr0Operand, scratch);
  emit.isb();
}

// Enabling or disabling the leader does so to its whole group.
void emit_perf_ioctl(Emitter& emit, std::uint64_t request) {
  constexpr std::uint64_t kArm64Ioctl = 29;
  emit.move(0, kPerfLeaderDescriptor);
  emit.move(1, request);
  emit.move(2, 0);
  emit.move(8, kArm64Ioctl);
  emit.svc();
}

// Stores or loads the registers that the ioctl overwrites. The kernel preserves the rest, and the
// flags.
template <typename Transfer>
void emit_call_registers(Emitter& emit, int scratch, Transfer transfer) {
  emit.move(scratch, layout::kMailbox);
  std::uint64_t slot = offsetof(Mailbox, window_scratch);
  for (const int number : {0, 1, 2, 8}) {
    if (number != scratch) (emit.*transfer)(number, scratch, slot);
    slot += sizeof(std::uint64_t);
  }
}

}  // namespace

Window pmcr0_window(std::uint64_t running, std::uint64_t stopped) {
  return [=](int scratch) {
    WindowCode window;
    emit_pmcr0_write(window.open, scratch, running);
    emit_pmcr0_write(window.close, scratch, stopped);
    return window;
  };
}

Window checked_pmcr0_window(std::uint64_t running, std::uint64_t stopped) {
  return [=](int scratch) {
    WindowCode window;
    emit_pmcr0_write(window.open, scratch, running);
    // The snippet has ended, so its registers are free.
    constexpr int kSeen = 0;
    constexpr int kSpare = 1;
    Emitter emit(window.close);
    emit.mrs(kSeen, kPmcr0Operand);
    emit_pmcr0_write(window.close, kSpare, stopped);
    emit.move(kSpare, layout::kMailbox);
    emit.store(kSeen, kSpare, offsetof(Mailbox, window_result));
    return window;
  };
}

Window timed_window(const Window& inner) {
  return [inner](int scratch) {
    const WindowCode untimed = inner(scratch);
    WindowCode window{.close = untimed.close};
    // Restoring a register counts as writing it, which would defeat `//@ keep`. So borrow one that
    // no snippet can keep.
    const int borrowed = scratch == kSeedRegister ? kChainRegister : kSeedRegister;
    Emitter open(window.open);
    open.move(scratch, layout::kMailbox);
    open.store(borrowed, scratch, offset_of(kBorrowedRegister));
    open.isb();
    open.mrs(borrowed, kTimerCount);
    open.store(borrowed, scratch, offset_of(kTicksAtOpen));
    open.load(borrowed, scratch, offset_of(kBorrowedRegister));
    open.dsb_ish();  // so that these accesses are not counted
    open.append(untimed.open);
    Emitter close(window.close);
    const int spare = scratch == 0 ? 1 : 0;
    close.move(scratch, layout::kMailbox);
    close.mrs(spare, kTimerCount);
    close.store(spare, scratch, offset_of(kTicksAtClose));
    close.mrs(spare, kTimerFrequency);
    close.store(spare, scratch, offset_of(kTicksPerSecond));
    return window;
  };
}

std::optional<Seconds> window_time(const Mailbox& mailbox) {
  constexpr std::chrono::microseconds kShortest{5};
  const auto& slots = mailbox.window_scratch;
  if (slots[kTicksPerSecond] == 0) return std::nullopt;
  const Seconds time(static_cast<double>(slots[kTicksAtClose] - slots[kTicksAtOpen]) /
                     static_cast<double>(slots[kTicksPerSecond]));
  return time >= kShortest ? std::optional(time) : std::nullopt;
}

Window leaving_streaming_mode(const Window& inner, Sme sme) {
  if (sme == Sme::Absent) return inner;
  return [inner](int scratch) {
    WindowCode window = inner(scratch);
    window.close.push_back(kSmstopWord);
    return window;
  };
}

Window perf_window(Sme sme) {
  const Window calls = [sme](int scratch) {
    WindowCode window;
    Emitter open(window.open);
    emit_call_registers(open, scratch, &Emitter::store);
    if (sme == Sme::Present) emit_streaming_save(open);
    emit_perf_ioctl(open, PERF_EVENT_IOC_ENABLE);
    if (sme == Sme::Present) emit_streaming_restore(open);
    emit_call_registers(open, scratch, &Emitter::load);
    Emitter close(window.close);
    emit_perf_ioctl(close, PERF_EVENT_IOC_DISABLE);
    return window;
  };
  return leaving_streaming_mode(calls, sme);
}

}  // namespace m1pmu
