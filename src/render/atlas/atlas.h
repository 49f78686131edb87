#pragma once

#include <span>
#include <string>

#include "analysis/identify/identify.h"
#include "analysis/instructions/fusion.h"
#include "analysis/instructions/instruction_table.h"
#include "analysis/overview/catalogue.h"
#include "analysis/overview/heat_map.h"
#include "analysis/overview/results.h"

namespace m1pmu {

// A recording whose counts went into the names.
struct NameSource {
  std::string file;
  std::string credit;
  std::size_t part = 0;  // its place among the parts of the atlas
};

// One core of one recording, and what the analysis found in it. It may not outlive the recording.
struct AtlasPart {
  std::string file;  // without its folder, since an atlas is made to be published
  const Recording* recording;
  EventTable table;
  Results results;
  Explanations explanations;
  std::vector<CatalogueEntry> catalogue;
  std::vector<HeatMap> heat_maps;
  InstructionTable instructions;
  FusionTable fusion;
  Identification identification;
  std::vector<NameSource> named_from;    // in the order in which identify() was given them
  std::vector<TableCheck> table_checks;  // one for each name that is not inferred
};

// One HTML page that needs no other file.
std::string render_atlas(std::span<const AtlasPart> parts);

}  // namespace m1pmu
