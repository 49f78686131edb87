#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "cli/code_on_simulator.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view kAnnotatedKernels = R"(//@ unroll 1
//@ iterations 40
#include <arm_neon.h>
float energy(const float *a, long n) {
  float32x4_t sum = vdupq_n_f32(0);
  for (long i = 0; i < n; i += 4)
    sum = vfmaq_f32(sum, vld1q_f32(a + i), vld1q_f32(a + i));
  return vaddvq_f32(sum);
}
static unsigned long state = 1;
long flips(long n) {
  long heads = 0;
  while (n-- > 0) {
    state = state * 6364136223846793005 + 1442695040888963407;
    if (state >> 63) { __asm__ volatile("add %0, %0, 1" : "+r"(heads)); }
    else { __asm__ volatile("sub %0, %0, 1" : "+r"(heads)); }
  }
  return heads;
}
)";

class Annotate : public CodeOnSimulator {
 protected:
  nlohmann::json annotated(std::vector<std::string> arguments,
                           const char* events = "cycles") const {
    arguments.emplace_back("--annotate");
    return result(measure(arguments, events));
  }

  nlohmann::json annotation_of(const std::string& body) const {
    return annotated({file("body.s", "//@ unroll 10\n//@ iterations 200\n" + body)})
        .at("annotation");
  }

  static nlohmann::json culprit_of(const nlohmann::json& annotation) {
    return annotation.at("instructions").at(annotation.at("culprit").get<std::size_t>());
  }

  template <typename Value = double>
  static std::vector<Value> column(const nlohmann::json& rows, const char* key) {
    std::vector<Value> values;
    for (const nlohmann::json& row : rows) values.push_back(row.at(key));
    return values;
  }

  std::string text_of(const std::vector<std::string>& arguments) const {
    const CliResult run = run_cli(arguments, {.folder = scratch_.path()});
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  }
};

TEST_F(Annotate, FullPipesAreNamedAndEqualInstructionsShareThePath) {
  // Nine loads on three pipes would put the same three on any single path.
  const nlohmann::json found =
      annotation_of(".rept 9\nldr x1, [x28]\n.endr\n.rept 3\nadd x2, x3, x4\n.endr\n");
  EXPECT_THAT(keys_of(found),
              ElementsAre("culprit", "explained", "harness_share", "instructions", "lifted_cycles",
                          "lifts", "limit", "loops", "measured_cycles", "model", "predicted_cycles",
                          "pressure", "tie", "unit"));
  EXPECT_EQ(found["limit"], "pipes");
  EXPECT_EQ(found["unit"], "load");
  EXPECT_TRUE(found["measured_cycles"].is_null());
  EXPECT_THAT(found["predicted_cycles"].get<double>(), DoubleNear(3, 0.03));
  EXPECT_THAT(found["lifted_cycles"].get<double>(), DoubleNear(12.2 / 8, 0.06));
  EXPECT_EQ(found["pressure"][0], nlohmann::json({{"pipes", "m1-2,4"}, {"cycles", 3}}));
  const std::vector<double> shares = column(found["instructions"], "critical");
  ASSERT_EQ(shares.size(), 12);
  for (std::size_t index = 0; index < shares.size(); ++index)
    EXPECT_THAT(shares[index], DoubleNear(index < 9 ? 1.0 / 9 : 0, 0.01));
  nlohmann::json first = found["instructions"][0];
  first.erase("critical");
  EXPECT_EQ(first, nlohmann::json::parse(
                       R"({"text": "ldr x1, [x28]", "file": "body.s", "line": 4, "symbol": "body",
    "offset": 0, "loop": 0, "runs": 1, "uops": 1, "pipes": "m1-2,4", "latency": 4, "events": {}})"));
}

TEST_F(Annotate, SlowWorkThatHangsOffAChainIsNotOnThePath) {
  const nlohmann::json found = annotation_of("fmul d0, d0, d1\nfadd d0, d0, d1\nfsqrt d2, d0\n");
  EXPECT_EQ(found["limit"], "chain");
  EXPECT_TRUE(found["unit"].is_null());
  EXPECT_THAT(
      column(found["instructions"], "critical"),
      ElementsAre(DoubleNear(4.0 / 7, 0.01), DoubleNear(3.0 / 7, 0.01), DoubleNear(0, 0.01)));
  EXPECT_EQ(found["loops"][0]["chain_cycles"], 7);
  EXPECT_EQ(found["loops"][0]["chain"], nlohmann::json({0, 1}));
  EXPECT_THAT(found["lifted_cycles"].get<double>(), DoubleNear(2, 0.05))
      << "the square root holds its pipe for 2";
}

