// What runs between a mispredicted branch and its result. Nothing here retires.

#include <algorithm>

#include "model/pipeline.h"

namespace m1pmu {
namespace {

bool stops_speculation(const Prepared& prepared) {
  return prepared.serial_cycles != 0 || prepared.ordering.interval != 0 ||
         prepared.instruction.kind == Kind::Unknown;
}

}  // namespace

void Pipeline::run_wrong_uop(const Prepared& prepared, const Uop& uop, std::uint64_t pc,
                             WrongPath& path) {
  // The address is known only while the path has not changed the registers that make it.
  const bool address_known = !path.overwritten[uop.inputs[0]] && !path.overwritten[uop.inputs[1]];
  const Cycle ready = std::max(inputs_ready(uop, path.ready), path.clock.cycle + kMapToIssue);
  const Cycle issued =
      ready < path.end ? pipes_.first_free(uop.cost.pipes, ready, map_.cycle + kMapToIssue) : ready;
  Cycle done = issued + uop.cost.latency;

  if (issued < path.end) {
    pipes_.take(uop.cost, issued);
    count_issue(uop, issued);
    const std::optional<MemoryAccess>& memory = prepared.instruction.memory;
    if (uop.role == UopRole::Store) {
      tally_.add(Activity::StoreUnitUop, issued);
    } else if (uop.role == UopRole::Load && memory) {
      const auto address = address_known ? wrong_path_source_->address(*memory, pc) : std::nullopt;
      if (address) {
        done =
            memory_.access({*address + uop.offset, uop.bytes, issued, false, memory->non_temporal})
                .done;
      } else {
        tally_.add(Activity::LoadUnitUop, issued);
        tally_.add(Activity::DataTlbAccess, issued);
        done = issued + config_.l1_latency;
      }
    }
  }
  for (const Slot output : uop.outputs) {
    path.ready[output] = done;
    path.overwritten.set(output);
  }
  path.loads += uop.role == UopRole::Load ? 1 : 0;
}

void Pipeline::run_wrong_path(std::uint64_t pc, Cycle until) {
  WrongPath path{.ready = ready_, .clock = map_, .end = until};
  // The window is taken to be empty, and to end when the registers or the load queue run out.
  for (unsigned room = config_.integer_registers;
       room > 0 && path.loads < config_.load_queue && path.clock.cycle < until; --room) {
    const Prepared* prepared = wrong_path_source_->fetch(pc);
    if (prepared == nullptr || stops_speculation(*prepared)) {
      return;
    }
    tally_.add(prepared->at_map, path.clock.cycle);
    for (const Uop& uop : prepared->uops) {
      run_wrong_uop(*prepared, uop, pc, path);
    }
    path.ready[prepared->copy_to] = path.ready[prepared->copy_from];
    path.overwritten.set(prepared->copy_to);
    path.clock.advance(prepared->retired_uops, config_.width);

    const std::optional<std::uint64_t> next = branches_.follow(prepared->instruction, pc);
    if (!next) {
      return;
    }
    if (*next != pc + kInstructionBytes) {
      path.clock = {path.clock.cycle + 1, 0};
    }
    pc = *next;
  }
}

}  // namespace m1pmu
