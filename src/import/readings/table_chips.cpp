#include "import/readings/table_chips.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace m1pmu {
namespace {

// A column with one of these titles gives the chip only if its cells name chips and there is no
// --chip.
constexpr auto kChipTitles = std::to_array<std::string_view>(
    {"cpu", "soc", "processor", "machine", "model", "device", "host", "mac", "system", "platform"});

// "m1", "M1 Pro" or "Apple M4 Max"; null for anything else.
const Chip* chip_in_cell(std::string_view cell) {
  std::string text = to_lower(cell);
  const auto is_sign = [](char c) {
    return c == '-' || c == '_' || c == '(' || c == ')' || c == ',';
  };
  std::replace_if(text.begin(), text.end(), is_sign, ' ');
  for (const std::string_view word : split_words(text)) {
    if (find_chip(word) != unknown_chip()) return &find_chip(word);
  }
  return nullptr;
}

bool names_any_chip(Spreadsheet sheet, std::size_t column) {
  while (sheet.next_row()) {
    if (chip_in_cell(sheet.cell(column)) != nullptr) return true;
  }
  return false;
}

}  // namespace

TableChips::TableChips(const Spreadsheet& sheet, const std::vector<std::string>& meanings,
                       const ImportOptions& options) {
  const auto column_of = [&](std::string_view meaning) -> std::optional<std::size_t> {
    const auto found = std::find(meanings.begin(), meanings.end(), meaning);
    if (found == meanings.end()) return std::nullopt;
    return found - meanings.begin();
  };
  chip_ = column_of("chip");
  for (const std::string_view title : kChipTitles) {
    const std::optional<std::size_t> column = column_of(title);
    if (!chip_ && !options.chip && column && names_any_chip(sheet, *column)) chip_ = column;
  }
  if (!options.chip) core_ = column_of("core");
  for (Spreadsheet ahead = sheet; (chip_ || core_) && ahead.next_row();) {
    const Chip* chip = of_row(ahead);
    if (std::count(all_.begin(), all_.end(), chip) == 0) all_.push_back(chip);
  }
  if (all_.empty()) all_.push_back(nullptr);
}

const Chip* TableChips::of_row(const Spreadsheet& sheet) const {
  if (const std::string_view cell = chip_ ? sheet.cell(*chip_) : ""; !cell.empty()) {
    if (const Chip* chip = chip_in_cell(cell)) return chip;
    // A line with only one cell is text below the table, and not a row.
    const bool alone = *chip_ == 0 && sheet.cell(1).empty();
    if (alone) return nullptr;
    sheet.refuse(quote(cell) + " names no known chip. Write one such as m1 or M4 Pro");
  }
  for (const Chip& chip : known_chips()) {
    if (core_ && chip.type_of_core(to_lower(sheet.cell(*core_)))) return &chip;
  }
  return nullptr;
}

}  // namespace m1pmu
