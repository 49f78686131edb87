#include "import/readings/count_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "import/cell_number.h"
#include "import/readings/gathered_counts.h"
#include "import/readings/key_columns.h"
#include "import/readings/table_axes.h"
#include "import/readings/table_chips.h"
#include "import/spreadsheet.h"
#include "import/unicode.h"

namespace m1pmu {
namespace {

using Titles = std::vector<std::string>;

constexpr std::size_t kMostCells = 20'000'000;

// What each column holds: its title, unless --column says otherwise.
Titles column_meanings(Titles titles, const ImportOptions& options) {
  for (std::string& title : titles) {
    const auto found = options.columns.find(title);
    if (found != options.columns.end()) title = found->second;
  }
  return titles;
}

// Finds the row of titles. A heading above it may contain a word such as "cycles", so a row with
// two known titles is preferred to a row with one. Failing both, any row of several words is taken,
// so that the error message can quote it.
bool find_count_titles(Spreadsheet& sheet, const ImportOptions& options) {
  const EventTable table = options.assumed_events();
  const auto known = [&](const std::string& title) {
    return title == "name" || title == "chip" || title == "core" || title == "n" ||
           title.starts_with("apple_") || read_spelling(title, table);
  };
  const auto is_number = [](const std::string& title) {
    return parse_real(title) && !title.starts_with("0x");
  };
  for (const std::ptrdiff_t fewest : {2, 1, 0}) {
    const auto fits = [&](const Titles& titles, bool by_spaces) {
      const Titles meanings = column_meanings(titles, options);
      if (by_spaces && fewest < 2 && (fewest == 0 || titles.size() > 1)) return false;
      // Reject rows of data, which have more numbers than known words.
      const auto numbers = std::ranges::count_if(meanings, is_number);
      if (2 * numbers > std::ssize(meanings)) return false;
      const auto known_titles = std::ranges::count_if(meanings, known);
      if (numbers > 0 && known_titles <= numbers + 1) return false;
      const auto filled = [](const std::string& title) { return !title.empty(); };
      return fewest > 0 ? known_titles >= fewest : std::ranges::count_if(meanings, filled) > 1;
    };
    if (sheet.find_titles(fits) || (fewest == 2 && sheet.find_titles_in_comment(fits))) return true;
  }
  return false;
}

bool means_not_counted(std::string_view cell) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "none",
       "not counted", "<not counted>", "<not supported>"});
  return std::find(kWords.begin(), kWords.end(), to_lower(cell)) != kWords.end();
}

// Whether the title is perf's spelling of a raw event, such as r76. The name of a run, or a word
// such as "red", can look the same.
bool is_raw_spelling(std::string_view title) {
  return title.starts_with('r') && parse_raw_event(title).has_value();
}

class CountTableReader {
 public:
  // Reads only the rows of `chip`. A null `chip` means the rows that name none.
  CountTableReader(const Spreadsheet& sheet, const std::string& file, const ImportOptions& options,
                   const TableChips& chips, const Chip* chip)
      : sheet_(sheet),
        file_(file),
        options_(options),
        chips_(chips),
        chip_(chip),
        meanings_(column_meanings(sheet.titles(), options)),
        name_(column_of("name")),
        core_(column_of("core")),
        n_(column_of("n")),
        gathered_(file, choose_columns(), options) {
    std::set<std::string> taken;
    for (std::size_t column = 0; column < meanings_.size(); ++column) {
      if (column == name_ || column == core_ || column == n_) continue;
      const std::string& meaning = meanings_[column];
      if (const SpeltEvent* event = gathered_.event(meaning)) {
        if (taken.insert(meaning).second) counts_.emplace_back(column, event);
      } else if (!is_event(meaning) && (meaning != "run" || sheet.titles()[column] == "run")) {
        other_places_.push_back(column);
        others_.push_back({sheet.titles()[column], meaning == "key", counts_.empty()});
      }
    }
    if (name_) names_column_ = {.title = sheet.titles()[*name_], .before_counts = true};
    mark_ = options.decimal_mark ? options.decimal_mark : find_decimal_mark();
    read_rows();
  }

