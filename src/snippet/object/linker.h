#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "snippet/object/elf.h"
#include "snippet/object/object_code.h"

namespace m1pmu {

// Functions of an object file, with all that they refer to.
struct LinkedFunctions {
  ObjectCode code;  // Piece::Support, Piece::Constants and Piece::Data
  // These are offsets into Piece::Support.
  std::vector<std::uint64_t> entries;  // of the functions that were asked for, in order
  std::vector<std::uint64_t> constructors;
  bool uses_thread_pointer = false;  // which must then point to Piece::Data
  std::set<std::string> supplied;    // the symbols that came from the library
};

// Defines what the object leaves undefined. It is called only if something is.
using SymbolLibrary = std::function<const ElfObject&()>;

enum class Constructors { Leave, Load };

// The file's other functions are left out, so they may call anything. Constructors are loaded only
// if there is writable data for them to set. Throws Assembly or Limit, naming `file`.
LinkedFunctions link_functions(const ElfObject& object, std::span<const ElfSymbol* const> functions,
                               Constructors constructors, const SymbolLibrary& library,
                               const std::string& file);

}  // namespace m1pmu
