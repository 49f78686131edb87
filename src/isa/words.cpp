#include "isa/words.h"

#include <algorithm>

#include "isa/encoding.h"

namespace m1pmu {
namespace {

bool word_is(std::uint32_t word, encoding::Pattern pattern) {
  return pattern.matches(encoding::Word(word));
}

bool is_one_of(unsigned value, std::initializer_list<unsigned> values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace

bool is_system_call(std::uint32_t word) {
  return word_is(word, "11010100 000..... ........ ...00001");
}

bool writes_vendor_register(std::uint32_t word) { return word_is(word, "11010101 00011... 1.11"); }

bool reads_timer(std::uint32_t word) { return word_is(word, "11010101 00111011 11100000 010"); }

bool reads_random_number(std::uint32_t word) {
  return word_is(word, "11010101 00111011 00100100 00");
}

bool accesses_dit_or_ssbs(std::uint32_t word) {
  return word_is(word, "11010101 00.11011 01000010 101") ||       // DIT, by register
         word_is(word, "11010101 00.11011 01000010 110") ||       // SSBS, by register
         word_is(word, "11010101 00000011 0100000. 01011111") ||  // DIT, by immediate
         word_is(word, "11010101 00000011 0100000. 00111111");    // SSBS, by immediate
}

bool is_bf16_or_i8mm(std::uint32_t word) {
  return word_is(word, "00011110 01100011 010000") ||  // bfcvt
         word_is(word, "0.001110 10100001 011010") ||  // bfcvtn
         word_is(word, "0.101110 .10..... 111111") ||  // bfdot, bfmlal
         word_is(word, "01101110 010..... 111011") ||  // bfmmla
         word_is(word, "0.001111 ........ 1111.0") ||  // bfdot, bfmlal, sudot, usdot by element
         word_is(word, "01.01110 100..... 1010.1") ||  // smmla, ummla, usmmla
         word_is(word, "0.001110 100..... 100111");    // usdot
}

bool is_amx(std::uint32_t word) { return word_is(word, "00000000 00100000 000100"); }

bool is_sve(std::uint32_t word) { return word_is(word, "...0010"); }

bool is_sme(std::uint32_t word) {
  return word_is(word, "1..0000") ||
         word_is(word, "00000100 ..1..... 01011") ||              // rdsvl, addsvl, addspl
         word_is(word, "11010101 00000011 01000... 01111111") ||  // smstart, smstop
         word_is(word, "11010101 00.11011 01000010 010") ||       // SVCR
         word_is(word, "11010101 00.11011 11010000 101");         // TPIDR2_EL0
}

bool is_wait_with_timeout(std::uint32_t word) {
  return word_is(word, "11010101 00000011 00010000 00");
}

// The numbers in the lists are the fields U, a and opcode, concatenated in that order.
bool is_unallocated_half_precision(std::uint32_t word) {
  const encoding::Word fields(word);
  const unsigned u_and_a = fields.bits(29, 29) << 1 | fields.bits(23, 23);
  if (word_is(word, "0..01110 .10..... 00...1")) {  // three registers
    return is_one_of(u_and_a << 3 | fields.bits(13, 11),
                     {0x05, 0x0b, 0x0c, 0x0d, 0x11, 0x19, 0x1b, 0x1f});
  }
  // The group of two registers, in its vector or scalar form. A word whose top bits are 00.1 is
  // scalar floating point instead.
  if (!word_is(word, "0..01110 .111100. ....10") && !word_is(word, "01.11110 .111100. ....10")) {
    return false;
  }
  const unsigned opcode = u_and_a << 5 | fields.bits(16, 12);
  const bool scalar = fields.bit(28);
  if (is_one_of(opcode, {0x2f, 0x6f, 0x7f})) return scalar;
  if (opcode == 0x3f) return !scalar;
  return !is_one_of(opcode,
                    {0x18, 0x19, 0x1a, 0x1b, 0x1c, 0x1d, 0x2c, 0x2d, 0x2e, 0x38, 0x39, 0x3a, 0x3b,
                     0x3d, 0x58, 0x59, 0x5a, 0x5b, 0x5c, 0x5d, 0x6c, 0x6d, 0x79, 0x7a, 0x7b, 0x7d});
}

}  // namespace m1pmu
