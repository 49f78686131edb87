#pragma once

#include <string>

#include "recording/recording.h"

namespace m1pmu {

// The instructions, by loop. A long listing leaves out the parts that have almost none of the
// critical path.
std::string listing_text(const Annotation& annotation);
// The lines of the entry's own source file, with their shares. Empty if it was not compiled.
std::string source_lines_text(const Annotation& annotation, const Entry& entry);

// "97%", "0.4%"
std::string share_text(double share);

}  // namespace m1pmu
