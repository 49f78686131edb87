#include <gmock/gmock.h>

#include "counts.h"

namespace m1pmu {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

// The layouts are those that perf 6.1 printed, in the C locale and with a decimal comma.
TEST(PerfStatImport, ReadsEveryLayoutAndKeepsAScaledCountMarked) {
  for (
      const char* text :
      {"1.37,msec,task-clock,1373700,100.00,0.009,CPUs "
       "utilized\n72,,cycles:u,1373700,83.25,52.413,K/sec\n",
       "# started on Sat Dec 26 09:32:19 2026\n\n72,,cycles,0.48%,1413455,83.25,53.333,K/sec\n",
       "0,75,msec,task-clock,15,46%,753560,100,00,0,CPUs "
       "utilized\n72,,cycles,1,14%,753560,83,25,50,K/sec\n",
       "72;;cycles;0,51%;4557171;83,25;52;K/sec\r\n",
       "72\t\tapple_firestorm_pmu/r02/uH\t4557171\t83.25\t\t\n",
       "what the program said, on stderr\n72,,r02,1,83.25,,\n,,,,,0.5,stalled cycles per insn\n",
       "72,,cycles,4557171,83.25\n", "72  cycles 4557171 83.25  \n",
       "\"72\",\"\",\"cycles\",\"4,557,171\",\"83.25\",,\n",
       "     0.100000000,70,,cycles,11,83.25,,\n     0.154034069,2,,cycles,6,83.25,,\n"
       "     0.254034069,<not counted>,,cycles,0,100.00,,\n         "
       "summary,72,,cycles,17,90.00,,\n",
       R"({"counter-value" : "72.000000", "unit" : "", "event" : "cycles", "variance" : 1.69, "event-runtime" : 15, "pcnt-running" : 83.25, "metric-value" : -nan, "metric-unit" : ""})",
       R"({"counter-value" : "72,000000", "unit" : "", "event" : "cycles", "event-runtime" : 15, "pcnt-running" : 83,25, )",
       R"({"interval" : 0.1, "counter-value" : "70.0", "event" : "cycles", "pcnt-running" : 83.25})"
       "\n"
       R"({"interval" : 0.2, "counter-value" : "2.0", "event" : "cycles", "pcnt-running" : 83.25})"
       "\n"
       R"({"counter-value" : "72.0", "event" : "cycles", "pcnt-running" : 90.00})"}) {
    const Measurement read = only_counts_in(text);
    EXPECT_EQ(read.name, "app");
    EXPECT_THAT(read.counts.cycles, ElementsAre(72)) << text;
    EXPECT_THAT(read.scaled, ElementsAre(Pair("cycles", testing::DoubleEq(0.8325)))) << text;
  }
}

TEST(PerfStatImport, WhatWasNotCountedIsNotZeroAndAppendedRunsAreSamples) {
  const std::string run =
      "# started on\n0,,r76,5,100.00,,\n<not supported>,,r01,0,100.00,,\n9,,r76:k,5,100.00,,\n";
  const Measurement read = only_counts_in(run + run);
  EXPECT_THAT(read.counts.series, ElementsAre(Series{{0x76}, {}, {0, 0}}));
  EXPECT_THAT(import_counts_text(run).notes,
              Contains(HasSubstr("not always counted: 'RETIRE_UOP'")));
  EXPECT_THAT(counts_refusal("<not supported>,,cycles,0,100.00,,\n"),
              HasSubstr("none of its events"));
}

TEST(PerfStatImport, KeepsCpusAndTypesOfCoreApart) {
  const ImportedReadings cpus =
      import_counts_text("CPU0,5,,cycles,9,100.00,,\nCPU4,7,,cycles,9,100.00,,\n");
  EXPECT_EQ(cpus.parts.at(0).entries.at(1).name, "app/CPU4");
  EXPECT_THAT(cpus.warnings, ElementsAre(HasSubstr("mixed cores")));

  const std::string both =
      "5,,apple_blizzard_pmu/cycles/,9,40.00,,\n7,,apple_avalanche_pmu/cycles/,9,60.00,,\n";
  const ImportedReadings cores = import_counts_text(both);
  EXPECT_EQ(cores.parts.at(1).source.chip, "m2");
  EXPECT_THAT(cores.parts[1].entries.at(0).measurements.at(0).counts.cycles, ElementsAre(5));
  EXPECT_THAT(cores.warnings,
              Contains(HasSubstr("mixed cores: avalanche (--core p) and blizzard")));
  EXPECT_THAT(counts_refusal(both, {.chip = "m1"}), HasSubstr("an event of m2, not of m1"));
}

TEST(CountTableImport, ReadsCountsAsSpreadsheetsSaveThem) {
  for (const char* text :
       {"name,cycles,MAP_STALL\na,1234567,2500\n",
        "\xef\xbb\xbfName;Cycles;map stall\r\na;1.234.567;2.500\r\n;;\r\n",
        "Cycles of my runs\n\nr76,note,name,CORE_ACTIVE_CYCLE\n\"2,500\",x,a,\"1,234,567\"\n",
        "capture\tcycles\t0x76\na\t1 234 567\t2,5E+03\n", "name cycles 0x76\na 1'234'567 2500.0\n",
        "#,name,cycles,0x76\n1,a,1234567,2500\n",
        "# From NumPy\n# name cycles 0x76\na 1.234567e+06 2.5e+03\n",
        "name,cycles,0x76\n,-,-\na,1234567,2500\n", "name,cycles,0x76,2024\na,1234567,2500,8\n",
        "| name | cycles | 0x76 |\n|:--|---:|---:|\n| a | 1,234,567 | 2,500 |\n",
        "name,cycles,0x76\na,1234567,2500\nTotal,1234567,2500\nMeasured on Friday\n"}) {
    const Measurement read = only_counts_in(text);
    EXPECT_EQ(read.name, "a") << text;
    EXPECT_THAT(read.counts.cycles, ElementsAre(1234567)) << text;
    EXPECT_THAT(read.counts.series, ElementsAre(Series{{0x76}, {}, {2500}})) << text;
  }
}

TEST(CountTableImport, RowsOfOneNameAreSamplesAndTheFixedCounterIsNotItsEvent) {
  const Measurement read =
      only_counts_in("name,FIXED_CYCLES,CORE_ACTIVE_CYCLE\na,10,9\na,12,n/a\n");
  EXPECT_THAT(read.counts.cycles, ElementsAre(10, 12));
  EXPECT_THAT(read.counts.series, ElementsAre(Series{{0x02}, {}, {9}}));
  EXPECT_THAT(import_counts_text("name,cycles\nab,1\nAB,2\n").warnings,
              ElementsAre(HasSubstr("two names")));
}

TEST(CountTableImport, RowsThatAnotherColumnTellsApartAreNotPooled) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases = {
      {"test,length,run,cycles\ncp,64,1,50\ncp,64,2,51\ncp,\"4,096\",1,900\ncp,4096,2,910\n",
       {"cp/length=64", "cp/length=4096"}},
      {"name,cc,cycles\na,gcc,10\na,clang,10\n", {"a/cc=gcc", "a/cc=clang"}},
      {"name,cycles,threads\na,10,1\na,10,2\n", {"a/threads=1", "a/threads=2"}},
      {"name,density,cycles\na,0.1,10\na,0.5,11\n", {"a/density=0.1", "a/density=0.5"}},
      {"name,cycles,k\na,10,30\na,900,40\n", {"a/k=30", "a/k=40"}},
      {"name,k,instructions\na,1,100\na,2,200\n", {"a/k=1", "a/k=2"}},
      {"name,size,energy,cycles\na,8,5,10\na,8,6,11\na,64,70,99\n", {"a/size=8", "a/size=64"}},
      // These number the runs, or are results.
      {"name,trial,cycles\na,1,900\na,2,100\n", {"a"}},
      {"name,lauf,cycles,instructions\na,1,900,50\na,2,100,50\n", {"a"}},
      {"name,run,cycles\na,r1,10\na,r2,11\n", {"a"}},
      {"name,time_ms,cycles,energy,note\na,1.5,10,7,cold\na,4.5,11,8,\n", {"a"}},
      {"run,cycles\n1,10\n2,11\n", {"app"}},
      {",test,cycles\n0,a,10\n1,a,11\n2,b,12\n", {"a", "b"}}};
  for (const auto& [text, names] : cases) EXPECT_EQ(imported_names(text), names) << text;
  EXPECT_THAT(imported_names("name,k,cycles\na,1,10\na,2,10\n", {.columns = {{"k", "key"}}}),
              ElementsAre("a/k=1", "a/k=2"));
  EXPECT_THAT(imported_names("name,cc,cycles\na,x,10\na,y,10\n", {.columns = {{"cc", "run"}}}),
              ElementsAre("a"));
}

