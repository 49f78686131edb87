// `analyze --table` in each format, and `diff` of two tables.
#include <gmock/gmock.h>

#include "recording/file.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

class TableOutput : public ::testing::Test {
 protected:
  // One instruction with a throughput, and one that the core lacks.
  std::string made_up(const std::string& file, const std::string& text, std::uint64_t cycles) {
    const std::filesystem::path path = scratch_.path(file);
    RecordingWriter writer(path, IfExists::Refuse);
    writer.begin({.backend = "sim", .chip = "unknown", .core = "unknown-p"});
    writer.append({.kind = FormEntry{"op"},
                   .name = text,
                   .text = text,
                   .measurements = {{.name = "timed",
                                     .counts = {.cycles = {cycles}},
                                     .title = "throughput",
                                     .copies = 4,
                                     .purpose = TestPurpose{.role = TestRole::Throughput}}}});
    writer.append({.kind = FormEntry{"new"},
                   .name = "new",
                   .text = "new",
                   .failure = Failure{ErrorKind::Fault, "this core lacks it"}});
    return path.string();
  }

  Scratch scratch_;
};

TEST_F(TableOutput, JsonHasNullForWhatWasNotMeasured) {
  const CliResult result = run_cli({"analyze", made_up("a.jsonl", "op", 2), "--table", "--json"});
  EXPECT_EQ(result.status, 1);
  const nlohmann::json rows = result.json()["results"];
  EXPECT_THAT(keys_of(rows[0]),
              ElementsAre("gaps", "instruction", "latency", "name", "other_throughputs",
                          "pipe_uses", "pipes", "pipes_doubt", "status", "throughput",
                          "throughput_test", "uops", "uops_test"));
  EXPECT_EQ(rows[0]["throughput"], 0.5);
  EXPECT_EQ(rows[0]["throughput_test"], "timed");
  EXPECT_EQ(rows[0]["uops"].dump(), R"({"integer":null,"memory":null,"retired":null,"simd":null})");
  EXPECT_TRUE(rows[0]["pipes"].is_null());
  EXPECT_TRUE(rows[1]["throughput"].is_null());
  EXPECT_EQ(rows[1]["error"]["message"], "this core lacks it");
}

TEST_F(TableOutput, AUsersTextStaysTextAndEveryFormatSaysThatItIsSimulated) {
  const std::string file = made_up("a.jsonl", "=a|<b>\x1b", 2);
  const std::string text = run_cli({"analyze", file, "--table"}).out;
  EXPECT_THAT(text, HasSubstr("SIMULATED"));
  EXPECT_THAT(text, HasSubstr("this core lacks it"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(run_cli({"analyze", file, "--table", "--csv"}).out,
              HasSubstr("sim,unknown,unknown-p,'=a|<b>\\x1b,'=a|<b>\\x1b,ok,,,,,0.5,,,,,,\n"));
  const std::string markdown = run_cli({"analyze", file, "--table", "--markdown"}).out;
  EXPECT_THAT(markdown, HasSubstr("SIMULATED"));
  EXPECT_THAT(markdown, HasSubstr("| =a\\|&lt;b&gt;\\\\x1b | - | 0.5 | - | - | - | - |  |\n"));
}

TEST_F(TableOutput, RefusesWhatHasNoTable) {
  const std::string snippet = scratch_.path("snippet.jsonl");
  ASSERT_EQ(run_cli({"measure", "nop", "--backend", "sim", "-o", snippet}).status, 0);
  const CliResult result = run_cli({"analyze", snippet, "--table"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("no tests of instructions"));
  EXPECT_EQ(run_cli({"analyze", snippet, "--table", "--markdown"}).status, 2);
  const std::string pair = scratch_.path("pair.jsonl");
  ASSERT_EQ(run_cli({"sweep", "nop", "--backend", "sim", "-e", "0x01", "-o", pair}).status, 0);
  EXPECT_EQ(run_cli({"analyze", pair, "--markdown"}).status, 2);
  EXPECT_THAT(run_cli({"diff", snippet, made_up("a.jsonl", "op", 2)}).err,
              HasSubstr("no instruction in common"));
}

TEST_F(TableOutput, DiffListsTheInstructionsThatDiffer) {
  const std::string a = made_up("a.jsonl", "op", 2);
  const std::string b = made_up("b.jsonl", "op", 4);
  EXPECT_THAT(run_cli({"diff", a, b}).out, HasSubstr("Instructions differ in 1 of 2 (A -> B).\n"
                                                     "name  throughput\n"
                                                     "op    0.5 -> 1\n"));
  EXPECT_THAT(run_cli({"diff", a, a}).out, HasSubstr("Instructions differ in 0 of 2."));
  EXPECT_THAT(run_cli({"diff", a, b, "--csv"}).out, HasSubstr(",op,op,throughput,0.5,1\n"));
  const nlohmann::json found = run_cli({"diff", a, b, "--json"}).json()["instructions"];
  EXPECT_THAT(keys_of(found), IsSupersetOf({"compared", "differences", "only_a", "only_b"}));
  EXPECT_EQ(found["differences"][0]["differs_in"].dump(), R"(["throughput"])");
  EXPECT_EQ(found["differences"][0]["b"]["throughput"], 1);
}

}  // namespace
}  // namespace m1pmu
