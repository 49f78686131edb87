#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

// A file's name, so it has no slash.
const std::string kMarkupName = "<img src=x onerror=alert(1)>\"'&amp;|*{{data}}";
const std::string kMarkupComment = "</script><script>alert(2)</script><!-- */";

bool holds_text(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// Records a small simulated sweep once for all the tests.
class Published : public testing::Test {
 protected:
  static const Scratch& recordings() {
    static const Scratch folder;
    if (std::filesystem::exists(folder.path("sweep.jsonl"))) return folder;
    const std::string pair = folder.write(
        kMarkupName + ".s", "// " + kMarkupComment + "\n//@ real\ndmb ish\n//@ fake\nnop\n");
    const CliResult sweep =
        run_cli({"sweep", "--backend", "sim", pair, "int-load", "int-store", "int-alu", "simd-load",
                 "branch-cond", "-o", folder.path("sweep.jsonl")});
    EXPECT_EQ(sweep.status, 0) << sweep.err;
    return folder;
  }
  static std::string sweep_file() { return recordings().path("sweep.jsonl"); }

  // The sweep, with other text in place of each `from`.
  std::string edited_sweep(const std::string& from, const std::string& to) const {
    std::string text = recordings().read("sweep.jsonl");
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
    return scratch_.write("edited.jsonl", text);
  }

  Scratch scratch_;
};

// The cases of a script share one start of the browser.
void run_atlas_script(const std::string& name) {
  for (const char* program : {"chromium", "node"}) {
    if (!find_program(program)) GTEST_SKIP() << "there is no " << program << " on PATH";
  }
  const ProcessResult cases = run_process(
      {"node", source_folder() / "tests/atlas" / name, built_tool()}, {.timeout = Seconds(300)});
  EXPECT_TRUE(cases.succeeded()) << cases.out << cases.err;
}

TEST(AtlasInChromium, WorksAsAReaderUsesItOnADesktopAndOnAPhone) {
  run_atlas_script("atlas_test.mjs");
}

TEST(AtlasInChromium, ExportsWholeTablesAndComparesTwoCores) {
  run_atlas_script("export_compare_test.mjs");
}

TEST_F(Published, ReportNeedsARecordingOrTwoModelsAndNeverReplacesAModel) {
  const std::string text = "core name=mine base=firestorm\n";
  const std::string model = scratch_.write("mine.model", text);
  const std::string page = scratch_.path("a.html");
  EXPECT_TRUE(holds_text(run_cli({"report", model, "-o", page}).err, "two models"));
  EXPECT_EQ(run_cli({"report", "-o", page}).status, 2);
  EXPECT_EQ(run_cli({"report", model, "icestorm", "-o", model, "--force"}).status, 2);
  EXPECT_EQ(scratch_.read("mine.model"), text);
  ASSERT_EQ(run_cli({"report", sweep_file(), "icestorm", "--core", "p", "-o", page}).status, 0);
  EXPECT_TRUE(holds_text(scratch_.read("a.html"), "<li>MODEL of icestorm (built in)"));
}

TEST_F(Published, AnAtlasOfTooManySidesHasNoComparisonsAndTakesNoModel) {
  ASSERT_EQ(run_cli({"measure", "nop", "--backend", "sim", "-e", "cycles", "-o",
                     scratch_.path("nop.jsonl")})
                .status,
            0);
  std::vector<std::string> words = {"report", "--force", "-o", scratch_.path("a.html")};
  const auto has_comparisons = [&] {
    return holds_text(scratch_.read("a.html"), R"("sides":[0,1])");
  };
  for (int i = 0; i < 24; ++i)
    words.push_back(scratch_.write(std::to_string(i) + ".jsonl", scratch_.read("nop.jsonl")));
  ASSERT_EQ(run_cli(words).status, 0);
  EXPECT_TRUE(has_comparisons());

  words.emplace_back("icestorm");
  EXPECT_EQ(run_cli(words).status, 2);
  words.back() = scratch_.path("nop.jsonl");
  const CliResult many = run_cli(words);
  EXPECT_EQ(many.status, 0);
  EXPECT_TRUE(holds_text(many.err, "has 25, so it has no Compare view"));
  EXPECT_FALSE(has_comparisons());
}

TEST_F(Published, ReportTakesTheFoldersOfMapsAndTellsTheirRecordingsApart) {
  for (const std::string folder : {"before", "after"}) {
    std::filesystem::create_directory(scratch_.path(folder));
    scratch_.write(folder + "/recording.jsonl", recordings().read("sweep.jsonl"));
  }
  const CliResult report = run_cli(
      {"report", scratch_.path("before"), scratch_.path("after"), "-o", scratch_.path("a.html")});
  ASSERT_EQ(report.status, 0) << report.err;
  EXPECT_TRUE(holds_text(scratch_.read("a.html"), R"("file":"after/recording.jsonl")"));
}

TEST_F(Published, AnAtlasNamesNoOtherFileAndNoFolderOfItsMaker) {
  ASSERT_EQ(run_cli({"report", sweep_file(), "-o", scratch_.path("a.html")}).status, 0);
  const std::string page = scratch_.read("a.html");
  EXPECT_TRUE(holds_text(page, "default-src 'none'"));
  EXPECT_TRUE(holds_text(page, "<li>SIMULATED"));
  EXPECT_FALSE(holds_text(page, "://"));
  EXPECT_FALSE(holds_text(page, recordings().path()));
}

TEST_F(Published, ReportKeepsWhatIsThereUnlessForcedAndNeverReplacesARecording) {
  const std::string page = scratch_.write("a.html", "mine");
  EXPECT_EQ(run_cli({"report", sweep_file()}).status, 2);
  EXPECT_TRUE(holds_text(run_cli({"report", sweep_file(), "-o", page}).err, "--force"));
  EXPECT_EQ(run_cli({"report", sweep_file(), "--core", "e", "-o", page, "--force"}).status, 2);
  EXPECT_EQ(scratch_.read("a.html"), "mine");
  EXPECT_EQ(run_cli({"report", sweep_file(), "-o", page, "--force"}).status, 0);
  EXPECT_NE(scratch_.read("a.html"), "mine");

  const std::string copy = scratch_.write("copy.jsonl", recordings().read("sweep.jsonl"));
  EXPECT_EQ(run_cli({"report", copy, "-o", copy, "--force"}).status, 2);
  EXPECT_EQ(run_cli({"export", copy, "--format", "linux", "-o", copy, "--force"}).status, 2);
  EXPECT_EQ(scratch_.read("copy.jsonl"), recordings().read("sweep.jsonl"));
}

TEST_F(Published, TheLinuxExportCompilesWhateverTheNamesAndHoldsTheMasks) {
  if (!find_program("cc")) GTEST_SKIP() << "there is no cc on PATH";
  const std::string names =
      scratch_.write("names.tsv", "id\tname\n0x10\tA.B\n0x11\tA_B\n0x12\tLAST\n");
  const CliResult table = run_cli({"export",
                                   edited_sweep("branch-cond", R"(x*/ oops /*??)"
                                                               "/"),
                                   "--format", "linux", "--db", names});
  ASSERT_EQ(table.status, 0) << table.err;
  EXPECT_TRUE(holds_text(table.out, "SIMULATED"));
  EXPECT_TRUE(holds_text(table.out, "guess: raised by x* / oops"));
  const std::string program = scratch_.write("table.c", R"c(
    #include <stdio.h>
    typedef unsigned short u16;
    #define BIT(n) (1u << (n))
    #define GENMASK(high, low) (BIT((high) + 1) - BIT(low))
    )c" + table.out + R"c(
    #define MASK(name) m1_pmu_event_affinity[M1_PMU_PERFCTR_##name]
    int main(void) {
      printf("%x %x %x %x %x", MASK(INST_INT_LD), MASK(INST_INT_ST), MASK(CORE_ACTIVE_CYCLE),
             MASK(UNKNOWN_f5), MASK(A_B_11));
    })c");
  const ProcessResult compiler =
      run_process({"cc", "-Wall", "-Werror", "-Wno-initializer-overrides", program, "-o",
                   scratch_.path("table")});
  ASSERT_TRUE(compiler.succeeded()) << compiler.err;
  // The sim counts INST_INT_ST on PMC5-7, as an M1 does, but Apple lists it on PMC7 alone.
  EXPECT_EQ(run_process({scratch_.path("table")}).out, "e0 80 3fd 54 3fc");
}

TEST_F(Published, PerfJsonHasPerfsKeysAndMarksGuessesAndSimulation) {
  const nlohmann::json events = run_cli({"export", sweep_file(), "--format", "perf-json"}).json();
  std::set<std::string> names;
  for (const nlohmann::json& event : events) {
    EXPECT_EQ(keys_of(event), std::vector<std::string>({"BriefDescription", "EventCode",
                                                        "EventName", "PublicDescription"}));
    EXPECT_TRUE(holds_text(event["BriefDescription"], "[SIMULATED]"));
    EXPECT_TRUE(names.insert(event["EventName"]).second);
  }
  EXPECT_EQ(find_by(events, "EventCode", "0x95")["EventName"], "INST_INT_LD");
  nlohmann::json unnamed = find_by(events, "EventCode", "0x9f");
  EXPECT_EQ(unnamed["EventName"], "UNKNOWN_9f");
  EXPECT_TRUE(holds_text(unnamed["BriefDescription"], "guess: "));
}

TEST_F(Published, MarkdownKeepsANameInsideItsCell) {
  const CliResult table = run_cli({"export", sweep_file(), "--format", "markdown"});
  EXPECT_TRUE(holds_text(table.out, "**SIMULATED"));
  EXPECT_TRUE(holds_text(table.out, "| 0x95 | INST_INT_LD | 5-7 (simulated) |"));
  EXPECT_TRUE(
      holds_text(table.out, R"(&lt;img src=x onerror=alert(1)&gt;"'&amp;amp;\|\*\{\{data)"));
  EXPECT_FALSE(holds_text(table.out, "<"));
}

TEST_F(Published, OnlySimulatedCountsAreCalledSimulated) {
  const std::string native = edited_sweep(R"("backend":"sim")", R"("backend":"native")");
  for (const char* format : {"linux", "perf-json", "markdown"}) {
    const std::string text = to_lower(run_cli({"export", native, "--format", format}).out);
    EXPECT_TRUE(holds_text(text, "backend native")) << format;
    EXPECT_FALSE(holds_text(text, "simulated")) << format;
  }
}

TEST_F(Published, TheBuiltInTableIsExportedWithNoRecording) {
  const auto exported = [](const char* format) {
    return run_cli({"export", "--format", format, "--chip", "m4"});
  };
  const nlohmann::json store = find_by(exported("perf-json").json(), "EventName", "INST_INT_ST");
  EXPECT_EQ(store["EventCode"], "0x896");
  EXPECT_EQ(
      store["PublicDescription"],
      "Retired stores from integer registers. Counters 7 (listed). Source: the event table of m4");
  EXPECT_TRUE(holds_text(exported("markdown").out, "| 0x896 | INST_INT_ST | 7 (listed) |"));
  const std::string table = scratch_.write("m4.tsv", exported("tsv").out);
  EXPECT_TRUE(
      holds_text(run_cli({"events", "--db", table, "--core", "e", "inst_int_st"}).out, "0x896"));
  EXPECT_EQ(run_cli({"export", "--format", "linux", "--chip", "unknown"}).status, 2);
  const std::string inferred = scratch_.write("e.tsv", "id,name,core\n0x53,MINE?,icestorm\n");
  EXPECT_EQ(run_cli({"export", "--format", "tsv", "--db", inferred}).status, 2);
}

TEST_F(Published, TheLinuxExportHasWhatTheRestOfTheDriverUses) {
  if (!find_program("cc")) GTEST_SKIP() << "there is no cc on PATH";
  for (const auto& [chip, bits] : {std::pair("m1", "8"), {"m4", "16"}}) {
    const std::string source = scratch_.write("driver.c", R"c(
      typedef unsigned short u16;
      #define BIT(n) (1u << (n))
      #define GENMASK(high, low) (BIT((high) + 1) - BIT(low))
      )c" + run_cli({"export", "--format", "linux", "--chip", chip}).out +
                                                              R"c(
      _Static_assert(M1_PMU_CFG_EVENT == BIT(BITS) - 1 && M1_PMU_PERFCTR_LAST == M1_PMU_CFG_EVENT, "");
      _Static_assert(M1_PMU_CFG_COUNT_USER == BIT(BITS) && M1_PMU_CFG_COUNT_KERNEL == BIT(BITS + 1), "");
      _Static_assert(M1_PMU_PERFCTR_CORE_ACTIVE_CYCLE != M1_PMU_PERFCTR_INST_ALL, "");
      )c");
    const ProcessResult compiler =
        run_process({"cc", "-fsyntax-only", std::string("-DBITS=") + bits, source});
    EXPECT_TRUE(compiler.succeeded()) << compiler.err;
  }
}

// Perf reads the first CPU's file, whichever core a program runs on.
TEST(PerfMetrics, OneFileGivesEachTypeOfCoreItsOwnEventsAndWidth) {
  const auto useful = [](const char* chip, const char* core) {
    std::map<std::string, std::string> formulas;
    for (const nlohmann::json& metric :
         run_cli({"export", "--format", "perf-metrics", "--chip", chip, "--core", core}).json()) {
      if (metric["MetricName"] == "useful") formulas[metric["Unit"]] = metric["MetricExpr"];
    }
    return formulas;
  };
  const std::map<std::string, std::string> on_m2 = {
      {"apple_avalanche_pmu",
       "apple_avalanche_pmu@RETIRE_UOP@ / (8 * apple_avalanche_pmu@CORE_ACTIVE_CYCLE@)"},
      {"apple_blizzard_pmu",
       "apple_blizzard_pmu@RETIRE_UOP@ / (5 * apple_blizzard_pmu@CORE_ACTIVE_CYCLE@)"}};
  EXPECT_EQ(useful("m2", "p"), on_m2);
  EXPECT_EQ(useful("m2", "e"), on_m2);
  EXPECT_TRUE(holds_text(useful("m4", "e")["apple_donan_p_pmu"], "(10 * "));
}

TEST_F(Published, ReportGivesEachCoreItsOwnTable) {
  const std::string other = edited_sweep(R"("core":"firestorm")", R"("core":"icestorm")");
  const std::string names = scratch_.write("e.tsv", "id\tname\tcore\n0x53\tONLY_ON_E\ticestorm\n");
  const std::string page = scratch_.path("a.html");
  EXPECT_EQ(run_cli({"report", sweep_file(), "--db", names, "-o", page}).status, 2);
  EXPECT_EQ(run_cli({"report", sweep_file(), other, "--db", names, "-o", page}).status, 0);
  EXPECT_TRUE(holds_text(scratch_.read("a.html"), "ONLY_ON_E"));
}

TEST_F(Published, ExportNeedsAFormatThatItKnows) {
  EXPECT_EQ(run_cli({"export", sweep_file()}).status, 2);
  const CliResult wrong = run_cli({"export", sweep_file(), "--format", "xml"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_TRUE(holds_text(wrong.err, "linux|perf-json|perf-metrics|markdown|tsv"));
}

}  // namespace
}  // namespace m1pmu
