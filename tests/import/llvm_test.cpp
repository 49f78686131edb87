#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "import/llvm/llvm_mc.h"
#include "isa/instruction.h"
#include "model/figures.h"
#include "model/file.h"
#include "model/llvm/schedule.h"

namespace m1pmu {
namespace {

class FirestormInLlvm {
 public:
  // By the checks that the export gives LLVM.
  LlvmTiming timing(std::uint32_t word) const {
    const LlvmDisassembly named = llvm_disassemble(tool, {word}).at(0);
    return schedule.costs_of(named.opcode).of(opcodes.by_name.at(named.opcode), named.instruction);
  }

  LlvmMc tool = find_llvm_mc();
  LlvmOpcodes opcodes = read_llvm_opcodes(tool);
  LlvmSchedule schedule = llvm_schedule(config_of(built_in_core("firestorm")), opcodes);
};

TEST(LlvmSchedule, HasThePublishedLatencyOfEachOperand) {
  using Writes = std::vector<LlvmWrite>;
  using Reads = std::vector<LlvmRead>;
  const FirestormInLlvm core;
  EXPECT_EQ(core.timing(0x8b020020).writes, Writes{{1}});  // add x0, x1, x2
  EXPECT_EQ(core.timing(0x8b029420).writes, Writes{{2}});  // add x0, x1, x2, lsl #37

  const LlvmTiming move = core.timing(0xaa0103e0);  // mov x0, x1
  EXPECT_EQ(move.writes, Writes{{0}});
  EXPECT_TRUE(move.pipe_cycles.empty());

  const LlvmTiming madd = core.timing(0x9b020c20);  // madd x0, x1, x2, x3
  EXPECT_EQ(madd.writes, Writes{{3}});
  EXPECT_EQ(madd.reads, (Reads{{}, {}, {2}}));
  EXPECT_EQ(std::popcount(madd.pipe_cycles.begin()->first), 1);
  EXPECT_EQ(std::popcount(core.timing(0x9b027c20).pipe_cycles.begin()->first), 2);  // mul

  const LlvmTiming pair = core.timing(0xa8c104c0);  // ldp x0, x1, [x6], #16
  EXPECT_EQ(pair.writes, (Writes{{1}, {4, true}, {4, true}}));

  const LlvmTiming table = core.timing(0x4e033020);  // tbx v0.16b, {v1.16b, v2.16b}, v3.16b
  EXPECT_EQ(table.writes, Writes{{4}});
  EXPECT_EQ(core.timing(0x4e0c1c20).writes.size(), 1);        // ins v0.s[1], w1
  EXPECT_GT(core.timing(0x4e0c1c20).reads.at(0).advance, 0);  // v0 is needed after w1 has crossed
}

TEST(LlvmSchedule, GivesRandomInstructionsThePipesThatTheSimulatorDoes) {
  const FirestormInLlvm core;
  std::mt19937 random(1);
  std::vector<std::uint32_t> words;
  while (words.size() < 10000) {
    std::uint32_t word = random();
    // Special operands are too rare to be met by chance.
    if (random() % 4 == 0) word &= ~(63U << 10);
    if (random() % 4 == 0) word |= 31U << 10;
    if (random() % 4 == 0) word |= 31U << 5;
    if (random() % 4 == 0) word = (word & ~(31U << 16)) | (word >> 5 & 31) << 16;
    if (decode(word).kind != Kind::Unknown) words.push_back(word);
  }
  std::size_t compared = 0;
  for (const LlvmDisassembly& named : llvm_disassemble(core.tool, words)) {
    const std::uint32_t word = named.instruction.word;
    if (named.opcode == "UDF" || decode(word).kind == Kind::Unknown) continue;
    const LlvmOpcode& opcode = core.opcodes.by_name.at(named.opcode);
    const LlvmTiming& exported = core.schedule.costs_of(named.opcode).of(opcode, named.instruction);
    const LlvmTiming simulated = llvm_timing(core.schedule.config, opcode, word);
    ASSERT_TRUE(exported.pipe_cycles == simulated.pipe_cycles && exported.uops == simulated.uops)
        << fmt::format("{} {:#x}", named.opcode, word);
    ++compared;
  }
  EXPECT_GT(compared, 5000);
}

}  // namespace
}  // namespace m1pmu
