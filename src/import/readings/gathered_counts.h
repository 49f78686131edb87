#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "import/readings/readings.h"

// What the importers of other tools' counts share.

namespace m1pmu {

// An event as a file spells it.
struct SpeltEvent {
  std::string label;             // for Entry::events: "cycles", "instructions" or an id
  std::optional<CoreType> core;  // if the spelling names perf's PMU
  bool user_only = false;        // perf's modifier u
};

// The code that a count is of.
struct CountedCode {
  std::string name;
  std::optional<CoreType> core;   // nothing if the file does not say
  std::optional<std::int64_t> n;  // if it is a point of a curve
};

struct ForeignCount {
  std::optional<double> value;  // nothing if it was not counted
  double share = 1;             // of the run in which it was counted; under 1, it was scaled up
};

// Gathers the counts of one file into a recording for each type of core.
class GatheredCounts {
 public:
  // `spellings` are all the events of the file. A PMU among them says which chip it was, if the
  // options do not; throws Recording if they say another.
  GatheredCounts(std::string file, const std::vector<std::string>& spellings,
                 const ImportOptions& options);

  const Chip& chip() const { return table_.chip(); }
  // Null for what is left out: an unknown event, or a second spelling of a known one.
  const SpeltEvent* event(const std::string& spelling) const;
  // The file's name, for counts that have no other.
  std::string default_name() const;
  // One sample.
  void add(const CountedCode& code, const SpeltEvent& event, const ForeignCount& count);

  // `parameter` is the title of N. Throws Recording if nothing was counted.
  void finish(const std::string& tool, const std::string& parameter, ImportedReadings& readings);

 private:
  struct EventSamples {
    std::vector<double> values;
    double share = 1;
  };
  using Point = std::map<std::string, EventSamples>;  // by label
  struct Item {
    std::string name;
    std::map<std::optional<std::int64_t>, Point> points;
  };
  struct CoreItems {
    std::vector<Item> items;
    std::map<std::string, std::size_t> places;
    bool counted = false;
    std::set<std::string> missing;  // the labels that some sample lacks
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
  std::vector<std::string> repeated_;
  std::vector<std::string> mixed_;
  std::set<CoreType> pmus_;
  bool core_assumed_ = false;
  std::set<std::string> scaled_;  // labels
  std::set<std::string> missing_;
  std::map<CoreType, CoreItems> cores_;
};

// The first few of them, in quotes.
std::string some_of(std::vector<std::string> names);

// Nothing unless it is an event of the table, in any spelling.
std::optional<SpeltEvent> read_spelling(std::string_view spelling, const EventTable& table);

}  // namespace m1pmu
