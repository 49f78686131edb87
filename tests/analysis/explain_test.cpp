#include "analysis/rules/explain.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <functional>

#include "base/random.h"
#include "made_up_readings.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// What the tests know of an instruction, written down without the decoder.
struct KnownInstruction {
  const char* text;
  std::uint32_t word;
  int loads = 0;
  int stores = 0;
  int write_backs = 0;
  int shifts = 0;
  int floats = 0;

  std::string mnemonic() const { return std::string(text).substr(0, std::string(text).find(' ')); }
};

constexpr std::array<KnownInstruction, 30> kKnownInstructions = {{
    {"add x0, x1, x2", 0x8b020020},
    {"add x0, x1, x2, lsl #3", 0x8b020c20, 0, 0, 0, 1},
    {"sub x0, x1, x2", 0xcb020020},
    {"sub x0, x1, x2, lsl #3", 0xcb020c20, 0, 0, 0, 1},
    {"eor x0, x1, x2", 0xca020020},
    {"eor x0, x1, x2, lsl #3", 0xca020c20, 0, 0, 0, 1},
    {"and x0, x1, x2", 0x8a020020},
    {"and x0, x1, x2, lsl #3", 0x8a020c20, 0, 0, 0, 1},
    {"mul x0, x1, x2", 0x9b027c20},
    {"nop", 0xd503201f},
    {"ldr x0, [x1]", 0xf9400020, 1},
    {"ldr x0, [x1], #8", 0xf8408420, 1, 0, 1},
    {"ldr d0, [x1]", 0xfd400020, 1},
    {"ldrb w0, [x1]", 0x39400020, 1},
    {"ldrb w0, [x1], #8", 0x38408420, 1, 0, 1},
    {"ldrh w0, [x1]", 0x79400020, 1},
    {"ldrh w0, [x1], #8", 0x78408420, 1, 0, 1},
    {"ldur q0, [x1]", 0x3cc00020, 1},
    {"str x0, [x1]", 0xf9000020, 0, 1},
    {"str x0, [x1], #8", 0xf8008420, 0, 1, 1},
    {"strb w0, [x1]", 0x39000020, 0, 1},
    {"strb w0, [x1], #8", 0x38008420, 0, 1, 1},
    {"strh w0, [x1]", 0x79000020, 0, 1},
    {"stur x0, [x1]", 0xf8000020, 0, 1},
    {"fadd d0, d1, d2", 0x1e622820, 0, 0, 0, 0, 1},
    {"fsub d0, d1, d2", 0x1e623820, 0, 0, 0, 0, 1},
    {"fmul d0, d1, d2", 0x1e620820, 0, 0, 0, 0, 1},
    {"fdiv d0, d1, d2", 0x1e621820, 0, 0, 0, 0, 1},
    {"fneg d0, d1", 0x1e614020, 0, 0, 0, 0, 1},
    {"fsqrt d0, d1", 0x1e61c020, 0, 0, 0, 0, 1},
}};

using PlantedRates = std::function<MadeUpRates(const KnownInstruction&)>;

Measurement planted_body(const std::string& name, const std::vector<KnownInstruction>& body,
                         const PlantedRates& plant) {
  MadeUpRates rates;
  for (const KnownInstruction& one : body) {
    for (const auto& [id, rate] : plant(one)) rates[id] += rate;
  }
  Measurement measurement = made_up_measurement(name, rates);
  for (const KnownInstruction& one : body) {
    measurement.code.push_back(one.word);
    measurement.text += fmt::format("1:  {}  // a comment; nop\n", one.text);
  }
  return measurement;
}

// A page for each instruction, `copies` times over.
Recording planted_pages(const PlantedRates& plant, int copies = 1) {
  Recording recording;
  for (int copy = 0; copy < copies; ++copy) {
    for (const KnownInstruction& one : kKnownInstructions) {
      const std::string name = fmt::format("page{}", recording.entries.size());
      recording.entries.push_back(
          {.name = name, .measurements = {planted_body(name, {one}, plant)}});
    }
  }
  return recording;
}

