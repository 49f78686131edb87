#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/runner/batch.h"
#include "snippet/generate/fusion_list.h"

namespace m1pmu {

// The steps of a map. It announces each one, and a step that fails does not stop the next.
class MapSteps {
 public:
  MapSteps(std::size_t count, Console& console) : count_(count), console_(console) {}

  // Throws only Interrupted, Access and Io, which the next step would meet too.
  void run(std::string_view title, const std::function<void()>& step);
  // "title: why", for each step that failed.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  std::size_t count_;
  std::size_t done_ = 0;
  Console& console_;
  std::vector<std::string> failures_;
};

// What a map measures.
struct MapPlan {
  std::vector<FoundSnippet> pairs;
  std::vector<std::string> forms;
  std::vector<FoundSnippet> probes;
  std::vector<FoundSnippet> chains;  // that are only timed
  std::vector<FusionSubject> fusions;
};

inline constexpr std::size_t kMeasuringSteps = 5;

// Adds to the batch the pairs, the instruction table with every live id, a further round
// for the names that are still open, the tests of fusion, and the probes. Throws what stops the
// batch.
void measure_chip(const RunContext& context, const MapPlan& plan, Batch& batch, MapSteps& steps);

// The last form of each mnemonic, which is its widest, and also the first where it has many. To
// those it adds what a model needs of each class and trait.
std::vector<std::string> sample_of_forms(const std::vector<std::string>& forms);

// Chains through a load, which a core breaks if it predicts the load's address, or its value.
std::vector<FoundSnippet> load_prediction_tests();

}  // namespace m1pmu
