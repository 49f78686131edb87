#include "analysis/overview/comparisons.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/curves/grid.h"

namespace m1pmu {
namespace {

bool has_figures(const MeasureResult& one) {
  return one.entry->is<SingleEntry>() && !one.entry->failure && !one.entry->measurements.empty();
}
bool has_figures(const ScanResult& one) { return one.entry != nullptr && !one.failure; }

// The names of a result's axes. Results can share a table or a plot only if these are equal.
std::vector<std::string> layout_of(const MeasureResult&) { return {}; }
std::vector<std::string> layout_of(const ScanResult& scan) {
  return {scan.parameter, scan.curves.front().event.label()};
}

std::optional<double> ratio_of(std::optional<double> value, std::optional<double> first) {
  return value && first > 0 ? std::optional(*value / *first) : std::nullopt;
}

void set_ratios(MeasureResult& one, const MeasureResult& first) {
  one.ratio = ratio_of(one.shown(one.measured.cycles), first.shown(first.measured.cycles));
}

void set_ratios(ScanResult& one, const ScanResult& first) {
  for (ScanPoint& point : one.points) {
    point.ratio = ratio_of(one.shown_at(one.curves.front(), point.at),
                           first.shown_at(first.curves.front(), point.at));
  }
}

template <typename Result>
void compare_members(const std::vector<Result*>& members, std::size_t number) {
  const std::string& first_subject = subject_of(*members.front()->entry);
  std::map<std::vector<std::int64_t>, const Result*> firsts;
  for (const Result* one : members) {
    if (subject_of(*one->entry) == first_subject) firsts.emplace(listed_values(*one->entry), one);
  }
  const bool one_subject = firsts.size() == members.size();
  for (Result* one : members) {
    one->comparison = number;
    const auto same = firsts.find(listed_values(*one->entry));
    if (same == firsts.end()) continue;
    const Result& first = one_subject ? *members.front() : *same->second;
    one->ratio_to = first.entry;
    set_ratios(*one, first);
  }
}

template <typename Result>
void compare_all(std::vector<Result>& results) {
  using Key = std::tuple<std::size_t, std::string, std::vector<std::string>>;
  std::map<Key, std::vector<Result*>> groups;
  for (Result& one : results) {
    if (!has_figures(one)) continue;
    const WhatRan& ran = one.entry->ran;
    if (ran.call.empty() && ran.subject.empty()) continue;
    groups[{one.entry->section, ran.call.empty() ? ran.subject : "", layout_of(one)}].push_back(
        &one);
  }
  std::size_t number = 0;
  for (const auto& [key, members] : groups) {
    if (members.size() > 1) compare_members(members, number++);
  }
}

// A row that failed keeps its place in a grid.
void add_failed_rows(std::vector<ScanResult>& scans) {
  const auto subject = [](const ScanResult& scan) {
    return std::pair(scan.entry->section, scan.entry->ran.subject);
  };
  std::map<std::pair<std::size_t, std::string>, std::size_t> grids;
  for (const auto& set : in_comparisons(scans)) {
    if (!is_grid(set)) continue;
    for (const ScanResult* scan : set) grids.emplace(subject(*scan), *scan->comparison);
  }
  for (ScanResult& scan : scans) {
    if (scan.failure && scan.entry != nullptr && grids.contains(subject(scan)))
      scan.comparison = grids.at(subject(scan));
  }
}

}  // namespace

void add_comparisons(Results& results) {
  compare_all(results.measured);
  compare_all(results.scans);
  add_failed_rows(results.scans);
}

const std::string& subject_of(const Entry& entry) {
  return entry.ran.subject.empty() ? entry.name : entry.ran.subject;
}

std::vector<std::int64_t> listed_values(const Entry& entry) {
  std::vector<std::int64_t> values;
  for (const std::string& name : entry.ran.listed) {
    const auto found = entry.ran.parameters.find(name);
    values.push_back(found == entry.ran.parameters.end() ? 0 : found->second);
  }
  return values;
}

}  // namespace m1pmu
