#pragma once

#include <future>
#include <memory>
#include <mutex>

#include "sim/machine/emulator.h"

namespace m1pmu {

// Opens and closes emulators on another thread. Doing so takes a third as long as a short test, and
// the tests that find a core's pipes depend on each other, so they cannot hide that time by running
// in parallel.
class EmulatorSupply {
 public:
  EmulatorSupply();

  std::unique_ptr<Emulator> take();
  // It is closed when the next is taken.
  void give_back(std::unique_ptr<Emulator> emulator);

 private:
  using Spare = std::future<std::unique_ptr<Emulator>>;
  Spare replace_spare();

  // A spare emulator reserves a gigabyte of address space, so none is kept under `ulimit -v`.
  bool keeps_spare_;
  std::mutex mutex_;
  std::unique_ptr<Emulator> used_;
  Spare spare_;
};

}  // namespace m1pmu
