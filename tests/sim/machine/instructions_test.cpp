#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>

#include "base/file.h"
#include "base/limits.h"
#include "loaded_snippet.h"
#include "support/files.h"

namespace m1pmu {
namespace {

// The run is long enough for the harness's cycles not to matter.
double cycles_on_sim(const std::string& body, const BackendOptions& options = {}) {
  return LoadedSnippet("//@ iterations 100\n//@ real\n" + body, options).rate("core_active_cycle");
}

TEST(SimInstructions, AnAddOfD24TakesThreeCycles) {
  EXPECT_NEAR(cycles_on_sim("fadd d0, d0, d24"), 3, 0.02);
}

// A register's number can make a word look like one of another group. There is a form here for each
// group of SIMD and floating-point encodings.
TEST(SimInstructions, EveryGroupOfFormsRunsWithEveryRegister) {
  std::vector<std::string> forms = {"fmov x{0}, d{1}",
                                    "fmov d{0}, x{1}",
                                    "scvtf h{0}, w{1}, #3",
                                    "fcvtzs x{0}, d{1}, #7",
                                    "dup v{0}.8h, w{1}",
                                    "umov w{0}, v{1}.h[7]",
                                    "fcvt h{0}, d{1}",
                                    "addv h{0}, v{1}.8h",
                                    "fmaxv h{0}, v{1}.8h",
                                    "faddp h{0}, v{1}.2h",
                                    "ushr v{0}.2d, v{1}.2d, #8",
                                    "sqshrn h{0}, s{1}, #8",
                                    "aese v{0}.16b, v{1}.16b",
                                    "sha256h q{0}, q{1}, v{2}.4s",
                                    "sha512h q{0}, q{1}, v{2}.2d",
                                    "eor3 v{0}.16b, v{1}.16b, v{2}.16b, v{2}.16b",
                                    "tbl v{0}.16b, {{v{1}.16b}}, v{2}.16b",
                                    "ext v{0}.16b, v{1}.16b, v{2}.16b, #5",
                                    "zip1 v{0}.8h, v{1}.8h, v{2}.8h",
                                    "smlal v{0}.4s, v{1}.4h, v{2}.4h",
                                    "sdot v{0}.4s, v{1}.16b, v{2}.16b",
                                    "sqadd h{0}, h{1}, h{2}",
                                    "fmla v{0}.2d, v{1}.2d, v{2}.d[1]",
                                    "fcmla v{0}.8h, v{1}.8h, v{2}.8h, #90"};
  for (const std::string size : {"h", "s", "d"}) {
    const std::string two = fmt::format(" {0}{{0}}, {0}{{1}}", size);
    const std::string three = fmt::format("{}, {}{{2}}", two, size);
    for (const char* name : {"fadd", "fsub", "fmul", "fnmul", "fdiv", "fmax", "fmin", "fmaxnm",
                             "fminnm", "fabd", "fmulx", "fcmeq"}) {
      forms.push_back(name + three);
    }
    for (const char* name : {"fsqrt", "fneg", "frinta", "frecpe", "frecpx", "scvtf", "fcmp"}) {
      forms.push_back(name + two);
    }
    forms.push_back("fcsel" + three + ", ne");
    forms.push_back("fccmp" + two + ", #0, hi");
    forms.push_back(fmt::format("fmadd{}, {}{{2}}", three, size));
  }
  for (const std::string lanes : {"4h", "8h", "4s", "2d"}) {
    forms.push_back(fmt::format("fadd v{{0}}.{0}, v{{1}}.{0}, v{{2}}.{0}", lanes));
    forms.push_back(fmt::format("fsqrt v{{0}}.{0}, v{{1}}.{0}", lanes));
    forms.push_back(fmt::format("add v{{0}}.{0}, v{{1}}.{0}, v{{2}}.{0}", lanes));
  }

  std::string text = "//@ unroll 1\n//@ iterations 1\n//@ real\n";
  double instructions = 0;
  for (const std::string& form : forms) {
    // There is no x31, and the harness needs one integer register for its loop.
    const bool integer =
        form.find("x{") != std::string::npos || form.find("w{") != std::string::npos;
    for (int number = 0; number < (integer ? 30 : 32); ++number) {
      for (const auto& [d, n, m] : {std::array{number, 1, 2}, {0, number, 2}, {0, 1, number}}) {
        text += fmt::format(fmt::runtime(form), d, n, m) + "\n";
        ++instructions;
      }
    }
  }
  EXPECT_EQ(LoadedSnippet(text).rate("inst_all"), instructions);
}

TEST(SimPrediction, AChainThroughOneAddressIsNoChainOnLaterPerformanceCores) {
  const std::string chain = "ldr x0, [x28, x0]";
  EXPECT_NEAR(cycles_on_sim(chain), 4, 0.05);
  for (const char* chip : {"m2", "m3", "m4"}) {
    EXPECT_LT(cycles_on_sim(chain, {.chip = chip}), 0.5) << chip;
    EXPECT_NEAR(cycles_on_sim(chain, {.chip = chip, .core = CoreType::Efficiency}), 4, 0.05);
  }
}

TEST(SimPrediction, AChainThroughOneValueIsNoChainFromM3On) {
  const std::string chain = "add x1, x1, #8\nand x1, x1, #1016\nadd x2, x1, x0\nldr x0, [x28, x2]";
  EXPECT_NEAR(cycles_on_sim(chain, {.chip = "m2"}), 5, 0.05);
  EXPECT_NEAR(cycles_on_sim(chain, {.chip = "m3"}), 2, 0.05);
  EXPECT_NEAR(cycles_on_sim(chain, {.chip = "m4"}), 2, 0.05);
}

TEST(SimPrediction, TheBuiltInChainsAreNotPredicted) {
  const BackendOptions m4{.chip = "m4"};
  const auto text_of = [](const std::string& name) {
    return read_text(source_folder() / "snippets" / name, kMiB);
  };
  LoadedSnippet control(text_of("controls/control-load.s"), m4);
  EXPECT_GT(control.rate("core_active_cycle"), 3.9);
  EXPECT_LT(control.rate("core_active_cycle", Variant::Fake), 1.5);
  EXPECT_GT(LoadedSnippet(text_of("tlbs/dtlb-miss.s"), m4).rate("core_active_cycle", Variant::Fake),
            3.9);
}

}  // namespace
}  // namespace m1pmu
