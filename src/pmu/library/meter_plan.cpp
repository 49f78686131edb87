#include "pmu/library/meter_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "model/slots.h"

namespace m1pmu {
namespace {

constexpr std::string_view kDefaultMeterList = "cycles,instructions";
// Each name is tried on the counters, which takes time, and no PMU has room for nearly this many.
constexpr std::size_t kMostMeterNames = 256;

// Splits the list at its commas. Perf's braces for groups are dropped, since a meter has only one
// group anyway.
std::vector<std::string> pieces_of_list(std::string_view text) {
  std::string list(text);
  std::erase_if(list, [](char c) { return c == '{' || c == '}'; });
  std::vector<std::string> pieces;
  for (const std::string_view piece : split(list, ',')) {
    if (!trim(piece).empty()) pieces.emplace_back(trim(piece));
  }
  return pieces.empty() ? pieces_of_list(kDefaultMeterList) : pieces;
}

Failure about(const MeterEntry& entry, Failure failure) {
  constexpr std::size_t kLongestName = 80;
  failure.message = fmt::format("{} is not counted: {}",
                                printable(entry.name.substr(0, kLongestName)), failure.message);
  return failure;
}

}  // namespace

class MeterPlan::Builder {
 public:
  Builder(MeterPlan& plan, CounterBank& software, CounterBank* hardware)
      : plan_(plan), table_(*plan.target_.table), software_(software), hardware_(hardware) {}

  void add_list(std::string_view list) {
    if (hardware_ != nullptr) {
      add_event(plan_.names_.event("cycles"));
      add_event(plan_.names_.event("instructions"));
    }
    for (const std::string& piece : pieces_of_list(list)) {
      if (is_full()) return;
      try {
        for (const std::string& item : table_.expand_list(piece)) {
          if (is_full()) return;
          add_item(item);
          ++names_read_;
        }
      } catch (const Error& error) {
        ++names_read_;
        list_entry(add_entry({.name = piece, .refusal = error.failure()}));
      }
    }
  }

 private:
  bool is_full() {
    if (names_read_ < kMostMeterNames) return false;
    const Error error(ErrorKind::Usage,
                      fmt::format("a meter takes at most {} names. List fewer", kMostMeterNames));
    list_entry(add_entry({.name = "the rest of the list", .refusal = error.failure()}));
    return true;
  }

  void add_item(const std::string& item) {
    if (!names_metric(table_, item)) return list_entry(add_event(plan_.event_named(item)));
    const std::vector<MetricDefinition> metrics = metrics_named(table_, item);
    if (metrics.empty()) events_for_metrics(table_, item);  // this throws the reason
    for (const MetricDefinition& metric : metrics) list_entry(add_metric(metric));
  }

  std::size_t add_entry(MeterEntry entry) {
    plan_.entries_.push_back(std::move(entry));
    return plan_.entries_.size() - 1;
  }

  void list_entry(std::size_t index) {
    if (!std::exchange(plan_.entries_[index].listed, true)) plan_.listed_.push_back(index);
  }

  std::size_t add_event(const Countable& event) {
    if (plan_.find_event(event) == nullptr) {
      if (std::optional<Failure> refusal = try_to_count({event}))
        add_entry({.name = event.name, .event = event, .refusal = std::move(refusal)});
    }
    return plan_.find_event(event) - plan_.entries_.data();
  }

  std::size_t add_metric(const MetricDefinition& metric) {
    for (std::size_t i = 0; i < plan_.entries_.size(); ++i) {
      if (plan_.entries_[i].metric && plan_.entries_[i].name == metric.name) return i;
    }
    return add_entry({.name = std::string(metric.name),
                      .metric = std::make_shared<const MetricDefinition>(metric),
                      .refusal = try_to_count(metric)});
  }

  std::optional<Failure> try_to_count(const MetricDefinition& metric) try {
    std::vector<Countable> events = plan_.names_.item(metric.name);
    for (const std::string& name : metric.events) events.push_back(plan_.names_.in_formula(name));
    const MeterTarget& target = plan_.target_;
    if (target.apple_cpu && target.core && !plan_.slots_)
      plan_.slots_ = slots_of(table_, *target.core);
    if (target.pmu.is_apple() && metric.group != kRatiosGroup && !plan_.slots_)
      return Failure{ErrorKind::Access, "the width of this core is not known"};
    return try_to_count(events);
  } catch (const Error& error) {
    // Report it as Access and not Usage: the list is not wrong just because this chip lacks a
    // metric's event.
    return Failure{ErrorKind::Access, error.failure().message};
  }

  // Adds all the events or none, so that a metric that cannot be counted takes up no counter. They
  // must all belong to one bank.
  std::optional<Failure> try_to_count(const std::vector<Countable>& events) {
    const bool is_software = events.front().kind == Countable::Kind::Software;
    std::vector<Countable>& counted = is_software ? plan_.software_events_ : plan_.hardware_events_;
    std::vector<Countable> wanted = counted;
    for (const Countable& event : events) {
      const MeterEntry* known = plan_.find_event(event);
      if (known != nullptr && known->refusal) return known->refusal;
      if (event.happens_in_kernel) {
        return Failure{ErrorKind::Access,
                       "they happen in the kernel, and a meter counts only user mode. `m1pmu stat "
                       "--kernel` and getrusage() give them"};
      }
      if (event.kind == Countable::Kind::Foreign)
        return with_advice({ErrorKind::Access, std::string(plan_.names_.why_foreign())});
      const auto same = [&](const Countable& other) { return other.same_as(event); };
      if (std::ranges::none_of(wanted, same)) wanted.emplace_back(event).event.metrics.clear();
    }
    if (wanted.size() == counted.size()) return std::nullopt;
    try {
      (is_software ? software_ : *hardware_).choose(wanted);
    } catch (const Error& error) {
      return is_software ? error.failure() : with_advice(error.failure());
    }
    for (std::size_t place = counted.size(); place < wanted.size(); ++place)
      add_entry({.name = wanted[place].name, .event = wanted[place], .place = place});
    counted = std::move(wanted);
    return std::nullopt;
  }

