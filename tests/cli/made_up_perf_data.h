#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/text.h"

namespace m1pmu {

// A perf.data as an M1 would give it, after Linux's perf.data-file-format.txt. The real perf reads
// it, and the samples are whatever a test puts in.
class MadeUpPerfData {
 public:
  static constexpr std::uint32_t kIcestorm = 7;
  static constexpr std::uint32_t kFirestorm = 8;
  static constexpr std::uint64_t kLoadedAt = 0xaaaa'b0e1'0000;
  static constexpr std::uint64_t kPeriod = 10'007;

  std::uint32_t attribute_bytes = PERF_ATTR_SIZE_VER5;

  void add_event(const std::string& name, std::uint32_t type, std::uint64_t config) {
    perf_event_attr attributes{.type = type, .config = config, .sample_period = kPeriod};
    attributes.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    events_.emplace_back(name, attributes);
  }

  // The whole file is mapped at kLoadedAt. An empty build id is not recorded.
  void map(const std::string& path, const std::string& build_id) {
    data_ += record(PERF_RECORD_MMAP,
                    bytes(kProcess, kProcess, kLoadedAt, std::uint64_t{1} << 20, std::uint64_t{0}) +
                        padded(path));
    if (build_id.empty()) return;
    std::string id(24, 0);
    for (std::size_t i = 0; i < build_id.size() / 2; ++i)
      id[i] = static_cast<char>(parse_hex(build_id.substr(2 * i, 2)).value());
    build_ids_ += record(0, bytes(-1) + id + padded(path));
  }

  void add_samples(std::uint64_t event, std::uint64_t offset, int samples) {
    for (int i = 0; i < samples; ++i)
      data_ += record(PERF_RECORD_SAMPLE, bytes(event + 1, kLoadedAt + offset, kProcess, kProcess));
  }
  void lose(std::uint64_t samples) { data_ += record(PERF_RECORD_LOST, bytes(kId, samples)); }
  void throttle() { data_ += record(PERF_RECORD_THROTTLE, bytes(std::uint64_t{0}, kId, kId)); }

  std::string file() const {
    constexpr std::uint64_t kHeaderBytes = 104;
    std::string ids;
    std::string attributes;
    std::string described = bytes(static_cast<std::uint32_t>(events_.size()), attribute_bytes);
    for (std::uint64_t id = 1; auto [name, one] : events_) {
      one.size = attribute_bytes;
      std::string stored = bytes(one);
      stored.resize(attribute_bytes);
      attributes += stored + bytes(kHeaderBytes + ids.size(), sizeof id);
      described += stored + bytes(1) + text(name) + bytes(id);
      ids += bytes(id++);
    }
    enum Feature { kBuildId = 2, kArch = 6, kCpuId = 9, kEventNames = 12, kPmus = 16 };
    std::map<int, std::string> features = {
        {kArch, text("aarch64")},
        {kCpuId, text("0x00000000610f0220")},
        {kEventNames, described},
        {kPmus, bytes(2, kIcestorm) + text("apple_icestorm_pmu") + bytes(kFirestorm) +
                    text("apple_firestorm_pmu")}};
    if (!build_ids_.empty()) features[kBuildId] = build_ids_;

    const std::uint64_t data_at = kHeaderBytes + ids.size() + attributes.size();
    std::uint64_t present = 0;
    std::string places;
    std::string contents;
    for (const auto& [feature, content] : features) {
      present |= std::uint64_t{1} << feature;
      places +=
          bytes(data_at + data_.size() + 16 * features.size() + contents.size(), content.size());
      contents += content;
    }
    const std::string none(16, 0);
    return "PERFILE2" +
           bytes(kHeaderBytes, std::uint64_t{attribute_bytes} + 16, kHeaderBytes + ids.size(),
                 attributes.size(), data_at, data_.size()) +
           none + bytes(present, std::uint64_t{0}) + none + ids + attributes + data_ + places +
           contents;
  }

 private:
  static constexpr std::uint32_t kProcess = 812;
  static constexpr std::uint64_t kId = 1;

  template <typename... Values>
  static std::string bytes(const Values&... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
  }
  static std::string padded(std::string name) { return name.append(8 - name.size() % 8, 0); }
  static std::string text(const std::string& value) {
    return bytes(static_cast<std::uint32_t>(padded(value).size())) + padded(value);
  }
  static std::string record(std::uint32_t type, const std::string& body) {
    const auto size = static_cast<std::uint16_t>(sizeof(perf_event_header) + body.size());
    return bytes(perf_event_header{type, PERF_RECORD_MISC_USER, size}) + body;
  }

  std::vector<std::pair<std::string, perf_event_attr>> events_;
  std::string data_;
  std::string build_ids_;
};

}  // namespace m1pmu
