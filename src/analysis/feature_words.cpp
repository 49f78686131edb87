#include "analysis/feature_words.h"

#include <algorithm>

namespace m1pmu {
namespace {

using Holds = std::function<bool(const Instruction&)>;
using In = const Instruction&;
using Access = const MemoryAccess&;

constexpr unsigned kBeatBytes = 16;
constexpr unsigned kFullVectorBits = 128;

template <typename... Kinds>
Holds of_kind(Kinds... kinds) {
  return [=](In in) { return ((in.kind == kinds) || ...); };
}

template <typename... Operations>
Holds doing(Operations... operations) {
  return [=](In in) { return ((in.operation == operations) || ...); };
}

Holds accessing(bool (*test)(Access)) {
  return [=](In in) { return in.memory && test(*in.memory); };
}

Holds both_of(const Holds& first, const Holds& second) {
  return [=](In in) { return first(in) && second(in); };
}

unsigned beats_of(Access access) { return (access.bytes + kBeatBytes - 1) / kBeatBytes; }

bool is_vector_access(Access access) { return access.vector; }
bool is_integer_access(Access access) { return !access.vector; }

// The bytes are not in the registers as they are in memory.
bool rearranges_lanes(Access access) {
  return access.interleave > 1 || access.layout == Layout::Lane ||
         access.layout == Layout::Replicate;
}

bool is_plain_vector_access(Access access) { return access.vector && !rearranges_lanes(access); }

bool packs_vectors(Access access) {
  return rearranges_lanes(access) || (access.vector && access.registers > beats_of(access));
}

// It works on the integer registers and the flags, and is more than a copy or a constant.
bool computes_integer(In in) {
  using enum Operation;
  if (in.operation == ReadFlags || in.operation == WriteFlags) return true;
  return in.kind == Kind::Integer && in.operation != Move && in.operation != MoveImmediate;
}

bool computes_vector(In in) {
  using enum Operation;
  return in.kind == Kind::Simd && in.operation != VectorMove && in.operation != VectorZero &&
         in.operation != MoveToVector;
}

bool transfers_to_vector(In in) {
  using enum Operation;
  return in.operation == MoveToVector || in.operation == InsertToVector ||
         in.operation == ConvertToVector;
}

// Its bytes must be shuffled on their way between the registers and memory.
bool shuffles_access(In in) {
  return in.memory &&
         (in.kind == Kind::Store ? packs_vectors(*in.memory) : rearranges_lanes(*in.memory));
}

// The vectors that an instruction has to work out, and how many sources each is made of.
struct VectorWork {
  unsigned vectors = 0;
  unsigned sources = 0;
};

VectorWork vector_work_of(In in) {
  if (computes_vector(in)) return {1, static_cast<unsigned>(in.reads.size())};
  if (!shuffles_access(in)) return {};
  const MemoryAccess& access = *in.memory;
  if (in.kind == Kind::Load) {
    return {access.registers, beats_of(access) + (access.layout == Layout::Lane ? 1 : 0)};
  }
  const unsigned beats = beats_of(access);
  return {beats, access.interleave > 1 ? access.registers : (access.registers + beats - 1) / beats};
}

bool is_branch_with_operand(In in) {
  return in.kind == Kind::Branch && !(in.reads.empty() && in.writes.empty());
}

// It fills an integer register from the vector or the system registers.
bool imports_integer(In in) {
  return (in.kind == Kind::Simd || in.operation == Operation::ReadSystem) &&
         in.writes.count(RegisterFile::Integer) > 0;
}

// It makes an integer or the flags, other than by a load, a copy or a constant.
bool produces_integer(In in) {
  return computes_integer(in) || imports_integer(in) || (in.memory && in.memory->writes_back());
}

// addp d0, v0.2d and its kin: the encoding group "Advanced SIMD scalar pairwise".
bool is_scalar_pairwise(In in) {
  constexpr std::uint32_t kGroupMask = 0xdf3e0c00;
  constexpr std::uint32_t kGroup = 0x5e300800;
  return (in.word & kGroupMask) == kGroup;
}

std::vector<FeatureTest> broad_subjects() {
  using enum Operation;
  return {
      {"instructions", [](In) { return true; }},
      {"integer instructions", of_kind(Kind::Integer)},
      {"SIMD and FP instructions", of_kind(Kind::Simd)},
      {"branches", of_kind(Kind::Branch)},
      {"integer computations", computes_integer},
      {"SIMD and FP computations", computes_vector},
      {"branches with a register operand", is_branch_with_operand},
      {"integer computations and branches with an operand",
       [](In in) { return computes_integer(in) || is_branch_with_operand(in); }},
      {"barriers", of_kind(Kind::Barrier)},
      {"system instructions", of_kind(Kind::System)},
      {"data barriers", doing(MemoryBarrier, SyncBarrier)},
      {"conditional branches", [](In in) { return in.is_conditional_branch(); }},
      {"indirect branches", [](In in) { return in.is_indirect_branch(); }},
      {"calls", [](In in) { return in.is_call(); }},
      {"returns", [](In in) { return in.branch == BranchKind::Return; }},
      {"direct jumps", [](In in) { return in.branch == BranchKind::Jump; }},
      {"integer moves", doing(Move, MoveImmediate)},
      {"vector copies and zeroings", doing(VectorMove, VectorZero)},

      {"transfers to integer registers", doing(MoveToInteger, ConvertToInteger)},
      {"transfers to vector registers", transfers_to_vector},
      {"inserts and conversions to vector registers", doing(InsertToVector, ConvertToVector)},
      {"producers of a new integer", produces_integer},
      {"scalar pairwise instructions", is_scalar_pairwise},
  };
}

std::vector<FeatureTest> memory_subjects() {
  const Holds loads = of_kind(Kind::Load);
  const Holds stores = of_kind(Kind::Store);
  const Holds reads = of_kind(Kind::Load, Kind::Atomic);
  const Holds writes = of_kind(Kind::Store, Kind::Atomic);
  const Holds accesses = of_kind(Kind::Load, Kind::Store, Kind::Atomic);
  const Holds integer = accessing(is_integer_access);
  const Holds vector = accessing(is_vector_access);
  return {
      {"memory accesses", accesses},
      {"memory accesses and prefetches",
       of_kind(Kind::Load, Kind::Store, Kind::Atomic, Kind::Prefetch)},
      {"loads", loads},
      {"stores", stores},
      {"atomics", of_kind(Kind::Atomic)},
      {"loads and atomics", reads},
      {"stores and atomics", writes},
      {"loads, atomics, prefetches and transfers to vector registers",
       [=](In in) { return reads(in) || in.kind == Kind::Prefetch || transfers_to_vector(in); }},
      {"integer accesses", both_of(accesses, integer)},
      {"vector accesses", vector},
      {"integer loads", both_of(loads, integer)},
      {"integer loads and atomics", both_of(reads, integer)},
      {"vector loads", both_of(loads, vector)},
      {"integer stores", both_of(stores, integer)},
      {"vector stores", both_of(stores, vector)},
      {"exclusive accesses", accessing([](Access a) { return a.exclusive; })},
      {"store-exclusives", both_of(stores, accessing([](Access a) { return a.exclusive; }))},
      {"shuffling accesses", shuffles_access},
      {"whole-register loads",
       both_of(loads, accessing([](Access a) { return !rearranges_lanes(a); }))},
      {"whole-register vector loads", both_of(loads, accessing(is_plain_vector_access))},
  };
}

std::vector<FeatureTest> all_subjects() {
  std::vector<FeatureTest> subjects = broad_subjects();
  for (FeatureTest& subject : memory_subjects()) subjects.push_back(std::move(subject));
  for (std::size_t index = 1; index < kOperationCount; ++index) {
    const auto operation = static_cast<Operation>(index);
    std::string words(name_of(operation));
    std::replace(words.begin(), words.end(), '_', '-');
    subjects.push_back({words + " instructions", doing(operation)});
  }
  return subjects;
}

bool reads_flags(In in) { return in.reads.contains(Register::flags()); }

// The address generator scales an index by 8 at most.
bool scales_by_16(Access access) { return (1U << access.index_shift) == kBeatBytes; }

template <RegisterFile kFile>
unsigned inputs_in(In in) {
  return in.reads.count(kFile);
}

template <RegisterFile kFile>
unsigned outputs_in(In in) {
  return in.writes.count(kFile);
}

unsigned excess_over(unsigned count, unsigned allowed) { return count - std::min(count, allowed); }
unsigned beat_count(In in) {
  return in.memory ? beats_of(*in.memory) : static_cast<unsigned>(transfers_to_vector(in));
}
// A load of whole registers fills each by itself, even where they share a beat.
unsigned piece_count(In in) {
  return in.kind == Kind::Load && !shuffles_access(in) ? in.memory->registers : beat_count(in);
}
unsigned computed_integers(In in) {
  return in.memory ? static_cast<unsigned>(in.memory->writes_back())
                   : in.writes.count(RegisterFile::Integer);
}
// No arithmetic instruction has more than three inputs. Each further source takes a further step,
// which also reads the result of the one before.
unsigned further_steps(In in) {
  const VectorWork work = vector_work_of(in);
  return work.vectors * excess_over(work.sources, 3);
}
unsigned step_count(In in) { return vector_work_of(in).vectors + further_steps(in); }
unsigned step_inputs(In in) {
  const VectorWork work = vector_work_of(in);
  return work.vectors * work.sources + further_steps(in);
}
unsigned transfer_count(In in) { return in.memory ? in.memory->registers : 0; }

}  // namespace

const std::vector<FeatureTest>& feature_subjects() {
  static const std::vector<FeatureTest> subjects = all_subjects();
  return subjects;
}

const std::vector<FeatureTest>& feature_traits() {
  static const std::vector<FeatureTest> traits = {
      {"", [](In) { return true; }},
      {"with a condition on the flags", [](In in) { return in.condition && reads_flags(in); }},
      {"that read the flags", reads_flags},
      {"that set the flags", [](In in) { return in.writes.contains(Register::flags()); }},
      {"with a result", [](In in) { return !in.writes.empty(); }},
      {"with a vector result", [](In in) { return in.writes.count(RegisterFile::Vector) > 0; }},
      {"with a shifted or extended operand", [](In in) { return in.modifier != Modifier::None; }},
      {"with a shifted operand", [](In in) { return in.modifier == Modifier::Shift; }},
      {"with an extended operand", [](In in) { return in.modifier == Modifier::Extend; }},
      {"with an immediate", [](In in) { return in.has_immediate; }},
      {"with no register input", [](In in) { return in.reads.empty(); }},
      {"with an accumulator", [](In in) { return in.accumulator.has_value(); }},
      {"of 32 bits", [](In in) { return in.register_bits == 32; }},
      {"of 64 bits", [](In in) { return in.register_bits == 64; }},
      {"of 128 bits", [](In in) { return in.register_bits == kFullVectorBits; }},
      {"on lanes", [](In in) { return in.has_lanes; }},
      {"by element", [](In in) { return in.by_element; }},
      {"with write-back", accessing([](Access a) { return a.writes_back(); })},
      {"with an index register", accessing([](Access a) { return a.index.has_value(); })},
      {"with a register offset",
       accessing([](Access a) { return a.addressing == Addressing::RegisterOffset; })},
      {"with an index scaled by 16", accessing(scales_by_16)},
      {"of a literal", accessing([](Access a) { return a.addressing == Addressing::Literal; })},
      {"of a pair", accessing([](Access a) { return a.layout == Layout::Pair; })},
      {"of one lane", accessing([](Access a) { return a.layout == Layout::Lane; })},
      {"that replicate", accessing([](Access a) { return a.layout == Layout::Replicate; })},
      {"that sign-extend", accessing([](Access a) { return a.sign_extends; })},
      {"with acquire", accessing([](Access a) { return a.acquire; })},
      {"with release", accessing([](Access a) { return a.release; })},
      {"with no ordering", accessing([](Access a) { return !a.acquire && !a.release; })},
      {"with a non-temporal hint", accessing([](Access a) { return a.non_temporal; })},
  };
  return traits;
}

const std::vector<FeatureQuantity>& feature_quantities() {
  static const std::vector<FeatureQuantity> quantities = {
      {"", [](In) { return 1U; }},
      {"register inputs of", [](In in) { return static_cast<unsigned>(in.reads.size()); }},
      {"integer inputs of", inputs_in<RegisterFile::Integer>},
      {"vector inputs of", inputs_in<RegisterFile::Vector>},
      {"integer results of", outputs_in<RegisterFile::Integer>},
      {"vector results of", outputs_in<RegisterFile::Vector>},
      {"integer results not from memory of", computed_integers},
      {"16-byte beats of", beat_count},
      {"16-byte beats past the first of", [](In in) { return excess_over(beat_count(in), 1); }},
      {"registers moved by", transfer_count},
      {"registers past the first of", [](In in) { return excess_over(transfer_count(in), 1); }},
      {"registers that share a beat in",
       [](In in) { return excess_over(transfer_count(in), beat_count(in)); }},
      {"pieces of", piece_count},
      {"pieces past the first of", [](In in) { return excess_over(piece_count(in), 1); }},
      {"vector steps of", step_count},
      {"vector steps past the first of", [](In in) { return excess_over(step_count(in), 1); }},
      {"inputs to the vector steps of", step_inputs},
  };
  return quantities;
}

}  // namespace m1pmu
