// No command may lose a file's contents: not an input's, and not another writer's.

#include "support/files.h"

#include <gmock/gmock.h>

#include "support/cli.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

class FilesOfCommands : public testing::Test {
 protected:
  CliResult run(std::vector<std::string> arguments) {
    return run_cli(std::move(arguments), {.folder = scratch_.path()});
  }

  // The last argument is an option that names an output. It is given each way to reach `input`.
  void expect_kept(const std::string& input, const std::vector<std::string>& command) {
    const std::string before = scratch_.read(input);
    std::filesystem::create_symlink(scratch_.path(input), scratch_.path("soft"));
    std::filesystem::create_hard_link(scratch_.path(input), scratch_.path("hard"));
    for (const std::string& name : {"./" + input, std::string("soft"), std::string("hard")}) {
      std::vector<std::string> arguments = command;
      arguments.insert(arguments.end(), {name, "--force"});
      const CliResult result = run(arguments);
      EXPECT_EQ(result.status, 2) << command.front() << " " << name;
      EXPECT_THAT(result.err, HasSubstr("a file that is being read"));
      EXPECT_EQ(scratch_.read(input), before);
    }
    for (const char* link : {"soft", "hard"}) std::filesystem::remove(scratch_.path(link));
  }

  Scratch scratch_;
};

TEST_F(FilesOfCommands, NoOutputReplacesARecordingOrATable) {
  ASSERT_EQ(run({"measure", "--backend", "sim", "nop", "-o", "r.jsonl"}).status, 0);
  scratch_.write("t.tsv", "id\tname\n0x95\tMY_LOADS\n");
  for (const char* input : {"t.tsv", "r.jsonl"}) {
    expect_kept(input, {"export", "r.jsonl", "--db", "t.tsv", "--format", "markdown", "-o"});
    expect_kept(input, {"report", "r.jsonl", "--db", "t.tsv", "-o"});
    expect_kept(input, {"analyze", "r.jsonl", "--db", "t.tsv", "--svg"});
  }
  for (const char* command : {"measure", "sweep", "scan", "timeline"}) {
    expect_kept("t.tsv", {command, "--backend", "sim", "nop", "--db", "t.tsv", "-o"});
  }
  expect_kept("t.tsv", {"scan", "--backend", "sim", "return-stack", "--db", "t.tsv", "--svg"});
}

TEST_F(FilesOfCommands, NoOutputReplacesASnippetOrWhatItIncludes) {
  scratch_.write("code/a.s", ".include \"b.inc\"\n");
  scratch_.write("code/b.inc", "nop; .INCLUDE \"c.inc\"\n");
  scratch_.write("code/c.inc", "nop\n");
  for (const char* input : {"code/a.s", "code/b.inc", "code/c.inc"}) {
    expect_kept(input, {"measure", "--backend", "sim", "code", "-o"});
  }
  expect_kept("code/c.inc", {"timeline", "--backend", "sim", "code/a.s", "--svg"});
}

TEST_F(FilesOfCommands, NoOutputReplacesImportedReadings) {
  scratch_.write("data/test_a/0.csv", "not a run\n");
  scratch_.write("data/test_a/1.csv", "evt,100,100\n02,900,800\n");
  expect_kept("data/test_a/0.csv", {"import", "data", "-o"});
  expect_kept("data/test_a/1.csv", {"import", "data", "-o"});
}

TEST_F(FilesOfCommands, TwoOutputsMayNotBeOneFile) {
  const CliResult result =
      run({"scan", "--backend", "sim", "return-stack", "-o", "out", "--svg", "./out", "--force"});
  EXPECT_THAT(result.err, HasSubstr("name the same file"));
}

TEST_F(FilesOfCommands, ASecondWriterIsRefusedUntilTheFirstHasFinished) {
  const std::vector<std::string> sweep = {"sweep", "--backend", "sim", "nop", "-e", "0x8c"};
  const auto sweep_with = [&](std::vector<std::string> options) {
    options.insert(options.begin(), sweep.begin(), sweep.end());
    return run(options);
  };
  ASSERT_EQ(sweep_with({"-o", "two.jsonl"}).status, 0);
  std::filesystem::copy_file(scratch_.path("two.jsonl"), scratch_.path("copy.jsonl"));
  {
    const Descriptor first = open_output(scratch_.path("two.jsonl"), IfExists::Append);
    for (const CliResult& second :
         {sweep_with({"-o", "two.jsonl", "--force"}), sweep_with({"--resume", "two.jsonl"}),
          run({"report", "copy.jsonl", "-o", "two.jsonl", "--force"})}) {
      EXPECT_EQ(second.status, 2);
      EXPECT_THAT(second.err, HasSubstr("another process is writing"));
    }
    EXPECT_EQ(scratch_.read("two.jsonl"), scratch_.read("copy.jsonl"));
  }
  EXPECT_EQ(sweep_with({"-o", "two.jsonl", "--force"}).status, 0);
}

}  // namespace
}  // namespace m1pmu
