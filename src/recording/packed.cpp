#include "recording/packed.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

namespace m1pmu {
namespace {

// The largest number after a '*'. It bounds the memory that a few bytes of a file can ask for.
constexpr std::size_t kLongestRun = 16;

template <typename Number>
bool take_number(std::string_view& text, Number& value, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  text.remove_prefix(end - text.data());
  return error == std::errc{};
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_separator(std::string_view& text) { return text.empty() || take_prefix(text, " "); }

void append_number(std::string& text, std::uint64_t value) {
  const fmt::format_int digits(value);
  text.append(digits.data(), digits.size());
}

}  // namespace

std::string pack_samples(const Samples& samples) {
  std::string text;
  for (std::size_t at = 0; at < samples.size();) {
    std::size_t run = 1;
    while (run < kLongestRun && at + run < samples.size() && samples[at + run] == samples[at]) {
      ++run;
    }
    if (at > 0) text += ' ';
    append_number(text, samples[at]);
    if (run > 1) append_number(text += '*', run);
    at += run;
  }
  return text;
}

std::optional<Samples> unpack_samples(std::string_view text) {
  // Parse into a reused buffer and copy that at the end, so that each list is allocated only once
  // and at its exact size. A large import has a million of them.
  thread_local Samples scratch;
  scratch.clear();
  while (!text.empty()) {
    std::uint64_t value = 0;
    std::size_t run = 1;
    if (!take_number(text, value)) return std::nullopt;
    if (take_prefix(text, "*") && !take_number(text, run)) return std::nullopt;
    if (run == 0 || run > kLongestRun || !take_separator(text)) return std::nullopt;
    while (run-- > 0) scratch.push_back(value);
  }
  return scratch;
}

std::string pack_series(const Series& series) {
  std::string text = to_string(series.event);
  if (series.counter) append_number(text += '@', *series.counter);
  return text + ' ' + pack_samples(series.samples);
}

std::optional<Series> unpack_series(std::string_view text) {
  Series series;
  if (!take_prefix(text, "0x") || !take_number(text, series.event.value, 16)) return std::nullopt;
  if (take_prefix(text, "@")) {
    Counter counter = 0;
    if (!take_number(text, counter) || counter < 0 || counter >= kCounterCount) return std::nullopt;
    series.counter = counter;
  }
  if (!take_separator(text)) return std::nullopt;
  std::optional<Samples> samples = unpack_samples(text);
  if (!samples) return std::nullopt;
  series.samples = std::move(*samples);
  return series;
}

std::string pack_code(const std::vector<std::uint32_t>& code) {
  return fmt::format("{:08x}", fmt::join(code, " "));
}

std::optional<std::vector<std::uint32_t>> unpack_code(std::string_view text) {
  std::vector<std::uint32_t> code;
  while (!text.empty()) {
    if (!take_number(text, code.emplace_back(), 16) || !take_separator(text)) return std::nullopt;
  }
  return code;
}

}  // namespace m1pmu
