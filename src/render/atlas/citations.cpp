#include "render/atlas/citations.h"

#include <set>
#include <string_view>

namespace m1pmu {
namespace {

using CitedNames = std::set<std::string_view>;

void add_cited_names(const std::vector<NameEvidence>& sentences, CitedNames& names) {
  for (const NameEvidence& sentence : sentences) {
    for (const NameEvidence::Piece& piece : sentence.pieces) {
      if (piece.measured_in) names.insert(piece.text);
    }
  }
}

}  // namespace

std::vector<Located> cited_measurements(const AtlasPart& part) {
  // Parts that are named together have the same evidence, so this also finds what the others cite.
  CitedNames names;
  for (const IdentifiedEvent& event : part.identification.events) {
    add_cited_names(event.evidence, names);
    for (const auto& [name, checks] : event.checks_as) add_cited_names(checks, names);
  }
  for (const CatalogueEntry& entry : part.catalogue) {
    const Explanation& found = entry.explanation;
    for (const auto* list : {&found.examples, &found.counter_examples, &found.raised_by}) {
      for (const Example& example : *list) names.insert(example.measurement);
    }
    for (const Located& one : entry.examples) names.insert(one.measurement->name);
  }
  std::vector<Located> cited;
  for (const Entry& entry : part.recording->entries) {
    for (const Measurement& one : entry.measurements) {
      if (names.erase(one.name) > 0) cited.push_back({&entry, &one});
    }
  }
  return cited;
}

}  // namespace m1pmu
