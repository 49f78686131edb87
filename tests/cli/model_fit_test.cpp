// Models that are built from the readings of cores that m1pmu was not told about.
// M1PMU_RANDOM_CORES=10 maps that many, and M1PMU_FIRST_CORE is the seed of the first.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstdlib>

#include "analysis/model/fit.h"
#include "base/random.h"
#include "compiled_loops.h"
#include "model/figures.h"
#include "model/file.h"
#include "recording/file.h"
#include "support/cli.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

// "5 simulated", or "4 firestorm" for a figure that is taken over.
std::string figure_in(const CoreModel& model, std::string_view subject, std::string_view key) {
  const Figure* figure = deciding_figure(model, subject, key);
  if (figure == nullptr) return "none";
  const Origin& origin = figure->origin;
  return fmt::format("{} {}", figure->value,
                     origin.taken_from.empty() ? to_string(origin.evidence) : origin.taken_from);
}

std::map<std::string, double> cycles_of_loops(const Scratch& scratch, const std::string& model) {
  const nlohmann::json output = run_cli({"measure", scratch.path("loops"), "--model", model,
                                         "--samples", "1", "-q", "--json", "-e", "cycles"},
                                        {.timeout = Seconds(1200)})
                                    .json();
  std::map<std::string, double> cycles;
  for (const nlohmann::json& result : output.at("results")) {
    if (result.at("status") == "ok")
      cycles[result.at("name")] = result.at("events").at(0).at("value");
  }
  return cycles;
}

