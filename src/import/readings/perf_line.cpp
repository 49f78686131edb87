// The formats are those of perf-stat(1), under "CSV FORMAT" and "JSON FORMAT". Neither is strictly
// CSV or JSON: -x quotes nothing, and both print numbers with the locale's decimal comma.
#include "import/readings/perf_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <span>

#include "base/text.h"
#include "import/cell_number.h"
#include "import/csv_record.h"

namespace m1pmu {
namespace {

using PerfFields = std::span<const std::string>;

bool is_perf_value(std::string_view field) {
  return to_lower(field).starts_with("<not ") || perf_count(field);
}

// What follows the event: a cgroup with -G, a variance with -r, the run time and its percentage.
bool read_perf_times(PerfFields fields, PerfLine& line) {
  if (!fields.empty() && !fields[0].ends_with('%') && !perf_count(fields[0])) {
    line.scope += fields[0];
    fields = fields.subspan(1);
  }
  // A decimal comma splits the variance into two fields.
  for (std::size_t i = 0; i < 2 && i + 2 < fields.size(); ++i) {
    if (!fields[i].ends_with('%') || fields[i + 1].empty()) continue;
    fields = fields.subspan(i + 1);
    break;
  }
  if (fields.size() < 2 || !perf_count(fields[0])) return false;
  line.nanoseconds = *perf_count(fields[0]);
  std::string percentage = fields[1];
  if (percentage.ends_with('%')) percentage.pop_back();
  if (only_digits(percentage) && fields.size() > 2 && fields[2].size() == 2 &&
      only_digits(fields[2])) {
    percentage.append(".").append(fields[2]);
  }
  const std::optional<double> share = perf_number(percentage);
  if (!share || *share >= 101) return false;
  line.count.share = std::min(*share / 100, 1.0);
  return true;
}

// Reads the fields before the value: the time, with -I, and then a scope and the number of CPUs in
// it.
bool read_perf_prefix(PerfFields fields, PerfLine& line) {
  while (!fields.empty() && fields[0].empty()) fields = fields.subspan(1);
  if (!fields.empty()) {
    line.summary = fields[0] == "summary";
    if (!only_digits(fields[0])) line.time = perf_number(fields[0]);
    if (line.summary || line.time) fields = fields.subspan(1);
  }
  if (fields.empty()) return true;
  line.scope = fields[0];
  line.of_thread = names_thread(fields[0]);
  return fields.size() <= 2 && !perf_count(fields[0]);
}

std::vector<std::string> split_perf_fields(std::string_view text, char separator) {
  if (std::optional<CsvRecord> saved = parse_csv_record(text, separator)) return saved->cells;
  std::vector<std::string> fields;
  for (const std::string_view field : split(text, separator)) fields.emplace_back(trim(field));
  return fields;
}

std::optional<PerfLine> parse_perf_fields(std::string_view text, char separator) {
  const std::vector<std::string> fields = split_perf_fields(text, separator);
  constexpr std::size_t kLongestPrefix = 4;
  for (std::size_t value = 0; value <= kLongestPrefix && value + 4 < fields.size(); ++value) {
    const std::string& unit = fields[value + 1];
    std::size_t next = value + 3;
    PerfLine line{.event = fields[value + 2], .count = {perf_count(fields[value])}};
    if (!is_perf_value(fields[value]) || is_perf_value(unit) || line.event.empty() ||
        is_perf_value(line.event)) {
      continue;
    }
    // Join the terms of "PMU/event=0xbf,period=1000/" again, since commas separate those too.
    for (bool open = std::ranges::count(line.event, '/') == 1; open && next < fields.size();) {
      open = fields[next].find('/') == std::string::npos;
      line.event.append(1, ',').append(fields[next++]);
    }
    // A decimal comma splits the value into two fields. Only a value with a unit has decimals.
    const bool two_fields = separator == ',' && !unit.empty() && value > 0 &&
                            only_digits(fields[value - 1]) && fields[value].size() == 2;
    if (two_fields) line.count.value = perf_number(fields[value - 1] + "." + fields[value]);
    if (read_perf_prefix(std::span(fields).first(two_fields ? value - 1 : value), line) &&
        read_perf_times(std::span(fields).subspan(next), line)) {
      return line;
    }
  }
  return std::nullopt;
}

std::optional<PerfLine> parse_perf_object(std::string_view text) {
  // Cut off perf's own metric, which comes last and may not be valid JSON: it can be "nan", or lack
  // the closing brace.
  std::string object(text.substr(0, text.find("\"metric-value\"")));
  object.erase(object.find_last_not_of(", }") + 1);
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  for (std::size_t at = 1; at + 1 < object.size(); ++at) {
    if (object[at] == ',' && is_digit(object[at - 1]) && is_digit(object[at + 1])) object[at] = '.';
  }
  const nlohmann::json json = nlohmann::json::parse(object + '}', nullptr, false);
  const auto field = [&](const char* key) -> std::string {
    const auto found = json.find(key);
    if (found == json.end()) return {};
    return found->is_string() ? found->get<std::string>() : found->dump();
  };
  const std::string value = field("counter-value");
  const std::optional<double> percentage = perf_number(field("pcnt-running"));
  if (!is_perf_value(value) || !percentage || field("event").empty()) return std::nullopt;
  PerfLine line{.event = field("event"),
                .count = {perf_number(value), std::min(*percentage / 100, 1.0)},
                .scope = json.contains("cpu") ? "CPU" : "",
                .of_thread = json.contains("thread"),
                .time = perf_number(field("interval")),
                .nanoseconds = perf_number(field("event-runtime")).value_or(0)};
  for (const char* key :
       {"cpu", "core", "cache", "cluster", "die", "socket", "node", "thread", "cgroup"}) {
    line.scope += field(key);
  }
  return line;
}

std::optional<double> within_a_counter(std::optional<double> number) {
  return number >= 0 && number < 0x1p63 ? number : std::nullopt;
}

}  // namespace

bool only_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<double> perf_number(std::string_view text) {
  std::string dotted(text);
  std::replace(dotted.begin(), dotted.end(), ',', '.');
  return within_a_counter(parse_real(dotted));
}

std::optional<double> perf_count(std::string_view text) {
  // If the text can be read both ways, take the mark for a thousands separator, which gives the
  // larger number.
  return within_a_counter(std::max(parse_cell_number(text, DecimalMark::Point),
                                   parse_cell_number(text, DecimalMark::Comma)));
}

bool names_cpus(std::string_view word) {
  if (word.starts_with("CPU")) return only_digits(word.substr(3));
  return (word.starts_with('S') || word.starts_with('N')) &&
         only_digits(word.substr(1, word.find('-') - 1));
}

bool names_thread(std::string_view word) {
  const std::size_t dash = word.rfind('-');
  return dash != std::string_view::npos && dash > 0 && only_digits(word.substr(dash + 1)) &&
         !only_digits(word.substr(0, word.find('-')));
}

std::optional<PerfLine> parse_separated_perf_line(std::string_view text) {
  text = trim(text);
  if (text.size() > kLongestPerfLineBytes) return std::nullopt;
  if (text.starts_with('{')) return parse_perf_object(text);
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    if (std::count(text.begin(), text.end(), separator) < 4) continue;
    if (std::optional<PerfLine> line = parse_perf_fields(text, separator)) return line;
  }
  return std::nullopt;
}

bool is_surely_perfs(std::string_view text, const PerfLine& line, const EventTable& table) {
  if (trim(text).starts_with('{') || pmu_of_spelling(line.event)) return true;
  // Perf prints the percentage with two decimals, which a spreadsheet drops.
  std::string plain(text);
  std::replace(plain.begin(), plain.end(), ',', '.');
  if (plain.find(fmt::format("{:.2f}", 100 * line.count.share)) != std::string::npos) return true;
  // A spreadsheet that saves perf's line keeps the empty cell of the unit, just before the event.
  std::erase_if(plain, [](char c) { return c == '"' || c == ' '; });
  const std::size_t at = plain.find(line.event);
  return at != std::string::npos && at >= 2 && plain[at - 1] == plain[at - 2] &&
         read_spelling(line.event, table);
}

}  // namespace m1pmu
