#include "render/instructions/figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>

namespace m1pmu {
namespace {

// The keys put the figures in order.
template <typename Key>
std::string figure_list(const std::map<Key, std::string>& figures) {
  if (figures.empty()) return "-";
  if (figures.size() == 1) return figures.begin()->second;
  std::string text;
  for (const auto& [key, figure] : figures) text += (text.empty() ? "[" : ";") + figure;
  return text + "]";
}

}  // namespace

std::string format_figure(std::optional<double> figure) {
  return figure ? fmt::format("{:g}", *figure) : "-";
}

std::string format_latency(const Latency& latency) {
  return (latency.at_most ? "<=" : "") + format_figure(latency.cycles);
}

std::string format_latencies(const InstructionRow& row) {
  std::map<std::pair<double, bool>, std::string> figures;
  for (const Latency& one : row.latencies) figures[{one.cycles, one.at_most}] = format_latency(one);
  return figure_list(figures);
}

std::string latency_path(const InstructionRow& row, const Latency& latency) {
  const auto has_same_names = [&](const Latency& other) {
    return other.names.input == latency.names.input && other.names.output == latency.names.output &&
           other.operands != latency.operands;
  };
  std::vector<std::string> notes;
  if (!latency.note.empty()) notes.push_back(latency.note);
  if (std::ranges::any_of(row.latencies, has_same_names)) {
    notes.push_back("operands " + latency.operands);
  }
  const std::string path = fmt::format("{}->{}", latency.names.input, latency.names.output);
  return notes.empty() ? path : fmt::format("{} ({})", path, fmt::join(notes, ", "));
}

std::string test_heading(const InstructionRow& row, const Measurement& test) {
  if (!test.purpose || test.purpose->role != TestRole::Latency) return test.title;
  const TestPurpose& purpose = *test.purpose;
  const Latency timed{
      .note = purpose.note(),
      .operands = fmt::format("{}->{}", purpose.input.operand, purpose.output.operand),
      .names = path_names(row, purpose)};
  return fmt::format("latency {}{}", latency_path(row, timed),
                     purpose.round_trip ? ", a round trip" : "");
}

std::string format_each_latency(const InstructionRow& row) {
  std::vector<std::string> texts;
  texts.reserve(row.latencies.size());
  for (const Latency& one : row.latencies) {
    texts.push_back(fmt::format("{}: {}", latency_path(row, one), format_latency(one)));
  }
  return fmt::format("{}", fmt::join(texts, "; "));
}

std::string format_throughputs(const InstructionRow& row) {
  std::map<double, std::string> figures;
  if (row.throughput) figures[row.throughput->cycles] = format_figure(row.throughput->cycles);
  for (const Throughput& one : row.other_throughputs) {
    figures[one.cycles] = format_figure(one.cycles);
  }
  return figure_list(figures);
}

std::vector<std::string> pipe_names(PipeSet pipes) {
  std::vector<std::string> names;
  for (; pipes != 0; pipes &= pipes - 1) {
    names.push_back(fmt::format("u{}", std::countr_zero(pipes) + 1));
  }
  return names;
}

std::string format_pipe_set(PipeSet pipes) {
  std::vector<std::string> runs;
  for (std::uint64_t rest = pipes; rest != 0;) {
    const int first = std::countr_zero(rest);
    const int end = first + std::countr_one(rest >> first);
    runs.push_back(end == first + 1 ? std::to_string(end) : fmt::format("{}-{}", first + 1, end));
    rest = rest >> end << end;
  }
  return fmt::format("u{}", fmt::join(runs, "/"));
}

std::string format_pipes(const std::optional<PipeUsage>& pipes) {
  if (!pipes) return "-";
  std::vector<std::string> uses;
  uses.reserve(pipes->uses.size());
  for (const PipeUse& use : pipes->uses) {
    uses.push_back(fmt::format("{}{}{}", use.cycles == 1 ? "" : fmt::format("{}*", use.cycles),
                               format_pipe_set(use.pipes), use.settled ? "" : "?"));
  }
  const bool marked = std::any_of(pipes->uses.begin(), pipes->uses.end(),
                                  [](const PipeUse& use) { return !use.settled; });
  if (!pipes->doubt.empty() && !marked) uses.emplace_back("?");
  return uses.empty() ? "none" : fmt::format("{}", fmt::join(uses, ", "));
}

}  // namespace m1pmu
