#include "render/format/table.h"

#include <gmock/gmock.h>

#include <cmath>

#include "render/format/csv.h"
#include "render/format/json.h"

namespace m1pmu {
namespace {

TEST(Table, ColumnsLineUpAndEscapesAreInert) {
  Table table({{"name"}, {"rate", Align::Right}});
  table.add({"\xc3\xa9\x1b", "1"});
  EXPECT_EQ(table.text(1), " name   rate\n \xc3\xa9\\x1b     1\n");
}

TEST(Csv, ACellIsNeverAFormula) {
  const Row row = {{"a", "=cmd()"}, {"b", -1.5}, {"c", "x,\"y\""}, {"d", " @sum"}};
  EXPECT_EQ(csv_text({{"rows", Cell::lines({row})}}, "a,b,c,d"),
            "a,b,c,d\n'=cmd(),-1.5,\"x,\"\"y\"\"\",' @sum\n");
}

TEST(Rows, EachTypeOfCellIsWrittenInEachFormat) {
  const Row row = {{"none", std::optional<double>()},
                   {"infinite", HUGE_VAL},
                   {"number", 1.0 / 3},
                   {"count", 7U},
                   {"flag", false},
                   {"list", std::vector{5, 6}},
                   {"exact", Cell::Numeral{"18446744073709551615"}},
                   {"spelt", Cell(true).spelt("yes"), "column"}};
  EXPECT_EQ(json_of(row).dump(),
            R"({"none":null,"infinite":null,"number":0.333333,"count":7,"flag":false,)"
            R"("list":[5,6],"exact":18446744073709551615,"spelt":true})");
  const std::string header = "none,infinite,number,count,flag,list,exact,column";
  EXPECT_EQ(csv_text({{"rows", Cell::lines({row})}}, header),
            header + "\n,,0.333333,7,false,5 6,18446744073709551615,yes\n");
  EXPECT_EQ(
      Table({{.title = "none", .if_empty = "-"}, {"n", Align::Right, "number"}}, {row}).text(),
      "none     n\n-     0.33\n");
}

TEST(Rows, ALineOfCsvHasTheColumnsOfTheRowsAroundIt) {
  const std::vector<Row> points = {Row{{"at", 1}}, Row{{"at", 2}, {"name", "inner"}}};
  const std::vector<Row> results = {Row{{"name", "a"}, {"points", Cell::lines(points)}},
                                    Row{{"name", "no lines"}, {"points", Cell::lines({})}},
                                    Row{{"name", "own"}, {"points", Cell::lines({})}} + own_line(),
                                    Row{{"name", "plain"}}};
  const Row chip = table_only({{"chip", "m1"}});
  EXPECT_EQ(csv_text(chip + Row{{"results", Cell::lines(results)}}, "chip,name,at"),
            "chip,name,at\nm1,a,1\nm1,inner,2\nm1,own,\nm1,plain,\n");
  EXPECT_EQ(csv_text(chip, "chip"), "chip\n");
  EXPECT_EQ(json_of(chip).dump(), "{}");
}

TEST(Numbers, ExportsHoldNoNanAndNoNegativeZero) {
  EXPECT_TRUE(json_number(std::nan("")).is_null());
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
