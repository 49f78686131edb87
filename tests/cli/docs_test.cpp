#include <gmock/gmock.h>

#include <map>
#include <regex>
#include <set>
#include <span>

#include "base/limits.h"
#include "base/text.h"
#include "host/topology.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using OutputLines = std::vector<std::string_view>;

// A "$ " line of a console block, and what the manual shows under it.
struct ManualExample {
  std::string command;
  OutputLines shown;
  bool varies = false;  // in a "console varies" block, whose figures depend on the machine
};

std::vector<std::string> manual_pages() {
  std::vector<std::string> pages = {"README.md", "CHANGELOG.md"};
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_folder() / "docs")) {
    if (file.path().extension() == ".md")
      pages.push_back(file.path().lexically_relative(source_folder()));
  }
  std::sort(pages.begin(), pages.end());
  return pages;
}

std::vector<ManualExample> examples_of(std::string_view page) {
  std::vector<ManualExample> examples;
  std::string_view fence;
  bool continued = false;
  bool in_document = false;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("```")) fence = line;
    if (line.starts_with("```") || !fence.starts_with("```console")) continue;
    const bool starts = !in_document && line.starts_with("$ ");
    if (starts) examples.push_back({.varies = fence.ends_with(" varies")});
    if (starts || continued || in_document) {
      examples.back().command += std::string(line.substr(starts ? 2 : 0)) + "\n";
      continued = line.ends_with('\\');
      in_document = (in_document && line != "EOF") || (starts && line.ends_with("EOF'"));
    } else if (!examples.empty()) {
      examples.back().shown.push_back(line);
    }
  }
  return examples;
}

// A shown line of "..." stands for any number of printed lines.
bool shows(std::span<const std::string_view> shown, std::span<const std::string_view> printed) {
  if (shown.empty()) return printed.empty();
  if (trim(shown.front()) == "...") {
    for (std::size_t skipped = 0; skipped <= printed.size(); ++skipped) {
      if (shows(shown.subspan(1), printed.subspan(skipped))) return true;
    }
    return false;
  }
  return !printed.empty() && shown.front() == printed.front() &&
         shows(shown.subspan(1), printed.subspan(1));
}

OutputLines without_final_blanks(OutputLines lines) {
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

// A heading as a link names it: "How well it works" is "how-well-it-works".
std::vector<std::string> anchors_of(std::string_view page) {
  std::vector<std::string> anchors;
  for (const std::string_view line : split(page, '\n')) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char letter : to_lower(line.substr(line.find(' ') + 1))) {
      if (letter == ' ') anchor += '-';
      if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_')
        anchor += letter;
    }
    anchors.push_back(anchor);
  }
  return anchors;
}

// The lines of a page's code blocks, and its spans of inline code.
std::vector<std::string_view> code_lines_of(std::string_view page) {
  std::vector<std::string_view> lines;
  const std::vector<std::string_view> pieces = split(page, '`');
  for (std::size_t i = 1; i < pieces.size(); i += 2) {
    for (const std::string_view line : split(pieces[i], '\n')) {
      lines.push_back(line.substr(line.starts_with("$ ") ? 2 : 0));
    }
  }
  return lines;
}

// What may come next after these words of a command line.
std::vector<std::string> completions_of(std::vector<std::string> words) {
  words.insert(words.begin(), "--complete");
  const std::string listed = run_cli(words).out;
  const std::vector<std::string_view> found = split_words(listed);
  return {found.begin(), found.end()};
}

// A line that starts with a command may use that command's options. One that starts with an option
// may use those of any command, which the empty name stands for.
std::map<std::string, std::set<std::string>> options_by_command() {
  std::map<std::string, std::set<std::string>> options;
  for (const std::string& command : completions_of({""})) {
    for (const std::string& option : completions_of({command, "--"})) {
      options[command].insert(option);
      options[""].insert(option);
    }
  }
  return options;
}

TEST(Manual, NamesOnlyOptionsAndFilesThatExist) {
  const auto options = options_by_command();
  const std::regex option("--[a-z][a-z-]*");
  const std::regex source_path(
      "(src|tests|scripts|snippets|kmod)/[a-zA-Z_/-]*(\\.(cpp|[chs]|sh|txt))?");
  for (const std::string& page : manual_pages()) {
    const std::string text = read_text(source_folder() / page, kMiB);
    for (std::string_view line : code_lines_of(text)) {
      SCOPED_TRACE(page + ": " + std::string(line));
      if (line.starts_with("m1pmu ")) line.remove_prefix(line.find(' ') + 1);
      const auto known =
          options.find(line.starts_with("--") ? "" : std::string(line.substr(0, line.find(' '))));
      for (const std::string_view piece : split_words(line)) {
        const std::string word(piece);
        if (known != options.end() && std::regex_match(word, option)) {
          EXPECT_TRUE(known->second.contains(word)) << word;
        }
        // NAME stands for a file that the reader is to add.
        if (std::regex_match(word, source_path) && word.find("NAME") == std::string::npos) {
          EXPECT_TRUE(exists(source_folder() / word)) << word;
        }
      }
    }
  }
}

class ManualPage : public testing::TestWithParam<std::string> {
 protected:
  std::filesystem::path file_ = source_folder() / GetParam();
  std::string text_ = read_text(file_, kMiB);
};

TEST_P(ManualPage, LinksLeadToAPageAndAHeading) {
  for (std::size_t at = text_.find("]("); at != std::string::npos; at = text_.find("](", at + 1)) {
    const std::string link = text_.substr(at + 2, text_.find(')', at) - at - 2);
    if (link.starts_with("http")) continue;
    const std::vector<std::string_view> parts = split(link, '#');
    const std::filesystem::path target = parts[0].empty() ? file_ : file_.parent_path() / parts[0];
    ASSERT_TRUE(exists(target)) << link;
    if (parts.size() > 1) {
      EXPECT_THAT(anchors_of(read_text(target, kMiB)), testing::Contains(parts[1])) << link;
    }
  }
}

TEST_P(ManualPage, ExamplesPrintWhatItShows) {
  const std::vector<ManualExample> examples = examples_of(text_);
  std::string script = "exec 2>&1; PATH=" + shell_quote(built_tool().parent_path().string());
  script += ":$PATH\n";
  for (const ManualExample& example : examples) script += example.command + "printf '\\f'\n";
  const Scratch scratch;
  const ProcessResult run = run_process({"bash", "-euo", "pipefail", "-c", script},
                                        {.folder = scratch.path(), .timeout = Seconds(600)});
  const std::vector<std::string_view> outputs = split(run.out, '\f');
  ASSERT_TRUE(run.succeeded()) << examples.at(outputs.size() - 1).command << outputs.back();
  // The manual shows the simulator's counts, and on Apple silicon the examples count on the chip.
  if (is_apple_silicon()) return;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const OutputLines shown = without_final_blanks(examples[i].shown);
    if (shown.empty() || examples[i].varies) continue;
    EXPECT_TRUE(shows(shown, without_final_blanks(split(outputs[i], '\n'))))
        << GetParam() << " shows something else than this:\n$ " << examples[i].command
        << outputs[i];
  }
}

INSTANTIATE_TEST_SUITE_P(Docs, ManualPage, testing::ValuesIn(manual_pages()));

}  // namespace
}  // namespace m1pmu
