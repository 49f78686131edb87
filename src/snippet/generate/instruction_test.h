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

// An instruction that closes a chain of dependencies. Its latency is measured on the same core.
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
  std::string remark;  // for the title, on how the code is arranged: "destinations renewed"
  std::optional<std::string> gap;  // why there is no such code

  std::vector<std::string> setup;
  std::vector<std::string> body;  // one repetition
  std::uint64_t copies = 1;       // of the instruction, in the body
  std::vector<Helper> helpers;    // on the chain, in one repetition

  std::uint64_t memory_bytes = 0;
  bool random_memory = false;
  // An address that is written back must stay within the memory.
  std::uint64_t most_repetitions = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t shortening = 1;  // a run of a slow instruction is this many times shorter

  // For people: "Latency 1->2 roundtrip (slow): d1 to x0".
  std::string title() const;
};

// The copies of the instruction in one run of each kind of test.
struct TestLength {
  std::uint64_t uops;
  std::uint64_t latency;
  std::uint64_t throughput;
  std::uint64_t loop_instructions;  // the most in one turn of the loop
};

// The loop's own two instructions are then well under 1% of a run.
inline constexpr TestLength kHardwareTestLength{1000, 10'000, 20'000, 800};
// The simulator has little noise, and its time goes by the instructions that it runs. Its
// throughput tests are too short to hide the mispredicted end of a loop, so they have none.
inline constexpr TestLength kSimulatedTestLength{100, 200, 1200, 4800};

// The test as a snippet's file, with `instruction` named in its first comment.
std::string snippet_text(const InstructionTest& test, const TestLength& length,
                         const std::string& instruction);

// That same snippet, ready to run. Throws Assembly or Refused.
Workload build_test(const InstructionTest& test, const TestLength& length, WordCache& words,
                    const Target& target);

}  // namespace m1pmu
