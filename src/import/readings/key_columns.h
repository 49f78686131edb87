#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Rows of one name are samples of one measurement, unless another column tells them apart. Such a
// column is called a key. Where its title does not show whether it is one, its values and the
// counts decide.

namespace m1pmu {

// A column of a table that holds no event, name, chip, core or N.
struct OtherColumn {
  std::string title;
  bool is_key = false;         // the user said so
  bool before_counts = false;  // as parameters usually are
  bool stands_first = false;   // it is the first column, where names usually are
  std::vector<std::string> cells;
  std::vector<std::optional<double>> numbers;  // of those cells that hold one
};

struct CountedRow {
  std::size_t group = 0;  // shared by the rows of one name, core and N
  std::optional<double> instructions;
  std::optional<double> first_count;
};

struct KeyColumns {
  std::vector<std::size_t> keys;    // they tell measurements apart
  std::vector<std::size_t> varied;  // they differ within a measurement, but were not taken for keys
};

// Whether a title is such as "run", "trial" or "#".
bool numbers_runs(std::string_view title);
// Whether a title has a word for a parameter, such as "size" or "stride"; for an amount, such as
// "size" or "branches" but not "stride"; or for a result, such as "avg".
bool names_parameter(std::string_view title);
bool names_amount(std::string_view title);
bool names_result(std::string_view title);

// Splits the groups, so that rows which differ in the key are in different ones.
void split_groups(const OtherColumn& key, std::vector<CountedRow>& rows);

// Returns indexes into `columns`, in order. Each column must have a cell for each of the rows.
KeyColumns find_key_columns(const std::vector<OtherColumn>& columns, std::vector<CountedRow> rows);

}  // namespace m1pmu
