#include "model/consistency.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

class ConsistencyCheck {
 public:
  ConsistencyCheck(const CoreModel& model, const CoreConfig& core) : model_(model), core_(core) {}

  void run() const {
    for (const auto& [name, cache] :
         {std::pair{"l1i", core_.l1i}, {"l1d", core_.l1d}, {"l2", core_.l2}}) {
      if (cache.bytes >= std::uint64_t{cache.ways} * cache.line_bytes) continue;
      refuse({&needed(name, "bytes"), &needed(name, "ways"), &needed(name, "line_bytes")},
             fmt::format("{} has less than one line for each of its ways", name));
    }
    for (const auto& [name, tlb] :
         {std::pair{"itlb", core_.itlb}, {"dtlb", core_.dtlb}, {"l2_tlb", core_.l2_tlb}}) {
      if (tlb.entries >= tlb.ways) continue;
      refuse({&needed(name, "entries"), &needed(name, "ways")},
             fmt::format("{} has fewer entries than ways", name));
    }
    for (std::size_t index = 0; index < kUopClassCount; ++index) {
      needed(name_of(static_cast<UopClass>(index)), "pipes");
    }
    for (const auto& [selector, row] : core_.costs.rows) check_row(selector, row);
  }

 private:
  const Figure& needed(std::string_view subject, std::string_view key) const {
    return needed_figure(model_, subject, key);
  }

  // Of the figures that conflict, the error points to the first one that is written in the file,
  // and not inherited from its base.
  [[noreturn]] void refuse(std::vector<const Figure*> figures, std::string_view problem) const {
    std::erase(figures, nullptr);
    const auto stated = std::ranges::find_if(figures, [](auto each) { return each->line != 0; });
    refuse_figure(stated != figures.end() ? **stated : *figures.front(), model_.file, problem);
  }

  static bool accesses_memory(UopClass uop_class) {
    return (uop_class >= class_of(Operation::Load) && uop_class <= class_of(Operation::Prefetch)) ||
           uop_class == class_of(Operation::ZeroBlock);
  }

  void check_pipes(const Selector& selector, const std::string& group) const {
    const std::string name = to_string(selector);
    const Figure& figure = needed(name, "pipes");
    const UopCost cost = core_.costs.of(selector).uop;
    if (cost.pipes == 0 && group != kNoPipes) {
      std::vector<std::string> names;
      for (const PipeGroup& each : core_.costs.groups) names.push_back(each.name);
      refuse_value(
          figure, model_.file,
          fmt::format("one of the groups of the line `pipes`: {}", fmt::join(names, ", ")));
    }
    if (cost.pipes == 0 && !may_never_issue(selector)) {
      refuse({&figure}, fmt::format("{} computes something, so it needs pipes", name));
    }
    if (accesses_memory(selector.uop_class) && cost.unit != IssueUnit::LoadStore) {
      refuse({&figure, model_.find(kPipesSubject, group)},
             fmt::format("{} accesses memory, so its pipes must be among m1-{}", name,
                         most_pipes(IssueUnit::LoadStore)));
    }
  }

  void check_row(const Selector& selector, const CostRow& row) const {
    const std::string name = to_string(selector);
    if (row.pipes) check_pipes(selector, *row.pipes);
    if (row.uops == 0U && selector.uop_class != UopClass::EnterInteger) {
      refuse_value(needed(name, "uops"), model_.file, "at least 1");
    }
    for (const auto& [key, steps] : {std::pair{"first", &row.first}, {"then", &row.then}}) {
      for (const UopClass step : steps->value_or(std::vector<UopClass>())) {
        if (accesses_memory(selector.uop_class) || accesses_memory(step) ||
            may_never_issue({step})) {
          refuse({&needed(name, key)},
                 fmt::format("{} and {} cannot be steps of one instruction; steps are uops that "
                             "compute something and access no memory",
                             name, name_of(step)));
        }
      }
    }
  }

  const CoreModel& model_;
  const CoreConfig& core_;
};

}  // namespace

bool may_never_issue(const Selector& selector) {
  using enum Operation;
  constexpr std::array kClasses = {
      Unknown, Move, MoveImmediate, VectorMove,  VectorZero,         FloatMove, VectorImmediate,
      Branch,  Nop,  Exception,     WriteSystem, InstructionBarrier, Address};
  return std::ranges::find(kClasses, selector.uop_class, class_of) != kClasses.end();
}

void refuse_figure(const Figure& figure, const std::string& file, std::string_view problem) {
  throw Error(ErrorKind::Syntax, std::string(problem), file,
              figure.line != 0 ? std::optional(figure.line) : std::nullopt);
}

void refuse_value(const Figure& figure, const std::string& file, std::string_view wanted) {
  refuse_figure(figure, file,
                fmt::format("{} is {}; make it {}", figure.name(), quote(figure.value), wanted));
}

const Figure& needed_figure(const CoreModel& model, std::string_view subject,
                            std::string_view key) {
  if (const Figure* figure = model.find(subject, key)) return *figure;
  throw Error(ErrorKind::Syntax,
              fmt::format("the model has no {}.{}; give it, or name a built-in core as its base",
                          subject, key),
              model.file);
}

void check_consistency(const CoreModel& model, const CoreConfig& core) {
  ConsistencyCheck(model, core).run();
}

}  // namespace m1pmu
