#pragma once

#include <string>
#include <vector>

#include "snippet/toolchain/elf.h"

namespace m1pmu {

// Strips the return type and the parameters: "long space::sum<int>(int const*, long)" gives
// "space::sum<int>".
std::string without_parameters(const std::string& signature);

// Whether the symbol is a label in code, other than those that mark code and data for
// disassemblers.
bool is_code_label(const ElfObject& object, const ElfSymbol& symbol);

// The functions that `name` may mean. The name of a C++ function may be given without its
// parameters, and without its scope.
std::vector<const ElfSymbol*> functions_named(const ElfObject& object, const std::string& name);

// The one function of that name. If `name` is empty, it is the file's only function apart from
// `helper`. If there is no such single function, throws Assembly, naming `file` and listing its
// functions.
const ElfSymbol& choose_function(const ElfObject& object, const std::string& name,
                                 const std::string& file, const ElfSymbol* helper = nullptr);

// The function's machine code. If its symbol has no size, the code ends at the next function.
std::string_view function_bytes(const ElfObject& object, const ElfSymbol& function);

// Whether two functions are the same instructions on the same data, or one only jumps to the other.
bool same_function(const ElfObject& object, const ElfSymbol& a, const ElfSymbol& b);

// Whether the file refers to the function other than by calling it. If it does not, and the
// function is static, the optimiser was free to change its parameters.
bool is_address_taken(const ElfObject& object, const ElfSymbol& function);

}  // namespace m1pmu
