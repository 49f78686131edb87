#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/profile/skid.h"
#include "import/perf/object_store.h"
#include "import/perf/script_output.h"
#include "recording/profile.h"

namespace m1pmu {

// Adds samples up into a ProfileEntry. Its memory grows with the amount of code that was sampled,
// and not with the number of samples.
class ProfileBuilder {
 public:
  // Takes an object that has only its path, fills in its build id, and finds its file.
  using ObjectFinder = std::function<FoundObject(ProfiledObject&)>;

  // `profile` must have its events already, and must outlive the builder.
  ProfileBuilder(ProfileEntry& profile, const EventTable& table, ObjectFinder find_object);

  void add(std::uint32_t event, std::uint64_t period, std::span<const SampleFrame> frames);
  // Call it after the last sample. It finds the origins of the samples that skid.
  void finish();

  // Indexed like ProfileEntry::objects.
  const std::vector<FoundObject>& found() const { return found_; }

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return key.first * 0x9e3779b97f4a7c15 + key.second;
    }
  };
  using Index = std::unordered_map<Key, std::uint32_t, KeyHash>;

  std::uint32_t object_named(std::string_view path);
  std::uint32_t function_starting(std::uint32_t object, std::uint64_t address,
                                  std::string_view name);
  std::uint32_t function_covering(std::uint32_t object, std::uint64_t address);
  CodePlace place_of(const SampleFrame& frame);
  void add_to_call_tree(std::uint32_t function, std::span<const SampleFrame> callers,
                        std::uint64_t period);
  ProfiledCode profiled_code();

  ProfileEntry& profile_;
  const EventTable& table_;
  ObjectFinder find_object_;
  std::vector<FoundObject> found_;
  std::vector<bool> moves_back_;  // for each event, whether its samples are corrected for skid
  std::map<std::string, std::uint32_t, std::less<>> objects_;
  Index functions_;  // by object and address
  Index arrivals_;   // by event and function, and address
  Index calls_;      // by caller and function
  // By arrival and by the place that called its function.
  std::map<std::pair<std::uint32_t, CodePlace>, std::uint64_t> caller_weights_;
};

}  // namespace m1pmu
