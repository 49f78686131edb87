// The events of two cores side by side.
#pragma once

#include <span>
#include <vector>

#include "analysis/compare/diff.h"
#include "analysis/overview/catalogue.h"
#include "analysis/rates/likeness.h"

namespace m1pmu {

enum class PairedBy : std::uint8_t { Name, Id, Behaviour };

struct ComparedEvent {
  EventId a;
  EventId b;
  PairedBy paired_by;
  Likeness counters = Likeness::Absent;  // those on which each was seen to count
  Likeness counts = Likeness::Absent;    // in the measurements that both sides ran
  RateChanges rates;
};

struct CataloguedCore {
  const Recording& recording;
  std::span<const CatalogueEntry> catalogue;
};

// Pairs events by name, and the rest by id if the two chips number them alike, or else by how they
// count. An event that finds no partner is left out, and so is a pair that counted on neither side.
std::vector<ComparedEvent> compare_catalogues(const CataloguedCore& a, const CataloguedCore& b);

}  // namespace m1pmu