TEST(CountTableImport, EachRowIsReadWithTheIdsOfItsOwnChip) {
  for (const char* text : {"name,chip,L1D_TLB_MISS\na,m1,5\na,m4,7\n",
                           "CPU,name,L1D_TLB_MISS\nApple M1 Pro,a,5\nApple M4,a,7\n",
                           "name,core,L1D_TLB_MISS\na,firestorm,5\na,m4-p,7\n"}) {
    const ImportedReadings readings = import_counts_text(text);
    ASSERT_EQ(readings.parts.size(), 2U) << text;
    for (const auto& [part, chip, count] : {std::tuple(0, "m1", 5U), std::tuple(1, "m4", 7U)}) {
      const EventId id = EventTable(find_chip(chip)).resolve("L1D_TLB_MISS").id;
      EXPECT_EQ(readings.parts[part].source.chip, chip);
      EXPECT_THAT(readings.parts[part].entries.at(0).measurements.at(0).counts.series,
                  ElementsAre(Series{id, {}, {count}}));
    }
  }
  EXPECT_THAT(imported_names("name,chip,cycles\na,M1,5\na,M1 Max,7\n"),
              ElementsAre("a/chip=M1", "a/chip=M1 Max"));
  EXPECT_THAT(counts_refusal("name,chip,cycles\na,m1,5\nb,zen4,7\n"),
              HasSubstr(":3: 'zen4' names no known chip"));
}

