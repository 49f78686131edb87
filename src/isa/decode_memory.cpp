// Loads, stores and atomics.

#include <array>

#include "isa/encoding.h"

namespace m1pmu::encoding {
namespace {

using enum Operation;

// Builds up a MemoryAccess, and from it the instruction's lists of registers.
class AccessDecoder {
 public:
  AccessDecoder(Word word, Instruction& instruction) : word_(word), instruction_(instruction) {
    access_.base = Register::x(word.rn());
    access_.vector = word.bit(26);
  }

  void decode() {
    instruction_.operation = decode_group();
    if (instruction_.operation != Unknown) {
      list_registers();
      instruction_.memory = access_;
    }
  }

 private:
  [[nodiscard]] bool is(Pattern pattern) const { return pattern.matches(word_); }
  [[nodiscard]] unsigned size_field() const { return word_.bits(31, 30); }

  Operation decode_group() {
    if (is("0. 00110")) {
      return word_.bit(24) ? single_structure() : multiple_structures();
    }
    if (is(".. 001000 1.1") || is("0. 001000 0.1")) {
      return compare_and_swap();
    }
    if (is(".. 001000")) {
      return exclusive_or_ordered();
    }
    if (is(".. 011.00")) {
      return literal();
    }
    if (is(".. 101.0")) {
      return pair();
    }
    if (is(".. 111000 ..1 ..... .... 00")) {
      return atomic();
    }
    if (is("11 111000 ..1 ......... .1")) {
      return authenticated_load();
    }
    if (is(".. 011001 ..0 ......... 00")) {
      return unscaled_ordered();
    }
    return is(".. 111.0") ? single_register() : Unknown;
  }

  void set_size(unsigned log2_bytes, unsigned registers = 1) {
    access_.bytes = registers << log2_bytes;
    access_.registers = registers;
    instruction_.element_bits = 8U << log2_bytes;
    instruction_.register_bits = access_.vector || log2_bytes == 3 ? 8U << log2_bytes : 32;
  }

  Operation transfer(bool loads, unsigned number) {
    RegisterList& list = loads ? access_.loaded : access_.stored;
    if (access_.vector) {
      list.add(Register::v(number));
    } else {
      add_unless_zero(list, number);
    }
    return loads ? Load : Store;
  }

  void sign_extend_to(std::uint8_t bits) {
    access_.sign_extends = true;
    instruction_.register_bits = bits;
  }

  // What the size and opc fields of a one-register access say.
  Operation sized_transfer() {
    const unsigned opc = word_.bits(23, 22);
    if (access_.vector) {
      if (opc >= 2 && size_field() != 0) {
        return Unknown;
      }
      set_size(opc >= 2 ? 4 : size_field());
      return transfer(word_.bit(22), word_.rd());
    }
    set_size(size_field());
    if (opc >= 2 && size_field() == 3) {
      return opc == 2 ? Prefetch : Unknown;
    }
    if (opc >= 2) {
      sign_extend_to(opc == 2 ? 64 : 32);
    }
    return transfer(opc != 0, word_.rd());
  }

  Operation single_register() {
    constexpr std::array kIndexing = {Addressing::Offset, Addressing::PostIndex, Addressing::Offset,
                                      Addressing::PreIndex};
    const Operation operation = sized_transfer();
    if (word_.bit(24)) {
      access_.offset = static_cast<std::int32_t>(word_.bits(21, 10) * access_.bytes);
    } else if (!word_.bit(21)) {
      access_.offset = word_.signed_bits(20, 12);
      access_.addressing = kIndexing.at(word_.bits(11, 10));
    } else if (word_.bits(11, 10) == 0b10 && word_.bit(14)) {
      register_offset();
    } else {
      return Unknown;
    }
    return operation;
  }

  void register_offset() {
    access_.addressing = Addressing::RegisterOffset;
    if (word_.rm() != kZeroOrSp) {
      access_.index = Register::x(word_.rm());
    }
    if (word_.bit(12)) {
      access_.index_shift = access_.bytes == 16 ? 4 : size_field();
    }
    if (!word_.bit(13)) {
      access_.index_extend = word_.bit(15) ? IndexExtend::Signed32 : IndexExtend::Unsigned32;
      instruction_.modifier = Modifier::Extend;
    } else if (access_.index_shift != 0) {
      instruction_.modifier = Modifier::Shift;
    }
  }

  Operation unscaled_ordered() {
    const Operation operation = sized_transfer();
    access_.offset = word_.signed_bits(20, 12);
    access_.acquire = operation == Load;
    access_.release = operation == Store;
    return operation == Prefetch ? Unknown : operation;
  }

  Operation authenticated_load() {
    set_size(3);
    instruction_.authenticates = true;
    access_.offset = (word_.signed_bits(22, 22) * 512 + static_cast<int>(word_.bits(20, 12))) * 8;
    access_.addressing = word_.bit(11) ? Addressing::PreIndex : Addressing::Offset;
    return transfer(true, word_.rd());
  }

  Operation literal() {
    access_.addressing = Addressing::Literal;
    access_.offset = word_.signed_bits(23, 5) * static_cast<std::int32_t>(kInstructionBytes);
    if (size_field() == 3) {
      set_size(3);
      return access_.vector ? Unknown : Prefetch;
    }
    set_size(2 + (access_.vector ? size_field() : size_field() % 2));
    if (!access_.vector && size_field() == 2) {
      sign_extend_to(64);
    }
    return transfer(true, word_.rd());
  }

