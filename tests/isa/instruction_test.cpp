#include "isa/instruction.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/random.h"
#include "isa/assembled.h"

namespace m1pmu {
namespace {

std::string names_of(const RegisterList& registers) {
  std::string text;
  for (const Register each : registers) {
    if (each == Register::flags() || each == Register::sp()) {
      text += each == Register::sp() ? " sp" : " nzcv";
    } else {
      text += fmt::format(" {}{}", each.file() == RegisterFile::Vector ? 'v' : 'x', each.number());
    }
  }
  return text;
}

using Expectations = std::vector<std::pair<std::string, std::string>>;

template <typename Describe>
void expect_descriptions(const Expectations& expectations, Describe describe) {
  std::vector<std::string> lines;
  for (const auto& expectation : expectations) lines.push_back(expectation.first);
  const std::vector<std::uint32_t> words = words_of(lines);
  for (std::size_t index = 0; index < words.size(); ++index) {
    EXPECT_EQ(describe(decode(words[index])), expectations[index].second) << lines[index];
  }
}

// Each is "operation written < read".
void expect_operands(const Expectations& expectations) {
  expect_descriptions(expectations, [](const Instruction& instruction) {
    return fmt::format("{}{} <{}", name_of(instruction.operation), names_of(instruction.writes),
                       names_of(instruction.reads));
  });
}

RegisterReader registers_holding(std::map<unsigned, std::uint64_t> values) {
  return [values = std::move(values)](Register which) { return values.at(which.id); };
}

TEST(Decode, FindsTheOperandsOfIntegerInstructions) {
  expect_operands({
      {"add x0, x1, x2", "add x0 < x1 x2"},
      {"add sp, sp, #16", "add sp < sp"},
      {"cmp x1, x1", "add nzcv < x1 x1"},
      {"subs x0, sp, w2, uxtw", "add x0 nzcv < sp x2"},
      {"mov x3, x4", "move x3 < x4"},
      {"mov x3, sp", "move x3 < sp"},
      {"mov x3, #0xff00ff00ff00ff00", "move_immediate x3 <"},
      {"movk x3, #1, lsl 16", "move_keep x3 < x3"},
      {"bfi x0, x1, #3, #4", "bitfield_insert x0 < x1 x0"},
      {"ror x0, x1, #3", "bitfield x0 < x1"},
      {"extr x0, x1, x2, #3", "extract x0 < x1 x2"},
      {"cset w5, eq", "select x5 < nzcv"},
      {"ccmp x1, #3, #0, hi", "conditional_compare nzcv < x1 nzcv"},
      {"mul x0, x1, x2", "multiply x0 < x1 x2"},
      {"umaddl x0, w1, w2, x3", "multiply_add x0 < x1 x2 x3"},
      {"crc32cx w0, w1, x2", "crc x0 < x1 x2"},
      {"autia x0, sp", "pointer_authenticate x0 < sp x0"},
      {"paciasp", "pointer_sign x30 < sp x30"},
      {"autib1716", "pointer_authenticate x17 < x16 x17"},
  });
}

TEST(Decode, FindsTheOperandsOfSimdInstructions) {
  expect_operands({
      {"fadd h0, h1, h2", "float_add v0 < v1 v2"},
      {"fadd v0.8h, v1.8h, v2.8h", "float_add v0 < v1 v2"},
      {"fsqrt v0.4h, v1.4h", "float_square_root v0 < v1"},
      {"fmadd d0, d1, d2, d3", "float_multiply_add v0 < v1 v2 v3"},
      {"fmla v0.8h, v1.8h, v2.h[7]", "float_multiply_add v0 < v1 v2 v0"},
      {"mul v0.4s, v1.4s, v18.s[3]", "vector_multiply v0 < v1 v18"},
      {"fcmp d0, #0.0", "float_compare nzcv < v0"},
      {"fjcvtzs w0, d1", "convert_to_integer x0 nzcv < v1"},
      {"fmov d0, xzr", "move_to_vector v0 <"},
      {"ins v0.s[1], w2", "insert_to_vector v0 < x2 v0"},
      {"umov w0, v1.b[2]", "move_to_integer x0 < v1"},
      {"mov v0.16b, v1.16b", "vector_move v0 < v1"},
      {"movi v0.2d, #0", "vector_zero v0 <"},
      {"mvni v0.4s, #0", "vector_immediate v0 <"},
      {"bic v0.4s, #3", "vector_logic v0 < v0"},
      {"xtn v0.8b, v1.8h", "vector_narrow v0 < v1"},
      {"xtn2 v0.16b, v1.8h", "vector_narrow v0 < v1 v0"},
      {"sqxtn b0, h1", "vector_narrow_compute v0 < v1"},
      {"tbx v3.8b, {v31.16b, v0.16b}, v4.8b", "vector_table v3 < v31 v4 v3 v0"},
      {"sha256h q0, q1, v2.4s", "sha256_hash v0 < v1 v2 v0"},
  });
}

TEST(Decode, FindsTheOperandsOfMemoryAndSystemInstructions) {
  expect_operands({
      {"ldr x0, [x1], #8", "load x0 x1 < x1"},
      {"str xzr, [sp, x2, lsl 3]", "store < sp x2"},
      {"ldp q0, q1, [x2, #32]!", "load v0 v1 x2 < x2"},
      {"ld2 {v0.s, v1.s}[1], [x2], x3", "load v0 v1 x2 < x2 x3 v0 v1"},
      {"stlxp w0, x1, x2, [x3]", "store x0 < x3 x1 x2"},
      {"casp x0, x1, x2, x3, [x4]", "compare_and_swap x0 x1 < x4 x0 x2 x1 x3"},
      {"stadd x0, [x1]", "atomic_update < x1 x0"},
      {"swp x0, x1, [x2]", "swap x1 < x2 x0"},
      {"ldapr x0, [x1]", "load x0 < x1"},
      {"prfm pldl1keep, [x1]", "prefetch < x1"},
      {"blr x5", "branch x30 < x5"},
      {"retaa", "branch < x30 sp"},
      {"mrs x0, nzcv", "read_flags x0 < nzcv"},
      {"msr S3_1_C15_C0_0, x9", "write_system < x9"},
      {"dc zva, x3", "zero_block < x3"},
      {"dc civac, x3", "cache_maintenance < x3"},
      {"dsb ish", "sync_barrier <"},
      {"ssbb", "speculation_barrier <"},
      {"svc #0", "exception <"},
      {"bti c", "nop <"},
  });
}

TEST(Decode, GivesRegisterAndElementWidths) {
  expect_descriptions({{"add w0, w1, w2", "32/32"},
                       {"ldrsb x0, [x1]", "64/8"},
                       {"fdiv h0, h1, h2", "16/16"},
                       {"fdiv v0.2d, v1.2d, v2.2d", "128/64"},
                       {"fabs v0.4h, v1.4h", "64/16"},
                       {"sshr v0.2s, v1.2s, #3", "64/32"},
                       {"dup v0.8h, w1", "128/16"},
                       {"sqadd b0, b1, b2", "8/8"}},
                      [](const Instruction& instruction) {
                        return fmt::format("{}/{}", instruction.register_bits,
                                           instruction.element_bits);
                      });
}

TEST(Decode, IgnoresAShiftOrExtensionThatChangesNothing) {
  EXPECT_EQ(decode(word_of("add x0, x1, x2, lsl #0")).modifier, Modifier::None);
  EXPECT_EQ(decode(word_of("add w0, w1, w2, uxtw")).modifier, Modifier::None);
  EXPECT_EQ(decode(word_of("add x0, x1, w2, uxtw")).modifier, Modifier::Extend);
  EXPECT_EQ(decode(word_of("eor x0, x1, x2, ror #1")).modifier, Modifier::Shift);
}

TEST(EffectiveAddress, FollowsEachAddressingMode) {
  const auto read = registers_holding({{1, 0x1000}, {2, 0x1'ffff'fffe}, {31, 0x8000}});
  expect_descriptions({{"ldr x0, [x1, #24]", "8 at 0x1018"},
                       {"ldurh w0, [x1, #-1]", "2 at 0xfff"},
                       {"ldr q0, [x1, #32]", "16 at 0x1020"},
                       {"ldr x0, [x1], #8", "8 at 0x1000"},
                       {"stp x0, x3, [sp, #-16]!", "16 at 0x7ff0"},
                       {"ldpsw x0, x3, [x1, #8]", "8 at 0x1008"},
                       {"ldr w0, [x1, w2, sxtw 2]", "4 at 0xff8"},
                       {"ldrb w0, [x1, w2, uxtw]", "1 at 0x100000ffe"},
                       {"ldr q0, [x1, x2, lsl 4]", "16 at 0x2000000fe0"},
                       {"ldr x0, [x1, xzr]", "8 at 0x1000"},
                       {"ldr d0, .-8", "8 at 0x3ff8"},
                       {"ldraa x0, [x1, #-8]", "8 at 0xff8"},
                       {"ld4 {v0.16b-v3.16b}, [x1], x2", "64 at 0x1000"},
                       {"ld3r {v0.4s-v2.4s}, [x1]", "12 at 0x1000"}},
                      [&read](const Instruction& instruction) {
                        const MemoryAccess access = instruction.memory.value();
                        return fmt::format("{} at {:#x}", access.bytes,
                                           effective_address(access, 0x4000, read));
                      });
}

TEST(BranchIsTaken, TestsFlagsZeroAndBits) {
  const std::uint64_t negative_and_carry = 0xa000'0000;
  const auto read = registers_holding({{0, 1ULL << 40}, {Register::kFlags, negative_and_carry}});
  expect_descriptions({{"b.eq .", "false"},
                       {"b.ne .", "true"},
                       {"b.hi .", "true"},
                       {"b.ge .", "false"},
                       {"b.le .", "true"},
                       {"b.nv .", "true"},
                       {"cbz w0, .", "true"},
                       {"cbz x0, .", "false"},
                       {"cbnz xzr, .", "false"},
                       {"tbnz x0, #40, .", "true"},
                       {"tbnz x0, #8, .", "false"},
                       {"ret", "true"},
                       {"nop", "false"}},
                      [&read](const Instruction& instruction) {
                        return fmt::format("{}", branch_is_taken(instruction, read));
                      });
}

TEST(QuotientBits, AllowsForWidthAndSign) {
  const auto read = registers_holding({{1, ~0ULL}, {2, 3}});
  EXPECT_EQ(quotient_bits(decode(word_of("udiv x0, x1, x2")), read), 63U);
  EXPECT_EQ(quotient_bits(decode(word_of("udiv w0, w1, w2")), read), 31U);
  EXPECT_EQ(quotient_bits(decode(word_of("sdiv x0, x1, x2")), read), 0U);
  EXPECT_EQ(quotient_bits(decode(word_of("udiv x0, x1, xzr")), read), 0U);
}

TEST(DirectBranchOffset, IsGivenForDirectBranchesOnly) {
  EXPECT_EQ(direct_branch_offset(word_of("b .-0x8000000")), -0x8000000);
  EXPECT_EQ(direct_branch_offset(word_of("b.lt .+0xffffc")), 0xffffc);
  EXPECT_EQ(direct_branch_offset(word_of("tbz x0, #63, .-4")), -4);
  EXPECT_EQ(direct_branch_offset(word_of("br x0")), std::nullopt);
  EXPECT_EQ(direct_branch_offset(word_of("adr x0, .+8")), std::nullopt);
}

TEST(IntegerRegistersUsed, IncludesImplicitOnesAndLeavesOutSp) {
  EXPECT_EQ(integer_registers_used(word_of("bl .")), 1U << 30);
  EXPECT_EQ(integer_registers_used(word_of("pacia1716")), 3U << 16);
  EXPECT_EQ(integer_registers_used(word_of("casp x0, x1, x2, x3, [sp]")), 0xfU);
  EXPECT_EQ(integer_registers_used(word_of("fadd d1, d2, d3")), 0U);
}

TEST(IntegerRegistersUsed, TakesEveryFieldOfAnUnknownWordForARegister) {
  const std::uint32_t sve_word = 0x04000000 | 1 | 2 << 5 | 3 << 10 | 4 << 16;
  ASSERT_EQ(decode(sve_word).kind, Kind::Unknown);
  EXPECT_EQ(integer_registers_used(sve_word), 0b11110U);
}

TEST(Decode, AnyWordGivesAConsistentInstruction) {
  Random random(1);
  for (int round = 0; round < 200'000; ++round) {
    const Instruction instruction = decode(static_cast<std::uint32_t>(random.next()));
    const bool accesses = instruction.kind >= Kind::Load && instruction.kind <= Kind::Prefetch;
    ASSERT_TRUE(!accesses || (instruction.memory && instruction.memory->bytes > 0))
        << instruction.word;
    ASSERT_EQ(instruction.kind == Kind::Branch, instruction.branch != BranchKind::None);
    ASSERT_TRUE(!instruction.accumulator || instruction.reads.contains(*instruction.accumulator));
  }
}

TEST(Operation, EachHasItsOwnName) {
  std::set<std::string_view> names;
  for (std::size_t index = 0; index < kOperationCount; ++index) {
    names.insert(name_of(static_cast<Operation>(index)));
  }
  EXPECT_EQ(names.size(), kOperationCount);
}

}  // namespace
}  // namespace m1pmu
