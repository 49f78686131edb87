#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
// Splits at runs of white space.
std::vector<std::string_view> split_words(std::string_view text);

// These fail unless the whole text is the number. Integers are decimal, or hex after "0x".
std::optional<std::uint64_t> parse_unsigned(std::string_view text);
std::optional<std::uint64_t> parse_hex(std::string_view text);  // "0x" is optional
std::optional<double> parse_real(std::string_view text);        // finite only

// Valid UTF-8 with control characters spelt out as \xNN, so that it is inert on a terminal.
std::string printable(std::string_view text);
// The same, keeping line breaks and tabs.
std::string printable_lines(std::string_view text);
// For messages: printable, cut short if long, and in quotes.
std::string quote(std::string_view text);
// One word of a POSIX shell command.
std::string shell_quote(std::string_view text);

// Up to three candidates that `text` may be a typo of, nearest first. Case is ignored.
std::vector<std::string> nearest(std::string_view text, const std::vector<std::string>& candidates);
// " Did you mean a or b?", or nothing.
std::string did_you_mean(std::string_view text, const std::vector<std::string>& candidates);

// "128 KiB"
std::string format_bytes(double bytes);
// "1 run", "2 runs"
std::string count_of(std::uint64_t count, std::string_view noun);
// "a, b and 3 more"
std::string first_few(const std::vector<std::string>& items, std::size_t most = 3);
// Appends the sentences of `more` that the list lacks. Two sentences that differ only in their
// numbers count as the same.
void add_new(std::vector<std::string>& sentences, const std::vector<std::string>& more);
// "a", "a and b", "a, b and c"; a long list is cut short.
std::string join_names(std::vector<std::string> names);
// "line 3", "lines 3 and 8", "lines 3, 5 and 8"; a long list is cut short.
std::string name_lines(const std::vector<int>& lines);

}  // namespace m1pmu
