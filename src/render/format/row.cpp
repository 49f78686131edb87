#include "render/format/row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace m1pmu {

Cell::Cell() = default;
Cell::Cell(double number) : value_(std::isfinite(number) ? Value(number) : Value()) {}
Cell::Cell(std::string text) : value_(std::move(text)) {}
Cell::Cell(std::string_view text) : Cell(std::string(text)) {}
Cell::Cell(const char* text) : Cell(std::string(text)) {}
Cell::Cell(Numeral numeral) : value_(std::move(numeral)) {}
Cell::Cell(Row row) : value_(std::move(row)) {}

Cell Cell::lines(std::vector<Row> rows) {
  Cell cell(std::move(rows));
  std::get<List>(cell.value_).makes_lines = true;
  return cell;
}

Cell Cell::spelt(std::string text) && {
  spelling_ = std::move(text);
  return std::move(*this);
}

std::string Cell::text(std::string (*write_number)(double)) const {
  if (spelling_) return *spelling_;
  if (const auto* number = std::get_if<double>(&value_)) return write_number(*number);
  if (const auto* count = std::get_if<std::int64_t>(&value_)) return std::to_string(*count);
  if (const auto* flag = std::get_if<bool>(&value_)) return fmt::to_string(*flag);
  if (const auto* words = std::get_if<std::string>(&value_)) return *words;
  if (const auto* numeral = std::get_if<Numeral>(&value_)) return numeral->digits;
  const auto* list = std::get_if<List>(&value_);
  if (list == nullptr) return {};
  const auto item_text = [&](const Cell& item) { return item.text(write_number); };
  return fmt::to_string(fmt::join(each_of(list->items, item_text), list->separator));
}

Row operator+(Row row, Row more) {
  row.insert(row.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
  return row;
}

Row table_only(Row row) {
  for (Field& field : row) field.key.clear();
  return row;
}

Row only_if(bool condition, Row row) { return condition ? std::move(row) : Row(); }

Row own_line() { return {{"", Cell::lines({Row()})}}; }

Cell text_or_none(std::string_view text) { return text.empty() ? Cell() : Cell(text); }

}  // namespace m1pmu
