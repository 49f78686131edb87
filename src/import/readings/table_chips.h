#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/readings/readings.h"
#include "import/spreadsheet.h"

namespace m1pmu {

// Which chip each row of a table of counts is of. Ids differ between chips.
class TableChips {
 public:
  // `sheet` is at its titles, and `meanings` says what each column holds.
  TableChips(const Spreadsheet& sheet, const std::vector<std::string>& meanings,
             const ImportOptions& options);

  std::optional<std::size_t> column() const { return chip_; }
  // In the table's order, and never empty. Null stands for the rows that name no chip.
  const std::vector<const Chip*>& all() const { return all_; }
  // The row's chip, from the column of chips or else from the name of its core. Throws for a chip
  // that is not known.
  const Chip* of_row(const Spreadsheet& sheet) const;

 private:
  std::optional<std::size_t> chip_;
  std::optional<std::size_t> core_;
  std::vector<const Chip*> all_;
};

}  // namespace m1pmu
