#include "render/listings/snippets.h"

#include <fmt/format.h>

#include "cli/common.h"

namespace m1pmu {
namespace {

struct SnippetsArguments {
  CommonOptions common;
  std::string name;
};

ExitStatus run_snippets(const SnippetsArguments& arguments) {
  const std::string wanted = to_lower(arguments.name);
  std::vector<SnippetListing> listed;
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins()) {
    const SnippetText& source = builtin.source;
    if (source.name == wanted && arguments.common.format == Format::Text) {
      print_result(source.text);
      return ExitStatus::Done;
    }
    names.push_back(source.name);
    if (!wanted.empty() && source.name != wanted && builtin.folder != wanted) continue;
    listed.push_back({source.name, std::string(to_string(builtin.kind)), builtin.folder,
                      parse_plain_snippet(source).description, source.text});
  }
  if (listed.empty()) {
    throw Error(ErrorKind::Usage,
                fmt::format("{} is not a built-in; 'm1pmu snippets' lists them.{}", quote(wanted),
                            did_you_mean(wanted, names)));
  }
  print_result(render_snippets(listed, arguments.common.format));
  return ExitStatus::Done;
}

}  // namespace

Action setup_snippets(CLI::App& command) {
  const auto arguments = std::make_shared<SnippetsArguments>();
  command.add_option("NAME", arguments->name, "A built-in to print, or a folder of them to list")
      ->type_name("");
  add_format_options(command, arguments->common);
  return [arguments] { return run_snippets(*arguments); };
}

}  // namespace m1pmu
