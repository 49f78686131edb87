#include "snippet/loop/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace m1pmu {
namespace {

// This many turns let a value pass through a few registers, and a stride be added twice.
constexpr int kTracedTurns = 5;

// How one input is used in the traced addresses.
struct InputUse {
  bool moves = false;      // the loop changes it, or loads it from a changing address
  bool in_stream = false;  // it is loaded from a different address in each turn
  bool leads = false;      // it is the first term of an address, as a base register is
  bool narrow = false;
  bool mixed = false;
  bool subtracted = false;
  bool grows = false;  // its factor differs from turn to turn
  std::uint64_t least_factor = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t widest_access = 1;
  std::uint64_t falls = 0;
  std::set<std::set<InputId>> sums;  // the inputs of each address that it is a term of
};

// One address's condition on the choice of pointers: the factors of the inputs that are pointers
// must add up to `wanted`. That is 1, or 0 if the address has a constant base already.
struct PointerEquation {
  std::map<InputId, std::int64_t> factors;
  std::int64_t wanted;

  auto operator<=>(const PointerEquation&) const = default;
};

// Searches for a choice of pointers that satisfies every equation, trying the likeliest first.
class PointerSearch {
 public:
  PointerSearch(const std::set<PointerEquation>& equations, const std::vector<InputId>& order)
      : order_(order) {
    for (const PointerEquation& equation : equations) {
      for (const auto& factor : equation.factors) equations_[factor.first].push_back(&equation);
    }
  }

  // If no choice satisfies all, each input becomes a pointer unless an address would have two.
  std::map<InputId, bool> choose() && {
    if (search(0)) return std::move(chosen_);
    for (const InputId input : order_) {
      chosen_[input] = std::ranges::none_of(equations_[input], [&](const PointerEquation* each) {
        return each->wanted == 0 || std::ranges::any_of(each->factors, [&](const auto& factor) {
                 return chosen_.contains(factor.first) && chosen_.at(factor.first);
               });
      });
    }
    return std::move(chosen_);
  }

 private:
  bool can_hold(const PointerEquation& equation) const {
    __int128_t least = 0;
    __int128_t most = 0;
    for (const auto& [input, factor] : equation.factors) {
      const auto choice = chosen_.find(input);
      if (choice != chosen_.end() && !choice->second) continue;
      if (choice != chosen_.end() || factor < 0) least += factor;
      if (choice != chosen_.end() || factor > 0) most += factor;
    }
    return least <= equation.wanted && equation.wanted <= most;
  }

  bool search(std::size_t depth) {
    if (depth == order_.size()) return true;
    const InputId input = order_[depth];
    for (const bool pointer : {true, false}) {
      if (--budget_ < 0) break;
      chosen_[input] = pointer;
      const auto holds = [&](const PointerEquation* each) { return can_hold(*each); };
      if (std::ranges::all_of(equations_[input], holds) && search(depth + 1)) return true;
    }
    chosen_.erase(input);
    return false;
  }

  const std::vector<InputId>& order_;
  std::map<InputId, std::vector<const PointerEquation*>> equations_;
  std::map<InputId, bool> chosen_;
  int budget_ = 50'000;
};

class RoleFinder {
 public:
  explicit RoleFinder(const PastedLoop& loop) : body_(loop.code), top_(loop.top) {
    Tracer tracer;
    trace_setup(tracer, loop, [](Register each) { return TracedValue::of_input(each.id); });
    tracer.on_stand_in = [](std::size_t index) {
      return TracedValue::of_input(loaded_input(index, 0));
    };
    tracer.on_load = [&](std::size_t index, unsigned part, const TracedValue&, unsigned) {
      return TracedValue::of_input(loaded_input(index, part));
    };
    tracer.on_access = [&](std::size_t index, const TracedValue& address) {
      addresses_[index].push_back(address);
    };
    // Every instruction is traced, whichever way the branches would go.
    for (int turn = 0; turn < kTracedTurns; ++turn) {
      tracer.selects_first = turn % 2 == 0;
      for (std::size_t index = turn == 0 ? 0 : top_; index < body_.size(); ++index) {
        tracer.step(body_, index);
        // Two more turns of an inner loop show its strides.
        for (int again = 0; again < 2 && loop.inner.contains(index); ++again) {
          for (std::size_t inner = body_.target(index).value(); inner < index; ++inner)
            tracer.step(body_, inner);
        }
      }
    }
    for (const auto& [index, turns] : addresses_) note_uses(body_.instructions[index], turns);
    for (auto& [input, use] : uses_) note_movement(input, use);
  }

