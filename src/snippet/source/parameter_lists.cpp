#include "snippet/source/parameter_lists.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "snippet/source/parameters.h"

namespace m1pmu {
namespace {

// None if the snippet cannot be read, so that its error is given once.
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

// Each combination holds a copy of the file.
void refuse_too_many(const SnippetText& source, const std::vector<ParameterList>& lists) {
  const std::uint64_t bytes = source.text.size() + source.object.value_or("").size() + 1;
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
