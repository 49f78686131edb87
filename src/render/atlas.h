#pragma once

#include <span>
#include <string>

#include "analysis/explain.h"
#include "analysis/findings.h"

namespace m1pmu {

// One core of one recording, and what was drawn from it. It may not outlive the recording.
struct AtlasPart {
  std::string file;  // without its folder, since an atlas is made to be published
  const Recording* recording;
  EventTable table;
  Findings findings;
  Explanations explanations;
};

// One HTML page that needs no other file.
std::string render_atlas(std::span<const AtlasPart> parts);

}  // namespace m1pmu
