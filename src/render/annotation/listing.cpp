#include "render/annotation/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "analysis/annotation/diagnosis.h"
#include "base/text.h"
#include "render/format/table.h"

namespace m1pmu {
namespace {

constexpr std::size_t kLongestWholeListing = 100;
constexpr double kSmallestShownShare = 0.01;

// Whole numbers have no decimals.
std::string amount_text(double amount) {
  const bool is_whole = amount == std::round(amount);
  return is_whole ? fmt::format("{:.0f}", amount) : format_rate(amount);
}

std::string events_text(const AnnotatedInstruction& instruction) {
  // The one mispredict at the end of a run is of no interest.
  constexpr double kRarest = 0.005;
  std::vector<std::string> parts;
  for (const auto& [count, words] : {std::pair(instruction.mispredicts(), "mispredicts"),
                                     {instruction.l1d_misses(), "L1D misses"},
                                     {instruction.tlb_misses(), "TLB misses"},
                                     {instruction.l1i_misses(), "L1I misses"},
                                     {instruction.order_violations(), "order violations"}}) {
    if (count >= kRarest) parts.push_back(fmt::format("{} {}", format_rate(count), words));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string line_column(const AnnotatedInstruction& instruction, const std::string& own_file) {
  if (!instruction.line) return {};
  if (instruction.file == own_file) return std::to_string(*instruction.line);
  return fmt::format("{}:{}", std::filesystem::path(instruction.file).filename().string(),
                     *instruction.line);
}

// Consecutive instructions that are in the same symbol and the same loop.
struct ListedPart {
  std::span<const AnnotatedInstruction> code;
  double share = 0;
};

std::vector<ListedPart> parts_of(std::span<const AnnotatedInstruction> code) {
  std::vector<ListedPart> parts;
  for (const AnnotatedInstruction& each : code) {
    if (parts.empty() || parts.back().code[0].loop != each.loop ||
        parts.back().code[0].symbol != each.symbol)
      parts.push_back({{&each, 0}});
    parts.back().code = {parts.back().code.data(), &each + 1};
    parts.back().share += each.critical;
  }
  return parts;
}

class Headings {
 public:
  explicit Headings(const Annotation& annotation)
      : annotation_(annotation), shares_(loop_shares(annotation)) {}

  std::string next(const AnnotatedInstruction& first) {
    const bool same_symbol = std::exchange(symbol_, first.symbol) == first.symbol;
    const std::string text = same_symbol ? "" : fmt::format("  {}:\n", printable(first.symbol));
    if (!first.loop) return same_symbol ? "  outside loops:\n" : text;
    const std::size_t index = *first.loop;
    const AnnotatedLoop& loop = annotation_.loops[index];
    if (!begun_.insert(index).second)
      return fmt::format("{}  loop {}, continued:\n", text, index + 1);
    return fmt::format("{}  loop {}{}: {} turn{} a repetition, {} of the critical path\n", text,
                       index + 1, loop.parent ? fmt::format(" in loop {}", *loop.parent + 1) : "",
                       amount_text(loop.turns), loop.turns == 1 ? "" : "s",
                       share_text(shares_[index]));
  }

 private:
  const Annotation& annotation_;
  std::vector<double> shares_;
  std::set<std::size_t> begun_;
  std::optional<std::string> symbol_;
};

}  // namespace

std::string share_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 1 : 0);
}

std::string listing_text(const Annotation& annotation) {
  const bool is_whole = annotation.instructions.size() <= kLongestWholeListing;
  Table table({{"at", Align::Right},
               {"line", Align::Right},
               {"runs", Align::Right},
               {"uops", Align::Right},
               {"pipes"},
               {"latency", Align::Right},
               {"critical", Align::Right},
               {"instruction"},
               {""}});
  Headings headings(annotation);
  std::map<std::size_t, std::string> before_row;
  std::size_t rows = 0;
  std::size_t left_out = 0;
  for (const ListedPart& part : parts_of(annotation.instructions)) {
    if (!is_whole && part.share < kSmallestShownShare) {
      left_out += part.code.size();
      continue;
    }
    before_row[++rows] = headings.next(part.code[0]);
    rows += part.code.size() - 1;
    for (const AnnotatedInstruction& each : part.code) {
      table.add({fmt::format("+{:#x}", each.offset), line_column(each, annotation.file),
                 amount_text(each.runs), std::to_string(each.uops), each.pipes,
                 each.latency ? amount_text(*each.latency) : "-",
                 each.critical < 0.0005 ? "" : share_text(each.critical), each.text,
                 events_text(each)});
    }
  }
  std::string text;
  const std::string lines = table.text(4);
  for (std::size_t row = 0; const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) text += fmt::format("{}{}\n", before_row[row++], line);
  }
  if (left_out == 0) return text;
  return text +
         fmt::format(
             "  Parts with under {} of the critical path are left out: {}. --json has them.\n",
             share_text(kSmallestShownShare), count_of(left_out, "instruction"));
}

std::string source_lines_text(const Annotation& annotation, const Entry& entry) {
  constexpr std::size_t kLongestLine = 160;
  if (entry.ran.compiler.empty()) return {};
  std::map<int, double> shares;
  for (const AnnotatedInstruction& each : annotation.instructions) {
    if (each.line && each.file == annotation.file) shares[*each.line] += each.critical;
  }
  const std::vector<std::string_view> source = split(entry.text, '\n');
  Table table({{"line", Align::Right}, {"critical", Align::Right}, {"source"}});
  for (const auto& [line, share] : shares) {
    if (share < kSmallestShownShare || line < 1 || line > std::ssize(source)) continue;
    const std::string text = fmt::to_string(fmt::join(split_words(source[line - 1]), " "));
    table.add({std::to_string(line), share_text(share),
               text.size() > kLongestLine ? text.substr(0, text.rfind(' ', kLongestLine)) + " ..."
                                          : text});
  }
  return table.empty() ? "" : table.text(4);
}

}  // namespace m1pmu
