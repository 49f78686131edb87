#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "chip/published.h"
#include "import/event_list.h"

namespace m1pmu {
namespace {

using TsvCells = std::vector<std::string_view>;

// As spreadsheets save cells.
std::string_view without_quotes(std::string_view cell) {
  cell = trim(cell);
  const bool quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
  return quoted ? cell.substr(1, cell.size() - 2) : cell;
}

class EventTsvParser {
 public:
  explicit EventTsvParser(const std::string& file) : file_(file) {}

  EventList parse(std::string_view text) {
    EventList list;
    for (const std::string_view row : split(text, '\n')) {
      ++line_;
      if (trim(row).empty() || trim(row).starts_with('#')) continue;
      cells_ = row.find('\t') == std::string_view::npos ? split_words(row) : split(row, '\t');
      std::transform(cells_.begin(), cells_.end(), cells_.begin(), without_quotes);
      if (list.events.empty() && read_header()) continue;
      list.events.push_back(read_event());
    }
    return list;
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    throw Error(ErrorKind::Recording, message, file_, line_);
  }

  bool read_header() {
    std::map<std::string, std::size_t> titles;
    for (std::size_t i = 0; i < cells_.size(); ++i) titles.emplace(to_lower(trim(cells_[i])), i);
    if (!titles.contains("id")) return false;
    columns_ = std::move(titles);
    return true;
  }

  // Empty if the row has no such cell, or a dash in it.
  std::string_view cell(const std::string& title) const {
    const auto column = columns_.find(title);
    if (column == columns_.end() || column->second >= cells_.size()) return {};
    const std::string_view text = trim(cells_[column->second]);
    return text == "-" ? std::string_view() : text;
  }

  EventId read_id() const {
    const std::optional<std::uint64_t> id = parse_raw_event(cell("id"));
    if (!id) {
      refuse(fmt::format(
          "{} is not an event id such as 0xbf. An event table is a kpep property list, a "
          "recording, or rows of id, name and counters with tabs between them",
          quote(cell("id"))));
    }
    if (const std::optional<std::string> why = why_not_selectable(*id, unknown_chip())) {
      refuse(*id == 0 ? *why : fmt::format("id {:#x} is too wide for any chip's selectors", *id));
    }
    return {static_cast<std::uint16_t>(*id)};
  }

  std::optional<CounterMask> read_counters() const {
    const bool titled_mask = !cell("counter_mask").empty();
    const std::string text = to_lower(cell(titled_mask ? "counter_mask" : "counters"));
    if (text.empty() || text == "?") return std::nullopt;
    if (text == "any") return kProgrammableCounters;
    std::optional<CounterMask> mask;
    if (!titled_mask && !text.starts_with("0x")) {
      mask = parse_counter_list(text);
    } else if (const auto bits = parse_unsigned(text); bits && *bits >> kCounterCount == 0) {
      mask = CounterMask{static_cast<std::uint16_t>(*bits)};
    }
    if (!mask || (*mask & kProgrammableCounters).empty()) {
      refuse(
          fmt::format("{} is not a set of the counters 2 to 9. Write a list such as 2,5-7, or "
                      "a mask such as 0x0e0",
                      quote(text)));
    }
    return *mask & kProgrammableCounters;
  }

  ListedEvent read_event() const {
    Event event{.id = read_id(), .name = std::string(cell("name"))};
    if (!event.name.empty()) {
      if (const std::optional<std::string> why = why_not_a_name(event.name)) refuse(*why);
    }
    if (const std::optional<CounterMask> counters = read_counters()) {
      event.counters = *counters;
      event.counters_known = true;
    }
    event.fixed_counter = fixed_counter_of(to_upper(event.name));
    event.description = cell("description");
    const std::string_view chip = cell(columns_.contains("chip") ? "chip" : "family");
    return {.event = event, .chip = chip.empty() ? nullptr : &find_chip(chip), .line = line_};
  }

  const std::string& file_;
  int line_ = 0;
  TsvCells cells_;
  std::map<std::string, std::size_t> columns_ = {
      {"id", 0}, {"name", 1}, {"counters", 2}, {"description", 3}};
};

}  // namespace

EventList parse_event_tsv(std::string_view text, const std::string& file) {
  return EventTsvParser(file).parse(text);
}

std::optional<std::string> why_not_a_name(std::string_view name) {
  constexpr std::size_t kLongestName = 128;
  const std::string upper = to_upper(name);
  if (name.empty() || name.size() > kLongestName ||
      upper.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-") != std::string::npos) {
    return fmt::format("{} cannot name an event: use up to {} letters, digits, '_', '.' and '-'",
                       quote(name), kLongestName);
  }
  if (parse_event_id(name)) return quote(name) + " cannot name an event: it reads as an id";
  return std::nullopt;
}

}  // namespace m1pmu