class FittedModel : public testing::Test {
 protected:
  // Of Firestorm with these figures.
  Recording table_of(const std::string& figures, std::vector<std::string> arguments) {
    const std::string model =
        scratch_.write("core.model", "core name=x base=firestorm\n" + figures);
    arguments.insert(arguments.begin(),
                     {"table", "-q", "--model", model, "-o", scratch_.path("table")});
    const CliResult result = run_cli(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return read_recording(scratch_.path("table")).parts.at(0);
  }

  static ModelFit fit_to(const Recording& recording) {
    return fit_model(recording, EventTable(find_chip(recording.source.chip)), nullptr);
  }

  Scratch scratch_;
};

TEST_F(FittedModel, HasTheFiguresOfTheCoreAndSaysWhichWereMeasured) {
  const Recording recording = table_of(
      "mapper width=9\npipes multiply=i1-3 simd=v1-3 simd_to_integer=v2-3 simd_complex=v3\n"
      "logic latency=2\nload latency=6\nmultiply_add latency=5 accumulator_lead=3\n"
      "move pipes=alu\nfloat_multiply:double latency=6\nmove_to_integer latency=4\n"
      "divider free_bits=0 bits_per_cycle=8 pipelined=no\n",
      {"eor x0, x1, x2", "ldr x0, [x1]", "mul x0, x1, x2", "madd x0, x1, x2, x3", "mov x0, x1",
       "udiv x0, x1, x2", "fmul d0, d1, d2", "fmul v0.2d, v1.2d, v2.2d", "fmul s0, s1, s2",
       "fmul v0.4s, v1.4s, v2.4s", "fmul h0, h1, h2", "fmov x0, d1", "ldr d0, [x1]"});
  const ModelFit fit = fit_to(recording);
  const CoreModel& model = fit.model;
  EXPECT_EQ(fit.forms, 13);
  EXPECT_THAT(fit.unexplained, testing::IsEmpty());
  EXPECT_EQ(figure_in(model, "mapper", "width"), "9 simulated");
  EXPECT_EQ(figure_in(model, "logic", "latency"), "2 simulated");
  EXPECT_EQ(figure_in(model, "load:vector", "latency"), "6 simulated");
  EXPECT_EQ(figure_in(model, "multiply", "latency"), "3 simulated");
  EXPECT_EQ(figure_in(model, "multiply_add", "latency"), "5 simulated");
  EXPECT_EQ(figure_in(model, "multiply_add", "accumulator_lead"), "3 simulated");
  EXPECT_EQ(figure_in(model, "move", "pipes"), "alu simulated");
  EXPECT_EQ(figure_in(model, "float_multiply:double", "latency"), "6 simulated");
  EXPECT_EQ(figure_in(model, "float_multiply:single", "latency"), "4 simulated");
  EXPECT_EQ(figure_in(model, "divider", "pipelined"), "no simulated");
  EXPECT_EQ(figure_in(model, "crc", "latency"), "3 firestorm");
  EXPECT_EQ(figure_in(model, "l1d", "bytes"), "128KiB firestorm");

  const CoreConfig core = config_of(model);
  const auto cost = [&](std::string_view name) { return core.costs.of(*parse_selector(name)).uop; };
  EXPECT_EQ(std::popcount(cost("multiply").pipes), 3);
  EXPECT_EQ(cost("multiply").pipes & cost("add:flags").pipes, 0);
  EXPECT_EQ(std::popcount(cost("float_add").pipes), 3);
  EXPECT_EQ(cost("float_divide").pipes & ~cost("float_add").pipes, 0);
  EXPECT_EQ(core.divider.cost(cost("divide"), 62).latency, 15);
  EXPECT_EQ(cost("move_to_integer").latency + cost("enter_integer").latency, 7);
  EXPECT_THAT(figure_in(model, "enter_integer", "latency"), testing::EndsWith("guessed"));

  scratch_.write("loops/hash.s",
                 "ldr x2, [x28]\nmadd x0, x0, x1, x2\neor x0, x0, x2\nfmul d0, d0, d1\n");
  EXPECT_NEAR(cycles_of_loops(scratch_, scratch_.path("table")).at("hash"), 7, 0.1);

  EXPECT_TRUE(parse_model(model_text(model), "fitted").simulated());
  EXPECT_EQ(model_text(fit_to(recording).model), model_text(model));
}

TEST_F(FittedModel, IsNotMovedByOneOddFormOrByNoise) {
  Recording recording = table_of(
      "", {"--no-pipes", "--noise", "1", "add x0, x1, x2", "sub x0, x1, x2", "add w0, w1, w2"});
  for (Measurement& test : recording.entries.back().measurements) {
    for (std::uint64_t& cycles : test.counts.cycles) cycles *= 2;
  }
  const ModelFit fit = fit_to(recording);
  EXPECT_THAT(fit.unexplained, testing::ElementsAre("add w0, w1, w2"));
  const CoreModel firestorm = built_in_core("firestorm");
  ASSERT_EQ(fit.model.figures.size(), firestorm.figures.size());
  for (const Figure& figure : firestorm.figures) {
    EXPECT_EQ(fit.model.find(figure.subject, figure.key)->value, figure.value) << figure.name();
  }
}

TEST_F(FittedModel, NeedsATable) {
  const Failure failure = failure_of([] { fit_to({}); });
  EXPECT_EQ(failure.kind, ErrorKind::Recording);
  EXPECT_THAT(failure.message, testing::HasSubstr("no instruction table"));
}

// A built-in core with other pipes, latencies and sizes.
class RandomCore {
 public:
  explicit RandomCore(std::uint64_t seed) : random_(seed) {
    const std::array bases = {"firestorm", "icestorm", "m4-p", "avalanche", "m4-e"};
    model_.take_over(built_in_core(bases.at(seed % bases.size())));
    const CoreModel base = built_in_core(model_.base);
    model_.name = "random";
    model_.chip = base.chip;
    model_.type = base.type;
    for (const Figure& figure : base.figures) change(figure);
    change_pipes(config_of(base).costs.groups);
  }

  [[nodiscard]] std::string text() const { return model_text(model_); }

 private:
  bool chance(double share) { return random_.fraction() < share; }

