#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "chip/core_limit.h"
#include "model/config.h"
#include "sim/model/activity.h"
#include "sim/model/prepared.h"

namespace m1pmu {

// What one instruction did when it ran. Fields that do not apply to it are ignored.
struct Outcome {
  std::uint64_t pc = 0;
  std::uint64_t address = 0;  // if it accesses memory: see effective_address
  std::uint64_t value = 0;    // that a load read, if it is Prepared::predictable
  std::uint64_t target = 0;   // of a branch that was taken
  bool taken = false;         // of any branch: see branch_is_taken
  bool succeeded = true;  // of a compare-and-swap or a store-exclusive; of a prfm, if it is mapped
  unsigned quotient_bits = 0;  // of a division: see quotient_bits
};

// Lets a core follow a path that the program never took. Core::execute uses it after a
// mispredicted branch.
class WrongPathSource {
 public:
  virtual ~WrongPathSource() = default;

  // The instruction at `pc`, or null if there is no code there.
  virtual const Prepared* fetch(std::uint64_t pc) = 0;
  // What that instruction would access with the registers as they are at the branch, or nothing if
  // it is not mapped.
  virtual std::optional<std::uint64_t> address(const MemoryAccess& access, std::uint64_t pc) = 0;
};

class CoreObserver;
class Pipeline;

// An out-of-order core. It computes no values: it is told each instruction that ran, in order, and
// works out when each step of it would have happened and what that would have counted. It never
// steps through cycles. Caches, TLBs and predictors last as long as the core does, and the same
// seed gives the same counts.
class Core {
 public:
  Core(const CoreConfig& config, std::uint64_t seed);
  Core(Core&& other) noexcept;
  Core& operator=(Core&& other) noexcept;
  ~Core();

  // Decodes a word once and remembers it, so the reference lasts as long as the core does.
  // This costs a hash look-up: keep a pointer for each pc.
  const Prepared& prepare(std::uint32_t word);

  // Without a source a mispredict costs the same time, but nothing runs behind it.
  // The core does not own it.
  void set_wrong_path_source(WrongPathSource* source);

  // Leaves the caches and TLBs as writing these bytes in order would. Nothing is counted.
  void warm(std::uint64_t address, std::uint64_t bytes);

  void execute(const Prepared& prepared, const Outcome& outcome);

  // For an access to a bad address, in place of execute(). It never retires, and what follows it
  // runs until the core takes the fault. The kernel takes no time.
  void fault(const Prepared& prepared, std::uint64_t pc);

  // Trains the predictors on a branch, as executing it would. Nothing is counted.
  void rehearse(const Instruction& branch, const Outcome& outcome);

  // Lets everything in flight retire, and returns what was counted since the last call.
  // Call it at each edge of a window.
  ActivityCounts drain();

  // For timelines; call it straight after drain. Every count has the cycle in which it happened,
  // and the next drain returns only those of the first `cycles` cycles. Its Activity::Cycle is less
  // than `cycles` if the code ended sooner.
  void freeze_after(std::uint64_t cycles);

  // Whether each run is a short, random part of a longer access pattern, which is the default. If
  // so, L1D admits a line only after it has missed many times, so warming up takes twenty runs or
  // more.
  void set_runs_are_random(bool random);

  // A digest of the state that may change for several runs before any count does, such as a
  // predictor's confidence. The caches are not part of it, since their changes show as misses.
  std::uint64_t learnt() const;

  // Null for none. The core does not own it.
  void set_observer(CoreObserver* observer);
  // The cycle by which every instruction so far has retired.
  Cycle retired_until() const;

  // Copies the state of a core with the same figures, in order to run the same instructions again.
  // From then on this core only keeps time: it counts nothing, and follows no wrong path.
  void resume_from(const Core& other);
  // Runs on as if the core did not have these limits.
  void lift(CoreLimits limits);

 private:
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace m1pmu
