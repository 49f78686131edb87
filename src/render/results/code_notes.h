#pragma once

// What ran: the call, its memory, the value returned, what a repetition is, and each warning and
// assumption. Every result of code has these, in every format. `entry` may be null.

#include "render/format/fields.h"

namespace m1pmu {

// Indented lines. A plain snippet with nothing to remark on has none.
std::string code_notes_text(const Entry* entry);
// The same for results that are compared. What they all have is said once.
std::string code_notes_text(const std::vector<const Entry*>& entries);
// Only the assumptions and warnings, as indented lines that begin with the entry's name.
std::string code_doubts_text(const Entry* entry);
// "dot:dot1, dot:dot8"
std::string comparison_title(const std::vector<const Entry*>& entries);

// What a function's cycles are: "latency" or "throughput", or for a scan perhaps "mixed". It is
// empty for other code.
std::string_view timing_of(const Measurement& measurement);
std::string_view timing_of(const Entry& entry);

Row code_fields(const Entry* entry);
// For `measure` and `scan`: "timing" and "ratio_to", where they apply.
Row compared_fields(const Entry* entry, const Entry* ratio_to);
// The fields of one point of a scan: the value that it returned, and its timing.
Row point_code_fields(const Entry* entry, std::int64_t at);
// The CSV columns of code_fields(). They come after a result's own columns.
inline const std::string kCodeColumns = ",call,memory,returned,repetition,warnings,assumptions";

}  // namespace m1pmu
