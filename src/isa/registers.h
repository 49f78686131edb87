#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace m1pmu {

enum class RegisterFile : std::uint8_t { Integer, Vector, Flags };

// An architectural register, numbered densely so that it can index a table: x0-x30, sp, v0-v31, and
// the flags. The zero register is not included, since it holds nothing and nothing waits for it.
struct Register {
  static constexpr unsigned kStackPointer = 31;
  static constexpr unsigned kFirstVector = 32;
  static constexpr unsigned kFlags = 64;
  static constexpr unsigned kCount = 65;

  std::uint8_t id = 0;

  // `number` 31 is sp.
  static constexpr Register x(unsigned number) { return {static_cast<std::uint8_t>(number)}; }
  static constexpr Register sp() { return x(kStackPointer); }
  // Numbers wrap, as they do in a register list such as {v31, v0}.
  static constexpr Register v(unsigned number) {
    return {static_cast<std::uint8_t>(kFirstVector + number % kFirstVector)};
  }
  static constexpr Register flags() { return {kFlags}; }

  [[nodiscard]] constexpr RegisterFile file() const {
    if (id < kFirstVector) {
      return RegisterFile::Integer;
    }
    return id < kFlags ? RegisterFile::Vector : RegisterFile::Flags;
  }
  // The n of xn or vn; 31 for sp.
  [[nodiscard]] constexpr unsigned number() const { return id % kFirstVector; }

  friend constexpr bool operator==(Register, Register) = default;
};

// An instruction's operands. A register that is named twice is listed twice.
class RegisterList {
 public:
  static constexpr std::size_t kCapacity = 7;

  constexpr void add(Register added) { registers_.at(size_++) = added; }

  [[nodiscard]] constexpr const Register* begin() const { return registers_.data(); }
  [[nodiscard]] constexpr const Register* end() const { return registers_.data() + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr Register operator[](std::size_t index) const { return registers_[index]; }

  [[nodiscard]] constexpr bool contains(Register wanted) const {
    return std::find(begin(), end(), wanted) != end();
  }
  [[nodiscard]] constexpr unsigned count(RegisterFile file) const {
    return static_cast<unsigned>(
        std::count_if(begin(), end(), [file](Register each) { return each.file() == file; }));
  }

 private:
  std::array<Register, kCapacity> registers_{};
  std::uint8_t size_ = 0;
};

}  // namespace m1pmu
