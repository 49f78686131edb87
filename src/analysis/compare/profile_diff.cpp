#include "analysis/compare/profile_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "analysis/programs/stat_metrics.h"
#include "analysis/programs/stat_recording.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// The chance that sampling error alone marks any function's share as changed. The same chance
// applies, separately, to the counts.
constexpr double kFalseMarkChance = 0.05;

// All the samples of a profile's first event.
struct FirstEvent {
  double weight = 0;
  double samples = 0;  // the effective sample size, which unequal periods make smaller
};

FirstEvent first_event_of(const ProfileEntry& profile) {
  double weight = 0;
  double squares = 0;
  for (const Arrival& arrival : profile.arrivals) {
    if (profile.events[arrival.event].name != profile.events.front().name) continue;
    weight += arrival.weight;
    squares += std::pow(arrival.weight, 2) / arrival.samples;
  }
  return {weight, weight == 0 ? 0 : weight * weight / squares};
}

// Whether the first event was counted for the whole run, exactly once. With several passes that
// take turns on the counters, each pass must have the event, and no two passes may fit on the
// counters at the same time, or it would be counted twice.
bool passes_add_up(const ProfileEntry& profile, const Source& source) {
  std::map<std::uint64_t, int> sizes;
  std::set<std::uint64_t> with_first;
  for (const SampledEvent& event : profile.events) {
    if (!event.pass) continue;
    ++sizes[*event.pass];
    if (event.name == profile.events.front().name) with_first.insert(*event.pass);
  }
  if (sizes.size() == 1) return true;
  const auto fits_beside_another = [&](const auto& one) {
    return std::ranges::any_of(sizes, [&](const auto& other) {
      return other.first != one.first && one.second + other.second <= kCounterCount;
    });
  };
  // The number of counters is known only for Apple's PMU.
  return source.chip != kOtherChip && with_first.size() == sizes.size() &&
         std::ranges::none_of(sizes, fits_beside_another);
}

// Why the sum of the periods is not the count of the whole run; empty if it is.
std::string_view why_no_counts(const ProfileEntry& profile, const Source& source) {
  if (profile.lost_samples != 0 || profile.throttles != 0) return "lost samples or was throttled";
  const SampledEvent& first = profile.events.front();
  if (!first.pass) {
    return first.timing == SampleTiming::Exact ? "" : "does not say when the event had a counter";
  }
  return passes_add_up(profile, source)
             ? ""
             : "has events that took turns on the counters; `profile -e` with fewer avoids that";
}

// Returns s such that a result as extreme as `hits` in `tries` has a probability of at most
// exp(-s), by Chernoff's bound. Unlike a normal approximation, that holds for a handful of samples.
double binomial_surprise(double hits, double tries, double chance) {
  const auto term = [](double seen, double expected) {
    return seen > 0 && expected > 0 ? seen * std::log(seen / expected) : 0;
  };
  return term(hits, tries * chance) + term(tries - hits, tries * (1 - chance));
}

void judge_change(FunctionChange& one, const FirstEvent& a, const FirstEvent& b, bool has_counts,
                  double least_surprise) {
  const double in_a = one.a.share * a.samples;
  const double in_b = one.b.share * b.samples;
  const double pooled = (in_a + in_b) / (a.samples + b.samples);
  one.share_differs =
      binomial_surprise(in_a, a.samples, pooled) + binomial_surprise(in_b, b.samples, pooled) >
      least_surprise;
  if (!has_counts) return;
  one.a.count = one.a.share * a.weight;
  one.b.count = one.b.share * b.weight;
  // If the true counts were equal, the function's samples would be split between the two sides in
  // proportion to their sampling rates.
  const double rate_a = a.samples / a.weight;
  const double rate_b = b.samples / b.weight;
  one.count_differs =
      binomial_surprise(in_a, in_a + in_b, rate_a / (rate_a + rate_b)) > least_surprise;
}

// The key is the function's name, and its object's file name or build id.
using ChangesByName = std::map<std::pair<std::string, std::string>, FunctionChange>;

