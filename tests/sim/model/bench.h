#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "isa/assembled.h"
#include "sim/model/core.h"
#include "support/cores.h"

namespace m1pmu {

inline constexpr std::uint64_t kBenchCode = 0x1000'0000;
inline constexpr std::uint64_t kBenchData = 0x4000'0000;
inline constexpr std::uint64_t kBenchLine = 64;
inline constexpr std::uint64_t kBenchPage = 16384;

// Feeds a core by hand, with no emulator: a test says what each instruction did.
class Bench {
 public:
  explicit Bench(const CoreConfig& config) : core(config, 1) {}

  const Prepared& prepare(const std::string& line) { return core.prepare(word_of(line)); }

  // A pc or address that is left out is always the same one.
  void run(const Prepared& prepared, Outcome outcome = {}) {
    outcome.pc = outcome.pc == 0 ? kBenchCode : outcome.pc;
    outcome.address = outcome.address == 0 ? kBenchData : outcome.address;
    core.execute(prepared, outcome);
  }

  void repeat(const Prepared& prepared, unsigned times) {
    for (unsigned time = 0; time < times; ++time) run(prepared);
  }

  // Counts for each of `repetitions` calls of `body`, after as many to warm up.
  class Rates {
   public:
    Rates(const ActivityCounts& counts, unsigned repetitions)
        : counts_(counts), repetitions_(repetitions) {}
    double operator[](Activity activity) const {
      return static_cast<double>(counts_[activity]) / repetitions_;
    }

   private:
    ActivityCounts counts_;
    double repetitions_;
  };

  Rates rates(unsigned repetitions, const std::function<void()>& body) {
    ActivityCounts counts;
    for (int pass = 0; pass < 2; ++pass) {
      for (unsigned repetition = 0; repetition < repetitions; ++repetition) body();
      counts = core.drain();
    }
    return {counts, repetitions};
  }

  Rates rates(const std::vector<std::string>& lines) {
    const std::vector<std::uint32_t> words = words_of(lines);
    return rates(2000, [&] {
      for (const std::uint32_t word : words) run(core.prepare(word));
    });
  }

  Core core;
};

}  // namespace m1pmu
