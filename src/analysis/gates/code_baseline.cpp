#include "analysis/gates/code_baseline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/metrics/metrics.h"
#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"
#include "base/text.h"
#include "model/provenance.h"

namespace m1pmu {
namespace {

// Stray events move a metric that is a fraction by less than one percentage point.
constexpr double kStrayFraction = 0.01;

std::string machine_fact(const Source& source, const std::string& key) {
  const auto found = source.machine.find(key);
  return found == source.machine.end() ? "none" : found->second;
}

// A model is identified by a checksum of its figures, so its file may be moved or renamed.
std::string model_identity(const Source& source) {
  const std::optional<ModelUsed> model = model_used(source.machine);
  if (!model) return "built in";
  return model->checksum.empty() ? model->name : fmt::format("{} {}", model->name, model->checksum);
}

// Describes the first difference in backend, chip, core or model, or nothing if there is none.
std::optional<std::string> why_not_comparable(const Source& then, const Source& now) {
  const auto facts = [](const Source& source) {
    return std::vector<std::pair<std::string, std::string>>{
        {"backend", source.backend},
        {"chip", source.chip},
        {"core", source.core},
        {"model", model_identity(source)},
        {"--scramble", machine_fact(source, "scramble")},
        {"core's MIDR", machine_fact(source, "midr")}};
  };
  const auto before = facts(then);
  const auto after = facts(now);
  const auto [was, is] = std::mismatch(before.begin(), before.end(), after.begin());
  if (was == before.end()) return std::nullopt;
  return fmt::format("its {} is {}, and this run's is {}", was->first, quote(was->second),
                     quote(is->second));
}

double noise_level(const Source& source) {
  return parse_real(machine_fact(source, "noise")).value_or(0);
}

std::string name_for_limit(const Event& event) {
  if (!event.fixed_counter) return event.label();
  return event.fixed_counter == kCycleCounter ? "cycles" : "instructions";
}

// The counts of one round, in which each pass ran once. The fixed counters are read in every pass,
// so they have more samples than there are rounds.
Measurement one_round(const Measurement& all, std::size_t round, std::size_t rounds) {
  const auto pick = [&](const Samples& samples) {
    return samples.empty() ? Samples() : Samples{samples[round * samples.size() / rounds]};
  };
  Measurement one{.repetitions = all.repetitions, .spacing = all.spacing};
  one.counts.cycles = pick(all.counts.cycles);
  one.counts.instructions = pick(all.counts.instructions);
  for (const Series& series : all.counts.series) {
    one.counts.series.push_back({series.event, series.counter, pick(series.samples)});
  }
  return one;
}

std::size_t rounds_in(const Counts& counts) {
  std::size_t rounds = counts.cycles.size();
  for (const Series& series : counts.series) {
    if (!series.samples.empty()) rounds = std::min(rounds, series.samples.size());
  }
  return rounds;
}

// Cuts each list of samples to its middle two, which keeps the median and saves sorting it again.
Counts medians_of(Counts counts) {
  const auto cut = [](Samples& samples) {
    if (samples.empty()) return;
    std::ranges::sort(samples);
    samples = {samples[(samples.size() - 1) / 2], samples[samples.size() / 2]};
  };
  cut(counts.cycles);
  cut(counts.instructions);
  for (Series& series : counts.series) cut(series.samples);
  return counts;
}

// The uncertainty of the harness's own count. That count is subtracted from every run, so an error
// in it shifts them all and does not show in their scatter.
double doubt_about_harness(const Entry& entry, const Event& event) {
  const std::optional<Rate> share =
      rate_of(raw_counts_of(event, entry.harness), {}, entry.measurements.front().repetitions);
  return share ? share->interval.width() : 0;
}

// Whether the function's own code is the same while the rest of its file has changed. It may then
// be at another address, which changes the predictor entries that it shares with other code.
bool may_have_moved(const Entry& then, const Entry& now) {
  return !now.ran.call.empty() && then.ran.call == now.ran.call &&
         then.ran.memory == now.ran.memory && then.ran.parameters == now.ran.parameters &&
         then.ran.fingerprint != now.ran.fingerprint &&
         then.measurements.front().code == now.measurements.front().code;
}

std::string_view spacing_phrase(std::optional<CallSpacing> spacing) {
  return spacing == CallSpacing::Fenced  ? "a latency, from --latency"
         : spacing == CallSpacing::Alone ? "a latency, as each call was counted alone"
                                         : "a throughput";
}

void note_differences(const Entry& then, const Entry& now, std::vector<std::string>& warnings) {
  const auto note = [&](std::string_view what, const std::string& was, const std::string& is) {
    if (was == is) return;
    const std::string warning =
        fmt::format("the baseline's {} {}, and this run's {}", what, quote(was), quote(is));
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  };
  const auto settings = [](const Entry& entry) {
    std::vector<std::string> items;
    for (const auto& [name, value] : entry.ran.parameters) {
      items.push_back(fmt::format("{}={}", name, value));
    }
    return fmt::to_string(fmt::join(items, " "));
  };
  const auto compiler = [](const Entry& entry) {
    const auto found = entry.ran.compiler.find("version");
    return found == entry.ran.compiler.end() ? "none" : found->second;
  };
  note("call is", then.ran.call, now.ran.call);
  if (then.ran.call == now.ran.call) note("parameters are", settings(then), settings(now));
  note("memory is", then.ran.memory, now.ran.memory);
  note("compiler is", compiler(then), compiler(now));
}

}  // namespace

CodeBaseline::CodeBaseline(std::vector<Recording> parts, std::string file, Source source,
                           const EventTable& table, std::vector<GateLimit> limits)
    : file_(std::move(file)),
      source_(std::move(source)),
      table_(table),
      limits_(std::move(limits)) {
  for (GateLimit& limit : limits_) {
    if (to_lower(limit.name) == "wall_time") {
      throw Error(ErrorKind::Usage, "--fail-above: wall_time is for `stat`; gate on cycles here");
    }
    if (!resolve_metric_limit(limit, table)) limit.name = name_for_limit(table.resolve(limit.name));
  }
  refuse_repeated_limits(limits_);

  std::erase_if(parts, [](const Recording& part) { return !part.has<SingleEntry>(); });
  if (parts.empty()) {
    throw Error(ErrorKind::Usage,
                "it holds no result of `measure`; make one with `m1pmu measure -o`", file_);
  }
  const auto fitting = std::ranges::find_if(
      parts, [&](const Recording& part) { return !why_not_comparable(part.source, source_); });
  if (fitting == parts.end()) {
    throw Error(ErrorKind::Usage,
                fmt::format("it cannot be the baseline: {}. Repeat its options, or record it again",
                            why_not_comparable(parts.front().source, source_).value()),
                file_);
  }
  stored_ = std::move(*fitting);
  for (std::size_t i = 0; i < stored_.entries.size(); ++i) {
    if (stored_.entries[i].is<SingleEntry>()) places_[stored_.entries[i].name] = i;
  }
}

const Entry* CodeBaseline::stored_result(const std::string& name) const {
  const auto place = places_.find(name);
  if (place == places_.end()) return nullptr;
  const Entry& entry = stored_.entries[place->second];
  return entry.failure || entry.measurements.empty() ? nullptr : &entry;
}

bool CodeBaseline::repeats_exactly() const {
  return source_.simulated() && noise_level(source_) == 0 && noise_level(stored_.source) == 0 &&
         source_.seed == stored_.source.seed;
}

std::optional<GatedRuns> CodeBaseline::runs_of(const Entry& entry, const GateLimit& limit) const {
  const Measurement& measurement = entry.measurements.front();
  const Counts harness = medians_of(entry.harness);
  GatedRuns gated;
  if (names_metric(table_, limit.name)) {
    const MetricEvaluator metric(table_, source_, {limit.name});
    const std::optional<double> value = metric.evaluate(measurement, harness).value(limit.name);
    if (!value) return std::nullopt;
    gated.value = *value;
    const std::size_t rounds = rounds_in(measurement.counts);
    for (std::size_t round = 0; round < rounds; ++round) {
      const MetricReport report = metric.evaluate(one_round(measurement, round, rounds), harness);
      if (const std::optional<double> one = report.value(limit.name)) gated.runs.push_back(*one);
    }
  } else {
    const Event event = table_.resolve(limit.name);
    const Samples share = raw_counts_of(event, harness);
    const Samples samples = raw_counts_of(event, measurement.counts);
    gated.value = rate_of(samples, share, measurement.repetitions).value_or(Rate{}).value;
    for (const std::uint64_t sample : samples) {
      gated.runs.push_back(rate_of(Samples{sample}, share, measurement.repetitions).value().value);
    }
  }
  return gated.runs.empty() ? std::nullopt : std::optional(std::move(gated));
}

Allowance CodeBaseline::allowance_for(const Entry& then, const Entry& now,
                                      const GateLimit& limit) const {
  if (repeats_exactly()) {
    // With another number of runs, a function that draws random numbers sees other values and can
    // have another median. So the comparison is exact only for equal numbers of runs.
    const auto runs = [](const Entry& one) {
      return one.measurements.front().counts.cycles.size();
    };
    Allowance allowance{.exact = runs(then) == runs(now)};
    if (may_have_moved(then, now) && !counts_retired_instructions(limit.name)) {
      allowance.drift = usual_drift(limit.name);
      allowance.stray = limit.is_fraction ? kStrayFraction : kSilentShare;
    }
    return allowance;
  }
  const double level = std::max({1.0, noise_level(source_), noise_level(stored_.source)});
  Allowance allowance{.drift = level * usual_drift(limit.name),
                      .stray = limit.is_fraction ? kStrayFraction : kSilentShare * now.ran.expect};
  if (names_metric(table_, limit.name)) return allowance;
  const Event event = table_.resolve(limit.name);
  allowance.stray =
      std::max(allowance.stray, doubt_about_harness(then, event) + doubt_about_harness(now, event));
  return allowance;
}

std::vector<std::string> CodeBaseline::check_plan(const std::vector<std::string>& names,
                                                  bool latency, std::size_t samples) const {
  const std::size_t fewest_runs = repeats_exactly() ? 1 : kFewestRunsToJudge;
  if (!limits_.empty() && samples < fewest_runs) {
    throw Error(ErrorKind::Usage,
                fmt::format("--fail-above needs --samples {} or more where counts scatter; with "
                            "fewer, nothing is significant",
                            fewest_runs));
  }
  std::vector<std::string> warnings;
  for (const std::string& name : names) {
    const Entry* stored = stored_result(name);
    if (stored == nullptr) {
      warnings.push_back(fmt::format("{} {} the baseline, so it is compared with nothing",
                                     quote(name),
                                     places_.contains(name) ? "failed in" : "is not in"));
      continue;
    }
    if ((stored->measurements.front().spacing == CallSpacing::Fenced) != latency) {
      throw Error(
          ErrorKind::Usage,
          fmt::format("it was measured {} --latency, and a latency cannot be compared with a "
                      "throughput; {} that option, or record it again",
                      latency ? "without" : "with", latency ? "drop" : "add"),
          file_);
    }
    for (const GateLimit& limit : limits_) {
      require_usable_baseline(limit, runs_of(*stored, limit), fewest_runs, name, file_);
    }
  }
  const std::set<std::string> planned(names.begin(), names.end());
  std::vector<std::string> left_out;
  for (const auto& [name, place] : places_) {
    if (!planned.contains(name)) left_out.push_back(printable(name));
  }
  if (warnings.size() == names.size()) {
    throw Error(
        ErrorKind::Usage,
        fmt::format(
            "it has no counts of {}{}, so there is nothing to compare. Results are matched by name",
            printable(first_few(names)),
            left_out.empty() ? "" : ", only of " + first_few(left_out)),
        file_);
  }
  if (!left_out.empty()) {
    constexpr std::size_t kMostNamed = 20;
    warnings.push_back(fmt::format("the baseline also has {}, which this run does not measure",
                                   first_few(left_out, kMostNamed)));
  }
  return warnings;
}

ResultGate CodeBaseline::compare(const Entry& entry, std::vector<std::string>& warnings) const {
  ResultGate gate{.has_limits = !limits_.empty()};
  const Entry* stored = stored_result(entry.name);
  if (stored == nullptr || entry.failure) return gate;
  note_differences(*stored, entry, warnings);
  // Whether a function's calls can overlap is known only once it has run, so check_plan() could not
  // refuse this.
  const auto then = stored->measurements.front().spacing;
  const auto now = entry.measurements.front().spacing;
  const std::string trouble = !then || then == now
                                  ? ""
                                  : fmt::format(
                                        "the baseline is {}, and this run {}; record both with "
                                        "--latency",
                                        spacing_phrase(then), spacing_phrase(now));
  if (!gate.has_limits && !trouble.empty()) warnings.push_back(quote(entry.name) + ": " + trouble);
  const std::vector<GateLimit> shown = {{"cycles"}, {"instructions"}};
  for (const GateLimit& limit : gate.has_limits ? limits_ : shown) {
    GateCheck& check =
        gate.checks.emplace_back(check_limit(limit, runs_of(*stored, limit), runs_of(entry, limit),
                                             allowance_for(*stored, entry, limit)));
    if (!trouble.empty()) {
      check.verdict = GateVerdict::Error;
      check.trouble = trouble;
    }
    if (!gate.has_limits) check.verdict.reset();
  }
  return gate;
}

}  // namespace m1pmu
