#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "snippet/image/object_code.h"

namespace m1pmu {

// A cache of the machine code of single instructions. Generated tests share most of their lines,
// and starting the assembler takes longer than running a test, so each line is assembled once and
// in bulk. Threads may share a cache.
class WordCache {
 public:
  // Assembles those of the lines that are new.
  void learn(const std::vector<std::string>& lines);
  // The line's machine code. Returns nothing unless it assembles to exactly one instruction.
  std::optional<std::uint32_t> word_of(const std::string& line);
  // Throws Assembly, with the assembler's reason, for the first line that does not assemble.
  Words words_of(const std::vector<std::string>& lines);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::optional<std::uint32_t>> words_;
};

}  // namespace m1pmu
