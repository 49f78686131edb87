#pragma once

#include <string>
#include <vector>

namespace m1pmu {

// Every form of data/forms.txt, as the text of one instruction: "ldr x0, [x6, #16]!".
const std::vector<std::string>& catalogue_forms();

}  // namespace m1pmu
