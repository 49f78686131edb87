#pragma once

#include <map>
#include <set>
#include <string>

#include "snippet/source/snippet.h"

namespace m1pmu {

// Addresses at which nothing is mapped, which stand for a symbol that nothing defines.
struct MissingSymbol {
  Address end;
  std::string complaint;  // if the code reaches it
};
using MissingSymbols = std::map<Address, MissingSymbol>;

// A global root gets a second name with this prefix, since a library may have a static namesake.
inline constexpr std::string_view kRootPrefix = "m1pmu.root.";

struct LinkedFile {
  std::string elf;  // its variables, its constants and last its code, each behind a fence
  MissingSymbols missing;
  std::set<std::string, std::less<>> imports;  // what any of the user's files leaves undefined
  std::set<std::string_view> stand_ins;        // those that none of the user's files replaces
};

// Links the snippet's objects with GNU ld, to run from `base` on. What `roots` cannot reach may be
// left out. Throws Assembly or Limit, with the file and line.
LinkedFile link_objects(const Snippet& snippet, const std::set<std::string>& roots, Address base);

}  // namespace m1pmu
