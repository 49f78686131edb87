#include "render/results/data_sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "chip/structures.h"
#include "render/results/scan.h"

namespace m1pmu {
namespace {

struct SheetRow {
  const Structure& structure;
  const ScanResult& scan;
  ProbeResult found;
  std::optional<std::int64_t> published;
  const Publisher* publisher;  // who published that figure
};

std::vector<SheetRow> sheet_rows(const Source& source, std::span<const ScanResult> scans) {
  std::vector<SheetRow> rows;
  for (const Structure& structure : structures()) {
    for (const ScanResult& scan : scans) {
      if (scan.name != structure.probe) continue;
      rows.push_back({structure, scan, read_probe(structure, scan),
                      published_size(structure, source.core),
                      publisher_of(structure, source.core)});
    }
  }
  return rows;
}

// A size, or a time to one decimal. A time has no unit here, so that a range need not repeat it.
std::string probed_number(const Structure& structure, double value) {
  return structure.is_size() ? format_size(static_cast<std::int64_t>(value), structure.unit())
                             : fmt::format("{:.1f}", value);
}

DataSheetLine sheet_line(const SheetRow& row) {
  const Structure& structure = row.structure;
  const ProbeResult& found = row.found;
  DataSheetLine line{.probe = row.scan.name,
                     .structure = std::string(structure.title),
                     .size = probe_text(structure, found),
                     .several_knees = found.knee && row.scan.knees.size() > 1};
  if (found.value) {
    line.between = fmt::format("{} .. {}", probed_number(structure, found.interval.low),
                               probed_number(structure, found.interval.high));
  }
  if (row.published) {
    line.published = format_size(*row.published, structure.unit());
    line.publisher = row.publisher->name;
  }
  if (found.value && row.published) {
    const double ratio = *found.value / static_cast<double>(*row.published);
    const long percent = std::lround(100 * (ratio - 1));
    line.off_by = percent == 0 ? "0%" : fmt::format("{:+}%", percent);
  }
  return line;
}

std::vector<std::string> sheet_cells(const SheetRow& row) {
  const DataSheetLine line = sheet_line(row);
  return {line.probe,    line.size + (line.several_knees ? "*" : ""),
          line.between,  row.published ? line.published : "-",
          line.off_by,   line.publisher,
          line.structure};
}

std::string sheet_text(const Source& source, const std::vector<SheetRow>& rows) {
  Table table({{"probe"},
               {source.simulated() ? "simulated" : "measured", Align::Right},
               {"between"},
               {"published", Align::Right},
               {"off by", Align::Right},
               {"source"},
               {"structure"}});
  std::vector<const Publisher*> publishers;
  std::string notes;
  for (const SheetRow& row : rows) {
    table.add(sheet_cells(row));
    const Publisher* publisher = row.publisher;
    if (row.published && std::count(publishers.begin(), publishers.end(), publisher) == 0) {
      publishers.push_back(publisher);
    }
    const std::size_t knees = row.scan.knees.size();
    if (row.found.knee && knees > 1) {
      notes += fmt::format("* the {} of {} knees; `m1pmu scan {}` shows them\n",
                           row.structure.readout == Readout::FirstKnee ? "first" : "largest", knees,
                           row.scan.name);
    }
    notes += scan_failures_text(row.scan);
  }
  for (const Publisher* publisher : publishers) {
    notes += fmt::format("{}: {}\n", publisher->name, publisher->where);
  }
  if (publishers.empty()) notes += "No sizes are published for this core.\n";
  if (source.simulated()) {
    notes += "The simulator was given its sizes: this tests the probes, not the figures.\n";
  }
  return fmt::format("{}\n\n{}\n{}", source_heading(source), table.text(), notes);
}

Row structure_row(const SheetRow& row) {
  Cell source;
  if (row.published) {
    const Publisher& publisher = *row.publisher;
    source = Cell(fmt::format("{}: {}", publisher.name, publisher.where))
                 .spelt(std::string(publisher.name));
  }
  const Interval& between = row.found.interval;
  Row interval;
  if (row.found.value) interval = {{"low", between.low}, {"high", between.high}};
  if (row.found.knee) interval = knee_interval_fields(*row.found.knee);
  return Row{{"probe", row.scan.name},
             {"unit", row.structure.unit()},
             {"size", probe_cell(row.found)},
             {"published", row.published},
             {"source", source}} +
         (row.found.clock_hz ? Row{{"clock_hz", *row.found.clock_hz}} : Row()) +
         table_only(status_fields(row.scan.failure) + interval);
}

}  // namespace

std::string probe_text(const Structure& structure, const ProbeResult& found) {
  if (!found.value) return std::string(found.missing_since);
  std::string text = probed_number(structure, *found.value);
  if (!structure.is_size()) text += fmt::format(" {}", structure.unit());
  if (found.clock_hz) text += fmt::format(" at {:.2f} GHz", *found.clock_hz / 1e9);
  return text;
}

Cell probe_cell(const ProbeResult& found) {
  return found.knee ? Cell(found.knee->at) : Cell(found.value);
}

std::vector<DataSheetLine> data_sheet_lines(const Source& source,
                                            std::span<const ScanResult> scans) {
  std::vector<DataSheetLine> lines;
  for (const SheetRow& row : sheet_rows(source, scans)) lines.push_back(sheet_line(row));
  return lines;
}

std::string render_data_sheet(const Source& source, std::span<const ScanResult> scans,
                              Format format) {
  const std::vector<SheetRow> rows = sheet_rows(source, scans);
  if (format == Format::Text) return sheet_text(source, rows);
  const Row document =
      source_fields(source) +
      Row{{"results", each_of(rows, [](const SheetRow& row) { return scan_row(row.scan); })},
          {"data_sheet", Cell::lines(each_of(rows, structure_row))}};
  return data_text(document, format,
                   "backend,chip,core,probe,unit,size,low,high,published,source,error");
}

}  // namespace m1pmu
