#include "cli/measuring.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/overview/run_warnings.h"
#include "base/interrupt.h"
#include "cli/models.h"
#include "cli/outputs.h"
#include "experiment/runner/fingerprint.h"
#include "snippet/input/front_ends.h"
#include "snippet/input/inline_code.h"
#include "snippet/input/parameters.h"
#include "snippet/input/show_code.h"
#include "snippet/source/range.h"

namespace m1pmu {
namespace {

std::vector<std::int64_t> values_of_range(const std::string& name, std::string_view range,
                                          Symbols symbols,
                                          const std::vector<ParameterList>& before) {
  for (const ParameterList& list : before) {
    if (list.values.size() == 1) symbols[list.name] = list.values.front();
  }
  try {
    return expand_range(range, symbols);
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage, fmt::format("--param {}: {}", name, error.failure().message));
  }
}

// Reads NAME=VALUE and NAME=A,B,C. A value with a colon is a range. The last range is left for
// `scan` to read, and an earlier one is expanded to a list.
std::vector<ParameterList> read_parameters(const std::vector<std::string>& settings,
                                           const Backend& backend) {
  const Symbols page = {{"PAGE", backend.target(Counting::WholeWindow).page_size}};
  std::vector<ParameterList> lists;
  std::set<std::string> names;
  const auto is_range = [](const std::string& text) { return text.find(':') != std::string::npos; };
  auto ranges = std::ranges::count_if(settings, is_range);
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    const std::string name(trim(std::string_view(setting).substr(0, equals)));
    if (equals == std::string::npos || !is_symbol_name(name) || to_upper(name) == "PAGE") {
      throw Error(
          ErrorKind::Usage,
          fmt::format("--param {} is not NAME=VALUE, with a NAME other than PAGE", quote(setting)));
    }
    if (is_range(setting) && --ranges == 0) continue;
    if (!names.insert(name).second) {
      throw Error(
          ErrorKind::Usage,
          fmt::format("--param sets {0} twice; keep one, or list the values as in {0}=1,2", name));
    }
    if (is_range(setting)) {
      lists.push_back({name, values_of_range(name, setting.substr(equals + 1), page, lists)});
      continue;
    }
    std::vector<std::int64_t>& values = lists.emplace_back(ParameterList{name}).values;
    std::set<std::int64_t> seen;
    for (const std::string_view text : split(std::string_view(setting).substr(equals + 1), ',')) {
      values.push_back(evaluate(text, page));
      if (seen.insert(values.back()).second) continue;
      throw Error(
          ErrorKind::Usage,
          fmt::format("--param {} lists {} twice; keep one, and write numbers without commas", name,
                      values.back()));
    }
  }
  return lists;
}

Symbols fixed_parameters(const std::vector<std::string>& settings, const Backend& backend) {
  Symbols symbols;
  for (const ParameterList& list : read_parameters(settings, backend)) {
    if (list.values.size() == 1) symbols[list.name] = list.values.front();
  }
  return symbols;
}

// A value for each parameter, with which the code can be built: the first of its list or its range.
Symbols first_values(const std::vector<std::string>& settings, const Backend& backend) {
  std::vector<std::string> cut;
  cut.reserve(settings.size());
  for (const std::string& setting : settings)
    cut.push_back(setting.substr(0, setting.find_first_of(":,")));
  try {
    return fixed_parameters(cut, backend);
  } catch (const Error&) {
    return {};  // the command says what is wrong with its range
  }
}

BackendOptions with_model(const CommonOptions& options, Console& console) {
  BackendOptions backend = options.backend;
  if (!options.model) return backend;
  // --scramble and --db apply to this run, and not to the recording that the model is built from.
  CommonOptions reading = options;
  reading.backend.scramble.reset();
  reading.databases.clear();
  backend.model = std::make_shared<CoreModel>(load_model(*options.model, reading, console));
  return backend;
}

// On hardware, --model is used only by --annotate, so the backend that counts does not get it.
BackendOptions for_counting(BackendOptions backend, const CommonOptions& options) {
  const bool is_hardware = backend.kind == BackendKind::Native || backend.kind == BackendKind::Perf;
  if (options.annotate && is_hardware) backend.model.reset();
  return backend;
}

// A scrambled chip keeps the counters of the chip that it is made from, but not its event names.
Chip named_chip(const Backend& backend) {
  Chip chip = backend.chip();
  chip.name = find_chip(backend.source().chip).name;
  return chip;
}

