#pragma once

#include <string>
#include <string_view>

namespace m1pmu {

enum class TestRole {
  Uops,
  UopsOfHelpers,  // what the uops test holds beside the instruction
  Latency,
  Throughput,
  Other,
};

// What Measurement::test says: "uops", "uops helpers", "throughput" or "Latency OUTPUT->INPUT".
// After the last may come "roundtrip", and the operands' names: "Latency 1->4: x3 to x0". Notes
// go in brackets, before any names.
struct TestTitle {
  TestRole role = TestRole::Other;
  std::string operands;  // their numbers, the input first: "4->1"
  std::string from;      // the input's name, or else its number
  std::string to;
  bool round_trip = false;
  std::string note;
};

TestTitle parse_test_title(std::string_view title);

}  // namespace m1pmu
