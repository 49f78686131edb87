#pragma once

#include <cstdint>
#include <memory>

#include "model/cracking.h"
#include "sim/model/tally.h"

namespace m1pmu {

// What an instruction holds from when it is mapped until it retires.
enum class Resource : std::uint8_t {
  Rename,
  IntegerRegister,
  FpRegister,
  FlagRegister,
};
inline constexpr std::size_t kResourceCount = static_cast<std::size_t>(Resource::FlagRegister) + 1;

// An instruction with all that a core needs to run it quickly. Get one from Core::prepare.
struct Prepared : Cracked {
  Selector selector;
  bool flushes = false;      // everything younger is fetched again
  bool can_fail = false;     // a compare-and-swap or store-exclusive
  bool ends_group = false;   // of the reorder buffer
  bool maps_first = false;   // it can only be the first instruction that is mapped in a cycle
  bool predictable = false;  // a plain load of one integer register
  // For a move of a constant: how it runs when the mapper has just eliminated as many as it can.
  std::shared_ptr<const Prepared> if_not_removed;

  Amounts<Resource, kResourceCount> resources;
  ActivityAmounts at_map;
  ActivityAmounts at_retire;
};

// Whether it is a branch, an adr or a move of the flags. These run in the part of an integer pipe
// that has the program counter and the flags.
inline bool is_branch_unit_uop(const Uop& uop) {
  const auto operation = static_cast<Operation>(uop.selector.uop_class);
  return operation == Operation::Branch || operation == Operation::Address ||
         operation == Operation::ReadFlags || operation == Operation::WriteFlags;
}

Prepared prepare(const CostTable& costs, const Instruction& instruction);

}  // namespace m1pmu
