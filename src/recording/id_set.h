#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/counters.h"

namespace m1pmu {

// A set of event ids, kept as ranges because most sets are a few long runs.
class IdSet {
 public:
  struct Range {
    EventId first;
    EventId last;

    bool operator==(const Range&) const = default;
  };

  IdSet() = default;
  IdSet(EventId first, EventId last) { insert(first, last); }

  void insert(EventId id) { insert(id, id); }
  void insert(EventId first, EventId last);
  void insert(const IdSet& other);

  IdSet intersection(const IdSet& other) const;
  bool contains(EventId id) const;
  bool empty() const { return ranges_.empty(); }
  std::size_t size() const;
  std::vector<EventId> list() const;
  // The ranges are sorted, and neither overlap nor adjoin.
  const std::vector<Range>& ranges() const { return ranges_; }

  bool operator==(const IdSet&) const = default;

 private:
  std::vector<Range> ranges_;
};

// "0x01-0x02,0x52"
std::string to_string(const IdSet& ids);
std::optional<IdSet> parse_id_set(std::string_view text);

}  // namespace m1pmu