  std::map<InputId, LoopInput> find() {
    const std::map<InputId, bool> pointers = choose_pointers();
    std::map<InputId, LoopInput> inputs;
    for (const auto& [input, use] : uses_) {
      const bool pointer = pointers.contains(input) && pointers.at(input);
      // An index array needs no set-up, because zero is a valid index.
      if (!pointer && (use.in_stream || is_address(input))) continue;
      inputs[input] = pointer ? LoopInput{InputRole::Pointer} : number_for(use);
      inputs[input].name = name_of(input);
    }
    for (const auto& access : addresses_) keep_difference_positive(access.second.back(), inputs);
    return inputs;
  }

 private:
  static std::size_t index_of(InputId input) { return (input - Register::kCount) / 2; }

  // Whether the input is known to be an address: sp, or a stand-in for the address of data that was
  // not pasted.
  bool is_address(InputId input) const {
    return input < Register::kCount ? input == Register::kStackPointer
                                    : body_.places[index_of(input)].takes_input;
  }

  // An address such as `n - i` in unsigned 32-bit arithmetic wraps unless n is above i, so this
  // raises n.
  static void keep_difference_positive(const TracedValue& address,
                                       std::map<InputId, LoopInput>& inputs) {
    const auto is_added = [&](const InputTerm& term) {
      return term.narrow && term.factor > 0 && inputs.contains(term.input);
    };
    const auto added = std::ranges::find_if(address.terms, is_added);
    for (const InputTerm& term : address.terms) {
      if (added == address.terms.end() || !term.narrow || term.factor > 0) continue;
      if (!inputs.contains(term.input)) continue;
      const LoopInput& smaller = inputs.at(term.input);
      LoopInput& larger = inputs.at(added->input);
      if (larger.role == InputRole::Stride) continue;
      const std::uint64_t times = (magnitude(term.factor) - 1) / added->factor + 1;
      larger.value = std::max(larger.value, 2 * times * smaller.value);
      larger.falls = std::max(larger.falls, times * smaller.falls);
    }
  }

  static std::uint64_t magnitude(std::int64_t number) {
    return number < 0 ? 0 - static_cast<std::uint64_t>(number) : number;
  }

  static std::int64_t factor_in(const TracedValue& value, InputId input) {
    const auto found = std::ranges::find(value.terms, input, &InputTerm::input);
    return found == value.terms.end() ? 0 : found->factor;
  }

  void note_uses(const Instruction& instruction, const std::vector<TracedValue>& turns) {
    const TracedValue& previous = turns[std::max<std::size_t>(turns.size(), 2) - 2];
    const auto step = static_cast<std::int64_t>(turns.back().bits - previous.bits);
    for (const TracedValue& address : turns) {
      std::set<InputId> sum;
      for (const InputTerm& term : address.terms) sum.insert(term.input);
      for (const InputId input : address.mixed) uses_[input].mixed = true;
      for (const InputTerm& term : address.terms) {
        InputUse& use = uses_[term.input];
        use.leads = use.leads || &term == address.terms.data();
        use.narrow = use.narrow || term.narrow;
        use.subtracted = use.subtracted || term.factor < 0;
        const std::int64_t last = factor_in(turns.back(), term.input);
        const std::int64_t before = factor_in(previous, term.input);
        use.grows = use.grows || (last != before && last != 0 && before != 0);
        use.least_factor = std::min(use.least_factor, magnitude(term.factor));
        use.widest_access = std::max<std::uint64_t>(use.widest_access, instruction.memory->bytes);
        use.sums.insert(sum);
        if (term.narrow && term.factor > 0 && step < 0) {
          use.falls = std::max(use.falls, (magnitude(step) - 1) / term.factor + 1);
        }
      }
    }
  }

  void note_movement(InputId input, InputUse& use) const {
    if (is_address(input)) return;
    if (input < Register::kCount) {
      use.moves = std::ranges::any_of(
          std::span(body_.instructions).subspan(top_), [&](const Instruction& each) {
            return each.writes.contains({static_cast<std::uint8_t>(input)});
          });
      return;
    }
    const std::vector<TracedValue>& turns = addresses_.at(index_of(input));
    const std::uint64_t bytes = body_.instructions[index_of(input)].memory->bytes;
    const auto is_same = [&](const TracedValue& address, std::uint64_t offset = 0) {
      return address.bits == turns[0].bits + offset && address.terms == turns[0].terms &&
             address.mixed.empty();
    };
    use.in_stream = !std::ranges::all_of(turns, is_same);
    use.moves = use.in_stream || std::ranges::any_of(addresses_, [&](const auto& access) {
                  return body_.instructions[access.first].kind == Kind::Store &&
                         is_same(access.second[0], (input - Register::kCount) % 2 * bytes / 2);
                });
  }

