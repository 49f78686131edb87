#include "snippet/input/parameters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/input/front_ends.h"
#include "snippet/source/settings.h"

namespace m1pmu {
namespace {

// Whether `name` stands as a word in the code or in a directive, as opposed to in a comment.
bool uses_symbol(const Snippet& snippet, const std::string& name) {
  std::vector<std::string_view> lines = split(snippet.text, '\n');
  if (snippet.options.arguments) lines.emplace_back(*snippet.options.arguments);
  if (snippet.options.memory) lines.emplace_back(*snippet.options.memory);
  if (snippet.options.per) lines.emplace_back(*snippet.options.per);
  return std::ranges::any_of(lines, [&](std::string_view line) {
    const std::string code = directive_on(line).empty()
                                 ? CommentScanner(CommentScanner::Language::C).divide(line).code
                                 : std::string(line);
    return std::ranges::count(identifiers_in(code), name) != 0;
  });
}

// The lists whose parameter the snippet takes. A snippet that cannot be read takes none, so that
// its error is reported only once.
std::vector<ParameterList> lists_taken(const FoundSnippet& found,
                                       std::vector<ParameterList> lists) try {
  if (found.failure || lists.empty()) return {};
  const Snippet snippet = parse_snippet(found.source);
  std::erase_if(lists,
                [&](const ParameterList& list) { return !takes_parameter(snippet, list.name); });
  return lists;
} catch (const Error&) {
  return {};
}

// Each combination holds a copy of the file's text, so a large file is allowed fewer.
void refuse_too_many(const SnippetText& source, const std::vector<ParameterList>& lists) {
  const std::uint64_t bytes = source.text.size() + 1;
  const std::uint64_t most = std::min(limits::kScanPoints, kGiB / bytes);
  std::uint64_t count = 1;
  for (const ParameterList& list : lists) {
    count *= list.values.size();
    if (count <= most) continue;
    throw Error(ErrorKind::Usage,
                fmt::format("--param gives {} more than {} combinations; shorten the lists",
                            quote(source.name), most));
  }
}

}  // namespace

bool takes_parameter(const Snippet& snippet, const std::string& name) {
  return snippet.find_parameter(name) != nullptr || uses_symbol(snippet, name);
}

Error unknown_parameter(const Snippet& snippet, const std::string& name) {
  std::vector<std::string> declared;
  declared.reserve(snippet.parameters.size());
  for (const Parameter& parameter : snippet.parameters) declared.push_back(parameter.name);
  const std::string advice = declared.empty()
                                 ? fmt::format("Declare it with `//@ param {}=VALUE`.", name)
                                 : fmt::format("It has {}.", fmt::join(declared, ", "));
  return {ErrorKind::Usage,
          fmt::format("{} has no parameter {}. {}", snippet.name, quote(name), advice)};
}

void refuse_unused_parameter(const std::string& name, const std::vector<FoundSnippet>& snippets) {
  std::optional<Snippet> last;
  for (const FoundSnippet& found : snippets) {
    if (found.failure) return;
    try {
      last = parse_snippet(found.source);
    } catch (const Error&) {
      return;  // that snippet's own error will be more useful
    }
    if (takes_parameter(*last, name)) return;
  }
  if (last) throw unknown_parameter(*last, name);
}

std::uint64_t count_elements(const Snippet& snippet, Symbols symbols,
                             std::optional<std::int64_t> length) {
  if (!snippet.options.per) return 0;
  const std::string& per = *snippet.options.per;
  if (length) symbols.emplace("len", *length);
  std::int64_t elements = 0;
  try {
    elements = evaluate(per, symbols);
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage, fmt::format("--per {}: {}", quote(per), error.failure().message));
  }
  if (elements > 0) return elements;
  std::string where;
  for (const auto& [name, value] : symbols) {
    if (std::ranges::count(identifiers_in(per), name) == 0) continue;
    where += fmt::format(" {} {} = {}", where.empty() ? "at" : "and", name, value);
  }
  throw Error(
      ErrorKind::Usage,
      fmt::format("--per {} is {}{}; give the number of elements in a repetition, 1 or more",
                  quote(per), elements, where));
}

void check_elements(const Snippet& snippet, const Symbols& overrides, std::uint64_t page_size) try {
  if (!snippet.options.per) return;
  const Symbols symbols = bind_parameters(snippet, overrides, page_size);
  // `len` is known only once the arguments have been read, and is checked then.
  const bool waits_for_length =
      snippet.options.arguments && !symbols.contains("len") &&
      std::ranges::count(identifiers_in(*snippet.options.per), "len") != 0;
  if (!waits_for_length) count_elements(snippet, symbols, std::nullopt);
} catch (const Error& error) {
  // An error in the file's own parameters is reported later, as that snippet's result.
  if (error.kind() == ErrorKind::Usage) throw;
}

std::vector<FoundSnippet> combine_parameter_lists(const std::vector<FoundSnippet>& snippets,
                                                  const std::vector<ParameterList>& lists) {
  std::vector<FoundSnippet> all;
  for (const FoundSnippet& found : snippets) {
    const std::vector<ParameterList> taken = lists_taken(found, lists);
    refuse_too_many(found.source, taken);
    std::vector<FoundSnippet> combinations = {found};
    for (const ParameterList& list : taken) {
      std::vector<FoundSnippet> longer;
      for (const FoundSnippet& shorter : combinations) {
        for (const std::int64_t value : list.values) {
          SnippetText& source = longer.emplace_back(shorter).source;
          source.subject = found.source.name;
          source.listed.push_back(list.name);
          source.name += fmt::format(" {}={}", list.name, value);
          source.settings[list.name] = value;
        }
      }
      combinations = std::move(longer);
    }
    std::move(combinations.begin(), combinations.end(), std::back_inserter(all));
  }
  return all;
}

}  // namespace m1pmu
