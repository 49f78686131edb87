// An instruction's uops, reduced to what a scheduling class of LLVM can say. A class has one cost,
// so a division gets that of a quotient of half the register's width, an atomic that of success on
// an address of its own, and `tbl` its longest path from any table. LLVM also issues an instruction
// whole, so the written-back base of a store waits for the stored value.
#pragma once

#include <map>
#include <vector>

#include "model/config.h"
#include "model/llvm/opcodes.h"

namespace m1pmu {

struct LlvmWrite {
  unsigned latency = 0;
  bool loads_pointer = false;  // an integer that comes straight from memory

  bool operator==(const LlvmWrite&) const = default;
};

struct LlvmRead {
  unsigned advance = 0;        // it is needed this many cycles after the instruction issues
  bool takes_pointer = false;  // it is a base address, which gets the pointer lead

  bool operator==(const LlvmRead&) const = default;
};

// LLVM takes the latency from an input to a result to be the write's latency less the read's
// advance. It assumes that an instruction takes all its pipes in the cycle in which it issues.
struct LlvmTiming {
  std::vector<LlvmWrite> writes;  // in LLVM's order of results; at least one
  std::vector<LlvmRead> reads;    // in its order of inputs, up to the last that is special
  std::map<PipeMask, unsigned> pipe_cycles;
  unsigned ordering_cycles = 0;  // until the next barrier or atomic may issue
  unsigned uops = 1;
  bool maps_first = false;  // it must be the first of its cycle in the mapper
  bool maps_last = false;

  bool operator==(const LlvmTiming&) const = default;
};

LlvmTiming llvm_timing(const CoreConfig& config, const LlvmOpcode& opcode, std::uint32_t word);

}  // namespace m1pmu
