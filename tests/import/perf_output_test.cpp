#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "import/perf/recorded_events.h"
#include "import/perf/script_output.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;

// Each sample as "event period symbol+offset@object:offset ...".
std::vector<std::string> samples_of_script(std::string_view text) {
  std::vector<std::string> samples;
  ScriptReader reader({"cycles", "cycles:u"}, [&](std::size_t event, auto period, auto frames) {
    std::string& sample = samples.emplace_back(fmt::format("{} {}", event, period));
    for (const SampleFrame& one : frames)
      sample +=
          fmt::format(" {}+{:x}@{}:{:x}", one.symbol, one.symbol_offset, one.object, one.offset);
  });
  for (const std::string_view line : split(text, '\n')) reader.read_line(line);
  reader.finish();
  return samples;
}

TEST(ScriptOutput, GivesOffsetsInTheFileFromOldAndNewPerf) {
  EXPECT_THAT(
      samples_of_script(
          "  7 PERF_RECORD_MMAP2 7/7: [0x5000(0x2000) @ 0x1000 fe:00 11 96]: r-xp /a\n"
          "  9 PERF_RECORD_MMAP2 9/9: [0x6000(0x2000) @ 0x1000 <92ab>]: r-xp /a\n"
          "  7   100 cycles:      6010 f+0x10 (/a)\n"
          "  9   100 cycles:u:    6010 g+0x10 (/a)\n"
          "  8   100 cycles:      5010 g+0x10 (/a)\n"
          "  7   100 other:       5010 g+0x10 (/a)\n"
          "  7   200 cycles: \n\t    6010 h+0x0 (/a)\n\t    1234 [unknown] (/a)\n\n"
          "  7   300 cycles: \n\t    6010 f+0x10 (/a+0x2010)\n\t  1 [unknown] ([unknown])\n\n"
          "  7   400 cycles: \n\n"),
      ElementsAre("0 100 f+10@/a:2010", "1 100 g+10@/a:1010", "0 100 g+10@/a:1010",
                  "0 200 h+0@/a:6010 +0@/a:1234", "0 300 f+10@/a:2010 +0@:1",
                  "0 400 [unknown]+0@:0"));
}

TEST(ScriptOutput, KeepsNamesWithBracketsSpacesAndLineBreaksWhole) {
  EXPECT_THAT(
      samples_of_script("7 1 cycles: 10 (anonymous namespace)::f<int (*)(int)>+0x4 (/a (1))\n"
                        "7 1 cycles: 10 two\nlines+0x4 (/a)\n"),
      ElementsAre("0 1 (anonymous namespace)::f<int (*)(int)>+4@/a (1):10",
                  "0 1 two\nlines+4@/a:10"));
  EXPECT_THAT(failure_of([] { samples_of_script("7 1 cycles: 10 f (/a)\n"); }).message,
              testing::HasSubstr("cannot read"));
}

// Each event of an M1's header as "name pass timing". An event is "NAME TYPE CONFIG [ATTRIBUTES]".
std::vector<std::string> events_of_header(const std::vector<std::string>& events,
                                          const std::string& groups = "") {
  std::string text = "# arch : aarch64\n# pmu mappings: software = 1, apple_firestorm_pmu = 8\n";
  for (const std::string& event : events) {
    const std::vector<std::string_view> words = split_words(event);
    text +=
        fmt::format("# event : name = {}, , id = {{ 1, 2 }}, type = {} (a_pmu), config = {}{}\n",
                    words[0], words[1], words[2],
                    words.size() > 3 ? "" : ", { sample_period, sample_freq } = 7, precise_ip = 3");
  }
  const PerfHeader header = parse_perf_header(text + groups);
  const Chip* chip = recorded_chip(header);
  const std::vector<ProfilePart> parts = recorded_parts(header, chip, {}, EventTable(*chip));
  std::vector<std::string> shown;
  for (const SampledEvent& one : parts.at(0).entry.as<ProfileEntry>().events) {
    shown.push_back(fmt::format("{} {} {}", one.name, one.pass ? std::to_string(*one.pass) : "-",
                                kSampleTimingNames.at(static_cast<int>(one.timing))));
  }
  return shown;
}

TEST(RecordedEvents, AreNamedByTheirAttributesAndSkidWhateverPrecisionWasAskedFor) {
  EXPECT_THAT(
      events_of_header({"a 8 0x2", "p/event=0xbf,period=7/ 8 0xbf", "c 1 0x2", "dummy 1 0x9"}),
      ElementsAre("cycles 0 skids", "L1D_CACHE_MISS_LD_NONSPEC 0 skids", "page-faults - exact"));
  EXPECT_THAT(events_of_header({"rc5 4 0xc5"}), ElementsAre("BRANCH_COND_MISPRED_NONSPEC 0 skids"));
}

TEST(RecordedEvents, ThatTookTurnsOnTheCountersShareAPassOnlyWithinAGroup) {
  // Only three counters count these four.
  const std::vector<std::string> events = {"a,1 8 0xbf", "b 8 0xc0", "c 8 0xc1 read", "d 8 0xcb"};
  EXPECT_THAT(events_of_header(events, "# group: {a,1,b,c}\n"),
              ElementsAre("L1D_CACHE_MISS_LD_NONSPEC 0 skids", "L1D_CACHE_MISS_ST_NONSPEC 0 skids",
                          "L1D_TLB_MISS_NONSPEC 0 borrowed", "BRANCH_MISPRED_NONSPEC - skids"));
}

}  // namespace
}  // namespace m1pmu