Explanation explanation_of(const Recording& recording, std::uint16_t id) {
  return explain(recording).of({id});
}

TEST(Explain, FindsAPlantedSumOfFeatures) {
  const Explanations found = explain(planted_pages([](const KnownInstruction& one) {
    return MadeUpRates{
        {0x10, one.loads}, {0x11, 2 * one.floats + one.shifts}, {0x12, one.write_backs}};
  }));
  EXPECT_EQ(found.measurements, kKnownInstructions.size());
  EXPECT_EQ(found.mnemonics, 20U);
  EXPECT_EQ(found.of({0x10}).rule, "loads");
  EXPECT_THAT(found.of({0x11}).rule, testing::StartsWith("2 * SIMD and FP instructions + "));
  EXPECT_THAT(found.of({0x11}).rule, HasSubstr("with a shifted"));
  for (const Explanation& one : found.events) {
    EXPECT_EQ(one.kind, RuleKind::Features) << to_string(one.event);
    EXPECT_EQ(one.accuracy, 1.0) << to_string(one.event);
  }
  const Explanation loads = found.of({0x10});
  EXPECT_EQ(loads.support, 8U);
  EXPECT_EQ(loads.mnemonics, 4U);
  ASSERT_EQ(loads.examples.size(), 4U);
  EXPECT_EQ(loads.examples.front().code, "ldr x0, [x1]");
  EXPECT_EQ(loads.examples.front().predicted, 1.0);
}

TEST(Explain, LearnsFromPairsWithLongBodies) {
  const PlantedRates plant = [](const KnownInstruction& one) {
    return MadeUpRates{{0x10, one.loads + 3 * one.stores}};
  };
  Random random(1);
  const auto any = [&] { return kKnownInstructions.at(random.below(kKnownInstructions.size())); };
  Recording recording;
  for (int pair = 0; pair < 40; ++pair) {
    const std::string name = fmt::format("pair{}", pair);
    const KnownInstruction shared = any();
    recording.entries.push_back(
        {.kind = PairEntry{},
         .name = name,
         .measurements = {planted_body(name + "/real", {shared, any(), any(), any()}, plant),
                          planted_body(name + "/fake", {shared, any()}, plant)}});
  }
  const Explanations found = explain(recording);
  EXPECT_EQ(found.measurements, 80U);
  EXPECT_THAT(found.of({0x10}).rule,
              testing::AnyOf("loads + 3 * stores", "memory accesses + 2 * stores"));
  EXPECT_EQ(found.of({0x10}).accuracy, 1.0);
}

TEST(Explain, TakesNoFeaturesFromCodeThatCallsOut) {
  Recording recording = planted_pages([](auto& one) { return MadeUpRates{{0x10, one.loads}}; });
  for (int caller = 0; caller < 8; ++caller) {
    Measurement call = made_up_measurement("call", {{0x10, 5}});
    call.code = {0x94000400};  // bl to a callee of five loads and a ret
    call.counts.instructions = {7000};
    recording.entries.push_back(
        {.kind = ReadingEntry{fmt::format("f{}", caller)}, .measurements = {call}});
  }
  const Explanation loads = explanation_of(recording, 0x10);
  EXPECT_EQ(loads.rule, "loads");
  EXPECT_EQ(loads.support, 8U);
}

TEST(Explain, GetsNoHeldOutCreditForWhatOneMnemonicShows) {
  // The rule is exact, but no other mnemonic says what fdiv does.
  const PlantedRates plant = [](const KnownInstruction& one) {
    return MadeUpRates{{0x10, one.mnemonic() == "fdiv" ? 7 : 1}};
  };
  const Explanations found = explain(planted_pages(plant, 3));
  EXPECT_EQ(found.of({0x10}).rule, "instructions + 6 * float-divide instructions");
  EXPECT_EQ(found.of({0x10}).accuracy, 1.0);
  EXPECT_EQ(found.of({0x10}).held_out_accuracy, 87.0 / 90);
  EXPECT_EQ(found.distinct_rules(), 1U);
  EXPECT_EQ(found.distinct_rules(kNearlyExact), 0U);
}