TEST(CountTableImport, AnAccentWrittenApartFromItsLetterMakesNoOtherName) {
  const Measurement read = only_counts_in("name,cycles\ncaf\u00e9,10\ncafe\u0301,12\n");
  EXPECT_THAT(read.counts.cycles, ElementsAre(10, 12));
  for (const std::string alike : {"CAF\u00c9", "\uff43af\u00e9"}) {
    EXPECT_THAT(import_counts_text("name,cycles\ncaf\u00e9,1\n" + alike + ",2\n").warnings,
                ElementsAre(HasSubstr("two names")));
  }
}

TEST(CountTableImport, ATitleThatLooksLikeARawIdGivesWayToTheEventsName) {
  for (const std::string text :
       {"name,R2,CORE_ACTIVE_CYCLE\na,1,500\n", "name,CORE_ACTIVE_CYCLE,R2\na,500,1\n"}) {
    EXPECT_THAT(only_counts_in(text).counts.cycles, ElementsAre(500)) << text;
    EXPECT_THAT(import_counts_text(text).warnings,
                ElementsAre("left out, as a second count of one event: 'r2'"));
  }
}

TEST(CountTableImport, SaysWhereItMayHaveReadTheTableOtherwiseThanMeant) {
  EXPECT_THAT(import_counts_text("name,cycles\na,1\n#pragma unroll,2\n").warnings,
              ElementsAre(HasSubstr("line 3 starts with '#'")));
  EXPECT_THAT(import_counts_text("name,run,cycles\na,1,1\n# Again, later\na,2,5\n").warnings,
              ElementsAre());
  EXPECT_THAT(import_counts_text("name,cycles,red\na,1,2\n").notes,
              Contains("read as perf's raw event ids: 'red'"));
  EXPECT_THAT(counts_refusal("name,R1,R2\ncycles,10,11\ninstructions,30,30\n"),
              HasSubstr("Transpose it"));
}

TEST(CountTableImport, AColumnIsTheNOfACurveAndFractionsAreKept) {
  const Entry curve = import_counts_text("size;min\n16;0,5\n8;115,25\n",
                                         {.columns = {{"size", "n"}, {"min", "cycles"}}})
                          .parts.at(0)
                          .entries.at(0);
  EXPECT_TRUE(curve.is<ScanEntry>());
  EXPECT_EQ(curve.as<ScanEntry>().parameter, "size");
  const Measurement& first = curve.measurements.at(0);
  EXPECT_EQ(first.at, 8);
  EXPECT_EQ(static_cast<double>(first.counts.cycles.at(0)) / first.repetitions, 115.25);
}

