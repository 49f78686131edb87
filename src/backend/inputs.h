#pragma once

#include <array>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "backend/backend.h"

namespace m1pmu {

// The writable memory of a loaded workload. It gives each run its mailbox, and on request puts back
// what the memory started with. Only the parts that runs have changed are written, so that the
// caches stay as the code left them.
class Inputs {
 public:
  // `workload` and the mappings must outlive it.
  Inputs(const Workload& workload, std::uint64_t seed);

  // Hardware needs zeros written too, or all of a new mapping would be one page.
  enum class Pages { Written, LeftZero };
  // Each gives the whole mapping its contents.
  void add_region(std::span<std::byte> mapping, Pages pages = Pages::Written);
  void add_segment(std::span<std::byte> mapping, const DataSegment& segment);

  // Neither makes a system call or allocates.
  void before_run(const RunRequest& request, Mailbox& mailbox);
  CallOutcome after_run(const RunRequest& request, const Mailbox& mailbox) const;

 private:
  struct Area {
    std::span<std::byte> mapping;
    const DataSegment* contents;  // null for random bytes
    bool is_argument;
    std::vector<bool> changed;  // by chunk
    std::size_t changed_end = 0;
  };

  void add(std::span<std::byte> mapping, const DataSegment* contents, bool is_argument);
  void restore(std::uint64_t data);
  void generate(const Area& area, std::uint64_t offset, std::span<std::byte> chunk) const;

  const Workload& workload_;
  std::uint64_t seed_;
  Random random_;
  std::uint64_t regions_ = 0;
  std::list<DataSegment> region_contents_;
  std::vector<Area> areas_;
  std::optional<std::uint64_t> data_;  // the set of random bytes that the memory holds
  // For each side, the set on which its changes are known.
  std::array<std::optional<std::uint64_t>, 2> known_on_;
  bool has_unknown_changes_ = false;
};

}  // namespace m1pmu
