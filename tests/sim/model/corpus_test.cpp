// Runs the tests of Dougall Johnson's applecpu pages through `m1pmu measure` on the simulator, and
// compares the counts with the real core's. docs/evidence.md has the method and the figures.
//
// M1PMU_PAGES chooses the pages: `all`, `kept-aside`, or `studied`, which also lists each
// difference. Unset, it is a sample of those kept aside.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include "analysis/metrics/metrics.h"
#include "analysis/model/fit.h"
#include "base/text.h"
#include "import/readings/applecpu_page.h"
#include "model/file.h"
#include "recording/file.h"
#include "support/cli.h"
#include "support/corpus.h"
#include "support/files.h"
#include "support/kept_aside.h"

namespace m1pmu {
namespace {

constexpr std::size_t kSampledPageStep = 5;
constexpr double kCycleTolerance = 0.10;
constexpr double kCountTolerance = 0.05;
constexpr double kShareTolerance = 0.05;
constexpr double kTopdownTolerance = 0.10;

constexpr std::uint16_t kRetiredUopsId = 0x01;
constexpr std::uint16_t kCyclesId = 0x02;
constexpr std::uint16_t kIssuedUopsId = 0x52;
constexpr std::uint16_t kMapStallId = 0x76;
const std::vector<std::uint16_t> kClassIds = {0x8c, 0x8d, 0x8e, 0x8f, 0x90, 0x93, 0x94, 0x95,
                                              0x96, 0x97, 0x98, 0x99, 0x9a, 0x9b, 0x9c};

std::string_view chosen_pages() {
  const char* choice = std::getenv("M1PMU_PAGES");
  return choice != nullptr ? choice : "";
}

// The first table of each test of each chosen page.
std::vector<Measurement> published_tests(const std::string& core) {
  std::vector<std::filesystem::path> files;
  for (const auto& file :
       std::filesystem::directory_iterator(corpus_folder().value() / "measurements" / core)) {
    if (chosen_pages() == "all" ||
        is_kept_aside(file.path().stem().string()) != (chosen_pages() == "studied")) {
      files.push_back(file.path());
    }
  }
  std::sort(files.begin(), files.end());

  std::vector<Measurement> tests;
  const std::size_t step = chosen_pages().empty() ? kSampledPageStep : 1;
  for (std::size_t index = 0; index < files.size(); index += step) {
    const std::filesystem::path& file = files[index];
    const ApplecpuPage page = parse_applecpu_page(read_text(file, 16 * kMiB), file.stem(), file);
    const Measurement* previous = nullptr;
    for (const Measurement& table : page.entry.measurements) {
      if (previous == nullptr || previous->text != table.text || previous->title != table.title) {
        tests.push_back(table);
      }
      previous = &table;
    }
  }
  return tests;
}

double published_rate(const Measurement& test, std::uint16_t id) {
  for (const Series& series : test.counts.series) {
    if (series.event == EventId{id}) {
      Samples samples = series.samples;
      std::sort(samples.begin(), samples.end());
      return static_cast<double>(samples.at(samples.size() / 2)) / test.repetitions;
    }
  }
  return 0;
}

// The rates of some ids for one test; empty if the simulator could not run it.
using SimulatedRates = std::map<std::uint16_t, double>;

std::vector<SimulatedRates> simulate(const std::vector<Measurement>& tests, const std::string& core,
                                     const std::vector<std::uint16_t>& ids,
                                     std::string_view shape) {
  const Scratch scratch;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    scratch.write(fmt::format("{:05}.s", index),
                  fmt::format("{}\n//@ memory 256KiB\n//@ setup\nmov x6, x28\n{}\n//@ real\n{}\n",
                              shape, tests[index].setup, tests[index].text));
  }
  std::string events;
  for (const std::uint16_t id : ids)
    events += fmt::format("{}{:#x}", events.empty() ? "" : ",", id);
  const nlohmann::json output = run_cli({"measure", scratch.path(), "--model", core, "-e", events,
                                         "--samples", "1", "--json", "-q"})
                                    .json();

  std::vector<SimulatedRates> rates(tests.size());
  for (const nlohmann::json& result : output.at("results")) {
    for (const nlohmann::json& event : result.value("events", nlohmann::json::array())) {
      const int id = std::stoi(event.at("id").get<std::string>(), nullptr, 16);
      rates.at(std::stoul(result.at("name").get<std::string>()))[id] = event.at("value");
    }
  }
  return rates;
}

class Agreement {
 public:
  explicit Agreement(std::string name) : name_(std::move(name)) {}

