#pragma once

// The checks of --baseline and --fail-above, for `measure` and `stat` alike.

#include <string>
#include <vector>

#include "analysis/gates/check.h"
#include "render/format/table.h"

namespace m1pmu {

struct CheckedResult {
  std::string name;
  std::vector<GateCheck> checks;
};

// A sentence on a check that did not pass.
struct GateRemark {
  GateVerdict verdict;
  std::string sentence;
};

// A row for each check.
Table gate_table(const std::vector<CheckedResult>& results);
// `reference` names what the result was compared with, such as "its baseline".
std::vector<GateRemark> gate_remarks(const CheckedResult& result, std::string_view reference);
Row gate_check_row(const GateCheck& check);

}  // namespace m1pmu
