#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "counts.h"
#include "support/cli.h"

namespace m1pmu {
namespace {

using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

std::string perf_report(std::string_view lines, std::string_view title = "'./app 5'") {
  return fmt::format(
      "\n Performance counter stats for {}:\n\n{}\n\n       0.250000000 seconds time elapsed\n\n"
      "       0.240000000 seconds user\n       0.010000000 seconds sys\n\n",
      title, lines);
}

std::string with_margin(std::string_view margin, std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n'))
    lines += fmt::format("{}{}\n", margin, line);
  return lines;
}

nlohmann::json analysis_of_counts(std::string_view text) {
  const Scratch scratch;
  EXPECT_EQ(run_cli({"import", scratch.write("app", text), "-o", scratch.path("out")}).status, 0);
  return run_cli({"analyze", scratch.path("out"), "--topdown", "--json"}).json()["results"][0];
}

TEST(PlainPerfImport, ReadsTheNumbersOfEveryLocale) {
  for (const auto& [count, percent] :
       std::vector<std::pair<std::string, std::string>>{{"12345678", "62.50"},
                                                        {"12,345,678", "62.50"},
                                                        {"12.345.678", "62,50"},
                                                        {"12'345'678", "62.50"},
                                                        {"12\u2019345\u2019678", "62.50"},
                                                        {"12 345 678", "62,50"},
                                                        {"12\u00a0345\u00a0678", "62,50"},
                                                        {"12\u202f345\u202f678", "62,50"},
                                                        {"1,23,45,678", "62.50"}}) {
    const std::string line = fmt::format(
        "{0:>18}      cycles:u    #    {1} GHz    ( +-  {1}% )  ({1}%)", count, percent);
    for (const std::string& text :
         {perf_report(fmt::format("{:>18} msec task-clock\n{}", percent, line), "'./app' (3 runs)"),
          "#           time             counts unit events\n     1.000000000 " + line,
          perf_report("S0-D0-C1           1 " + line, "'system wide'")}) {
      const Measurement read = only_counts_in(text);
      EXPECT_THAT(read.counts.cycles, ElementsAre(12345678)) << text;
      EXPECT_THAT(read.scaled, ElementsAre(Pair("cycles", 0.625))) << text;
    }
  }
  for (const std::string count : {"1.234", "1,234"}) {
    EXPECT_THAT(only_counts_in(perf_report(count + "      cycles")).counts.cycles,
                ElementsAre(1234));
  }
}

TEST(PlainPerfImport, FindsTheCountsInWhateverSurroundsThem) {
  const std::string counts =
      "             2,000      cycles          #    3.200 GHz\n"
      "   <not supported>      branches\n"
      "             6,000      instructions    #    3.00  insn per cycle\n"
      "                                        #    0.10  stalled cycles per insn  (75.00%)";
  const std::string report = perf_report(counts);
  for (const std::string& text : {
           report,
           counts,
           "# started on Mon Mar  2 10:00:00 2026\n" + report,
           "$ perf stat ./app\n   17      cycles\nname,cycles\n" + report + "   18      cycles\n",
           "Using CPUID 0x00000000610f0230\ncycles: 2000 9 9\n" + report,
           perf_report("found 3 things\n99 cycles\n" + counts),
           perf_report(counts, "'sh -c a\nb'"),
           perf_report(counts + "\n\n  # Table of individual measurements:\n  0.25 (+0.01) #"),
           perf_report("0.62 msec task-clock\n2,000 cycles\n6,000 instructions (75.00%)"),
           with_margin("    ", report),
           with_margin("> ", report),
           with_margin("# ", report),
           with_margin("2026-03-02T10:00:00.1234567Z ", report),
           std::string("2,000 cycles # 3.2 GHz\n6,000 instructions # 3.00 insn per cycle (75.00%)"),
           std::string("\"   2,000    cycles\",,\n\"   6,000    instructions  (75.00%)\",,\n"),
           perf_report("2,000  cycles\n6,000  instructions  # \x1b[31m 3.00\x1b[m ( +- "
                       "\x1b[35m9.00%\x1b[m )  (75.00%)"),
           perf_report("1.234567 task-clock (msec)\n2,000 cycles\n6,000 instructions [75.00%]"),
           perf_report("2,000  cycles [apple_firestorm_pmu]\n6,000  instructions:u "
                       "[apple_firestorm_pmu] (75.00%)"),
       }) {
    const Measurement read = only_counts_in(text);
    EXPECT_EQ(read.name, "app");
    EXPECT_THAT(read.counts.cycles, ElementsAre(2000)) << text;
    EXPECT_THAT(read.counts.instructions, ElementsAre(6000)) << text;
    EXPECT_THAT(read.counts.series, ElementsAre()) << text;
    EXPECT_THAT(read.scaled, ElementsAre(Pair("instructions", 0.75))) << text;
  }
}

TEST(PlainPerfImport, ReportsOfOneCommandAreSamplesAndOthersAreKeptApart) {
  const std::string first = perf_report("10      cycles");
  EXPECT_THAT(only_counts_in(first + perf_report("12      cpu-cycles")).counts.cycles,
              ElementsAre(10, 12));
  EXPECT_THAT(imported_names(first + perf_report("90      cycles", "'./app 50' (2 runs)")),
              ElementsAre("./app 5", "./app 50"));
  EXPECT_THAT(imported_names(perf_report("CPU0   5   cycles\nCPU4   7   cycles")),
              ElementsAre("app/CPU0", "app/CPU4"));
  EXPECT_THAT(imported_names(perf_report("  Web Content-12   5   cycles\n  a-13   7   cycles")),
              ElementsAre("app/Web Content-12", "app/a-13"));
  const ImportedReadings chips = import_counts_text(perf_report("5  apple_firestorm_pmu/cycles/") +
                                                    perf_report("7  apple_avalanche_pmu/cycles/"));
  EXPECT_EQ(chips.parts.at(1).source.chip, "m2");
}

TEST(PlainPerfImport, SumsWholeIntervalsAndNotTheirSummary) {
  const std::string intervals =
      "     0.125000000     100      cycles\n     0.125000000     300      instructions\n"
      "working...     0.250000000      50      cycles\n     0.250000000     150      "
      "instructions\n";
  for (const std::string& text :
       {intervals, intervals + perf_report("150      cycles\n450      instructions"),
        intervals + "     0.375000000     999      cycles\n"}) {
    const Measurement read = only_counts_in(text);
    EXPECT_THAT(read.counts.cycles, ElementsAre(150)) << text;
    EXPECT_THAT(read.counts.instructions, ElementsAre(450)) << text;
    EXPECT_THAT(read.scaled, ElementsAre());
  }
  EXPECT_THAT(only_counts_in(intervals + intervals).counts.cycles, ElementsAre(150, 150));
}

TEST(PlainPerfImport, SaysWhatItWouldHaveToGuess) {
  for (const std::string count : {"12,34,5", "1,2345", "12.5"}) {
    EXPECT_THAT(counts_refusal(perf_report(count + "      cycles")),
                HasSubstr(":4: '" + count + "' is not a count"));
  }
  EXPECT_THAT(counts_refusal(perf_report("5   cycles   (1.00%)\n7   cycles   (99.00%)")),
              HasSubstr("as if for each type of core"));
  EXPECT_THAT(counts_refusal(perf_report("GHz   insn per cycle\n3.2   1.50")),
              HasSubstr("--metric-only"));
  EXPECT_THAT(counts_refusal(perf_report("5   cpu_core/cycles/")), HasSubstr("no known event"));
}

TEST(PerfStatImport, ReadsModifiersAndTermsWhereverPerfPutsThem) {
  for (const std::string event :
       {"cycles:u/", "cycles/u", "cycles:u/H", "cycles/uppp", "r02:uH/", "event=2,period=1000/u"}) {
    const std::string line = "72,,apple_firestorm_pmu/" + event + ",9,100.00,,\n";
    EXPECT_THAT(
        only_counts_in(line + "9,,apple_firestorm_pmu/cycles:k/,9,100.00,,\n").counts.cycles,
        ElementsAre(72))
        << event;
  }
  EXPECT_THAT(
      only_counts_in(perf_report("9  cycles\n7  cycles:u\n8  instructions:u")).counts.cycles,
      ElementsAre(7));
}

TEST(PerfStatImport, ReadsWhatASpreadsheetSavedAgain) {
  for (const char* text : {"5000000,,cycles,1000000000,100,,\n", "5000000;;cycles;1E+09;100\n",
                           "5.000.000;;cycles;1.000.000.000;100,0;;\n"}) {
    EXPECT_THAT(only_counts_in(text).counts.cycles, ElementsAre(5000000)) << text;
  }
  EXPECT_THAT(imported_names("name,cc,loop,cycles,n\nb,x,y,1,1\n5,gcc,branches,500,20\n"),
              ElementsAre("b", "5"));
}

TEST(PerfStatImport, APmuGivesTheChipAndTheCore) {
  for (const auto& [pmu, core] :
       std::vector<std::pair<std::string, std::string>>{{"icestorm", "icestorm"},
                                                        {"avalanche", "avalanche"},
                                                        {"sawtooth", "sawtooth"},
                                                        {"everest", "everest"},
                                                        {"donan_e", "m4-e"},
                                                        {"brava_p", "m4-p"},
                                                        {"hidra_e", "m5-e"},
                                                        {"sotra_m", "m5-m"},
                                                        {"future_e", "unknown-e"}}) {
    const std::string text = "5,,apple_" + pmu + "_pmu/cycles/u,9,100.00,,\n";
    EXPECT_EQ(import_counts_text(text).parts.at(0).source.core, core);
  }
}

TEST(PerfStatImport, ACountThatNamesNoPmuIsNeverOfOneOnWhichNothingRan) {
  const std::string idle = "<not counted>  apple_blizzard_pmu/cycles/  (0.00%)\n";
  for (const char* busy : {"9  r8d", "5  apple_avalanche_pmu/cycles/\n9  r8d"}) {
    const Recording read = import_counts_text(perf_report(idle + busy)).parts.at(0);
    EXPECT_EQ(read.source.core, "avalanche");
    EXPECT_THAT(read.entries.at(0).measurements.at(0).counts.series,
                ElementsAre(Series{{0x8d}, {}, {9}}));
  }
  EXPECT_THAT(counts_refusal(perf_report(idle + "3  page-faults")),
              HasSubstr("none of its events"));
}

TEST(PerfStatImport, AnalysisIsOfTheCoreThatRanMost) {
  const auto ipc_with = [](const char* on_p, const char* on_e) {
    return analysis_of_counts(perf_report(fmt::format(
        "900  apple_donan_p_pmu/cycles/ ({0}%)\n100  apple_donan_e_pmu/cycles/ ({1}%)\n"
        "3600  apple_donan_p_pmu/instructions/ ({0}%)\n200  apple_donan_e_pmu/instructions/ ({1}%)",
        on_p, on_e)))["ipc"];
  };
  EXPECT_EQ(ipc_with("98.00", "2.00"), 4);
  EXPECT_EQ(ipc_with("2.00", "98.00"), 2);
}

TEST(PerfStatImport, AnIntervalWeighsAsMuchAsItsTimeOnEachCore) {
  const auto of_core = [](const std::string& text, std::size_t part) {
    return import_counts_text(text).parts.at(part).entries.at(0).measurements.at(0);
  };
  const std::string second =
      "4.0,<not counted>,,apple_avalanche_pmu/cycles/,0,0.00,,\n"
      "4.0,400,,apple_blizzard_pmu/cycles/,9,100.00,,\n";
  const std::string in_turn =
      "2.0,600,,apple_avalanche_pmu/cycles/,9,100.00,,\n"
      "2.0,<not counted>,,apple_blizzard_pmu/cycles/,0,0.00,,\n" +
      second;
  for (const auto& [part, cycles] : {std::pair(0, 600), std::pair(1, 400)}) {
    EXPECT_THAT(of_core(in_turn, part).counts.cycles, ElementsAre(cycles));
    EXPECT_THAT(of_core(in_turn, part).scaled, ElementsAre(Pair("cycles", 0.5)));
  }
  const Measurement briefly = of_core(
      "2.0,600,,apple_avalanche_pmu/cycles/,9,99.90,,\n"
      "2.0,10,,apple_blizzard_pmu/cycles/,1,0.10,,\n" +
          second,
      0);
  EXPECT_THAT(briefly.counts.cycles, ElementsAre(799));
  EXPECT_THAT(briefly.scaled, ElementsAre(Pair("cycles", DoubleNear(0.5005, 1e-9))));
}

TEST(PerfStatImport, EachCountIsTakenRelativeToTheWorkOfItsOwnPass) {
  for (const std::string& text :
       {perf_report("500  instructions\n100  branches") +
            perf_report("4000  instructions\n200  branch-misses"),
        std::string("100,,branches,7,100.00\n500,,cycles,7,100.00\n"
                    "200,,branch-misses,56,100.00\n4000,,cycles,56,100.00\n"),
        std::string("name,instructions,branches,branch-misses\na,500,100,\na,4000,,200\n"),
        perf_report("100  branches\n25  branch-misses") + perf_report("9000  branches")}) {
    EXPECT_NEAR(analysis_of_counts(text)["ratios"]["branch_mispredict_rate"].get<double>(), 0.25,
                1e-9)
        << text;
  }
}

TEST(PerfStatImport, AnImpossibleIpcIsNotInTheHeadlineEither) {
  const nlohmann::json result = analysis_of_counts(perf_report("10  cycles\n900  instructions"));
  EXPECT_EQ(result["ipc"], nullptr);
  EXPECT_THAT(result["notes"].get<std::vector<std::string>>(), Contains(HasSubstr("ipc")));
}

}  // namespace
}  // namespace m1pmu
