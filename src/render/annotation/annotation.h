#pragma once

#include <string>

#include "analysis/annotation/diagnosis.h"
#include "recording/recording.h"
#include "render/format/row.h"

namespace m1pmu {

// The prediction, the listing, the pipes, the chain and the limit.
std::string annotation_text(const Diagnosis& diagnosis, const Entry& entry);
// In CSV, each instruction is a line.
Row annotation_row(const Diagnosis& diagnosis);
inline constexpr std::string_view kAnnotationColumns =
    "snippet,predicted_cycles,limit,unit,symbol,offset,text,file,line,loop,runs,uops,pipes,latency,"
    "critical,mispredicts,l1d_misses,tlb_misses,l1i_misses";

}  // namespace m1pmu
