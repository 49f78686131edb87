#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <span>

namespace m1pmu {

// Memory from mmap() that unmaps itself.
class Mapping {
 public:
  // It takes mmap()'s arguments. On failure the object converts to false, and errno says why.
  Mapping(void* address, std::size_t size, int protection, int flags, int descriptor = -1)
      : address_(mmap(address, size, protection, flags, descriptor, 0)), size_(size) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (*this) munmap(address_, size_);
  }

  explicit operator bool() const { return address_ != MAP_FAILED; }
  void* address() const { return address_; }
  std::span<std::byte> bytes() const { return {static_cast<std::byte*>(address_), size_}; }

 private:
  void* address_;
  std::size_t size_;
};

}  // namespace m1pmu
