// identify on the published readings of real M1s, with their ids shuffled.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "analysis/identify/naming.h"
#include "base/random.h"
#include "recording/file.h"
#include "support/corpus.h"
#include "support/files.h"

namespace m1pmu {
namespace {

// Both sets of one core, with no word of the chip or of what a measurement is called.
class ShuffledReadings {
 public:
  explicit ShuffledReadings(const std::string& core) : shuffled_(255) {
    std::iota(shuffled_.begin(), shuffled_.end(), 1);
    Random(7).shuffle(shuffled_);
    for (const auto& path : {applecpu_recording(), m1_pmu_test_recording()}) {
      for (Recording& part : read_recording(path).parts) {
        if (part.source.core != core) continue;
        for (Entry& entry : part.entries) add(std::move(entry));
      }
    }
    const EventTable table(find_chip("m1"));
    for (const Event& event : table.events()) {
      if (event.id && !event.name.empty()) owners[event.name] = shuffled(event.id);
    }
  }

  std::vector<std::string> wrong_names(const Identification& found) const {
    std::vector<std::string> wrong;
    for (const IdentifiedEvent& event : found.events) {
      const auto owner = owners.find(event.name);
      if (event.name.empty() || (owner != owners.end() && owner->second == event.id)) continue;
      wrong.push_back(event.name);
      for (const NameEvidence& one : event.evidence) wrong.back() += "; " + one.text();
    }
    return wrong;
  }

  // Those names, and any that is denied to its owner, as the name of an absent event would be.
  std::vector<std::string> wrong_claims(const Identification& found) const {
    std::vector<std::string> wrong = wrong_names(found);
    for (const auto& [name, out] : found.ruled_out) {
      const auto owner = owners.find(name);
      if (owner != owners.end() && out.contains(owner->second)) wrong.push_back("not " + name);
    }
    return wrong;
  }

  Recording recording;
  std::map<std::string, EventId> owners;

 private:
  EventId shuffled(EventId id) const { return {shuffled_.at(id.value - 1)}; }

  void shuffle(Counts& counts) const {
    for (Series& series : counts.series) series.event = shuffled(series.event);
    if (counts.swept.size() == shuffled_.size()) return;
    IdSet swept;
    for (const EventId id : counts.swept.list()) swept.insert(shuffled(id));
    counts.swept = swept;
  }

  void add(Entry entry) {
    entry.name = entry.text = "";
    if (!family_of(entry.kind).empty()) entry.kind = ReadingEntry{};
    shuffle(entry.harness);
    for (Measurement& measurement : entry.measurements) {
      measurement.name = measurement.text = "";
      shuffle(measurement.counts);
    }
    recording.entries.push_back(std::move(entry));
  }

  std::vector<std::uint16_t> shuffled_;
};

TEST(RealIdentify, NamesFirestormsEventsAndGivesNoDeletedNameToAnotherId) {
  SKIP_WITHOUT_CORPUS();
  ShuffledReadings readings("firestorm");
  Observations observed({&readings.recording}, built_in_meanings());
  const Identification found = name_events(observed);
  // The figures of README.md and docs/evidence.md.
  EXPECT_THAT(readings.wrong_claims(found), testing::IsEmpty());
  EXPECT_EQ(readings.owners.size(), 60U);
  EXPECT_EQ(found.count(Standing::Named), 40U);
  EXPECT_THAT(found.absent, testing::ElementsAre("INST_SIMD_ALU_VEC"));
  const auto in_right_group = [&](const OpenName& open) {
    const auto owner = readings.owners.find(open.name);
    return owner != readings.owners.end() && open.ids.size() + open.untested.size() <= 4 &&
           std::count(open.ids.begin(), open.ids.end(), owner->second) == 1;
  };
  EXPECT_EQ(std::ranges::count_if(found.open, in_right_group), 10);

  // The draws take turns through one shuffled list, so that every named event is deleted.
  std::vector<EventId> named;
  for (const auto& owner : readings.owners) named.push_back(owner.second);
  Random random(1);
  const std::vector<std::size_t> live = observed.live;
  const IdSet silent = observed.silent;
  for (std::size_t draw = 0, next = named.size(); draw < 20; ++draw, next += 5) {
    if (next + 5 > named.size()) {
      random.shuffle(named);
      next = 0;
    }
    const std::set<EventId> deleted(&named[next], &named[next] + 5);
    observed.live = live;
    observed.silent = silent;
    std::erase_if(observed.live, [&](std::size_t event) {
      return deleted.contains(observed.rates.events()[event]);
    });
    for (const EventId id : deleted) observed.silent.insert(id);
    EXPECT_THAT(readings.wrong_names(name_events(observed)), testing::IsEmpty()) << "draw " << draw;
  }

  // The statements of what each experiment does are model-labelled. Those of m1_pmu_test, which has
  // no code, go first, and then those of applecpu's prefetches.
  for (const auto& [keeps_applecpus, named] : {std::pair(true, 13U), {false, 14U}}) {
    for (Entry& entry : readings.recording.entries) {
      for (Measurement& one : entry.measurements) {
        if (one.code.empty() || !keeps_applecpus) one.does.clear();
      }
    }
    const Identification unlabelled = identify(readings.recording);
    EXPECT_THAT(readings.wrong_claims(unlabelled), testing::IsEmpty());
    EXPECT_EQ(unlabelled.count(Standing::Named), named);
  }
}

// With all of Apple's ids gone, any name that is still given went to a look-alike.
TEST(RealIdentify, NamesNoneWronglyFromAPartOfTheReadings) {
  SKIP_WITHOUT_CORPUS();
  const ShuffledReadings readings("firestorm");
  std::set<EventId> apples;
  for (const auto& owner : readings.owners) apples.insert(owner.second);
  Random random(2);
  for (std::size_t draw = 0; draw < 12; ++draw) {
    Recording part;
    for (const Entry& entry : readings.recording.entries) {
      const bool is_page = !entry.measurements.front().code.empty();
      if (random.below(is_page ? 4U << draw % 4 : 1 + draw % 3) == 0) part.entries.push_back(entry);
    }
    Observations observed({&part}, built_in_meanings());
    EXPECT_THAT(readings.wrong_claims(name_events(observed)), testing::IsEmpty()) << draw;
    std::erase_if(observed.live, [&](std::size_t event) {
      return apples.contains(observed.rates.events()[event]);
    });
    EXPECT_THAT(readings.wrong_names(name_events(observed)), testing::IsEmpty()) << draw;
  }
}

TEST(RealIdentify, NamesNoneOfIcestormsEventsWrongly) {
  SKIP_WITHOUT_CORPUS();
  const ShuffledReadings readings("icestorm");
  const Identification found = identify(readings.recording);
  EXPECT_THAT(readings.wrong_claims(found), testing::IsEmpty());
  EXPECT_EQ(found.count(Standing::Named), 4U);

  // Most ids were read on no single instruction, so they are not tested and not candidates.
  const auto simd = std::ranges::find(found.open, "MAP_SIMD_UOP", &OpenName::name);
  ASSERT_NE(simd, found.open.end());
  EXPECT_THAT(simd->ids, testing::ElementsAre(readings.owners.at("MAP_SIMD_UOP")));
  EXPECT_FALSE(simd->untested.empty());
  for (const auto& [name, id] : readings.owners) {
    const IdentifiedEvent* event = found.find(id);
    if (event == nullptr || event->candidates.empty()) continue;
    EXPECT_EQ(
        std::ranges::count(event->candidates, name) + std::ranges::count(event->untested, name), 1)
        << name;
  }
}

}  // namespace
}  // namespace m1pmu
