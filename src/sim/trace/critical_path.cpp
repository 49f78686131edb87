#include "sim/trace/critical_path.h"

#include <algorithm>
#include <span>
#include <utility>

namespace m1pmu {
namespace {

// The path is traced in batches of nodes, to bound memory. A batch is far larger than the number of
// uops in flight, so little of the path is lost between two batches.
constexpr std::size_t kBatchNodes = 1 << 14;

}  // namespace

CriticalPath::CriticalPath(unsigned width) : width_(width) { nodes_.reserve(2 * kBatchNodes); }

void CriticalPath::add_edge(NodeId from) {
  if (from >= first_) edges_.push_back(from - first_);
}

template <typename Test>
void CriticalPath::add_edges_from_issues(Cycle cycle, Test wanted) {
  const Release& last = issues_[cycle % issues_.size()];
  if (last.cycle != cycle) return;
  for (NodeId id = last.node; id >= first_; id = node(id).same_cycle) {
    if (wanted(node(id))) add_edge(id);
  }
}

void CriticalPath::add_edge_from_release(const std::vector<Release>& releases, Cycle cycle) {
  const auto after = std::ranges::upper_bound(releases, cycle, {}, &Release::cycle);
  if (after != releases.begin()) add_edge(std::prev(after)->node);
}

CriticalPath::NodeId CriticalPath::add_node(std::uint64_t slot) {
  const auto first_edge = static_cast<std::uint32_t>(std::exchange(next_edge_, edges_.size()));
  nodes_.push_back({.slot = slot, .instruction = instruction_, .first_edge = first_edge});
  return first_ + nodes_.size() - 1;
}

void CriticalPath::note_release(std::vector<Release>& releases, const Release& release) {
  if (releases.empty() || release.cycle > releases.back().cycle) releases.push_back(release);
}

void CriticalPath::started(std::uint32_t instruction, const Prepared& prepared) {
  if (nodes_.size() >= kBatchNodes) settle();
  if (instruction >= cycles_.size()) cycles_.resize(instruction + 1);
  instruction_ = instruction;
  is_mapped_ = false;
  is_ordered_ = prepared.ordering.interval != 0;
  completed_ = {};
}

void CriticalPath::map(const MapPosition& position) {
  const std::uint64_t slot = position.cycle * width_ + position.used;
  if (std::exchange(is_mapped_, true) && slot == mapped_slot_) return;
  if (position.stall == Activity::MapWindowStallCycle) {
    add_edge_from_release(retirements_, position.cycle);
  } else if (position.stall == Activity::MapDispatchStallCycle) {
    add_edges_from_issues(position.cycle, [&](const Node& each) { return each.unit == unit_; });
  } else {
    add_edge(position.stall ? last_ordered_ : holds_up_mapper_);
  }
  if (!has_edges()) add_edge(mapped_);
  holds_up_mapper_ = 0;
  mapped_slot_ = slot;
  mapped_ = add_node(slot);
}

// Adds edges from the uops that last issued on this one's pipes. A uop can hold a pipe for many
// cycles, so search backwards until one is found.
void CriticalPath::add_pipe_edges(const UopTiming& timing) {
  constexpr Cycle kLongestHold = 255;
  const auto held_it = [&](const Node& each) { return (each.pipes & timing.cost.pipes) != 0; };
  for (Cycle back = 1; back <= std::min(kLongestHold, timing.issued) && !has_edges(); ++back)
    add_edges_from_issues(timing.issued - back, held_it);
}

void CriticalPath::add_input_edges(const UopTiming& timing) {
  const Uop& uop = timing.uop;
  const auto add_if_last = [&](Slot input, Cycle lead) {
    if (input != kNoInput && values_[input].cycle >= timing.ready + lead)
      add_edge(values_[input].node);
  };
  for (const Slot input : uop.inputs) add_if_last(input, 0);
  add_if_last(uop.late_input, timing.cost.accumulator_lead);
  if (has_edges()) return;
  if (timing.ready == timing.queue_room) {
    add_edge_from_release(queue_releases_, timing.ready);
  } else if (is_ordered_) {
    add_edge(last_ordered_);
  } else if (uop.role == UopRole::Load) {
    add_edges_from_issues(timing.ready, [](const Node& each) { return each.stores; });
  }
}

void CriticalPath::add_issue_edges(const UopTiming& timing) {
  const Cycle room = timing.cost.unit == IssueUnit::LoadStore ? timing.scheduler_room : 0;
  const Cycle own = std::max(timing.ready, timing.earliest);
  if (timing.issued > std::max(own, room)) {
    add_pipe_edges(timing);
  } else if (room > own) {
    add_edges_from_issues(room, [&](const Node& each) { return each.unit == unit_; });
  }
  if (has_edges()) return;
  if (timing.fused && timing.ready * width_ == last_issued_slot_) return add_edge(last_issued_);
  if (timing.ready >= timing.earliest) add_input_edges(timing);
  if (timing.ready <= timing.earliest) add_edge(mapped_);
}

void CriticalPath::issued(const UopTiming& timing) {
  const Uop& uop = timing.uop;
  unit_ = timing.cost.unit;
  if (timing.flushed && !is_mapped_) {
    add_edges_from_issues(timing.ready, [](const Node& each) { return each.stores; });
    holds_up_mapper_ = add_node(timing.ready * width_);
  }
  map(timing.mapped);
  if (timing.fused && last_issued_ >= first_) {
    // The fused pair replaces its first uop: that uop holds no pipe, and its results are ready when
    // the pair's are.
    node(last_issued_).pipes = 0;
    for (const Slot output : last_uop_->outputs) values_[output].cycle = 0;
  }
  add_issue_edges(timing);
  const std::uint64_t slot = timing.issued * width_;
  const NodeId id = add_node(slot);
  Release& last = issues_[timing.issued % issues_.size()];
  Node& added = node(id);
  added.same_cycle = last.cycle == timing.issued ? last.node : 0;
  added.pipes = timing.cost.pipes;
  added.unit = unit_;
  added.stores = uop.role == UopRole::Store;
  last = {timing.issued, id};

  if (timing.fused) {
    const NodeId maker = slot == last_issued_slot_ ? last_issued_ : id;
    for (const Slot output : last_uop_->outputs) values_[output] = {timing.done, maker};
  }
  for (const Slot output : uop.outputs)
    values_[output] = {timing.usable, timing.usable < timing.done ? mapped_ : id};
  if (timing.done > completed_.cycle) completed_ = {timing.done, id};
  if (uop.role == UopRole::Load || added.stores)
    note_release(queue_releases_, {timing.done + 1, id});
  if (std::exchange(is_ordered_, false)) last_ordered_ = id;
  last_issued_ = id;
  last_issued_slot_ = slot;
  last_uop_ = &uop;
}

void CriticalPath::finished(const InstructionTiming& timing) {
  const Prepared& prepared = timing.prepared;
  const bool branches = prepared.instruction.kind == Kind::Branch;
  map(timing.mapped);
  values_[prepared.copy_to] = values_[prepared.copy_from];
  NodeId last = completed_.node != 0 ? completed_.node : mapped_;
  if (timing.holds_up_mapper && !branches) {
    // It starts once everything older has retired.
    const Release older = retirements_.empty() ? Release{} : retirements_.back();
    add_edge(older.cycle > timing.mapped.cycle ? older.node : mapped_);
    last = add_node(std::max(older.cycle * width_, mapped_slot_));
  }
  if (timing.holds_up_mapper) holds_up_mapper_ = last;
  if (branches) note_release(queue_releases_, {timing.done, last});
  note_release(retirements_, {timing.done + 1, last});
}

void CriticalPath::settle() {
  if (!retirements_.empty()) {
    const Release& end = retirements_.back();
    Node& last = node(end.node);
    last.weight = 1;
    cycles_[last.instruction] += static_cast<double>(end.cycle * width_ - last.slot) / width_;
  }
  // A node's edges come from older nodes, so its weight is complete when its turn comes.
  std::size_t end_of_edges = edges_.size();
  for (std::size_t place = nodes_.size(); place-- > 0;) {
    const Node& waiting = nodes_[place];
    const std::size_t count = std::exchange(end_of_edges, waiting.first_edge) - waiting.first_edge;
    constexpr double kNegligible = 1e-9;
    if (waiting.weight < kNegligible) continue;
    const double part = waiting.weight / static_cast<double>(count);
    for (const std::uint32_t edge : std::span(edges_).subspan(waiting.first_edge, count)) {
      Node& awaited = nodes_[edge];
      awaited.weight += part;
      cycles_[awaited.instruction] +=
          part * static_cast<double>(waiting.slot - std::min(waiting.slot, awaited.slot)) / width_;
    }
  }
  first_ += nodes_.size();
  nodes_.clear();
  edges_.clear();
  next_edge_ = 0;
  retirements_.clear();
  queue_releases_.clear();
}

}  // namespace m1pmu
