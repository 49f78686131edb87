#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "import/readings/event_spelling.h"
#include "import/readings/readings.h"

// What the importers of other tools' counts share.

namespace m1pmu {

// The code that a count belongs to.
struct CountedSubject {
  std::string name;
  std::optional<CoreType> core;   // nothing if the file does not say
  std::optional<std::int64_t> n;  // if it is a point of a curve
};

struct ForeignCount {
  std::optional<double> value;  // nothing if it was not counted
  double share = 1;  // the fraction of the run that was counted; below 1, it was scaled up
};

// Gathers the counts of one file into a recording for each type of core.
class GatheredCounts {
 public:
  // `spellings` are all the events of the file. If the options name no chip, a PMU in a spelling
  // decides it. Throws Recording if the two disagree.
  GatheredCounts(std::string file, const std::vector<std::string>& spellings,
                 const ImportOptions& options);

  const Chip& chip() const { return table_.chip(); }
  // Returns null for a spelling that is left out: an unknown event, or one that the file also has
  // in a better form.
  const SpeltEvent* event(const std::string& spelling) const;
  // Keeps a column that is not an event, but was used for something else, from being reported as
  // left out.
  void has_another_use(const std::string& spelling) { std::erase(unknown_, spelling); }
  // The file's name, for counts that have no other.
  std::string default_name() const;
  // The counts that follow were taken together.
  void start_run() { ++run_; }
  // One sample of a spelling that event() knows.
  void add(const CountedSubject& code, const std::string& spelling, const ForeignCount& count);

  // Which part comes first. `analyze` shows that one.
  enum class First { PerformanceCore, BusiestCore };
  // `parameter` is the title of a curve's N. Throws Recording if nothing was counted.
  void finish(const std::string& tool, const std::string& parameter, First first,
              ImportedReadings& readings);

 private:
  struct EventSamples {
    std::vector<double> values;
    std::vector<std::uint64_t> runs;  // of each value
    double share = 1;
  };
  using Point = std::map<std::string, EventSamples>;  // by label
  struct Item {
    std::string name;
    std::map<std::optional<std::int64_t>, Point> points;  // only those with a count
  };
  struct CoreItems {
    std::vector<Item> items;
    std::map<std::string, std::size_t> places;
    std::map<std::string, double> shares;  // by label, the sum over all samples
    double total = 0;                      // of all the counts
    std::set<std::string> missing;         // the labels that some sample lacks
  };

  void read_spellings(const std::vector<std::string>& spellings);
  Entry entry_of(const Item& item, const std::string& parameter) const;
  void add_remarks(ImportedReadings& readings) const;

  std::string file_;
  const ImportOptions& options_;
  EventTable table_;
  std::map<std::string, SpeltEvent> events_;  // by spelling
  std::vector<std::string> labels_;           // in the file's order
  std::vector<std::string> unknown_;          // these three are the spellings that are left out
  std::set<std::string> repeated_;
  std::vector<std::string> mixed_;
  std::set<CoreType> pmus_;
  std::uint64_t run_ = 0;
  bool core_assumed_ = false;
  std::set<std::string> scaled_;  // labels
  std::set<std::string> missing_;
  std::map<CoreType, CoreItems> cores_;
};

// The first few of the names, in quotes.
std::string some_of(std::vector<std::string> names);

}  // namespace m1pmu
