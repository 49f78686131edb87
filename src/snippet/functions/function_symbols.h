#pragma once

#include <string>
#include <vector>

#include "snippet/toolchain/elf.h"

namespace m1pmu {

// "space::sum<int>" of "long space::sum<int>(int const*, long)"
std::string without_parameters(const std::string& signature);

// Whether the symbol is a label in code, other than those that mark code and data for
// disassemblers.
bool is_code_label(const ElfObject& object, const ElfSymbol& symbol);

// The functions that `name` may mean. A C++ function also answers to its name without its
// parameters, and without its scope.
std::vector<const ElfSymbol*> functions_named(const ElfObject& object, const std::string& name);

// The one function of that name, or for an empty name the file's only function apart from `helper`.
// Throws Assembly, naming `file` and listing the functions.
const ElfSymbol& choose_function(const ElfObject& object, const std::string& name,
                                 const std::string& file, const ElfSymbol* helper = nullptr);

// The function's own bytes. Without a stated size, they go up to the next function.
std::string_view function_bytes(const ElfObject& object, const ElfSymbol& function);

// Whether two functions are the same instructions on the same data, or one only jumps to the other.
bool same_function(const ElfObject& object, const ElfSymbol& a, const ElfSymbol& b);

// Whether the file does more with the function than call it. If it does not, and the function is
// static, the optimiser was free to change what it takes.
bool is_address_taken(const ElfObject& object, const ElfSymbol& function);

}  // namespace m1pmu
