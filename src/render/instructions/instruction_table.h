#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/fusion.h"
#include "analysis/instructions/instruction_table.h"
#include "render/format/json.h"
#include "render/format/table.h"

namespace m1pmu {

// In any Format. Text and Markdown go on to each latency and each doubt if there are few rows, or
// with `every_detail`. CSV has one table, and so leaves out `fusion`.
std::string render_instructions(const Source& source, const InstructionTable& table, Format format,
                                bool every_detail = false, const FusionTable& fusion = {});

// What a row's figures leave out, and how to read the table's figures: a sentence each.
std::vector<std::string> instruction_remarks(const InstructionRow& row);
std::vector<std::string> instruction_legend(const InstructionTable& table);

Row instruction_fields(const InstructionRow& row);

}  // namespace m1pmu
