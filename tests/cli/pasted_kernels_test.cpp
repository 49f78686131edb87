// Compilers' inner loops, cut out and pasted with no set-up. M1PMU_ALL_LOOPS=1 takes every loop at
// both levels of optimisation, and a usual run takes a share of those at -O3.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <set>

#include "base/text.h"
#include "support/cli.h"
#include "support/compilers.h"

namespace m1pmu {
namespace {

using TurnCounts = std::pair<int, int>;  // instructions and loads

// Read from the text alone, so that it shares nothing with what it checks.
struct CompiledLine {
  explicit CompiledLine(std::string_view line) : text(line) {
    const std::vector<std::string_view> words =
        split_words(line.substr(0, std::min(line.find("//"), line.find(';'))));
    if (words.empty()) return;
    if (words[0].ends_with(':')) {
      label = words[0].substr(0, words[0].size() - 1);
    } else if (!words[0].starts_with('.') && !words[0].starts_with('#')) {
      mnemonic = words[0];
      const bool names_block = words.back().starts_with(".L") || words.back().starts_with("LBB");
      if (names_block && !mnemonic.starts_with("ad") && !loads()) target = words.back();
    }
  }
  bool loads() const { return mnemonic.starts_with("ld"); }

  std::string text;
  std::string label;
  std::string mnemonic;
  std::string target;
};

using CompiledLoop = std::vector<CompiledLine>;

struct CutLoop {
  CompiledLoop lines;
  std::string before;  // the lines since the function's start, or since the loop before
};

// From each label to the last branch back to it, if that holds no other loop, call or return.
std::vector<CutLoop> cut_inner_loops(const std::string& assembly) {
  CompiledLoop lines;
  std::map<std::string, std::size_t> labels;
  std::map<std::size_t, std::size_t> spans;
  for (const std::string_view text : split(assembly, '\n')) {
    const CompiledLine& line = lines.emplace_back(text);
    if (!line.label.empty()) labels[line.label] = lines.size() - 1;
    if (labels.contains(line.target)) spans[labels.at(line.target)] = lines.size();
  }
  std::vector<CutLoop> loops;
  for (const auto& [begin, end] : spans) {
    bool inner = true;
    for (std::size_t at = begin; at < end; ++at) {
      const CompiledLine& line = lines[at];
      const std::size_t target = labels.contains(line.target) ? labels.at(line.target) : begin;
      inner = inner && line.mnemonic != "ret" && line.mnemonic != "bl" &&
              !(target > begin && target <= at);
    }
    if (!inner) continue;
    std::string before;
    for (std::size_t at = begin; at-- > 0;) {
      const CompiledLine& line = lines[at];
      const bool starts_function =
          !line.label.empty() && !line.label.starts_with(".L") && !line.label.starts_with('L');
      if (starts_function || (labels.contains(line.target) && labels.at(line.target) < at)) break;
      before.insert(0, line.text + '\n');
    }
    loops.push_back({{lines.begin() + begin, lines.begin() + end}, before});
  }
  return loops;
}

// One for each way through a turn, which for most loops is one.
std::set<TurnCounts> possible_counts(const CompiledLoop& loop) {
  std::set<TurnCounts> ended;
  std::set<TurnCounts> here = {{0, 0}};
  std::map<std::string, std::set<TurnCounts>> waiting;
  for (const CompiledLine& line : loop) {
    if (!line.label.empty()) here.merge(waiting[line.label]);
    if (line.mnemonic.empty()) continue;
    std::set<TurnCounts> next;
    for (const auto& [instructions, loads] : here) {
      next.emplace(instructions + 1, loads + (line.loads() ? 1 : 0));
    }
    if (!line.target.empty()) {
      (line.target == loop.front().label ? ended : waiting[line.target])
          .insert(next.begin(), next.end());
    }
    here = line.mnemonic == "b" ? std::set<TurnCounts>() : next;
  }
  return ended;
}

TurnCounts measured_counts(const nlohmann::json& result) {
  if (result.at("status") != "ok") return {-1, -1};
  const auto value = [&](int event) {
    return result.at("events").at(event).at("value").get<double>();
  };
  const auto whole = [](double count) {
    return std::abs(count - std::round(count)) < 0.02 ? static_cast<int>(std::lround(count)) : -1;
  };
  return {whole(value(0)), whole(value(1) + value(2))};
}

// Returns how many are right, and of how many.
std::pair<std::size_t, std::size_t> measure_pasted_loops(bool with_lines_before) {
  const bool all = std::getenv("M1PMU_ALL_LOOPS") != nullptr;
  constexpr std::size_t kUsualShare = 12;
  std::vector<std::vector<std::string>> compilers = test_compilers();
  compilers.push_back({"clang", "--target=arm64-apple-macos"});
  const Scratch scratch;
  std::map<std::string, std::set<TurnCounts>> wanted;
  std::set<std::string> texts;
  for (const std::vector<std::string>& compiler : compilers) {
    for (const std::string level : {"-O2", "-O3"}) {
      for (const std::string file : {"kernels.c", "addressing.c"}) {
        if (!all && level == "-O2") continue;
        compile_to(compiler, kernel_file(file), level, scratch.path("all.s"));
        for (const auto& [loop, before] : cut_inner_loops(scratch.read("all.s"))) {
          std::string text;
          for (const CompiledLine& line : loop) text += line.text + '\n';
          const std::set<TurnCounts> counts = possible_counts(loop);
          if (counts.empty() || !texts.insert(text).second) continue;
          if (!all && texts.size() % kUsualShare != 0) continue;
          if (with_lines_before) text.insert(0, before);
          const std::string name = fmt::format("loop{}", texts.size());
          scratch.write("loops/" + name + ".s", all ? text : text + "//@ iterations 5\n");
          wanted[name] = counts;
        }
      }
    }
  }
  EXPECT_GE(wanted.size(), 12);

  const CliResult run =
      run_cli({"measure", scratch.path("loops"), "--backend", "sim", "--samples", "1", "-q",
               "--json", "-e", "instructions,inst_int_ld,inst_simd_ld"},
              {.timeout = Seconds(1200)});
  const nlohmann::json results = run.json().at("results");
  std::size_t right = 0;
  std::string wrong;
  for (const nlohmann::json& result : results) {
    const std::string name = result.at("name");
    if (wanted.at(name).contains(measured_counts(result))) {
      ++right;
    } else {
      wrong += fmt::format("{}{}\n", scratch.read("loops/" + name + ".s"), result.dump());
    }
  }
  std::cout << wrong << right << " of " << wanted.size() << " loops are right\n";
  return {right, wanted.size()};
}

TEST(PastedKernels, AllButThoseWithAJumpTableGiveTheirInstructionsAndLoads) {
  const auto [right, all] = measure_pasted_loops(false);
  EXPECT_GE(right, all * 234 / 240);
}

TEST(PastedKernels, NearlyAsManyDoWithTheLinesThatComeBeforeThem) {
  const auto [right, all] = measure_pasted_loops(true);
  EXPECT_GE(right, all * 232 / 240);
}

}  // namespace
}  // namespace m1pmu
