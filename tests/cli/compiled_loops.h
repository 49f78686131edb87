// The inner loops of tests/kernels, cut out of compilers' assembly.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "support/compilers.h"

namespace m1pmu {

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

  std::string text() const {
    std::string all;
    for (const CompiledLine& line : lines) all += line.text + '\n';
    return all;
  }
};

// From each label to the last branch back to it, if that holds no other loop, call or return.
inline std::vector<CutLoop> cut_inner_loops(const std::string& assembly) {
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
inline std::set<TurnCounts> possible_counts(const CompiledLoop& loop) {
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

// Each different loop that GCC, Clang and Clang for macOS give at these levels of optimisation.
inline std::vector<CutLoop> compiled_loops(const std::vector<std::string>& levels) {
  std::vector<std::vector<std::string>> compilers = test_compilers();
  compilers.push_back({"clang", "--target=arm64-apple-macos"});
  const Scratch scratch;
  std::vector<CutLoop> loops;
  std::set<std::string> texts;
  for (const std::vector<std::string>& compiler : compilers) {
    for (const std::string& level : levels) {
      for (const std::string file : {"kernels.c", "addressing.c"}) {
        compile_to(compiler, kernel_file(file), level, scratch.path("all.s"));
        for (const CutLoop& loop : cut_inner_loops(scratch.read("all.s"))) {
          if (possible_counts(loop.lines).empty() || !texts.insert(loop.text()).second) continue;
          loops.push_back(loop);
        }
      }
    }
  }
  return loops;
}

}  // namespace m1pmu
