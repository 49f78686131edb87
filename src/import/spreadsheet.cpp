#include "import/spreadsheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "import/csv_record.h"

namespace m1pmu {
namespace {

constexpr std::string_view kCellSeparators = "\t,;|";
constexpr int kMostHeadingLines = 100;

std::string_view line_with_its_end(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

// A TSV that was typed by hand may have quotes as plain text, and spaces in place of tabs.
std::optional<CsvRecord> parse_spreadsheet_row(std::string_view text, char separator) {
  std::optional<CsvRecord> record = parse_csv_record(text, separator);
  if (separator != '\t') return record;
  if (record && record->cells.size() > 1) return record;
  const std::string_view line = line_with_its_end(text);
  record = CsvRecord{.bytes = line.size()};
  const bool has_tab = line.find('\t') != std::string_view::npos;
  for (std::string_view cell : has_tab ? split(line, '\t') : split_words(line)) {
    cell = trim(cell);
    const bool quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
    record->cells.emplace_back(quoted ? cell.substr(1, cell.size() - 2) : cell);
    if (record->cells.size() > kMostColumns) break;
  }
  return record;
}

bool is_markdown_rule(std::string_view line) {
  return line.find("---") != line.npos && line.find_first_not_of("|:- \n") == line.npos;
}

std::vector<std::string> as_titles(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = to_lower(cell);
  return cells;
}

}  // namespace

Spreadsheet::Spreadsheet(std::string_view text, std::string file)
    : rest_(text), file_(std::move(file)) {
  skip_to_row();
}

void Spreadsheet::skip(std::size_t bytes) {
  next_line_ += static_cast<int>(std::count(rest_.begin(), rest_.begin() + bytes, '\n'));
  rest_.remove_prefix(bytes);
}

void Spreadsheet::note_comment(std::string_view line) {
  last_comment_ = rest_.substr(line.find('#') + 1);
  last_comment_line_ = next_line_;
  if (row_like_comment_ || titles_.size() < 2) return;
  const std::optional<CsvRecord> row = parse_spreadsheet_row(line, separator_);
  const auto has_digit = [](const std::string& cell) {
    return cell.find_first_of("0123456789") != cell.npos;
  };
  if (row && row->cells.size() == titles_.size() &&
      std::any_of(row->cells.begin() + 1, row->cells.end(), has_digit)) {
    row_like_comment_ = next_line_;
  }
}

void Spreadsheet::skip_to_row() {
  while (!rest_.empty()) {
    const std::string_view line = line_with_its_end(rest_);
    const std::size_t first = line.find_first_not_of("\t,;|\" \n");
    const bool is_markdown = line.starts_with("```") || is_markdown_rule(line);
    if (trim(line).starts_with('#')) {
      note_comment(line);
    } else if (first != std::string_view::npos && !is_markdown) {
      return;
    }
    skip(line.size());
  }
}

bool Spreadsheet::find_titles(std::string_view key) {
  return find_titles([&](const std::vector<std::string>& titles, bool) {
    return std::count(titles.begin(), titles.end(), key) > 0;
  });
}

bool Spreadsheet::find_titles(const TitleTest& fits) {
  // Try titles that are separated only by spaces last, since any heading looks like that too.
  for (const bool spaces : {false, true}) {
    Spreadsheet ahead = *this;
    for (int tried = 0; tried < kMostHeadingLines && !ahead.rest_.empty(); ++tried) {
      const std::string_view line = line_with_its_end(ahead.rest_);
      for (const char separator : kCellSeparators) {
        if (spaces ? separator != '\t' : line.find(separator) == std::string_view::npos) continue;
        const std::optional<CsvRecord> row = parse_spreadsheet_row(ahead.rest_, separator);
        if (!row) continue;
        const std::vector<std::string> titles = as_titles(row->cells);
        if (!fits(titles, spaces)) continue;
        ahead.titles_ = titles;
        ahead.separator_ = separator;
        ahead.skip(row->bytes);
        *this = ahead;
        return true;
      }
      ahead.skip(line.size());
      ahead.skip_to_row();
    }
  }
  return false;
}

bool Spreadsheet::find_titles_in_comment(const TitleTest& fits) {
  Spreadsheet uncommented = *this;
  uncommented.rest_ = last_comment_;
  uncommented.next_line_ = last_comment_line_;
  if (!uncommented.find_titles(fits)) return false;
  *this = uncommented;
  return true;
}

std::string_view Spreadsheet::peek_word() const {
  const std::string_view row = rest_.substr(std::min(rest_.find_first_not_of(" \""), rest_.size()));
  return row.substr(0, row.find_first_of("\t,;|\" \n"));
}

void Spreadsheet::assume_titles(std::vector<std::string> titles) {
  titles_ = std::move(titles);
  const std::string_view word = peek_word();
  const std::size_t next = rest_.find_first_not_of(" \"", word.end() - rest_.begin());
  if (next < rest_.size() && kCellSeparators.find(rest_[next]) != std::string_view::npos) {
    separator_ = rest_[next];
  }
}

bool Spreadsheet::next_row() {
  do {
    skip_to_row();
    if (rest_.empty()) return false;
    line_ = next_line_;
    std::optional<CsvRecord> row = parse_spreadsheet_row(rest_, separator_);
    if (!row) refuse("a quote is not closed, or is out of place. Write one inside a cell as \"\"");
    skip(row->bytes);
    cells_ = std::move(row->cells);
    // Tables that were joined repeat their titles.
  } while (as_titles(cells_) == titles_);
  if (cells_.size() > kMostColumns) refuse(fmt::format("the row has over {} cells", kMostColumns));
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  if (separator_ != '\t' && cells_.size() > titles_.size()) {
    refuse(fmt::format("the row has {} cells for {}. Put a cell that contains '{}' in quotes",
                       cells_.size(), count_of(titles_.size(), "column"), separator_));
  }
  return true;
}

std::string_view Spreadsheet::cell(std::size_t column) const {
  return column < cells_.size() ? std::string_view(cells_[column]) : std::string_view();
}

std::string_view Spreadsheet::cell(std::string_view title) const {
  const auto column = std::find(titles_.begin(), titles_.end(), title);
  return column == titles_.end() ? std::string_view() : cell(column - titles_.begin());
}

void Spreadsheet::refuse(const std::string& problem) const {
  throw Error(ErrorKind::Recording, problem, file_, line_);
}

}  // namespace m1pmu
