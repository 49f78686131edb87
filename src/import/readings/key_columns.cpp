#include "import/readings/key_columns.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "base/text.h"

namespace m1pmu {
namespace {

// The words that mark a title as being of each kind.
constexpr std::string_view kRunWords =
    "run rep repeat repetition replicate trial try attempt iter iteration sample round pass take "
    "index idx row id no nr # unnamed";
constexpr std::string_view kRemarkWords =
    "date timestamp datetime when started start end pid tid note notes comment comments remark "
    "remarks";
constexpr std::string_view kResultWords =
    "time ns us ms s sec secs msec seconds elapsed duration wall clock ipc cpi mpki ghz mhz freq "
    "min max avg mean median stddev faults switches migrations misses";
constexpr std::string_view kParameterWords =
    "size length len bytes elements items count threads jobs stride depth width unroll iterations "
    "iters level ways align alignment offset batch block version pattern bit";
constexpr std::string_view kAmountWords =
    "size length len bytes elements items count depth entries pages lines branches instructions "
    "nops";

// Between runs of the same work, instructions and other values differ by less than these factors.
constexpr double kUnlikeInstructionsFactor = 1.1;
constexpr double kUnlikeValuesFactor = 1.5;

bool title_has_word(std::string_view title, std::string_view list) {
  std::string spaced(title);
  const auto is_sign = [](unsigned char c) { return c != '#' && c < 0x80 && (c < 'a' || c > 'z'); };
  std::replace_if(spaced.begin(), spaced.end(), is_sign, ' ');
  const std::vector<std::string_view> words = split_words(spaced);
  const std::vector<std::string_view> known = split_words(list);
  return std::find_first_of(words.begin(), words.end(), known.begin(), known.end()) != words.end();
}

struct ValueRange {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;

  void add(std::optional<double> value) {
    least = std::min(least, value.value_or(least));
    most = std::max(most, value.value_or(most));
  }
  bool spans(double factor) const { return most > factor * least; }
};

// What a column holds in one group of rows.
struct GroupCells {
  std::map<std::string_view, std::size_t> times;  // how often each text occurs
  bool has_text = false;
  ValueRange numbers;
  ValueRange instructions;
  ValueRange first_count;

  bool counts_up() const {
    return numbers.least >= 0 && numbers.least <= 1 &&
           numbers.most - numbers.least + 1 == static_cast<double>(times.size());
  }
  bool repeats_evenly() const {
    const std::size_t first = times.begin()->second;
    return first > 1 && std::ranges::all_of(times, [&](auto& one) { return one.second == first; });
  }
  bool work_differs() const {
    return instructions.spans(kUnlikeInstructionsFactor) || first_count.spans(kUnlikeValuesFactor);
  }
};

// The groups within which the column differs.
std::vector<GroupCells> varied_groups(const OtherColumn& column,
                                      const std::vector<CountedRow>& rows) {
  std::map<std::size_t, GroupCells> groups;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    GroupCells& group = groups[rows[row].group];
    ++group.times[column.cells[row]];
    group.has_text = group.has_text || (!column.numbers[row] && !column.cells[row].empty());
    group.numbers.add(column.numbers[row]);
    group.instructions.add(rows[row].instructions);
    group.first_count.add(rows[row].first_count);
  }
  std::vector<GroupCells> varied;
  for (auto& [number, group] : groups) {
    if (group.times.size() > 1) varied.push_back(std::move(group));
  }
  return varied;
}

}  // namespace

void split_groups(const OtherColumn& key, std::vector<CountedRow>& rows) {
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> groups;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::size_t& group = rows[row].group;
    group = groups.try_emplace({group, key.cells[row]}, groups.size()).first->second;
  }
}

bool names_parameter(std::string_view title) { return title_has_word(title, kParameterWords); }

bool names_amount(std::string_view title) { return title_has_word(title, kAmountWords); }

bool names_result(std::string_view title) {
  return title_has_word(title, kResultWords) && !names_parameter(title);
}

bool numbers_runs(std::string_view title) {
  return title.empty() || (title_has_word(title, kRunWords) && !names_parameter(title));
}

KeyColumns find_key_columns(const std::vector<OtherColumn>& columns, std::vector<CountedRow> rows) {
  // The signs that a column is a key, surest first. Once the groups are split by one key, the
  // differences that other columns seemed to explain may be gone.
  using Sign = bool (*)(const OtherColumn&, const GroupCells&);
  const std::initializer_list<Sign> signs = {
      [](const OtherColumn& column, const GroupCells& cells) {
        return column.is_key || column.stands_first || cells.has_text ||
               names_parameter(column.title);
      },
      [](const OtherColumn& column, const GroupCells& cells) {
        const bool stepped = column.before_counts && cells.numbers.spans(kUnlikeValuesFactor);
        return !cells.counts_up() && (stepped || cells.repeats_evenly());
      },
      [](const OtherColumn&, const GroupCells& cells) {
        return !cells.counts_up() && cells.work_differs();
      },
      // A column that counts 1, 2, 3 may number the runs, and a first run is often slow. So if
      // there is a count of instructions, only a change in that makes it a key.
      [](const OtherColumn&, const GroupCells& cells) {
        return cells.instructions.most > 0 ? cells.instructions.spans(kUnlikeInstructionsFactor)
                                           : cells.work_differs();
      }};

  std::set<std::size_t> open;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const OtherColumn& column = columns[at];
    const bool is_result = names_result(column.title);
    // A title such as "id" or "sample" may stand over names and not run numbers, so every cell must
    // have a digit too.
    const bool is_run = numbers_runs(column.title) &&
                        std::ranges::all_of(column.cells, [](const std::string& cell) {
                          return cell.empty() || cell.find_first_of("0123456789") != cell.npos;
                        });
    if (column.is_key || !(is_run || is_result || title_has_word(column.title, kRemarkWords))) {
      open.insert(at);
    }
  }
  KeyColumns found;
  for (const Sign sign : signs) {
    std::erase_if(open, [&](std::size_t at) {
      const std::vector<GroupCells> varied = varied_groups(columns[at], rows);
      const auto shows = [&](const GroupCells& cells) { return sign(columns[at], cells); };
      if (std::ranges::none_of(varied, shows)) return varied.empty();
      found.keys.push_back(at);
      split_groups(columns[at], rows);
      return true;
    });
  }
  std::sort(found.keys.begin(), found.keys.end());
  for (const std::size_t at : open) {
    if (!varied_groups(columns[at], rows).empty()) found.varied.push_back(at);
  }
  return found;
}

}  // namespace m1pmu
