#pragma once

#include <span>
#include <string>

#include "analysis/compare/catalogues.h"
#include "analysis/compare/sizes.h"
#include "analysis/identify/identify.h"
#include "analysis/instructions/fusion.h"
#include "analysis/instructions/instruction_table.h"
#include "analysis/instructions/table_diff.h"
#include "analysis/overview/catalogue.h"
#include "analysis/overview/heat_map.h"
#include "analysis/overview/results.h"
#include "model/diff.h"

namespace m1pmu {

// A recording whose counts went into the names.
struct NameSource {
  std::string file;
  std::string credit;
  std::size_t part = 0;  // its place among the parts of the atlas
};

// One core of one recording, and what the analysis found in it. It may not outlive the recording.
struct AtlasPart {
  std::string file;  // without its path, since an atlas is made to be published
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

// What can be compared: a part, or a model.
struct AtlasSide {
  const CoreModel* model = nullptr;
  std::vector<SheetFigure> sheet;
  std::vector<InstructionTable> predictions;  // a model's, for the tests of each part
};

struct AtlasComparison {
  std::size_t a;  // places among the sides, of which this is the lower
  std::size_t b;
  std::size_t tests_a = 0;  // the part whose instructions each side was timed on
  std::size_t tests_b = 0;
  TableDiff instructions;
  std::vector<ComparedSize> sizes;
  std::vector<ComparedEvent> events;  // of two parts
  ModelDiff figures;                  // of two models
};

struct AtlasComparisons {
  std::vector<AtlasSide> sides;  // the parts, and then the models
  std::vector<AtlasComparison> pairs;
};

// One HTML page that needs no other file. It must have a part, or else models to compare.
std::string render_atlas(std::span<const AtlasPart> parts,
                         const AtlasComparisons& comparisons = {});

}  // namespace m1pmu