TEST(Explain, ReportsNoRuleThatOnlyFitsTheMnemonicsThatItSaw) {
  const PlantedRates plant = [](const KnownInstruction& one) {
    return MadeUpRates{{0x10, one.mnemonic() == "mul" || one.mnemonic() == "fdiv" ? 1 : 0}};
  };
  const Explanation found = explanation_of(planted_pages(plant, 3), 0x10);
  EXPECT_EQ(found.kind, RuleKind::None);
  EXPECT_THAT(found.best_try, HasSubstr("float-divide"));
  EXPECT_EQ(found.accuracy, std::nullopt);
  EXPECT_EQ(found.held_out_accuracy, 0.0);
}

TEST(Explain, ListsTheClassesThatARuleGetsWrong) {
  // No coefficient is as large as 40, and one of the adds is disturbed.
  int adds = 0;
  const PlantedRates plant = [&](const KnownInstruction& one) {
    if (one.mnemonic() == "add" && ++adds == 1) return MadeUpRates{{0x10, 1.5}};
    return MadeUpRates{{0x10, one.mnemonic() == "fdiv" ? 40 : 1}};
  };
  const Explanation found = explanation_of(planted_pages(plant, 3), 0x10);
  EXPECT_EQ(found.rule, "instructions");
  EXPECT_EQ(found.accuracy, 86.0 / 90);
  EXPECT_EQ(found.wrong, 4U);
  using testing::FieldsAre;
  EXPECT_THAT(found.exceptions,
              ElementsAre(FieldsAre("float-divide instructions", ElementsAre("fdiv"), 3U),
                          FieldsAre("other code", ElementsAre("add"), 1U)));
  EXPECT_THAT(found.counter_examples,
              ElementsAre(FieldsAre(testing::_, "fdiv d0, d1, d2", 40, 1.0),
                          FieldsAre(testing::_, "add x0, x1, x2", 1.5, 1.0)));
}

TEST(Explain, StopsAtFourTermsAndScoresThose) {
  const PlantedRates plant = [](const KnownInstruction& one) {
    const int multiplies = one.mnemonic() == "mul" ? 1 : 0;
    return MadeUpRates{
        {0x10, one.loads + 7 * one.stores + 3 * one.floats + 5 * one.shifts + 8 * multiplies}};
  };
  const Explanation found = explanation_of(planted_pages(plant, 3), 0x10);
  EXPECT_EQ(std::ranges::count(found.rule, '+'), 3) << found.rule << found.best_try;
  EXPECT_EQ(found.accuracy, 72.0 / 75);
  ASSERT_EQ(found.exceptions.size(), 1U);
  EXPECT_EQ(found.exceptions.front().name, "multiply instructions");
}

TEST(Explain, CountsTwinsOnce) {
  const Explanations found = explain(planted_pages([](const KnownInstruction& one) {
    return MadeUpRates{{0x10, one.loads}, {0x11, one.stores}, {0x12, one.loads}};
  }));
  EXPECT_EQ(found.of({0x12}).rule, "loads");
  EXPECT_EQ(found.distinct_rules(kNearlyExact), 2U);
}

TEST(Explain, ExplainsAWholeByItsPartsAndNeverBack) {
  Random random(2);
  const Explanations found = explain(planted_pages([&](const KnownInstruction&) {
    const double first = 10 * random.fraction();
    const double second = 10 * random.fraction();
    return MadeUpRates{{0x10, first}, {0x11, first + second}, {0x12, second}};
  }));
  EXPECT_EQ(found.of({0x11}).kind, RuleKind::Relation);
  EXPECT_EQ(found.of({0x11}).rule, "0x10 + 0x12");
  EXPECT_THAT(found.of({0x11}).uses, ElementsAre(EventId{0x10}, EventId{0x12}));
  EXPECT_EQ(found.of({0x10}).kind, RuleKind::None);
  EXPECT_EQ(found.of({0x12}).kind, RuleKind::None);
}

