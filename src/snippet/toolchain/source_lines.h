#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "snippet/source/memory.h"

struct Dwarf;

namespace m1pmu {

struct SourcePlace {
  std::filesystem::path file;
  int line = 0;
};

// The source line of each address, from the debug information of a linked file. `addresses` must be
// sorted. Code that was inlined from a library's header, as an intrinsic is, gets the line of its
// call in the user's code.
std::vector<std::optional<SourcePlace>> find_source_lines(std::string linked_file,
                                                          std::span<const Address> addresses);
// The same from debug information that is open already. It may be null.
std::vector<std::optional<SourcePlace>> find_source_lines(Dwarf* dwarf,
                                                          std::span<const Address> addresses);

}  // namespace m1pmu
