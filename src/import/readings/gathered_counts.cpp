#include "import/readings/gathered_counts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// "firestorm", of "apple_firestorm_pmu/rbf/u".
std::string core_in_spelling(std::string_view spelling) {
  const std::vector<std::string_view> words = split(spelling.substr(0, spelling.find('/')), '_');
  const bool is_pmu = spelling.find('/') != std::string_view::npos && words.size() == 3;
  return is_pmu ? to_lower(words[1]) : "";
}

const Chip& chip_of_counts(const std::string& file, const std::vector<std::string>& spellings,
                           const ImportOptions& options) {
  const Chip* found = options.chip ? &find_chip(*options.chip) : nullptr;
  for (const std::string& spelling : spellings) {
    for (const Chip& chip : known_chips()) {
      if (!chip.type_of_core(core_in_spelling(spelling))) continue;
      if (found && *found != chip) {
        throw Error(ErrorKind::Recording,
                    fmt::format("{} is an event of {}, not of {}. Import one chip's counts at a "
                                "time, and give its name to --chip",
                                quote(spelling), chip.name, found->name),
                    file);
      }
      found = &chip;
    }
  }
  return found ? *found : find_chip(options.usual_chip);
}

std::string fixed_label(Counter counter) {
  return counter == kCycleCounter ? "cycles" : "instructions";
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

std::optional<SpeltEvent> read_spelling(std::string_view spelling, const EventTable& table) {
  std::string text = to_lower(spelling);
  const bool has_pmu = std::count(text.begin(), text.end(), '/') == 2;
  const std::size_t end = text.rfind(has_pmu ? '/' : ':');
  const std::string modifiers = end == std::string::npos ? "" : text.substr(end + 1);
  const auto has = [&](char letter) { return modifiers.find(letter) != std::string::npos; };
  // What the kernel alone did is not a count of the program's code.
  if (modifiers.find_first_not_of("ukhgpdwes") != std::string::npos || (has('k') && !has('u'))) {
    return std::nullopt;
  }
  if (end != std::string::npos) text.resize(has_pmu ? end + 1 : end);
  std::replace(text.begin(), text.end(), ' ', '_');
  try {
    if (!table.may_resolve(text)) return std::nullopt;
    const Event event = table.resolve(text);
    const bool by_fixed_name =
        text.find("cycles") != std::string::npos || text.find("instructions") != std::string::npos;
    return SpeltEvent{event.fixed_counter && by_fixed_name ? fixed_label(*event.fixed_counter)
                                                           : to_string(event.id),
                      table.chip().type_of_core(core_in_spelling(text)), has('u') && !has('k')};
  } catch (const Error&) {
    return std::nullopt;
  }
}

GatheredCounts::GatheredCounts(std::string file, const std::vector<std::string>& spellings,
                               const ImportOptions& options)
    : file_(std::move(file)),
      options_(options),
      table_(options.load_events(chip_of_counts(file_, spellings, options))) {
  read_spellings(spellings);
  if (!events_.empty()) return;
  throw Error(ErrorKind::Recording,
              fmt::format("it has no known event of chip {}, only {}. `m1pmu events` lists the "
                          "names. --chip names another chip, --db adds names, and --column "
                          "TITLE=EVENT says what a table's column holds",
                          table_.chip().name, spellings.empty() ? "names" : some_of(spellings)),
              file_);
}

void GatheredCounts::read_spellings(const std::vector<std::string>& spellings) {
  std::vector<std::optional<SpeltEvent>> read;
  read.reserve(spellings.size());
  std::set<std::string> named;
  for (const std::string& spelling : spellings) {
    const std::optional<SpeltEvent>& event = read.emplace_back(read_spelling(spelling, table_));
    if (event && event->core) pmus_.insert(*event->core);
    if (event && !parse_raw_event(spelling)) named.insert(event->label);
  }
  std::set<std::pair<std::string, std::optional<CoreType>>> taken;
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    std::optional<SpeltEvent>& event = read[i];
    if (event && !event->core && pmus_.size() == 1) event->core = *pmus_.begin();
    // Beside the events of two PMUs, one that names neither may be the sum of both.
    const bool mixed = event && !event->core && pmus_.size() > 1;
    // A bare id such as R2 may be meant as something else, so it gives way to the event's name.
    const bool gives_way = event && parse_raw_event(spellings[i]) && named.contains(event->label);
    if (!event || mixed || gives_way || !taken.emplace(event->label, event->core).second) {
      (!event ? unknown_ : mixed ? mixed_ : repeated_).push_back(spellings[i]);
      continue;
    }
    // CORE_ACTIVE_CYCLE is the cycles, unless the file has the fixed counter too.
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

void GatheredCounts::add(const CountedCode& code, const SpeltEvent& event,
                         const ForeignCount& count) {
  const std::optional<CoreType> stated = event.core ? event.core : code.core;
  core_assumed_ = core_assumed_ || (!stated && !options_.core);
  CoreItems& core = cores_[stated.value_or(options_.core.value_or(CoreType::Performance))];
  const auto [place, fresh] = core.places.try_emplace(code.name, core.items.size());
  if (fresh) core.items.push_back({code.name, {}});
  EventSamples& samples = core.items[place->second].points[code.n][event.label];
  if (!count.value) {
    core.missing.insert(event.label);
    return;
  }
  core.counted = true;
  samples.values.push_back(*count.value);
  samples.share = std::min(samples.share, count.share);
}

Entry GatheredCounts::entry_of(const Item& item, const std::string& parameter) const {
  Entry entry{.name = item.name, .events = labels_};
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
      entry.kind = EntryKind::Scan;
      entry.parameter = parameter;
      measurement.name += fmt::format("_{}", *n);
    }
    std::size_t runs = 0;
    for (const auto& [label, samples] : point) {
      if (samples.values.empty()) continue;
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
    entry.runs += runs;
  }
  return entry;
}

void GatheredCounts::add_remarks(ImportedReadings& readings) const {
  if (!unknown_.empty()) {
    readings.notes.push_back(
        fmt::format("left out, as no event of {}: {}", table_.chip().phrase(), some_of(unknown_)));
  }
  if (!repeated_.empty()) {
    readings.warnings.push_back("left out, as a second count of one event: " + some_of(repeated_));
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
  if (!scaled_.empty()) {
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

void GatheredCounts::finish(const std::string& tool, const std::string& parameter,
                            ImportedReadings& readings) {
  std::erase_if(cores_, [](const auto& core) { return !core.second.counted; });
  if (cores_.empty()) {
    std::vector<std::string> spellings;
    spellings.reserve(events_.size());
    for (const auto& [spelling, event] : events_) spellings.push_back(spelling);
    throw Error(ErrorKind::Recording, "none of its events was counted: " + some_of(spellings),
                file_);
  }
  const Chip& chip = table_.chip();
  std::vector<std::string> found;
  for (const auto& [type, core] : cores_) {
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
        "the counts are of mixed cores: {}. They are kept apart, and `analyze` shows one type at a "
        "time",
        fmt::join(found, " and ")));
  } else if (options_.core && !cores_.contains(*options_.core)) {
    readings.warnings.push_back("--core is not used: the file says that its counts are of " +
                                found.front());
  }
}

}  // namespace m1pmu