ExitStatus exit_status_of(const Recording& recording) {
  const auto failed = [](const auto& item) { return item.failure.has_value(); };
  for (const Entry& entry : recording.entries) {
    if (failed(entry) ||
        std::any_of(entry.measurements.begin(), entry.measurements.end(), failed)) {
      return ExitStatus::SomeFailed;
    }
  }
  return ExitStatus::Done;
}

// The snippets and --db have been read by now, so the outputs can be checked against them.
const BatchOptions& checked_batch_options(const CommonOptions& options,
                                          const std::vector<FoundSnippet>& snippets) {
  for (const FoundSnippet& found : snippets) note_included_files(found.source);
  check_outputs(options);
  return options.batch;
}

}  // namespace

MeasuringCommand::MeasuringCommand(const CommonOptions& options,
                                   const std::vector<FoundSnippet>& found, Ranges ranges)
    : console(options.quiet),
      backend_options(with_model(options, console)),
      backend(open_backend(for_counting(backend_options, options),
                           [&](const std::string& text) { console.note(text); })),
      chip(named_chip(*backend)),
      events(load_events(chip, backend->source(), options)),
      context{*backend, events, fixed_parameters(options.parameters, *backend),
              options.timeout ? std::optional(Seconds(*options.timeout)) : std::nullopt},
      batch(context, checked_batch_options(options, found), console),
      first_values_(first_values(options.parameters, *backend)),
      prints_notes_(options.format != Format::Text) {
  std::vector<ParameterList> lists = read_parameters(options.parameters, *backend);
  if (ranges == Ranges::Refused && lists.size() != options.parameters.size()) {
    throw Error(ErrorKind::Usage,
                "--param takes NAME=VALUE here, or NAME=A,B,C; a range is for 'm1pmu scan'");
  }
  snippets = found;
  for (FoundSnippet& snippet : snippets) {
    snippet.source.options.architecture = backend->chip().architecture;
    snippet.source.options.per = options.code.per;
    snippet.source.options.latency = options.code.latency;
  }
  for (const ParameterList& list : lists) refuse_unused_parameter(list.name, snippets);
  choose_functions(snippets, first_values_);
  std::erase_if(lists, [](const ParameterList& list) { return list.values.size() == 1; });
  snippets = combine_parameter_lists(snippets, lists);
  if (options.backend.cpu && backend->source().simulated())
    console.note("--cpu means nothing to the simulator; --core picks its core");
  if (backend->working_counters() != kProgrammableCounters) {
    console.warning(
        fmt::format("only counters {} can be used on this core; 'm1pmu doctor' says more",
                    to_string(backend->working_counters())));
  }
  catch_interrupts();
}

ExitStatus MeasuringCommand::show_code(const std::function<void(Snippet&)>& adjust) {
  const Target target = backend->target(Counting::WholeWindow);
  ExitStatus status = ExitStatus::Done;
  for (const FoundSnippet& found : snippets) {
    if (&found != snippets.data()) print_result("\n");
    try {
      if (found.failure) throw Error(*found.failure);
      Snippet snippet = parse_snippet(found.source);
      if (adjust) adjust(snippet);
      Symbols given = found.source.settings;
      given.insert(first_values_.begin(), first_values_.end());
      const Symbols symbols = bind_parameters(snippet, given, target.page_size);
      const AssembledSnippet code =
          build_code(snippet, {symbols, {target.long_repetitions, target.unroll}});
      print_result(m1pmu::show_code(code.snippet, symbols));
    } catch (const Error& error) {
      if (stops_batch(error.kind())) throw;
      Failure failure = error.failure();
      locate_in_options(failure, found.source);
      console.error(failure.describe());
      status = ExitStatus::SomeFailed;
    }
  }
  return status;
}

ExitStatus MeasuringCommand::finish() {
  for (const Entry& entry : batch.recording().entries) {
    if (!prints_notes_) break;
    // The name of code from --asm may be many lines long.
    const std::string name = entry.name.substr(0, entry.name.find('\n'));
    for (const std::string& text : entry.ran.assumptions)
      console.note(fmt::format("{}: {}", name, text));
  }
  for (const std::string& warning : run_warnings(batch.recording())) console.warning(warning);
  if (batch.stopped_by()) throw Error(*batch.stopped_by());
  return exit_status_of(batch.recording());
}

}  // namespace m1pmu
