#pragma once

// Converts arguments to their types, and passes them as Arm's procedure call standard (AAPCS64)
// says.

#include <map>

#include "snippet/functions/arguments.h"
#include "snippet/functions/entry_registers.h"
#include "snippet/functions/prototype.h"

namespace m1pmu {

struct PassedArguments {
  std::vector<std::string> code;  // lines of assembly that load them
  unsigned integer_registers = 0;
  unsigned vector_registers = 0;
};

// One passer serves all the functions of a snippet, so that an argument points to the same memory
// in each of them.
class ArgumentPasser {
 public:
  // Arrays and large structs are added to the blocks of `arguments`.
  ArgumentPasser(Arguments& arguments, MemoryPlan memory)
      : arguments_(arguments), memory_(std::move(memory)) {}

  // Passes the first `count` arguments. Throws Syntax, quoting the prototype, if they do not suit
  // it.
  PassedArguments pass(const Prototype& prototype, std::size_t count);
  // Passes the arguments of a function that has no prototype. An integer or a pointer takes the
  // next integer register. A real number takes the next vector register, in the width that the code
  // reads, or else as it was written. Throws Syntax if the code surely reads an argument register
  // that was not given.
  PassedArguments pass(const EntryRegisters& reads, std::vector<std::string>& assumptions);

  // A function for Call::read_result, which formats a returned value of this type from x0 and d0.
  std::function<std::string(std::uint64_t, std::uint64_t)> result_reader(const Type& type) const;

 private:
  std::string encode(const Argument& argument, const Type& type);
  std::string encode_members(const Argument& argument, const Type& type);
  std::string take_members(const Argument& group, std::span<const Argument>& items,
                           const Type& type, int depth);
  Address address_of(const Argument& argument, const Type& type);

  Arguments& arguments_;
  MemoryPlan memory_;
  std::map<const Argument*, Address> placed_;
};

}  // namespace m1pmu
