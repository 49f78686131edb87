#include "import/llvm/sample_words.h"

#include <array>
#include <string_view>

#include "isa/instruction.h"

namespace m1pmu {
namespace {

// Registers d, n, m and a are 4, 8, 12 and 16, so that no two lists of four overlap.
constexpr std::uint32_t kUsualFields = 4 | 8 << 5 | 12 << 16 | 16 << 10;
constexpr std::uint32_t kFieldN = 31 << 5;
constexpr std::uint32_t kFieldM = 31 << 16;
constexpr std::uint32_t kFieldA = 31 << 10;
constexpr std::uint32_t kRepeatsN = 1;

struct EncodingGroup {
  // The encoding's bits, from bit 31 down. An x takes both values, 1 first. A dot, or a bit that is
  // left off the end, takes its value from kUsualFields.
  std::string_view bits;
  // Every combination of these fields is also tried with register 31. With kRepeatsN, m is also
  // tried equal to n.
  std::uint32_t special = 0;
};

// The groups follow the index by encoding in the Arm Architecture Reference Manual for A-profile
// (chapter C4).
// clang-format off
constexpr auto kEncodingGroups = std::to_array<EncodingGroup>({
    // Integers, with an immediate.
    {"x00 10000"},
    {"xxx 100010 x 0000000000xx", kFieldN},
    {"xxx 100100 x 000000 000001", kFieldN},
    {"xxx 100101 xx 00000000000000xx"},
    {"xxx 100110 x 0000xx 000111", kFieldN},
    {"x00 100111 x0 ..... 0000xx", kRepeatsN},

    // Integers, with registers.
    {"xxx 01010 xxx ..... 000xxx", kFieldN | kFieldM | kRepeatsN},
    {"xxx 01011 xx0 ..... 000xxx", kFieldN | kFieldM | kRepeatsN},
    {"xxx 01011 001 ..... xxxxxx"},
    {"xxx 11010000 ..... 00000x"},
    {"001 11010000 00000 0x0010 ..... 01101"},
    {"xxx 11010 xx0 ..... 0001xx"},
    {"x00 11010110 ..... 0xxxxx"},
    {"x10 11010110 0000x 0xxxxx", kFieldN},
    {"x00 11011 xxx ..... x", kFieldA},

    // Branches and the system.
    {"x00101"},
    {"x01101 xx"},
    {"01010100 ................... x 0001"},
    {"1101011 xxxx 11111 0000xx"},
    {"1101011 xxxx 11111 0000xx ..... 00000", kFieldN},
    {"1101011 xxxx 11111 0000xx ..... 11111", kFieldN},
    {"11010100 xxx 0000000000000000 000xx"},
    {"1101010100 0 00 011 001x xxxx xxx 11111"},
    {"1101010100 0 00 xxx 0100 000x xxx 11111"},
    {"1101010100 x 01 0xx 0111 xxxx 001"},
    {"1101010100 x 11 011 xxxx 0xx0 0xx"},

    // Loads and stores.
    {"xx 001000 000 ..... x 11111"},
    {"xx 001000 xx0 11111 x 11111"},
    {"1x 001000 001 ..... x"},
    {"1x 001000 011 11111 x"},
    {"0x 001000 0x1 ..... x 11111"},
    {"xx 001000 1x1 ..... x 11111"},
    {"xx 011001 xx0 000010000 00"},
    {"xx 011x00"},
    {"xx 101x0 xxx 0000010"},
    {"xx 111x00 xx0 000010000 xx"},
    {"xx 111000 xx1 ..... xxxx 00"},
    {"xx 111000 101 11111 1100 00"},
    {"xx 111x00 xx1 ..... x1xx 10"},
    {"11 111000 x01 000000010 x1"},
    {"xx 111x01 xx 000000000010"},
    {"0x 00110 x0 xx 00000 xxxxxx"},
    {"0x 00110 x1 xx ..... xxxxxx"},
    {"0x 00110 x1 xx 11111 xxxxxx"},

    // Scalar floating point.
    {"000 11110 xx1 ..... xxxx10"},
    {"000 11110 xx1 ..... 0001x1"},
    {"000 11110 xx1 ..... 000101 ..... 1"},
    {"000 11110 xx1 xxxxxx 10000"},
    {"000 11110 xx1 ..... 001000 ..... x0000"},
    {"000 11110 xx1 00000 001000 ..... x1000"},
    {"000 11110 xx1 01110000 100 00000"},
    {"x00 11110 xx1 xxxxx 000000"},
    {"x00 11110 xx0 xx0xx 111101"},
    {"000 11111 xxx ..... x"},

    // Vectors, and scalars in vector registers.
    {"0xxx 1110 xxx ..... xxxxxx"},
    {"0xx0 1110 xx1 ..... 000111", kRepeatsN},
    {"0xxx 1110 xx1 xx00x xxxx 10"},
    {"0xxx 1110 000 xxxxx 0xxxx 1"},
    {"0xx0 1111 00000 00x xxxx x1 0000x"},
    {"0xxx 1111 0xxxx 011 xxxxx 1"},
    {"0xxx 1111 xx00 .... xxxx 00"},
    {"11001110 0xx ..... 0"},
    {"11001110 xxx ..... 1xxxxx"},
    {"11001110 110 00000 10000x"},
});
// clang-format on

void add_with_special_registers(std::uint32_t word, std::uint32_t special,
                                std::vector<std::uint32_t>& words) {
  const std::size_t first = words.size();
  words.push_back(word);
  for (const std::uint32_t field : {kFieldN, kFieldM, kFieldA}) {
    if ((special & field) == 0) continue;
    for (std::size_t index = first, end = words.size(); index < end; ++index) {
      words.push_back(words[index] | field);
    }
  }
  if ((special & kRepeatsN) != 0) words.push_back((word & ~kFieldM) | (word & kFieldN) << 11);
}

}  // namespace

std::vector<std::uint32_t> sample_words() {
  std::vector<std::uint32_t> words;
  for (const EncodingGroup& group : kEncodingGroups) {
    std::uint32_t fixed = kUsualFields;
    std::uint32_t varied = 0;
    std::uint32_t bit = 1U << 31;
    for (const char symbol : group.bits) {
      if (symbol == ' ') continue;
      if (symbol != '.') fixed = symbol == '1' ? fixed | bit : fixed & ~bit;
      if (symbol == 'x') varied |= bit;
      bit >>= 1;
    }
    for (std::uint32_t choice = varied;; choice = (choice - 1) & varied) {
      add_with_special_registers(fixed | choice, group.special, words);
      if (choice == 0) break;
    }
  }
  std::erase_if(words, [](std::uint32_t word) { return decode(word).kind == Kind::Unknown; });
  return words;
}

}  // namespace m1pmu
