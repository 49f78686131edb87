#pragma once

#include "cli/common.h"
#include "render/results/gate.h"

namespace m1pmu {

struct GateOptions {
  std::optional<std::filesystem::path> baseline;
  std::vector<GateLimit> limits;
};

// --baseline and --fail-above. A limit that has no name is on `bare_name`.
void add_gate_options(CLI::App& command, GateOptions& options, std::string_view bare_name);

// Prints each as an error or a warning, and returns whether the gate is to fail.
bool report_gate(const std::vector<GateRemark>& remarks, Console& console);

}  // namespace m1pmu
