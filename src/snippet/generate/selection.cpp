#include "snippet/generate/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "isa/syntax.h"
#include "snippet/generate/catalogue.h"
#include "snippet/generate/instruction_text.h"
#include "snippet/generate/word_cache.h"
#include "snippet/paste/dialect.h"

namespace m1pmu {
namespace {

constexpr std::size_t kMostInstructions = 20'000;

class InstructionSelector {
 public:
  InstructionSelector() {
    for (const std::string& form : catalogue_forms()) {
      forms_of_[mnemonic_of_text(form)].push_back(form);
    }
  }

  void add_argument(const std::string& argument) {
    std::error_code absent;
    const std::filesystem::file_status status = std::filesystem::status(argument, absent);
    const bool is_file = std::filesystem::exists(status) && !forms_of_.contains(to_lower(argument));
    const std::string text =
        is_file ? read_text(argument, limits::kSnippetBytes) : decode_text(argument);
    const std::string code =
        to_gnu_assembly(text, is_file ? TextPlace::File : TextPlace::CommandLine, argument).text;
    const std::vector<std::string> items = instruction_texts(code, true);
    if (is_file && items.empty()) {
      throw Error(ErrorKind::Usage, "it holds no instruction; put one on each line", argument);
    }
    if (items.empty()) refuse(argument);
    for (const std::string& item : items) {
      if (add_matches(item)) continue;
      // Only an unknown single word on the command line stops the command. A mistake in a file, or
      // in an instruction with operands, becomes the error of its own row.
      if (!is_file && item.find(' ') == std::string::npos && !is_instruction(item)) refuse(item);
      add(item);
    }
    CommentScanner scanner;
    for (const std::string_view line : split(code, '\n')) {
      std::vector<std::string> run = instruction_texts(scanner.divide(line).code, true);
      const auto is_whole = [&](const std::string& item) { return seen_.contains(item); };
      if (run.size() > 1 && std::ranges::any_of(run, is_whole)) joined.push_back(std::move(run));
    }
  }

  std::vector<std::vector<std::string>> joined;

  std::vector<std::string> take() && { return std::move(chosen_); }

 private:
  static bool is_instruction(const std::string& word) {
    return word.find_first_of("./*?[\"'\\") == std::string::npos && WordCache().word_of(word);
  }

  [[noreturn]] void refuse(const std::string& word) const {
    std::vector<std::string> mnemonics;
    mnemonics.reserve(forms_of_.size());
    for (const auto& [mnemonic, forms] : forms_of_) mnemonics.push_back(mnemonic);
    throw Error(ErrorKind::Usage,
                fmt::format("{} is no file, and matches no mnemonic of the catalogue; put a whole "
                            "instruction in quotes.{}",
                            quote(word), did_you_mean(word, mnemonics)));
  }

  void add(const std::string& instruction) {
    if (!seen_.insert(instruction).second) return;
    if (chosen_.size() == kMostInstructions) {
      throw Error(ErrorKind::Limit,
                  fmt::format("a table may have {} instructions at most", kMostInstructions));
    }
    chosen_.push_back(instruction);
  }

  // Adds the catalogue's forms that `item` matches, and returns whether there were any. A pattern
  // with a space is matched against the whole text, and there '[' is literal, since it starts an
  // address.
  bool add_matches(const std::string& item) {
    const std::string wanted = to_lower(item);
    const bool whole = wanted.find(' ') != std::string::npos;
    if (wanted.find_first_of(whole ? "*?" : "*?[") == std::string::npos) {
      const auto found = forms_of_.find(wanted);
      if (found == forms_of_.end()) return false;
      for (const std::string& form : found->second) add(form);
      return true;
    }
    std::string pattern;
    for (const char letter : wanted) pattern.append(whole && letter == '[' ? "\\" : "") += letter;
    bool any = false;
    for (const std::string& form : catalogue_forms()) {
      const std::string text = whole ? form : mnemonic_of_text(form);
      if (fnmatch(pattern.c_str(), text.c_str(), 0) != 0) continue;
      add(form);
      any = true;
    }
    return any;
  }

  std::map<std::string, std::vector<std::string>> forms_of_;
  std::set<std::string> seen_;
  std::vector<std::string> chosen_;
};

}  // namespace

std::vector<std::string> select_instructions(const std::vector<std::string>& arguments,
                                             std::vector<std::vector<std::string>>* joined) {
  if (arguments.empty()) return catalogue_forms();
  InstructionSelector selector;
  for (const std::string& argument : arguments) selector.add_argument(argument);
  if (joined != nullptr) *joined = std::move(selector.joined);
  return std::move(selector).take();
}

}  // namespace m1pmu
