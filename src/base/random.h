#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace m1pmu {

// SplitMix64 (Steele, Lea and Flood, 2014). The standard distributions differ between libraries,
// and a seed must give the same run everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  // In [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(next()) * bound >> 64);
  }

  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <typename Sequence>
  void shuffle(Sequence& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

// Derives a different seed for each text, with FNV-1a, so that it is the same on every machine.
inline std::uint64_t derive_seed(std::uint64_t seed, std::string_view text) {
  std::uint64_t hash = Random(seed).next();
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return Random(hash).next();
}

}  // namespace m1pmu
