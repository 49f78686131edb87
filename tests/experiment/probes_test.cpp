#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

#include "analysis/curves/scan.h"
#include "chip/structures.h"
#include "experiment/scan/scan.h"
#include "sim/machine/sim.h"
#include "snippet/input/front_ends.h"
#include "support/cores.h"

namespace m1pmu {
namespace {

// What a probe should find in a core, and how to give the core `quarters` / 4 of that.
struct ProbedSize {
  std::string probe;
  std::uint64_t (*size)(const CoreConfig&);
  void (*scale)(CoreConfig&, unsigned quarters);
};

#define PROBED(name, field, per_unit)                                                       \
  ProbedSize {                                                                              \
    name, [](const CoreConfig& core) -> std::uint64_t { return core.field * (per_unit); },  \
        [](CoreConfig& core, unsigned quarters) { core.field = core.field * quarters / 4; } \
  }

const std::vector<ProbedSize> kProbedSizes = {
    PROBED("l1d-size", l1d.bytes, 1),
    PROBED("l1i-size", l1i.bytes, 1),
    PROBED("l2-size", l2.bytes, 1),
    PROBED("dtlb-size", dtlb.entries, 1),
    PROBED("l2-tlb-size", l2_tlb.entries, 1),
    PROBED("return-stack", return_stack, 1),
    PROBED("reorder-buffer", reorder_groups, core.group_uops),
    PROBED("int-registers", integer_registers, 1),
    PROBED("fp-registers", fp_registers, 1),
    PROBED("flag-registers", flag_registers, 1),
    PROBED("load-queue", load_queue, 1),
    {"store-queue",
     [](const CoreConfig& core) -> std::uint64_t {
       return core.store_queue + core.load_store_scheduler;
     },
     [](CoreConfig& core, unsigned quarters) {
       core.store_queue = core.store_queue * quarters / 4;
     }},
    PROBED("int-scheduler", integer_scheduler, 1),
    PROBED("simd-scheduler", simd_scheduler, 1),
    PROBED("load-scheduler", load_store_scheduler, 1),
};

Snippet probe_named(const std::string& name) {
  return parse_snippet(find_snippets({name}).at(0).source);
}

// The one knee of a probe, over its own range.
double probe_knee(const Snippet& probe, const BackendOptions& options, const CoreConfig& core,
                  const Symbols& parameters = {}) {
  const auto backend = open_sim_backend(options, core);
  const EventTable events(find_chip(backend->source().chip));
  Entry entry{ScanEntry{}};
  scan_snippet({*backend, events, parameters}, {.sizes_only = true}, probe, entry);
  const ScanResult scan = analyze_scan(entry, events, backend->source());
  EXPECT_FALSE(scan.any_failure());
  EXPECT_EQ(scan.knees.size(), 1);
  return scan.knees.empty() ? 0 : static_cast<double>(scan.knees.front().at);
}

using ProbeCase = std::tuple<std::size_t, CoreType>;

class Probe : public testing::TestWithParam<ProbeCase> {
 protected:
  const ProbedSize& probed_ = kProbedSizes.at(std::get<0>(GetParam()));
  const Snippet probe_ = probe_named(probed_.probe);
  const BackendOptions options_{.core = std::get<1>(GetParam())};
  CoreConfig core_ = simulated_core(options_);
};

TEST_P(Probe, FindsTheSizeHoweverLongItsChain) {
  const auto size = static_cast<double>(probed_.size(core_));
  const double knee = probe_knee(probe_, options_, core_);
  EXPECT_NEAR(knee, size, 0.1 * size);
  if (probe_.find_parameter("CHAIN") == nullptr) return;
  const std::int64_t chain = bind_parameters(probe_, {}, core_.page_bytes).at("CHAIN");
  // Refinement stops at 1%.
  EXPECT_NEAR(probe_knee(probe_, options_, core_, {{"CHAIN", 2 * chain}}), knee, 0.011 * knee);
}

// A resized core costs as much again, so the two cores take turns.
class ResizedProbe : public Probe {};

TEST_P(ResizedProbe, FollowsTheSize) {
  probed_.scale(core_, options_.core == CoreType::Performance ? 3 : 5);
  const auto size = static_cast<double>(probed_.size(core_));
  EXPECT_NEAR(probe_knee(probe_, options_, core_), size, 0.1 * size);
}

std::vector<ProbeCase> probe_cases(bool taking_turns) {
  std::vector<ProbeCase> cases;
  for (std::size_t i = 0; i < kProbedSizes.size(); ++i) {
    if (!taking_turns || i % 2 == 1) cases.emplace_back(i, CoreType::Performance);
    if (!taking_turns || i % 2 == 0) cases.emplace_back(i, CoreType::Efficiency);
  }
  return cases;
}

std::string probe_case_name(const testing::TestParamInfo<ProbeCase>& test) {
  std::string name = kProbedSizes.at(std::get<0>(test.param)).probe;
  std::replace(name.begin(), name.end(), '-', '_');
  return name + (std::get<1>(test.param) == CoreType::Performance ? "_p" : "_e");
}

INSTANTIATE_TEST_SUITE_P(M1, Probe, testing::ValuesIn(probe_cases(false)), probe_case_name);
INSTANTIATE_TEST_SUITE_P(M1, ResizedProbe, testing::ValuesIn(probe_cases(true)), probe_case_name);

TEST(Probes, AreThoseOfTheDataSheetAndNameEventsThatEveryChipHas) {
  const std::vector<FoundSnippet> probes = builtin_snippets(BuiltinKind::Probe);
  EXPECT_EQ(probes.size(), structures().size());
  EXPECT_EQ(probes.size(), kProbedSizes.size());
  for (const FoundSnippet& found : probes) {
    const Snippet probe = parse_snippet(found.source);
    EXPECT_NE(find_structure(probe.name), nullptr) << probe.name;
    EXPECT_EQ(probe.parameters.at(0).name, kProbeParameter);
    if (!probe.events) continue;
    for (const Chip& chip : known_chips()) {
      EXPECT_NO_THROW(EventTable(chip).resolve_list(probe.events->text)) << chip.name;
    }
  }
}

// These were the load-queue and store-queue probes of release 1.0.0. On real M1s they fill the
// reorder buffer and not the queues (github.com/jiegec/blog-source).
TEST(Probes, AccessesBehindSquareRootsAloneFillTheReorderBuffer) {
  for (const std::string access : {"ldr x0, [x28]", "str x0, [x28]"}) {
    const Snippet probe = parse_snippet({"test", "test.s", R"(
//@ param N=16 8:600:x1.3
//@ unroll 1
//@ iterations 16
//@ setup
    fmov d0, #1.0
    fmov d1, #1.0
//@ real
    .rept 40; fsqrt d0, d0; .endr
    .rept N; )" + access + R"(; .endr
    .rept 12; fsqrt d1, d1; .endr
    isb
)"});
    EXPECT_NEAR(probe_knee(probe, {}, firestorm()), 325, 7) << access;
    EXPECT_NEAR(probe_knee(probe, {.core = CoreType::Efficiency}, icestorm()), 57, 3) << access;
  }
}

TEST(Probes, GoByCyclesOnAPartWithNoNames) {
  const BackendOptions options{.scramble = 7};
  const CoreConfig core = simulated_core(options);
  EXPECT_NEAR(probe_knee(probe_named("dtlb-size"), options, core), core.dtlb.entries, 8);
}

TEST(Probes, FindTheSizeThroughNoiseAndWithWideSelectors) {
  const BackendOptions options{.chip = "m4", .noise = 1};
  const CoreConfig core = simulated_core(options);
  EXPECT_NEAR(probe_knee(probe_named("return-stack"), options, core), core.return_stack, 2);
  EXPECT_NEAR(probe_knee(probe_named("load-queue"), options, core), core.load_queue, 6);
  EXPECT_NEAR(probe_knee(probe_named("store-queue"), options, core), 107, 6);
}

}  // namespace
}  // namespace m1pmu
