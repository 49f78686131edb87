#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "snippet/generate/form.h"
#include "snippet/generate/instruction_test.h"

namespace m1pmu {

// The registers that a test may use, one bit for each. The harness reserves x26 to x28, and its
// loop needs one more. A mix of two forms gives each form half of the pool. Both halves have some
// of v0 to v15, since an indexed halfword operand must be one of those.
struct RegisterPool {
  std::uint32_t integers = 0;
  std::uint32_t vectors = 0;
};
inline constexpr RegisterPool kWholePool{0x03ffffff, 0xffffffff};
inline constexpr RegisterPool kFirstHalfPool{0x00001fff, 0x00ff00ff};
inline constexpr RegisterPool kSecondHalfPool{0x03ffe000, 0xff00ff00};

// The kinds of operand values with which to time the form, such as fast and slow ones for a
// division. Uops are counted with the first.
std::vector<Values> values_worth_timing(const Form& form);

// Writes copies of a form into a test, with the set-up that they need: addresses inside the test's
// memory, and values that neither trap nor let the instruction finish early.
class TestWriter {
 public:
  TestWriter(const Form& form, Values values, RegisterPool pool, InstructionTest& test);

  // Chooses registers for up to `most` copies, and for at least one. Copies share the operands that
  // are only read, except the address of an atomic. Each call takes registers that no earlier call
  // took.
  std::vector<Binding> bind(std::size_t most);
  // Reserves a register that no operand uses.
  unsigned spare(RegisterFile file);

  // Adds the set-up of a copy's inputs, except those that an earlier copy has set up.
  void set_up(const Binding& binding);
  // The lines of one copy: any instructions that the form cannot run without, and then the form.
  std::vector<std::string> copy(const Binding& binding) const;
  // The lines of copy() without the form itself.
  std::vector<std::string> companions(const Binding& binding) const;

  // Some instructions destroy an input, as autia does a signed pointer. For such an operand, this
  // is the register from which copy() restores it, with one integer instruction.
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
  std::set<std::uint8_t> set_up_;  // the Register::id of each input that is set up
  std::uint64_t bases_ = 0;
  std::uint64_t origin_ = 0;  // the offset from x28 at which a base address starts
  std::optional<std::size_t> signed_operand_;
  std::optional<unsigned> signed_source_;
};

// The instruction that signs a pointer with the key that ldraa or ldrab checks.
std::string signing_for_load(const Form& form, unsigned pointer);

// "x3", or "sp" for 31.
std::string integer_name(unsigned number);

}  // namespace m1pmu
