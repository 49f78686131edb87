#include "analysis/identify/observations.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/classes/as_written.h"
#include "base/text.h"
#include "chip/chip.h"

namespace m1pmu {
namespace {

constexpr std::uint16_t kLastNarrowId = 0xff;
constexpr std::uint16_t kLastWideId = 0xffff;

// The least that the sum can be if `sign` is 1, and the most if it is -1.
double sum_bound(const QuantitySum& sum, const AmountColumns& amounts, std::size_t row, int sign) {
  double total = sum.constant;
  for (const auto& [factor, quantity] : sum.terms) {
    const Amount& amount = amounts[quantity][row];
    if (factor != 0) total += factor * (factor * sign > 0 ? amount.least : amount.most);
  }
  return total;
}

// A scan counts the events that a table names, so it is no independent evidence.
std::vector<Located> telling_measurements(const CoreParts& parts) {
  std::vector<Located> rows;
  for (const Recording* part : parts) {
    for (const Located& row : whole_measurements(*part)) {
      if (!row.entry->is<ScanEntry>()) rows.push_back(row);
    }
  }
  return rows;
}

// The ids that a survey of wide selectors found; nothing if there was no survey.
std::optional<IdSet> surveyed_ids(const CoreParts& parts) {
  for (const Recording* part : parts) {
    for (const Entry& entry : part->entries) {
      if (!entry.is<SurveyEntry>() || entry.failure) continue;
      IdSet found;
      for (const Measurement& measurement : entry.measurements) {
        for (const Series& series : measurement.counts.series) found.insert(series.event);
      }
      return found;
    }
  }
  return std::nullopt;
}

// As the chip's name or the backend's probe gives it.
std::optional<std::uint64_t> stated_selector_bits(const CoreParts& parts) {
  for (const Recording* part : parts) {
    const Source& source = part->source;
    if (const Chip& chip = find_chip(source.chip); chip != unknown_chip())
      return chip.selector_bits;
    const auto probed = source.machine.find("selector_bits");
    if (probed != source.machine.end()) return parse_unsigned(probed->second);
  }
  return std::nullopt;
}

// A sweep with --events runs no survey, so the lack of one does not show narrow selectors.
bool every_sweep_was_narrowed(const std::vector<Located>& rows) {
  bool narrowed = false;
  for (const Located& row : rows) {
    if (!row.entry->is<ControlEntry>()) continue;
    if (row.entry->as<ControlEntry>().ids.empty()) return false;
    narrowed = true;
  }
  return narrowed;
}

Amount fixed_amount(const Samples& samples, const Samples& harness, double repetitions) {
  const std::optional<Rate> rate = rate_of(samples, harness, repetitions);
  return rate ? Amount{rate->value, rate->value} : Amount{};
}

class AmountFinder {
 public:
  AmountFinder(const Meanings& meanings, AmountColumns& amounts)
      : quantities_(meanings.quantities), amounts_(amounts) {}

  void fill(const Located& located, std::size_t row) {
    const Measurement& measurement = *located.measurement;
    const Counts& harness = located.entry->harness;
    amounts_[kCyclesQuantity][row] =
        fixed_amount(measurement.counts.cycles, harness.cycles, measurement.repetitions);
    const Amount instructions = fixed_amount(measurement.counts.instructions, harness.instructions,
                                             measurement.repetitions);
    amounts_[kInstructionsQuantity][row] = instructions;
    const std::optional<std::vector<double>> classes = count_classes(located);
    if (classes) {
      const auto size = static_cast<double>(measurement.code.size());
      if (instructions == Amount{}) amounts_[kInstructionsQuantity][row] = {size, size};
      const double in_a_row = measurement.repetitions /
                              static_cast<double>(std::max<std::uint64_t>(measurement.turns, 1));
      const double bytes = in_a_row * size * kInstructionBytes;
      amounts_[kCodeBytesQuantity][row] = {bytes, bytes};
    }
    const Amount& each = amounts_[kInstructionsQuantity][row];
    amounts_[kRunQuantity][row] = {each.least * measurement.repetitions,
                                   each.most * measurement.repetitions};
    const auto turns = static_cast<double>(measurement.turns);
    amounts_[kTurnsQuantity][row] = {turns, turns};
    Amounts stated = stated_amounts(measurement);
    const auto rest = stated.extract("else");
    for (std::size_t index = 0; index < quantities_.size(); ++index) {
      using enum Quantity::Origin;
      const Quantity& quantity = quantities_[index];
      Amount& amount = amounts_[index][row];
      if (quantity.origin == Measured || quantity.origin == Event) continue;
      if (const auto said = stated.find(quantity.name); said != stated.end()) {
        amount = said->second;
        stated.erase(said);
      } else if (quantity.origin == Code) {
        if (classes) amount = {(*classes)[index], (*classes)[index]};
      } else if (quantity.origin == Condition) {
        amount = certainly_holds(quantity.condition, amounts_, row) ? Amount{1, 1} : Amount{0, 0};
      } else {
        amount = quantity.origin == Behaviour && rest ? rest.mapped()
                                                      : amount_of(quantity.range, amounts_, row);
      }
    }
    for (const auto& unknown : stated) unknown_words_.emplace(unknown.first, measurement.name);
  }