// Each of `row` at 3 values of $a and 5 of $b, the last first. $v is a count, and $r a result.
std::string grid_table(const std::string& titles, const std::string& row) {
  std::string text = titles + '\n';
  for (int i = 14; i >= 0; --i) {
    const std::map<char, int> values = {
        {'a', 2 + i % 3}, {'b', 10 + 10 * (i / 3)}, {'v', 100 + 30 * i}, {'r', 7 * i}};
    for (std::size_t at = 0; at < row.size(); ++at)
      text += row[at] == '$' ? std::to_string(values.at(row[++at])) : row.substr(at, 1);
    text += '\n';
  }
  return text;
}

TEST(CountTableImport, TwoColumnsOfNumbersMakeAGridInAnyOrder) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"a,b,cycles", "$a,$b,$v", "b"},
      {"b,a,cycles", "$b,$a,$v", "b"},
      {"cycles,b,a", "$v,$b,$a", "b"},
      {"avg,a,size,cycles,energy", "$r.5,$a,$b,$v,$r", "size"},
      {"run,a,n,cycles", "1,$a,$b,$v", "n"},
      {"a,branches,rc5", "$a,$b,0.$v", "branches"},
      {"branches,rc5,a", "$b,0.$v,$a", "branches"},
      {"a,size,branches,cycles", "$a,$b,$b0,$v", "size"}};
  for (const auto& [titles, row, n] : cases) {
    SCOPED_TRACE(titles);
    const std::vector<Entry> rows = import_counts_text(grid_table(titles, row)).parts.at(0).entries;
    ASSERT_EQ(rows.size(), 3U);
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(rows[i].ran.subject, "app");
      EXPECT_THAT(rows[i].ran.listed, ElementsAre("a"));
      EXPECT_THAT(rows[i].ran.parameters, ElementsAre(Pair("a", 2 + i)));
      EXPECT_EQ(rows[i].as<ScanEntry>().parameter, n);
      EXPECT_EQ(rows[i].measurements.size(), 5U);
    }
  }
}

TEST(CountTableImport, WhatTheUserSaysOfAColumnStandsAndCountsAreNoParameters) {
  const std::string table = grid_table("a,b,cycles", "$a,$b,$v");
  EXPECT_THAT(imported_names(table, {.columns = {{"b", "n"}}}), ElementsAre("2", "3", "4"));
  EXPECT_EQ(imported_names(table, {.columns = {{"a", "n"}}}).size(), 5U);
  EXPECT_EQ(imported_names(table, {.columns = {{"b", "key"}}}).size(), 15U);
  for (const char* row : {"x,$a,1000$b,$v", "x,$a,$v,$v"}) {
    EXPECT_THAT(imported_names(grid_table("name,size,branches,cycles", row)),
                ElementsAre("x/size=4", "x/size=3", "x/size=2"));
  }
  EXPECT_THAT(counts_refusal("size,min\n1,2\n"), HasSubstr("--column min=cycles"));
}

TEST(CountTableImport, RefusesWhatItWouldHaveToGuess) {
  EXPECT_THAT(counts_refusal("name;cycles\na;1.234\n"),
              HasSubstr(":2: '1.234' in column 'cycles' may be"));
  EXPECT_THAT(
      only_counts_in("name;cycles\na;1.234\n", {.decimal_mark = DecimalMark::Comma}).counts.cycles,
      ElementsAre(1234));
  EXPECT_THAT(counts_refusal("name;cycles\na;1.5\na;2,5\n"), HasSubstr("another decimal mark"));
  EXPECT_THAT(counts_refusal("name,cycles\na,-5\n"),
              HasSubstr("'-5' in column 'cycles' is not a count"));
  EXPECT_THAT(counts_refusal("name,foo,bar\na,1,2\n"),
              HasSubstr("no known event of chip m1, only 'foo', 'bar'"));
  EXPECT_THAT(counts_refusal("name,core,cycles\na,p+e,1\n"),
              HasSubstr("'p+e' is not one type of core"));
  EXPECT_THAT(counts_refusal("name,core,apple_icestorm_pmu/r76/\na,p,1\n"),
              HasSubstr("mixes cores"));
  EXPECT_THAT(counts_refusal("name,cycles\na,1\n", {.columns = {{"nam", "n"}}}),
              HasSubstr("Did you mean name"));
}

}  // namespace
}  // namespace m1pmu
