#include "analysis/instructions/test_title.h"

#include <algorithm>

#include "base/text.h"

namespace m1pmu {
namespace {

// A load's result comes back to its address through the ALU, and a path between two units may be
// slower than one within a unit. So this too is a round trip.
constexpr std::string_view kChainPenalty = "with chain penalty";

std::string notes_in(std::string_view title) {
  std::string notes;
  for (const std::string_view piece : split(title, '(')) {
    const std::size_t close = piece.find(')');
    if (close == std::string_view::npos || piece.starts_with(kChainPenalty)) continue;
    // How the copies are kept apart says nothing of the instruction.
    if (piece.substr(0, close).find("renewed") != std::string_view::npos) continue;
    if (!notes.empty()) notes += ", ";
    notes += piece.substr(0, close);
  }
  return notes;
}

}  // namespace

TestTitle parse_test_title(std::string_view title) {
  TestTitle parsed{.note = notes_in(title)};
  const std::string head = to_lower(title.substr(0, title.find_first_of("(:")));
  const std::vector<std::string_view> words = split_words(head);
  const auto says = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (words.empty()) return parsed;
  if (words[0] == "uops") parsed.role = says("helpers") ? TestRole::UopsOfHelpers : TestRole::Uops;
  if (words[0] == "throughput") parsed.role = TestRole::Throughput;
  if (words[0] != "latency" || words.size() < 2) return parsed;

  const std::size_t arrow = words[1].find("->");
  if (arrow == std::string_view::npos) return parsed;
  parsed.role = TestRole::Latency;
  parsed.to = words[1].substr(0, arrow);
  parsed.from = words[1].substr(arrow + 2);
  parsed.operands = parsed.from + "->" + parsed.to;
  parsed.round_trip = says("roundtrip") || title.find(kChainPenalty) != std::string_view::npos;

  constexpr std::string_view kBetween = " to ";
  const std::size_t colon = title.find(':');
  const std::size_t between = title.find(kBetween, colon);
  if (between != std::string_view::npos) {
    parsed.from = trim(title.substr(colon + 1, between - colon - 1));
    parsed.to = trim(title.substr(between + kBetween.size()));
  }
  return parsed;
}

}  // namespace m1pmu
