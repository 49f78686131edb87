#include <gmock/gmock.h>

#include "base/limits.h"
#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

std::vector<std::string> manual_pages() {
  std::vector<std::string> pages = {"README.md"};
  for (const auto& file : std::filesystem::directory_iterator(source_folder() / "docs")) {
    if (file.path().extension() == ".md")
      pages.push_back("docs/" + file.path().filename().string());
  }
  std::sort(pages.begin(), pages.end());
  return pages;
}

// The "$ " lines of a page's console blocks, with their continuations and here-documents.
std::string example_script(std::string_view page) {
  std::string script;
  bool in_console = false;
  bool continued = false;
  bool in_document = false;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("```")) in_console = line == "```console";
    const bool starts = in_console && !in_document && line.starts_with("$ ");
    if (!starts && !continued && !in_document) continue;
    script += std::string(line.substr(starts ? 2 : 0)) + "\n";
    continued = line.ends_with('\\');
    in_document = (in_document && line != "EOF") || (starts && line.ends_with("EOF'"));
  }
  return script;
}

class ManualPage : public testing::TestWithParam<std::string> {
 protected:
  std::string text_ = read_text(source_folder() / GetParam(), kMiB);
};

TEST_P(ManualPage, ExamplesRunAndLinksLead) {
  for (std::size_t at = text_.find("]("); at != std::string::npos; at = text_.find("](", at + 1)) {
    const std::string target = text_.substr(at + 2, text_.find_first_of(")#", at) - at - 2);
    if (target.starts_with("http")) continue;
    EXPECT_TRUE(exists((source_folder() / GetParam()).parent_path() / target)) << target;
  }
  const Scratch scratch;
  const std::string path = "PATH=" + shell_quote(built_tool().parent_path().string()) + ":$PATH\n";
  const ProcessResult run =
      run_process({"bash", "-euxo", "pipefail", "-c", path + example_script(text_)},
                  {.folder = scratch.path(), .timeout = Seconds(600)});
  EXPECT_TRUE(run.succeeded()) << run.err;
}

INSTANTIATE_TEST_SUITE_P(Docs, ManualPage, testing::ValuesIn(manual_pages()));

}  // namespace
}  // namespace m1pmu
