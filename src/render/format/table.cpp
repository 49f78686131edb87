#include "render/format/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/programs/stat_recording.h"
#include "base/text.h"
#include "model/provenance.h"
#include "render/format/csv.h"
#include "render/format/json.h"
#include "render/format/markup.h"

namespace m1pmu {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

Table::Table(std::vector<Column> columns, const std::vector<Row>& rows)
    : columns_(std::move(columns)) {
  for (const Row& row : rows) {
    add(each_of(columns_, [&](const Column& column) {
      const auto field = std::ranges::find(row, column.field, &Field::column);
      const std::string text = field == row.end() ? "" : field->cell.text(format_rate);
      return text.empty() ? column.if_empty : text;
    }));
  }
}

void Table::add(std::vector<std::string> row) {
  row.resize(columns_.size());
  rows_.push_back(std::move(row));
}

std::vector<std::vector<std::string>> Table::cells(
    std::string (*make_safe)(std::string_view)) const {
  std::vector<std::vector<std::string>> lines(1);
  for (const Column& column : columns_) lines[0].push_back(make_safe(column.title));
  for (const std::vector<std::string>& row : rows_) {
    std::transform(row.begin(), row.end(), std::back_inserter(lines.emplace_back()), make_safe);
  }
  return lines;
}

std::string Table::text(int indent) const {
  const std::vector<std::vector<std::string>> lines = cells(printable);
  std::vector<std::size_t> widths(columns_.size());
  for (const std::vector<std::string>& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], characters_in(line[i]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& line : lines) {
    std::string padded(indent, ' ');
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string gap(widths[i] - characters_in(line[i]), ' ');
      padded += columns_[i].align == Align::Right ? gap + line[i] : line[i] + gap;
      padded += "  ";
    }
    padded.erase(padded.find_last_not_of(' ') + 1);
    if (!padded.empty()) text += padded + "\n";
  }
  return text;
}

std::string Table::markdown() const {
  std::vector<std::vector<std::string>> lines = cells(escape_markdown);
  std::vector<std::string>& rule = *lines.emplace(lines.begin() + 1);
  for (const Column& column : columns_) {
    rule.emplace_back(column.align == Align::Right ? "--:" : "---");
  }
  std::string text;
  for (const auto& line : lines) text += fmt::format("| {} |\n", fmt::join(line, " | "));
  return text;
}

std::string data_text(const Row& document, Format format, std::string_view csv_header) {
  return format == Format::Json ? json_text(json_of(document)) : csv_text(document, csv_header);
}

std::string format_rate(double rate) {
  const double size = std::abs(rate);
  if (size < 0.00005) return "0.00";
  // A rare event keeps two significant digits, as far as four decimals allow.
  if (size < 0.00995) return fmt::format("{}", std::round(rate * 1e4) / 1e4);
  const int decimals = size < 0.0995 ? 3 : size < 99.995 ? 2 : size < 999.95 ? 1 : 0;
  return fmt::format("{:.{}f}", rate, decimals);
}

std::string format_interval(const Interval& interval) {
  return fmt::format("{} .. {}", format_rate(interval.low), format_rate(interval.high));
}

double round_for_export(double value) {
  const std::string digits =
      fmt::format(fmt::runtime(std::abs(value) < 0.1 ? "{:.5e}" : "{:.6f}"), value);
  return parse_real(digits).value_or(value) + 0.0;  // adding 0.0 turns -0 into 0
}

std::string describe_source(const Source& source) {
  const std::string core = source.chip == kOtherChip
                               ? "a CPU that is not Apple's"
                               : fmt::format("{} {}", source.chip, source.core);
  if (source.simulated()) {
    const std::optional<ModelUsed> model = model_used(source.machine);
    if (!model || model->file.empty()) {
      return printable(fmt::format("SIMULATED {} (backend sim): not measured on a chip", core));
    }
    return printable(fmt::format(
        "SIMULATED {} (backend sim): predicted by the model {}, not measured on a chip",
        model->name == source.core
            ? core
            : fmt::format("{} with the events of {}", model->name, find_chip(source.chip).phrase()),
        model->file));
  }
  if (source.backend == "import") {
    return printable(fmt::format("{} (backend import): readings by {}", core, source.credit));
  }
  return printable(fmt::format("{} (backend {})", core, source.backend));
}

std::string source_heading(const Source& source) {
  const std::optional<ModelUsed> model = model_used(source.machine);
  if (!model) return describe_source(source);
  return fmt::format(
      "{}\n{}", describe_source(source),
      printable(fmt::format("The model of {} has {}", model->name, model->provenance.describe())));
}

std::string describe_failure(const std::string& name, const Failure& failure) {
  return printable(fmt::format("{}: error: {}", name, failure.describe()));
}

}  // namespace m1pmu
