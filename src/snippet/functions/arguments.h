#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "snippet/source/snippet.h"

namespace m1pmu {

// One value of --args, before it has a type.
struct Argument {
  enum class Kind {
    Integer,
    Real,
    Float,   // a real that was written with an f
    Memory,  // mem
    Block,   // a string or a file
    Array,   // [a,b]
    Group,   // {a,b}
  };
  Kind kind = Kind::Integer;
  __int128_t whole = 0;  // an integer, or a pointer's offset
  double real = 0;
  std::uint64_t place = 0;  // which `mem` it is, counted from 0, or the address of a block
  std::vector<Argument> items;
  std::string text;  // as a result shows it
};

struct Arguments {
  std::vector<Argument> values;
  std::uint64_t regions = 0;  // how many `mem` there are
  std::vector<DataSegment> blocks;
  // A phrase for each file argument, such as "@in.txt has 12 bytes".
  std::vector<std::string> files;
  std::optional<std::int64_t> length;  // of the last string or file
  // The default size of each `mem`. Any number among the arguments may be a count of elements, so
  // the size grows to 16 bytes times the largest number up to 2^24.
  std::uint64_t usual_bytes = 8 * kMiB;

  // Adds a block of `bytes` bytes that holds `contents` and then zeros, and returns its address.
  // Unmapped pages separate it from the block before. Throws Limit.
  Address add_block(std::string contents, std::uint64_t bytes);
};

// Parses the value of --args. Throws Syntax, Io or Limit, without a line number.
Arguments parse_arguments(std::string_view list, const Symbols& symbols);

// The arguments as a result shows them, such as "mem, 100".
std::string arguments_text(const std::vector<Argument>& values);

}  // namespace m1pmu
