#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>

#include "analysis/curves/probe_result.h"
#include "analysis/model/sizes.h"
#include "chip/structures.h"
#include "experiment/scan/scan.h"
#include "model/figures.h"
#include "model/file.h"
#include "sim/machine/sim.h"
#include "snippet/input/front_ends.h"
#include "support/cores.h"

namespace m1pmu {
namespace {

// What a probe should find in a core, and how to give the core `quarters` / 4 of that.
struct ProbedSize {
  std::string probe;
  std::string figure;  // of a model
  std::uint64_t (*size)(const CoreConfig&);
  void (*scale)(CoreConfig&, unsigned quarters);
};

#define PROBED(name, figure, field, per_unit)                                                      \
  ProbedSize {                                                                                     \
    name, figure, [](const CoreConfig& core) -> std::uint64_t { return core.field * (per_unit); }, \
        [](CoreConfig& core, unsigned quarters) { core.field = core.field * quarters / 4; }        \
  }

const Selector kAnyLoad{class_of(Operation::Load)};

const std::vector<ProbedSize> kProbedSizes = {
    PROBED("l1d-size", "l1d.bytes", l1d.bytes, 1),
    PROBED("l1i-size", "l1i.bytes", l1i.bytes, 1),
    PROBED("l2-size", "l2.bytes", l2.bytes, 1),
    PROBED("dtlb-size", "dtlb.entries", dtlb.entries, 1),
    PROBED("l2-tlb-size", "l2_tlb.entries", l2_tlb.entries, 1),
    PROBED("return-stack", "branches.return_stack", return_stack, 1),
    PROBED("reorder-buffer", "reorder_buffer.groups", reorder_groups, core.group_uops),
    PROBED("int-registers", "registers.integer", integer_registers, 1),
    PROBED("fp-registers", "registers.fp", fp_registers, 1),
    PROBED("flag-registers", "registers.flags", flag_registers, 1),
    PROBED("load-queue", "queues.load", load_queue, 1),
    {"store-queue", "queues.store",
     [](const CoreConfig& core) -> std::uint64_t {
       return core.store_queue + core.load_store_scheduler;
     },
     [](CoreConfig& core, unsigned quarters) {
       core.store_queue = core.store_queue * quarters / 4;
     }},
    PROBED("int-scheduler", "schedulers.integer", integer_scheduler, 1),
    PROBED("simd-scheduler", "schedulers.simd", simd_scheduler, 1),
    PROBED("load-scheduler", "schedulers.load_store", load_store_scheduler, 1),
    PROBED("itlb-size", "itlb.entries", itlb.entries, 1),
    PROBED("btb-size", "branches.target_buffer", target_buffer, 1),
    PROBED("branch-history", "branches.history", branch_history, 1),
    PROBED("mispredict-penalty", "branches.mispredict_penalty", mispredict_penalty, 1),
    {"l1d-latency", "load.latency",
     [](const CoreConfig& core) -> std::uint64_t { return core.costs.of(kAnyLoad).uop.latency; },
     [](CoreConfig& core, unsigned quarters) {
       core.costs.rows[kAnyLoad].latency = core.costs.of(kAnyLoad).uop.latency * quarters / 4;
     }},
    PROBED("l2-latency", "l2.latency", l2_latency, 1),
    PROBED("memory-latency", "memory.latency", memory_latency, 1),
};

Snippet probe_named(const std::string& name) {
  return parse_snippet(find_snippets({name}).at(0).source);
}

// What a probe finds over its own range, where a size has only one knee.
ProbeResult probe_result(const Snippet& probe, const BackendOptions& options,
                         const CoreConfig& core, const Symbols& parameters = {}) {
  const auto backend = open_sim_backend(options, core);
  const EventTable events(find_chip(backend->source().chip));
  Entry entry{ScanEntry{}};
  scan_snippet({*backend, events, parameters}, {.sizes_only = true}, probe, entry);
  const ScanResult scan = analyze_scan(entry, events, backend->source());
  const Structure* known = find_structure(probe.name);
  const Structure structure = known != nullptr ? *known : Structure{};
  EXPECT_FALSE(scan.any_failure());
  EXPECT_EQ(scan.knees.size(), structure.is_size() ? 1 : 0);
  return read_probe(structure, scan);
}

double probe_figure(const Snippet& probe, const BackendOptions& options, const CoreConfig& core,
                    const Symbols& parameters = {}) {
  return probe_result(probe, options, core, parameters).value.value_or(0);
}

using ProbeCase = std::tuple<std::size_t, CoreType>;

class Probe : public testing::TestWithParam<ProbeCase> {
 protected:
  const ProbedSize& probed_ = kProbedSizes.at(std::get<0>(GetParam()));
  const Snippet probe_ = probe_named(probed_.probe);
  const BackendOptions options_{.core = std::get<1>(GetParam())};
  CoreConfig core_ = simulated_core(options_);
};

class ChainedProbe : public Probe {};

TEST_P(ChainedProbe, FindsTheSizeHoweverLongItsChain) {
  const auto size = static_cast<double>(probed_.size(core_));
  const double knee = probe_figure(probe_, options_, core_);
  EXPECT_NEAR(knee, size, 0.1 * size);
  const std::int64_t chain = bind_parameters(probe_, {}, core_.page_bytes).at("CHAIN");
  // Refinement stops at 1%.
  EXPECT_NEAR(probe_figure(probe_, options_, core_, {{"CHAIN", 2 * chain}}), knee, 0.011 * knee);
}

TEST_P(Probe, FollowsItsOwnStructureAndNoOther) {
  if (std::getenv("M1PMU_EVERY_RESIZE") == nullptr) GTEST_SKIP() << "M1PMU_EVERY_RESIZE is not set";
  const double usual = probe_figure(probe_, options_, core_);
  double worst_error = std::abs(usual / static_cast<double>(probed_.size(core_)) - 1);
  EXPECT_LT(worst_error, 0.1);
  double worst_move = 0;
  for (const ProbedSize& other : kProbedSizes) {
    for (const unsigned quarters : {3, 5}) {
      CoreConfig resized = core_;
      other.scale(resized, quarters);
      SCOPED_TRACE(fmt::format("{} at {}/4", other.figure, quarters));
      const double found = probe_figure(probe_, options_, resized);
      const auto size = static_cast<double>(probed_.size(resized));
      const bool is_its_own = probed_.size(resized) != probed_.size(core_);
      const double off = std::abs(found / (is_its_own ? size : usual) - 1);
      EXPECT_LT(off, is_its_own ? 0.1 : 0.05) << found;
      double& worst = is_its_own ? worst_error : worst_move;
      worst = std::max(worst, off);
    }
  }
  fmt::print("{}: off by {:.1f}% at most, and moved {:.1f}% by another\n", probed_.probe,
             100 * worst_error, 100 * worst_move);
}

// A resized core costs as much again, so the two cores take turns.
class ResizedProbe : public Probe {};

TEST_P(ResizedProbe, FollowsTheSizeAndGivesItToTheModel) {
  const CoreConfig base = core_;
  probed_.scale(core_, options_.core == CoreType::Performance ? 3 : 5);
  const auto size = static_cast<double>(probed_.size(core_));
  const ProbeResult found = probe_result(probe_, options_, core_);
  EXPECT_NEAR(found.value.value_or(0), size, 0.1 * size);

  const std::vector<FittedSize> fitted = sizes_from({{{probed_.probe, found}}}, base);
  ASSERT_FALSE(fitted.empty());
  EXPECT_EQ(fitted[0].subject + "." + fitted[0].key, probed_.figure);
  CoreModel model =
      built_in_core(options_.core == CoreType::Performance ? "firestorm" : "icestorm");
  model.set({fitted[0].subject, fitted[0].key, fitted[0].value});
  EXPECT_NEAR(probed_.size(config_of(model)), size, 0.05 * size);
}

std::vector<ProbeCase> probe_cases(bool taking_turns) {
  std::vector<ProbeCase> cases;
  for (std::size_t i = 0; i < kProbedSizes.size(); ++i) {
    if (!taking_turns || i % 2 == 1) cases.emplace_back(i, CoreType::Performance);
    if (!taking_turns || i % 2 == 0) cases.emplace_back(i, CoreType::Efficiency);
  }
  return cases;
}

// The data sheets of the manual and of `scan`'s test hold the other probes to their usual figures.
std::vector<ProbeCase> chained_probe_cases() {
  std::vector<ProbeCase> cases = probe_cases(false);
  std::erase_if(cases, [](const ProbeCase& each) {
    return probe_named(kProbedSizes.at(std::get<0>(each)).probe).find_parameter("CHAIN") == nullptr;
  });
  return cases;
}

std::string probe_case_name(const testing::TestParamInfo<ProbeCase>& test) {
  std::string name = kProbedSizes.at(std::get<0>(test.param)).probe;
  std::replace(name.begin(), name.end(), '-', '_');
  return name + (std::get<1>(test.param) == CoreType::Performance ? "_p" : "_e");
}

INSTANTIATE_TEST_SUITE_P(M1, Probe, testing::ValuesIn(probe_cases(false)), probe_case_name);
INSTANTIATE_TEST_SUITE_P(M1, ChainedProbe, testing::ValuesIn(chained_probe_cases()),
                         probe_case_name);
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

TEST(Probes, HavePublishedFiguresThatTheBuiltInCoresShare) {
  for (const std::string name :
       {"firestorm", "icestorm", "avalanche", "blizzard", "m4-p", "m4-e"}) {
    const CoreConfig core = config_of(built_in_core(name));
    for (const ProbedSize& probed : kProbedSizes) {
      const Structure& structure = *find_structure(probed.probe);
      const std::optional<std::int64_t> published = published_size(structure, name);
      EXPECT_EQ(publisher_of(structure, name) != nullptr, published.has_value());
      if (!published) continue;
      const auto size = static_cast<double>(probed.size(core));
      EXPECT_NEAR(*published, size, 0.07 * size) << name << " " << probed.probe;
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
    EXPECT_NEAR(probe_figure(probe, {}, firestorm()), 325, 7) << access;
    EXPECT_NEAR(probe_figure(probe, {.core = CoreType::Efficiency}, icestorm()), 57, 3) << access;
  }
}

TEST(Probes, GoByCyclesOnAPartWithNoNames) {
  const BackendOptions options{.scramble = 7};
  const CoreConfig core = simulated_core(options);
  EXPECT_NEAR(probe_figure(probe_named("dtlb-size"), options, core), core.dtlb.entries, 8);
  EXPECT_NEAR(probe_figure(probe_named("branch-history"), options, core), 100, 2);
}

// A plain chain would read 14.5 cycles for L2 and 290 for memory, and follow these two sizes.
TEST(Probes, LatenciesLeaveOutNearerCachesAndTlbMisses) {
  CoreConfig core = firestorm();
  core.l1d.bytes = 256 * kKiB;
  core.l2.bytes = 60 * kMiB;  // as with the system cache of an M1 Max
  core.table_walk_penalty = 100;
  EXPECT_NEAR(probe_figure(probe_named("l2-latency"), {}, core), 16, 0.3);
  EXPECT_NEAR(probe_figure(probe_named("memory-latency"), {}, core), 260, 10);
}

TEST(Probes, FindTheSizeThroughNoiseAndWithWideSelectors) {
  const BackendOptions options{.chip = "m4", .noise = 1};
  const CoreConfig core = simulated_core(options);
  EXPECT_NEAR(probe_figure(probe_named("return-stack"), options, core), core.return_stack, 2);
  EXPECT_NEAR(probe_figure(probe_named("load-queue"), options, core), core.load_queue, 6);
  EXPECT_NEAR(probe_figure(probe_named("store-queue"), options, core), 107, 6);
  // This core also predicts the addresses and values of loads.
  EXPECT_NEAR(probe_figure(probe_named("l1d-latency"), options, core), 4, 0.1);
}

}  // namespace
}  // namespace m1pmu
