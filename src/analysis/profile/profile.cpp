#include "analysis/profile/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/profile/causes.h"
#include "analysis/profile/charges.h"
#include "analysis/profile/sampled_metrics.h"
#include "analysis/programs/stat_recording.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// A function's share of an event is left out if its standard error is over this. A share of 50% has
// exactly this error with kFewSamplesInAll samples.
constexpr double kMostEventShareError = 0.05;
constexpr std::uint64_t kFewSamplesInAll = 100;
// An assumption is stated only if it affects more than this share of an event.
constexpr double kNotableShare = 0.01;

// One event over all its passes.
struct MergedEvent : Charges::OfEvent {
  bool is_complete = true;  // every occurrence is a sample
  bool is_borrowed = false;
  bool has_no_pass = false;
};

void add_charge(Charge& sum, const Charge& more) {
  sum.weight += more.weight;
  sum.samples += more.samples;
  sum.doubt += more.doubt;
}

std::vector<MergedEvent> merge_passes(const ProfileEntry& profile, const Charges& charges,
                                      const std::vector<std::size_t>& merged) {
  std::vector<MergedEvent> events(charges.places.size());
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const Charges::OfEvent& one = charges.events[i];
    const SampledEvent& sampled = profile.events[i];
    MergedEvent& all = events[merged[i]];
    add_charge(all.total, one.total);
    all.uncharged += one.uncharged;
    all.unmoved += one.unmoved;
    all.moved = all.moved || one.moved;
    all.is_complete = all.is_complete && one.total.weight == one.total.samples;
    all.is_borrowed = all.is_borrowed || sampled.timing == SampleTiming::Borrowed;
    all.has_no_pass = all.has_no_pass || (!sampled.pass && sampled.timing == SampleTiming::Skids);
  }
  return events;
}

bool supports_share(const Charge& charge, const MergedEvent& event) {
  if (charge.doubt > std::max(charge.weight, kMostEventShareError * event.total.weight))
    return false;
  // The standard error of a binomial share. Laplace's rule adds two samples, so that it is never 0.
  const double samples = event.total.samples + 2;
  const double share = (charge.samples + 1) / samples;
  return event.is_complete || std::sqrt(share * (1 - share) / samples) <= kMostEventShareError;
}

std::vector<FunctionProfile> function_profiles(const ProfileEntry& profile, const Charges& charges,
                                               const std::vector<std::size_t>& merged,
                                               const std::vector<MergedEvent>& events,
                                               const SampledMetrics& metrics) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t function = 0; function < profile.functions.size(); ++function) {
    const std::span<const Charge> own = charges.of(function);
    if (std::ranges::all_of(own, [](const Charge& one) { return one.weight == 0; })) continue;
    double first = 0;
    for (std::size_t i = 0; i < merged.size(); ++i) first += merged[i] == 0 ? own[i].weight : 0;
    order.emplace_back(-first, function);
  }
  std::sort(order.begin(), order.end());

  std::vector<FunctionProfile> functions;
  functions.reserve(order.size());
  std::vector<Charge> sums;
  for (const auto& [unused, function] : order) {
    sums.assign(events.size(), {});
    const std::span<const Charge> own = charges.of(function);
    for (std::size_t i = 0; i < merged.size(); ++i) add_charge(sums[merged[i]], own[i]);
    FunctionProfile& one = functions.emplace_back(FunctionProfile{.function = function});
    one.shares.resize(events.size());
    one.samples.resize(events.size());
    for (std::size_t i = 0; i < events.size(); ++i) {
      one.samples[i] = sums[i].samples;
      if (events[i].total.weight > 0 && (i == 0 || supports_share(sums[i], events[i]))) {
        one.shares[i] = sums[i].weight / events[i].total.weight;
      }
    }
    one.share = one.shares.front().value_or(0);
    one.metrics = metrics.of_function(function);
  }
  return functions;
}

