#include "cli/completion.h"

#include "cli/common.h"

namespace m1pmu {
namespace {

// Event names, each prefixed with the part of the comma-separated list that is already typed.
std::vector<std::string> event_completions(const std::string& typed) {
  const std::string head = typed.substr(0, typed.rfind(',') + 1);
  std::vector<std::string> names = {head + "cycles", head + "instructions"};
  const EventTable table(default_chip({}));
  for (const Event& event : table.events()) {
    if (event.name.empty()) continue;
    const bool upper = typed.substr(head.size()) != to_lower(typed.substr(head.size()));
    names.push_back(head + (upper ? event.name : to_lower(event.name)));
  }
  return names;
}

// An option's or an argument's type name says what it takes.
std::vector<std::string> value_completions(const std::string& type, const std::string& typed) {
  std::vector<std::string> values;
  if (type.starts_with("EVENT")) return event_completions(typed);
  if (type.starts_with("SNIPPET")) {
    for (const Builtin& builtin : builtins()) values.push_back(builtin.source.name);
  }
  if (type.find('|') != std::string::npos) {
    for (const std::string_view word : split(type, '|')) values.emplace_back(word);
  }
  return values;
}

std::vector<std::string> argument_completions(const CLI::App& command, const std::string& previous,
                                              const std::string& typed) {
  const CLI::Option* pending =
      previous.starts_with('-') ? command.get_option_no_throw(previous) : nullptr;
  if (pending != nullptr && pending->get_expected_max() > 0) {
    return value_completions(pending->get_type_name(), typed);
  }
  std::vector<std::string> words;
  for (const CLI::Option* option : command.get_options()) {
    if (typed.starts_with('-')) {
      for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    } else if (option->get_positional()) {
      const std::vector<std::string> values =
          value_completions(to_upper(option->get_name()), typed);
      words.insert(words.end(), values.begin(), values.end());
    }
  }
  return words;
}

}  // namespace

ExitStatus print_completions(const CLI::App& app, const std::vector<std::string>& words) {
  const std::string typed = words.empty() ? "" : words.back();
  std::vector<std::string> candidates;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (words.size() < 2) {
      candidates.push_back(command->get_name());
    } else if (command->get_name() == words.front()) {
      candidates = argument_completions(*command, words[words.size() - 2], typed);
    }
  }
  for (const std::string& candidate : candidates) {
    if (candidate.starts_with(typed)) print_result(candidate + "\n");
  }
  return ExitStatus::Done;
}

}  // namespace m1pmu
