#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/classes/code_class.h"

// What events mean, as checks on counts. The files of meanings/ hold the built-in ones, and
// docs/identify.md describes its format.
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

// Holds if every sum of any one alternative is certainly not negative. Empty, it always holds.
using CodeCondition = std::vector<std::vector<QuantitySum>>;

// Something that one repetition has an amount of.
struct Quantity {
  enum class Origin {
    Measured,   // by a fixed counter, or from the size of the code
    Code,       // counted in the machine code
    Derived,    // lies in `range`
    Behaviour,  // the same, but `else=0` says that there is none
    Condition,  // 1 where `condition` holds, and otherwise 0
    Event,      // the rate of the id that got this name
  };

  std::string name;
  Origin origin = Origin::Measured;
  CodeClass code;
  SumRange range;
  CodeCondition condition;
};

// The first of Meanings::quantities.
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
  bool needed = false;  // no name is given unless some measurement shows this
  // It rests on a guess at the core. If every id that is left fails it, it rules out none of them.
  bool only_splits = false;
  std::string sentence;
};

struct Meaning {
  std::string name;  // Apple's; empty for an event that Apple does not name
  std::string description;
  std::vector<MeaningCheck> checks;
  std::size_t quantity = 0;          // through which later meanings refer to this event
  std::optional<int> selector_bits;  // of the only chips on which Apple uses the name
  std::string also;    // a second name for the same thing, at another id of wide selectors
  std::string beside;  // an earlier name, without which a chip lacks this one too
  std::string twin;    // why no experiment singles it out; empty if one does
  std::vector<std::string> pairs;  // to run while it is open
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
