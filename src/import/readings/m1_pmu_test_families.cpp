#include "import/readings/m1_pmu_test_families.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "chip/structures.h"

// The set has no machine code, so this says what each family does. Every turn also ends with the
// loop's own branch on the flags, which is taken. What is not certain is left unknown.
namespace m1pmu {
namespace {

constexpr double kTestPageBytes = 16384;
constexpr double kTestLineBytes = 64;
constexpr double kTestElementBytes = 4;

const std::map<std::string_view, std::string_view>& fixed_pmu_tests() {
  static const std::map<std::string_view, std::string_view> tests = {
      {"br_nottaken", "branch=2 cond_branch=2 taken=1 call=0 return=0 indirect=0 else=0"},
      {"br_taken", "branch=2 cond_branch=2 taken=2 call=0 return=0 indirect=0 else=0"},
      {"br_uncond", "branch=2 cond_branch=1 jump=1 call=0 return=0 indirect=0 else=0"},
      {"br_call", "call=1 return=1 indirect=0 else=0"},
      {"br_call_noret", "call=1 return=0 indirect=0 else=0"},
      {"br_call2", "call=2 return=2 indirect=0 else=0"},
      {"br_indirect_call", "call=1 return=0 indirect=1 else=0"},
      {"br_regular", "branch=2 call=0 return=0 indirect=0 else=0"},
      {"br_randomize", "branch=2 call=0 return=0 indirect=0 cond_mispredict=0.45..0.55 else=0"},
      {"br_tgt_regular", "call=0 return=0 indirect=1 else=0"},
      {"br_tgt_randomize", "call=0 return=0 indirect=1 jump_mispredict=0.8..0.95 else=0"},
      {"cas_w", "compare_and_swap=1 atomic_ok=1 atomic_fail=0"},
      {"cas_x", "compare_and_swap=1 atomic_ok=1 atomic_fail=0"},
      {"cas_fail_w", "compare_and_swap=1 atomic_ok=0 atomic_fail=1"},
      {"cas_fail_x", "compare_and_swap=1 atomic_ok=0 atomic_fail=1"},
      {"lxsx", "load_exclusive=1 store_exclusive=1 atomic_ok=1 atomic_fail=0"},
      {"lnsx", "store_exclusive=1 atomic_ok=0 atomic_fail=1"},
  };
  return tests;
}

class PmuTestSizes {
 public:
  explicit PmuTestSizes(std::string_view core) : core_(core) {}

  // How much of `used` does not fit what the probe measures. Random accesses miss at that rate.
  // Near the capacity, the rate depends on the layout and on what else is there.
  std::string misses(std::string_view word, std::string_view probe, double used) const {
    constexpr double kLeeway = 0.1;
    const double capacity = size(probe);
    if (2 * used <= capacity) return fmt::format("{}=0", word);
    if (used < 1.9 * capacity) return fmt::format("{}=0..1", word);
    const double rate = 1 - capacity / used;
    return fmt::format("{}={:.2f}..{:.2f}", word, rate - kLeeway, std::min(1.0, rate + kLeeway));
  }

  std::string tlb_misses(double pages) const {
    // Some runs walk the tables for pages that the L2 TLB should hold.
    const bool may_walk = pages > size("dtlb-size") && pages <= size("l2-tlb-size");
    return fmt::format(
        "{} {}", misses("dtlb_miss", "dtlb-size", pages),
        may_walk ? "l2_tlb_miss=0..0.15" : misses("l2_tlb_miss", "l2-tlb-size", pages));
  }

  double size(std::string_view probe) const {
    return static_cast<double>(published_size(*find_structure(probe), core_).value_or(0));
  }

 private:
  std::string_view core_;
};

std::string describe_random_accesses(bool stores, bool chained, double bytes,
                                     const PmuTestSizes& sizes) {
  const std::string miss = sizes.misses(stores ? "store_miss" : "load_miss", "l1d-size", bytes);
  std::string does =
      fmt::format("load={:d} store={:d} store_non_temporal=0 atomic=0 prefetch=0 odd=0 {} {} {}",
                  !stores, stores, miss, sizes.misses("l2_miss", "l2-size", bytes),
                  sizes.tlb_misses(bytes / kTestPageBytes));
  if (stores) does += " " + sizes.misses("writeback", "l1d-size", bytes);
  // Independent loads go on until the core has no register left for another.
  if (!chained && 2 * bytes > sizes.size("l2-size")) {
    does += !stores && bytes >= 1.9 * sizes.size("l2-size") ? " window_full=1" : " window_full=?";
  }
  return does + " else=0";
}

std::string describe_sized_test(std::string_view family, double n, const PmuTestSizes& sizes) {
  const double bytes = n * kTestElementBytes;
  if (family == "mem_load_randomize") return describe_random_accesses(false, true, bytes, sizes);
  if (family == "mem_load3_randomize") return describe_random_accesses(false, false, bytes, sizes);
  if (family == "mem_store3_randomize") return describe_random_accesses(true, false, bytes, sizes);
  if (family == "mem_store3_regular" && bytes >= sizes.size("l1d-size")) {
    return "load=0 store=1 stream_store=1";
  }
  if (family == "mem_load6_page_randomize") {
    // It has one word in each page, and those of several pages share a set of L1D.
    return fmt::format("load=1 store=0 atomic=0 prefetch=0 odd=0 load_miss={} {} else=0",
                       2 * n * kTestLineBytes <= sizes.size("l1d-size") ? "0" : "0..1",
                       sizes.tlb_misses(n));
  }
  if (family == "mem_call7_dense_randomize" && n >= 32) {
    // A wrong path fetches lines too, so the misses can exceed the share that does not fit.
    const double share = 1 - sizes.size("l1i-size") / (n * kTestLineBytes);
    const std::string miss = share <= -1    ? "0"
                             : share < 0.45 ? "?"
                                            : fmt::format("{:.2f}..1.1", share);
    const bool few_pages = 2 * n * kTestLineBytes / kTestPageBytes <= sizes.size("dtlb-size");
    return fmt::format("call=1 return=1 indirect=1 call_mispredict=0.9..1 icache_miss={} {}else=0",
                       miss, few_pages ? "" : "itlb_miss=? l2_itlb_miss=? l2_miss=? ");
  }
  return {};
}

}  // namespace

std::string describe_pmu_test(std::string_view name, std::string_view core) {
  if (const auto fixed = fixed_pmu_tests().find(name); fixed != fixed_pmu_tests().end()) {
    return std::string(fixed->second);
  }
  const std::size_t last = name.rfind('_');
  if (last == std::string_view::npos) return {};
  const std::optional<std::uint64_t> n = parse_unsigned(name.substr(last + 1));
  if (!n || *n == 0) return {};
  return describe_sized_test(name.substr(0, last), static_cast<double>(*n), PmuTestSizes(core));
}

}  // namespace m1pmu
