#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "snippet/harness/workload.h"

namespace m1pmu {

struct Argument {
  enum class Kind {
    Integer,
    Pointer,
    Real,   // a double, unless the function reads a float
    Float,  // written with an f
  };
  Kind kind = Kind::Integer;
  std::int64_t value = 0;    // an integer, or a pointer's offset
  std::uint64_t region = 0;  // of the memory, for a pointer
  double real = 0;
  std::string text;  // as a recording shows it
};

// The value of --args. Throws Syntax, with no file or line.
std::vector<Argument> parse_arguments(std::string_view list, const Symbols& symbols);

inline constexpr unsigned kArgumentRegisters = 8;  // of each kind

// The registers that a function, or the first function that it calls, reads before they are
// written.
struct FunctionInputs {
  std::bitset<kArgumentRegisters> integers;
  std::bitset<kArgumentRegisters> vectors;
  // For each vector register, the sizes in bits of the numbers that are read from it.
  std::array<std::set<unsigned>, kArgumentRegisters> widths;
  bool result_address = false;  // x8, for a large structure that it returns

  // Adds those of the function at `entry`.
  void add(const PieceCode& code, std::uint64_t entry);
};

// Code that passes the arguments as the calling convention wants them. Inputs beyond them are 0.
Words load_arguments(const std::vector<Argument>& arguments, const FunctionInputs& inputs,
                     const MemoryPlan& memory);

// For inputs that the arguments leave out, and numbers that may have another type than is read.
std::vector<std::string> argument_warnings(const std::vector<Argument>& arguments,
                                           const FunctionInputs& inputs);

}  // namespace m1pmu
