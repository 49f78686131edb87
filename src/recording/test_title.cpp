#include "recording/test_title.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace m1pmu {
namespace {

using TitleWords = std::vector<std::string_view>;

// 0 if the word is no number that a test could have.
unsigned number_in_title(std::string_view word) {
  constexpr std::uint64_t kLargest = 1'000'000;
  const std::uint64_t number = parse_unsigned(word).value_or(0);
  return number <= kLargest ? static_cast<unsigned>(number) : 0;
}

// "pipes: 24 add" or "pipes: 4 mul with 30 add".
std::optional<TestPurpose> parse_mix_title(const TitleWords& words) {
  if (words.size() != 3 && words.size() != 6) return std::nullopt;
  Mix mix{.blocker = std::string(words.back()),
          .blocker_copies = number_in_title(words[words.size() - 2])};
  if (words.size() == 6) {
    if (words[2] != "form") mix.subject = words[2];
    mix.copies = number_in_title(words[1]);
    if (mix.copies == 0) return std::nullopt;
  }
  if (mix.blocker_copies == 0) return std::nullopt;
  return TestPurpose{.role = TestRole::Mix, .mix = mix};
}

// In a title, the operands' numbers have the output first, and their names have the input first.
void parse_path(std::string_view numbers, std::string_view title, TestPurpose& purpose) {
  const std::size_t arrow = numbers.find("->");
  purpose.output.operand = number_in_title(numbers.substr(0, arrow));
  purpose.input.operand = number_in_title(numbers.substr(arrow + 2));

  constexpr std::string_view kBetween = " to ";
  const std::size_t colon = title.find(':');
  const std::size_t between = title.find(kBetween, colon);
  if (between == std::string_view::npos) return;
  purpose.input.name = trim(title.substr(colon + 1, between - colon - 1));
  purpose.output.name = trim(title.substr(between + kBetween.size()));
}

}  // namespace

std::optional<TestPurpose> parse_test_title(std::string_view title) {
  if (title.starts_with("pipes:")) return parse_mix_title(split_words(title));
  const std::string head = to_lower(title.substr(0, title.find_first_of("(:")));
  const TitleWords words = split_words(head);
  if (words.empty()) return std::nullopt;
  const auto says = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  const auto notes = [&](std::string_view note) {
    return title.find("(" + std::string(note) + ")") != std::string_view::npos;
  };

  TestPurpose purpose{.operands_assumed = notes("operands assumed")};
  for (std::size_t i = 0; i < kValuesNames.size(); ++i) {
    if (notes(kValuesNames[i])) purpose.values = static_cast<Values>(i);
  }
  if (words[0] == "uops") {
    purpose.role = says("helpers") ? TestRole::HelperUops : TestRole::Uops;
  } else if (words[0] == "helper") {
    purpose.role = TestRole::HelperLatency;
  } else if (words[0] == "latency" && words.size() > 1 && words[1].find("->") != words[1].npos) {
    purpose.role = TestRole::Latency;
    parse_path(words[1], title, purpose);
    // A chain penalty also counts as a round trip. There a load's result returns to its address
    // through the ALU, and passing a value between two units may take longer than the helper's own
    // latency.
    purpose.round_trip = says("roundtrip") || notes("with chain penalty");
  } else if (words[0] != "throughput") {
    return std::nullopt;
  }
  return purpose;
}

}  // namespace m1pmu
