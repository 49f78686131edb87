#include "analysis/instructions/row_matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

// Without the letter case and the spaces that a user is free to choose.
std::string instruction_key(const InstructionRow& row) {
  std::string key = to_lower(row.instruction);
  std::erase_if(key, [](char c) { return c == ' ' || c == '\t' || c == '#'; });
  return key;
}

bool is_numbered_register(std::string_view word) {
  return word.size() > 1 && std::isdigit(static_cast<unsigned char>(word[1])) != 0 &&
         register_named(word);
}

// The text without the numbers of its registers. Sources that repeat stay marked, since a core may
// treat `eor x0, x1, x1` specially. For the same reason an immediate of 0 is always kept.
std::string form_key(const InstructionRow& row, TestAuthors authors) {
  std::string text = to_lower(row.instruction);
  if (text.starts_with('.') || text.find_first_of(";\n") != std::string::npos) return text;
  std::vector<std::string_view> registers;
  std::string key;
  const char* copied = text.data();
  for (const std::string_view word : identifiers_in(text)) {
    key.append(copied, word.data());
    copied = word.data() + word.size();
    const std::optional<std::uint64_t> number = parse_unsigned(word);
    if (is_numbered_register(word)) {
      const bool repeats =
          !registers.empty() && std::count(registers.begin() + 1, registers.end(), word) != 0;
      key += fmt::format("{}{}", word.front(), repeats ? "=" : "");
      registers.push_back(word);
    } else if (number) {
      key += *number != 0 && authors == TestAuthors::Different ? "N" : std::to_string(*number);
    } else {
      key += word;
    }
  }
  key += copied;
  std::erase_if(key, [](char c) { return c == ' ' || c == '\t' || c == '#'; });
  return key;
}

class RowMatcher {
 public:
  RowMatcher(const InstructionTable& a, const InstructionTable& b) {
    for (const InstructionRow& row : a.rows) left_.a.push_back(&row);
    for (const InstructionRow& row : b.rows) left_.b.push_back(&row);
  }

  // Matches those of the remaining rows that have one key. Several rows on each side are matched
  // only if they are `interchangeable`, and then in their order.
  template <typename KeyOf>
  void match_by(KeyOf key_of, bool interchangeable = false) {
    std::map<std::string, Sides> alike;
    for (const InstructionRow* row : left_.a) alike[key_of(*row)].a.push_back(row);
    for (const InstructionRow* row : left_.b) alike[key_of(*row)].b.push_back(row);
    left_ = {};
    for (const auto& [key, rows] : alike) {
      if (std::min(rows.a.size(), rows.b.size()) == 1) {
        RowGroup& group = groups.emplace_back();
        for (const InstructionRow* a : rows.a) {
          for (const InstructionRow* b : rows.b) group.push_back({a, b});
        }
        continue;
      }
      const std::size_t paired = interchangeable ? std::min(rows.a.size(), rows.b.size()) : 0;
      for (std::size_t i = 0; i < paired; ++i) groups.push_back({{rows.a[i], rows.b[i]}});
      for (std::size_t i = paired; i < rows.a.size(); ++i) left_.a.push_back(rows.a[i]);
      for (std::size_t i = paired; i < rows.b.size(); ++i) left_.b.push_back(rows.b[i]);
    }
  }

  std::vector<RowGroup> groups;

 private:
  struct Sides {
    std::vector<const InstructionRow*> a;
    std::vector<const InstructionRow*> b;
  };
  Sides left_;
};

}  // namespace

std::vector<RowGroup> match_rows(const InstructionTable& a, const InstructionTable& b,
                                 TestAuthors authors) {
  RowMatcher matcher(a, b);
  // Pages for fast and slow operands share an instruction, and only their names tell them apart.
  matcher.match_by([](const auto& row) { return instruction_key(row) + '\n' + row.entry->name; },
                   true);
  matcher.match_by(instruction_key);
  matcher.match_by([](const auto& row) { return form_key(row, TestAuthors::Same); });
  if (authors == TestAuthors::Different) {
    matcher.match_by([](const auto& row) { return form_key(row, TestAuthors::Different); });
  }
  return std::move(matcher.groups);
}

}  // namespace m1pmu
