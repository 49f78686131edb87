#include "model/llvm/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "model/cracking.h"

namespace m1pmu {
namespace {

using OperandChecks = std::vector<OperandCheck>;

bool all_hold(const OperandChecks& checks, const LlvmOpcode& opcode,
              const LlvmInstruction& sample) {
  return std::ranges::all_of(checks,
                             [&](const OperandCheck& each) { return each.holds(opcode, sample); });
}

// Everything that can be checked and is true of a sample.
OperandChecks checks_of(const LlvmOpcode& opcode, const LlvmInstruction& sample) {
  using enum OperandCheck::Is;
  OperandChecks checks;
  for (std::size_t index = 0; index < opcode.fields.size(); ++index) {
    if (!opcode.fields[index]) {
      checks.push_back({Constant, index, sample.operands.at(index)});
      continue;
    }
    checks.push_back({Register31, index});
    for (std::size_t other = index + 1; other < opcode.fields.size(); ++other) {
      if (!opcode.fields[other]) continue;
      checks.push_back({SameRegister, index, static_cast<std::int64_t>(other)});
    }
  }
  std::erase_if(checks, [&](const OperandCheck& each) { return !each.holds(opcode, sample); });
  // Two zero registers also pass SameRegister, but being zero is the likelier reason for their
  // cost. This order makes telling_checks() try to drop SameRegister first.
  std::ranges::stable_sort(checks, {}, &OperandCheck::is);
  return checks;
}

struct TimedSample {
  const LlvmInstruction* instruction;
  OperandChecks checks;
  LlvmTiming timing;

  [[nodiscard]] std::size_t specialness() const { return checks.size(); }
};

// A minimal set of checks that tells a sample from those with another cost. Samples that pass more
// checks are ignored, because they get cases of their own, which are tested first.
OperandChecks telling_checks(const LlvmOpcode& opcode, const std::vector<TimedSample>& samples,
                             const TimedSample& sample) {
  const auto tell = [&](const OperandChecks& checks) {
    return std::ranges::none_of(samples, [&](const TimedSample& other) {
      return other.specialness() <= sample.specialness() &&
             all_hold(checks, opcode, *other.instruction) && other.timing != sample.timing;
    });
  };
  OperandChecks needed = sample.checks;
  for (const OperandCheck& check : sample.checks) {
    OperandChecks fewer = needed;
    std::erase(fewer, check);
    if (tell(fewer)) needed = std::move(fewer);
  }
  return needed;
}

struct FusionFeature {
  std::string_view name;
  std::uint32_t first;
  std::uint32_t second;
};

constexpr auto kFusionFeatures = std::to_array<FusionFeature>({
    {"FeatureArithmeticBccFusion", 0xeb020020, 0x54000021},  // subs x0, x1, x2; b.ne
    {"FeatureArithmeticCbzFusion", 0x8b020020, 0xb4000020},  // add x0, x1, x2; cbz x0
    {"FeatureFuseAES", 0x4e284820, 0x4e286800},              // aese v0, v1; aesmc v0, v0
    {"FeatureFuseCryptoEOR", 0x0ee2e020, 0x6e231c00},        // pmull v0, v1, v2; eor v0, v0, v3
    {"FeatureFuseAdrpAdd", 0x90000000, 0x91002000},          // adrp x0; add x0, x0, #8
    {"FeatureFuseLiterals", 0xd2800020, 0xf2a00020},         // mov x0, #1; movk x0, #1, lsl #16
    {"FeatureFuseCCSelect", 0xeb02003f, 0x9a821020},         // cmp x1, x2; csel x0, x1, x2, ne
    {"FeatureFuseAddress", 0x90000000, 0xf9400000},          // adrp x0; ldr x0, [x0]
    {"FeatureFuseArithmeticLogic", 0x8b020020, 0x8a030000},  // add x0, x1, x2; and x0, x0, x3
    {"FeatureFuseAddSub2RegAndConstOne", 0x8b020020, 0x91000400},  // add x0, x1, x2; add x0, x0, #1
});

std::vector<std::string> llvm_features(const CostTable& costs) {
  std::vector<std::string> features;
  for (const FusionFeature& feature : kFusionFeatures) {
    if (issue_as_one(crack(costs, decode(feature.first)), crack(costs, decode(feature.second)))) {
      features.emplace_back(feature.name);
    }
  }
  const auto eliminates = [&](std::uint32_t word) {
    return crack(costs, decode(word)).uops.empty();
  };
  if (eliminates(0xaa0103e0)) features.emplace_back("FeatureZCRegMove");  // mov x0, x1
  if (eliminates(0xd2800000)) features.emplace_back("FeatureZCZeroing");  // mov x0, #0
  return features;
}

}  // namespace

bool OperandCheck::holds(const LlvmOpcode& opcode, const LlvmInstruction& instruction) const {
  const std::int64_t seen = instruction.operands.at(operand);
  if (is == Is::Constant) return seen == value;
  if (is == Is::SameRegister) return seen == instruction.operands.at(value);
  return register_number(instruction.word, opcode.fields.at(operand).value()) == 31;
}

const LlvmTiming& LlvmCosts::of(const LlvmOpcode& opcode,
                                const LlvmInstruction& instruction) const {
  for (const LlvmVariant& variant : variants) {
    for (const OperandChecks& checks : variant.cases) {
      if (all_hold(checks, opcode, instruction)) return variant.timing;
    }
  }
  return usual;
}

LlvmCosts llvm_costs(const CoreConfig& config, const LlvmOpcode& opcode) {
  std::vector<TimedSample> samples;
  samples.reserve(opcode.samples.size());
  for (const LlvmInstruction& each : opcode.samples) {
    samples.push_back({&each, checks_of(opcode, each), llvm_timing(config, opcode, each.word)});
  }
  LlvmCosts costs{samples.front().timing};
  std::ranges::stable_sort(samples, {}, &TimedSample::specialness);
  std::vector<LlvmVariant>& variants = costs.variants;
  for (const TimedSample& sample : samples) {
    if (costs.of(opcode, *sample.instruction) == sample.timing) continue;
    if (variants.empty() || variants.front().timing != sample.timing) {
      variants.insert(variants.begin(), {{}, sample.timing});
    }
    variants.front().cases.push_back(telling_checks(opcode, samples, sample));
  }
  return costs;
}

const LlvmCosts& LlvmSchedule::costs_of(std::string_view opcode) const {
  for (const LlvmClass& each : classes) {
    if (std::ranges::find(each.opcodes, opcode) != each.opcodes.end()) return each.costs;
  }
  throw Error(ErrorKind::Command,
              fmt::format("llvm-mc {} has no opcode {}; set M1PMU_LLVM_MC to that of LLVM 19",
                          version, opcode));
}

LlvmSchedule llvm_schedule(const CoreConfig& config, const LlvmOpcodes& opcodes) {
  LlvmSchedule schedule{opcodes.version, config, {}, llvm_features(config.costs)};
  for (const auto& [name, opcode] : opcodes.by_name) {
    LlvmCosts costs = llvm_costs(config, opcode);
    auto same = std::ranges::find(schedule.classes, costs, &LlvmClass::costs);
    if (same == schedule.classes.end()) same = schedule.classes.insert(same, {std::move(costs)});
    same->opcodes.push_back(name);
  }
  return schedule;
}

}  // namespace m1pmu
