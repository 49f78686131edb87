#include "import/spreadsheet.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace m1pmu {
namespace {

// "LINE:name=note" of each row.
std::vector<std::string> spreadsheet_notes(std::string_view text) {
  Spreadsheet sheet(text, "table");
  EXPECT_TRUE(sheet.find_titles("name"));
  std::vector<std::string> rows;
  while (sheet.next_row()) {
    rows.push_back(std::to_string(sheet.line()) + ":" + std::string(sheet.cell("name")) + "=" +
                   std::string(sheet.cell("note")));
  }
  return rows;
}

TEST(Spreadsheet, KeepsSeparatorsAndLineBreaksInsideQuotes) {
  EXPECT_THAT(spreadsheet_notes("name\tnote\na\t\"x\ty\"\nb\t\"1\n\"\"2\"\"\"\n\tz"),
              testing::ElementsAre("2:a=x\ty", "3:b=1\n\"2\"", "5:=z"));
}

TEST(Spreadsheet, SkipsHeadingsEmptyRowsAndRepeatedTitles) {
  EXPECT_THAT(
      spreadsheet_notes("Counts by name\nsep=;\n;Note; NAME\n;1,5;a\n;;\n;note;name\n;2;b\n"),
      testing::ElementsAre("4:a=1,5", "7:b=2"));
}

TEST(Spreadsheet, TakesAStrayQuoteInATsvAsTextAndLosesNoRow) {
  EXPECT_THAT(spreadsheet_notes("name\tnote\na\t\"so\" called\nb\t\"open\nc\tlast\n"),
              testing::ElementsAre("2:a=\"so\" called", "3:b=\"open", "4:c=last"));
}

TEST(Spreadsheet, NamesTheLineOfACsvRowThatCannotBeTrusted) {
  for (const char* text : {"name,note\na,1\nb,\"open\nc,2\n", "name,note\na,1\nb,2,5\n"}) {
    EXPECT_EQ(failure_of([&] { spreadsheet_notes(text); }).line, 3) << text;
  }
}

}  // namespace
}  // namespace m1pmu