  Operation pair() {
    constexpr std::array kIndexing = {Addressing::Offset, Addressing::PostIndex, Addressing::Offset,
                                      Addressing::PreIndex};
    const bool loads = word_.bit(22);
    const bool signed_words = !access_.vector && size_field() == 1;
    if (size_field() == 3 || (signed_words && !loads)) {
      return Unknown;
    }
    set_size(2 + (access_.vector ? size_field() : size_field() / 2), 2);
    if (signed_words) {
      sign_extend_to(64);
    }
    access_.layout = Layout::Pair;
    access_.addressing = kIndexing.at(word_.bits(24, 23));
    access_.non_temporal = word_.bits(24, 23) == 0;
    access_.offset = word_.signed_bits(21, 15) * (access_.bytes / 2);
    transfer(loads, word_.rd());
    return transfer(loads, word_.ra());
  }

  Operation exclusive_or_ordered() {
    const bool loads = word_.bit(22);
    access_.exclusive = !word_.bit(23);
    const bool ordered = word_.bit(15) || !access_.exclusive;
    access_.acquire = ordered && loads;
    access_.release = ordered && !loads;
    set_size(size_field(), word_.bit(21) ? 2 : 1);
    const Operation operation = transfer(loads, word_.rd());
    if (word_.bit(21)) {
      access_.layout = Layout::Pair;
      transfer(loads, word_.ra());
    }
    if (access_.exclusive && !loads) {
      add_unless_zero(instruction_.writes, word_.rm());  // the status
    }
    return operation;
  }

  Operation compare_and_swap() {
    const unsigned registers = word_.bit(23) ? 1 : 2;
    if (registers == 2 && (word_.bit(16) || word_.bit(0))) {
      return Unknown;
    }
    set_size(registers == 1 ? size_field() : size_field() + 2, registers);
    access_.layout = registers == 1 ? Layout::Single : Layout::Pair;
    access_.acquire = word_.bit(22);
    access_.release = word_.bit(15);
    for (unsigned index = 0; index < registers; ++index) {
      transfer(true, word_.rm() + index);
      transfer(false, word_.rm() + index);
      transfer(false, word_.rd() + index);
    }
    return CompareAndSwap;
  }

  Operation atomic() {
    constexpr unsigned kSwapOpcode = 0b1000;
    constexpr unsigned kLoadAcquireOpcode = 0b1100;  // ldapr
    const unsigned opcode = word_.bits(15, 12);
    set_size(size_field());
    access_.acquire = word_.bit(23);
    access_.release = word_.bit(22);
    transfer(true, word_.rd());
    if (opcode > kSwapOpcode) {
      return opcode == kLoadAcquireOpcode ? Load : Unknown;
    }
    transfer(false, word_.rm());
    return opcode == kSwapOpcode ? Swap : AtomicUpdate;
  }

  Operation multiple_structures() {
    // The number of registers for each opcode, with 0 for an unallocated one.
    constexpr std::array<std::uint8_t, 16> kRegisters = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    const unsigned registers = kRegisters.at(word_.bits(15, 12));
    if (registers == 0 || word_.bit(21)) {
      return Unknown;
    }
    access_.layout = Layout::Multiple;
    access_.interleave = word_.bit(13) ? 1 : registers;
    set_size(word_.bit(30) ? 4 : 3, registers);
    instruction_.element_bits = 8U << word_.bits(11, 10);
    return structure();
  }

  Operation single_structure() {
    const unsigned scale = word_.bits(15, 14);
    const bool replicates = scale == 3;
    if (replicates && !word_.bit(22)) {
      return Unknown;
    }
    const unsigned lane_size = scale == 2 ? 2 + word_.bits(10, 10) : scale;
    access_.layout = replicates ? Layout::Replicate : Layout::Lane;
    access_.interleave = 1 + 2 * word_.bits(13, 13) + word_.bits(21, 21);
    set_size(replicates ? word_.bits(11, 10) : lane_size, access_.interleave);
    instruction_.register_bits = replicates && !word_.bit(30) ? 64 : 128;
    return structure();
  }

  Operation structure() {
    const bool loads = word_.bit(22);
    instruction_.has_lanes = true;
    for (unsigned index = 0; index < access_.registers; ++index) {
      transfer(loads, word_.rd() + index);
    }
    if (word_.bit(23)) {
      access_.addressing = Addressing::PostIndex;
      if (word_.rm() == kZeroOrSp) {
        access_.offset = access_.bytes;
      } else {
        access_.index = Register::x(word_.rm());
      }
    }
    return loads ? Load : Store;
  }

  void list_registers() {
    if (access_.addressing != Addressing::Literal) {
      instruction_.reads.add(access_.base);
    }
    if (access_.index) {
      instruction_.reads.add(*access_.index);
    }
    for (const Register stored : access_.stored) {
      instruction_.reads.add(stored);
    }
    for (const Register loaded : access_.loaded) {
      instruction_.writes.add(loaded);
      if (access_.layout == Layout::Lane) {
        instruction_.reads.add(loaded);
      }
    }
    if (access_.writes_back()) {
      instruction_.writes.add(access_.base);
    }
  }

  Word word_;
  Instruction& instruction_;
  MemoryAccess access_;
};

}  // namespace

void decode_memory(Word word, Instruction& instruction) {
  AccessDecoder(word, instruction).decode();
}

}  // namespace m1pmu::encoding
