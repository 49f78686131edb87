#include "render/profile/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/programs/stat_metrics.h"
#include "base/text.h"
#include "render/metrics/metrics.h"

namespace m1pmu {
namespace {

constexpr std::size_t kNameInSentence = 60;

constexpr auto kEventTitles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cpu-clock", "time"},
    {"task-clock", "time"},
    {"page-faults", "faults"},
    {"L1D_CACHE_MISS_LD_NONSPEC", "misses"},
    {"BRANCH_MISPRED_NONSPEC", "mispred"},
});

// The canonical names of the events that the shares and units need. It is empty unless all four
// shares can be worked out, since otherwise the user asked for those events themselves.
std::set<std::string> events_behind_shares(const MetricReport& whole, const EventTable& table) {
  for (const std::string_view name : kShareNames) {
    const MetricValue* share = whole.find(name);
    if (share == nullptr || !share->missing.empty()) return {};
  }
  std::set<std::string> names = {canonical_event_name("cycles", table),
                                 canonical_event_name("instructions", table)};
  for (const MetricValue& value : whole.values) {
    const MetricDefinition& metric = *value.metric;
    if (metric.group == kRatiosGroup) continue;
    for (const std::string& name : metric.events) names.insert(canonical_event_name(name, table));
    if (metric.issued_uops)
      names.insert(canonical_event_name(to_string(*metric.issued_uops), table));
  }
  return names;
}

std::string period_phrase(const SampledEvent& event) {
  if (event.period == 0) return "at intervals that perf varied";
  if (is_time_event(event.name)) return fmt::format("one every {:.3g} ms", event.period / 1e6);
  return event.period == 1 ? "one for each" : fmt::format("one in every {}", event.period);
}

// Replaces what is nested inside more than `levels` brackets with an ellipsis. A name whose
// brackets do not pair up, such as operator<, is returned unchanged.
std::string without_nesting(std::string_view name, int levels) {
  std::string kept;
  int depth = 0;
  for (const char letter : name) {
    if ((letter == '>' || letter == ')') && --depth < 0) break;
    if (depth <= levels) kept += letter;
    if ((letter == '<' || letter == '(') && depth++ == levels) kept += "…";
  }
  return depth == 0 ? kept : std::string(name);
}

std::vector<std::size_t> character_starts(std::string_view text) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xc0) != 0x80) starts.push_back(at);
  }
  return starts;
}

}  // namespace

std::vector<ShownEvent> shown_events(const ProfileResult& result, const EventTable& table) {
  const std::set<std::string> hidden = events_behind_shares(result.whole, table);
  std::vector<ShownEvent> shown;
  std::set<std::string_view> titles;
  for (std::size_t i = 0; i < result.events.size(); ++i) {
    const std::string& name = result.events[i].name;
    const std::string canonical = canonical_event_name(name, table);
    if (i != 0 && hidden.contains(canonical)) continue;
    const auto* known = std::ranges::find_if(kEventTitles, [&](const auto& row) {
      return canonical_event_name(std::string(row.first), table) == canonical;
    });
    const bool is_titled = known != kEventTitles.end() && titles.insert(known->second).second;
    shown.push_back({i, is_titled ? std::string(known->second) : name});
  }
  return shown;
}

const SampledEvent& sampled_event(const ProfileResult& result, std::size_t event) {
  return *std::ranges::find(result.profile().events, result.events[event].name,
                            &SampledEvent::name);
}

bool is_time_event(std::string_view name) { return name == "cpu-clock" || name == "task-clock"; }

std::string event_phrase(std::string_view name) {
  return is_time_event(name) ? fmt::format("time ({})", name) : printable(name);
}

std::string sampling_sentence(const ProfileResult& result, const std::vector<ShownEvent>& shown) {
  const ProfileEvent& first = result.events.front();
  std::string text = fmt::format(
      "{} of {}, {}{}.", count_of(first.samples, "sample"), event_phrase(first.name),
      is_time_event(first.name) ? "not of cycles, " : "", period_phrase(sampled_event(result, 0)));
  std::vector<std::string> others;
  for (std::size_t i = 1; i < shown.size(); ++i) {
    const ProfileEvent& event = result.events[shown[i].index];
    others.push_back(fmt::format("{} of {}", event.samples, event_phrase(event.name)));
  }
  if (!others.empty()) text += fmt::format(" Also {}.", join_names(others));
  if (const std::size_t more = result.events.size() - shown.size(); more != 0)
    text += fmt::format(" The four shares, the units and the ratios take {}.",
                        count_of(more, "more event"));
  return text;
}

std::string_view skid_remark(const ProfileResult& result, std::size_t event) {
  if (result.events[event].moved) return "moved back to allow for skid";
  if (sampled_event(result, event).timing == SampleTiming::Exact) return {};
  return "where the samples arrived, shortly after their cause";
}

std::string arrival_sentence(const ProfileEntry& profile, const UncertainArrival& arrival) {
  const auto name = [&](std::uint32_t function) {
    return shortened(profile.functions[function].name, kNameInSentence);
  };
  const ProfiledFunction& function = profile.functions[arrival.function];
  const std::string where =
      function.name == address_text(arrival.address)
          ? " in " + printable(file_name_of(profile.objects[function.object].path))
          : (function.address == arrival.address ? ", the entry of " : " in ") +
                name(arrival.function);
  return fmt::format("{} arrived at {}{}, and is charged to {}", sampled_share_text(arrival.share),
                     address_text(arrival.address), where,
                     arrival.charged_to ? name(*arrival.charged_to) + " but to no one instruction"
                                        : "no function");
}

std::string whole_program_text(const ProfileResult& result) {
  MetricReport whole = result.whole;
  whole.bottleneck.reset();
  return metrics_text(whole);
}

std::string_view full_unit_name(const MetricReport& report) {
  return report.bottleneck && report.bottleneck->unit ? name_of(*report.bottleneck->unit) : "";
}

std::string_view limit_name(const MetricReport& report) {
  return report.bottleneck && !report.bottleneck->unit ? report.bottleneck->share
                                                       : full_unit_name(report);
}

std::vector<ObjectShare> object_shares(const ProfileResult& result) {
  std::vector<ObjectShare> objects(result.profile().objects.size());
  for (const FunctionProfile& one : result.functions) {
    const ProfiledFunction& function = result.profile().functions[one.function];
    ObjectShare& object = objects[function.object];
    object.object = function.object;
    object.share += one.share;
    if (function.name == address_text(function.address)) object.unnamed += one.share;
  }
  std::erase_if(objects, [](const ObjectShare& one) { return one.share == 0; });
  std::ranges::stable_sort(objects, std::greater(), &ObjectShare::share);
  return objects;
}

std::string sampled_share_text(double share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

std::string address_text(std::uint64_t address) { return fmt::format("{:#x}", address); }

std::string file_name_of(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string shortened(std::string_view name, std::size_t most) {
  std::string text = printable(name);
  for (int levels = 2; levels >= 0 && character_starts(text).size() > most; --levels)
    text = without_nesting(text, levels);
  const std::vector<std::size_t> starts = character_starts(text);
  if (starts.size() <= most) return text;
  // Keep more of the end than of the start, since the end of a qualified name says the most.
  const std::size_t head = most / 3;
  return text.substr(0, starts[head]) + "…" +
         text.substr(starts[starts.size() - (most - head - 1)]);
}

}  // namespace m1pmu