void add_functions(const ProfileResult& result, const ProfileEntry& other,
                   FunctionSide FunctionChange::*side, ChangesByName& changes) {
  const auto file_of = [](const ProfiledObject& object) {
    return std::filesystem::path(object.path).filename().string();
  };
  std::set<std::string> other_files;
  std::set<std::string> other_builds;
  for (const ProfiledObject& object : other.objects) {
    other_files.insert(file_of(object));
    if (!object.build_id.empty()) other_builds.insert(object.build_id);
  }
  for (const FunctionProfile& one : result.functions) {
    if (one.share == 0) continue;
    const ProfiledFunction& function = result.profile().functions[one.function];
    const ProfiledObject& object = result.profile().objects[function.object];
    const std::string file = file_of(object);
    // Two versions of a program often have different file names, such as app-old and app-new. So
    // all objects whose file name the other side lacks are treated as one object.
    std::pair key{function.name, other_files.contains(file) ? file : ""};
    // Code with no symbol is named by its address, which can be matched only within one build.
    if (function.name == fmt::format("{:#x}", function.address)) {
      if (other_builds.contains(object.build_id)) {
        key.second = object.build_id;
      } else {
        key.first.clear();
      }
    }
    FunctionChange& change = changes[key];
    change.name = key.first;
    if ((change.*side).largest == nullptr) change.*side = {&one, file};
    (change.*side).share += one.share;
  }
}

void add_side_warnings(const ComparedProfile& compared, std::string_view side, ProfileDiff& diff) {
  const ProfileResult& result = compared.result;
  for (const std::string& warning : result.warnings)
    diff.warnings.push_back(fmt::format("{}: {}", side, warning));
  if (const double uncharged = result.events.front().uncharged; uncharged >= 0.001) {
    diff.warnings.push_back(fmt::format(
        "{}: {:.1f}% of the samples are charged to no function, as their origin is not certain.",
        side, 100 * uncharged));
  }
  const std::string_view reason = why_no_counts(result.profile(), compared.source);
  if (reason.empty() || !diff.has_counts) return;
  diff.has_counts = false;
  diff.warnings.push_back(fmt::format("Only shares are compared, since {} {}.", side, reason));
}

}  // namespace

ProfileDiff diff_profiles(const ComparedProfile& first, const ComparedProfile& second) {
  const ProfileResult& a = first.result;
  const ProfileResult& b = second.result;
  const std::string& event_a = a.events.front().name;
  const std::string& event_b = b.events.front().name;
  if (canonical_event_name(event_a, first.names) != canonical_event_name(event_b, second.names)) {
    throw Error(ErrorKind::Recording,
                fmt::format("the shares of A are of {} and those of B are of {}, so they cannot be "
                            "compared. Profile both with the same first event in -e",
                            quote(event_a), quote(event_b)));
  }
  const FirstEvent all_a = first_event_of(a.profile());
  const FirstEvent all_b = first_event_of(b.profile());
  if (all_a.weight == 0 || all_b.weight == 0) {
    throw Error(ErrorKind::Recording,
                fmt::format("{} has no samples of {}. Give the program more work",
                            all_a.weight == 0 ? "A" : "B", quote(event_a)));
  }
  ProfileDiff diff{.has_counts = true, .whole = {.a = {.share = 1}, .b = {.share = 1}}};
  add_side_warnings(first, "A", diff);
  add_side_warnings(second, "B", diff);
  const auto has_kernel = [](const ProfileEntry& profile) {
    return std::ranges::count(profile.objects, "[kernel.kallsyms]", &ProfiledObject::path) != 0;
  };
  if (has_kernel(a.profile()) != has_kernel(b.profile()))
    diff.warnings.emplace_back(
        "Only one side has samples in the kernel, which lowers its other shares.");

  ChangesByName changes;
  add_functions(a, b.profile(), &FunctionChange::a, changes);
  add_functions(b, a.profile(), &FunctionChange::b, changes);
  // Bonferroni's correction: each function and the whole program is a test, with two tails.
  const double least_surprise = std::log(2 * (changes.size() + 1) / kFalseMarkChance);
  judge_change(diff.whole, all_a, all_b, diff.has_counts, least_surprise);
  for (auto& [key, change] : changes) {
    judge_change(change, all_a, all_b, diff.has_counts, least_surprise);
    diff.functions.push_back(std::move(change));
  }
  std::ranges::stable_sort(diff.functions, std::greater(), [](const FunctionChange& one) {
    return std::tuple(one.count_differs, one.share_differs && !one.count_differs,
                      std::abs(one.a.count ? *one.b.count - *one.a.count : one.share_change()));
  });
  return diff;
}

}  // namespace m1pmu
