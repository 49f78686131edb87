#include "model/file.h"

#include <gmock/gmock.h>

#include "chip/metrics.h"
#include "model/cracking.h"
#include "model/diff.h"
#include "model/provenance.h"
#include "support/cores.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint32_t kMulWord = 0x9b027c20;           // mul x0, x1, x2
constexpr std::uint32_t kVectorDivideWord = 0x6e62fc20;  // fdiv v0.2d, v1.2d, v2.2d
constexpr std::uint32_t kScalarDivideWord = 0x1e621820;  // fdiv d0, d1, d2

CoreModel changed_firestorm(const std::string& lines) {
  return parse_model("core name=mine base=firestorm\n" + lines, "mine.model");
}

std::vector<std::string> differences(const CoreModel& a, const CoreModel& b) {
  std::vector<std::string> lines;
  for (const FigureDifference& each : diff_models(a, b).differences) {
    lines.push_back(each.name + " " + each.a.value + " " + each.b.value);
  }
  return lines;
}

TEST(BuiltInCores, AreThereForEveryCoreOfEveryChipWithItsWidth) {
  for (const Chip& chip : known_chips()) {
    for (const std::string_view name : chip.cores) {
      if (name.empty()) continue;
      const CoreModel model = built_in_core(name);
      EXPECT_EQ(model.name, name);
      EXPECT_EQ(model.chip, chip.name);
      EXPECT_EQ(model.type, chip.type_of_core(name));
      EXPECT_FALSE(model.simulated());
      const auto width = static_cast<int>(config_of(model).width);
      EXPECT_EQ(map_width(chip, model.type).value_or(width), width) << name;
    }
  }
}

TEST(BuiltInCores, SayWhoMeasuredEachFigureAndM5TakesAllOver) {
  for (const std::string& name : built_in_core_names()) {
    const CoreModel model = built_in_core(name);
    for (const Figure& figure : model.figures) {
      EXPECT_TRUE(figure.origin.evidence == Evidence::Guessed || !figure.origin.by.empty())
          << name << ' ' << figure.name();
    }
    if (model.chip != "m5") continue;
    EXPECT_EQ(provenance_of(model).taken_over, model.figures.size()) << name;
  }
}

TEST(ModelFile, ComesBackWithEveryFigureAndOrigin) {
  for (const std::string& name : built_in_core_names()) {
    const CoreModel model = built_in_core(name);
    const CoreModel again = parse_model(model_text(model), "again.model");
    ASSERT_EQ(again.figures.size(), model.figures.size());
    for (const Figure& figure : model.figures) {
      const Figure* copy = again.find(figure.subject, figure.key);
      ASSERT_NE(copy, nullptr) << figure.name();
      EXPECT_EQ(copy->value, figure.value) << figure.name();
      EXPECT_EQ(copy->origin, figure.origin) << figure.name();
    }
  }
}

TEST(ModelFile, TakesOverWhatItDoesNotStateOrConfirm) {
  const CoreModel model = changed_firestorm(
      "crc latency=2\n"
      "[measured: a friend, #1 of [two]]\n"
      "mapper width=12\n"
      "same l1d multiply.latency float_divide\n");
  const Origin friends{Evidence::Measured, "a friend, #1 of [two]"};
  EXPECT_EQ(model.find("mapper", "width")->origin, friends);
  EXPECT_EQ(model.find("l1d", "ways")->origin, friends);
  EXPECT_EQ(model.find("multiply", "latency")->origin, friends);
  EXPECT_EQ(model.find("float_divide:double", "latency")->origin, friends);
  EXPECT_EQ(model.find("crc", "latency")->origin, Origin());
  EXPECT_EQ(model.find("multiply", "pipes")->origin.taken_from, "firestorm");
  EXPECT_EQ(model.find("multiply_add", "latency")->origin.taken_from, "firestorm");
}

TEST(ModelFile, MayBeTypedLoosely) {
  const CoreModel loose = changed_firestorm(
      "\tl1d  bytes = 0x40 KiB   # a comment\r\n\r\npipes multiply=i1, 2, 3\n"
      "float_divide:q:double latency= 9");
  const CoreModel tidy =
      changed_firestorm("l1d bytes=65536\npipes multiply=i1-3\nfloat_divide:double:q latency=9\n");
  EXPECT_EQ(model_text(loose), model_text(tidy));
}

