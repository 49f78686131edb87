#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/instructions/operand_names.h"
#include "chip/uop_events.h"
#include "recording/recording.h"

// The latency, throughput, uops and pipes of instructions, from the entries that `table` records
// or from imported pages. Nothing here may outlive the recording.
namespace m1pmu {

struct Latency {
  // The input and the output, such as "x3" or "flags". A page only numbers its operands, from 1.
  std::string from;
  std::string to;
  double cycles = 0;
  bool at_most = false;  // only a round trip could be timed, or the throughput hid the chain
  std::string note;      // such as "slow", or "pointer chase" for a load that feeds a load
  const Measurement* test = nullptr;
  std::string operands;  // by number, "4->1", since several operands may name one register
  PathNames names;       // of `from` and `to` for people, which a page has too
};

struct Throughput {
  double cycles = 0;  // for each instruction
  std::string note;
  const Measurement* test = nullptr;
};

// For each instruction. One that was not measured is absent.
struct Uops {
  std::optional<double> retired;
  std::optional<double> integer;
  std::optional<double> memory;
  std::optional<double> simd;
  const Measurement* test = nullptr;
};

// Bit N stands for the pipe that is shown as "u" and N + 1.
using PipeSet = std::uint32_t;

// Work that can run only on one set of pipes.
struct PipeUse {
  PipeSet pipes = 0;
  int cycles = 1;  // for which each instruction holds one of them
  // The mnemonic of an instruction that runs on just these pipes. "cmp and mul" stands for the
  // pipes that those two have in common.
  std::string blocker;
  // The throughput shows that it can use all of them. Otherwise it may be confined to fewer.
  bool settled = false;
  const Measurement* test = nullptr;
};

struct PipeUsage {
  std::vector<PipeUse> uses;  // none if it needs no pipe, or if the timings show none
  std::string doubt;          // what the timings leave open; empty if they settle it

  PipeSet all() const;
};

// A test that gave no figure.
struct Gap {
  std::string reason;
  const Measurement* test = nullptr;
};

struct InstructionRow {
  const Entry* entry = nullptr;  // has the row's name, and its failure if the form did not run
  std::string instruction;
  std::vector<Latency> latencies;
  std::optional<Throughput> throughput;       // the quickest test
  std::vector<Throughput> other_throughputs;  // with other operands, such as slow ones
  Uops uops;
  std::optional<PipeUsage> pipes;  // absent if they were not measured
  std::vector<Gap> gaps;
};

struct InstructionTable {
  std::vector<InstructionRow> rows;  // in the recording's order
  UopEvents uop_events;
  // Each set of pipes that a blocker runs on, and what the timings leave open about them.
  std::vector<PipeUse> pipe_sets;
  std::vector<std::string> pipe_doubts;

  bool any_failure() const;
};

// Whether an entry is a form that failed because the core does not run the instruction.
bool core_lacks_form(const Entry& entry);

// The ends of one of the row's latency tests, whether or not it gave a figure.
PathNames path_names(const InstructionRow& row, const TestPurpose& purpose);

// The machine code of the row's instruction, without its helpers. Nothing if it did not assemble.
std::optional<std::uint32_t> word_of_row(const InstructionRow& row);

// A row for each form.
InstructionTable analyze_instructions(const Recording& recording, const EventTable& events);

// The quickest of an entry's throughput tests.
std::optional<Throughput> throughput_of(const Entry& entry);

}  // namespace m1pmu
