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

  // Throws only Interrupted, Access and Io, since those would stop the next step too.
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
  std::vector<FoundSnippet> chains;  // snippets of which only the cycles are counted
  std::vector<FusionSubject> fusions;
};

inline constexpr std::size_t kMeasuringSteps = 5;

// Measures a chip in kMeasuringSteps steps, and adds the results to the batch: a sweep of the
// pairs, the instruction table with every id that the sweep found live, further experiments for the
// names that are still open, the tests of fusion, and the probes. The last two use the names that
// were identified. Throws whatever stops the batch.
void measure_chip(const RunContext& context, const MapPlan& plan, Batch& batch, MapSteps& steps);

// The forms that a map measures by default. They are the last form of each mnemonic, which is its
// widest, and also the first if it has many. The forms that a model needs for each class and trait
// are added to those.
std::vector<std::string> sample_of_forms(const std::vector<std::string>& forms);

// Two dependency chains through a load. A core that predicts load addresses breaks the first, and
// one that predicts load values breaks the second.
std::vector<FoundSnippet> load_prediction_tests();

}  // namespace m1pmu
