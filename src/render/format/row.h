#pragma once

// A result states its fields once, as a tree of typed rows. JSON writes the tree (json.h), CSV
// flattens it (csv.h), and a Table picks columns from a list of rows (table.h).

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace m1pmu {

struct Field;
using Row = std::vector<Field>;

class Cell {
 public:
  struct NotMeasured {};
  // A number whose digits must all be kept, such as the value that a function returned.
  struct Numeral {
    std::string digits;
  };
  struct List {
    std::vector<Cell> items;
    std::string_view separator = " ";  // between the items, in a table
    bool makes_lines = false;
  };
  using Value =
      std::variant<NotMeasured, double, std::int64_t, bool, std::string, Numeral, List, Row>;

  // Constructors are defined below Field, which Clang needs to be complete for them.
  Cell();
  Cell(double number);  // not measured unless it is finite
  Cell(std::string text);
  Cell(std::string_view text);
  Cell(const char* text);
  Cell(Numeral numeral);
  Cell(Row row);
  template <std::integral T>  // a flag or a count
  Cell(T whole);
  template <typename T>
  Cell(const std::optional<T>& known);
  template <typename T>
  Cell(std::vector<T> items, std::string_view separator = " ");

  // A list whose rows each become a line of CSV. A line also has the columns of the rows around it.
  static Cell lines(std::vector<Row> rows);
  // The same cell, but tables show `text` in place of its value. JSON keeps the value.
  Cell spelt(std::string text) &&;

  const Value& value() const { return value_; }
  // What a table shows: nothing if not measured, and a number as `write_number` has it.
  std::string text(std::string (*write_number)(double)) const;

 private:
  Value value_;
  std::optional<std::string> spelling_;
};

struct Field {
  std::string key;  // JSON leaves out a field that has none
  Cell cell;
  std::string column = key;  // its name in CSV and in a Table
};

template <std::integral T>
Cell::Cell(T whole)
    : value_(std::conditional_t<std::same_as<T, bool>, bool, std::int64_t>(whole)) {}

template <typename T>
Cell::Cell(const std::optional<T>& known) : Cell(known ? Cell(*known) : Cell()) {}

template <typename T>
Cell::Cell(std::vector<T> items, std::string_view separator)
    : value_(
          List{{std::move_iterator(items.begin()), std::move_iterator(items.end())}, separator}) {}

Row operator+(Row row, Row more);
// The same fields, left out of JSON.
Row table_only(Row row);
// The fields, or none.
Row only_if(bool condition, Row row);
// Add this to a row that has Cell::lines(), to give the row a CSV line of its own too.
Row own_line();
// A cell of text, or one that is not measured if the text is empty.
Cell text_or_none(std::string_view text);

// What `make` gives for each item: usually its row.
template <typename Items, typename Make>
auto each_of(const Items& items, Make make) {
  std::vector<std::decay_t<decltype(std::invoke(make, *std::begin(items)))>> made;
  made.reserve(std::size(items));
  for (const auto& item : items) made.push_back(std::invoke(make, item));
  return made;
}

}  // namespace m1pmu
