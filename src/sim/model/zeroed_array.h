#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "base/mapping.h"

namespace m1pmu {

// A table whose bytes all start as zero. Only the pages that are used cost time, and a short run
// uses few of a core's megabytes.
template <typename Entry>
class ZeroedArray {
  static_assert(std::is_trivially_copyable_v<Entry>);

 public:
  explicit ZeroedArray(std::size_t size)
      : memory_(nullptr, size * sizeof(Entry), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS) {
    if (!memory_) throw std::bad_alloc();
  }

  // The two must have one size.
  ZeroedArray& operator=(const ZeroedArray& other) {
    if (&other == this) return *this;
    other.populate(MADV_POPULATE_READ);
    populate(MADV_POPULATE_WRITE);
    std::ranges::copy(other.memory_.bytes(), memory_.bytes().begin());
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return memory_.bytes().size() / sizeof(Entry); }
  Entry& operator[](std::size_t index) { return static_cast<Entry*>(memory_.address())[index]; }
  const Entry& operator[](std::size_t index) const {
    return static_cast<const Entry*>(memory_.address())[index];
  }

 private:
  // Maps all the pages in one call, since a page fault for each would cost more than the copy. This
  // only saves time, so a failure is ignored.
  void populate(int advice) const {
    if (!std::exchange(is_populated_, true))
      madvise(memory_.address(), memory_.bytes().size(), advice);
  }

  Mapping memory_;
  mutable bool is_populated_ = false;
};

}  // namespace m1pmu
