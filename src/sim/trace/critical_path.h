#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/model/observer.h"

namespace m1pmu {

// Finds which instructions the time of a run is spent waiting for. Each mapping and each issue is a
// node, with an edge from whatever it waited for last (Fields, Rubin and Bodík, 2001). The path is
// followed back from the end, and each edge's length is charged to the instruction that was waited
// for. If several were last together they share it, so that identical instructions get equal
// shares.
class CriticalPath {
 public:
  explicit CriticalPath(unsigned width);

  // `instruction` is a small number, by which cycles() is indexed.
  void started(std::uint32_t instruction, const Prepared& prepared);
  void issued(const UopTiming& timing);
  void finished(const InstructionTiming& timing);
  // Follows the path through the nodes so far, and forgets them. Call it where a window closes.
  void settle();

  [[nodiscard]] const std::vector<double>& cycles() const { return cycles_; }

 private:
  // Nodes are numbered through the whole run. Those below `first_` are forgotten.
  using NodeId = std::uint64_t;

  struct Node {
    std::uint64_t slot = 0;  // its time, in cycles times the width
    NodeId same_cycle = 0;   // the previous uop that issued in the same cycle
    std::uint32_t instruction = 0;
    std::uint32_t first_edge = 0;
    PipeMask pipes = 0;
    IssueUnit unit = IssueUnit::Integer;
    bool stores = false;
    double weight = 0;  // the part of the path that runs through it
  };
  // A node, and the cycle from which whatever waits for it can proceed.
  struct Release {
    Cycle cycle = 0;
    NodeId node = 0;
  };

  Node& node(NodeId id) { return nodes_[id - first_]; }
  [[nodiscard]] bool has_edges() const { return edges_.size() > next_edge_; }
  void add_edge(NodeId from);
  template <typename Test>
  void add_edges_from_issues(Cycle cycle, Test wanted);
  void add_edge_from_release(const std::vector<Release>& releases, Cycle cycle);
  NodeId add_node(std::uint64_t slot);

  void map(const MapPosition& position);
  void add_pipe_edges(const UopTiming& timing);
  void add_input_edges(const UopTiming& timing);
  void add_issue_edges(const UopTiming& timing);
  static void note_release(std::vector<Release>& releases, const Release& release);

  unsigned width_;
  std::vector<double> cycles_;
  NodeId first_ = 1;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> edges_;  // places in `nodes_`
  std::size_t next_edge_ = 0;         // the first of the node that is being added

  std::uint32_t instruction_ = 0;
  bool is_mapped_ = false;
  bool is_ordered_ = false;  // its next uop takes its turn among barriers and atomics
  IssueUnit unit_ = IssueUnit::Integer;
  NodeId mapped_ = 0;
  std::uint64_t mapped_slot_ = 0;
  Release completed_;  // the instruction's uop that is done last
  NodeId holds_up_mapper_ = 0;
  NodeId last_issued_ = 0;
  std::uint64_t last_issued_slot_ = 0;
  NodeId last_ordered_ = 0;
  const Uop* last_uop_ = nullptr;
  std::array<Release, kSlotCount> values_{};
  std::array<Release, 2048> issues_{};  // the last uop of each recent cycle
  // The cycles at which retirement advanced, and at which load and store queue entries were freed,
  // in rising order.
  std::vector<Release> retirements_;
  std::vector<Release> queue_releases_;
};

}  // namespace m1pmu
