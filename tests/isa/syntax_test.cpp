#include "isa/syntax.h"

#include <gmock/gmock.h>

#include "isa/assembled.h"
#include "isa/operands.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;

TEST(Syntax, CommentsAndSeparatorsInsideStringsAreText) {
  const auto statements = parse_statements(
      "a: \"b(int, c)\": LDR x0, [x1, 8] /* ; */ ; .ascii \"x;y,//\", \"z\" // nop\n# nop\n/*\nnop "
      "*/ Size = ';'");
  ASSERT_EQ(statements.size(), 3U);
  EXPECT_THAT(statements[0].labels, ElementsAre("a", "\"b(int, c)\""));
  EXPECT_EQ(statements[0].mnemonic, "ldr");
  EXPECT_THAT(statements[0].operands, ElementsAre("x0", "[x1, 8]"));
  EXPECT_THAT(statements[1].operands, ElementsAre("\"x;y,//\"", "\"z\""));
  EXPECT_EQ(statements[2].text(), "Size = ';'");
  EXPECT_EQ(statements[2].line, 4);
  EXPECT_FALSE(statements[2].is_instruction());
}

TEST(Operands, ABranchsTextAssemblesToItselfOrToItsOpposite) {
  for (const auto& [branch, opposite] :
       {std::pair("b.ge .+8", "b.lt .+8"), std::pair("cbz w3, .+8", "cbnz w3, .+8"),
        std::pair("tbnz x30, 40, .+8", "tbz x30, 40, .+8"),
        std::pair("cbnz xzr, .+8", "cbz xzr, .+8"), std::pair("b .+8", "b .+8")}) {
    const Instruction decoded = decode(word_of(branch));
    EXPECT_EQ(word_of(branch_text(decoded, ".+8")), decoded.word) << branch;
    EXPECT_EQ(word_of(branch_text(decoded, ".+8", true)), word_of(opposite)) << branch;
  }
}

TEST(Operands, TheConstantOfALogicalInstructionIsDecoded) {
  for (const std::uint64_t mask : {0x1UL, 0xfffffffffffffff0UL, 0x5555555555555555UL,
                                   0x0ff00ff00ff00ff0UL, 0x8000000180000001UL}) {
    EXPECT_EQ(arithmetic_of(decode(word_of("and x0, x1, " + std::to_string(mask))))
                  .value()
                  .second.constant,
              mask);
  }
}

}  // namespace
}  // namespace m1pmu
