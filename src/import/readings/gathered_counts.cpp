#include "import/readings/gathered_counts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "import/readings/key_columns.h"

namespace m1pmu {
namespace {

const Chip& chip_of_counts(const std::string& file, const std::vector<std::string>& spellings,
                           const ImportOptions& options) {
  const Chip* found = options.chip ? &find_chip(*options.chip) : nullptr;
  for (const std::string& spelling : spellings) {
    const std::optional<Part> pmu = pmu_of_spelling(spelling);
    if (!pmu || (options.chip && *pmu->chip == unknown_chip())) continue;
    if (found && *found != *pmu->chip) {
      throw Error(ErrorKind::Recording,
                  fmt::format("{} is an event of {}, not of {}. Import one chip's counts at a "
                              "time, and give its name to --chip",
                              quote(spelling), pmu->chip->phrase(), found->phrase()),
                  file);
    }
    found = pmu->chip;
  }
  return found ? *found : find_chip(options.usual_chip);
}

// A recording holds whole numbers, so fractions are stored as the counts of many repetitions.
template <typename Point>
double repetitions_for(const Point& point) {
  constexpr double kMostRepetitions = 1e6;
  constexpr double kLargestExactCount = 0x1p53;
  bool whole = true;
  double largest = 0;
  for (const auto& [label, samples] : point) {
    for (const double value : samples.values) {
      whole = whole && value == std::floor(value);
      largest = std::max(largest, value);
    }
  }
  double repetitions = whole ? 1 : kMostRepetitions;
  while (repetitions > 1 && largest * repetitions > kLargestExactCount) repetitions /= 10;
  return repetitions;
}

}  // namespace

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t kMostShown = 12;
  const std::size_t more = names.size() - std::min(names.size(), kMostShown);
  names.resize(names.size() - more);
  for (std::string& name : names) name = quote(name);
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more));
}

GatheredCounts::GatheredCounts(std::string file, const std::vector<std::string>& spellings,
                               const ImportOptions& options)
    : file_(std::move(file)),
      options_(options),
      table_(options.load_events(chip_of_counts(file_, spellings, options))) {
  read_spellings(spellings);
  if (!events_.empty()) return;
  const auto result = std::ranges::find_if(spellings, names_result);
  const std::string example =
      result == spellings.end()
          ? ""
          : fmt::format(", as in --column {}", printable(shell_quote(*result + "=cycles")));
  throw Error(
      ErrorKind::Recording,
      fmt::format("it has no known event of chip {}, only {}. `m1pmu events` lists the "
                  "names. --chip names another chip, --db adds names, and --column "
                  "TITLE=EVENT says what a table's column holds{}",
                  table_.chip().name, spellings.empty() ? "names" : some_of(spellings), example),
      file_);
}

void GatheredCounts::read_spellings(const std::vector<std::string>& spellings) {
  std::vector<std::optional<SpeltEvent>> read;
  read.reserve(spellings.size());
  std::set<std::string> named;
  std::map<bool, std::set<std::string>> by_mode;  // the labels with the modifier u, and without
  for (const std::string& spelling : spellings) {
    const std::optional<SpeltEvent>& event = read.emplace_back(read_spelling(spelling, table_));
    if (event && event->core) pmus_.insert(*event->core);
    if (event && !parse_raw_event(spelling)) named.insert(event->label);
    if (event) by_mode[event->user_only].insert(event->label);
  }
  const bool user_only = by_mode[true].size() >= by_mode[false].size();
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    std::optional<SpeltEvent>& event = read[i];
    if (event && !event->core && pmus_.size() == 1) event->core = *pmus_.begin();
    // If the file has events of two PMUs, one that names neither may be the sum of both.
    const bool mixed = event && !event->core && pmus_.size() > 1;
    // A title that reads as a raw id, such as R2, may mean something else. It is dropped if the
    // file also has that event by name.
    const bool gives_way = event && parse_raw_event(spellings[i]) && named.contains(event->label);
    // If an event was counted both with and without the kernel's work, keep the mode that most
    // events have. A ratio across the two modes would mean nothing.
    const bool other_mode =
        event && event->user_only != user_only && by_mode[user_only].contains(event->label);
    if (!event || mixed) {
      (mixed ? mixed_ : unknown_).push_back(spellings[i]);
      continue;
    }
    if (gives_way || other_mode) {
      repeated_.insert(spellings[i]);
      continue;
    }
    // CORE_ACTIVE_CYCLE is stored as the cycles, and INST_ALL as the instructions, unless the file
    // has the fixed counter too.
    const std::optional<Counter> fixed = table_.resolve(event->label).fixed_counter;
    if (fixed && !named.contains(fixed_label(*fixed))) event->label = fixed_label(*fixed);
    if (std::count(labels_.begin(), labels_.end(), event->label) == 0) {
      labels_.push_back(event->label);
    }
    events_.emplace(spellings[i], *event);
  }
}

