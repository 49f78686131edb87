#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/profile/skid.h"
#include "isa/instruction.h"

namespace m1pmu {

// An instruction's index among the instructions of all objects. Adjacent instructions have adjacent
// indices.
using Spot = std::uint32_t;

// How many samples arrived in any stretch of code.
class SampleDensity {
 public:
  void add(Spot spot, std::uint64_t samples) { sums_.emplace_back(spot, samples); }
  void finish();  // call it once, after the last add()
  double around(Spot spot, Spot reach) const;

 private:
  std::vector<std::pair<Spot, double>> sums_;
};

// An instruction that can run just before another.
struct WayIn {
  Spot from = 0;
  std::optional<std::uint32_t> choice;  // numbers this edge, if `from` has other successors too
  float odds = 1;                       // under 1 if code seldom takes such an edge
  bool is_far = false;                  // the edge is an indirect call, or the return from one
  bool guessed = false;                 // it is such an edge, and no call chain confirms it
};

struct WaysIn {
  std::vector<WayIn> ways;         // the likeliest first
  float unseen = 0;                // the odds that unknown code also leads here
  std::vector<Spot> unseen_after;  // the calls that may have run that unknown code
  bool is_entry = false;           // it is, or may be, the start of a function
};

// The instructions by which a function can end.
struct CalleeExits {
  std::vector<Spot> returns;
  std::vector<Spot> far_jumps;  // indirect tail calls, as of a PLT stub
};

// The control flow of a profiled program, to be followed backwards.
class ControlFlow {
 public:
  ControlFlow(const ProfileEntry& profile, const ProfiledCode& code);

  // Nothing if the code there was not read.
  std::optional<Spot> spot_of(const CodePlace& place) const;
  CodePlace place_of(Spot spot) const;
  std::uint32_t word(Spot spot) const { return words_[spot]; }
  BranchKind branch(Spot spot) const { return branches_[spot]; }
  bool is_call(Spot spot) const;
  // The target of a direct branch, if that lies in the code that was read.
  std::optional<Spot> target(Spot spot) const;
  // The start of the symbol that covers it.
  std::optional<Spot> symbol_at(Spot spot) const;
  // The nearest known start of a function, at or before it.
  Spot entry_before(Spot spot) const;
  // Whether a branch of its own function leads to it.
  bool is_label(Spot spot) const;

  // Whether it can be reached only by falling through from an instruction that is not a branch.
  bool only_follows(Spot spot) const;
  const WaysIn& ways_in(Spot spot);
  const CalleeExits& exits_of(Spot entry);

  // For each WayIn::choice so far, its branch, as an index into ways_out(). That gives each
  // branch's number of successors.
  const std::vector<std::uint32_t>& forks() const { return forks_; }
  const std::vector<int>& ways_out() const { return ways_out_; }

 private:
  struct Stretch {
    Spot first = 0;
    std::uint32_t object = 0;
    std::uint64_t address = 0;
    std::size_t words = 0;
  };
  using Link = std::pair<Spot, Spot>;

  std::optional<Spot> spot_at(std::uint32_t object, std::uint64_t address) const;
  std::pair<std::uint32_t, std::uint64_t> object_and_address(Spot spot) const;
  void read_object(std::uint32_t object);
  void find_branches();
  void link_callers();
  void guess_links();

  std::span<const Link> links_to(Spot spot) const;
  bool is_called(Spot entry) const;
  bool runs_on(Spot spot) const;
  bool is_table_jump(Spot spot) const;
  bool is_stub_jump(Spot spot) const;
  std::vector<Spot> in_function(Spot spot, const std::vector<Spot>& sorted) const;
  std::vector<Spot> hottest(const std::vector<Spot>& spots, std::size_t most) const;
  double heat(Spot spot) const;

  void add_way(WaysIn& in, WayIn way);
  void add_returns(WaysIn& in, Spot call);
  void add_indirect_calls(WaysIn& in, Spot entry);

  const ProfileEntry& profile_;
  const ProfiledCode& code_;
  std::vector<Stretch> stretches_;  // sorted by object and address, and so by `first`
  // A zero word, which is no instruction, separates the stretches.
  std::vector<std::uint32_t> words_;
  std::vector<BranchKind> branches_;
  std::vector<bool> is_entry_;
  std::vector<bool> is_target_;
  std::vector<Link> symbols_;  // starts and ends; this and the next five are sorted
  std::vector<Link> direct_;   // targets, and their branches
  std::vector<Spot> entries_;
  std::vector<Spot> returns_;
  std::vector<Spot> indirect_jumps_;
  std::vector<Spot> indirect_calls_;
  SampleDensity density_;

  // Indirect calls and the functions that they reached, by call chains.
  std::map<Spot, std::vector<Spot>> callees_;
  std::map<Spot, std::vector<Spot>> callers_;
  std::vector<Spot> guessed_calls_;
  std::vector<Spot> guessed_returns_;

  std::unordered_map<Spot, WaysIn> ways_in_;
  std::unordered_map<Spot, CalleeExits> exits_;
  std::unordered_map<Spot, std::uint32_t> fork_at_;
  std::vector<std::uint32_t> forks_;
  std::vector<int> ways_out_;
};

}  // namespace m1pmu
