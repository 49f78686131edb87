#include "sim/machine/emulator_supply.h"

#include <sys/resource.h>

#include <utility>

namespace m1pmu {
namespace {

bool address_space_is_unlimited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

}  // namespace

EmulatorSupply::EmulatorSupply() : keeps_spare_(address_space_is_unlimited()) {
  if (keeps_spare_) replace_spare();
}

std::unique_ptr<Emulator> EmulatorSupply::take() {
  return keeps_spare_ ? replace_spare().get() : std::make_unique<Emulator>();
}

void EmulatorSupply::give_back(std::unique_ptr<Emulator> emulator) {
  const std::lock_guard lock(mutex_);
  if (keeps_spare_) std::swap(used_, emulator);
}

// If no thread can be started, the work waits for whoever takes the spare.
EmulatorSupply::Spare EmulatorSupply::replace_spare() {
  const std::lock_guard lock(mutex_);
  const auto work = [used = std::make_shared<std::unique_ptr<Emulator>>(std::move(used_))] {
    used->reset();
    return std::make_unique<Emulator>();
  };
  return std::exchange(spare_, std::async(std::launch::async | std::launch::deferred, work));
}

}  // namespace m1pmu