const SpeltEvent* GatheredCounts::event(const std::string& spelling) const {
  const auto found = events_.find(spelling);
  return found == events_.end() ? nullptr : &found->second;
}

std::string GatheredCounts::default_name() const { return std::filesystem::path(file_).stem(); }

void GatheredCounts::add(const CountedSubject& code, const std::string& spelling,
                         const ForeignCount& count) {
  const SpeltEvent& event = events_.at(spelling);
  const std::optional<CoreType> stated = event.core ? event.core : code.core;
  core_assumed_ = core_assumed_ || (!stated && !options_.core);
  CoreItems& core = cores_[stated.value_or(options_.core.value_or(CoreType::Performance))];
  if (!count.value) {
    core.missing.insert(event.label);
    return;
  }
  const auto [place, fresh] = core.places.try_emplace(code.name, core.items.size());
  if (fresh) core.items.push_back({code.name, {}});
  EventSamples& samples = core.items[place->second].points[code.n][event.label];
  if (!samples.runs.empty() && samples.runs.back() == run_) {
    repeated_.insert(spelling);
    return;
  }
  samples.values.push_back(*count.value);
  samples.runs.push_back(run_);
  samples.share = std::min(samples.share, count.share);
  core.shares[event.label] += count.share;
  core.total += *count.value;
}

Entry GatheredCounts::entry_of(const Item& item, const std::string& parameter) const {
  Entry entry{SingleEntry{{labels_}}, item.name};
  if (item.points.size() > limits::kScanPoints) {
    throw Error(ErrorKind::Limit,
                fmt::format("the curve {} has {} points, and the limit is {}", quote(item.name),
                            item.points.size(), limits::kScanPoints),
                file_);
  }
  for (const auto& [n, point] : item.points) {
    Measurement& measurement = entry.measurements.emplace_back(
        Measurement{.name = item.name, .repetitions = repetitions_for(point), .at = n});
    if (n) {
      entry.kind = ScanEntry{{labels_}, parameter};
      measurement.name += fmt::format("_{}", *n);
    }
    const std::vector<std::uint64_t>& first_runs = point.begin()->second.runs;
    const bool in_passes =
        std::ranges::any_of(point, [&](const auto& one) { return one.second.runs != first_runs; });
    std::size_t runs = 0;
    for (const auto& [label, samples] : point) {
      if (in_passes) measurement.runs_of[label] = samples.runs;
      Counts& counts = measurement.counts;
      const std::optional<EventId> id = parse_event_id(label);
      Samples& stored = id                  ? counts.samples_of(*id, std::nullopt)
                        : label == "cycles" ? counts.cycles
                                            : counts.instructions;
      for (const double value : samples.values) {
        stored.push_back(static_cast<std::uint64_t>(std::round(value * measurement.repetitions)));
      }
      if (samples.share < 1) measurement.scaled[label] = samples.share;
      runs = std::max(runs, stored.size());
    }
    entry.tally.runs += runs;
  }
  return entry;
}