  std::map<InputId, bool> choose_pointers() const {
    const auto may_point = [](const InputUse& use) {
      return !use.narrow && !use.grows && use.least_factor == 1;
    };
    std::set<PointerEquation> equations;
    for (const auto& access : addresses_) {
      for (const TracedValue& address : access.second) {
        // An address from sp, from adrp or from a pointer of the set-up has a constant base, and
        // needs no input as its pointer.
        const bool based = layout::contains(address.bits);
        PointerEquation equation{{}, based ? 0 : 1};
        for (const InputTerm& term : address.terms) {
          if (may_point(uses_.at(term.input))) equation.factors[term.input] = term.factor;
        }
        equations.insert(std::move(equation));
      }
    }
    std::vector<InputId> order;
    for (const auto& [input, use] : uses_) {
      if (may_point(use)) order.push_back(input);
    }
    // Try the likeliest pointers first. For example, an input that appears in several different
    // sums is more likely a shared index than a base.
    std::ranges::stable_sort(order, {}, [&](InputId input) {
      const InputUse& use = uses_.at(input);
      return std::tuple(!is_address(input), use.in_stream, use.mixed, use.sums.size(), !use.leads);
    });
    return PointerSearch(equations, order).choose();
  }

  // The role and the value of an input that is not a pointer. A stride is one access, an index
  // starts at 0 (or higher, if it has 32 bits), a factor is 1, and each offset is a further
  // multiple of kRowBytes.
  LoopInput number_for(const InputUse& use) {
    // A 32-bit index starts above 0, so that an unsigned `i - 1` does not wrap.
    constexpr std::uint64_t kFirstNarrowIndex = 64;
    // Rows this far apart share no cache line, and do not all fall in one cache set.
    constexpr std::uint64_t kRowBytes = 4096 + 256;
    if (use.grows) {
      const std::uint64_t bytes = std::bit_ceil(use.widest_access);
      return {InputRole::Stride, "", std::max<std::uint64_t>(bytes / use.least_factor, 1)};
    }
    if (use.moves) return {InputRole::Index, "", use.narrow ? kFirstNarrowIndex : 0, use.falls};
    if (use.mixed) return {InputRole::Factor, "", 1, use.falls};
    if (use.narrow && use.subtracted) return {InputRole::Offset};
    return {InputRole::Offset, "", ++rows_ * kRowBytes / use.least_factor, use.falls};
  }

  std::string name_of(InputId input) const {
    if (input < Register::kCount) {
      const Register which{static_cast<std::uint8_t>(input)};
      if (which == Register::sp()) return "sp";
      return fmt::format("{}{}", which.file() == RegisterFile::Vector ? 'd' : 'x', which.number());
    }
    const int line = body_.places[index_of(input)].line;
    if (is_address(input)) return fmt::format("the address on line {}", line);
    const MemoryAccess& access = body_.instructions[index_of(input)].memory.value();
    if (uses_.at(input).in_stream || access.addressing != Addressing::Offset)
      return fmt::format("what line {} loads", line);
    const int part = static_cast<int>((input - Register::kCount) % 2);
    return fmt::format("[{}, #{}]", name_of(access.base.id),
                       access.offset + part * access.bytes / 2);
  }

  const TracedCode& body_;
  std::size_t top_;
  std::map<std::size_t, std::vector<TracedValue>> addresses_;  // of each access, in each turn
  std::map<InputId, InputUse> uses_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::vector<Register> trace_setup(
    Tracer& tracer, const PastedLoop& loop,
    const std::function<std::optional<TracedValue>(Register)>& input) {
  std::vector<Register> late;
  for (std::uint8_t id = 0; id < Register::kFlags; ++id) {
    // The set-up may read x26 to x28 as the harness left them.
    const bool from_harness = id >= 26 && id <= 28;
    if (from_harness && !loop.keeps_harness_registers) late.push_back({id});
    if (id == Register::kStackPointer && loop.moves_stack())
      tracer[{id}] = input({id}).value_or(tracer[{id}]);
    if (from_harness || id == Register::kStackPointer) continue;
    tracer[{id}] = input({id}).value_or(TracedValue{});
  }
  for (const TracedCode& setup : loop.setups) {
    constexpr std::size_t kSteps = 2000;
    std::size_t steps = kSteps;
    // If the set-up's branches cannot be followed, the best guess is to trace each of its
    // instructions once.
    const Tracer before = tracer;
    const bool followed = tracer.run(setup, steps) == Tracer::End::Finished;
    if (!followed) tracer = before;
    for (std::size_t index = 0; index < setup.instructions.size(); ++index) {
      if (setup.places[index].is_data) continue;
      if (!followed) tracer.step(setup, index);
      std::erase_if(late,
                    [&](Register each) { return setup.instructions[index].writes.contains(each); });
    }
  }
  for (const Register each : late) tracer[each] = input(each).value_or(tracer[each]);
  return late;
}

std::map<InputId, LoopInput> find_input_roles(const PastedLoop& loop) {
  return RoleFinder(loop).find();
}

}  // namespace m1pmu
