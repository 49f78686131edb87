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
  std::uint64_t place = 0;  // the number of a mem, or the address of a block
  std::vector<Argument> items;
  std::string text;  // as a result shows it
};

struct Arguments {
  std::vector<Argument> values;
  std::uint64_t regions = 0;  // how many `mem` there are
  std::vector<DataSegment> blocks;
  std::vector<std::string> files;      // what each holds, as a phrase
  std::optional<std::int64_t> length;  // of the last string or file
  // Enough for each `mem`, if the largest number is a count of elements.
  std::uint64_t usual_bytes = 8 * kMiB;

  // Memory that holds `contents` and then zeros, `bytes` in all, behind a fence. Throws Limit.
  Address add_block(std::string contents, std::uint64_t bytes);
};

// Throws Syntax, Io or Limit, with no line.
Arguments parse_arguments(std::string_view list, const Symbols& symbols);

// "mem, 100"
std::string arguments_text(const std::vector<Argument>& values);

}  // namespace m1pmu
