#include "render/format/table.h"

#include <gmock/gmock.h>

#include <cmath>

#include "render/format/json.h"

namespace m1pmu {
namespace {

TEST(Table, ColumnsLineUpAndEscapesAreInert) {
  Table table({{"name"}, {"rate", Align::Right}});
  table.add({"\xc3\xa9\x1b", "1"});
  EXPECT_EQ(table.text(1), " name   rate\n \xc3\xa9\\x1b     1\n");
}

TEST(Table, ACsvCellIsNeverAFormula) {
  Table table({{"a"}, {"b"}, {"c"}, {"d"}});
  table.add({"=cmd()", "-1.5", "x,\"y\"", " @sum"});
  EXPECT_EQ(table.csv(), "a,b,c,d\n'=cmd(),-1.5,\"x,\"\"y\"\"\",' @sum\n");
}

TEST(Numbers, ExportsHoldNoNanAndNoNegativeZero) {
  EXPECT_TRUE(json_number(std::nan("")).is_null());
  EXPECT_EQ(csv_number(INFINITY), "");
  EXPECT_EQ(json_number(-0.0).dump(), "0.0");
  EXPECT_EQ(json_number(1.0 / 3).dump(), "0.333333");
  EXPECT_EQ(json_number(1.234567e-8), 1.23457e-8);
  EXPECT_EQ(format_rate(-0.00001), "0.00");
  EXPECT_EQ(format_rate(0.0025), "0.0025");
  EXPECT_EQ(format_rate(0.0001), "0.0001");
}

TEST(SourceLine, SaysPlainlyWhenCountsAreSimulated) {
  EXPECT_THAT(describe_source({"sim", "m1", "firestorm"}), testing::StartsWith("SIMULATED"));
  EXPECT_EQ(describe_source({"native", "m1", "firestorm"}), "m1 firestorm (backend native)");
}

}  // namespace
}  // namespace m1pmu
