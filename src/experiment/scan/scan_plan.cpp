#include "experiment/scan/scan_plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/text.h"
#include "snippet/input/front_ends.h"
#include "snippet/input/parameters.h"

namespace m1pmu {
namespace {

ScanPlan plan_asked_range(const ScanRange& range, const Snippet& snippet, const Symbols& symbols) {
  if (!takes_parameter(snippet, range.parameter)) throw unknown_parameter(snippet, range.parameter);
  const Parameter* declared = snippet.find_parameter(range.parameter);
  try {
    return {declared != nullptr ? declared->name : range.parameter,
            expand_range(range.values, symbols)};
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage,
                fmt::format("--param {}: {}", range.parameter, error.failure().message));
  }
}

ScanPlan plan_own_range(const RunContext& context, const Snippet& snippet, const Symbols& symbols) {
  Symbols given = context.parameters;
  given.insert(snippet.settings.begin(), snippet.settings.end());
  for (const Parameter& parameter : snippet.parameters) {
    const bool fixed = std::any_of(given.begin(), given.end(), [&](auto& set) {
      return snippet.find_parameter(set.first) == &parameter;
    });
    if (!parameter.range || fixed) continue;
    try {
      return {parameter.name, expand_range(parameter.range->text, symbols)};
    } catch (const Error& error) {
      throw Error(error.kind(), error.failure().message, snippet.file, parameter.range->number);
    }
  }
  throw Error(
      ErrorKind::Usage,
      fmt::format("{} has no range to scan. Give one, as in --param {}=16:512:16", snippet.name,
                  snippet.parameters.empty() ? "N" : snippet.parameters.front().name));
}

// Throws Limit if any point needs too much memory. Any other error in the memory's size fails only
// its own point, later.
void refuse_too_much_memory(const Snippet& snippet, const ScanPlan& plan, Symbols overrides,
                            std::uint64_t page_size) {
  for (auto value = plan.values.rbegin(); value != plan.values.rend(); ++value) {
    overrides[plan.parameter] = *value;
    try {
      plan_memory(snippet, bind_parameters(snippet, overrides, page_size));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Limit) continue;
      throw Error(ErrorKind::Limit,
                  fmt::format("at {} = {}, {}. Scan a smaller range with --param {}=LO:HI:STEP",
                              plan.parameter, *value, error.failure().message, plan.parameter),
                  error.failure().file, error.failure().line);
    }
  }
}

Error too_large_a_grid(const SnippetText& row, const ScanPlan& plan,
                       const std::vector<FoundSnippet>& snippets) {
  const auto rows = std::ranges::count_if(
      snippets, [&](const FoundSnippet& one) { return one.source.subject == row.subject; });
  return {ErrorKind::Limit,
          fmt::format("the grid has more than {} points: {} values of {} by {} of {}. Take larger "
                      "or geometric steps",
                      limits::kScanPoints, rows, join_names(row.listed), plan.values.size(),
                      plan.parameter)};
}

}  // namespace

std::optional<ScanRange> find_scan_range(std::span<const std::string> parameters) {
  std::optional<ScanRange> found;
  for (const std::string_view text : parameters) {
    if (text.find(':') == std::string_view::npos) continue;
    const std::size_t equals = text.find('=');
    const std::string name(trim(text.substr(0, equals)));
    if (equals == std::string_view::npos || !is_symbol_name(name)) {
      throw Error(ErrorKind::Usage, fmt::format("--param {} is not NAME=LO:HI:STEP", quote(text)));
    }
    if (found && found->is_second) {
      throw Error(ErrorKind::Usage,
                  fmt::format("a scan has at most two ranges, and --param {0} is a third. Give one "
                              "of them a value, or a list such as {0}=1,2",
                              name));
    }
    if (found && to_lower(found->parameter) == to_lower(name)) {
      throw Error(ErrorKind::Usage, fmt::format("--param gives {} two ranges; keep one", name));
    }
    found = {name, std::string(text.substr(equals + 1)), found.has_value()};
  }
  return found;
}

ScanPlan plan_scan(const RunContext& context, const ScanOptions& options, const Snippet& snippet) {
  const std::uint64_t page_size = context.backend.target(Counting::WholeWindow).page_size;
  Symbols overrides = context.parameters;
  // Give the scanned parameter some value, since other parameters may be expressions of it.
  if (options.range) overrides.emplace(options.range->parameter, 1);
  const Symbols symbols = bind_parameters(snippet, overrides, page_size);
  ScanPlan plan = options.range ? plan_asked_range(*options.range, snippet, symbols)
                                : plan_own_range(context, snippet, symbols);
  refuse_too_much_memory(snippet, plan, context.parameters, page_size);
  for (const std::int64_t value : plan.values) {
    overrides[plan.parameter] = value;
    check_elements(snippet, overrides, page_size);
  }
  return plan;
}

void check_scans(const RunContext& context, const ScanOptions& options,
                 const std::vector<FoundSnippet>& snippets) {
  if (options.events) context.events.resolve_list(*options.events);
  std::map<std::string, std::size_t> points;  // the total so far in each file's grid
  for (const FoundSnippet& found : snippets) {
    if (found.failure) continue;
    try {
      const ScanPlan plan = plan_scan(context, options, parse_snippet(found.source));
      if (!options.range || !options.range->is_second || found.source.listed.empty()) continue;
      if ((points[found.source.subject] += plan.values.size()) > limits::kScanPoints)
        throw too_large_a_grid(found.source, plan, snippets);
    } catch (const Error& error) {
      // If one of several files exceeds a limit with its own range, only that file's result fails.
      const bool asked = options.range || snippets.size() == 1;
      if (asked && (error.kind() == ErrorKind::Usage || error.kind() == ErrorKind::Limit)) throw;
    }
  }
  Symbols given = context.parameters;
  for (const FoundSnippet& found : snippets) {
    given.insert(found.source.settings.begin(), found.source.settings.end());
  }
  for (const auto& parameter : given) {
    const std::string& name = parameter.first;
    if (options.range && to_lower(name) == to_lower(options.range->parameter)) {
      throw Error(ErrorKind::Usage, fmt::format("--param gives {} both a value and a range", name));
    }
  }
}

}  // namespace m1pmu
