#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// What a test of an instruction measures. The analysis goes by these fields, never by a title.
namespace m1pmu {

enum class TestRole : std::uint8_t {
  Uops,
  HelperUops,  // the uops of the instructions that the tested one cannot run without
  Latency,
  HelperLatency,  // the latency of an instruction that closes a latency test's chain
  Throughput,
  Mix,
  // The rest are the tests of fusion. `mix` gives the unit and the number of their fillers.
  Apart,     // a filler stands between the two instructions, or there is only one
  Together,  // the same instructions, with the two next to each other
  LeftOut,   // the fillers without the one instruction
  Lighter,   // Apart with a nop in place of one filler, to show the time of one uop
};

// What the inputs hold, where that changes the time.
enum class Values : std::uint8_t {
  Usual,
  Fast,
  Slow,
  Taken,
  NotTaken,
  Chased,  // an address that comes straight from another load
};

// The names are part of the format.
inline constexpr std::array<std::string_view, 10> kTestRoleNames = {
    "uops", "helper-uops", "latency",  "helper-latency", "throughput",
    "mix",  "apart",       "together", "left-out",       "lighter"};
inline constexpr std::array<std::string_view, 6> kValuesNames = {
    "usual", "fast", "slow", "taken", "not taken", "pointer chase"};

// One end of the path whose latency is timed.
struct PathEnd {
  unsigned operand = 0;  // from 1
  std::string name;      // "x3" or "flags"; empty in published pages

  bool operator==(const PathEnd&) const = default;
};

// Independent copies of two instructions, interleaved. Blockers are named by their mnemonics.
struct Mix {
  std::string subject;  // another blocker, or empty for the entry's own form
  unsigned copies = 0;  // of the subject; 0 if the blocker runs alone
  std::string blocker;
  unsigned blocker_copies = 0;

  bool operator==(const Mix&) const = default;
};

struct TestPurpose {
  TestRole role = TestRole::Throughput;
  Values values = Values::Usual;
  bool operands_assumed = false;  // the decoder does not know the instruction
  PathEnd input;
  PathEnd output;
  // The time includes a helper that leads the result back, and whose latency cannot be measured.
  bool round_trip = false;
  Mix mix;

  bool counts_uops() const { return role == TestRole::Uops || role == TestRole::HelperUops; }
  bool is_chain() const { return role == TestRole::Latency || role == TestRole::HelperLatency; }
  // For people: "slow". It is empty for a test with nothing unusual.
  std::string note() const {
    if (operands_assumed) return "operands assumed";
    return std::string(values == Values::Usual ? "" : kValuesNames.at(static_cast<int>(values)));
  }
  bool operator==(const TestPurpose&) const = default;
};

}  // namespace m1pmu
