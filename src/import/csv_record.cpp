// This is written by hand, because no CSV library is packaged by all of Debian, Fedora and Arch.
#include "import/csv_record.h"

#include <algorithm>

#include "base/text.h"

namespace m1pmu {

std::optional<CsvRecord> parse_csv_record(std::string_view text, char separator) {
  const std::string_view blanks = separator == '\t' ? " " : separator == ' ' ? "\t" : " \t";
  const std::string stops = {separator, '\n', '"'};
  CsvRecord record;
  for (bool more = true; more;) {
    std::size_t at = std::min(text.find_first_not_of(blanks, record.bytes), text.size());
    const bool quoted = text.substr(at).starts_with('"');
    std::string cell;
    // A doubled quote is read as the end of one quoted stretch and the start of the next, with one
    // quote kept between them.
    for (const std::size_t start = at; text.substr(at).starts_with('"');) {
      const std::size_t close = text.find('"', at + 1);
      if (close == std::string_view::npos) return std::nullopt;
      const std::size_t from = at == start ? at + 1 : at;
      cell += text.substr(from, close - from);
      at = close + 1;
    }
    const std::size_t end = std::min(text.find_first_of(stops, at), text.size());
    const std::string_view bare = trim(text.substr(at, end - at));
    if (text.substr(end).starts_with('"') || (quoted && !bare.empty())) return std::nullopt;
    if (record.cells.size() <= kMostColumns) record.cells.emplace_back(quoted ? trim(cell) : bare);
    more = text.substr(end).starts_with(separator);
    record.bytes = std::min(end + 1, text.size());
  }
  return record;
}

}  // namespace m1pmu
