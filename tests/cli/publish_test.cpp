#include <gtest/gtest.h>
#include <unistd.h>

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

// Records a small simulated sweep, and a scan on the other core, once for all the tests.
class Published : public testing::Test {
 protected:
  static const Scratch& recordings() {
    static const Scratch folder;
    if (std::filesystem::exists(folder.path("sweep.jsonl"))) return folder;
    const std::string pair = folder.write(
        kMarkupName + ".s", "// " + kMarkupComment + "\n//@ real\ndmb ish\n//@ fake\nnop\n");
    const std::string probe = folder.write("probe/" + kMarkupName + ".s",
                                           "//@ param N=1 1:8:1\n//@ real\n.rept N\nnop\n.endr\n");
    const CliResult sweep =
        run_cli({"sweep", "--backend", "sim", pair, "int-load", "int-store", "int-alu", "simd-load",
                 "branch-cond", "-o", folder.path("sweep.jsonl")});
    EXPECT_EQ(sweep.status, 0) << sweep.err;
    const CliResult scan = run_cli(
        {"scan", "--backend", "sim", "--core", "e", probe, "-o", folder.path("scan.jsonl")});
    EXPECT_EQ(scan.status, 0) << scan.err;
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

class AtlasInChromium : public Published {
 protected:
  void SetUp() override {
    if (!find_program("chromium")) GTEST_SKIP() << "there is no chromium on PATH";
  }

  // Runs JavaScript `steps` in the atlas, with tests/cli/atlas_driver.js, and returns `seen`.
  nlohmann::json drive(const std::string& steps, const std::string& address = "") const {
    const CliResult report = run_cli({"report", sweep_file(), recordings().path("scan.jsonl"), "-o",
                                      scratch_.path("atlas.html")});
    EXPECT_EQ(report.status, 0) << report.err;
    const std::string page = scratch_.write(
        "driven.html", scratch_.read("atlas.html") + "<script>" +
                           read_text(source_folder() / "tests/cli/atlas_driver.js", kMiB) +
                           "drive(async () => {" + steps + "});</script>");
    std::vector<std::string> command{"chromium",
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--user-data-dir=" + scratch_.path("profile"),
                                     "--enable-logging=stderr",
                                     "--virtual-time-budget=5000",
                                     "--dump-dom",
                                     "file://" + page + address};
    if (geteuid() == 0) command.emplace_back("--no-sandbox");
    const ProcessResult browser = run_process(command);
    EXPECT_TRUE(browser.succeeded()) << browser.err;
    EXPECT_FALSE(holds_text(browser.err, ":CONSOLE")) << browser.err;
    return seen_in(browser.out);
  }

 private:
  static nlohmann::json seen_in(const std::string& dom) {
    const std::string open = "<body>SEEN[";
    const std::size_t start = dom.find(open);
    if (start == std::string::npos) throw std::runtime_error("the steps did not run to their end");
    std::string json;
    for (std::size_t at = start + open.size(); dom.at(at) != ']'; ++at) {
      if (dom[at] == '%') {
        json += static_cast<char>(parse_hex(dom.substr(at + 1, 2)).value());
        at += 2;
      } else {
        json += dom[at];
      }
    }
    return nlohmann::json::parse(json);
  }
};

TEST_F(AtlasInChromium, SearchesSortsAndOpensAnEvent) {
  nlohmann::json seen = drive(R"js(
    seen.origin = one("#origin").textContent;
    searchFor("inst_int");
    seen.found = shownIds();
    one("#sort-name").click();
    seen.by_name = shownIds();
    one("#sort-name").click();
    seen.by_name_reversed = shownIds();
    one('[data-event="0x95"]').click();
    seen.heading = openHeading();
    seen.detail = one("#detail").textContent;
    seen.counters = all("#detail .pips.seen .on").map((pip) => pip.textContent);
    seen.address = location.hash;
    searchFor("no such event");
    seen.none = shownIds();
  )js");
  using Ids = std::vector<std::string>;
  EXPECT_TRUE(holds_text(seen["origin"], "SIMULATED m1 firestorm"));
  EXPECT_EQ(seen["found"], Ids({"0x95", "0x96", "0x97"}));
  EXPECT_EQ(seen["by_name"], Ids({"0x97", "0x95", "0x96"}));
  EXPECT_EQ(seen["by_name_reversed"], Ids({"0x96", "0x95", "0x97"}));
  EXPECT_EQ(seen["heading"], "0x95 INST_INT_LD");
  for (const char* part : {"SIMULATED", "int-load", "Raw samples", "PMC5: "}) {
    EXPECT_TRUE(holds_text(seen["detail"], part)) << part;
  }
  EXPECT_EQ(seen["counters"], Ids({"5", "6", "7"}));
  EXPECT_TRUE(holds_text(seen["address"], "event=0x95"));
  EXPECT_TRUE(seen["none"].empty());
}

TEST_F(AtlasInChromium, OpensALinkAndWorksByKeyboardInLightAndDark) {
  nlohmann::json seen = drive(R"js(
    seen.linked = openHeading();
    press("Escape");
    seen.closed = openHeading();
    const paper = () => getComputedStyle(document.body).backgroundColor;
    seen.paper = paper();
    press("t");
    seen.other_paper = paper();
    press("/");
    searchFor("inst_int");
    ["ArrowDown", "ArrowDown", "Enter"].forEach(press);
    seen.opened = openHeading();
    ["2", "/", "ArrowDown", "ArrowRight"].forEach(press);
    seen.cell = document.activeElement.title;
    press("Enter");
    seen.opened_from_map = openHeading();
  )js",
                              "#event=0x9c");
  EXPECT_EQ(seen["linked"], "0x9c INST_BARRIER");
  EXPECT_TRUE(seen["closed"].is_null());
  EXPECT_NE(seen["paper"], seen["other_paper"]);
  EXPECT_EQ(seen["opened"], "0x96 INST_INT_ST");
  EXPECT_EQ(seen["cell"], "0x95 INST_INT_LD in int-load: 1.00");
  EXPECT_EQ(seen["opened_from_map"], "0x95 INST_INT_LD");
}

TEST_F(AtlasInChromium, ShowsMarkupInNamesAsTextInEveryViewOfEveryRecording) {
  nlohmann::json seen = drive(R"js(
    seen.injected = 0;
    const look = (name, selector) => {
      seen[name] = one(selector).textContent;
      seen.injected += all("img, #panes script").length;
    };
    one('[data-event="0x9c"]').click();
    look("events", "main");
    look("detail", "#detail");
    one("#view-heat").click();
    look("heat", "main");
    one("#detail td .link").click();
    await settle();
    look("snippet", "main details[open]");
    enter("#part", one("#part").options[1].value, "change");
    one("#view-plots").click();
    look("plot", "main svg");
    one("#view-source").click();
    look("source", "main");
  )js");
  for (const char* view : {"events", "detail", "heat", "snippet", "plot"}) {
    EXPECT_TRUE(holds_text(seen[view], kMarkupName)) << view;
  }
  EXPECT_TRUE(holds_text(seen["snippet"], kMarkupComment));
  EXPECT_TRUE(holds_text(seen["source"], "SIMULATED m1 icestorm"));
  EXPECT_EQ(seen["injected"], 0);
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

TEST_F(Published, ExportNeedsAFormatThatItKnows) {
  EXPECT_EQ(run_cli({"export", sweep_file()}).status, 2);
  const CliResult wrong = run_cli({"export", sweep_file(), "--format", "xml"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_TRUE(holds_text(wrong.err, "linux|perf-json|markdown"));
}

}  // namespace
}  // namespace m1pmu
