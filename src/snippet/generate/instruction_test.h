#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "recording/test_purpose.h"
#include "snippet/generate/word_cache.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

// An instruction that a latency test adds to lead a result back to an input, and so close the
// dependency chain. Its own latency is measured on the same core, and subtracted.
enum class Helper : std::uint8_t {
  IntegerLogic,     // eor, and
  VectorLogic,      // eor
  FlagsToInteger,   // cset
  IntegerToFlags,   // tst
  FlagsToVector,    // fcsel
  VectorToFlags,    // fcmp
  IntegerToVector,  // fmov
  VectorToInteger,  // fmov
  PointerSign,      // pacdza, pacdzb
};

// Code that measures one property of an instruction. Each line is one instruction.
struct InstructionTest {
  TestPurpose purpose;
  std::string remark;  // says in the title how the code is arranged: "destinations renewed"
  std::optional<std::string> gap;  // if set, the test cannot be written, and this says why

  std::vector<std::string> setup;
  std::vector<std::string> body;  // one repetition
  std::uint64_t copies = 1;       // how often the body has the measured instruction
  std::vector<Helper> helpers;    // those on the chain, in one repetition

  std::uint64_t memory_bytes = 0;
  bool random_memory = false;
  // Limits the run, so that an address which is written back stays within the memory.
  std::uint64_t most_repetitions = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t shortening = 1;  // divides the length of a run, for slow instructions

  // The title that users see, such as "Latency 1->2 roundtrip (slow): d1 to x0".
  std::string title() const;
};

// How many copies of the instruction one run of each kind of test executes.
struct TestLength {
  std::uint64_t uops;
  std::uint64_t latency;
  std::uint64_t throughput;
  std::uint64_t loop_instructions;  // the most instructions in one turn of the loop
};

// With these lengths the loop's own two instructions are well under 1% of a throughput run.
inline constexpr TestLength kHardwareTestLength{1000, 10'000, 20'000, 800};
// Runs on the simulator are short, because it has little noise and each instruction takes time to
// simulate. In so short a throughput test the mispredicted exit of a loop would show, so the limit
// on a turn is high enough to unroll the whole run.
inline constexpr TestLength kSimulatedTestLength{100, 200, 1200, 4800};

// The test as the text of a snippet file, with `instruction` named in its first comment.
std::string snippet_text(const InstructionTest& test, const TestLength& length,
                         const std::string& instruction);

// The snippet of snippet_text(), assembled and ready to run. Throws Assembly or Refused.
Workload build_test(const InstructionTest& test, const TestLength& length, WordCache& words,
                    const Target& target);

}  // namespace m1pmu
