#include "chip/structures.h"

#include <array>

#include "base/limits.h"

namespace m1pmu {
namespace {

constexpr Publisher kAppleGuide{"Apple", "its CPU optimization guide, as quoted by jiegec"};
constexpr Publisher kJiegec{"jiegec",
                            "measured; github.com/jiegec/blog-source, apple-m1.md and apple-m2.md"};
constexpr Publisher kJiegecCurves{"jiegec",
                                  "measured; github.com/jiegec/cpu, data/firestorm/lsu.csv"};
constexpr Publisher kDougallj{"dougallj", "measured; github.com/dougallj/applecpu"};

constexpr std::array<Structure, 15> kStructures{{
    {"l1d-size", "L1 data cache", kBytesUnit, &kAppleGuide},
    {"l1i-size", "L1 instruction cache", kBytesUnit, &kAppleGuide},
    {"l2-size", "L2 cache", kBytesUnit, &kAppleGuide},
    {"dtlb-size", "L1 data TLB", "entries", &kAppleGuide},
    {"l2-tlb-size", "L2 TLB", "entries", &kAppleGuide},
    {"return-stack", "return stack", "entries", &kJiegec},
    {"reorder-buffer", "reorder buffer", "nops", &kJiegec},
    {"int-registers", "free integer registers", "entries", &kJiegec},
    {"fp-registers", "free FP registers", "entries", &kJiegec},
    {"flag-registers", "free flag registers", "entries", &kJiegec},
    {"load-queue", "loads in flight", "entries", &kDougallj},
    {"store-queue", "stores in flight or waiting", "entries", &kJiegecCurves},
    {"int-scheduler", "waiting integer uops", "entries", &kJiegec},
    {"simd-scheduler", "waiting SIMD uops", "entries", &kJiegec},
    {"load-scheduler", "load/store scheduler", "entries", &kJiegec},
}};

struct CoreSizes {
  std::string_view core;
  std::array<std::optional<std::int64_t>, kStructures.size()> sizes;  // as in kStructures
};

// clang-format off
constexpr std::array<CoreSizes, 4> kPublishedSizes{{
  // core        L1D         L1I         L2         TLBs       ret ROB   int  FP   flags ld  st   schedulers
  {"firestorm", {128 * kKiB, 192 * kKiB, 12 * kMiB, 160, 3072, 50, 2277, 362, 382, 123, 130, 107, 158, 156, 48}},
  {"icestorm",  { 64 * kKiB, 128 * kKiB,  4 * kMiB, 128, 1024, 32,  413,  77,  74,  38,  30, {},   36,  {}, 10}},
  {"avalanche", {128 * kKiB, 192 * kKiB, 16 * kMiB, 256, 3072, 50, 2022, 362, 356, 123,  {}, {}}},
  {"blizzard",  { 64 * kKiB, 128 * kKiB,  4 * kMiB, 192, 2048, 32,  486,  86,  80,  46,  {}, {}}},
}};
// clang-format on

}  // namespace

std::span<const Structure> structures() { return kStructures; }

const Structure* find_structure(std::string_view probe) {
  for (const Structure& structure : kStructures) {
    if (structure.probe == probe) return &structure;
  }
  return nullptr;
}

std::optional<std::int64_t> published_size(const Structure& structure, std::string_view core) {
  for (const CoreSizes& row : kPublishedSizes) {
    if (row.core == core) return row.sizes.at(&structure - kStructures.data());
  }
  return std::nullopt;
}

}  // namespace m1pmu
