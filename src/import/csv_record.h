#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

inline constexpr std::size_t kMostColumns = 100'000;

struct CsvRecord {
  std::vector<std::string> cells;  // trimmed; at most one more than kMostColumns
  std::size_t bytes = 0;           // the length of its text, including its last newline
};

// The record of RFC 4180 that starts `text`; nothing if its quotes are out of place.
std::optional<CsvRecord> parse_csv_record(std::string_view text, char separator);

}  // namespace m1pmu
