#include <cstdlib>

#include "recording/file.h"
#include "recording/line.h"
#include "render/results/results.h"
#include "target.h"

// What opens must also survive being written again, and being analysed.
void m1pmu::fuzz(std::string_view input) {
  for (const Recording& part : parse_recording(input, "fuzz.jsonl").parts) {
    const EventTable table(find_chip(part.source.chip));
    for (const Entry& entry : part.entries) {
      if (!decode_line(encode_line(entry))) std::abort();
    }
    for (const Format format : {Format::Text, Format::Json}) {
      render_results(part.source, analyze_recording(part, table), table, {format});
    }
  }
}
