#pragma once

#include "snippet/image/object_code.h"

namespace m1pmu {

// Reads and screens the linker's output, which must lie within the address range of the program at
// `base`. Throws Assembly, Refused or Limit, naming `file`.
LinkedCode read_linked_code(LinkedFile linked, const std::set<std::string>& roots, Address base,
                            const std::string& file);

}  // namespace m1pmu
