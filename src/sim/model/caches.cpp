#include "sim/model/caches.h"

#include <algorithm>
#include <utility>

namespace m1pmu {

LruCache::LruCache(const CacheConfig& config)
    : index_(config.bytes / config.line_bytes / config.ways),
      ways_(config.ways),
      block_shift_(std::countr_zero(config.line_bytes)),
      tags_(index_.sets() * ways_) {}

LruCache::LruCache(const TlbConfig& config, unsigned page_bytes)
    : LruCache(CacheConfig{std::uint64_t{config.entries} * page_bytes, config.ways, page_bytes}) {}

bool LruCache::move_to_front(std::uint64_t* set, std::uint64_t tag) const {
  std::uint64_t displaced = tag;
  for (unsigned way = 0; way < ways_; ++way) {
    std::swap(displaced, set[way]);
    if (displaced == tag) {
      return true;
    }
  }
  return false;
}

bool LruCache::contains(std::uint64_t address) const {
  const std::uint64_t block = address >> block_shift_;
  const std::uint64_t* set = &tags_[index_.of(block) * ways_];
  return std::find(set, set + ways_, block + 1) != set + ways_;
}

void LruCache::touch_range(std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t last = (end - 1) >> block_shift_;
  const std::uint64_t blocks = last - (begin >> block_shift_) + 1;
  for (std::uint64_t left = std::min<std::uint64_t>(blocks, tags_.size()); left > 0; --left) {
    touch((last + 1 - left) << block_shift_);
  }
}

DataCache::DataCache(const CacheConfig& config)
    : index_(config.bytes / config.line_bytes / config.ways),
      ways_(config.ways),
      line_shift_(std::countr_zero(config.line_bytes)),
      lines_(index_.sets() * ways_),
      last_uses_(kRememberedLines),
      wins_(kRememberedLines) {}

DataCache::Line* DataCache::find_in(std::span<Line> lines, std::uint64_t tag) {
  for (Line& line : lines) {
    if (line.tag == tag) {
      line.last_use = ++uses_;
      return &line;
    }
  }
  return nullptr;
}

DataCache::Line* DataCache::find(std::uint64_t address) {
  const std::uint64_t tag = tag_of(address);
  Line* line = find_in(set_of(tag), tag);
  return line != nullptr ? line : find_in(buffers_, tag);
}

// The line that `tag` may displace, if there is one.
DataCache::Line* DataCache::victim_in(std::span<Line> lines, std::uint64_t tag, Admission rule) {
  const auto age = [this](std::uint32_t last_use) { return uses_ - last_use; };
  Line* oldest = &lines.front();
  for (Line& line : lines) {
    if (line.tag == 0) {
      return &line;
    }
    oldest = age(line.last_use) > age(oldest->last_use) ? &line : oldest;
  }
  const std::uint32_t last_use = last_uses_[tag % kRememberedLines];
  std::uint8_t& wins = wins_[tag % kRememberedLines];
  wins = age(last_use) < age(oldest->last_use) / rule.margin ? wins + 1 : 0;
  if (last_use != 0 && wins < rule.wins) {
    return nullptr;
  }
  wins = 0;
  return oldest;
}

void DataCache::replace(Line& line, std::uint64_t tag) {
  if (line.tag != 0) {
    last_uses_[line.tag % kRememberedLines] = line.last_use;
  }
  line = {.tag = tag, .last_use = ++uses_};
}

DataCache::Line& DataCache::fill(std::uint64_t address, bool& wrote_back) {
  const std::uint64_t tag = tag_of(address);
  Line* victim = victim_in(set_of(tag), tag, on_miss_);
  Line& line = victim != nullptr ? *victim : buffers_[next_buffer_++ % kFillBuffers];
  wrote_back = line.dirty;
  replace(line, tag);
  return line;
}

bool DataCache::keep_streamed(std::uint64_t address) {
  const std::uint64_t tag = tag_of(address);
  const std::span<Line> allowed = set_of(tag).first((ways_ + 1) / 2);
  if (find_in(allowed, tag) != nullptr) {
    return true;
  }
  Line* victim = victim_in(allowed, tag, kAtOnce);
  Line* elsewhere = find(address);
  if (elsewhere != nullptr) {
    *elsewhere = {};
  }
  if (victim != nullptr) {
    replace(*victim, tag);
  } else {
    last_uses_[tag % kRememberedLines] = ++uses_;
  }
  return victim != nullptr;
}

void DataCache::touch_range(std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t last = tag_of(end - 1);
  const std::uint64_t count =
      std::min<std::uint64_t>(last - tag_of(begin) + 1, kRememberedLines + lines_.size());
  for (std::uint64_t tag = last + 1 - count; tag <= last; ++tag) {
    const std::uint64_t address = (tag - 1) << line_shift_;
    if (find(address) == nullptr) {
      bool wrote_back = false;
      last_uses_[tag % kRememberedLines] = 0;  // this is new memory
      fill(address, wrote_back);
    }
  }
}

}  // namespace m1pmu
