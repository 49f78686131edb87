#include "recording/id_set.h"

#include <algorithm>

#include "base/text.h"

namespace m1pmu {

void IdSet::insert(EventId first, EventId last) {
  const auto from = std::partition_point(ranges_.begin(), ranges_.end(), [&](const Range& range) {
    return range.last.value + 1 < first.value;
  });
  auto to = from;
  for (; to != ranges_.end() && to->first.value <= last.value + 1; ++to) {
    first = std::min(first, to->first);
    last = std::max(last, to->last);
  }
  ranges_.insert(ranges_.erase(from, to), {first, last});
}

void IdSet::insert(const IdSet& other) {
  for (const Range& range : other.ranges_) insert(range.first, range.last);
}

IdSet IdSet::intersection(const IdSet& other) const {
  IdSet both;
  auto mine = ranges_.begin();
  auto theirs = other.ranges_.begin();
  while (mine != ranges_.end() && theirs != other.ranges_.end()) {
    const Range overlap{std::max(mine->first, theirs->first), std::min(mine->last, theirs->last)};
    if (overlap.first <= overlap.last) both.ranges_.push_back(overlap);
    mine->last < theirs->last ? ++mine : ++theirs;
  }
  return both;
}

bool IdSet::contains(EventId id) const {
  const auto found = std::partition_point(ranges_.begin(), ranges_.end(),
                                          [&](const Range& range) { return range.last < id; });
  return found != ranges_.end() && found->first <= id;
}

std::size_t IdSet::size() const {
  std::size_t size = 0;
  for (const Range& range : ranges_) size += range.last.value - range.first.value + 1;
  return size;
}

std::vector<EventId> IdSet::list() const {
  std::vector<EventId> ids;
  for (const Range& range : ranges_) {
    for (int value = range.first.value; value <= range.last.value; ++value) {
      ids.push_back({static_cast<std::uint16_t>(value)});
    }
  }
  return ids;
}

std::string to_string(const IdSet& ids) {
  std::string text;
  for (const IdSet::Range& range : ids.ranges()) {
    if (!text.empty()) text += ',';
    text += to_string(range.first);
    if (range.last != range.first) text += '-' + to_string(range.last);
  }
  return text;
}

std::optional<IdSet> parse_id_set(std::string_view text) {
  IdSet ids;
  if (text.empty()) return ids;
  for (const std::string_view piece : split(text, ',')) {
    const std::vector<std::string_view> ends = split(piece, '-');
    const std::optional<EventId> first = parse_event_id(trim(ends.front()));
    const std::optional<EventId> last = parse_event_id(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *last < *first) return std::nullopt;
    ids.insert(*first, *last);
  }
  return ids;
}

}  // namespace m1pmu