void add_profile_warnings(ProfileResult& result) {
  const ProfileEntry& profile = result.profile();
  if (!profile.bad_end.empty()) {
    result.warnings.push_back(
        fmt::format("The program {}. This is its profile until then.", printable(profile.bad_end)));
  }
  if (profile.lost_samples != 0) {
    double all = profile.lost_samples;
    for (const ProfileEvent& event : result.events) all += event.samples;
    result.warnings.push_back(fmt::format(
        "Perf lost {} ({:.1f}% of all), so the code that ran then has too small a share. Sample "
        "fewer events, or on a quieter machine.",
        count_of(profile.lost_samples, "sample"), 100 * profile.lost_samples / all));
  }
  if (profile.throttles != 0) {
    result.warnings.push_back(fmt::format(
        "The kernel throttled the sampling {}, so the code with the most events has too small a "
        "share. Use longer periods, or raise kernel.perf_event_max_sample_rate.",
        count_of(profile.throttles, "time")));
  }
  if (!result.events.empty() && result.events.front().samples < kFewSamplesInAll) {
    const ProfileEvent& first = result.events.front();
    result.warnings.push_back(
        fmt::format("With {} of {}, the shares say little. Give the program more work.",
                    count_of(first.samples, "sample"), printable(first.name)));
  }
}

void add_profile_assumptions(ProfileResult& result, const std::vector<MergedEvent>& events) {
  const auto say = [&](const auto& applies, std::string_view before, std::string_view after) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (applies(events[i])) names.push_back(printable(result.events[i].name));
    }
    if (names.empty()) return;
    result.assumptions.push_back(fmt::format("{} {} {}", before, join_names(names), after));
  };
  say([](const MergedEvent& one) { return one.moved; }, "Samples of",
      fmt::format("are taken to arrive {} to {} instructions after their cause, and were moved "
                  "back along the code.",
                  kLeastSkid, kMostSkid));
  say([](const MergedEvent& one) { return one.unmoved > kNotableShare * one.total.weight; },
      "Samples of",
      "that arrived in code which could not be read as A64 were not moved back: their cause is "
      "some instructions earlier. Those near a function's entry are charged to no function.");
  say([](const MergedEvent& one) { return one.uncharged > kNotableShare * one.total.weight; },
      "Some samples of",
      "are charged to no function, as their origin is not certain, so a function's share of them "
      "is the least that it has.");
  say([](const MergedEvent& one) { return one.is_borrowed; }, "The counts of",
      "were read when another event overflowed, so they belong to all the code that ran since the "
      "sample before. They give no metrics and no hot instructions.");
  if (events.size() > 1) {
    say([](const MergedEvent& one) { return one.has_no_pass; }, "It is not known when",
        "had a counter, so no metric sets those counts against others.");
  }
}

}  // namespace

ProfileResult summarize_profile(const Entry& entry, const Source& source, const EventTable& table,
                                const std::vector<std::string>& metrics) {
  ProfileResult result{
      .entry = &entry, .warnings = entry.ran.warnings, .assumptions = entry.ran.assumptions};
  const ProfileEntry& profile = result.profile();
  // On other CPUs a raw id does not mean Apple's event, so Apple's names must not be applied.
  const EventTable nameless(unknown_chip());
  const EventTable& names = source.chip == kOtherChip ? nameless : table;

  std::map<std::string_view, std::size_t> by_name;
  std::vector<std::size_t> merged;
  for (const SampledEvent& event : profile.events) {
    const auto [place, is_new] = by_name.emplace(event.name, by_name.size());
    if (is_new) result.events.push_back({event.name});
    merged.push_back(place->second);
  }
  Charges charges = charge_samples(profile, merged, names);
  const std::vector<MergedEvent> events = merge_passes(profile, charges, merged);
  for (std::size_t i = 0; i < events.size(); ++i) {
    result.events[i].samples = events[i].total.samples;
    result.events[i].moved = events[i].moved;
    if (events[i].uncharged > 0)
      result.events[i].uncharged = events[i].uncharged / events[i].total.weight;
  }
  result.places = std::move(charges.places);

  const SampledMetrics sampled(profile, charges, source, names,
                               metrics.empty() ? profile.metrics : metrics);
  result.functions = function_profiles(profile, charges, merged, events, sampled);
  result.whole = sampled.of_whole();
  add_profile_warnings(result);
  add_profile_assumptions(result, events);
  return result;
}

const ListedInstruction* find_listed(const ProfileEntry& profile, const CodePlace& place) {
  const auto before = [](const CodePlace& a, const CodePlace& b) { return a < b; };
  const auto found =
      std::lower_bound(profile.listing.begin(), profile.listing.end(), place, before);
  return found == profile.listing.end() || before(place, *found) ? nullptr : &*found;
}

}  // namespace m1pmu
