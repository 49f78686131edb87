#include "render/format/csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/table.h"

namespace m1pmu {
namespace {

std::string spreadsheet_cell(std::string_view text, std::string_view to_quote) {
  std::string cell = printable(text);
  // A spreadsheet would take text that starts like this for a formula, so an apostrophe goes first.
  const std::string_view start = trim(cell).substr(0, 1);
  if (start.find_first_of("=+-@") == 0 && !parse_real(cell)) cell.insert(0, "'");
  if (cell.find_first_of(to_quote) == std::string::npos) return cell;
  return fmt::format("\"{}\"", fmt::join(split(cell, '"'), "\"\""));
}

std::string csv_cell(std::string_view text) { return spreadsheet_cell(text, ",\";"); }
std::string tsv_cell(std::string_view text) { return spreadsheet_cell(text, "\""); }
std::string exported_number(double number) { return fmt::to_string(round_for_export(number)); }

// `line` holds the cells that the enclosing rows have filled in. It is empty for the document
// itself, which never becomes a line.
std::string csv_lines(const Row& row, const std::vector<std::string_view>& columns,
                      std::vector<std::string> line) {
  bool is_line = !line.empty();
  line.resize(columns.size());
  std::vector<const Row*> inner_rows;
  for (const Field& field : row) {
    const auto* list = std::get_if<Cell::List>(&field.cell.value());
    if (list != nullptr && list->makes_lines) {
      is_line = false;
      for (const Cell& item : list->items) inner_rows.push_back(&std::get<Row>(item.value()));
    } else if (const auto at = std::ranges::find(columns, field.column); at != columns.end()) {
      line[at - columns.begin()] = csv_cell(field.cell.text(exported_number));
    }
  }
  std::string text = is_line ? fmt::format("{}\n", fmt::join(line, ",")) : "";
  for (const Row* inner : inner_rows) text += csv_lines(*inner, columns, line);
  return text;
}

}  // namespace

std::string csv_text(const Row& document, std::string_view header) {
  return fmt::format("{}\n{}", header, csv_lines(document, split(header, ','), {}));
}

std::string Table::tsv() const {
  std::string text;
  for (const auto& line : cells(tsv_cell)) text += fmt::format("{}\n", fmt::join(line, "\t"));
  return text;
}

}  // namespace m1pmu
