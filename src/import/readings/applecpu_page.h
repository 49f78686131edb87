#pragma once

#include <string>
#include <string_view>

#include "chip/chip.h"
#include "recording/recording.h"

namespace m1pmu {

// One page of Dougall Johnson's applecpu: an instruction form, and its tests.
struct ApplecpuPage {
  CoreType core = CoreType::Performance;
  // A measurement for each table, with no machine code yet. The uops test has the page's name, and
  // the others are "PAGE/TEST-UNROLLSxTURNS". Counts::swept is empty where the page does not say
  // which ids were read.
  Entry entry;
};

// Throws Recording, with the file and line.
ApplecpuPage parse_applecpu_page(std::string_view html, const std::string& name,
                                 const std::string& file);

}  // namespace m1pmu
