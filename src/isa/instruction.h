#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "isa/operation.h"
#include "isa/registers.h"

namespace m1pmu {

inline constexpr unsigned kInstructionBytes = 4;

enum class BranchKind : std::uint8_t {
  None,
  Jump,          // b
  Call,          // bl
  OnFlags,       // b.cond
  OnZero,        // cbz, cbnz
  OnBit,         // tbz, tbnz
  IndirectJump,  // br
  IndirectCall,  // blr
  Return,        // ret
};

// In the order of their encoding. cbz and tbz have Eq; cbnz and tbnz have Ne.
enum class Condition : std::uint8_t {
  Eq,
  Ne,
  Cs,
  Cc,
  Mi,
  Pl,
  Vs,
  Vc,
  Hi,
  Ls,
  Ge,
  Lt,
  Gt,
  Le,
  Al,
  Nv
};

// What is done to the last register operand, or to an address's index, before it is used.
// One that changes nothing, such as `lsl #0` or `uxtx`, is None.
enum class Modifier : std::uint8_t { None, Shift, Extend };

enum class Addressing : std::uint8_t {
  Offset,          // [base, #offset], and plain [base]
  RegisterOffset,  // [base, index, extend #shift]
  PreIndex,        // [base, #offset]!
  PostIndex,       // [base], #offset and [base], index
  Literal,         // pc + offset
};

enum class IndexExtend : std::uint8_t { None, Unsigned32, Signed32 };

enum class Layout : std::uint8_t {
  Single,     // one register
  Pair,       // ldp, stp, ldxp, casp
  Multiple,   // ld1-ld4 and st1-st4 of whole registers
  Lane,       // the same, of one lane
  Replicate,  // ld1r-ld4r
};

struct MemoryAccess {
  Addressing addressing = Addressing::Offset;
  Layout layout = Layout::Single;
  Register base;  // meaningless for a literal
  std::optional<Register> index;
  IndexExtend index_extend = IndexExtend::None;
  std::uint8_t index_shift = 0;
  std::int32_t offset = 0;

  std::uint8_t bytes = 0;       // of the whole access
  std::uint8_t registers = 1;   // that are transferred, the zero register included
  std::uint8_t interleave = 1;  // the n of ldn and stn
  RegisterList loaded;          // registers that receive memory's contents
  RegisterList stored;          // registers whose contents go to memory, or are compared with it

  bool vector = false;  // transfers vector registers
  bool sign_extends = false;
  bool exclusive = false;
  bool acquire = false;
  bool release = false;
  bool non_temporal = false;

  [[nodiscard]] bool writes_back() const {
    return addressing == Addressing::PreIndex || addressing == Addressing::PostIndex;
  }
};

// One decoded A64 instruction, of ARMv8.5 with BF16 and I8MM. Other encodings have Kind::Unknown.
// The exception is a known instruction with a reserved size, which may be decoded as that
// instruction.
struct Instruction {
  std::uint32_t word = 0;
  Kind kind = Kind::Unknown;
  Operation operation = Operation::Unknown;

  // Every register, implicit ones too. A register that is only partly written is also read.
  RegisterList reads;
  RegisterList writes;
  // The one of `reads` that is added to or merged into: madd's addend, fmla's destination.
  std::optional<Register> accumulator;

  std::uint8_t register_bits =
      0;                          // of the widest operand: 32 or 64; 8 to 128 for a vector register
  std::uint8_t element_bits = 0;  // of one lane, or of a scalar; 0 if it has neither
  bool has_lanes = false;         // works on a vector, not on a scalar
  bool by_element = false;        // one operand is a single lane
  bool has_immediate = false;     // one operand is a constant
  bool is_signed = false;         // set for sdiv only
  bool authenticates = false;     // braa, retaa, ldraa
  Modifier modifier = Modifier::None;

  BranchKind branch = BranchKind::None;
  std::optional<Condition> condition;
  std::uint8_t tested_bit = 0;     // of tbz and tbnz
  std::int32_t branch_offset = 0;  // of a direct branch, in bytes from the instruction

  std::optional<MemoryAccess> memory;

  [[nodiscard]] bool is_conditional_branch() const {
    return branch == BranchKind::OnFlags || branch == BranchKind::OnZero ||
           branch == BranchKind::OnBit;
  }
  [[nodiscard]] bool is_indirect_branch() const {
    return branch == BranchKind::IndirectJump || branch == BranchKind::IndirectCall ||
           branch == BranchKind::Return;
  }
  [[nodiscard]] bool is_direct_branch() const {
    return branch != BranchKind::None && !is_indirect_branch();
  }
  [[nodiscard]] bool is_call() const {
    return branch == BranchKind::Call || branch == BranchKind::IndirectCall;
  }
};

// m1pmu has its own decoder, because Capstone's lists of the registers that an instruction reads
// and writes are wrong in places, and libLLVM is very large.
Instruction decode(std::uint32_t word);

// Bit n is set if xn is read or written, implicitly too. For a word that does not decode, every
// register that one of its fields could name is set.
std::uint32_t integer_registers_used(std::uint32_t word);

// The distance in bytes from a b, bl, b.cond, cbz or tbz to its target.
std::optional<std::int64_t> direct_branch_offset(std::uint32_t word);

// Gives the value, before the instruction runs, of x0-x30, sp or the flags (as NZCV, bits 31:28).
using RegisterReader = std::function<std::uint64_t(Register)>;

// The first byte accessed by the instruction at `pc`.
std::uint64_t effective_address(const MemoryAccess& access, std::uint64_t pc,
                                const RegisterReader& read);

// Whether a branch is taken. The next program counter cannot tell that, since `b.eq .+4` goes to
// the same place either way.
bool branch_is_taken(const Instruction& instruction, const RegisterReader& read);

// How many bits the quotient of a udiv or sdiv has at most. A divider's time depends on it.
unsigned quotient_bits(const Instruction& instruction, const RegisterReader& read);

}  // namespace m1pmu
