#include "analysis/overview/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/instructions/instruction_table.h"
#include "analysis/overview/comparisons.h"
#include "analysis/programs/stat_metrics.h"
#include "analysis/programs/stat_recording.h"

namespace m1pmu {
namespace {

bool is_published_reading(const Recording& recording, const Entry& entry) {
  return entry.is<ReadingEntry>() || (entry.is<FormEntry>() && recording.source.imported());
}

void add_diagnosis(MeasureResult& result, const Source& source) {
  const auto* single = std::get_if<SingleEntry>(&result.entry->kind);
  if (single != nullptr && single->annotation && !result.entry->failure &&
      !result.entry->measurements.empty())
    result.diagnosis = diagnose(*single->annotation, result.measured.cycles, source.simulated());
}

void add_every_result(const Recording& recording, const EventTable& table,
                      const Questions& questions, Results& results) {
  for (const Entry& entry : recording.entries) {
    if (is_published_reading(recording, entry)) {
      results.readings.push_back(&entry);
    } else if (entry.stands_alone()) {
      results.measured.push_back({&entry,
                                  entry.failure ? Measured{} : find_measured(entry, table),
                                  {},
                                  recording.source.imported()});
      add_diagnosis(results.measured.back(), recording.source);
    } else if (entry.is<ScanEntry>()) {
      results.scans.push_back(analyze_scan(entry, table, recording.source, questions.of_scans()));
    } else if (entry.is<TimelineEntry>()) {
      results.timelines.push_back(analyze_timeline(entry, table, questions.view));
    } else if (entry.is<ProfileEntry>()) {
      results.profiles.push_back(
          summarize_profile(entry, recording.source, table, questions.metrics));
    }
  }
}

// Adds the scans of each grid that --scan names. Returns the values of --scan that name no grid.
std::vector<std::string> add_named_grids(const Recording& recording, const EventTable& table,
                                         const Questions& questions, Results& results) {
  std::vector<std::string> others;
  for (const std::string& name : questions.scans) {
    const std::size_t before = results.scans.size();
    for (const Entry& entry : recording.entries) {
      if (entry.is<ScanEntry>() && !entry.ran.listed.empty() && entry.ran.subject == name)
        results.scans.push_back(analyze_scan(entry, table, recording.source, questions.of_scans()));
    }
    if (results.scans.size() == before) others.push_back(name);
  }
  return others;
}

void add_metrics(const Recording& recording, const EventTable& table, const Questions& questions,
                 Results& results) {
  std::map<std::vector<std::string>, MetricEvaluator> evaluators;
  const auto names_for = [&](const Entry& entry) -> const std::vector<std::string>& {
    return questions.metrics.empty() ? asked_for(entry.kind).metrics : questions.metrics;
  };
  const auto evaluator = [&](const Entry& entry) -> const MetricEvaluator& {
    const std::vector<std::string>& names = names_for(entry);
    return evaluators.try_emplace(names, table, recording.source, names).first->second;
  };
  const auto evaluate = [&](const Entry& entry, const Measurement& measurement) {
    return evaluator(entry).evaluate(measurement, entry.harness.of(measurement));
  };
  const auto has_metrics = [&](const Entry& entry) {
    return !entry.failure && !names_for(entry).empty();
  };
  const MetricEvaluator ipc(table, recording.source, {"ipc"});
  for (MeasureResult& result : results.measured) {
    const Entry& entry = *result.entry;
    if (entry.failure || entry.measurements.empty()) continue;
    result.measured.ipc = ipc.evaluate(entry.measurements.front(), entry.harness).value("ipc");
    if (has_metrics(entry)) result.metrics = evaluate(entry, entry.measurements.front());
  }
  for (TimelineResult& timeline : results.timelines) {
    if (has_metrics(*timeline.entry))
      add_timeline_metrics(timeline, evaluator(*timeline.entry), table);
  }
  if (!questions.asks_everything()) {
    for (const PairResult& pair : results.pairs) {
      for (const auto& [entry, side] : pair.sides) {
        if (has_metrics(*entry)) results.metrics.push_back({side, evaluate(*entry, *side)});
      }
    }
    return;
  }
  for (const Entry& entry : recording.entries) {
    // A scan draws its own metrics. Each point gets a result too when `analyze` asks for some.
    const bool wanted = entry.is<PairEntry>() ||
                        (entry.is<ScanEntry>() && !questions.metrics.empty()) ||
                        is_published_reading(recording, entry);
    if (!wanted || !has_metrics(entry)) continue;
    for (const Measurement& one : entry.measurements) {
      if (!one.failure) results.metrics.push_back({&one, evaluate(entry, one)});
    }
  }
  if (!questions.metrics.empty()) results.readings.clear();
}

void add_programs(const Recording& recording, const EventTable& table, const Questions& questions,
                  Results& results) {
  const std::optional<StatSamples> samples = recorded_stat(recording);
  if (!samples) return;
  results.programs = summarize_stat(*samples);
  add_metric_reports(*results.programs,
                     questions.metrics.empty() ? samples->asked_metrics : questions.metrics, table);
}

// An event reads 0 on a counter that cannot count it. The other backends try each counter to find
// the right ones, but perf chooses the counter itself and does not say which.
void warn_of_guessed_counters(const Recording& recording, const EventTable& table,
                              Results& results) {
  IdSet warned;
  for (const Entry& entry : recording.entries) {
    if (!entry.stands_alone() && !entry.is<ScanEntry>()) continue;
    const MetricEvaluator metrics(table, recording.source, asked_for(entry.kind).metrics);
    for (const Event& event : asked_events(entry, table)) {
      if (event.name.empty() && metrics.uses(event)) continue;
      if (event.counters_known || event.fixed_counter || warned.contains(event.id)) continue;
      warned.insert(event.id);
      results.warnings.push_back(
          fmt::format("the counters of {} are not known, so a 0 may mean that perf put it on the "
                      "wrong one; the native backend finds the right ones",
                      event.label()));
    }
  }
}

// Measurements that were not written as a pair may differ in more than the user meant.
void warn_of_unequal_sides(Results& results) {
  constexpr double kManyInstructions = 16;
  for (const PairResult& pair : results.pairs) {
    if (pair.entry != nullptr || std::abs(pair.extra_instructions) <= kManyInstructions) continue;
    results.warnings.push_back(fmt::format(
        "{}: the {} side runs {:.0f} more instructions a repetition, perhaps as padding, and they "
        "move events too",
        pair.name, pair.extra_instructions > 0 ? "real" : "fake",
        std::abs(pair.extra_instructions)));
  }
}

void add_pairs(const Recording& recording, const Questions& questions, Results& results) {
  const Timings timings(recording);
  results.pairs = analyze_named_pairs(recording, questions.pairs, timings);
  warn_of_unequal_sides(results);
  for (const Entry& entry : recording.entries) {
    if (entry.is<PairEntry>() && questions.pairs.empty()) {
      results.pairs.push_back(analyze_pair(entry, timings.of(entry)));
    }
  }
  for (std::string& warning : pair_warnings(recording, timings, results.pairs)) {
    results.warnings.push_back(std::move(warning));
  }
}

void narrow_pairs(const std::vector<Event>& events, Results& results) {
  IdSet asked;
  for (const Event& event : events) asked.insert(event.id);
  for (PairResult& pair : results.pairs) {
    for (const Event& event : events) {
      if (pair.failure || pair.measured.contains(event.id)) continue;
      results.warnings.push_back(
          fmt::format("{} was not measured in {}", event.label(), pair.name));
    }
    pair.measured = pair.measured.intersection(asked);
    std::erase_if(pair.findings, [&](const Finding& one) { return !asked.contains(one.event); });
  }
}

}  // namespace

bool Results::any_failure() const {
  const auto any = [](const auto& items, auto test) {
    return std::any_of(items.begin(), items.end(), test);
  };
  const auto failed = [](const auto& result) { return result.failure.has_value(); };
  // A form that the core does not implement is a result, not a failure.
  const auto measure_failed = [&](const MeasureResult& one) {
    return failed(*one.entry) && !core_lacks_form(*one.entry);
  };
  const auto ended_badly = [&](const ProfileResult& one) {
    return failed(*one.entry) || !one.profile().bad_end.empty();
  };
  return any(profiles, ended_badly) || any(pairs, failed) ||
         (programs && any(programs->commands, failed)) || any(timelines, failed) ||
         any(measured, measure_failed) ||
         any(scans, [](const ScanResult& scan) { return scan.any_failure(); });
}

bool Results::only_programs() const {
  return programs && pairs.empty() && measured.empty() && scans.empty() && timelines.empty() &&
         profiles.empty();
}

bool Results::only_measured() const {
  return !measured.empty() && !programs && pairs.empty() && scans.empty() && timelines.empty() &&
         profiles.empty();
}

Results analyze_recording(const Recording& recording, const EventTable& table,
                          const Questions& questions) {
  Results results;
  const bool everything = questions.asks_everything();
  if (everything || !questions.pairs.empty()) add_pairs(recording, questions, results);
  if (!questions.events.empty()) narrow_pairs(questions.events, results);
  results.map = map_events(results.pairs);
  results.conflicts = find_conflicts(results.pairs, table);
  if (everything) {
    add_every_result(recording, table, questions, results);
    add_programs(recording, table, questions, results);
  }
  add_metrics(recording, table, questions, results);
  const std::vector<std::string> curves = add_named_grids(recording, table, questions, results);
  add_comparisons(results);
  if (recording.source.backend == "perf") warn_of_guessed_counters(recording, table, results);
  if (!questions.events.empty() && questions.metrics.empty() &&
      !(results.measured.empty() && results.timelines.empty() && !results.programs &&
        results.profiles.empty())) {
    results.warnings.emplace_back(
        "-e narrows only pairs and scans; the other results show every event that they counted");
  }
  for (const std::string& prefix : curves) {
    results.scans.push_back(analyze_named_scan(recording, prefix, table, questions.of_scans()));
  }
  return results;
}

}  // namespace m1pmu
