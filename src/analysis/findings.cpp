#include "analysis/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace m1pmu {
namespace {

void add_every_result(const Recording& recording, const EventTable& table,
                      const Questions& questions, Findings& findings) {
  for (const Entry& entry : recording.entries) {
    if (entry.kind == EntryKind::Single) {
      (recording.source.backend == "import" ? findings.readings : findings.measured)
          .push_back(&entry);
    } else if (entry.kind == EntryKind::Scan) {
      findings.scans.push_back(analyze_scan(entry, table, questions.events));
    } else if (entry.kind == EntryKind::Timeline) {
      findings.timelines.push_back(analyze_timeline(entry, table, questions.view));
    }
  }
}

// Measurements that were not written as a pair may differ in more than the user meant.
void warn_of_unequal_sides(Findings& findings) {
  constexpr double kManyInstructions = 16;
  for (const PairResult& pair : findings.pairs) {
    if (std::abs(pair.extra_instructions) <= kManyInstructions) continue;
    findings.warnings.push_back(fmt::format(
        "{}: the {} side runs {:.0f} more instructions a repetition, perhaps as padding, and they "
        "move events too",
        pair.name, pair.extra_instructions > 0 ? "real" : "fake",
        std::abs(pair.extra_instructions)));
  }
}

void add_pairs(const Recording& recording, const Questions& questions, Findings& findings) {
  const Timings timings(recording);
  findings.pairs = analyze_named_pairs(recording, questions.pairs, timings);
  warn_of_unequal_sides(findings);
  for (const Entry& entry : recording.entries) {
    if (entry.kind == EntryKind::Pair && questions.pairs.empty()) {
      findings.pairs.push_back(analyze_pair(entry, timings.of(entry)));
    } else if (entry.kind == EntryKind::Control && entry.failure) {
      findings.warnings.push_back("a timing control failed: " + entry.failure->describe());
    }
  }
  const auto has_verdicts = [](const PairResult& pair) { return !pair.findings.empty(); };
  if (!timings.any_controls() &&
      std::any_of(findings.pairs.begin(), findings.pairs.end(), has_verdicts)) {
    findings.warnings.emplace_back(
        "the recording has no timing controls, so an event that only follows how long the code ran "
        "may pass for a hit");
  }
}

void narrow_pairs(const std::vector<Event>& events, Findings& findings) {
  IdSet asked;
  for (const Event& event : events) asked.insert(event.id);
  for (PairResult& pair : findings.pairs) {
    for (const Event& event : events) {
      if (pair.failure || pair.measured.contains(event.id)) continue;
      findings.warnings.push_back(
          fmt::format("{} was not measured in {}", event.label(), pair.name));
    }
    pair.measured = pair.measured.intersection(asked);
    std::erase_if(pair.findings, [&](const Finding& one) { return !asked.contains(one.event); });
  }
}

}  // namespace

bool Findings::any_failure() const {
  const auto any = [](const auto& items, auto test) {
    return std::any_of(items.begin(), items.end(), test);
  };
  const auto failed = [](const auto& result) { return result.failure.has_value(); };
  return any(pairs, failed) || any(timelines, failed) ||
         any(measured, [&](const Entry* entry) { return failed(*entry); }) ||
         any(scans, [](const ScanResult& scan) { return scan.any_failure(); });
}

Findings draw_findings(const Recording& recording, const EventTable& table,
                       const Questions& questions) {
  Findings findings;
  const bool everything = questions.pairs.empty() && questions.scans.empty();
  if (everything || !questions.pairs.empty()) add_pairs(recording, questions, findings);
  if (!questions.events.empty()) narrow_pairs(questions.events, findings);
  if (everything) add_every_result(recording, table, questions, findings);
  if (!questions.events.empty() && !(findings.measured.empty() && findings.timelines.empty())) {
    findings.warnings.emplace_back(
        "-e narrows only pairs and scans; the other results show every event that they counted");
  }
  for (const std::string& prefix : questions.scans) {
    findings.scans.push_back(analyze_named_scan(recording, prefix, table, questions.events));
  }
  return findings;
}

}  // namespace m1pmu
