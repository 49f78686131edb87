#include "analysis/model/origins.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/cost_search.h"
#include "analysis/model/fusion_fit.h"
#include "analysis/model/pipe_search.h"
#include "model/figures.h"

namespace m1pmu {
namespace {

Origin origin_of(const Source& source) {
  const std::string where = fmt::format("m1pmu on {} {}", source.chip, source.core);
  if (source.simulated()) return {Evidence::Simulated, where};
  if (!source.credit.empty()) return {Evidence::Measured, source.credit};
  const auto midr = source.machine.find("midr");
  return {Evidence::Measured,
          midr == source.machine.end() ? where : where + ", MIDR " + midr->second};
}

bool crosses_files(const Selector& uop) {
  return uop.uop_class == class_of(Operation::MoveToVector) ||
         uop.uop_class == class_of(Operation::MoveToInteger) ||
         uop.uop_class == UopClass::EnterInteger;
}

// Whether the uop moves between register files, and was timed only in chains that also move back.
// Such a round trip gives just the sum of the two latencies.
bool is_timed_only_in_sums(const Ballot& ballot, const Selector& selector) {
  return crosses_files(selector) &&
         std::ranges::none_of(ballot.voters(selector), [&](std::size_t index) {
           return ballot.trial(index).kind == TrialKind::Latency && !ballot.misses(index) &&
                  std::ranges::count_if(ballot.selectors(index), crosses_files) == 1;
         });
}

class FigureWriter {
 public:
  FigureWriter(const Ballot& ballot, const Source& source, CoreModel& model)
      : ballot_(ballot), other_(ballot.core()), measured_(origin_of(source)), model_(model) {}

  void write_core() {
    const Ballot::Voters all = ballot_.voters([](std::size_t) { return true; });
    const Ballot::Voters divisions = ballot_.voters({class_of(Operation::Divide)});
    number("mapper", "width", other_.width, 1, all);
    number("divider", "free_bits", other_.divider.free_bits, 0, divisions);
    number("divider", "bits_per_cycle", other_.divider.bits_per_cycle, 1, divisions);
    number("loads", "pointer_lead", other_.pointer_lead, 0,
           ballot_.voters({class_of(Operation::Load)}));
    bool& pipelined = other_.divider.pipelined;
    write("divider", "pipelined", pipelined ? "yes" : "no",
          ruled_out(pipelined, !pipelined, divisions));
    unsigned& penalty = other_.failed_atomic_penalty;
    const Ballot::Voters stores = ballot_.voters(*parse_selector("store:exclusive"));
    write("atomics", "failure_penalty", std::to_string(penalty),
          ruled_out(penalty, penalty == 0 ? other_.mispredict_penalty : 0, stores));
  }

  void write_pipes() {
    const std::vector<PipeEvidence> evidence = evidence_for_groups(ballot_);
    std::vector<PipeGroup> groups = other_.costs.groups;
    renumber_like(groups, config_of(model_).costs.groups);
    for (std::size_t index = 0; index < groups.size(); ++index) {
      Figure figure{"pipes", groups[index].name, pipes_text(groups[index].pipes)};
      if (evidence[index] == PipeEvidence::Number) {
        figure.origin = guess("only the number of these pipes was timed");
        model_.set(std::move(figure));
      } else {
        write(figure.subject, figure.key, figure.value, evidence[index] != PipeEvidence::None);
      }
    }
  }

  void write_costs() {
    for (auto& [selector, row] : other_.costs.rows) {
      const std::string subject = to_string(selector);
      const Ballot::Voters voters = ballot_.voters(selector);
      if (row.pipes)
        write(subject, "pipes", *row.pipes, pipes_are_shown(selector, *row.pipes, voters));
      for (const CostKey& key : fitted_cost_keys()) {
        std::optional<unsigned>& value = row.*key.field;
        if (!value) continue;
        if (key.field == &CostRow::latency && is_timed_only_in_sums(ballot_, selector) &&
            is_shown(*value, key.least, voters)) {
          model_.set({subject, std::string(key.name), std::to_string(*value),
                      guess("only the sum of these latencies was timed")});
        } else {
          number(subject, key.name, *value, key.least, voters);
        }
      }
    }
  }

  void write_fusion(const FusionTable& fusion) {
    state_fusion(fusion, other_.costs, measured_, guess("not all of these pairs were decided"),
                 model_);
  }

  void write_size(const FittedSize& size) {
    model_.set({size.subject, size.key, size.value,
                size.guessed_since.empty() ? measured_ : guess(size.guessed_since)});
  }

 private:
  Origin guess(std::string_view grounds) const {
    return {Evidence::Guessed,
            fmt::format("{}; {} by {}", grounds,
                        measured_.evidence == Evidence::Simulated ? "simulated" : "measured",
                        measured_.by)};
  }

  // Whether the readings rule out the core with `place`, a field of other_, set to `instead`.
  template <typename Value>
  bool ruled_out(Value& place, std::type_identity_t<Value> instead, const Ballot::Voters& voters) {
    std::swap(place, instead);
    const bool out = ballot_.rules_out(other_, voters);
    std::swap(place, instead);
    return out;
  }

  // Whether the readings rule out both a larger and a smaller value. The step is about a tenth of
  // the value, since a long time cannot be measured to one cycle.
  bool is_shown(unsigned& value, unsigned least, const Ballot::Voters& voters) {
    const unsigned step = 1 + value / 9;
    return ruled_out(value, value + step, voters) &&
           (value < least + step || ruled_out(value, value - step, voters));
  }

  bool pipes_are_shown(const Selector& selector, std::string& name, const Ballot::Voters& voters) {
    const UopCost own = other_.costs.of(selector).uop;
    const std::vector<PipeGroup>& groups = other_.costs.groups;
    const bool timed = std::ranges::any_of(voters, [&](std::size_t index) {
      return ballot_.trial(index).tests_pipes() && !ballot_.misses(index);
    });
    return timed && std::ranges::all_of(groups, [&](const PipeGroup& group) {
             const bool rival =
                 own.pipes == 0 || (unit_of(group.pipes) == own.unit && group.pipes != own.pipes);
             return !rival || ruled_out(name, group.name, voters);
           });
  }

  void number(const std::string& subject, std::string_view key, unsigned& value, unsigned least,
              const Ballot::Voters& voters) {
    const bool shown = is_shown(value, least, voters);
    write(subject, key, std::to_string(value), shown);
  }

  void write(const std::string& subject, std::string_view key, const std::string& value,
             bool shown) {
    const Figure* known = model_.find(subject, key);
    if (!shown && known != nullptr && known->value == value) return;
    model_.set({subject, std::string(key), value,
                shown ? measured_ : guess("other values fit the timings as well")});
  }

  const Ballot& ballot_;
  CoreConfig other_;
  Origin measured_;
  CoreModel& model_;
};

}  // namespace

void state_figures(const Ballot& fitted, const std::vector<FittedSize>& sizes,
                   const FusionTable& fusion, const Source& source, CoreModel& model) {
  FigureWriter writer(fitted, source, model);
  writer.write_core();
  writer.write_pipes();
  writer.write_costs();
  writer.write_fusion(fusion);
  for (const FittedSize& size : sizes) writer.write_size(size);
  // Even a model that gained only guesses must say that they rest on simulated counts.
  if (!source.simulated() || model.simulated()) return;
  for (Figure& figure : model.figures) {
    if (figure.origin.taken_from.empty()) figure.origin.evidence = Evidence::Simulated;
  }
}

}  // namespace m1pmu
