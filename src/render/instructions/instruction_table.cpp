#include "render/instructions/instruction_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/markup.h"
#include "render/instructions/figures.h"
#include "render/instructions/fusion.h"

namespace m1pmu {
namespace {

constexpr std::size_t kMostRowsInDetail = 12;

template <typename Test>
bool any_row(const InstructionTable& table, Test test) {
  return std::any_of(table.rows.begin(), table.rows.end(), test);
}

// What a row's figures leave out, a sentence each.
std::vector<std::string> row_remarks(const InstructionRow& row) {
  std::vector<std::string> remarks;
  remarks.reserve(row.other_throughputs.size() + row.gaps.size() + 1);
  for (const Throughput& one : row.other_throughputs) {
    remarks.push_back(fmt::format("{}: {}", one.test->title, format_figure(one.cycles)));
  }
  for (const Gap& gap : row.gaps) {
    remarks.push_back(fmt::format("{}: {}", test_heading(row, *gap.test), gap.reason));
  }
  if (row.pipes && !row.pipes->doubt.empty()) remarks.push_back("pipes: " + row.pipes->doubt);
  return remarks;
}

std::string short_remark(const InstructionRow& row) {
  if (row.entry->failure) return std::string(split(row.entry->failure->message, '\n').front());
  return row.gaps.empty() ? "" : count_of(row.gaps.size(), "test") + " gave no figure";
}

Table instruction_summary(const InstructionTable& table) {
  const bool named = any_row(table, [](auto& row) { return row.entry->name != row.instruction; });
  const bool pipes = any_row(table, [](auto& row) { return row.pipes.has_value(); });
  const bool notes = any_row(table, [](auto& row) { return !short_remark(row).empty(); });
  std::vector<Column> columns;
  if (named) columns.push_back({"name"});
  columns.push_back({"instruction"});
  for (const char* title : {"latency", "throughput", "uops", "int", "mem", "simd"}) {
    columns.push_back({title, Align::Right});
  }
  if (pipes) columns.push_back({"pipes"});
  if (notes) columns.push_back({"note"});

  Table summary(std::move(columns));
  for (const InstructionRow& row : table.rows) {
    std::vector<std::string> cells = {row.instruction,
                                      format_latencies(row),
                                      format_throughputs(row),
                                      format_figure(row.uops.retired),
                                      format_figure(row.uops.integer),
                                      format_figure(row.uops.memory),
                                      format_figure(row.uops.simd)};
    if (named) cells.insert(cells.begin(), row.entry->name);
    if (pipes) cells.push_back(format_pipes(row.pipes));
    if (notes) cells.push_back(short_remark(row));
    summary.add(std::move(cells));
  }
  return summary;
}

std::vector<std::string> row_details(const InstructionRow& row) {
  std::vector<std::string> lines = row_remarks(row);
  if (format_latencies(row).starts_with('[')) {
    lines.insert(lines.begin(), "latency " + format_each_latency(row));
  }
  return lines;
}

std::vector<std::string> table_legend(const InstructionTable& table, bool detailed) {
  std::vector<std::string> lines = {"Latency and throughput are in cycles; - was not measured."};
  const auto is_bound = [](const Latency& one) { return one.at_most; };
  if (any_row(table, [&](auto& row) { return std::ranges::any_of(row.latencies, is_bound); })) {
    lines.emplace_back("<= is an upper bound, such as a round trip through another unit.");
  }
  const UopEvents& events = table.uop_events;
  if (events.list().empty()) {
    lines.emplace_back("No event of this chip is known to count uops; --db gives their names.");
  } else {
    lines.push_back(fmt::format("uops are those retired; int, mem and simd are those {}.",
                                to_string(events.stage)));
  }
  if (std::ranges::any_of(events.list(), &Event::name_inferred)) {
    lines.emplace_back("The events that count uops were inferred, and are not Apple's word.");
  }
  std::vector<std::string> sets;
  sets.reserve(table.pipe_sets.size());
  for (const PipeUse& set : table.pipe_sets) {
    sets.push_back(fmt::format("{} {}", set.blocker, format_pipe_set(set.pipes)));
  }
  if (!sets.empty()) lines.push_back(fmt::format("Pipes: {}.", fmt::join(sets, ", ")));
  if (any_row(table, [](auto& row) { return row.pipes && !row.pipes->doubt.empty(); })) {
    lines.emplace_back("? marks pipes that the timings do not settle.");
  }
  lines.insert(lines.end(), table.pipe_doubts.begin(), table.pipe_doubts.end());
  if (!detailed && any_row(table, [](auto& row) { return !row_details(row).empty(); })) {
    lines.emplace_back("--all, --json and --csv give each latency, and the reason for each gap.");
  }
  return lines;
}

std::string instructions_text(const Source& source, const InstructionTable& table, bool detailed) {
  std::string text = source_heading(source) + "\n\n" + instruction_summary(table).text();
  for (const InstructionRow& row : table.rows) {
    const std::vector<std::string> lines = row_details(row);
    if (!detailed || lines.empty()) continue;
    text += fmt::format("\n{}\n", printable(row.entry->name));
    for (const std::string& line : lines) text += fmt::format("  {}\n", printable(line));
  }
  text += '\n';
  for (const std::string& line : table_legend(table, detailed)) text += printable(line) + '\n';
  return text;
}

std::string instructions_markdown(const Source& source, const InstructionTable& table,
                                  bool detailed) {
  std::string text = fmt::format("{}\n\n{}\n", escape_markdown(describe_source(source)),
                                 instruction_summary(table).markdown());
  std::string details;
  for (const InstructionRow& row : table.rows) {
    const std::vector<std::string> lines = row_details(row);
    if (!detailed || lines.empty()) continue;
    details += fmt::format("- **{}**\n", escape_markdown(row.entry->name));
    for (const std::string& line : lines) details += fmt::format("  - {}\n", escape_markdown(line));
  }
  if (!details.empty()) text += details + '\n';
  for (const std::string& line : table_legend(table, detailed)) {
    text += escape_markdown(line) + '\n';
  }
  return text;
}

Cell test_name(const Measurement* test) { return test != nullptr ? Cell(test->name) : Cell(); }

Row pipe_use_row(const PipeUse& use) {
  return {{"pipes", pipe_names(use.pipes)},
          {"cycles", use.cycles},
          {"blocker", use.blocker},
          {"settled", use.settled},
          {"test", test_name(use.test)}};
}

Row latency_row(const Latency& one) {
  return {{"from", one.from},
          {"to", one.to},
          {"from_name", one.names.input},
          {"to_name", one.names.output},
          {"cycles", one.cycles},
          {"at_most", one.at_most},
          {"note", text_or_none(one.note)},
          {"test", test_name(one.test)}};
}

Row throughput_row(const Throughput& one) {
  return {{"cycles", one.cycles}, {"note", text_or_none(one.note)}, {"test", test_name(one.test)}};
}

Row gap_row(const Gap& gap) {
  return {{"title", gap.test->title}, {"reason", gap.reason}, {"test", test_name(gap.test)}};
}

// CSV has one line for an instruction, and so sums up its lists.
Row summed_up_fields(const InstructionRow& row) {
  const std::optional<Failure>& failure = row.entry->failure;
  Row fields = {{"latencies", format_each_latency(row)},
                {"note", failure ? Cell(failure->message) : Cell(row_remarks(row), "; ")}};
  if (row.latencies.empty()) return fields;
  const auto [least, most] = std::ranges::minmax_element(row.latencies, {}, &Latency::cycles);
  return fields + Row{{"latency_min", least->cycles},
                      {"latency_max", most->cycles},
                      {"latency_at_most", most->at_most}};
}

Row instructions_document(const Source& source, const InstructionTable& table) {
  const UopEvents& events = table.uop_events;
  const auto event = [](const std::optional<Event>& one) {
    return one ? Cell(event_fields(*one)) : Cell();
  };
  return results_document(source, each_of(table.rows, instruction_fields)) +
         Row{{"uop_events", Row{{"retired", event(events.retired)},
                                {"integer", event(events.integer)},
                                {"memory", event(events.memory)},
                                {"simd", event(events.simd)},
                                {"stage", to_string(events.stage)}}},
             {"blockers", each_of(table.pipe_sets, pipe_use_row)},
             {"blocker_doubts", table.pipe_doubts}};
}

}  // namespace

std::vector<std::string> instruction_remarks(const InstructionRow& row) { return row_remarks(row); }

std::vector<std::string> instruction_legend(const InstructionTable& table) {
  return table_legend(table, true);
}

Row instruction_fields(const InstructionRow& row) {
  const Row uops = {{"retired", row.uops.retired, "uops_retired"},
                    {"integer", row.uops.integer, "uops_integer"},
                    {"memory", row.uops.memory, "uops_memory"},
                    {"simd", row.uops.simd, "uops_simd"}};
  const std::optional<PipeUsage>& pipes = row.pipes;
  return Row{{"name", row.entry->name}} + status_fields(row.entry->failure) +
         Row{{"instruction", row.instruction},
             {"throughput", row.throughput ? Cell(row.throughput->cycles) : Cell()},
             {"throughput_test", row.throughput ? test_name(row.throughput->test) : Cell()},
             {"other_throughputs", each_of(row.other_throughputs, throughput_row)},
             {"latency", each_of(row.latencies, latency_row)},
             {"uops", uops},
             {"uops_test", test_name(row.uops.test)},
             {"pipes", pipes ? Cell(pipe_names(pipes->all())).spelt(format_pipes(pipes)) : Cell()},
             {"pipe_uses", pipes ? Cell(each_of(pipes->uses, pipe_use_row)) : Cell()},
             {"pipes_doubt", pipes ? text_or_none(pipes->doubt) : Cell()},
             {"gaps", each_of(row.gaps, gap_row)}} +
         table_only(uops + summed_up_fields(row));
}

std::string render_instructions(const Source& source, const InstructionTable& table, Format format,
                                bool every_detail, const FusionTable& fusion) {
  if (format == Format::Json || format == Format::Csv) {
    return data_text(
        instructions_document(source, table) +
            only_if(!fusion.empty(), {{"fusion", each_of(fusion.pairs, fusion_pair_fields)}}),
        format,
        "backend,chip,core,name,instruction,status,latency_min,latency_max,latency_at_most,"
        "latencies,throughput,uops_retired,uops_integer,uops_memory,uops_simd,pipes,note");
  }
  const bool detailed = every_detail || table.rows.size() <= kMostRowsInDetail;
  return (format == Format::Markdown ? instructions_markdown(source, table, detailed)
                                     : instructions_text(source, table, detailed)) +
         (fusion.empty() ? "" : '\n' + fusion_section(fusion, format, every_detail));
}

}  // namespace m1pmu
