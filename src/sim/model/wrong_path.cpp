// The wrong path: what runs between a wrong prediction and its detection. Nothing here retires.

#include <algorithm>
#include <array>
#include <span>

#include "sim/model/pipeline.h"

namespace m1pmu {
namespace {

bool stops_speculation(const Prepared& prepared) {
  return prepared.serial_cycles != 0 || prepared.ordering.interval != 0 ||
         prepared.instruction.kind == Kind::Unknown;
}

}  // namespace

void Pipeline::run_wrong_uop(const Prepared& prepared, const Uop& uop, std::uint64_t pc,
                             WrongPath& path) {
  // The emulator never runs the wrong path, so an address is known only while the path has not
  // overwritten the registers that it is made from.
  const bool address_known = !path.overwritten[uop.inputs[0]] && !path.overwritten[uop.inputs[1]];
  const Cycle ready = std::max(inputs_ready(uop, path.ready), path.clock.cycle + kMapToIssue);
  const Cycle issued =
      ready < path.end ? pipes_.first_free(uop.cost, ready, map_.cycle + kMapToIssue) : ready;
  Cycle done = issued + uop.cost.latency;

  if (issued < path.end) {
    take_pipe(uop, uop.cost, path.clock.cycle, issued);
    const std::optional<MemoryAccess>& memory = prepared.instruction.memory;
    if (memory && (uop.role == UopRole::Load || uop.role == UopRole::Store)) {
      const auto address = address_known ? wrong_path_source_->address(*memory, pc) : std::nullopt;
      if (uop.role == UopRole::Store) {
        tally_.add(Activity::StoreUnitUop, issued);
        tally_.add(Activity::CacheStore, issued);
        if (address) {
          memory_.probe_store(*address + uop.offset, issued);
        } else {
          tally_.add(Activity::DataTlbAccess, issued);
        }
      } else if (address) {
        done = memory_
                   .access({.address = *address + uop.offset,
                            .bytes = uop.bytes,
                            .issue = issued,
                            .non_temporal = memory->non_temporal,
                            .hit_latency = uop.cost.latency})
                   .done;
      } else {
        tally_.add(Activity::LoadUnitUop, issued);
        tally_.add(Activity::CacheLoad, issued);
        tally_.add(Activity::DataTlbAccess, issued);
      }
    }
  }
  for (const Slot output : uop.outputs) {
    path.ready[output] = done;
    path.overwritten.set(output);
  }
  path.loads += uop.role == UopRole::Load ? 1 : 0;
}

// Returns when the walk of the page tables has shown the address to be bad. Nothing that needs the
// instruction's results ever issues.
Cycle Pipeline::issue_bad_access(const Prepared& prepared, WrongPath& path) {
  constexpr Cycle kAfterAnyFlush = kNever / 2;
  const auto access = std::find_if(prepared.uops.begin(), prepared.uops.end(),
                                   [](const Uop& uop) { return uop.bytes != 0; });
  const Uop& uop = access != prepared.uops.end() ? *access : prepared.uops.front();
  const Cycle issued =
      pipes_.first_free(uop.cost, inputs_ready(uop, ready_), map_.cycle + kMapToIssue);
  take_pipe(uop, uop.cost, map_.cycle, issued);
  tally_.add(prepared.at_map, map_.cycle);
  path.clock.advance(prepared.retired_uops, config_.width);
  for (const Register result : prepared.instruction.writes) path.ready[result.id] = kAfterAnyFlush;
  return memory_.access_bad_address(uop.role == UopRole::Store, issued);
}

void Pipeline::run_wrong_path(std::uint64_t pc, WrongPath path) {
  const Cycle until = path.end;
  // The wrong path starts with all registers and load queue entries free, and stalls when either
  // runs out.
  for (unsigned room = config_.integer_registers;
       room > 0 && path.loads < config_.load_queue && path.clock.cycle < until; --room) {
    const Prepared* prepared = wrong_path_source_->fetch(pc);
    if (prepared == nullptr) {
      return;
    }
    if (stops_speculation(*prepared)) {
      break;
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
  stall(path.clock, until);
}

// The core predicts that a compare-and-swap or store-exclusive succeeds, and maps hundreds of uops
// before it learns otherwise. To save time, only the first few instructions are examined, and their
// counts are scaled up.
void Pipeline::run_past_atomic(std::uint64_t pc, Cycle until) {
  constexpr unsigned kSampledInstructions = 12;
  // On a real M1 between a third and three quarters of the mapped uops issue.
  constexpr std::uint64_t kMappedForEachIssued = 2;
  std::array<const Prepared*, kSampledInstructions> sample{};
  std::size_t sampled = 0;
  unsigned uops = 0;
  for (std::optional<std::uint64_t> next = pc; next && sampled < sample.size(); ++sampled) {
    const Prepared* prepared = wrong_path_source_->fetch(*next);
    if (prepared == nullptr || prepared->serial_cycles != 0) {
      break;
    }
    sample[sampled] = prepared;
    uops += prepared->retired_uops;
    next = branches_.follow(prepared->instruction, *next);
  }
  if (uops == 0 || until <= map_.cycle) {
    return;
  }
  const Cycle cycle = map_.cycle;
  const std::uint64_t mapped = ((until - cycle) * config_.width - map_.used) / uops;
  const std::uint64_t issued = mapped / kMappedForEachIssued;
  for (const Prepared* prepared : std::span(sample).first(sampled)) {
    for (const auto entry : prepared->at_map) {
      tally_.add(entry.thing, cycle, entry.amount * mapped);
    }
    for (const Uop& uop : prepared->uops) {
      tally_.add(activities_of(uop.cost.unit).issued, cycle, issued);
      tally_.add(Activity::IssuedBranchUop, cycle, is_branch_unit_uop(uop) ? issued : 0);
      if (uop.bytes != 0) {
        const bool store = uop.role == UopRole::Store;
        tally_.add(store ? Activity::StoreUnitUop : Activity::LoadUnitUop, cycle, issued);
        tally_.add(store ? Activity::CacheStore : Activity::CacheLoad, cycle, issued);
        tally_.add(Activity::DataTlbAccess, cycle, issued);
      }
    }
  }
  map_ = {until, 0};
}

}  // namespace m1pmu