TEST_F(Annotate, AChainIsFollowedThroughMemoryButNotThroughNeighbouringBytes) {
  const nlohmann::json through = annotation_of("ldr w0, [x28]\nmul w0, w0, w1\nstr w0, [x28]\n");
  EXPECT_EQ(through["limit"], "chain");
  EXPECT_EQ(through["loops"][0]["chain_cycles"], 7);
  EXPECT_EQ(through["loops"][0]["chain"], nlohmann::json({0, 1, 2}));
  EXPECT_EQ(annotation_of(
                "ldr w0, [x28]\nmul w0, w0, w1\nstr w0, [x28, 4]\n")["loops"][0]["chain_cycles"],
            0);
}

TEST_F(Annotate, EachOtherLimitHasItsName) {
  const auto limit = [&](const std::string& body) {
    const nlohmann::json found = annotation_of(body);
    return found["limit"].get<std::string>() + " " + found["unit"].dump() + " " +
           found["tie"].dump();
  };
  EXPECT_EQ(limit("mul x0, x1, x2\nmul x3, x1, x2\n"), "pipes \"integer\" []");
  EXPECT_EQ(limit("str x0, [x28]\nstr x0, [x28, 64]\n"), "pipes \"store\" []");
  EXPECT_EQ(limit("fdiv d0, d1, d2\n"), "pipes \"simd\" []");
  EXPECT_EQ(limit(".rept 16\nnop\n.endr\n"), "width null []");
  EXPECT_EQ(limit("b 1f\n1: b 2f\n2:\n"), "front-end null []");
  EXPECT_EQ(limit("isb\n"), "chain null []");
}

TEST_F(Annotate, TheInstructionThatIsNamedMeetsTheLimit) {
  // The two share a pipe, so both are on the path.
  const nlohmann::json stores = annotation_of("ldr x1, [x28, 64]\nstr x0, [x28]\n");
  EXPECT_EQ(stores["unit"], "store");
  EXPECT_EQ(culprit_of(stores)["text"], "str x0, [x28]");
  const nlohmann::json flushed = annotated({"memory-order-violation"})["annotation"];
  EXPECT_NEAR(culprit_of(flushed)["events"].value("ST_MEMORY_ORDER_VIOLATION_NONSPEC", 0.0), 0.25,
              0.02);
}

TEST_F(Annotate, TooMuchCodeKeepsItsCountsAndSaysWhyItHasNoAnnotation) {
  const nlohmann::json found =
      annotated({file("big.s", "//@ unroll 1\n//@ iterations 1\n.fill 100001, 4, 0xd503201f\n")},
                "instructions");
  EXPECT_EQ(found["events"][0]["value"], 100001);
  EXPECT_FALSE(found.contains("annotation"));
  EXPECT_THAT(found["warnings"].dump(), HasSubstr("more than 100000 different instructions"));
}

TEST_F(Annotate, LimitsThatAreReachedTogetherAreATie) {
  const nlohmann::json found = annotation_of("mul x0, x0, x1\n.rept 9\nldr x2, [x28]\n.endr\n");
  EXPECT_EQ(found["tie"],
            nlohmann::json::parse(
                R"([{"limit": "pipes", "unit": "load"}, {"limit": "chain", "unit": null}])"));
  EXPECT_LT(found["lifted_cycles"], 1.5);
}

TEST_F(Annotate, LoopsAreThoseThatRanAndAMovedBlockStaysInItsLoop) {
  const nlohmann::json found = annotation_of(
      "mov x0, 6\n1: mov x1, 10\n2: subs x1, x1, 1\nb.ne 2b\ntbz x0, 0, 4f\n3: subs x0, x0, "
      "1\nb.ne 1b\nb 5f\n"
      "4: nop\nb 3b\n5:\n");
  EXPECT_THAT(column(found["loops"], "turns"), ElementsAre(1, 6, 60));
  EXPECT_EQ(found["loops"][2]["parent"], 1);
  EXPECT_THAT(column<int>(found["instructions"], "loop"),
              ElementsAre(0, 1, 2, 2, 1, 1, 1, 1, 1, 0));
  EXPECT_THAT(column(found["instructions"], "runs"), ElementsAre(1, 6, 60, 60, 6, 6, 6, 3, 3, 1));
  EXPECT_EQ(found["instructions"][3]["text"], "b.ne <+0x8>");
  EXPECT_EQ(found["instructions"][3]["pipes"], "fused");
  EXPECT_EQ(found["instructions"][9]["text"], "b <next>");
}

