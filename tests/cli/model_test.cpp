#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;
using testing::Not;

class ModelOption : public testing::Test {
 protected:
  static CliResult predict(const std::string& model, const std::string& code,
                           std::vector<std::string> more = {"-e", "cycles", "--json"}) {
    more.insert(more.begin(), {"measure", "--model", model, "--asm", code});
    return run_cli(more);
  }

  static double cycles(const CliResult& run) {
    EXPECT_EQ(run.status, 0) << run.err;
    return run.json()["results"][0]["cycles"];
  }

  std::string changed(const std::string& name, const std::string& lines) const {
    return scratch_.write(name, "core name=mine base=firestorm\n" + lines);
  }

  Scratch scratch_;
};

TEST_F(ModelOption, PredictsTheCoreOfAFileAndSaysSo) {
  const std::string file = changed("slow.model", "multiply latency=7");
  const CliResult run = predict(file, "mul x0, x0, x1");
  EXPECT_NEAR(cycles(run), 7, 0.01);
  const nlohmann::json model = run.json()["source"]["model"];
  EXPECT_THAT(keys_of(model),
              testing::ElementsAre("figures", "file", "name", "simulated", "taken_from"));
  EXPECT_EQ(model["figures"]["guessed"], 1);
  EXPECT_EQ(model["taken_from"][0], "firestorm");
  EXPECT_THAT(predict(file, "nop", {"-e", "cycles"}).out,
              HasSubstr("predicted by the model " + file + ", not measured on a chip"));
}

TEST_F(ModelOption, SharesAreOfTheModelsWidthInARecordingToo) {
  const std::string recording = scratch_.path("narrow.jsonl");
  const CliResult run = predict(changed("narrow.model", "mapper width=4"), "add x0, x1, x2",
                                {"--topdown", "--json", "-o", recording});
  for (const CliResult& each : {run, run_cli({"analyze", recording, "--json"})}) {
    EXPECT_NEAR(each.json()["results"][0]["topdown"]["useful"], 1, 0.03);
  }
}

TEST_F(ModelOption, AChipWithoutFiguresOfItsOwnSaysWhoseItHas) {
  const auto shown = [](const std::string& chip) {
    return run_cli({"measure", "--backend", "sim", "--chip", chip, "-e", "cycles", "--asm",
                    "mul x0, x1, x2"})
        .out;
  };
  EXPECT_THAT(shown("m5"), HasSubstr("figures: all taken over from"));
  EXPECT_THAT(shown("m5"), HasSubstr("assumed: the timing of multiply is taken over from"));
  EXPECT_THAT(shown("m1"), Not(HasSubstr("taken over")));
}

TEST_F(ModelOption, ATableBecomesAModelThatStaysMarkedAsSimulated) {
  const std::string folder = scratch_.path("map");
  ASSERT_EQ(run_cli({"map", "-o", folder, "--model",
                     changed("odd.model", "multiply latency=5 fuses=add\nbranches return_stack=24"),
                     "--fusion", "mul x0, x1, x2; add x0, x0, x3", "--pairs", "nop", "--forms",
                     "mul", "--probes", "return-stack"})
                .status,
            0);
  const std::string recording = folder + "/recording.jsonl";
  const std::string exported = run_cli({"export", recording, "--format", "model"}).out;
  EXPECT_EQ(exported, scratch_.read("map/core.model"));
  for (const std::string& path : {folder, recording, scratch_.write("copy.model", exported)}) {
    const CliResult run = predict(path, "mul x0, x0, x1");
    EXPECT_NEAR(cycles(run), 5, 0.01) << path;
    EXPECT_EQ(run.json()["source"]["model"]["simulated"], true) << path;
    EXPECT_EQ(run.json()["source"]["model"]["figures"]["measured"], 0) << path;
  }

  const nlohmann::json diff = run_cli({"diff", "firestorm", folder, "--json"}).json();
  EXPECT_THAT(keys_of(diff), testing::ElementsAre("a", "b", "compared", "differences"));
  EXPECT_EQ(find_by(diff["differences"], "figure", "multiply.latency")["b"], "5");
  EXPECT_EQ(find_by(diff["differences"], "figure", "multiply.fuses")["b"], "add");
  EXPECT_EQ(find_by(diff["differences"], "figure", "branches.return_stack")["b"], "24");
  EXPECT_EQ(diff["differences"].size(), 3U) << diff;
}

TEST_F(ModelOption, RefusesWhatIsNoModelOfTheCoreAskedFor) {
  const std::string counts = scratch_.path("counts.jsonl");
  const std::string good = changed("good.model", "");
  ASSERT_EQ(predict(good, "nop", {"-e", "cycles", "-o", counts}).status, 0);
  const std::vector<std::pair<CliResult, std::string>> refused = {
      {predict(changed("bad.model", "\nmapper width=0"), "nop"), "bad.model:3: mapper.width"},
      {predict(counts, "nop"), "table"},
      {predict(scratch_.path(), "nop"), "this folder is no map"},
      {predict("firestrom", "nop"), "Did you mean firestorm?"},
      {predict(good, "nop", {"--core", "e"}), "a model of the performance core"},
      {predict(good, "nop", {"--chip", "m4"}), "a model of chip m1"},
      {predict(good, "nop", {"--backend", "perf"}), "--model predicts with the simulator"},
      {predict(good, "nop", {"-o", good, "--force"}), "good.model"},
  };
  for (const auto& [run, message] : refused) {
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

TEST_F(ModelOption, ATableIsNotResumedOnOtherFigures) {
  const auto table = [&](const std::string& lines, const std::string& option) {
    return run_cli({"table", "--no-pipes", "mul x0, x1, x2", "--model", changed("a.model", lines),
                    option, scratch_.path("table.jsonl")});
  };
  ASSERT_EQ(table("multiply latency=4", "-o").status, 0);
  EXPECT_EQ(table("# Only a comment is new.\nmultiply latency=4", "--resume").status, 0);
  EXPECT_THAT(table("multiply latency=5", "--resume").err, HasSubstr("cannot resume: its model"));
}

}  // namespace
}  // namespace m1pmu
