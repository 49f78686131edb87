#pragma once

#include <string>

#include "analysis/compare/profile_diff.h"
#include "render/format/table.h"

namespace m1pmu {

std::string render_profile_diff(const ProfileDiff& diff, const ComparedProfile& a,
                                const ComparedProfile& b, Format format);

}  // namespace m1pmu
