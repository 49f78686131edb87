#pragma once

#include <cstdint>
#include <vector>

#include "isa/instruction.h"
#include "isa/words.h"

namespace m1pmu {

// A system register, as bits 19:5 of MRS and MSR hold it.
struct SystemRegister {
  std::uint32_t bits;

  constexpr SystemRegister(unsigned op0, unsigned op1, unsigned crn, unsigned crm, unsigned op2)
      : bits((op0 & 1) << 14 | op1 << 11 | crn << 7 | crm << 3 | op2) {}
};

// Appends the few instructions that the harness and the windows are made of. None of them sets a
// flag. A register is given by its number, the n of xn or dn.
class Emitter {
 public:
  explicit Emitter(std::vector<std::uint32_t>& code) : code_(code) {}

  std::uint64_t offset() const { return code_.size() * kInstructionBytes; }
  void append(const std::vector<std::uint32_t>& words) {
    code_.insert(code_.end(), words.begin(), words.end());
  }
  // Pads with nops, so that the place `ahead` bytes further on is a multiple of `alignment`.
  void pad(std::uint64_t alignment, std::uint64_t ahead = 0) {
    while ((offset() + ahead) % alignment != 0) code_.push_back(kNopWord);
  }

  void move(int to, std::uint64_t value) {
    std::uint32_t opcode = 0xd2800000;  // movz, and then movk
    for (std::uint32_t part = 0; part < 4; ++part) {
      const auto bits = static_cast<std::uint32_t>(value >> 16 * part & 0xffff);
      if (bits == 0 && (value != 0 || part != 0)) continue;
      code_.push_back(opcode | part << 21 | bits << 5 | to);
      opcode = 0xf2800000;
    }
  }
  void copy(int to, int from) { code_.push_back(0xaa0003e0 | from << 16 | to); }
  void move_to_sp(int from) { code_.push_back(0x9100001f | from << 5); }
  void move_from_sp(int to) { code_.push_back(0x910003e0 | to); }
  void clear_vector(int number) { code_.push_back(0x6f00e400 | number); }
  void decrement(int number) { code_.push_back(0xd1000400 | number << 5 | number); }

  void load(int to, int base, std::uint64_t at) { access(0xf9400000, to, base, at); }
  void store(int from, int base, std::uint64_t at) { access(0xf9000000, from, base, at); }
  void load_double(int to, int base, std::uint64_t at) { access(0xfd400000, to, base, at); }
  void store_double(int from, int base, std::uint64_t at) { access(0xfd000000, from, base, at); }

  void mrs(int to, SystemRegister from) { code_.push_back(0xd5300000 | from.bits << 5 | to); }
  void msr(SystemRegister to, int from) { code_.push_back(0xd5100000 | to.bits << 5 | from); }
  void isb() { code_.push_back(0xd5033fdf); }
  void dsb_ish() { code_.push_back(0xd5033b9f); }
  void svc() { code_.push_back(0xd4000001); }

  // Targets are offsets in this code.
  void branch(std::uint64_t target) {
    code_.push_back(0x14000000 | (distance(target) & 0x3ffffff));
  }
  void cbz(int number, std::uint64_t target) { compare_branch(0xb4000000, number, target); }
  void cbnz(int number, std::uint64_t target) { compare_branch(0xb5000000, number, target); }
  // Emits a forward cbz or cbnz. Pass the result to land() at the branch's target.
  std::uint64_t skip_if(bool zero, int number) {
    code_.push_back((zero ? 0xb4000000 : 0xb5000000) | number);
    return offset() - kInstructionBytes;
  }
  void land(std::uint64_t skip) {
    code_[skip / kInstructionBytes] |= (offset() - skip) / kInstructionBytes << 5;
  }
  void bti_c() { code_.push_back(0xd503245f); }
  void ret() { code_.push_back(kReturnWord); }

 private:
  std::uint32_t distance(std::uint64_t target) const {
    return static_cast<std::uint32_t>((target - offset()) / kInstructionBytes);
  }
  void access(std::uint32_t opcode, int data, int base, std::uint64_t at) {
    code_.push_back(opcode | static_cast<std::uint32_t>(at / 8) << 10 | base << 5 | data);
  }
  void compare_branch(std::uint32_t opcode, int number, std::uint64_t target) {
    code_.push_back(opcode | (distance(target) & 0x7ffff) << 5 | number);
  }

  std::vector<std::uint32_t>& code_;
};

}  // namespace m1pmu
