#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/rates/rate.h"
#include "recording/recording.h"
#include "render/format/row.h"

namespace m1pmu {

enum class Format { Text, Json, Csv, Markdown };

enum class Align { Left, Right };

struct Column {
  std::string title;
  Align align = Align::Left;
  std::string field = title;  // which field of a Row it shows, by its Field::column
  std::string if_empty;
};

// Rows of cells, written as aligned text, TSV or Markdown. Each format escapes what a cell holds.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}
  Table(std::vector<Column> columns, const std::vector<Row>& rows);

  void add(std::vector<std::string> row);
  bool empty() const { return rows_.empty(); }

  std::string text(int indent = 0) const;
  std::string tsv() const;
  std::string markdown() const;

 private:
  // The titles, then the rows.
  std::vector<std::vector<std::string>> cells(std::string (*make_safe)(std::string_view)) const;

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

// A document as JSON, or as the CSV of csv_text().
std::string data_text(const Row& document, Format format, std::string_view csv_header);

// For people: "1.00", "0.004", "1234"; never "-0.00".
std::string format_rate(double rate);
// "0.98 .. 1.02"
std::string format_interval(const Interval& interval);
// Rounds to six decimals, or to six significant digits if that keeps more.
double round_for_export(double value);

// The first line of any text output: backend, chip and core, and plainly whether it is simulated.
std::string describe_source(const Source& source);
// The same, with a second line if the counts rest on a model that is not all the chip's own.
std::string source_heading(const Source& source);
// "name: error: file:line: message"
std::string describe_failure(const std::string& name, const Failure& failure);

}  // namespace m1pmu
