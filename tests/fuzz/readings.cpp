#include "import/readings/applecpu_page.h"
#include "import/readings/count_table.h"
#include "import/readings/m1_pmu_test.h"
#include "import/readings/perf_stat.h"
#include "target.h"

void m1pmu::fuzz(std::string_view input) {
  allow_refusal([&] { parse_pmu_test_run(input, "fuzz.csv"); });
  for (const FileImporter& importer : {FileImporter{detect_perf_stat, read_perf_stat},
                                       FileImporter{detect_count_table, read_count_table}}) {
    ImportedReadings readings;
    allow_refusal([&] {
      if (importer.detect(input, {})) importer.read(input, "fuzz.csv", {}, readings);
    });
  }
  parse_applecpu_page(input, "fuzz", "fuzz.html");
}
