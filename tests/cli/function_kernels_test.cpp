#include <gmock/gmock.h>

#include <cstdlib>

#include "base/text.h"
#include "support/cli.h"
#include "support/compilers.h"

namespace m1pmu {
namespace {

// The compiler's index in test_compilers(), and the level.
class FunctionKernels : public testing::TestWithParam<std::tuple<int, std::string>> {
 protected:
  void SetUp() override { std::tie(compiler_, level_) = GetParam(); }

  // The function must run from each kind of file with no warning but about memcpy and the like.
  void expect_equal_counts(const std::string& name, const std::vector<std::string>& calls) {
    const std::string short_runs = "//@ unroll 2\n//@ iterations 1\n";
    const std::vector<std::string> command = test_compilers().at(compiler_);
    const std::string source =
        scratch_.write(name, short_runs + read_text(kernel_file(name), kMiB));
    compile_to(command, source, level_, scratch_.path("output.s"));
    const std::string assembly = scratch_.write("kernel.s", short_runs + scratch_.read("output.s"));
    const std::string object = compile_to(command, source, level_, scratch_.path("kernel.o"));
    for (const std::string& call : calls) {
      SCOPED_TRACE(call);
      const std::vector<double> counts = count(
          call, {"measure", source, "--memory", "64KiB", "--cc", command[0], "--cflags", level_});
      EXPECT_GE(counts.at(0), 4);
      EXPECT_EQ(count(call, {"measure", assembly, "--memory", "64KiB"}), counts);
      // An object holds no directives, and a scan has far shorter runs than `measure` has.
      EXPECT_EQ(count(call, {"scan", object, "--memory", "BYTES", "--param",
                             "BYTES=64KiB:128KiB:64KiB", "--no-refine"}),
                counts);
    }
  }

  // Instructions, loads and stores, and branches.
  static std::vector<double> count(const std::string& call, std::vector<std::string> arguments) {
    const std::vector<std::string_view> words = split_words(call);
    arguments.insert(arguments.end(),
                     {"--backend", "sim", "--json", "--samples", "1", "-e",
                      "instructions,inst_ldst,inst_branch", "--function", std::string(words[0])});
    if (words.size() > 1) arguments.insert(arguments.end(), {"--args", std::string(words[1])});
    const CliResult run = run_cli(arguments);
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_THAT(run.err, testing::Not(testing::HasSubstr("--args")));
    const nlohmann::json result = run.json().at("results").at(0);
    const nlohmann::json events =
        (result.contains("points") ? result["points"].at(0) : result).at("events");
    return {events.at(0).at("value").get<double>(), events.at(1).at("value").get<double>(),
            events.at(2).at("value").get<double>()};
  }

  int compiler_ = 0;
  std::string level_;
  Scratch scratch_;
};

// Each compiler and level takes other kernels, unless M1PMU_ALL_KERNELS asks for them all.
TEST_P(FunctionKernels, CountTheSameFromSourceAssemblyAndObject) {
  constexpr std::string_view kMark = "// call: ";
  constexpr int kShare = 32;
  const bool all = std::getenv("M1PMU_ALL_KERNELS") != nullptr;
  const int ours = 16 * compiler_ + (level_ == "-O3" ? 11 : 2) + compiler_;
  const std::string text = read_text(kernel_file("kernels.c"), kMiB);
  std::vector<std::string> calls;
  int kernels = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(kMark)) continue;
    if (kernels++ % kShare == ours || all) calls.emplace_back(line.substr(kMark.size()));
  }
  ASSERT_GE(kernels, 30);
  ASSERT_FALSE(calls.empty());
  expect_equal_counts("kernels.c", calls);
}

TEST_P(FunctionKernels, SmallFilesDoToo) {
  if (level_ == "-O2") {
    expect_equal_counts("tbl.c", {"f 4"});
  } else {
    expect_equal_counts("hot.c", {"sum mem,100", "saxpy mem,mem,2.0,100"});
  }
}

INSTANTIATE_TEST_SUITE_P(Compilers, FunctionKernels,
                         testing::Combine(testing::Values(0, 1), testing::Values("-O2", "-O3")));

}  // namespace
}  // namespace m1pmu
