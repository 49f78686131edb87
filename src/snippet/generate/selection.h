#pragma once

#include <string>
#include <vector>

namespace m1pmu {

// The instructions that the arguments of `table` name, in order and each once. An argument is an
// instruction, a mnemonic or pattern of the catalogue, or a file with one of these on each line. No
// argument means the whole catalogue. Throws Usage, Io or Limit. `joined` receives each group of
// instructions that were joined by ';', since the user may have meant them to be timed together.
std::vector<std::string> select_instructions(
    const std::vector<std::string>& arguments,
    std::vector<std::vector<std::string>>* joined = nullptr);

}  // namespace m1pmu
