#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/fusion.h"
#include "model/pipes.h"
#include "model/selector.h"

namespace m1pmu {

// What a model says of the instructions that one selector matches. A field that is not set comes
// from the next wider selector. Times are in cycles. docs/files.md says what each field means.
struct CostRow {
  std::optional<std::string> pipes;  // the name of a group, or kNoPipes
  std::optional<unsigned> latency;
  std::optional<unsigned> busy;
  std::optional<unsigned> accumulator_lead;
  std::optional<unsigned> issues;
  std::optional<unsigned> uops;
  std::optional<std::vector<UopClass>> first;
  std::optional<std::vector<UopClass>> then;
  std::optional<unsigned> alone;
  std::optional<unsigned> interval;
  std::optional<unsigned> same_address_interval;
  std::optional<std::vector<Follower>> fuses;
};

inline constexpr std::string_view kNoPipes = "none";

// The pipes that can run some classes of uop. Groups overlap.
struct PipeGroup {
  std::string name;
  PipeMask pipes = 0;
};
inline constexpr std::size_t kMostPipeGroups = 64;

struct UopCost {
  PipeMask pipes = 0;      // none for a uop that never issues
  std::uint8_t group = 0;  // the index of their PipeGroup
  IssueUnit unit = IssueUnit::Integer;
  std::uint8_t latency = 1;
  std::uint8_t busy = 1;              // cycles for which it holds its pipe
  std::uint8_t accumulator_lead = 0;  // the accumulator is needed this many cycles after the rest
};

// Barriers and atomic, exclusive and release accesses issue in order among themselves. The same
// mechanism serves for a uop that keeps its unit busy but leaves its pipe free, as SHA-1's do.
struct OrderingCost {
  std::uint8_t interval = 0;  // cycles until the next may issue; 0 for any other instruction
  std::uint8_t same_address_interval = 0;
};

// An instruction's cost: all the rows that match it, with later rows overriding earlier ones.
struct ClassCost {
  UopCost uop;
  std::uint8_t issues = 1;
  std::uint8_t retired_uops = 1;
  std::vector<UopClass> first;  // uops that run before its own, each feeding the next
  std::vector<UopClass> then;   // uops that run after its own
  std::uint8_t alone = 0;       // if not 0, it runs for this long with nothing else in flight
  OrderingCost ordering;
  std::vector<Follower> fuses;
};

struct CostTable {
  std::vector<PipeGroup> groups;
  std::map<Selector, CostRow> rows;

  [[nodiscard]] ClassCost of(const Selector& instruction) const;
};

// An integer division takes longer the more bits its quotient has.
struct Divider {
  unsigned free_bits = 0;
  unsigned bits_per_cycle = 0;
  bool pipelined = false;  // if not, a division holds its pipe until it is done

  // `fastest` is the cost of a division whose quotient is zero.
  [[nodiscard]] UopCost cost(UopCost fastest, unsigned quotient_bits) const;
};

}  // namespace m1pmu
