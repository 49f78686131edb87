// The formats are those of perf-stat(1), under "CSV FORMAT" and "JSON FORMAT". Neither keeps to its
// name: -x quotes nothing, and both print numbers with the locale's decimal comma.
#include "import/readings/perf_stat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <span>

#include "base/text.h"
#include "import/readings/gathered_counts.h"

namespace m1pmu {
namespace {

constexpr std::size_t kLongestPerfLine = 4096;

struct PerfLine {
  std::string event;
  ForeignCount count;
  std::string scope;           // the CPU, core, thread or cgroup, if perf counted them apart
  std::optional<double> time;  // the end of an interval of -I
  bool summary = false;        // of the intervals
};

std::optional<double> perf_number(std::string_view field) {
  std::string text(field);
  std::replace(text.begin(), text.end(), ',', '.');
  const std::optional<double> number = parse_real(text);
  return number >= 0 && number < 0x1p63 ? number : std::nullopt;
}

bool is_perf_value(std::string_view field) {
  return to_lower(field).starts_with("<not ") || perf_number(field);
}

bool only_digits(std::string_view field) {
  return !field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos;
}

// What follows the event: a cgroup with -G, a variance with -r, the run time and its percentage.
bool read_perf_times(std::span<const std::string_view> fields, PerfLine& line) {
  if (!fields.empty() && !fields[0].ends_with('%') && !only_digits(fields[0])) {
    line.scope += fields[0];
    fields = fields.subspan(1);
  }
  for (std::size_t i = 0; i < 2 && i < fields.size(); ++i) {
    if (!fields[i].ends_with('%')) continue;
    fields = fields.subspan(i + 1);
    break;
  }
  if (fields.size() < 2 || !only_digits(fields[0])) return false;
  std::string percentage(fields[1]);
  if (only_digits(percentage) && fields.size() > 2 && fields[2].size() == 2 &&
      only_digits(fields[2])) {
    percentage.append(".").append(fields[2]);
  }
  const std::optional<double> share = perf_number(percentage);
  if (!share || *share >= 101) return false;
  line.count.share = std::min(*share / 100, 1.0);
  return true;
}

// What comes before the value: the time with -I, then a CPU or the like and how many it stands for.
bool read_perf_prefix(std::span<const std::string_view> fields, PerfLine& line) {
  if (!fields.empty()) {
    line.summary = fields[0] == "summary";
    if (!only_digits(fields[0])) line.time = perf_number(fields[0]);
    if (line.summary || line.time) fields = fields.subspan(1);
  }
  if (!fields.empty()) line.scope = fields[0];
  return fields.empty() || (fields.size() <= 2 && !only_digits(fields[0]));
}

std::optional<PerfLine> parse_perf_fields(std::string_view text, char separator) {
  std::vector<std::string_view> fields = split(text, separator);
  for (std::string_view& field : fields) {
    field = trim(field);
    if (field.size() > 1 && field.front() == '"' && field.back() == '"') {
      field = field.substr(1, field.size() - 2);
    }
  }
  constexpr std::size_t kLongestPrefix = 4;
  for (std::size_t value = 0; value <= kLongestPrefix && value + 4 < fields.size(); ++value) {
    const std::string_view unit = fields[value + 1];
    std::size_t next = value + 3;
    PerfLine line{.event = std::string(fields[value + 2]), .count = {perf_number(fields[value])}};
    if (!is_perf_value(fields[value]) || is_perf_value(unit) || line.event.empty() ||
        is_perf_value(line.event)) {
      continue;
    }
    // The terms of "PMU/event=0xbf,period=1000/" are apart by commas too.
    while (std::count(line.event.begin(), line.event.end(), '/') == 1 && next < fields.size()) {
      line.event.append(1, separator).append(fields[next++]);
    }
    // Only a value with a unit has decimals, which a decimal comma makes a field of their own.
    const bool two_fields = separator == ',' && !unit.empty() && value > 0 &&
                            only_digits(fields[value - 1]) && fields[value].size() == 2;
    if (read_perf_prefix(std::span(fields).first(two_fields ? value - 1 : value), line) &&
        read_perf_times(std::span(fields).subspan(next), line)) {
      return line;
    }
  }
  return std::nullopt;
}

std::optional<PerfLine> parse_perf_object(std::string_view text) {
  // Perf's own metric comes last, and may be "nan" or lack the closing brace.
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
                .time = perf_number(field("interval"))};
  for (const char* key :
       {"cpu", "core", "cache", "cluster", "die", "socket", "node", "thread", "cgroup"}) {
    line.scope += field(key);
  }
  return line;
}

std::optional<PerfLine> parse_perf_line(std::string_view text) {
  if (text.size() > kLongestPerfLine) return std::nullopt;
  if (trim(text).starts_with('{')) return parse_perf_object(trim(text));
  for (const char separator : {';', '\t', '|', ','}) {
    if (text.find(separator) == std::string_view::npos) continue;
    if (std::optional<PerfLine> line = parse_perf_fields(text, separator)) return line;
  }
  return std::nullopt;
}

// Comments, and the lines that hold only a further metric of perf's own.
bool says_nothing(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.find(",,,") != std::string_view::npos ||
         line.find(";;;") != std::string_view::npos ||
         (line.starts_with('{') && line.find("counter-value") == std::string_view::npos);
}

// The lines of a file, with the intervals of each run summed into one line for each event.
class PerfRuns {
 public:
  void start_run() { open_.clear(); }