void GatheredCounts::add_remarks(ImportedReadings& readings) const {
  if (!unknown_.empty()) {
    readings.notes.push_back(
        fmt::format("left out, as no event of {}: {}", table_.chip().phrase(), some_of(unknown_)));
  }
  if (!repeated_.empty()) {
    readings.warnings.push_back("left out, as a second count of one event: " +
                                some_of({repeated_.begin(), repeated_.end()}));
  }
  if (!mixed_.empty()) {
    readings.warnings.push_back(
        "left out, as counts that may be of mixed cores, since they name no PMU: " +
        some_of(mixed_));
  }
  if (!options_.chip && pmus_.empty()) {
    readings.notes.push_back(fmt::format("the counts are taken to be of {}; --chip names another",
                                         table_.chip().phrase()));
  }
  if (!options_.chip && table_.chip() == unknown_chip() && !pmus_.empty()) {
    readings.notes.emplace_back("the PMU's name is of no known chip; --chip says which it is like");
  }
  if (core_assumed_) {
    readings.notes.emplace_back(
        "counts that name no core are taken to be of a performance core; --core names another");
  }
  const auto names = [&](const std::set<std::string>& labels) {
    std::vector<std::string> shown;
    shown.reserve(labels.size());
    for (const std::string& label : labels) {
      shown.push_back(parse_event_id(label) ? table_.resolve(label).label() : label);
    }
    return some_of(shown);
  };
  if (!missing_.empty()) readings.notes.push_back("not always counted: " + names(missing_));
  if (!scaled_.empty() && cores_.size() > 1) {
    readings.warnings.emplace_back(
        "each type of core counted for part of the time, so its counts are estimates. Pin the "
        "program to one type with taskset");
  } else if (!scaled_.empty()) {
    readings.warnings.push_back(
        "perf counted these for part of the time and scaled them up, so they are estimates: " +
        names(scaled_) + ". `m1pmu plan` gives a command that counts them throughout");
  }
  const auto user_only = [](const auto& item) { return item.second.user_only; };
  if (std::any_of(events_.begin(), events_.end(), user_only) &&
      !std::all_of(events_.begin(), events_.end(), user_only)) {
    readings.warnings.emplace_back(
        "only some events have the modifier u, so the others may include the kernel's work");
  }
}

void GatheredCounts::finish(const std::string& tool, const std::string& parameter, First first,
                            ImportedReadings& readings) {
  std::erase_if(cores_, [](const auto& core) { return core.second.items.empty(); });
  if (cores_.empty()) {
    std::vector<std::string> spellings;
    spellings.reserve(events_.size());
    for (const auto& [spelling, event] : events_) spellings.push_back(spelling);
    throw Error(ErrorKind::Recording, "none of its events was counted: " + some_of(spellings),
                file_);
  }
  const Chip& chip = table_.chip();
  std::vector<std::string> found;
  std::vector<CoreType> types;
  types.reserve(cores_.size());
  for (const auto& [type, core] : cores_) types.push_back(type);
  if (first == First::BusiestCore) {
    // Rank the cores by how long they counted. With `perf stat -a` they all count all the time, and
    // then the size of their counts decides.
    const auto busy = [&](CoreType type) {
      const CoreItems& core = cores_.at(type);
      double most = 0;
      for (const auto& [label, shares] : core.shares) most = std::max(most, shares);
      return std::pair(most / static_cast<double>(core.items.size()), core.total);
    };
    std::stable_sort(types.begin(), types.end(),
                     [&](CoreType a, CoreType b) { return busy(a) > busy(b); });
  }
  for (const CoreType type : types) {
    const CoreItems& core = cores_.at(type);
    Recording& part = readings.parts.emplace_back();
    part.source = {.backend = "import",
                   .chip = std::string(chip.name),
                   .core = std::string(chip.core_name(type)),
                   .credit = fmt::format("{}, from {}", tool,
                                         std::filesystem::path(file_).filename().string())};
    missing_.insert(core.missing.begin(), core.missing.end());
    for (const Item& item : core.items) {
      part.entries.push_back(entry_of(item, parameter));
      for (const auto& [n, point] : item.points) {
        for (const auto& [label, samples] : point) {
          if (samples.share < 1) scaled_.insert(label);
        }
      }
    }
    found.push_back(fmt::format("{} (--core {})", part.source.core, to_string(type).front()));
  }
  add_remarks(readings);
  if (cores_.size() > 1) {
    readings.warnings.push_back(fmt::format(
        "the counts are of mixed cores: {}. They are kept apart, and `analyze` shows the first{} "
        "unless --core names another",
        fmt::join(found, " and "), first == First::BusiestCore ? ", which ran most," : ""));
  } else if (options_.core && !cores_.contains(*options_.core)) {
    readings.warnings.push_back("--core is not used: the file says that its counts are of " +
                                found.front());
  }
}

}  // namespace m1pmu
