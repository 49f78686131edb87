#include "import/readings/table_axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// A table with only a few sizes of one test is read as separate measurements, to be compared. A
// curve needs kFewestInCurve points, or kFewestInRow if a second parameter makes it a row of a
// grid.
constexpr std::size_t kFewestInCurve = 8;
constexpr std::size_t kFewestInRow = 3;

std::set<double> values_in(const OtherColumn& column) {
  std::set<double> values;
  for (const std::optional<double> number : column.numbers) {
    if (number) values.insert(*number);
  }
  return values;
}

bool is_whole_value(double value) { return value == std::floor(value) && std::abs(value) < 0x1p63; }

bool can_be_n(const std::set<double>& values) {
  return !values.empty() && *values.begin() >= 0 && values.size() <= limits::kScanPoints &&
         std::ranges::all_of(values, is_whole_value);
}

std::size_t count_groups(const std::vector<CountedRow>& rows) {
  std::set<std::size_t> groups;
  for (const CountedRow& row : rows) groups.insert(row.group);
  return groups.size();
}

// The mean number of different values that a group has in the column.
double values_to_a_group(const OtherColumn& column, std::vector<CountedRow> rows) {
  const auto groups = static_cast<double>(count_groups(rows));
  split_groups(column, rows);
  return static_cast<double>(count_groups(rows)) / groups;
}

// Whether the column seems to hold results, although its title does not say so. Taken for a key, it
// would put every row in a measurement of its own.
bool looks_measured(const OtherColumn& column) {
  if (column.is_key || names_parameter(column.title) || !holds_numbers(column)) return false;
  const std::set<double> values = values_in(column);
  return 2 * values.size() > column.cells.size() &&
         (!column.before_counts || !std::ranges::all_of(values, is_whole_value));
}

bool is_evenly_stepped(const std::set<double>& values) {
  const double step = *std::next(values.begin()) - *values.begin();
  return std::adjacent_find(values.begin(), values.end(),
                            [&](double a, double b) { return b - a != step; }) == values.end();
}

// Whether a column with an event's title was set by the experimenter, and not counted. Counts of
// the same work are nearly equal, and different work gives unrelated values. A parameter varies
// widely while all else stays the same, and every curve goes through the same values.
bool was_set(const OtherColumn& column, const std::vector<CountedRow>& rows) {
  constexpr double kFarApart = 1.1;
  constexpr double kRecurs = 1.5;
  const std::set<double> values = values_in(column);
  if (!holds_numbers(column) || !can_be_n(values)) return false;
  const double each = values_to_a_group(column, rows);
  if (each < kFewestInRow || *values.rbegin() <= kFarApart * *values.begin()) return false;
  const auto groups = static_cast<double>(count_groups(rows));
  const auto different = static_cast<double>(values.size());
  if (groups > 1) return each * groups >= kRecurs * different && different <= 4 * each;
  return values.size() >= kFewestInCurve && is_evenly_stepped(values);
}

// Chooses the parameter with the most values, so that the order of the rows and columns does not
// matter. A title that names an amount, such as "size", counts double.
const OtherColumn* longest_axis(const std::vector<OtherColumn>& keys) {
  const OtherColumn* longest = nullptr;
  std::size_t most = 0;
  for (const OtherColumn& key : keys) {
    const std::set<double> values = values_in(key);
    if (!holds_numbers(key) || !can_be_n(values) || values.size() < kFewestInRow) continue;
    const std::size_t weight = values.size() * (names_amount(key.title) ? 2 : 1);
    if (weight < most) continue;
    most = weight;
    longest = &key;
  }
  return longest;
}

// The key to use as the curves' N. Returns null unless the curves would be long enough.
const OtherColumn* choose_n(const std::vector<OtherColumn>& keys, std::vector<CountedRow> rows) {
  const OtherColumn* n = longest_axis(keys);
  if (n == nullptr || n->is_key) return nullptr;
  bool is_grid = false;
  for (const OtherColumn& key : keys) {
    if (&key == n) continue;
    is_grid = is_grid || holds_numbers(key);
    split_groups(key, rows);
  }
  return values_to_a_group(*n, rows) >= (is_grid ? kFewestInRow : kFewestInCurve) ? n : nullptr;
}

}  // namespace

bool holds_numbers(const OtherColumn& column) {
  constexpr std::size_t kCellsPerTypo = 20;
  const auto others =
      static_cast<std::size_t>(std::ranges::count(column.numbers, std::optional<double>()));
  return !column.numbers.empty() && others * kCellsPerTypo < column.numbers.size();
}

TableAxes find_axes(AxisCandidates table) {
  if (table.rows.empty()) return {};
  std::vector<OtherColumn> columns = std::move(table.others);
  const std::string first = table.first ? table.first->title : "";
  if (table.first) {
    table.first->stands_first = true;
    columns.insert(columns.begin(), std::move(*table.first));
  }
  std::erase_if(columns, looks_measured);
  std::vector<OtherColumn> keys;
  std::vector<CountedRow> rows = table.rows;
  for (const std::size_t key : find_key_columns(columns, table.rows).keys) {
    split_groups(keys.emplace_back(std::move(columns[key])), rows);
  }

  TableAxes axes;
  for (OtherColumn& event : table.events) {
    if (!was_set(event, rows)) continue;
    axes.notes.push_back(
        fmt::format("{0} is taken as a parameter; if it is a count, give --column {1}={1}",
                    quote(event.title), event.title));
    split_groups(keys.emplace_back(std::move(event)), rows);
  }
  const OtherColumn* n = table.has_n ? nullptr : choose_n(keys, table.rows);
  // Numbers in the first column may just be names, unless its title or a second key shows that they
  // are a parameter.
  if (n != nullptr && keys.size() == 1 && n->stands_first && !names_parameter(first)) n = nullptr;
  const bool first_is_key = !keys.empty() && keys.front().stands_first;
  const bool first_is_unused = table.first && !first_is_key && names_result(first);
  if (n == nullptr && !(table.has_n && (first_is_unused || !axes.notes.empty()))) return {};

  if (table.first) axes.meanings[first] = "run";
  for (const OtherColumn& key : keys) axes.meanings[key.title] = &key == n ? "n" : "key";
  if (table.has_n && table.first && !first_is_unused) axes.meanings.erase(first);
  if (n != nullptr) {
    axes.notes.push_back(
        fmt::format("each curve runs over {}; --column TITLE=n picks another column, and --column "
                    "{} makes each point a measurement",
                    quote(n->title), printable(shell_quote(n->title + "=key"))));
  }
  return axes;
}

void arrange_in_grids(std::vector<Entry>& entries, const std::map<std::string, GridPlace>& places) {
  std::map<std::string, std::size_t> first_rows;  // by subject
  std::map<std::string, std::pair<std::size_t, double>> order;
  for (Entry& entry : entries) {
    const std::size_t index = order.size();
    order[entry.name] = {index, 0};
    const auto found = places.find(entry.name);
    if (found == places.end()) continue;
    const auto& [subject, parameter, value] = found->second;
    entry.ran.subject = subject;
    entry.ran.listed = {parameter};
    if (is_whole_value(value)) entry.ran.parameters[parameter] = static_cast<std::int64_t>(value);
    order[entry.name] = {first_rows.try_emplace(subject, index).first->second, value};
  }
  std::sort(entries.begin(), entries.end(),
            [&](const Entry& a, const Entry& b) { return order.at(a.name) < order.at(b.name); });
}

}  // namespace m1pmu
