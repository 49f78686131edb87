#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "base/code_point.h"

namespace m1pmu {
namespace {

constexpr std::string_view kBlanks = " \t\r\n\f\v";

std::string shift_letters(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (char& c : shifted) {
    if (c >= from && c <= from + ('z' - 'a')) c = static_cast<char>(c - from + to);
  }
  return shifted;
}

template <typename Number, typename Format>
std::optional<Number> parse_whole(std::string_view text, Format format) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value, format);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return value;
}

bool has_hex_prefix(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

// These make a terminal or a page show text in another order than it has.
bool is_direction_override(char32_t value) {
  return (value >= 0x202a && value <= 0x202e) || (value >= 0x2066 && value <= 0x2069);
}

std::string escape_controls(std::string_view text, std::string_view kept) {
  std::string safe;
  while (!text.empty()) {
    const std::optional<CodePoint> point = first_code_point(text);
    const std::string_view bytes = text.substr(0, point ? point->bytes : 1);
    const bool control = !point || point->value < 0x20 ||
                         (point->value >= 0x7f && point->value < 0xa0) ||
                         is_direction_override(point->value);
    if (control && kept.find(bytes[0]) == std::string_view::npos) {
      for (const char c : bytes) safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    } else {
      safe += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return safe;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string to_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string to_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(kBlanks)));
  }
  return words;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  return has_hex_prefix(text) ? parse_hex(text) : parse_whole<std::uint64_t>(text, 10);
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  return parse_whole<std::uint64_t>(text.substr(has_hex_prefix(text) ? 2 : 0), 16);
}

std::optional<double> parse_real(std::string_view text) {
  const std::optional<double> value = parse_whole<double>(text, std::chars_format::general);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string printable(std::string_view text) { return escape_controls(text, ""); }
std::string printable_lines(std::string_view text) { return escape_controls(text, "\n\t"); }

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  return fmt::format("'{}{}'", printable(text.substr(0, kLongest)),
                     text.size() > kLongest ? "..." : "");
}

std::string shell_quote(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(text);
  }
  return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

std::vector<std::string> nearest(std::string_view text,
                                 const std::vector<std::string>& candidates) {
  constexpr std::size_t kMostShown = 3;
  constexpr std::size_t kLongestName = 200;
  const std::string wanted = to_lower(text.substr(0, kLongestName));
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    const std::string name = to_lower(candidate);
    const std::size_t distance = edit_distance(wanted, name);
    const bool part_of_name = wanted.size() > 2 && name.find(wanted) != std::string::npos;
    if (part_of_name || distance <= std::max<std::size_t>(2, wanted.size() / 3)) {
      ranked.emplace_back(distance, candidate);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(kMostShown, ranked.size()); ++i) {
    names.push_back(ranked[i].second);
  }
  return names;
}

std::string did_you_mean(std::string_view text, const std::vector<std::string>& candidates) {
  const std::vector<std::string> names = nearest(text, candidates);
  if (names.empty()) return {};
  return printable(fmt::format(" Did you mean {}?", fmt::join(names, " or ")));
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; std::abs(bytes) >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  const std::string_view ending = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

std::string first_few(const std::vector<std::string>& items, std::size_t most) {
  const std::size_t shown = std::min(most, items.size());
  return fmt::format("{}{}", fmt::join(items.data(), items.data() + shown, ", "),
                     shown < items.size() ? fmt::format(" and {} more", items.size() - shown) : "");
}

void add_new(std::vector<std::string>& sentences, const std::vector<std::string>& more) {
  const auto without_numbers = [](std::string text) {
    std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || c == '.'; });
    return text;
  };
  for (const std::string& sentence : more) {
    if (std::ranges::count(sentences, without_numbers(sentence), without_numbers) == 0)
      sentences.push_back(sentence);
  }
}

std::string join_names(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 16;
  if (names.size() > kMostNamed + 1) {
    names[kMostNamed] = fmt::format("{} more", names.size() - kMostNamed);
    names.resize(kMostNamed + 1);
  }
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string name_lines(const std::vector<int>& lines) {
  const std::set<int> distinct(lines.begin(), lines.end());
  std::vector<std::string> numbers;
  numbers.reserve(distinct.size());
  for (const int line : distinct) numbers.push_back(std::to_string(line));
  return fmt::format("{} {}", distinct.size() == 1 ? "line" : "lines", join_names(numbers));
}

}  // namespace m1pmu