  void change(const Figure& figure) {
    const auto known = static_cast<int>(parse_unsigned(figure.value).value_or(0));
    const auto set = [&](int value) {
      model_.set({figure.subject, figure.key, std::to_string(value)});
    };
    const std::set<std::string> sizes = {
        "reorder_buffer.groups", "registers.integer",     "registers.fp",       "registers.flags",
        "queues.load",           "queues.store",          "schedulers.integer", "schedulers.simd",
        "schedulers.load_store", "branches.return_stack", "dtlb.entries"};
    if (figure.name() == "mapper.width" && chance(0.6)) {
      set(known - 1 + static_cast<int>(random_.below(4)));
    } else if (figure.key == "latency" && parse_selector(figure.subject) && chance(0.3)) {
      set(std::max(1, known + (chance(0.3) ? -1 : 1 + static_cast<int>(random_.below(2)))));
    } else if (sizes.contains(figure.name()) && chance(0.6)) {
      set(static_cast<int>(known * (0.6 + 0.8 * random_.fraction())));
    }
  }

  // A group gains a pipe, which may be a new one, or loses one, or both.
  void change_pipes(const std::vector<PipeGroup>& groups) {
    PipeMask used = 0;
    for (const PipeGroup& group : groups) used |= group.pipes;
    for (const PipeGroup& group : groups) {
      const IssueUnit unit = unit_of(group.pipes);
      unsigned count = 1;
      while (count < most_pipes(unit) && (used & pipe_of(unit, count - 1)) != 0) ++count;
      PipeMask pipes = group.pipes;
      for (int step = 0; step < 2; ++step) {
        const PipeMask changed = pipes ^ pipe_of(unit, random_.below(count));
        if (chance(0.35) && changed != 0) pipes = changed;
      }
      if (pipes != group.pipes) model_.set({"pipes", group.name, pipes_text(pipes)});
    }
  }

  Random random_;
  CoreModel model_;
};

// Every second map is of a scrambled chip, and every third is noisy.
TEST(RandomCores, ArePredictedByTheModelsOfTheirMaps) {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return parse_unsigned(value != nullptr ? value : "").value_or(0);
  };
  if (setting("M1PMU_RANDOM_CORES") == 0) GTEST_SKIP() << "M1PMU_RANDOM_CORES is not set";
  const Scratch scratch;
  int loops = 0;
  for (const CutLoop& loop : compiled_loops({"-O2", "-O3"})) {
    scratch.write(fmt::format("loops/{}.s", ++loops), loop.text());
  }
  for (std::uint64_t count = 0; count < setting("M1PMU_RANDOM_CORES"); ++count) {
    const std::uint64_t seed = setting("M1PMU_FIRST_CORE") + count;
    const std::string core = scratch.write("random.model", RandomCore(seed).text());
    const std::string folder = scratch.path(std::to_string(seed));
    std::vector<std::string> map = {"map", "-q",   "--model", core,
                                    "-o",  folder, "--pairs", "int-load"};
    if (seed % 2 == 1) map.insert(map.end(), {"--scramble", std::to_string(seed)});
    if (seed % 3 == 2) map.insert(map.end(), {"--noise", "1"});
    const CliResult mapped = run_cli(map, {.timeout = Seconds(3600)});
    ASSERT_EQ(mapped.status, 0) << mapped.err;

    const std::map<std::string, double> wanted = cycles_of_loops(scratch, core);
    std::map<std::string, double> predicted = cycles_of_loops(scratch, folder);
    const auto right = std::ranges::count_if(wanted, [&](const auto& loop) {
      return std::abs(predicted[loop.first] - loop.second) <= 0.05 * loop.second;
    });
    fmt::print("core {}: {} of {} loops within 5%\n", seed, right, wanted.size());
    EXPECT_GE(right, 0.95 * wanted.size()) << run_cli({"diff", core, folder}).out;
  }
}

}  // namespace
}  // namespace m1pmu