  std::vector<std::string> warnings() const {
    constexpr std::size_t kMostShown = 5;
    std::vector<std::string> known;
    known.reserve(quantities_.size());
    for (const Quantity& quantity : quantities_) known.push_back(quantity.name);
    std::vector<std::string> warnings;
    for (const auto& [word, where] : unknown_words_) {
      if (warnings.size() == kMostShown) break;
      warnings.push_back(fmt::format("{} says that it does {}, which the meanings do not define.{}",
                                     quote(where), quote(word), did_you_mean(word, known)));
    }
    return warnings;
  }

 private:
  // The quantities to which one instruction adds, and how much.
  using WordClasses = std::vector<std::pair<std::size_t, unsigned>>;

  static Amounts stated_amounts(const Measurement& measurement) {
    try {
      return parse_amounts(measurement.does);
    } catch (const Error& error) {
      throw Error(ErrorKind::Recording, quote(measurement.name) + ": " + error.failure().message);
    }
  }

  const WordClasses& classes_of(std::uint32_t word) {
    const auto [found, is_new] = words_.try_emplace(word);
    if (!is_new) return found->second;
    const Instruction instruction = decode(word);
    for (std::size_t index = 0; index < quantities_.size(); ++index) {
      const CodeClass& code = quantities_[index].code;
      if (const unsigned n = code ? code(instruction) : 0) found->second.emplace_back(index, n);
    }
    return found->second;
  }

  // By quantity. Nothing if the code does not say what ran.
  std::optional<std::vector<double>> count_classes(const Located& located) {
    if (!runs_as_written(located)) return std::nullopt;
    std::vector<double> counts(quantities_.size());
    for (const std::uint32_t word : located.measurement->code) {
      for (const auto& [index, n] : classes_of(word)) counts[index] += n;
    }
    return counts;
  }

  const std::vector<Quantity>& quantities_;
  AmountColumns& amounts_;
  std::unordered_map<std::uint32_t, WordClasses> words_;
  std::map<std::string, std::string> unknown_words_;  // each with a measurement that uses it
};

}  // namespace

Amount amount_of(const SumRange& range, const AmountColumns& amounts, std::size_t row) {
  Amount amount;
  if (range.least) amount.least = std::max(0.0, sum_bound(*range.least, amounts, row, 1));
  if (range.most) amount.most = std::max(0.0, sum_bound(*range.most, amounts, row, -1));
  return amount;
}

bool certainly_holds(const CodeCondition& condition, const AmountColumns& amounts,
                     std::size_t row) {
  for (const std::vector<QuantitySum>& all : condition) {
    std::size_t held = 0;
    while (held < all.size() && sum_bound(all[held], amounts, row, 1) >= 0) ++held;
    if (held == all.size()) return true;
  }
  return condition.empty();
}

std::span<const RateCell> Observations::column(std::size_t event) const {
  const auto filled = filled_columns.find(event);
  return filled == filled_columns.end() ? rates.column(event)
                                        : std::span<const RateCell>(filled->second);
}

Observations::Observations(const CoreParts& parts, const Meanings& meanings)
    : meanings(meanings),
      rates(telling_measurements(parts)),
      amounts(meanings.quantities.size(), std::vector<Amount>(rates.rows().size())) {
  for (std::size_t at = 0; at < parts.size(); ++at) {
    recording_of.insert(recording_of.end(), telling_measurements({parts[at]}).size(), at);
  }
  AmountFinder finder(meanings, amounts);
  const std::optional<IdSet> surveyed = surveyed_ids(parts);
  IdSet read;
  for (std::size_t row = 0; row < rates.rows().size(); ++row) {
    finder.fill(rates.rows()[row], row);
    const Entry& entry = *rates.rows()[row].entry;
    const IdSet& swept = rates.rows()[row].measurement->counts.swept;
    read.insert(swept);
    looked_at_all.push_back(entry.is<PairEntry, ControlEntry>() && surveyed &&
                            swept.intersection(*surveyed) == *surveyed);
  }
  warnings = finder.warnings();

  IdSet counted;
  for (std::size_t event = 0; event < rates.events().size(); ++event) {
    const EventId id = rates.events()[event];
    const std::span<const RateCell> column = rates.column(event);
    read.insert(id);
    const auto counts = [](const RateCell& cell) { return cell.low >= kLiveRate; };
    if (std::none_of(column.begin(), column.end(), counts)) continue;
    live.push_back(event);
    counted.insert(id);
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (!looked_at_all[row] || column[row].measured()) continue;
      filled_columns.try_emplace(event, column.begin(), column.end()).first->second[row].value = 0;
    }
  }
  for (const EventId id : read.list()) {
    if (!counted.contains(id)) silent.insert(id);
  }

  const std::optional<std::uint64_t> stated = stated_selector_bits(parts);
  const bool wide = surveyed || stated.value_or(0) > 8 ||
                    (!live.empty() && rates.events()[live.back()].value > kLastNarrowId);
  selector_bits = wide ? 16 : 8;
  const IdSet every_id({1}, {wide ? kLastWideId : kLastNarrowId});
  const bool may_be_wide = !stated && every_sweep_was_narrowed(rates.rows());
  selectable = may_be_wide ? IdSet({1}, {kLastWideId}) : every_id;
  complete = surveyed || read.intersection(every_id) == every_id;
  chose_counters = std::ranges::none_of(
      parts, [](const Recording* part) { return part->source.backend == "perf"; });
  if (!complete) {
    warnings.push_back(fmt::format(
        "only {} measured, and any name may belong to another, so none is given. Sweep without "
        "--events, or add a recording that has every id",
        count_of(read.size(), "id") + (read.size() == 1 ? " was" : " were")));
  }
}

}  // namespace m1pmu
