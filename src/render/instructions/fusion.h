#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/fusion.h"
#include "render/format/table.h"

namespace m1pmu {

// In any Format. Text and Markdown list each reading with `every_detail`.
std::string render_fusion(const Source& source, const FusionTable& table, Format format,
                          bool every_detail = false);
// The same text or Markdown with no heading, to follow an instruction table.
std::string fusion_section(const FusionTable& table, Format format, bool every_detail);

Row fusion_pair_fields(const FusionRow& row);
Row fusion_single_fields(const FusionRow& row);
// How to read those, a sentence each.
std::vector<std::string> fusion_legend(const FusionTable& table);

}  // namespace m1pmu