TEST(Explain, CallsAnIdThatCountsEveryCycleATwinOfCycles) {
  Random random(2);
  Recording recording = planted_pages([&](const KnownInstruction&) {
    const double busy = 10 * random.fraction();
    const double idle = 10 * random.fraction();
    return MadeUpRates{{0x10, busy}, {0x11, busy + idle}, {0x12, idle}};
  });
  for (Entry& entry : recording.entries) {
    Counts& counts = entry.measurements.front().counts;
    counts.cycles = std::ranges::find(counts.series, EventId{0x11}, &Series::event)->samples;
  }
  const Explanations found = explain(recording);
  EXPECT_TRUE(found.of({0x11}).twin_of_cycles);
  EXPECT_EQ(found.of({0x11}).rule, "0x10 + 0x12");
  EXPECT_FALSE(found.of({0x10}).twin_of_cycles);
  EXPECT_FALSE(found.of({0x12}).twin_of_cycles);
}

TEST(Explain, FindsThePartsOfAWholeAmongItsLookAlikes) {
  Random random(6);
  const Recording recording = planted_pages(
      [&](const KnownInstruction&) {
        const double first = 5 + 2 * random.fraction();
        const double second = 5 + 2 * random.fraction();
        MadeUpRates rates{{0x10, first}, {0x11, second}, {0x12, first + second}};
        for (std::uint16_t id = 0x20; id < 0x30; ++id) {
          rates[id] = (first + second) / 8 * (0.95 + 0.1 * random.fraction());
        }
        return rates;
      },
      2);
  EXPECT_EQ(explanation_of(recording, 0x12).rule, "0x10 + 0x11");
}

TEST(Explain, CompletesANearlyExactRuleOfFeaturesWithAnEvent) {
  // One load in fifty is replayed, which 0x11 counts.
  int loads = 0;
  const Recording recording = planted_pages(
      [&](const KnownInstruction& one) {
        loads += one.loads;
        const double replays = one.loads > 0 && loads % 50 == 0 ? loads / 150.0 + 0.1 : 0;
        return MadeUpRates{{0x10, one.loads + replays}, {0x11, replays}};
      },
      32);
  const Explanation found = explanation_of(recording, 0x10);
  EXPECT_EQ(found.rule, "0x11 + loads");
  EXPECT_EQ(found.accuracy, 1.0);
}

TEST(Explain, DoesNotCircleBackThroughATwin) {
  Random random(3);
  const Explanations found = explain(planted_pages([&](const KnownInstruction& one) {
    const double part = 1 + 10 * random.fraction();
    return MadeUpRates{{0x10, part}, {0x11, part + 2 * one.loads}, {0x12, part + 2 * one.loads}};
  }));
  EXPECT_EQ(found.of({0x11}).rule, "0x10 + 2 * loads");
  EXPECT_EQ(found.of({0x12}).rule, "0x10 + 2 * loads");
  EXPECT_EQ(found.of({0x10}).kind, RuleKind::None);
}

TEST(Explain, CallsEqualEventsTheSameAndExplainsNeitherByThat) {
  Random random(4);
  const Explanations found = explain(planted_pages([&](const KnownInstruction& one) {
    const double rate = one.mnemonic() == "mul" ? 50 : 10 * random.fraction();
    return MadeUpRates{{0x10, rate}, {0x11, rate}, {0x12, one.mnemonic() == "nop" ? 20 : rate}};
  }));
  const Explanation twin = found.of({0x10});
  EXPECT_THAT(twin.same_as, ElementsAre(EventId{0x11}));
  EXPECT_THAT(found.of({0x12}).same_as, IsEmpty());
  for (const Explanation& one : found.events) EXPECT_NE(one.rule, "0x11");
  EXPECT_NE(twin.accuracy, 1.0);
  EXPECT_EQ(twin.raised_by.front().code, "mul x0, x1, x2");
}