  TableAxes axes() const {
    AxisCandidates table{.others = others_, .rows = counted_rows_, .has_n = n_.has_value()};
    if (name_ && meanings_[*name_] != "name" && holds_numbers(names_column_))
      table.first = names_column_;
    std::size_t result = counts_.size();
    for (std::size_t i = 0; i < counts_.size(); ++i) {
      const bool is_last = i + 1 == counts_.size() && result == counts_.size();
      if (is_last || !may_be_parameter(i)) {
        result = std::min(result, i);
        continue;
      }
      OtherColumn& column = table.events.emplace_back(OtherColumn{meanings_[counts_[i].first]});
      for (const Row& row : rows_) {
        const std::optional<double> count = row.count_of(counts_[i].first);
        column.cells.push_back(count ? fmt::to_string(*count) : "");
        column.numbers.push_back(count);
      }
    }
    Groups groups;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto& [name, core, n] = rows_[i].code;
      table.rows[i].first_count = rows_[i].count_of(counts_[result].first);
      table.rows[i].group =
          groups.try_emplace({table.first ? "" : name, core, n}, groups.size()).first->second;
    }
    return find_axes(std::move(table));
  }

  // Adds the table's measurements to `readings`. If `axes` has meanings, the options must hold them
  // by now, and no other column is taken for a key.
  void finish(const TableAxes& axes, ImportedReadings& readings) {
    if (rows_.empty() && chips_.all().size() > 1) return;
    for (const int line : totals_) {
      readings.notes.push_back(
          fmt::format("line {} is left out, as the total of those above it", line));
    }
    if (!axes.meanings.empty())
      std::erase_if(others_, [](const OtherColumn& column) { return !column.is_key; });
    const KeyColumns found = find_key_columns(others_, counted_rows_);
    const std::map<std::string, GridPlace> places = gather_rows(found.keys);
    if (axes.meanings.empty()) remark_on_keys(found, readings);
    readings.notes.insert(readings.notes.end(), axes.notes.begin(), axes.notes.end());
    const std::size_t parts = readings.parts.size();
    gathered_.finish("another tool", n_ ? sheet_.titles()[*n_] : "",
                     GatheredCounts::First::PerformanceCore, readings);
    for (std::size_t i = parts; i < readings.parts.size() && !places.empty(); ++i)
      arrange_in_grids(readings.parts[i].entries, places);
    if (name_ && meanings_[*name_] != "name") {
      readings.notes.push_back("the names are those of the column " + quote(meanings_[*name_]));
    }
    if (!alike_names_.empty()) readings.warnings.push_back(alike_names_);
    if (const std::optional<int> line = sheet_.row_like_comment()) {
      readings.warnings.push_back(
          fmt::format("line {} starts with '#', so it is left out as a comment. If it is a row, "
                      "put its first cell in quotes",
                      *line));
    }
    remark_on_raw_titles(readings);
    if (first_empty_row_) {
      readings.notes.push_back(
          fmt::format("rows with no count are left out, the first on line {}", *first_empty_row_));
    }
  }

 private:
  struct Row {
    CountedSubject code;
    std::vector<std::pair<std::size_t, ForeignCount>> counts;  // by column

    std::optional<double> count_of(std::size_t column) const {
      const auto found =
          std::ranges::lower_bound(counts, column, {}, [](const auto& one) { return one.first; });
      return found != counts.end() && found->first == column ? found->second.value : std::nullopt;
    }
  };
  using Groups =
      std::map<std::tuple<std::string, std::optional<CoreType>, std::optional<std::int64_t>>,
               std::size_t>;

  void read_rows() {
    while (sheet_.next_row()) {
      // Skip empty rows, and a row of units, which has no name and has dashes under the counts.
      const bool unnamed = name_ && sheet_.cell(*name_).empty();
      const auto empty = [&](const auto& one) {
        const std::string_view cell = sheet_.cell(one.first);
        return cell.empty() || (unnamed && means_not_counted(cell));
      };
      if (std::all_of(counts_.begin(), counts_.end(), empty)) {
        if (!first_empty_row_) first_empty_row_ = sheet_.line();
      } else if (is_row_of_totals()) {
        totals_.push_back(sheet_.line());
        sum_ = 0;
      } else {
        sum_ += first_count().value_or(0);
        if (chips_.of_row(sheet_) == chip_) read_row();
      }
    }
  }

  // Whether a column with an event's title may really be a parameter. A table's author may use
  // "branches" for the number that a test runs. Cycles are always a result.
  bool may_be_parameter(std::size_t count) const {
    const auto& [column, event] = counts_[count];
    const std::string& title = sheet_.titles()[column];
    return event->label != "cycles" && !options_.columns.contains(title) &&
           std::ranges::all_of(title, [](char c) { return c >= 'a' && c <= 'z'; });
  }

  // Whether the title is an event of any known chip, and not only of the chip of these rows.
  bool is_event(const std::string& meaning) const {
    return meaning.starts_with("apple_") ||
           std::ranges::any_of(tables_, [&](const EventTable& table) {
             return read_spelling(meaning, table).has_value();
           });
  }

  bool holds_only_numbers(std::size_t column) const {
    for (Spreadsheet ahead = sheet_; ahead.next_row();) {
      if (!ahead.cell(column).empty() && !parse_real(ahead.cell(column))) return false;
    }
    return true;
  }

  std::optional<std::size_t> column_of(std::string_view meaning) const {
    const auto found = std::find(meanings_.begin(), meanings_.end(), meaning);
    if (found == meanings_.end()) return std::nullopt;
    if (std::count(meanings_.begin(), meanings_.end(), meaning) > 1) {
      sheet_.refuse(fmt::format("two columns are the {}; give one another title", quote(meaning)));
    }
    return found - meanings_.begin();
  }

  // Returns the titles that may be events, and chooses the column of names. If none is titled
  // "name", it is the first column, unless that has another use. A first column that gives the chip
  // or numbers the runs is skipped.
  Titles choose_columns() {
    const Titles& titles = sheet_.titles();
    for (const auto& [title, meaning] : options_.columns) {
      if (std::count(titles.begin(), titles.end(), title) > 0) continue;
      throw Error(ErrorKind::Usage, fmt::format("--column: no column has the title {}.{}",
                                                quote(title), did_you_mean(title, titles)));
    }
    tables_.push_back(options_.assumed_events());
    for (const Chip& chip : known_chips()) tables_.emplace_back(chip);
    std::size_t first = 0;
    if (first == chips_.column()) ++first;
    if (first < titles.size() && numbers_runs(meanings_[first]) && holds_only_numbers(first))
      ++first;
    const bool has_use = first >= titles.size() || first == core_ || first == n_ ||
                         first == chips_.column() || is_event(meanings_[first]) ||
                         (meanings_[first] != titles[first] && !meanings_[first].empty());
    if (!name_ && !has_use) name_ = first;
    Titles others;
    for (std::size_t column = 0; column < meanings_.size(); ++column) {
      const std::string& meaning = meanings_[column];
      const bool has_other_use = column == name_ || column == core_ || column == n_ ||
                                 column == chips_.column() || meaning == "key" || meaning == "run";
      if (!has_other_use && !meaning.empty()) others.push_back(meaning);
    }
    return others;
  }

  // Takes the decimal mark from the first cell that can be read in only one way. If there is none
  // and commas separate the cells, the mark is a point.
  std::optional<DecimalMark> find_decimal_mark() const {
    for (Spreadsheet ahead = sheet_; ahead.next_row();) {
      for (const auto& [column, event] : counts_) {
        const bool point = parse_cell_number(ahead.cell(column), DecimalMark::Point).has_value();
        const bool comma = parse_cell_number(ahead.cell(column), DecimalMark::Comma).has_value();
        if (point != comma) return point ? DecimalMark::Point : DecimalMark::Comma;
      }
    }
    return sheet_.separator() == ',' ? std::optional(DecimalMark::Point) : std::nullopt;
  }

  double number_in(std::size_t column, bool whole) const {
    const std::string_view cell = sheet_.cell(column);
    const std::string where =
        fmt::format("{} in column {}", quote(cell), quote(sheet_.titles()[column]));
    std::optional<double> number = parse_cell_number(cell, mark_.value_or(DecimalMark::Point));
    if (!mark_ && number != parse_cell_number(cell, DecimalMark::Comma)) {
      sheet_.refuse(where +
                    " may be thousands or a fraction. Say which with --decimal point or --decimal "
                    "comma");
    }
    if (!number || *number >= 0x1p63 || (whole && *number != std::floor(*number))) {
      const bool other_mark = !number && (parse_cell_number(cell, DecimalMark::Point) ||
                                          parse_cell_number(cell, DecimalMark::Comma));
      sheet_.refuse(where + (other_mark ? " has another decimal mark than the rest of the table"
                             : whole    ? " is not a whole number, 0 or more, as N must be"
                                     : " is not a count. Write a number, 0 or more, or leave the "
                                       "cell empty if the event was not counted"));
    }
    return *number;
  }

  std::optional<CoreType> core_of_row() const {
    const std::string cell = core_ ? to_lower(sheet_.cell(*core_)) : "";
    if (cell.empty()) return std::nullopt;
    for (const CoreType type : kCoreTypes) {
      const std::string letter(1, to_string(type).front());
      if (cell == letter || cell == letter + "-core" || cell == to_string(type)) return type;
    }
    if (const std::optional<CoreType> type = gathered_.chip().type_of_core(cell)) return type;
    sheet_.refuse(
        fmt::format("{} is not one type of core of {}. Write p or e; counts of mixed "
                    "cores have no shares",
                    quote(sheet_.cell(*core_)), gathered_.chip().name));
  }

  std::optional<double> first_count() const {
    return parse_cell_number(sheet_.cell(counts_.front().first),
                             mark_.value_or(DecimalMark::Point));
  }

  // A real measurement may be named "total" too, so the row's first count must also equal the sum
  // of those above it.
  bool is_row_of_totals() const {
    constexpr double kRounding = 1e-4;
    const std::string name = to_lower(sheet_.cell(name_.value_or(0)));
    const std::optional<double> count = first_count();
    return (name.find("total") != std::string::npos || name.starts_with("sum")) && count &&
           sum_ > 0 && std::abs(*count - sum_) <= kRounding * sum_;
  }

  // Warns of two names that are nearly the same. Rows of one name are samples of one measurement,
  // so a typo in a name would silently take a sample away.
  void watch_for_slips(const std::string& name) {
    const std::string plain = folded(name.substr(0, name.find_last_not_of('.') + 1));
    const std::string& first = names_.try_emplace(plain, name).first->second;
    if (first == name || !alike_names_.empty()) return;
    alike_names_ = fmt::format("line {}: {} and {} are taken as two names", sheet_.line(),
                               quote(name), quote(first));
  }

  void remark_on_raw_titles(ImportedReadings& readings) const {
    std::vector<std::string> raw;
    for (const auto& [column, event] : counts_) {
      const std::string& title = sheet_.titles()[column];
      if (title == meanings_[column] && is_raw_spelling(title)) raw.push_back(title);
    }
    if (raw.empty()) return;
    const EventTable table(gathered_.chip());
    const auto names_event = [&](const auto& name) {
      return read_spelling(name.first, table).has_value();
    };
    if (raw.size() == counts_.size() && std::ranges::all_of(names_, names_event)) {
      throw Error(ErrorKind::Recording,
                  "its rows are named as events, and its columns as runs. Transpose it, so that "
                  "each event is a column",
                  file_);
    }
    readings.notes.push_back("read as perf's raw event ids: " + some_of(raw));
  }

  void add_cell(OtherColumn& column, std::size_t place) const {
    const std::string_view cell = sheet_.cell(place);
    const std::string plain = folded(cell);
    const bool negative = plain.starts_with('-');
    const std::string_view digits = std::string_view(plain).substr(negative ? 1 : 0);
    std::optional<double> number = parse_cell_number(digits, mark_.value_or(DecimalMark::Point));
    if (!number && !mark_) number = parse_cell_number(digits, DecimalMark::Comma);
    if (number && negative) number = 0 - *number;
    // Whole numbers are normalised, so that "1,000" and "1000" are one size. Other cells are kept
    // as text, so that versions 1.1 and 1.10 stay different.
    const bool whole = number && *number == std::floor(*number);
    column.cells.push_back(whole ? fmt::format("{:.0f}", *number) : composed(cell));
    column.numbers.push_back(number);
  }

  void read_row() {
    // The file's size is no sufficient limit, since short rows under many titles take far more
    // memory than they take in the file.
    if (rows_.size() * meanings_.size() > kMostCells) {
      throw Error(ErrorKind::Limit,
                  fmt::format("the table has over {} cells; split it", kMostCells), file_,
                  sheet_.line());
    }
    CountedSubject code{name_ ? composed(sheet_.cell(*name_)) : gathered_.default_name(),
                        core_of_row()};
    if (n_) code.n = static_cast<std::int64_t>(number_in(*n_, true));
    Row row;
    CountedRow counted_row;
    for (const auto& [column, event] : counts_) {
      const bool counted = !means_not_counted(sheet_.cell(column));
      if (code.core && event->core && code.core != event->core) {
        if (!counted) continue;
        sheet_.refuse(fmt::format("the row mixes cores: it says {}, and has a count of {}",
                                  to_string(*code.core), quote(sheet_.titles()[column])));
      }
      const ForeignCount count{counted ? std::optional(number_in(column, false)) : std::nullopt};
      if (column == counts_.front().first) counted_row.first_count = count.value;
      if (event->label == "instructions") counted_row.instructions = count.value;
      row.counts.emplace_back(column, count);
    }
    if (code.name.empty()) sheet_.refuse("the row has counts and no name. Give every row its name");
    watch_for_slips(code.name);
    for (std::size_t i = 0; i < others_.size(); ++i) add_cell(others_[i], other_places_[i]);
    if (name_) add_cell(names_column_, *name_);
    counted_row.group =
        groups_.try_emplace({code.name, code.core, code.n}, groups_.size()).first->second;
    counted_rows_.push_back(counted_row);
    row.code = std::move(code);
    rows_.push_back(std::move(row));
  }

  // Hands the rows to `gathered_`, with their keys appended to their names. Returns each curve's
  // place in a grid. A grid's second axis is the last key that holds numbers, or else the names if
  // they are numbers.
  std::map<std::string, GridPlace> gather_rows(std::vector<std::size_t> keys) {
    const OtherColumn* across = n_ && holds_numbers(names_column_) ? &names_column_ : nullptr;
    const auto numeric = std::find_if(keys.rbegin(), keys.rend(),
                                      [&](std::size_t key) { return holds_numbers(others_[key]); });
    if (n_ && numeric != keys.rend()) {
      std::rotate(keys.rbegin(), numeric, std::next(numeric));
      across = &others_[keys.back()];
    }
    std::map<std::string, GridPlace> places;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      CountedSubject& code = rows_[i].code;
      std::string subject = across == &names_column_ ? gathered_.default_name() : code.name;
      for (const std::size_t key : keys) {
        const OtherColumn& column = others_[key];
        if (column.cells[i].empty()) continue;
        const std::string setting = fmt::format("/{}={}", column.title, column.cells[i]);
        code.name += setting;
        if (&column != across) subject += setting;
      }
      if (across != nullptr && across->numbers[i])
        places.try_emplace(code.name, GridPlace{subject, across->title, *across->numbers[i]});
      gathered_.start_run();
      for (const auto& [column, count] : rows_[i].counts) {
        gathered_.add(code, meanings_[column], count);
      }
    }
    for (const std::size_t key : keys) gathered_.has_another_use(others_[key].title);
    return places;
  }

  void remark_on_keys(const KeyColumns& found, ImportedReadings& readings) const {
    const auto titles = [&](const std::vector<std::size_t>& places) {
      Titles listed;
      for (const std::size_t place : places) listed.push_back(others_[place].title);
      return some_of(listed);
    };
    if (!found.keys.empty()) {
      readings.notes.push_back(fmt::format(
          "rows that differ in {} are kept apart; --column TITLE=run makes them samples",
          titles(found.keys)));
    }
    if (!found.varied.empty()) {
      readings.notes.push_back(fmt::format(
          "rows that differ only in {} are samples; --column TITLE=key keeps them apart",
          titles(found.varied)));
    }
  }

  Spreadsheet sheet_;
  std::string file_;
  const ImportOptions& options_;
  const TableChips& chips_;
  const Chip* chip_;
  std::vector<EventTable> tables_;  // of every chip
  Titles meanings_;
  std::optional<std::size_t> name_;
  std::optional<std::size_t> core_;
  std::optional<std::size_t> n_;
  GatheredCounts gathered_;
  std::vector<std::pair<std::size_t, const SpeltEvent*>> counts_;  // by column
  std::optional<DecimalMark> mark_;
  std::optional<int> first_empty_row_;
  double sum_ = 0;                            // the running sum of the first column of counts
  std::map<std::string, std::string> names_;  // by their plain form
  std::string alike_names_;
  std::vector<int> totals_;  // the lines that were left out as totals
  OtherColumn names_column_;
  std::vector<OtherColumn> others_;
  std::vector<std::size_t> other_places_;  // the column of each of `others_`
  std::vector<Row> rows_;
  std::vector<CountedRow> counted_rows_;
  Groups groups_;
};

}  // namespace

bool detect_count_table(std::string_view text, const ImportOptions& options) {
  Spreadsheet sheet(text, "");
  return find_count_titles(sheet, options);
}

void read_count_table(std::string_view text, const std::string& file, const ImportOptions& options,
                      ImportedReadings& readings) {
  Spreadsheet sheet(text, file);
  find_count_titles(sheet, options);
  const TableChips chips(sheet, column_meanings(sheet.titles(), options), options);
  for (const Chip* chip : chips.all()) {
    ImportOptions of_chip = options;
    if (chip != nullptr) of_chip.chip = chip->name;
    std::optional<CountTableReader> reader(std::in_place, sheet, file, of_chip, chips, chip);
    const TableAxes axes = reader->axes();
    for (const auto& [title, meaning] : axes.meanings) of_chip.columns[title] = meaning;
    if (!axes.meanings.empty()) reader.emplace(sheet, file, of_chip, chips, chip);
    reader->finish(axes, readings);
  }
  if (readings.parts.empty())
    throw Error(ErrorKind::Recording, "none of its rows has a count", file);
}

}  // namespace m1pmu
