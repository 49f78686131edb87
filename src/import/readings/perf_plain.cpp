// A count's line is:  [TIME] [SCOPE [CPUS]] COUNT [UNIT] EVENT [CGROUP] [# METRIC] [(+- N%)] [(N%)]
// The widths of the columns differ between perf's versions, so only their order is relied on.
#include "import/readings/perf_plain.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace m1pmu {
namespace {

using PlainWords = std::span<const std::string_view>;

constexpr auto kPerfUnits =
    std::to_array<std::string_view>({"msec", "ms", "usec", "us", "ns", "Joules", "MiB", "Bytes"});

// The text from the first word to the last, with the spaces that it had.
std::string_view text_of_words(PlainWords words) {
  return {words.front().begin(), words.back().end()};
}

bool starts_with_digit(std::string_view word) { return only_digits(word.substr(0, 1)); }

// Perf prints nine decimals and a point, whatever the locale.
bool is_interval_time(std::string_view word) {
  const std::size_t point = word.find('.');
  return point != std::string_view::npos && word.size() == point + 10 &&
         only_digits(word.substr(0, point)) && only_digits(word.substr(point + 1));
}

// Takes "( +- 0.5% )" and "(83.25%)" off the end. Before perf 4.1 the share was in square brackets.
std::string_view take_percentages(std::string_view text, ForeignCount& count) {
  while (text.ends_with(')') || text.ends_with(']')) {
    const std::size_t open = text.find_last_of("([");
    if (open == std::string_view::npos) break;
    std::string_view inside = trim(text.substr(open + 1, text.size() - open - 2));
    if (!inside.ends_with('%')) break;
    inside.remove_suffix(1);
    if (const std::optional<double> percentage = perf_number(trim(inside))) {
      count.share = std::min(*percentage / 100, 1.0);
    }
    text = trim(text.substr(0, open));
  }
  return text;
}

// Takes the time and the CPUs or the thread off the front. A program that does not end its lines
// may leave text before the time.
PlainWords take_time_and_scope(PlainWords words, PerfLine& line) {
  const auto time = std::find_if(words.begin(), words.end(), is_interval_time);
  if (time != words.end()) {
    line.time = perf_number(*time);
    words = {time + 1, words.end()};
  }
  if (!words.empty() && names_cpus(words[0])) {
    line.scope = words[0];
    const bool says_how_many = !words[0].starts_with("CPU") && words.size() > 2 &&
                               only_digits(words[1]) &&
                               (starts_with_digit(words[2]) || words[2] == "<not");
    return words.subspan(says_how_many ? 2 : 1);
  }
  // A thread's name may have spaces in it.
  const auto thread = std::find_if(words.begin(), words.end(), names_thread);
  if (thread == words.end() || starts_with_digit(words[0]) || words[0] == "<not") return words;
  line.scope = text_of_words({words.begin(), thread + 1});
  line.of_thread = true;
  return {thread + 1, words.end()};
}

bool read_plain_count(PlainWords words, PlainLine& plain) {
  PerfLine& line = plain.line;
  const bool counted = words[0] != "<not";
  // Some locales put spaces between the groups of digits.
  const std::size_t size =
      counted ? std::find_if_not(words.begin(), words.end(), starts_with_digit) - words.begin() : 2;
  if (size == 0 || size >= words.size()) return false;
  const std::string_view value = text_of_words(words.first(size));
  words = words.subspan(size);
  plain.in_columns = words[0].begin() - value.end() > 1 || *value.end() == '\t';
  plain.has_unit = words.size() > 1 && std::ranges::count(kPerfUnits, words[0]) > 0;
  if (plain.has_unit) words = words.subspan(1);
  if (words[0].starts_with('(')) return false;  // a row of --table

  if (counted) line.count.value = perf_count(value);
  // A count without a unit is a whole number. If it seems to have decimals, it was cut short or its
  // digits are grouped in an unknown way.
  const bool has_decimals = value.find_first_of(".,") != std::string_view::npos &&
                            line.count.value == perf_number(value) &&
                            value.find_first_of("eE") == std::string_view::npos;
  if (counted && (!line.count.value || (has_decimals && !plain.has_unit))) line.damaged = value;

  line.event = words[0];
  words = words.subspan(1);
  if (!words.empty() && words[0].starts_with('[') && words[0].ends_with(']')) {
    line.event = fmt::format("{}/{}/", words[0].substr(1, words[0].size() - 2), line.event);
    words = words.subspan(1);
  }
  if (words.empty() || words[0] == "(msec)") return true;
  line.scope += words[0];  // a cgroup
  return words.size() == 1 && !words[0].starts_with('(');
}

}  // namespace

PlainLine parse_plain_perf_line(std::string_view text) {
  PlainLine plain;
  if (text.size() > kLongestPerfLineBytes) return plain;
  // A spreadsheet puts the line in quotes, and may add empty cells.
  text = text.substr(0, text.find_last_not_of(" \t\",;") + 1);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\",;"), text.size()));

  text = take_percentages(text, plain.line.count);
  const std::vector<std::string_view> all = split_words(text.substr(0, text.find('#')));
  if (text.find(" seconds ") != std::string_view::npos && starts_with_digit(text)) {
    const bool elapsed = text.ends_with("time elapsed");
    plain.kind = elapsed ? PlainLine::Kind::Elapsed : PlainLine::Kind::Other;
    plain.seconds = perf_number(all[0]).value_or(0);
    return plain;
  }
  const PlainWords words = take_time_and_scope(all, plain.line);
  if (words.empty() || (words.size() == 1 && only_digits(words[0]) && !plain.line.scope.empty())) {
    plain.kind = PlainLine::Kind::Remark;
  } else if (read_plain_count(words, plain)) {
    plain.kind = PlainLine::Kind::Count;
  }
  return plain;
}

std::string command_of_title(std::string_view title) {
  title = trim(title.substr(title.find(kPerfTitle) + kPerfTitle.size()));
  // If there is no straight quote, as after a word processor has curled them, the title is kept
  // whole.
  const std::size_t close = title.rfind('\'');
  if (close == std::string_view::npos || close == 0) return std::string(title);
  return std::string(title.starts_with('\'') ? title.substr(1, close - 1)
                                             : title.substr(0, close + 1));
}

}  // namespace m1pmu