  void add(const Measurement& test, bool agrees, const std::string& detail) {
    ++tests_;
    agreed_ += agrees ? 1 : 0;
    if (!agrees && chosen_pages() == "studied") {
      fmt::print("{}: {} ({}): {}\n", name_, test.name, test.title, detail);
    }
  }

  double report() const {
    const double percent = 100.0 * agreed_ / tests_;
    fmt::print("{}: {} of {} ({:.1f}%)\n", name_, agreed_, tests_, percent);
    return percent;
  }

 private:
  std::string name_;
  unsigned tests_ = 0;
  unsigned agreed_ = 0;
};

void compare_counts(const Measurement& test, const SimulatedRates& simulated,
                    const std::vector<std::uint16_t>& ids, Agreement& agreement) {
  std::string differences = simulated.empty() ? "did not run" : "";
  for (const std::uint16_t id : ids) {
    const double real = published_rate(test, id);
    if (!simulated.empty() && std::abs(simulated.at(id) - real) > kCountTolerance) {
      differences += fmt::format("{:#x} is {:.2f}, not {:.2f}; ", id, simulated.at(id), real);
    }
  }
  agreement.add(test, differences.empty(), differences);
}

// As on the pages, the latency of a test's helper instructions is taken off.
void compare_cycles(const Measurement& test, const SimulatedRates& simulated,
                    Agreement& agreement) {
  if (simulated.empty()) {
    agreement.add(test, false, "did not run");
    return;
  }
  const double real = published_rate(test, kCyclesId) - test.chain_cycles;
  const double cycles = simulated.at(kCyclesId) - test.chain_cycles;
  const double scale = real > kCycleTolerance ? real : test.chain_cycles;  // a latency may be 0
  agreement.add(test, std::abs(cycles - real) <= kCycleTolerance * scale,
                fmt::format("{:.2f} cycles, not {:.2f}", cycles, real));
}

void compare_stalls(const Measurement& test, const SimulatedRates& simulated,
                    Agreement& agreement) {
  if (simulated.empty()) {
    agreement.add(test, false, "did not run");
    return;
  }
  const double real = published_rate(test, kMapStallId) / published_rate(test, kCyclesId);
  const double share = simulated.at(kMapStallId) / simulated.at(kCyclesId);
  agreement.add(test, std::abs(share - real) <= kShareTolerance,
                fmt::format("{:.2f} of cycles, not {:.2f}", share, real));
}

void compare_topdown(const Measurement& test, const SimulatedRates& simulated,
                     const EventTable& table, const MetricEvaluator& evaluator,
                     Agreement& agreement) {
  if (simulated.empty()) {
    agreement.add(test, false, "did not run");
    return;
  }
  const auto shares_of = [&](const auto& rate_of) {
    return evaluator.evaluate(
        [&](const std::string& name,
            const MetricDefinition& metric) -> std::optional<MetricEvaluator::Count> {
          if (metric.unit) return std::nullopt;
          return MetricEvaluator::Count{rate_of(table.resolve(name).id.value)};
        });
  };
  const MetricReport real = shares_of([&](std::uint16_t id) { return published_rate(test, id); });
  const MetricReport ours = shares_of([&](std::uint16_t id) { return simulated.at(id); });
  std::string differences;
  for (const std::string_view name : kShareNames) {
    const double share = ours.value(name).value();
    const double wanted = real.value(name).value();
    if (std::abs(share - wanted) > kTopdownTolerance) {
      differences += fmt::format("{} is {:.2f}, not {:.2f}; ", name, share, wanted);
    }
  }
  agreement.add(test, differences.empty(), differences);
}

bool is_uops_test(const Measurement& test) { return to_lower(test.title) == "uops"; }

class RealCore : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(M1, RealCore, testing::Values("firestorm", "icestorm"),
                         [](const auto& test) { return test.param; });

TEST_P(RealCore, RetiresTheSameClassesAndUops) {
  SKIP_WITHOUT_CORPUS();
  std::vector<Measurement> tests = published_tests(GetParam());
  std::erase_if(tests, std::not_fn(is_uops_test));
  const bool has_classes = GetParam() == "firestorm";  // they were not read on Icestorm
  std::vector<std::uint16_t> ids = has_classes ? kClassIds : std::vector<std::uint16_t>{};
  ids.insert(ids.end(), {kRetiredUopsId, kIssuedUopsId});
  const auto simulated = simulate(tests, GetParam(), ids, "//@ unroll 10\n//@ iterations 10");

  Agreement classes("instruction classes");
  Agreement retired("retired uops");
  Agreement issued("issued uops");
  for (std::size_t index = 0; index < tests.size(); ++index) {
    if (has_classes) compare_counts(tests[index], simulated[index], kClassIds, classes);
    compare_counts(tests[index], simulated[index], {kRetiredUopsId}, retired);
    compare_counts(tests[index], simulated[index], {kIssuedUopsId}, issued);
  }
  if (has_classes) {
    EXPECT_GE(classes.report(), 98);
  }
  EXPECT_GE(retired.report(), 95);
  EXPECT_GE(issued.report(), 90);
}

TEST_P(RealCore, TakesTheSameCyclesAndStallsAsMuch) {
  SKIP_WITHOUT_CORPUS();
  std::vector<Measurement> tests = published_tests(GetParam());
  std::erase_if(tests, is_uops_test);
  const auto simulated =
      simulate(tests, GetParam(), {kCyclesId, kMapStallId}, "//@ unroll 100\n//@ iterations 10");

  Agreement latency("latency tests");
  Agreement throughput("throughput tests");
  Agreement latency_stalls("MAP_STALL in latency tests");
  Agreement throughput_stalls("MAP_STALL in throughput tests");
  const bool has_stalls = GetParam() == "firestorm";  // they were not read on Icestorm
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const bool is_latency = tests[index].is(TestRole::Latency);
    compare_cycles(tests[index], simulated[index], is_latency ? latency : throughput);
    if (has_stalls) {
      compare_stalls(tests[index], simulated[index],
                     is_latency ? latency_stalls : throughput_stalls);
    }
  }
  EXPECT_GE(latency.report(), 80);
  EXPECT_GE(throughput.report(), GetParam() == "firestorm" ? 97 : 80);  // docs/evidence.md
  if (has_stalls) {
    EXPECT_GE(latency_stalls.report(), 90);
    EXPECT_GE(throughput_stalls.report(), 90);
  }
}

