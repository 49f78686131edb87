#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>

namespace m1pmu {

// How often something happens in one repetition. The default says that it is not known.
struct Amount {
  double least = 0;
  double most = std::numeric_limits<double>::infinity();

  bool operator==(const Amount&) const = default;
};

using Amounts = std::map<std::string, Amount, std::less<>>;

// Reads the amounts of a `//@ does` line, such as "load_miss=0.8..1 writeback=? else=0". A name
// that comes again replaces its earlier amount. Throws Syntax, without a file or line.
Amounts parse_amounts(std::string_view text);

}  // namespace m1pmu
