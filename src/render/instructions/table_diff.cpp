#include "render/instructions/table_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "render/format/csv.h"
#include "render/format/markup.h"
#include "render/instructions/figures.h"
#include "render/instructions/instruction_table.h"

namespace m1pmu {
namespace {

struct AspectColumn {
  Aspect aspect;
  const char* key;  // in JSON and CSV
  const char* title;
  std::string (*cell)(const InstructionRow&);
};

constexpr std::array<AspectColumn, 8> kAspectColumns = {{
    {Aspect::Runs, "runs", "runs",
     [](const InstructionRow& row) { return std::string(row.entry->failure ? "no" : "yes"); }},
    {Aspect::Latency, "latency", "latency", format_latencies},
    {Aspect::Throughput, "throughput", "throughput", format_throughputs},
    {Aspect::RetiredUops, "uops_retired", "uops",
     [](const InstructionRow& row) { return format_figure(row.uops.retired); }},
    {Aspect::IntegerUops, "uops_integer", "int",
     [](const InstructionRow& row) { return format_figure(row.uops.integer); }},
    {Aspect::MemoryUops, "uops_memory", "mem",
     [](const InstructionRow& row) { return format_figure(row.uops.memory); }},
    {Aspect::SimdUops, "uops_simd", "simd",
     [](const InstructionRow& row) { return format_figure(row.uops.simd); }},
    {Aspect::Pipes, "pipes", "pipes",
     [](const InstructionRow& row) { return format_pipes(row.pipes); }},
}};

bool differs_in(const ChangedRow& row, const AspectColumn& column) {
  return std::ranges::count(row.aspects, column.aspect) > 0;
}

// Two paths can swap their latencies, and leave the short form of the cell as it was.
std::pair<std::string, std::string> changed_cells(const ChangedRow& row,
                                                  const AspectColumn& column) {
  std::pair cells(column.cell(*row.a), column.cell(*row.b));
  if (column.aspect != Aspect::Latency || cells.first != cells.second) return cells;
  return {format_each_latency(*row.a), format_each_latency(*row.b)};
}

Table changed_rows(std::span<const ChangedRow> rows) {
  std::vector<AspectColumn> shown;
  std::vector<Column> columns = {{"name"}};
  for (const AspectColumn& column : kAspectColumns) {
    if (std::ranges::none_of(rows, [&](auto& row) { return differs_in(row, column); })) continue;
    shown.push_back(column);
    columns.push_back({column.title});
  }
  Table table(std::move(columns));
  for (const ChangedRow& row : rows) {
    std::vector<std::string> cells(1 + shown.size());
    cells[0] = row.a->entry->name;
    for (std::size_t i = 0; i < shown.size(); ++i) {
      if (!differs_in(row, shown[i])) continue;
      const auto [a, b] = changed_cells(row, shown[i]);
      cells[i + 1] = fmt::format("{} -> {}", a, b);
    }
    table.add(std::move(cells));
  }
  return table;
}

std::string table_diff_summary(const TableDiff& diff) {
  std::string text = fmt::format("Instructions differ in {} of {}{}.", diff.changed.size(),
                                 diff.compared, diff.changed.empty() ? "" : " (A -> B)");
  if (!diff.only_in_a.empty()) text += fmt::format(" Only in A: {}.", diff.only_in_a.size());
  if (!diff.only_in_b.empty()) text += fmt::format(" Only in B: {}.", diff.only_in_b.size());
  if (diff.other_uop_stage) {
    text +=
        "\nOne side counts issued uops and the other mapped ones, so only retired uops compare.";
  }
  return text + '\n';
}

std::string table_diff_text(const TableDiff& diff, std::size_t most_rows) {
  const std::size_t shown = std::min(most_rows, diff.changed.size());
  std::string text = table_diff_summary(diff);
  if (shown > 0) text += changed_rows(std::span(diff.changed).first(shown)).text();
  if (shown < diff.changed.size()) {
    text += fmt::format("and {} more, which --table lists\n", diff.changed.size() - shown);
  }
  return text;
}

// It has a line for each aspect that differs.
Row changed_instruction_row(const ChangedRow& row) {
  std::vector<std::string> keys;
  std::vector<Row> aspects;
  for (const AspectColumn& column : kAspectColumns) {
    if (!differs_in(row, column)) continue;
    const auto [a, b] = changed_cells(row, column);
    keys.emplace_back(column.key);
    aspects.push_back({{"differs_in", column.key}, {"a", a}, {"b", b}});
  }
  return Row{{"name", row.a->entry->name},
             {"instruction", row.a->instruction},
             {"differs_in", keys},
             {"a", instruction_fields(*row.a)},
             {"b", instruction_fields(*row.b)}} +
         table_only({{"aspects", Cell::lines(aspects)}});
}

Row lone_instruction_fields(const std::string& side, const std::vector<std::string>& names) {
  const auto line = [&](const std::string& name) {
    return Row{{"name", name}, {"differs_in", side}};
  };
  return Row{{side, names}} + table_only({{side, Cell::lines(each_of(names, line))}});
}

}  // namespace

std::string table_diff_section(const TableDiff& diff) {
  constexpr std::size_t kRowsInSection = 50;
  return table_diff_text(diff, kRowsInSection);
}

Row table_diff_row(const TableDiff& diff) {
  return Row{{"compared", diff.compared},
             {"differences", Cell::lines(each_of(diff.changed, changed_instruction_row))}} +
         lone_instruction_fields("only_a", diff.only_in_a) +
         lone_instruction_fields("only_b", diff.only_in_b) +
         Row{{"other_uop_stage", diff.other_uop_stage}};
}

std::string render_table_diff(const TableDiff& diff, const Source& a, const Source& b,
                              Format format) {
  if (format == Format::Json) {
    return json_text(json_of(source_fields(a, b) + Row{{"instructions", table_diff_row(diff)}}));
  }
  if (format == Format::Csv) {
    return csv_text(source_fields(a, b) + table_diff_row(diff),
                    "backend_a,core_a,backend_b,core_b,name,instruction,differs_in,a,b");
  }
  if (format == Format::Markdown) {
    return fmt::format("- A: {}\n- B: {}\n\n{}{}", escape_markdown(describe_source(a)),
                       escape_markdown(describe_source(b)), table_diff_summary(diff),
                       diff.changed.empty() ? "" : '\n' + changed_rows(diff.changed).markdown());
  }
  return fmt::format("A: {}\nB: {}\n\n{}", describe_source(a), describe_source(b),
                     table_diff_text(diff, diff.changed.size()));
}

}  // namespace m1pmu