TEST_F(Annotate, AnIntrinsicHasTheLineThatCalledItWithEitherCompiler) {
  file("k.c", kAnnotatedKernels);
  for (const std::vector<std::string>& compiler : test_compilers()) {
    const nlohmann::json counted = annotated(
        {"k.c", "--function", "energy", "--args", "mem,1024", "--cc", compiler[0]}, "instructions");
    const nlohmann::json& found = counted.at("annotation");
    EXPECT_EQ(found["limit"], "chain");
    EXPECT_EQ(found["predicted_cycles"], counted["cycles"]);
    EXPECT_THAT(culprit_of(found)["text"].get<std::string>(), StartsWith("fmla "));
    EXPECT_EQ(culprit_of(found)["file"], "k.c");
    EXPECT_EQ(culprit_of(found)["line"], 7);
    const auto sum = [&](const char* key) {
      const std::vector<double> values = column(found["instructions"], key);
      return std::accumulate(values.begin(), values.end(), 0.0);
    };
    EXPECT_NEAR(sum("critical"), 1, 1e-4);
    EXPECT_EQ(sum("runs"), counted["events"][0]["value"].get<double>() + 1)
        << "the count leaves out the ret";
  }
}

TEST_F(Annotate, AMispredictedBranchIsNamedWithItsLineFromAnObjectToo) {
  compile_to({test_compilers()[0][0], "-g"}, scratch_.write("k.c", kAnnotatedKernels), "-O2",
             scratch_.path("k.o"));
  for (const char* source : {"k.c", "k.o"}) {
    const nlohmann::json counted =
        annotated({source, "--function", "flips", "--args", "100"}, "branch_mispred_nonspec");
    const nlohmann::json& found = counted.at("annotation");
    EXPECT_EQ(found["limit"], "mispredicts");
    EXPECT_EQ(culprit_of(found)["file"], "k.c");
    EXPECT_EQ(culprit_of(found)["line"], 15);
    EXPECT_NEAR(culprit_of(found)["events"]["BRANCH_MISPRED_NONSPEC"],
                counted["events"][0]["value"], 4);
  }
}

TEST_F(Annotate, FunctionsInAssemblyHaveTheLinesOfTheirOwnFiles) {
  file("outer.s",
       "//@ iterations 10\n.globl outer\n.type outer, %function\nouter:\nmov x9, x30\nbl "
       "inner\nret x9\n");
  file("inner.s",
       ".file \"inner.c\"\n.globl inner\n.type inner, %function\ninner:\nmul x1, x1, x1\nret\n");
  const nlohmann::json code =
      annotated({"outer.s", "inner.s", "--function", "outer"})["annotation"]["instructions"];
  EXPECT_THAT(column<std::string>(code, "text"),
              ElementsAre("mov x9, x30", "bl <inner>", "ret x9", "mul x1, x1, x1", "ret"));
  EXPECT_THAT(column<std::string>(code, "file"),
              ElementsAre("outer.s", "outer.s", "outer.s", "inner.s", "inner.s"));
  EXPECT_THAT(column<int>(code, "line"), ElementsAre(5, 6, 7, 5, 6));
}

TEST_F(Annotate, AStoreThatTakesTheBandwidthIsNamedAndNotTheLoadThatWaits) {
  const nlohmann::json found = annotated({file(
      "turn.s",
      "//@ memory 4MiB\n//@ unroll 1\n//@ iterations 16384\n//@ setup\nmov x0, x28\nadd x1, x28, "
      "0x200000\n//@ real\n"
      "ldr w2, [x0], 4\nand x4, x3, 0xfffc0\nstr w2, [x1, x4]\nadd x3, x3, 2112\n")})["annotation"];
  EXPECT_EQ(found["limit"], "memory");
  EXPECT_EQ(culprit_of(found)["text"], "str w2, [x1, x4]");
  EXPECT_GT(found["instructions"][0]["critical"], 0.5);
}

