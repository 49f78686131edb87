#pragma once

#include <map>
#include <string>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "support/files.h"

namespace m1pmu {

// By the title of its column.
using PublishedRow = std::map<std::string, std::string>;

// One core's rows of applecpu's instruction table, by page. Use SKIP_WITHOUT_CORPUS() first.
inline std::map<std::string, PublishedRow> published_table(const std::string& core) {
  const std::string text =
      read_text(*corpus_folder() / "more/instruction-table.tsv", limits::kImportedFileBytes);
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  const std::vector<std::string_view> titles = split(lines.front(), '\t');
  std::map<std::string, PublishedRow> rows;
  for (const std::string_view line : lines) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.at(0) != core) continue;
    PublishedRow& row = rows[std::string(cells.at(1))];
    for (std::size_t i = 0; i < titles.size(); ++i) row[std::string(titles[i])] = cells.at(i);
  }
  return rows;
}

}  // namespace m1pmu
