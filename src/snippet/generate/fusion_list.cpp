#include "snippet/generate/fusion_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/embedded.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/paste/dialect.h"

namespace m1pmu {

namespace {

constexpr std::size_t kMostFusionPairs = 2000;

std::vector<FusionSubject> built_in_fusions() {
  const std::vector<EmbeddedFile> files = embedded_forms();
  const std::string_view text = std::ranges::find(files, "fusion.txt", &EmbeddedFile::path)->text;
  std::vector<FusionSubject> subjects;
  std::string known;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with('[')) {
      known = line.substr(1, line.size() - 2);
    } else if (std::vector<std::string> texts = instruction_texts(line); !texts.empty()) {
      subjects.push_back({std::move(texts), known});
    }
  }
  return subjects;
}

class FusionSelector {
 public:
  void add_argument(const std::string& argument) {
    std::error_code absent;
    if (!std::filesystem::exists(argument, absent)) {
      const std::string text =
          to_gnu_assembly(decode_text(argument), TextPlace::CommandLine, argument).text;
      add(instruction_texts(text, true), argument, {}, {});
      return;
    }
    const std::string text =
        to_gnu_assembly(read_text(argument, limits::kSnippetBytes), TextPlace::File, argument).text;
    CommentScanner scanner;
    bool any = false;
    for (int number = 0; const std::string_view line : split(text, '\n')) {
      ++number;
      std::vector<std::string> texts = instruction_texts(scanner.divide(line).code, true);
      if (texts.empty()) continue;
      add(std::move(texts), trim(line), argument, number);
      any = true;
    }
    if (!any) throw Error(ErrorKind::Usage, "it holds no pair; put one on each line", argument);
  }

  std::vector<FusionSubject> take() && { return std::move(chosen_); }

 private:
  void add(std::vector<std::string> texts, std::string_view typed, const std::string& file,
           std::optional<int> line) {
    if (texts.size() != 2) {
      throw Error(ErrorKind::Usage,
                  fmt::format("{} is {}; join two instructions with ';', as in 'cmp x0, x1; b.ne'",
                              quote(typed), file.empty() ? "no file and no pair" : "no pair"),
                  file, line);
    }
    FusionSubject subject{std::move(texts)};
    if (!seen_.insert(subject.instructions).second) return;
    if (chosen_.size() == kMostFusionPairs) {
      throw Error(ErrorKind::Limit,
                  fmt::format("a table may have {} pairs at most", kMostFusionPairs));
    }
    chosen_.push_back(std::move(subject));
  }

  std::set<std::vector<std::string>> seen_;
  std::vector<FusionSubject> chosen_;
};

}  // namespace

std::string FusionSubject::name() const { return fmt::to_string(fmt::join(instructions, "; ")); }

std::vector<FusionSubject> select_fusions(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return built_in_fusions();
  FusionSelector selector;
  for (const std::string& argument : arguments) selector.add_argument(argument);
  return std::move(selector).take();
}

}  // namespace m1pmu