  Failure with_advice(Failure failure) const {
    if (!plan_.target_.advice.empty()) failure.message += ". " + plan_.target_.advice;
    return failure;
  }

  MeterPlan& plan_;
  const EventTable& table_;
  CounterBank& software_;
  CounterBank* hardware_;
  std::size_t names_read_ = 0;
};

MeterPlan::MeterPlan(std::string_view list, MeterTarget target, CounterBank& software,
                     CounterBank* hardware)
    : target_(std::move(target)), names_(*target_.table, target_.pmu, target_.apple_cpu) {
  Builder(*this, software, hardware).add_list(list);
}

MeterCounts MeterPlan::no_counts() const {
  return {{std::vector<std::uint64_t>(software_events_.size())},
          {std::vector<std::uint64_t>(hardware_events_.size())}};
}

// On another maker's CPU, the name of an event of any Apple chip is taken for an event that this
// PMU lacks, and not for a mistake. So the same program runs on both.
Countable MeterPlan::event_named(std::string_view name) const {
  if (!target_.apple_cpu && !find_generic_event(name) && !target_.table->find(name)) {
    for (const Chip& chip : known_chips()) {
      if (const std::optional<Event> event = EventTable(chip).find(name))
        return {Countable::Kind::Foreign, event->label()};
    }
  }
  return names_.event(name);
}

const MeterEntry* MeterPlan::find_event(const Countable& event) const {
  const auto same = [&](const MeterEntry& entry) {
    return entry.event && entry.event->same_as(event);
  };
  const auto found = std::ranges::find_if(entries_, same);
  return found == entries_.end() ? nullptr : &*found;
}

const MeterEntry& MeterPlan::find(std::string_view name) const {
  for (const MeterEntry& entry : entries_) {
    if (entry.name == name) return entry;
  }
  const std::vector<std::string> items = target_.table->expand_list(name);
  const std::string item = to_lower(items.size() == 1 ? items.front() : name);
  if (names_metric(*target_.table, item)) {
    for (const MeterEntry& entry : entries_) {
      if (entry.name == item) return entry;
    }
    const std::vector<MetricDefinition> metrics = metrics_named(*target_.table, item);
    if (metrics.size() > 1) {
      throw Error(ErrorKind::Usage, fmt::format("{} is a group. Read its metrics, such as {}",
                                                quote(name), metrics.front().name));
    }
  } else if (const MeterEntry* entry = find_event(event_named(item))) {
    return *entry;
  }
  throw Error(ErrorKind::Usage,
              quote(name) + " is not counted. Add it to the list that the meter is made with");
}

std::optional<Failure> MeterPlan::failure_of(const MeterEntry& entry,
                                             const MeterCounts& counts) const {
  const std::optional<Failure>& failure =
      entry.refusal ? entry.refusal
                    : (entry.is_software() ? counts.software : counts.hardware).failure;
  return failure ? std::optional(about(entry, *failure)) : std::nullopt;
}

std::uint64_t MeterPlan::count_of(const MeterEntry& entry, const MeterCounts& counts) const {
  if (const std::optional<Failure> failure = failure_of(entry, counts)) throw Error(*failure);
  if (entry.metric) {
    throw Error(ErrorKind::Usage, entry.name +
                                      " is a metric, and has no whole count. Read it with "
                                      "m1pmu_read_metric() or Tally::metric()");
  }
  return (entry.is_software() ? counts.software : counts.hardware).totals[entry.place];
}

double MeterPlan::value_of(const MeterEntry& entry, const MeterCounts& counts) const {
  if (!entry.metric || failure_of(entry, counts))
    return static_cast<double>(count_of(entry, counts));
  // Whether one share is plausible depends on the others, so all the metrics are evaluated.
  std::vector<std::shared_ptr<const MetricDefinition>> metrics;
  for (const MeterEntry& other : entries_) {
    if (other.metric && !other.refusal) metrics.push_back(other.metric);
  }
  const auto count_of_event = [&](const std::string& name, const MetricDefinition&) {
    const MeterEntry* found = find_event(names_.in_formula(name));
    if (found == nullptr || found->refusal) return std::optional<FormulaCount>();
    return std::optional(FormulaCount{static_cast<double>(count_of(*found, counts))});
  };
  MetricValues values = evaluate_metrics(metrics, slots_, count_of_event);
  values.cap_units();
  if (const std::optional<double> value = values.value(entry.name)) return *value;
  throw Error(ErrorKind::Access,
              fmt::format("{} has no value in this region. {}", entry.name,
                          values.notes.empty() ? "Its formula divides by a count of 0"
                                               : values.notes.front()));
}

bool needs_counters(std::string_view list) {
  return std::ranges::any_of(pieces_of_list(list), [](const std::string& piece) {
    const std::optional<GenericEvent> generic = find_generic_event(piece);
    return !generic || generic->type != PERF_TYPE_SOFTWARE;
  });
}

}  // namespace m1pmu
