#include <gmock/gmock.h>

#include "experiment/doctor/snippet_checks.h"
#include "tampered_backend.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;
using testing::Not;

using Unclaimed = std::function<bool(const Workload&)>;

// A chip that takes 30% longer for the workloads whose input is unclaimed.
class ClaimingBackend : public TamperedBackend {
 public:
  explicit ClaimingBackend(Unclaimed is_unclaimed)
      : TamperedBackend(
            [this](const RunRequest& request, Reading& reading) {
              auto& cycles = reading.counts[kCycleCounter];
              if (slow_ && request.variant == Variant::Real) cycles = cycles.value_or(0) * 13 / 10;
            },
            true),
        is_unclaimed_(std::move(is_unclaimed)) {}

  Target target(Counting counting) const override {
    Target target = TamperedBackend::target(counting);
    target.repetitions = 10;
    return target;
  }
  std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) override {
    slow_ = is_unclaimed_(workload);
    return TamperedBackend::load(workload, seed);
  }

 private:
  Unclaimed is_unclaimed_;
  bool slow_ = false;
};

bool never_claims(const Workload& workload) {
  constexpr std::uint32_t kClaim = 0xd2800005;  // mov x5, #0
  return std::ranges::count(workload.program(Variant::Real).code, kClaim) == 0;
}

bool claims_only_before(const Workload& workload) { return workload.keeps_registers; }

Check check_with(const Unclaimed& native, const Unclaimed& perf) {
  ClaimingBackend backend(native);
  ClaimingBackend perf_backend(perf);
  const EventTable events(backend.chip());
  const RunContext through_perf{perf_backend, events};
  return check_unclaimed_registers({backend, events}, &through_perf);
}

TEST(UnclaimedRegisters, DoNotBendFiguresIfTheyAreFastOrTheClaimLasts) {
  const auto never = [](const Workload&) { return false; };
  const Check fast = check_with(never, never);
  EXPECT_EQ(fast.status, CheckStatus::Ok);
  EXPECT_THAT(fast.seen, HasSubstr("with a claimed one, so no throughput figure is bent"));
  const Check lasting = check_with(never_claims, never_claims);
  EXPECT_EQ(lasting.status, CheckStatus::Ok);
  EXPECT_THAT(lasting.seen, HasSubstr("claim lasts"));
}

TEST(UnclaimedRegisters, DoctorNamesTheRunsThatLoseTheClaim) {
  const auto at_interrupts = [](const Workload& workload) {
    return never_claims(workload) || (claims_only_before(workload) && workload.sets_iterations);
  };
  const Check interrupted = check_with(at_interrupts, never_claims);
  EXPECT_EQ(interrupted.status, CheckStatus::Warning);
  EXPECT_THAT(interrupted.seen, HasSubstr("lost in runs that take an interrupt (0.22"));
  EXPECT_THAT(interrupted.seen, Not(HasSubstr("perf")));
  EXPECT_THAT(check_with(never_claims, claims_only_before).seen,
              HasSubstr("lost in runs through perf"));
  EXPECT_THAT(check_with(claims_only_before, never_claims).seen, HasSubstr("lost in usual runs"));
}

}  // namespace
}  // namespace m1pmu
