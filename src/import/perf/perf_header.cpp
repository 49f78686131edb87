#include "import/perf/perf_header.h"

#include <algorithm>

#include "base/text.h"

namespace m1pmu {
namespace {

// Parses a line such as "name = cycles, , id = { 7, 8 }, type = 8 (apple_firestorm_pmu), config =
// 0x2, ...". perf leaves out each attribute that is 0.
RecordedEvent parse_recorded_event(std::string_view text) {
  const auto value_of = [&](const std::string& key) {
    const std::size_t at = text.rfind(", " + key + " = ");
    if (at == text.npos) return std::string_view();
    const std::string_view rest = text.substr(at + key.size() + 5);
    return rest.substr(0, rest.find_first_of(", "));
  };
  const auto number = [&](const std::string& key) {
    return parse_unsigned(value_of(key)).value_or(0);
  };
  const std::string_view named = text.substr(text.find('=') + 1);
  const std::uint64_t period = number("{ sample_period, sample_freq }");
  return {.name = std::string(trim(named.substr(0, named.find(", ")))),
          .perf = {static_cast<std::uint32_t>(number("type")), number("config")},
          .period = number("freq") != 0 ? 0 : period,
          .overflows = period != 0,
          .precise = number("precise_ip") != 0,
          .copies_stack = value_of("sample_type").find("STACK_USER") != text.npos};
}

// Marks the events of a group that is written "name{a,b}". Their names may hold commas, so it looks
// for a run of consecutive events whose names spell the list.
void mark_group(std::string_view text, std::size_t group, std::vector<RecordedEvent>& events) {
  const std::string_view members = text.substr(text.find('{') + 1);
  for (auto first = events.begin(); first != events.end(); ++first) {
    std::string_view left = members;
    for (auto last = first; last != events.end() && !last->group && left.starts_with(last->name);) {
      left.remove_prefix(last++->name.size());
      if (left == "}") {
        std::for_each(first, last, [&](RecordedEvent& event) { event.group = group; });
        return;
      }
      if (!left.starts_with(',')) break;
      left.remove_prefix(1);
    }
  }
}

}  // namespace

std::string PerfHeader::fact(const std::string& key) const {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

PerfHeader parse_perf_header(std::string_view text) {
  PerfHeader header;
  std::size_t groups = 0;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t colon = line.find(':');
    if (!line.starts_with("# ") || colon == line.npos) continue;
    const std::string_view key = trim(line.substr(1, colon - 1));
    const std::string_view value = trim(line.substr(colon + 1));
    if (key == "event") {
      header.events.push_back(parse_recorded_event(value));
    } else if (key == "group") {
      mark_group(value, groups++, header.events);
    } else if (key == "pmu mappings") {
      for (const std::string_view mapping : split(value, ',')) {
        const std::vector<std::string_view> words = split_words(mapping);
        if (words.size() == 3) header.pmus[parse_unsigned(words[2]).value_or(0)] = words[0];
      }
    } else {
      header.facts.emplace(key, value);
    }
  }
  return header;
}

}  // namespace m1pmu
