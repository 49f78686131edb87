#pragma once

#include <string>

#include "analysis/findings.h"
#include "render/plot.h"
#include "render/sweep.h"

namespace m1pmu {

struct FindingsStyle {
  Format format = Format::Text;
  Detail detail = Detail::Summary;
  Scale y_scale = Scale::Linear;
};

// The whole output of `sweep` or `analyze`. In CSV each kind of result is a table of its own, with
// an empty line between two.
std::string render_findings(const Source& source, const Findings& findings, const EventTable& table,
                            const FindingsStyle& style);

// The plots of the scans, or else of the timelines. Throws Usage if there is none.
std::string findings_svg(const Source& source, const Findings& findings, Scale y_scale);

}  // namespace m1pmu
