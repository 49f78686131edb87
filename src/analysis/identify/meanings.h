#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/classes/code_class.h"

// What events mean, as checks on counts. The files of meanings/ hold the built-in ones, and
// the first of them starts with a description of the format.
namespace m1pmu {

// A constant plus multiples of quantities, each of which indexes Meanings::quantities.
struct QuantitySum {
  struct Term {
    double factor;
    std::size_t quantity;
  };

  double constant = 0;
  std::vector<Term> terms;
};

// An end that is missing is open.
struct SumRange {
  std::optional<QuantitySum> least;
  std::optional<QuantitySum> most;
};

// Alternatives, each a list of sums. It holds if all the sums of any one alternative are certainly
// zero or more. An empty condition always holds.
using CodeCondition = std::vector<std::vector<QuantitySum>>;

// Something that can be counted in one repetition, such as its loads or its mispredicts.
struct Quantity {
  enum class Origin {
    Measured,   // by a fixed counter, or from the size of the code
    Code,       // counted in the machine code
    Derived,    // lies in `range`
    Behaviour,  // stated by `//@ does`, or else in `range`; `else=0` makes it 0
    Condition,  // 1 where `condition` holds, and otherwise 0
    Event,      // the rate of the id that got this name
  };

  std::string name;
  Origin origin = Origin::Measured;
  CodeClass code;
  SumRange range;
  CodeCondition condition;
};

// The built-in quantities, which come first in Meanings::quantities.
enum MeasuredQuantity : std::size_t {
  kCyclesQuantity,
  kInstructionsQuantity,
  kCodeBytesQuantity,
  kRunQuantity,
  kTurnsQuantity
};

// Wherever the condition holds, the event's rate lies in the range.
struct MeaningCheck {
  SumRange range;
  CodeCondition where;
  bool needed = false;  // no name is given unless this check was really run
  // The check rests on a guess about the core. It can tell candidates apart, but if all of them
  // fail it, it rules out none.
  bool only_splits = false;
  std::string sentence;
};

struct Meaning {
  std::string name;  // Apple's; empty for an event that Apple does not name
  std::string description;
  std::vector<MeaningCheck> checks;
  std::size_t quantity = 0;          // the quantity by which later meanings refer to this event
  std::optional<int> selector_bits;  // Apple uses the name only on chips with such selectors
  std::string also;    // a second name, which chips with 16-bit selectors give another id
  std::string beside;  // the name exists only on chips that have this earlier one
  std::string twin;    // why no experiment singles it out; empty if one does
  std::vector<std::string> pairs;  // built-in pairs to run while the name is open
  std::vector<std::string> instructions;
};

struct Meanings {
  std::vector<Quantity> quantities;  // each depends only on earlier ones
  std::vector<Meaning> events;
};

// Throws Syntax, with the file and line.
Meanings parse_meanings(std::string_view text, const std::string& file);

std::string_view built_in_meanings_text();
const Meanings& built_in_meanings();

}  // namespace m1pmu
