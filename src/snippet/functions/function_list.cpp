#include "snippet/functions/function_list.h"

#include <elf.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "snippet/functions/function_symbols.h"
#include "snippet/functions/targets.h"

namespace m1pmu {
namespace {

constexpr std::string_view kOperatorWord = "operator";

// The length of the "operator<<" or "operator," that `text` starts with, or 0.
std::size_t operator_name_length(std::string_view text) {
  if (!text.starts_with(kOperatorWord)) return 0;
  if (text.substr(kOperatorWord.size()).starts_with(',')) return kOperatorWord.size() + 1;
  return std::min(text.find_first_not_of("<>=-", kOperatorWord.size()), text.size());
}

// Like a plain name, a pattern may leave out a C++ function's scope and parameters.
bool matches_function(const std::string& pattern, const std::string& signature) {
  const std::string scoped = without_parameters(signature);
  const auto fits = [](const std::string& glob, const std::string& name) {
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  };
  if (pattern.find('(') != pattern.npos) return fits(pattern, signature);
  const std::string plain = scoped.substr(0, scoped.find('<'));
  return fits(pattern, scoped) || fits(pattern, plain) || fits("*::" + pattern, plain) ||
         (pattern.find('<') != pattern.npos && fits("*::" + pattern, scoped));
}

// Leaves out the local labels of assembly, which are places within a function, and names with a
// dot, which the compiler gives to a function's parts and clones.
bool is_whole_function(const ElfObject& object, const ElfSymbol& symbol) {
  return is_code_label(object, symbol) &&
         (symbol.type == STT_FUNC || symbol.binding != STB_LOCAL) &&
         symbol.name.find('.') == std::string_view::npos && !symbol.name.starts_with("_GLOBAL__");
}

}  // namespace

std::vector<std::string> split_function_list(std::string_view list) {
  std::vector<std::string> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < list.size(); ++at) {
    const bool starts_word = at == start || list[at - 1] == ':' || list[at - 1] == ' ';
    if (const std::size_t length = starts_word ? operator_name_length(list.substr(at)) : 0) {
      at += length - 1;
    } else if (list[at] == '<' || list[at] == '(' || list[at] == '[') {
      ++depth;
    } else if (list[at] == '>' || list[at] == ')' || list[at] == ']') {
      depth = std::max(0, depth - 1);
    } else if (list[at] == ',' && depth == 0) {
      items.emplace_back(trim(list.substr(start, at - start)));
      start = at + 1;
    }
  }
  items.emplace_back(trim(list.substr(start)));
  if (items.size() > 1 && std::ranges::count(items, "") != 0) {
    throw Error(ErrorKind::Usage,
                fmt::format("--function {} has an empty name; remove a comma", quote(list)));
  }
  return items;
}

bool has_wildcard(std::string_view item) { return item.find_first_of("*?[") != item.npos; }

std::vector<std::string> functions_of_pattern(const FunctionFile& file, const Symbols& symbols) {
  const std::string pattern = file.source.options.function.value_or("");
  if (!has_wildcard(pattern)) return {};
  const bool may_be_name =
      pattern.find_first_of("(<") != pattern.npos || pattern.find(kOperatorWord) != pattern.npos;
  if (may_be_name && offers_function(file, symbols)) return {};

  const BuiltObject built = file.build(symbols);
  std::vector<const ElfSymbol*> found;
  std::map<std::string, int> overloads;
  for (const ElfSymbol& symbol : built.elf.symbols) {
    if (!is_whole_function(built.elf, symbol)) continue;
    const std::string signature = demangled(symbol.name);
    const std::string name = without_parameters(signature);
    ++overloads[name];
    if (name != file.setup && matches_function(pattern, signature)) found.push_back(&symbol);
  }
  std::ranges::stable_sort(
      found, {}, [](const ElfSymbol* one) { return std::pair(one->section, one->value); });
  std::vector<std::string> names;
  for (const ElfSymbol* symbol : found) {
    const std::string signature = demangled(symbol->name);
    const std::string name = without_parameters(signature);
    names.push_back(overloads[name] == 1 ? name : signature);
  }
  return names;
}

}  // namespace m1pmu
