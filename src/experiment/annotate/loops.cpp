#include "experiment/annotate/loops.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace m1pmu {
namespace {

// The limit on nesting. Without one, a state machine would give a nested loop for each of its
// states.
constexpr int kDeepestLoop = 8;

using Numbers = std::vector<std::uint32_t>;

// A loop is a strongly connected component, and its inner loops are those that remain without its
// header. The components come from Kosaraju's two searches.
class LoopFinder {
 public:
  explicit LoopFinder(std::span<const TracedInstruction> code)
      : successors_(code.size()), predecessors_(code.size()), is_open_(code.size()) {
    for (std::uint32_t from = 0; from < code.size(); ++from) {
      successors_[from] = code[from].successors;
      for (const std::uint32_t to : code[from].successors) predecessors_[to].push_back(from);
    }
  }

  void find(std::span<const std::uint32_t> among, int depth) {
    for (Numbers& members : components(among)) {
      if (members.size() == 1 && std::ranges::count(successors_[members[0]], members[0]) == 0)
        continue;
      std::ranges::sort(members);
      loops.push_back(members);
      if (depth < kDeepestLoop) find(std::span(members).subspan(1), depth + 1);
    }
  }

  std::vector<TracedLoop> loops;

 private:
  // A depth-first search from `start` over the open instructions, which appends them to `found` in
  // postorder.
  void search(std::uint32_t start, const std::vector<Numbers>& edges, Numbers& found) {
    std::vector<std::pair<std::uint32_t, std::size_t>> path;
    const auto enter = [&](std::uint32_t at) {
      if (is_open_[at]) path.emplace_back(at, 0);
      is_open_[at] = false;
    };
    for (enter(start); !path.empty();) {
      auto& [at, next] = path.back();
      if (next < edges[at].size()) {
        enter(edges[at][next++]);
      } else {
        found.push_back(at);
        path.pop_back();
      }
    }
  }

  std::vector<Numbers> components(std::span<const std::uint32_t> among) {
    Numbers finished;
    for (const std::uint32_t each : among) is_open_[each] = true;
    for (const std::uint32_t each : among) search(each, successors_, finished);
    std::vector<Numbers> found;
    for (const std::uint32_t each : among) is_open_[each] = true;
    for (auto each = finished.rbegin(); each != finished.rend(); ++each) {
      if (is_open_[*each]) search(*each, predecessors_, found.emplace_back());
    }
    return found;
  }

  std::vector<Numbers> successors_;
  std::vector<Numbers> predecessors_;
  std::vector<bool> is_open_;
};

}  // namespace

std::vector<TracedLoop> find_traced_loops(std::span<const TracedInstruction> code) {
  Numbers all(code.size());
  std::iota(all.begin(), all.end(), 0);
  LoopFinder finder(code);
  finder.find(all, 1);
  return std::move(finder.loops);
}

std::vector<std::uint32_t> listing_order(std::span<const TracedInstruction> code,
                                         std::span<const AnnotatedInstruction> located,
                                         std::span<const TracedLoop> loops) {
  std::vector<std::vector<std::uint64_t>> keys(code.size());
  std::map<std::string, std::uint64_t> symbols;
  for (std::size_t number = 0; number < code.size(); ++number)
    keys[number] = {symbols.try_emplace(located[number].symbol, number).first->second};
  const auto address_of = [&](std::uint32_t number) { return code[number].address; };
  for (const TracedLoop& loop : loops) {
    const Address lowest = address_of(std::ranges::min(loop, {}, address_of));
    for (const std::uint32_t number : loop) {
      keys[number].front() = keys[loop.front()].front();
      keys[number].push_back(lowest);
    }
  }
  Numbers order(code.size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::uint32_t number : order) keys[number].push_back(address_of(number));
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
  return order;
}

}  // namespace m1pmu
