#include "render/results/comment.h"

#include <fmt/format.h>

#include "base/text.h"
#include "render/format/markup.h"

namespace m1pmu {

std::string comment_markdown(const PullRequestComment& comment) {
  std::string text;
  for (const Table& table : comment.tables) {
    if (!table.empty()) text += table.markdown() + '\n';
  }
  text += escape_markdown(comment.setting) + ".\n";
  for (const std::string& warning : comment.warnings) {
    text += fmt::format("\n**Warning:** {}.\n", escape_markdown(warning));
  }
  for (const std::string& sentence : comment.sentences) {
    text += fmt::format("\n{}{}\n", escape_markdown(sentence), sentence.ends_with('.') ? "" : ".");
  }
  for (const auto& [title, markdown] : comment.details) {
    text += fmt::format("\n<details><summary><code>{}</code></summary>\n\n{}\n</details>\n",
                        escape_markup(printable(title)), markdown);
  }
  return text;
}

}  // namespace m1pmu
