#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace m1pmu {

// The broad kind of an instruction.
enum class Kind : std::uint8_t {
  Unknown,
  Integer,
  Simd,  // floating point and vector arithmetic, and moves between the register files
  Load,
  Store,
  Atomic,  // reads and writes memory: cas, swp, ldadd and the like
  Prefetch,
  Branch,
  Barrier,
  Hint,
  System,
};

// The class of work that an instruction does. Instructions of one class use the same hardware.
enum class Operation : std::uint8_t {
  Unknown,

  // Kind::Integer
  Add,                 // add, sub, cmp, neg
  AddCarry,            // adc, sbc
  Logic,               // and, orr, eor, bic, tst
  Move,                // mov between registers
  MoveImmediate,       // movz, movn, mov of a bit mask
  MoveKeep,            // movk
  Address,             // adr, adrp
  Shift,               // by a register
  Bitfield,            // ubfm, sbfm: shifts by a constant, extensions
  BitfieldInsert,      // bfi, bfxil, bfc
  Extract,             // extr of two registers
  BitCount,            // clz, cls, rbit, rev
  Select,              // csel, cset, csinc
  ConditionalCompare,  // ccmp, ccmn
  FlagUpdate,          // cfinv, rmif, setf8
  FlagConvert,         // axflag, xaflag
  Multiply,            // mul, smull, umulh
  MultiplyAdd,         // madd, msub, umaddl
  Divide,
  Crc,
  PointerSign,          // pacia, pacga
  PointerAuthenticate,  // autia
  PointerStrip,         // xpaci

  // Kind::Simd, on integer lanes
  VectorMove,           // mov between whole vector registers
  VectorZero,           // movi of zero
  VectorImmediate,      // movi, mvni, fmov of a constant
  VectorLogic,          // and, eor, not, bsl, eor3
  VectorAdd,            // add, sub, neg, addp, and the long, wide and halving forms
  VectorCompare,        // cmeq, cmtst, smax, uminp
  VectorAbsolute,       // abs, sabd
  VectorAccumulate,     // saba, sadalp, ssra
  VectorSaturate,       // sqadd, sqabs, sqneg
  VectorShift,          // shl, sshr, sqshl, sshll, sli
  VectorShiftRound,     // srshr, srshl, sqrshl
  VectorNarrow,         // xtn
  VectorNarrowCompute,  // narrows a result: shrn, sqxtn, addhn
  VectorBitCount,       // clz, cnt, rbit
  VectorPermute,        // zip, uzp, trn, ext, rev, dup and ins of a lane
  VectorTable,          // tbl, tbx
  VectorReduce,         // addv, umaxv, saddlv
  VectorMultiply,       // mul, smull, sqdmulh
  VectorMultiplyAdd,    // mla, smlal, sqrdmlah, sdot
  PolynomialMultiply,   // pmul, pmull
  Aes,                  // aese, aesd
  AesMix,               // aesmc, aesimc
  ShaSchedule,          // sha1su0, sha256su0, sha512su1, sha1h
  ShaScheduleFinish,    // sha256su1
  Sha1Hash,             // sha1c, sha1m, sha1p
  Sha256Hash,
  Sha512Hash,

  // Kind::Simd, on floating-point values
  FloatMove,          // fmov between vector registers, fabs, fneg
  FloatAdd,           // fadd, fsub, fabd, faddp, fcadd
  FloatCompareLanes,  // fcmeq, facge, fmax, fminnmp
  FloatReduce,        // fmaxv
  FloatMultiply,      // fmul, fmulx, fnmul
  FloatMultiplyAdd,   // fmadd, fmla, fcmla, frecps
  FloatDivide,
  FloatSquareRoot,
  FloatEstimate,            // frecpe, frsqrte, frecpx, urecpe
  FloatRound,               // frintn
  FloatConvert,             // within the vector registers: fcvt, fcvtzs, scvtf
  FloatCompare,             // fcmp
  FloatConditionalCompare,  // fccmp
  FloatSelect,              // fcsel

  // Kind::Simd, between the register files
  MoveToVector,      // fmov d0, x0
  InsertToVector,    // dup and ins of an integer register
  ConvertToVector,   // scvtf d0, x0
  MoveToInteger,     // fmov x0, d0; umov, smov
  ConvertToInteger,  // fcvtzs x0, d0

  // Memory. MemoryAccess has the details.
  Load,
  Store,
  CompareAndSwap,
  Swap,
  AtomicUpdate,  // ldadd, stset
  Prefetch,

  // Kind::Branch. BranchKind has the details.
  Branch,

  // Kind::Barrier
  MemoryBarrier,       // dmb
  SyncBarrier,         // dsb
  InstructionBarrier,  // isb
  SpeculationBarrier,  // sb, csdb, ssbb, pssbb

  // Kind::Hint
  Nop,  // and yield, bti, wfe and unallocated hints

  // Kind::System
  ClearExclusive,
  ReadFlags,  // mrs of NZCV
  WriteFlags,
  ReadSystem,
  WriteSystem,
  CacheMaintenance,  // dc, ic
  ZeroBlock,         // dc zva
  Exception,         // svc, brk, udf, eret
};

inline constexpr std::size_t kKindCount = static_cast<std::size_t>(Kind::System) + 1;
inline constexpr std::size_t kOperationCount = static_cast<std::size_t>(Operation::Exception) + 1;

Kind kind_of(Operation operation);

// In lower case with underscores, such as "multiply_add".
std::string_view name_of(Kind kind);
std::string_view name_of(Operation operation);

}  // namespace m1pmu
