#include "snippet/generate/catalogue.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/embedded.h"
#include "base/text.h"

namespace m1pmu {

namespace {

// Capital letters that stand for parts of a form and are replaced together. Each choice has a value
// for each letter.
struct LetterGroup {
  std::string letters;
  std::vector<std::vector<std::string_view>> choices;
};

class FormExpander {
 public:
  void read(std::string_view line) {
    if (line.empty() || line.starts_with("//")) return;
    const std::size_t equals = line.find(" = ");
    if (equals == std::string_view::npos) {
      expand(std::string(line));
      return;
    }
    LetterGroup group;
    for (const std::string_view letter : split_words(line.substr(0, equals))) {
      group.letters += letter;
    }
    for (const std::string_view choice : split_words(line.substr(equals + 3))) {
      // The choice of a single letter is not split, since an address has commas of its own.
      group.choices.push_back(group.letters.size() == 1 ? std::vector{choice} : split(choice, ','));
    }
    for (const char letter : group.letters) groups_[letter] = group;
  }

  std::vector<std::string> forms;

 private:
  void expand(const std::string& text) {
    if (const std::size_t open = text.find('<'); open != std::string::npos) {
      const std::size_t length = text.find('>', open) + 1 - open;
      const std::string alternatives = text.substr(open + 1, length - 2);
      for (const std::string_view alternative : split(alternatives, '|')) {
        expand(std::string(text).replace(open, length, alternative));
      }
      return;
    }
    const auto capital = std::ranges::find_if(text, [](char c) { return c >= 'A' && c <= 'Z'; });
    if (capital != text.end()) {
      const LetterGroup& group = groups_.at(*capital);
      for (const auto& choice : group.choices) expand(substituted(text, group.letters, choice));
      return;
    }
    if (seen_.insert(text).second) forms.push_back(text);
  }

  static std::string substituted(const std::string& text, const std::string& letters,
                                 const std::vector<std::string_view>& values) {
    std::string result;
    for (const char c : text) {
      const std::size_t index = letters.find(c);
      if (index == std::string::npos) {
        result += c;
        continue;
      }
      for (const char part : values.at(index)) result += part == '_' ? ' ' : part;
    }
    return result;
  }

  std::map<char, LetterGroup> groups_;
  std::set<std::string> seen_;
};

}  // namespace

const std::vector<std::string>& catalogue_forms() {
  static const std::vector<std::string> forms = [] {
    FormExpander expander;
    for (const std::string_view line : split(embedded_forms().at(0).text, '\n'))
      expander.read(line);
    return std::move(expander.forms);
  }();
  return forms;
}

}  // namespace m1pmu