// The divisions are a twentieth of the instructions, and over half of the time.
TEST_F(Annotate, ALongRunIsSampledByItsTime) {
  const std::string body =
      "//@ unroll 1\n//@ iterations 1\nmov x0, 20000\n1: .rept 14\nnop\n.endr\nsubs x0, x0, "
      "1\nb.ne 1b\n"
      "mov x0, 6000\n2: fdiv d0, d0, d1\nsubs x0, x0, 1\nb.ne 2b\n";
  const nlohmann::json found = annotated({file("long.s", body)})["annotation"];
  EXPECT_NEAR(found["predicted_cycles"], 100'000, 100);
  EXPECT_EQ(found["limit"], "chain");
  EXPECT_NEAR(culprit_of(found)["critical"], 0.6, 0.01);
  EXPECT_NEAR(found["lifted_cycles"], 46'000, 1000);
}

TEST_F(Annotate, APartOfALongRunHoldsWholeRepetitions) {
  // The loop starts where the body does, and the run has 330,000 instructions.
  const nlohmann::json found =
      annotated({file("many.s",
                      "//@ unroll 10\n//@ iterations 1500\n1: add x0, x0, 1\nand x1, x0, 3\nmul "
                      "x2, x2, x2\nnop\ncbnz x1, 1b\nnop\nnop\n")})["annotation"];
  EXPECT_THAT(column(found["instructions"], "runs"), ElementsAre(4, 4, 4, 4, 4, 1, 1));
  EXPECT_EQ(culprit_of(found)["text"], "mul x2, x2, x2");
}

TEST_F(Annotate, ItFollowsTheModelAndNotTheNoise) {
  file("slow.model", "core name=slow base=firestorm\nmultiply latency=9\n");
  const nlohmann::json found = annotated(
      {"--asm", "mul x0, x0, x1", "--model", "slow.model", "--noise", "30"})["annotation"];
  EXPECT_EQ(found["model"], "slow.model");
  EXPECT_NEAR(found["predicted_cycles"], 9, 0.001);
  EXPECT_TRUE(found["instructions"][0]["line"].is_null());
}

TEST_F(Annotate, ItIsRecordedForAnalyzeAndTheAtlasAndChangesNoCount) {
  const std::vector<std::string> plain = {
      "measure", file("a.s", "mul x0, x0, x1 // <b>\n"), "--backend", "sim", "-e", "cycles"};
  const auto with = [&](std::vector<std::string> more) {
    more.insert(more.begin(), plain.begin(), plain.end());
    return text_of(more);
  };
  const std::string counts = with({});
  const std::string shown = with({"--annotate", "-o", "a.jsonl"});
  EXPECT_THAT(shown, StartsWith(counts));
  EXPECT_THAT(shown, HasSubstr("'mul x0, x0, x1' at a.s:1 has 100% of the critical path"));
  EXPECT_EQ(text_of({"analyze", "a.jsonl"}), shown);
  EXPECT_THAT(text_of({"analyze", "a.jsonl", "--csv"}),
              HasSubstr(",chain,,body,0,\"mul x0, x0, x1\",a.s,1,0,1,1,i2-3,3,1,0,0,0,0\n"));
  text_of({"report", "a.jsonl", "-o", "a.html"});
  EXPECT_THAT(scratch_.read("a.html"), HasSubstr("Limited by a chain of dependent instructions"));
}

class StoredAnnotation : public Annotate {
 protected:
  // A recording of hardware that took 100 cycles a repetition.
  CliResult analyze(double predicted, const std::string& loop = "0") const {
    file(
        "stored.jsonl",
        fmt::format(
            R"({{"m1pmu_recording":3,"backend":"native","chip":"m1","core":"firestorm"}}
{{"kind":"single","name":"f","events":["cycles"],"measurements":[{{"name":"f","counts":{{"cycles":"100*3"}}}}],)"
            R"("annotation":{{"model":"firestorm","cycles":{},"loops":[{{"turns":1}}],"lifts":[{{"limits":["chain"],"cycles":9}}],)"
            R"("instructions":[{{"text":"mul\u001b x0","symbol":"f","loop":{},"runs":1,"critical":1}}]}}}}
)",
            predicted, loop));
    return run_cli({"analyze", scratch_.path("stored.jsonl")});
  }
};

TEST_F(StoredAnnotation, TheLimitIsWithheldWhereHardwareDiffersByOver15Percent) {
  for (const double predicted : {85.0, 115.0}) {
    EXPECT_THAT(analyze(predicted).out, HasSubstr("Measured: 100.0 cycles"));
    EXPECT_THAT(analyze(predicted).out, HasSubstr("Limited by a chain"));
  }
  for (const double predicted : {84.9, 115.1}) {
    const std::string text = analyze(predicted).out;
    EXPECT_THAT(text, HasSubstr("The model does not explain this code"));
    EXPECT_THAT(text, Not(HasSubstr("chain of dependent")));
    EXPECT_THAT(text, HasSubstr("mul\\x1b x0"));
  }
}

TEST_F(StoredAnnotation, ANumberOfNoLoopIsRefused) {
  EXPECT_THAT(analyze(100, "1").err, HasSubstr("\"loop\" should be a loop's number"));
}

}  // namespace
}  // namespace m1pmu
