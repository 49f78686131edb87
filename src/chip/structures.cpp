#include "chip/structures.h"

#include <algorithm>
#include <array>

#include "base/limits.h"

namespace m1pmu {
namespace {

constexpr Publisher kAppleGuide{"Apple", "its CPU optimization guide, as quoted by jiegec"};
constexpr Publisher kJiegec{"jiegec",
                            "measured; github.com/jiegec/blog-source, apple-m1.md and apple-m2.md"};
constexpr Publisher kJiegecCurves{"jiegec",
                                  "measured; github.com/jiegec/cpu, data/firestorm/lsu.csv"};
constexpr Publisher kJiegecM4{"jiegec", "measured on an M4; github.com/jiegec/blog-source"};
constexpr Publisher kDougallj{"dougallj", "measured; github.com/dougallj/applecpu"};
constexpr Publisher kOcxtal{
    "ocxtal", "measured as 13 to 14, tentatively; github.com/ocxtal/insn_bench_aarch64"};

constexpr std::array<Structure, 22> kStructures{{
    {"l1d-size", "L1 data cache", kBytesUnit, &kAppleGuide},
    {"l1i-size", "L1 instruction cache", kBytesUnit, &kAppleGuide},
    {"l2-size", "L2 cache", kBytesUnit, &kAppleGuide},
    {"dtlb-size", "L1 data TLB", "entries", &kAppleGuide},
    {"itlb-size", "L1 instruction TLB", "entries", &kAppleGuide},
    {"l2-tlb-size", "L2 TLB", "entries", &kAppleGuide},
    {"return-stack", "return stack", "entries", &kJiegec},
    {"btb-size", "first branch target buffer", "entries", &kJiegec, Readout::FirstKnee},
    {"branch-history", "taken branches remembered", "branches", &kJiegec},
    {"reorder-buffer", "reorder buffer", "nops", &kJiegec},
    {"int-registers", "free integer registers", "entries", &kJiegec},
    {"fp-registers", "free FP registers", "entries", &kJiegec},
    {"flag-registers", "free flag registers", "entries", &kJiegec},
    {"load-queue", "loads in flight", "entries", &kDougallj},
    {"store-queue", "stores in flight or waiting", "entries", &kJiegecCurves},
    {"int-scheduler", "waiting integer uops", "entries", &kJiegec},
    {"simd-scheduler", "waiting SIMD uops", "entries", &kJiegec},
    {"load-scheduler", "load/store scheduler", "entries", &kJiegec},
    {"mispredict-penalty", "mispredict penalty", "mispredicts", &kOcxtal, Readout::Slope},
    {"l1d-latency", "indexed load from L1", kBytesUnit, &kJiegec, Readout::Level},
    {"l2-latency", "load from L2", kBytesUnit, &kJiegec, Readout::Limit},
    {"memory-latency", "load from memory", kBytesUnit, nullptr, Readout::Limit, true},
}};

struct CoreSizes {
  std::string_view core;
  std::array<std::optional<std::int64_t>, kStructures.size()> sizes;  // in the order of kStructures
  const Publisher* publisher = nullptr;  // if set, it replaces each structure's publisher
};

// M2's L1 latency is left out, because the published 3 cycles are not those of an indexed load.
// clang-format off
constexpr std::array<CoreSizes, 6> kPublishedSizes{{
  // core        L1D         L1I         L2         TLBs            ret BTB  hist  ROB   int  FP   flags ld  st   schedulers    cycles
  {"firestorm", {128 * kKiB, 192 * kKiB, 12 * kMiB, 160, 192, 3072, 50, 1024, 100, 2277, 362, 382, 123, 130, 107, 158, 156, 48, 13, 4, 16}},
  {"icestorm",  { 64 * kKiB, 128 * kKiB,  4 * kMiB, 128, 128, 1024, 32, 1024,  60,  413,  77,  74,  38,  30, {},   36,  {}, 10, {}, 4, 14}},
  {"avalanche", {128 * kKiB, 192 * kKiB, 16 * kMiB, 256, 192, 3072, 50,   {},  {}, 2022, 362, 356, 123}},
  {"blizzard",  { 64 * kKiB, 128 * kKiB,  4 * kMiB, 192, 192, 2048, 32, 1024,  {},  486,  86,  80,  46}},
  {"m4-p",      {128 * kKiB, 192 * kKiB,        {}, 160, 192, 3072, 60,   {},  {}, 3184, 360,  {}, 175,  {}, {},  198, 266, 51}, &kJiegecM4},
  {"m4-e",      { 64 * kKiB, 128 * kKiB,        {}, 192, 192, 1024, 40,   {},  {},  513}, &kJiegecM4},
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

const Publisher* publisher_of(const Structure& structure, std::string_view core) {
  if (!published_size(structure, core)) return nullptr;
  const Publisher* of_core = std::ranges::find(kPublishedSizes, core, &CoreSizes::core)->publisher;
  return of_core != nullptr ? of_core : structure.publisher;
}

}  // namespace m1pmu