TEST(Explain, TellsWholeCountsApartThoughEachWasReadOnce) {
  Recording recording = planted_pages([](const KnownInstruction& one) {
    return MadeUpRates{{0x10, 1}, {0x11, 1 + one.write_backs}, {0x12, 1 + 0.4 * one.shifts}};
  });
  for (Entry& entry : recording.entries) {
    for (Series& series : entry.measurements.front().counts.series) series.samples.resize(1);
  }
  const Explanation found = explanation_of(recording, 0x10);
  EXPECT_THAT(found.same_as, IsEmpty());  // 1 against 1.4, read once, may or may not be scatter
}

TEST(Explain, DividesAnEventByAWidth) {
  Random random(5);
  const Recording recording = planted_pages(
      [&](const KnownInstruction&) {
        const double uops = 2 + 2 * random.fraction();
        const double stalls = 3 + 2 * random.fraction();
        return MadeUpRates{{0x10, uops}, {0x11, stalls}, {0x12, uops / 8 + stalls}};
      },
      2);
  EXPECT_EQ(explanation_of(recording, 0x12).rule, "0x10 / 8 + 0x11");
}

TEST(Explain, ExplainsNothingInRandomCounts) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Explanations found = explain(planted_pages(
        [&](const KnownInstruction&) {
          MadeUpRates rates;
          for (std::uint16_t id = 1; id <= 12; ++id) rates[id] = random.below(id + 1) == 0 ? 1 : 0;
          return rates;
        },
        2));
    for (const Explanation& one : found.events) EXPECT_EQ(one.kind, RuleKind::None) << one.rule;
  }
}

TEST(Explain, DropsARuleThatFurtherTestsRefute) {
  Recording recording = planted_pages([](auto& one) { return MadeUpRates{{0x10, one.loads}}; });
  for (Entry& entry : recording.entries) {
    entry.measurements.push_back(entry.measurements.front());
    entry.measurements.back().counts.series.clear();
  }
  const Explanation found = explanation_of(recording, 0x10);
  EXPECT_EQ(found.kind, RuleKind::None);
  EXPECT_EQ(found.best_try, "loads");
  EXPECT_EQ(found.further_accuracy, 0.0);
  EXPECT_EQ(found.further_support, 8U);
}

TEST(Explain, SaysWhatToMeasureWhenOneMnemonicIsAllTheEvidence) {
  const Explanations found = explain(planted_pages(
      [](const KnownInstruction& one) {
        return MadeUpRates{{0x10, one.mnemonic() == "mul" ? 1 : 0}, {0x11, 0.01}};
      },
      5));
  const Explanation rare = found.of({0x10});
  EXPECT_EQ(rare.kind, RuleKind::None);
  EXPECT_FALSE(rare.enough_evidence);
  EXPECT_EQ(rare.accuracy, std::nullopt);
  EXPECT_THAT(rare.advice, HasSubstr("measure more code like page8"));
  EXPECT_THAT(found.of({0x11}).advice, HasSubstr("never active"));
  EXPECT_THAT(found.of({0x77}).advice, HasSubstr("zero or not measured"));
}

TEST(Explain, DoesNotTakeAnUnmeasuredEventForZero) {
  Recording recording = planted_pages([](auto& one) { return MadeUpRates{{0x10, one.loads}}; });
  recording.entries.at(10).measurements.front().counts = {};  // a load
  const Explanation loads = explanation_of(recording, 0x10);
  EXPECT_EQ(loads.accuracy, 1.0);
  EXPECT_EQ(loads.support, 7U);
}

TEST(Explain, FindsNothingInAnEmptyOrFailedRecording) {
  EXPECT_THAT(explain({}).events, IsEmpty());
  Recording recording = planted_pages([](auto& one) { return MadeUpRates{{0x10, one.loads}}; });
  for (Entry& entry : recording.entries) entry.failure = Failure{};
  EXPECT_THAT(explain(recording).events, IsEmpty());
}

}  // namespace
}  // namespace m1pmu
