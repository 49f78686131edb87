#include "model/slots.h"

#include <bit>

#include "base/text.h"
#include "model/consistency.h"
#include "model/figures.h"
#include "model/file.h"

namespace m1pmu {
namespace {

PipeMask pipes_that_run(const CoreModel& model, std::string_view uop_class) {
  const Figure* group =
      model.find(kPipesSubject, deciding_figure(model, uop_class, "pipes")->value);
  return group != nullptr ? parse_pipes(group->value).value_or(0) : 0;
}

}  // namespace

CoreSlots slots_of(const CoreModel& model) {
  const PipeMask loads = pipes_that_run(model, "load");
  const PipeMask stores = pipes_that_run(model, "store");
  return {static_cast<int>(parse_unsigned(model.find("mapper", "width")->value).value_or(0)),
          {std::popcount(pipes_that_run(model, "add")), std::popcount(loads), std::popcount(stores),
           std::popcount(pipes_that_run(model, "vector_add"))},
          std::popcount(loads | stores)};
}

std::optional<CoreSlots> slots_of(const EventTable& table, CoreType core) {
  if (const std::optional<CoreSlots>& mapped = table.mapped_slots(core)) return mapped;
  const std::string_view name = table.chip().cores.at(static_cast<std::size_t>(core));
  if (table.chip() == unknown_chip() || name.empty()) return std::nullopt;
  return slots_of(built_in_core(name));
}

}  // namespace m1pmu
