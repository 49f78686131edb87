#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// One address of a sample, as perf resolved it.
struct SampleFrame {
  std::string_view object;   // empty if perf knows of no mapping there
  std::string_view symbol;   // empty if it has none
  std::uint64_t offset = 0;  // in the object's file; the address itself where there is no file
  std::uint64_t symbol_offset = 0;
};

// Reads what `perf script` prints with arguments().
class ScriptReader {
 public:
  // `frames` has the sample's own address first, and then its callers. It is never empty.
  using SampleSink = std::function<void(std::size_t event, std::uint64_t period,
                                        std::span<const SampleFrame> frames)>;

  // Samples of any event that is not in `events` are skipped.
  ScriptReader(std::vector<std::string> events, SampleSink sink)
      : events_(std::move(events)), sink_(std::move(sink)) {}

  static std::vector<std::string> arguments(bool has_dsoff);

  // Both throw Recording.
  void read_line(std::string_view line);
  void finish();

  std::uint64_t lost_samples() const { return lost_samples_; }
  // Empty unless the kernel gave it when the object was mapped.
  std::string build_id_of(std::string_view object) const;

 private:
  struct MappedRange {
    std::uint64_t bytes = 0;
    std::uint64_t offset = 0;
  };
  struct MappedObject {
    std::string build_id;
    // The mappings of all processes, by start address. They serve a process that has none in
    // `by_process`, as a child that inherited its parent's.
    std::map<std::uint64_t, MappedRange> ranges;
    std::map<std::pair<std::string, std::uint64_t>, MappedRange> by_process;
  };

  void read_head(std::string_view line);
  void read_mapping(std::string_view process, std::string_view text);
  std::uint64_t file_offset(std::string_view object, std::uint64_t address) const;
  void emit();

  std::vector<std::string> events_;
  SampleSink sink_;
  std::map<std::string, MappedObject, std::less<>> mapped_;
  std::uint64_t lost_samples_ = 0;

  // The sample that is being read.
  std::optional<std::size_t> event_;
  std::uint64_t period_ = 0;
  std::string process_;
  bool has_chain_ = false;
  std::string text_;                 // of its frames, one after another
  std::vector<std::size_t> ends_;    // the end of each frame in `text_`
  std::vector<SampleFrame> frames_;  // a member only so that its memory is reused
};

}  // namespace m1pmu
