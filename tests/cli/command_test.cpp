#include <gmock/gmock.h>

#include "base/limits.h"
#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

TEST(CommandLine, AnUnknownCommandGetsTheNearest) {
  const CliResult run = run_cli({"swep"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("Did you mean sweep"));
}

TEST(CommandLine, EveryCommandHasHelpAndIsInTheManPage) {
  const std::string page = read_text(source_folder() / "packaging/m1pmu.1", kMiB);
  const std::string commands = run_cli({"--complete", ""}).out;
  EXPECT_EQ(split_words(commands).size(), 19U);
  for (const std::string_view word : split_words(commands)) {
    const std::string command(word);
    EXPECT_THAT(page, testing::ContainsRegex("\n\\.BR? " + command + "[ \n]"));
    EXPECT_EQ(run_cli({command, "--help"}).status, 0) << command;
  }
}

TEST(CommandLine, CompletesOptionsChoicesEventsAndBuiltins) {
  EXPECT_EQ(run_cli({"--complete", "measure", "--bac"}).out, "--backend\n");
  EXPECT_EQ(run_cli({"--complete", "measure", "--core", ""}).out, "p\ne\nm\n");
  EXPECT_EQ(run_cli({"--complete", "measure", "-e", "cycles,inst_ld"}).out, "cycles,inst_ldst\n");
  EXPECT_EQ(run_cli({"--complete", "scan", "--json", "reorder"}).out, "reorder-buffer\n");
}

TEST(CommandLine, ABuiltinPrintsAsItsFile) {
  EXPECT_EQ(run_cli({"snippets", "l1d-size"}).out,
            read_text(source_folder() / "snippets/probes/l1d-size.s", kMiB));
  EXPECT_THAT(keys_of(run_cli({"snippets", "--json"}).json()["snippets"][0]),
              testing::ElementsAre("description", "folder", "kind", "name", "text"));
}

TEST(CommandLine, AFullDiskIsAnErrorAndTheRecordingIsKept) {
  const Scratch scratch;
  const ProcessResult run =
      run_process({"sh", "-c", "\"$0\" measure --backend sim --asm nop -o \"$1\" >/dev/full",
                   built_tool(), scratch.path("run.jsonl")});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("No space left"));
  EXPECT_THAT(run_cli({"analyze", scratch.path("run.jsonl")}).out, HasSubstr("nop: "));
}

}  // namespace
}  // namespace m1pmu