  void add(const PerfLine& line) {
    const auto found = open_.find({line.scope, line.event});
    if (!line.time) {
      // -j marks a summary only by leaving out the time.
      if (!line.summary && found == open_.end()) lines_.push_back(line);
      return;
    }
    summed_ = true;
    if (found == open_.end() || line.time < lines_[found->second].time) {
      open_[{line.scope, line.event}] = lines_.size();
      lines_.push_back(line);
      return;
    }
    PerfLine& sum = lines_[found->second];
    if (line.time == sum.time) return;  // an event that is in two groups
    sum.time = line.time;
    sum.count.share = std::min(sum.count.share, line.count.share);
    if (line.count.value) sum.count.value = sum.count.value.value_or(0) + *line.count.value;
  }

  const std::vector<PerfLine>& lines() const { return lines_; }
  bool summed() const { return summed_; }

 private:
  std::vector<PerfLine> lines_;
  std::map<std::pair<std::string, std::string>, std::size_t> open_;  // by scope and event
  bool summed_ = false;
};

}  // namespace

bool detect_perf_stat(std::string_view text, const ImportOptions&) {
  // Perf prints the percentage with two decimals, which sets its lines apart from a table's rows.
  for (const std::string_view line : split(text, '\n')) {
    const std::optional<PerfLine> parsed = parse_perf_line(line);
    if (!parsed) continue;
    const std::string percentage = fmt::format("{:.2f}", 100 * parsed->count.share);
    std::string dotted(line);
    std::replace(dotted.begin(), dotted.end(), ',', '.');
    if (trim(line).starts_with('{') || dotted.find(percentage) != std::string::npos) return true;
  }
  return false;
}

void read_perf_stat(std::string_view text, const std::string& file, const ImportOptions& options,
                    ImportedReadings& readings) {
  PerfRuns runs;
  std::vector<int> skipped;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (line.starts_with("# started on")) runs.start_run();
    if (trim(line).starts_with('#')) continue;
    if (const std::optional<PerfLine> parsed = parse_perf_line(line)) {
      runs.add(*parsed);
    } else if (!says_nothing(trim(line))) {
      skipped.push_back(number);
    }
  }
  std::vector<std::string> spellings;
  std::set<std::string> seen;
  for (const PerfLine& line : runs.lines()) {
    if (seen.insert(line.event).second) spellings.push_back(line.event);
  }
  GatheredCounts gathered(file, spellings, options);
  const std::string name = gathered.default_name();
  std::set<std::string> untyped;  // the CPUs and the like whose type of core is not known
  for (const PerfLine& line : runs.lines()) {
    if (const SpeltEvent* event = gathered.event(line.event)) {
      if (!event->core && !options.core) untyped.insert(line.scope);
      gathered.add({line.scope.empty() ? name : fmt::format("{}/{}", name, line.scope)}, *event,
                   line.count);
    }
  }
  gathered.finish("perf stat", "", readings);
  if (untyped.size() > 1) {
    readings.warnings.push_back(fmt::format(
        "{} and the others may be of mixed cores, and the events name no PMU to tell by",
        quote(*untyped.begin())));
  }
  if (runs.summed()) readings.notes.emplace_back("the intervals of each run are summed");
  if (!skipped.empty()) {
    readings.warnings.push_back(
        fmt::format("{}:{}: this is not a whole line of perf's, and was skipped ({} in all)", file,
                    skipped.front(), count_of(skipped.size(), "line")));
  }
}

}  // namespace m1pmu
