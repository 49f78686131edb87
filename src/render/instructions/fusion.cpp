#include "render/instructions/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "render/format/fields.h"
#include "render/format/markup.h"

namespace m1pmu {
namespace {

// Rounds to a tenth of a uop, which is as precise as a reading is.
Cell tenths_cell(double uops) {
  const double tenths = std::round(uops * 10) / 10 + 0.0;
  return Cell(tenths).spelt(fmt::format("{:g}", tenths));
}

const char* fusion_method(const FusionReading& reading) {
  return reading.counted ? "event" : "timing";
}

Row fusion_reading_fields(const FusionReading& reading, bool pair) {
  return {{"by", fusion_method(reading)},
          {"unit", name_of(reading.unit)},
          {"fillers", reading.fillers},
          {"uops", reading.uops},
          {"saved", pair ? Cell(reading.saved) : Cell()},
          {"doubt", text_or_none(reading.doubt)}};
}

Row fusion_fields(const FusionRow& row, bool pair) {
  const std::optional<Failure>& failure = row.entry->failure;
  const std::optional<FusionReading>& basis = row.basis;
  const auto reading = [&](const FusionReading& one) { return fusion_reading_fields(one, pair); };
  return Row{{"name", row.entry->name}} + status_fields(failure) +
         Row{{pair ? "fused" : "eliminated", row.holds},
             {"by", basis ? Cell(fusion_method(*basis)) : Cell()},
             {"uops", basis && basis->counted ? tenths_cell(basis->uops) : Cell()}} +
         only_if(pair, {{"saved", basis ? tenths_cell(basis->saved) : Cell()}}) +
         Row{{"reason", text_or_none(failure ? split(failure->message, '\n').front()
                                             : std::string_view(row.reason))},
             {"known", text_or_none(row.subject().known)},
             {"readings", each_of(row.readings, reading)}} +
         table_only({{"verdict", failure      ? "error"
                                 : !row.holds ? "?"
                                 : *row.holds ? "yes"
                                              : "no"}});
}

Table fusion_verdicts(const std::vector<FusionRow>& rows, bool pair, bool detailed) {
  const auto any = [&](auto test) { return std::ranges::any_of(rows, test); };
  std::vector<Column> columns = {{pair ? "pair" : "instruction", Align::Left, "name"},
                                 {pair ? "fused" : "eliminated", Align::Left, "verdict"}};
  if (any([](auto& row) { return row.basis && row.basis->counted; })) {
    columns.push_back({"uops", Align::Right, "uops", "-"});
  }
  if (pair) columns.push_back({"saved", Align::Right, "saved", "-"});
  columns.push_back({"by", Align::Left, "by", "-"});
  if (any([](auto& row) { return row.entry->failure || !row.reason.empty(); })) {
    columns.push_back({"note", Align::Left, "reason"});
  }
  if (detailed && any([](auto& row) { return !row.subject().known.empty(); })) {
    columns.push_back({"published", Align::Left, "known"});
  }
  return {std::move(columns), each_of(rows, pair ? fusion_pair_fields : fusion_single_fields)};
}

Table fusion_readings(const FusionTable& table) {
  std::vector<Row> lines;
  for (const std::vector<FusionRow>* rows : {&table.pairs, &table.singles}) {
    for (const FusionRow& row : *rows) {
      for (const FusionReading& reading : row.readings) {
        lines.push_back(Row{{"reading of", row.entry->name}} +
                        fusion_reading_fields(reading, rows == &table.pairs));
      }
    }
  }
  return {{{"reading of"},
           {"by"},
           {"fillers", Align::Right},
           {"unit"},
           {"uops", Align::Right},
           {"saved", Align::Right, "saved", "-"},
           {"doubt"}},
          lines};
}

template <typename Test>
bool any_fusion_row(const FusionTable& table, Test test) {
  return std::ranges::any_of(table.pairs, test) || std::ranges::any_of(table.singles, test);
}

bool fusion_was_counted(const FusionTable& table) {
  return any_fusion_row(table, [](const FusionRow& row) {
    return std::ranges::any_of(row.readings, &FusionReading::counted);
  });
}

}  // namespace

Row fusion_pair_fields(const FusionRow& row) { return fusion_fields(row, true); }
Row fusion_single_fields(const FusionRow& row) { return fusion_fields(row, false); }

std::vector<std::string> fusion_legend(const FusionTable& table) {
  std::vector<std::string> lines = {
      "saved is how many fewer uops a pair issues than the same two kept apart."};
  if (fusion_was_counted(table)) {
    lines.push_back(fmt::format("uops are those that {} counts for the instructions kept apart{}.",
                                table.event->name,
                                table.event->name_inferred ? "; that name was inferred" : ""));
  } else if (!table.event) {
    lines.emplace_back(
        "No event of this chip is known to count issued uops, so the pipes were timed; --db gives "
        "names.");
  }
  if (any_fusion_row(table, [](auto& row) { return !row.holds && !row.entry->failure; })) {
    lines.emplace_back("? marks what the counts do not decide.");
  }
  return lines;
}

std::string fusion_section(const FusionTable& table, Format format, bool every_detail) {
  const bool markdown = format == Format::Markdown;
  std::string text;
  const auto add = [&](const Table& rows) {
    if (!rows.empty()) text += (markdown ? rows.markdown() : rows.text()) + '\n';
  };
  add(fusion_verdicts(table.pairs, true, every_detail));
  add(fusion_verdicts(table.singles, false, every_detail));
  if (every_detail) add(fusion_readings(table));
  for (const std::string& line : fusion_legend(table)) {
    text += (markdown ? escape_markdown(line) : printable(line)) + '\n';
  }
  return text;
}

std::string render_fusion(const Source& source, const FusionTable& table, Format format,
                          bool every_detail) {
  if (format == Format::Text || format == Format::Markdown) {
    return (format == Format::Text ? source_heading(source)
                                   : escape_markdown(describe_source(source))) +
           "\n\n" + fusion_section(table, format, every_detail);
  }
  return data_text(
      results_document(source, each_of(table.pairs, fusion_pair_fields)) +
          Row{{"instructions", Cell::lines(each_of(table.singles, fusion_single_fields))},
              {"issue_event",
               fusion_was_counted(table) ? Cell(event_fields(*table.event)) : Cell()}},
      format, "backend,chip,core,name,status,fused,eliminated,by,uops,saved,reason,known");
}

}  // namespace m1pmu
