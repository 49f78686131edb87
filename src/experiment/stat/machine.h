#pragma once

#include <map>
#include <string>

#include "analysis/programs/stat.h"
#include "host/topology.h"

namespace m1pmu {

// For StatSetting::machine: what makes times of this machine unlike those of another.
std::map<std::string, std::string> describe_machine(const Topology& topology,
                                                    const StatSetting& setting);

// StatSetting::crowding at this moment, if the caller is the only part of `stat` that is running.
double read_crowding();

}  // namespace m1pmu