// The model has nothing of icestorm.model, nor of the pages that are kept aside if those judge it.
TEST(RealCoreFit, IcestormsReadingsOnTopOfFirestormPredictIcestorm) {
  SKIP_WITHOUT_CORPUS();
  if (chosen_pages().empty()) GTEST_SKIP() << "M1PMU_PAGES is not set";
  Recording readings = read_recording(applecpu_recording()).parts.at(1);
  ASSERT_EQ(readings.source.core, "icestorm");
  if (chosen_pages() == "kept-aside") {
    std::erase_if(readings.entries, [](const Entry& page) { return is_kept_aside(page.name); });
  }
  const CoreModel firestorm = built_in_core("firestorm");
  const ModelFit fit = fit_model(readings, EventTable(find_chip("m1")), &firestorm);
  const Scratch scratch;
  std::vector<Measurement> tests = published_tests("icestorm");
  std::erase_if(tests, is_uops_test);
  const auto agreement_of = [&](const std::string& name, const std::string& model) {
    const auto simulated = simulate(tests, model, {kCyclesId}, "//@ unroll 100\n//@ iterations 10");
    Agreement agreement(name);
    for (std::size_t index = 0; index < tests.size(); ++index) {
      compare_cycles(tests[index], simulated[index], agreement);
    }
    return agreement.report();
  };
  EXPECT_GE(agreement_of("the fitted model", scratch.write("fitted.model", model_text(fit.model))),
            97);
  EXPECT_LT(agreement_of("plain Firestorm", "firestorm"), 70);
}

// The events of the shares were not read on Icestorm.
TEST(RealCoreTopdown, HasTheSameFourShares) {
  SKIP_WITHOUT_CORPUS();
  std::vector<Measurement> tests = published_tests("firestorm");
  std::erase_if(tests, is_uops_test);
  const EventTable table(find_chip("m1"));
  std::set<std::uint16_t> ids;
  for (const Event& event : events_for_metrics(table, kTopdownGroup)) ids.insert(event.id.value);
  const auto simulated =
      simulate(tests, "firestorm", {ids.begin(), ids.end()}, "//@ unroll 100\n//@ iterations 10");

  const MetricEvaluator evaluator(table, "firestorm", {std::string(kTopdownGroup)});
  Agreement shares("top-down shares");
  for (std::size_t index = 0; index < tests.size(); ++index) {
    compare_topdown(tests[index], simulated[index], table, evaluator, shares);
  }
  EXPECT_GE(shares.report(), 90);
}

}  // namespace
}  // namespace m1pmu
