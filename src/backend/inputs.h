#pragma once

#include <array>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "backend/backend.h"

namespace m1pmu {

// The writable memory of a loaded workload. It fills in the mailbox for each run, and on request
// restores the memory's first contents. Only the 4 KiB chunks that runs have changed are written,
// so that the caches stay as the code left them.
class Inputs {
 public:
  // `workload` and the mappings must outlive it.
  Inputs(const Workload& workload, std::uint64_t seed);

  // On hardware even zeros must be written, or Linux would back the whole mapping with one shared
  // zero page.
  enum class Pages { Written, LeftZero };
  // These two fill a mapping with its first contents, and remember it for restoring.
  void add_region(std::span<std::byte> mapping, Pages pages = Pages::Written);
  void add_segment(std::span<std::byte> mapping, const DataSegment& segment);

  // These two make no system call and allocate nothing, so the sandboxed worker can call them.
  void before_run(const RunRequest& request, Mailbox& mailbox);
  CallOutcome after_run(const RunRequest& request, const Mailbox& mailbox) const;

 private:
  struct Area {
    std::span<std::byte> mapping;
    const DataSegment* contents;  // null for random bytes
    bool is_argument;
    std::vector<bool> changed;  // whether runs are known to change each chunk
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
  std::optional<std::uint64_t> data_;  // the number of the set of random bytes now in the memory
  // For each side, the set of data for which `changed` already has every chunk that a run writes.
  std::array<std::optional<std::uint64_t>, 2> known_on_;
  bool has_unknown_changes_ = false;
};

}  // namespace m1pmu