TEST(ModelFile, RefusesAnUnknownKeyOrImpossibleValueWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> wrong = {
      {"maper width=8", "Did you mean mapper?"},
      {"mapper wide=8", "It has width"},
      {"mapper width=0", "a whole number from 1 to 32"},
      {"mapper width=-3", "a whole number"},
      {"mapper width=7.5", "a whole number"},
      {"mapper width=", "a whole number"},
      {"mapper width=8 width=9", "line 3 gives mapper.width too"},
      {"mapper 8", "KEY=VALUE"},
      {"width=8", "SUBJECT KEY=VALUE"},
      {"width = 8", "SUBJECT KEY=VALUE"},
      {"queues store=0", "from 5 to"},
      {"l2 line_bytes=96", "a power of two"},
      {"l2 bytes=99999999MiB", "a size from"},
      {"l2 bytes=1KiB", "less than one line for each of its ways"},
      {"dtlb ways=200", "fewer entries than ways"},
      {"stores streams=maybe", "yes or no"},
      {"fetch run_on=nan", "a fraction"},
      {"pipes alu=i0-3", "pipes of one unit"},
      {"pipes alu=v1-9", "pipes of one unit"},
      {"pipes load=i1", "accesses memory"},
      {"multiply pipes=nowhere", "one of the groups"},
      {"multiply pipes=none", "needs pipes"},
      {"multiply busy=0", "from 1 to"},
      {"multiply latency=999", "from 0 to"},
      {"multiply uops=0", "at least 1"},
      {"multiply then=load", "cannot be steps"},
      {"multiply fuses=mull", "classes of instruction"},
      {"multiply:huge latency=1", "unknown trait"},
      {"same l3", "no figure"},
      {"[heard: somewhere]", "where the figures below it come from"},
      {"core name=again", "one line such as"},
  };
  for (const auto& pair : wrong) {
    const Failure failure = failure_of([&] { changed_firestorm("# two\n" + pair.first); });
    EXPECT_EQ(failure.file, "mine.model");
    EXPECT_EQ(failure.line, 3) << pair.first;
    EXPECT_THAT(failure.message, HasSubstr(pair.second)) << pair.first;
  }
}

TEST(ModelFile, RefusesOneThatIsNotWhole) {
  const auto message = [](const std::string& text) {
    return failure_of([&] { parse_model(text, "a.model"); }).describe();
  };
  EXPECT_THAT(message(""), HasSubstr("holds no model"));
  EXPECT_THAT(message("core name=a base=zen4"), HasSubstr("a.model:1: there is no built-in core"));
  EXPECT_THAT(message("core name=a base=m4-p format=2"), HasSubstr("upgrade it"));
  EXPECT_THAT(message("core name=a chip=m9 type=performance"), HasSubstr("has no mapper.width"));
}

TEST(Costs, OfTheNarrowestSelectorDecideEachKey) {
  const CoreConfig core =
      core_named("firestorm", "float_divide busy=3\nfloat_divide:double:q latency=20");
  const auto cost = [&](std::uint32_t word) {
    const UopCost uop = crack(core.costs, decode(word)).uops.at(0).cost;
    return std::pair<int, int>(uop.latency, uop.busy);
  };
  EXPECT_EQ(cost(kVectorDivideWord), std::pair(20, 3));
  EXPECT_EQ(cost(kScalarDivideWord), std::pair(10, 3));
}

TEST(Costs, GiveAnInstructionTheUopsThatTheFileLists) {
  const Cracked mul =
      crack(core_named("firestorm", "multiply first=shift then=crc").costs, decode(kMulWord));
  ASSERT_EQ(mul.uops.size(), 3U);
  EXPECT_EQ(mul.retired_uops, 3);
  EXPECT_EQ(name_of(mul.uops[0].selector.uop_class), "shift");
  EXPECT_EQ(mul.uops[1].inputs[0], mul.uops[0].outputs[0]);
  EXPECT_EQ(mul.uops[2].inputs[0], mul.uops[1].outputs[0]);
  EXPECT_EQ(mul.uops[2].outputs[0], Register::x(0).id);
}

TEST(Provenance, NamesTheClassesThatAreAnotherCores) {
  const std::vector<std::uint32_t> code = {kMulWord, kScalarDivideWord};
  EXPECT_EQ(timings_taken_over(built_in_core("firestorm"), code), std::nullopt);
  const std::string sentence =
      timings_taken_over(changed_firestorm("same multiply pipes.multiply"), code).value();
  EXPECT_THAT(sentence, HasSubstr("float_divide"));
  EXPECT_THAT(sentence, testing::Not(HasSubstr("multiply")));
}

TEST(ModelDiff, ComparesWhatFiguresComeTo) {
  const CoreModel base = changed_firestorm("pipes a=i1-2 b=i3\ncrc pipes=a\nshift pipes=b");
  const auto changed = [&](const std::string& lines) {
    return differences(base, changed_firestorm(lines + "\ncrc pipes=a\nshift pipes=b"));
  };
  EXPECT_THAT(changed("pipes a=i1-2 b=i3\nmultiply:w latency=3 busy=1"), ElementsAre());
  EXPECT_THAT(changed("pipes a=i1-2 b=i3\nmultiply:w busy=2\nl1d bytes=64KiB"),
              ElementsAre("l1d.bytes 128KiB 64KiB", "multiply:w.busy 1 2"));
  EXPECT_THAT(changed("pipes a=i1-3 b=i3"), ElementsAre("crc.pipes i1-2 i1-3"));
  // Only the numbers of the SIMD pipes change here.
  EXPECT_THAT(differences(changed_firestorm("pipes simd_to_integer=v3-4 simd_complex=v4"),
                          changed_firestorm("pipes simd_to_integer=v1-2 simd_complex=v1")),
              ElementsAre());
}

}  // namespace
}  // namespace m1pmu
