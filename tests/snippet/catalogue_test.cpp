#include "snippet/generate/catalogue.h"

#include <gmock/gmock.h>

#include <set>

#include "snippet/image/assembler.h"

namespace m1pmu {
namespace {

TEST(CatalogueOfForms, CoversTheInstructionSet) {
  std::set<std::string> mnemonics;
  for (const std::string& form : catalogue_forms())
    mnemonics.insert(form.substr(0, form.find(' ')));
  EXPECT_GE(catalogue_forms().size(), 2500U);
  EXPECT_GE(mnemonics.size(), 450U);
  EXPECT_THAT(
      catalogue_forms(),
      testing::IsSupersetOf({"madd x0, x1, x2, x3", "ldrb w0, [x6, #16]!", "mrs x0, tpidr_el0",
                             "saddl2 v0.4s, v1.8h, v2.8h", "fmla d0, d1, v2.d[1]"}));
}

TEST(CatalogueOfForms, EveryFormIsOneInstruction) {
  const std::vector<std::optional<Words>> assembled = assemble_each(catalogue_forms());
  for (std::size_t index = 0; index < assembled.size(); ++index) {
    EXPECT_EQ(assembled[index].value_or(Words{}).size(), 1U) << catalogue_forms()[index];
  }
}

}  // namespace
}  // namespace m1pmu
