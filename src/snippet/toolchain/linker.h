#pragma once

#include <map>
#include <set>
#include <string>

#include "snippet/source/snippet.h"

namespace m1pmu {

// A range of unmapped addresses that stands for an undefined symbol, so that a fault there can name
// the symbol.
struct MissingSymbol {
  Address end;
  std::string complaint;  // the message to give if the code reaches it
};
using MissingSymbols = std::map<Address, MissingSymbol>;

// A root is a symbol that the snippet calls. Each global one gets an alias with this prefix, since
// a library may have a static symbol of the same name.
inline constexpr std::string_view kRootPrefix = "m1pmu.root.";

struct LinkedFile {
  std::string elf;  // variables, constants and code, in that order and with unmapped gaps
  MissingSymbols missing;
  std::set<std::string, std::less<>> imports;  // what any of the user's files leaves undefined
  // The runtime's routines that no file of the user's replaces.
  std::set<std::string_view> stand_ins;
};

// Links the snippet's objects with GNU ld, to run from `base` on. What `roots` cannot reach may be
// left out. Throws Assembly or Limit, with the file and line.
LinkedFile link_objects(const Snippet& snippet, const std::set<std::string>& roots, Address base);

}  // namespace m1pmu
