
#include <gmock/gmock.h>

#include <set>

#include "loaded_snippet.h"
#include "sim/machine/noise.h"

namespace m1pmu {
namespace {

std::multiset<std::size_t> ids_per_high_byte(const Wiring& wiring) {
  std::map<int, std::size_t> pages;
  for (const Wire& wire : wiring.wires()) ++pages[wire.id.value >> 8];
  std::multiset<std::size_t> sizes;
  for (const auto& page : pages) sizes.insert(page.second);
  return sizes;
}

TEST(SimWiring, EveryNamedM1EventCountsButInterrupts) {
  const Wiring wiring = simulated_wiring({});
  const EventTable table(find_chip("m1"));
  std::vector<std::string> silent;
  for (const Event& event : table.events()) {
    if (!event.name.empty() && wiring.find(event.id) == nullptr) silent.push_back(event.name);
  }
  EXPECT_THAT(silent, testing::ElementsAre("INTERRUPT_PENDING"));
}

TEST(SimWiring, ScramblingMovesIdsAndMasksButKeepsTheShapeOfTheChip) {
  for (const Chip& chip : known_chips()) {
    const Wiring plain(chip);
    const Wiring scrambled = plain.scrambled(3);
    std::set<EventId> ids;
    std::size_t same_ids = 0;
    std::size_t same_masks = 0;
    for (const Wire& wire : scrambled.wires()) {
      const Wire& original = *plain.find(wire.original);
      EXPECT_EQ(wire.activities, original.activities);
      EXPECT_TRUE(wire.id && wire.id.value >> chip.selector_bits == 0);
      EXPECT_TRUE(!wire.counters.empty() &&
                  (wire.counters & kProgrammableCounters) == wire.counters);
      ids.insert(wire.id);
      same_ids += wire.id == original.id ? 1 : 0;
      same_masks += wire.counters == original.counters ? 1 : 0;
    }
    EXPECT_EQ(ids.size(), plain.wires().size());
    EXPECT_LT(same_ids, 5U);
    EXPECT_LT(same_masks, plain.wires().size() * 2 / 3);
    EXPECT_EQ(ids_per_high_byte(scrambled), ids_per_high_byte(plain));
  }
}

TEST(SimWiring, AScrambledChipCountsWhereItsWiringSays) {
  const BackendOptions options{.scramble = 5};
  const Wiring wiring = simulated_wiring(options);
  const auto load = std::find_if(wiring.wires().begin(), wiring.wires().end(),
                                 [](const Wire& wire) { return wire.original == EventId{0x95}; });
  const Reading reading = LoadedSnippet("ldr x0, [x28]", options).count(load->id);
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    EXPECT_EQ(*reading.counts[counter] > 0, load->counters.has(counter)) << counter;
  }
}

constexpr std::uint64_t kExactCount = 1'000'000;

std::vector<std::uint64_t> noisy_samples(double level, Activity activity, std::uint64_t exact,
                                         std::size_t runs) {
  Noise noise(level, CoreType::Performance, 1);
  std::vector<std::uint64_t> samples;
  while (samples.size() < runs) {
    ActivityCounts counts;
    counts[activity] = exact;
    noise.start_run(samples.empty());
    noise.add_to(counts);
    samples.push_back(counts[activity]);
  }
  return samples;
}

double share_off(const std::vector<std::uint64_t>& samples, double by) {
  const auto off = std::count_if(samples.begin(), samples.end(), [by](std::uint64_t sample) {
    return std::abs(static_cast<double>(sample) / kExactCount - 1) > by;
  });
  return static_cast<double>(off) / static_cast<double>(samples.size());
}

TEST(SimNoise, LevelZeroIsExact) {
  EXPECT_EQ(share_off(noisy_samples(0, Activity::Cycle, kExactCount, 100), 0), 0);
}

TEST(SimNoise, LevelOneScattersAsRealReadingsDo) {
  const auto retire = noisy_samples(1, Activity::RetiredInstruction, kExactCount, 20'000);
  EXPECT_NEAR(std::pow(1 - share_off(retire, 0), 10), 0.93, 0.02);
  EXPECT_EQ(share_off(retire, 0.0011), 0);
  const auto fetch = noisy_samples(1, Activity::FetchRestart, kExactCount, 20'000);
  EXPECT_NEAR(share_off(fetch, 0.05), 0.022, 0.004);
  EXPECT_NEAR(share_off(fetch, 0.15), 0.001, 0.0007);
}

TEST(SimNoise, LevelTenIsOffTenTimesAsOftenAndAsFar) {
  const auto fetch = noisy_samples(10, Activity::FetchRestart, kExactCount, 5000);
  EXPECT_NEAR(share_off(fetch, 0.5), 0.22, 0.02);
}

TEST(SimNoise, ASilentEventNowAndThenSpikesIntoTheThousands) {
  auto samples = noisy_samples(1, Activity::LoadMiss, 0, 20'000);
  std::erase(samples, 0);
  EXPECT_THAT(samples.size(), testing::AllOf(testing::Gt(2U), testing::Lt(30U)));
  EXPECT_THAT(samples, testing::Each(testing::Ge(1000U)));
}

TEST(SimNoise, TheFirstRunIsSlowAndLaterOnesDrift) {
  const auto cycles = noisy_samples(1, Activity::Cycle, kExactCount, 3000);
  EXPECT_GT(cycles.front(), kExactCount * 21 / 20);
  std::set<std::uint64_t> plateaus;
  for (std::size_t run = 1; run < cycles.size(); ++run) {
    if (cycles[run] == cycles[run - 1]) plateaus.insert(cycles[run]);
  }
  EXPECT_GT(plateaus.size(), 3U);
}

}  // namespace
}  // namespace m1pmu
