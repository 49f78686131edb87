#include "import/readings/applecpu_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "import/readings/m1_readings.h"
#include "recording/test_title.h"

namespace m1pmu {
namespace {

constexpr IdSet::Range kEveryM1Id = {{0x01}, {0xff}};

std::string unescape_html(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kEntities = {
      {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&nbsp;", ' '}}};
  std::string plain;
  while (!text.empty()) {
    const auto* entity = std::find_if(kEntities.begin(), kEntities.end(), [&](const auto& known) {
      return text.starts_with(known.first);
    });
    plain += entity == kEntities.end() ? text[0] : entity->second;
    text.remove_prefix(entity == kEntities.end() ? 1 : entity->first.size());
  }
  return plain;
}

// Without the page's indenting.
std::string listing_of(std::string_view html) {
  std::string listing;
  for (const std::string_view line : split(html, '\n')) {
    if (trim(line).empty()) continue;
    if (!listing.empty()) listing += '\n';
    listing += unescape_html(trim(line));
  }
  return listing;
}

// The pages are written by one script, and use a handful of elements with plain text in them.
class PageParser {
 public:
  PageParser(std::string_view html, const std::string& name, const std::string& file)
      : html_(html), file_(file) {
    page_.entry.name = name;
    page_.entry.kind = FormEntry{to_lower(name.substr(0, name.find('_')))};
  }

  ApplecpuPage parse() {
    while (const std::optional<std::string_view> tag = next_tag()) read_element(*tag);
    if (!core_) fail("its title names neither Firestorm nor Icestorm");
    if (page_.entry.measurements.empty()) fail("it has no table of counts");
    if (!ended_) fail("it is cut short");
    page_.core = *core_;
    return std::move(page_);
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    const auto line = 1 + std::count(html_.begin(), html_.begin() + at_, '\n');
    throw Error(ErrorKind::Recording,
                fmt::format("not a whole page of applecpu's measurements: {}", why), file_,
                static_cast<int>(line));
  }

  // In lower case, without attributes: "td", "/td". Valid until the next call.
  std::optional<std::string_view> next_tag() {
    const std::size_t open = html_.find('<', at_);
    const std::size_t close = html_.find('>', open);
    if (close == std::string_view::npos) return std::nullopt;
    at_ = close + 1;
    tag_.clear();
    for (std::size_t i = open + 1; i < close && html_[i] > ' '; ++i) {
      tag_ += static_cast<char>(html_[i] | ('a' - 'A'));
    }
    return tag_;
  }

  // What follows the last tag, up to the next one.
  std::string_view content() const { return trim(html_.substr(at_, html_.find('<', at_) - at_)); }

  std::uint64_t number(std::string_view text, std::string_view what) const {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) {
      fail(fmt::format("{} is {}, which is not a whole number", what, quote(text)));
    }
    return value;
  }

  void read_element(std::string_view tag) {
    if (tag == "title") core_ = core_type_of(to_lower(split(content(), ':').front()));
    if (tag == "h1") page_.entry.text = unescape_html(content());
    if (tag == "h2") begin_test(content());
    if (tag == "h3") read_size(content());
    if (tag == "p") read_remark(content());
    if (tag == "pre" && listing_ != nullptr)
      *std::exchange(listing_, nullptr) = listing_of(content());
    if (tag == "/html" || tag == "/body") ended_ = true;
    if (tag == "table" && test_number_ > 0) read_table();
  }

  // "Test 2: Latency 1->2"
  void begin_test(std::string_view heading) {
    test_ = {.title = unescape_html(trim(heading.substr(heading.find(':') + 1)))};
    test_.purpose = parse_test_title(test_.title);
    unrolls_ = 0;
    ++test_number_;
  }

  void read_remark(std::string_view original) {
    const std::string text = to_lower(original);
    const std::string_view value = trim(original.substr(original.find(':') + 1));
    if (text == "code:") listing_ = &test_.text;
    if (text == "initialization") listing_ = &test_.setup;
    if (text.starts_with("count:"))
      test_.copies = std::max<std::uint64_t>(1, number(value, "Count"));
    if (text.starts_with("chain cycles:")) {
      test_.chain_cycles = static_cast<double>(number(value, "Chain cycles"));
    }
    if (text.starts_with('(') && text.ends_with(" loop)")) {
      test_.loop = original.substr(1, original.size() - std::string_view("( loop)").size());
    }
    if (text.find("non-zero counters") != std::string::npos) every_id_ = text.starts_with("all ");
  }

  // "100 unrolls and 100 iterations"
  void read_size(std::string_view heading) {
    const std::vector<std::string_view> words = split_words(heading);
    if (words.size() != 5) fail(fmt::format("{} gives no unrolls and iterations", quote(heading)));
    unrolls_ = number(words[0], "the number of unrolls");
    turns_ = number(words[3], "the number of iterations");
    if (unrolls_ == 0 || turns_ == 0 || unrolls_ > limits::kRepetitions / turns_) {
      fail(fmt::format("{} is not a possible size", quote(heading)));
    }
  }

  // "retire uop (01)" or "03". The names are not reliable, so only the id is read.
  EventId column_id(std::string_view heading) const {
    std::string_view digits = heading;
    if (digits.ends_with(')')) {
      digits.remove_suffix(1);
      digits.remove_prefix(digits.rfind('(') + 1);
    }
    const std::optional<std::uint64_t> id = parse_hex(digits);
    if (!id || *id == 0 || *id > kEveryM1Id.last.value) {
      fail(fmt::format("the column {} has no id from 01 to ff", quote(heading)));
    }
    return {static_cast<std::uint16_t>(*id)};
  }

  std::vector<Series> read_columns() {
    constexpr std::size_t kUsualRows = 10;
    std::vector<Series> columns;
    IdSet seen;
    while (next_tag().value_or("/tr") != "/tr") {
      if (tag_ != "td" && tag_ != "th") continue;
      const EventId id = column_id(content());
      if (seen.contains(id)) fail(fmt::format("a table has two columns for {}", to_string(id)));
      seen.insert(id);
      columns.push_back({.event = id});
      columns.back().samples.reserve(kUsualRows);
    }
    return columns;
  }

  void read_rows(std::vector<Series>& columns) {
    std::size_t column = 0;
    for (;;) {
      const std::optional<std::string_view> tag = next_tag();
      if (!tag) fail("it ends inside a table");
      if (*tag == "td") {
        if (column == columns.size()) fail("a row has more cells than the table has columns");
        columns[column++].samples.push_back(number(content(), "a count"));
      } else if (*tag == "/tr" || *tag == "/table") {
        if (column != 0 && column != columns.size()) fail("a row has too few cells");
        column = 0;
        if (*tag == "/table") return;
      }
    }
  }

  std::string measurement_name() {
    const std::string& page = page_.entry.name;
    if (test_.is(TestRole::Uops) && names_.insert(page).second) return page;
    std::string name = fmt::format("{}/{}-{}x{}", page, test_number_, unrolls_, turns_);
    if (!names_.insert(name).second) fail("a test has two tables of one size");
    return name;
  }

  void read_table() {
    if (unrolls_ == 0) fail("a table has no heading that gives its unrolls and iterations");
    Measurement measurement = test_;
    measurement.name = measurement_name();
    measurement.repetitions = static_cast<double>(unrolls_ * turns_);
    if (!measurement.loop.empty()) measurement.turns = turns_;
    measurement.unroll = measurement.loop.empty() ? unrolls_ * turns_ : unrolls_;
    Counts& counts = measurement.counts;
    counts.series = read_columns();
    read_rows(counts.series);
    if (counts.series.empty() || counts.series[0].samples.empty()) fail("a table is empty");
    if (every_id_) counts.swept.insert(kEveryM1Id.first, kEveryM1Id.last);
    settle_imported_counts(counts);
    page_.entry.measurements.push_back(std::move(measurement));
  }

  std::string_view html_;
  const std::string& file_;
  std::size_t at_ = 0;
  std::string tag_;
  bool ended_ = false;

  ApplecpuPage page_;
  std::optional<CoreType> core_;
  std::set<std::string> names_;
  int test_number_ = 0;
  Measurement test_;                // what the tables of the current test share
  std::string* listing_ = nullptr;  // where the next <pre> goes
  std::uint64_t unrolls_ = 0;
  std::uint64_t turns_ = 0;
  bool every_id_ = false;
};

}  // namespace

ApplecpuPage parse_applecpu_page(std::string_view html, const std::string& name,
                                 const std::string& file) {
  return PageParser(html, name, file).parse();
}

}  // namespace m1pmu
