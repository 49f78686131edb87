#include "import/applecpu_page.h"
#include "import/m1_pmu_test.h"
#include "target.h"

void m1pmu::fuzz(std::string_view input) {
  allow_refusal([&] { parse_pmu_test_run(input, "fuzz.csv"); });
  parse_applecpu_page(input, "fuzz", "fuzz.html");
}
