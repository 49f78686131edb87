#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "snippet/generate/form.h"
#include "snippet/generate/instruction_test.h"

namespace m1pmu {

// The registers that a test may use, a bit each. The harness keeps x26 to x28, and its loop one
// more. Each half has some of v0-v15, which alone can give a lane of halfwords.
struct RegisterPool {
  std::uint32_t integers = 0;
  std::uint32_t vectors = 0;
};
inline constexpr RegisterPool kWholePool{0x03ffffff, 0xffffffff};
inline constexpr RegisterPool kFirstHalfPool{0x00001fff, 0x00ff00ff};
inline constexpr RegisterPool kSecondHalfPool{0x03ffe000, 0xff00ff00};

// The first is the one to count uops with.
std::vector<Values> values_worth_timing(const Form& form);

// Writes copies of a form into a test, with the set-up that they need: addresses inside the
// test's memory, and values that neither trap nor take a short cut.
class TestWriter {
 public:
  TestWriter(const Form& form, Values values, RegisterPool pool, InstructionTest& test);

  // Registers for up to `most` copies, and for at least one. Copies share the operands that are
  // only read, but for the address of an atomic. Each call gives registers of its own.
  std::vector<Binding> bind(std::size_t most);
  // A register that no operand has.
  unsigned spare(RegisterFile file);

  // Adds the set-up of a copy's inputs, unless an earlier copy has the same.
  void set_up(const Binding& binding);
  // The instruction, after any that it cannot run without.
  std::vector<std::string> copy(const Binding& binding) const;
  // The same instructions without the form's own.
  std::vector<std::string> companions(const Binding& binding) const;

  // If each copy spoils an operand, as autia does a signed pointer, the register from which copy()
  // renews it with one integer instruction.
  std::optional<unsigned> renewed_from(std::size_t operand) const;
  // Zeroes the destinations that are also inputs, so that a copy waits for no earlier one.
  std::vector<std::string> renew_destinations(const Binding& binding) const;

 private:
  std::optional<unsigned> take(RegisterFile file, unsigned count);
  std::optional<Binding> bind_one(const std::vector<Binding>& earlier);
  void add_setup(const std::string& line);
  void plan_addresses();
  void set_up_integer(const Operand& operand, unsigned number, bool first_input);
  void set_up_vector(const Operand& operand, unsigned number, bool first_input);
  void set_up_flags();
  void sign_pointer(const Binding& binding);
  std::vector<std::string> lead_to_branch(const Binding& binding, bool with_branch) const;

  const Form& form_;
  Values values_;
  RegisterPool pool_;
  InstructionTest& test_;
  std::set<std::uint8_t> set_up_;  // Register::id
  std::uint64_t bases_ = 0;
  std::uint64_t origin_ = 0;  // how far from x28 an address starts
  std::optional<std::size_t> signed_operand_;
  std::optional<unsigned> signed_source_;
};

// The instruction that signs a pointer with the key that ldraa or ldrab checks.
std::string signing_for_load(const Form& form, unsigned pointer);

// "x3", or "sp" for 31.
std::string integer_name(unsigned number);

}  // namespace m1pmu
