#include "snippet/input/front_ends.h"

#include <algorithm>
#include <set>

#include "snippet/functions/calls.h"
#include "snippet/functions/function_list.h"
#include "snippet/input/file_kind.h"
#include "snippet/input/inline_code.h"
#include "snippet/input/preprocessor.h"
#include "snippet/loop/loop.h"
#include "snippet/paste/exegesis.h"
#include "snippet/paste/stand_ins.h"
#include "snippet/source/settings.h"

namespace m1pmu {
namespace {

// A file after preprocessing and translation to GNU syntax, with what was learnt about it.
struct ReadFile {
  SnippetText source;
  Language language = Language::Assembly;
  bool holds_functions = true;
  bool preprocessed = false;
  GnuAssembly dialect;
};

ReadFile read_file(const SnippetText& written) {
  ReadFile file{written, language_of(written)};
  if (file.language != Language::Assembly) return file;
  file.preprocessed = needs_preprocessing(written);
  if (file.preprocessed) file.source.text = preprocess(written);
  const bool told = written.options.function || written.options.arguments;
  const TextPlace place = written.file == kInlineCode ? TextPlace::CommandLine : TextPlace::File;
  file.dialect =
      to_gnu_assembly(file.source.text, told ? TextPlace::FileOfFunctions : place, written.file);
  file.source.text = std::move(file.dialect.text);
  file.holds_functions = told || starts_with_function(file.source, file.dialect.origin);
  return file;
}

// Builds the other files of the command, which may supply symbols. One that does not build is
// skipped here, since its own result reports the error.
std::vector<BuiltObject> build_companions(const SnippetText& own, const Symbols& symbols) {
  std::vector<BuiltObject> built;
  if (!own.companions) return built;
  for (const SnippetText& other : *own.companions) {
    if (other.file == own.file && other.object == own.object) continue;
    try {
      ReadFile read = read_file(other);
      const FunctionFile file(std::move(read.source), read.language);
      built.push_back(file.build(bind_parameters(file.settings, symbols, symbols.at("PAGE"))));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Interrupted) throw;
    }
  }
  return built;
}

Snippet read_functions(ReadFile read) {
  const auto file = std::make_shared<const FunctionFile>(std::move(read.source), read.language);
  Snippet snippet = file->settings;
  snippet.front_end = [file](const Snippet& settings, const BuildRequest& request) {
    return emit_calls(
        *file, [&] { return build_companions(file->source, request.symbols); }, settings, request);
  };
  return snippet;
}

Snippet read_body(ReadFile read, const std::string& written) {
  Snippet snippet = parse_plain_snippet(std::move(read.source));
  snippet.text = written;
  snippet.notes.warnings = read.dialect.warnings;
  if (read.dialect.origin != PasteOrigin::Hand) apply_exegesis_annotations(snippet);
  // A snippet with `//@ on-fault` uses bad addresses on purpose, so it must not be given the
  // pointers that a pasted loop gets.
  if (snippet.expects_faults()) return snippet;
  const PasteOrigin origin = complete_paste(snippet, read.dialect.origin);
  if (origin == PasteOrigin::Hand && !may_hold_loop(snippet)) return snippet;
  snippet.front_end = [origin](const Snippet& pasted, const BuildRequest& request) {
    return emit_pasted_loops(pasted, origin, request);
  };
  return snippet;
}

// Calls `ask` on a file of functions. Returns nothing if it is another kind of file, or cannot be
// read.
template <typename Answer>
std::optional<Answer> ask_file(const FoundSnippet& found, const Symbols& parameters,
                               Answer (*ask)(const FunctionFile&, const Symbols&)) try {
  ReadFile read = read_file(found.source);
  if (found.failure || !read.holds_functions) return std::nullopt;
  const FunctionFile file(std::move(read.source), read.language);
  return ask(file, bind_parameters(file.settings, parameters, 16 * kKiB));
} catch (const Error& error) {
  if (error.kind() == ErrorKind::Interrupted) throw;
  return std::nullopt;
}

std::vector<std::string> match_pattern(const FoundSnippet& found, const Symbols& parameters) {
  if (!has_wildcard(found.source.options.function.value_or(""))) return {};
  return ask_file(found, parameters, functions_of_pattern).value_or(std::vector<std::string>());
}

std::optional<bool> has_function(const FoundSnippet& found, const Symbols& parameters) {
  if (!match_pattern(found, parameters).empty()) return true;
  return ask_file(found, parameters, offers_function);
}

void link_together(std::vector<FoundSnippet>& found, const Symbols& parameters) {
  if (found.size() < 2) return;
  const auto companions = std::make_shared<std::vector<SnippetText>>();
  std::vector<std::optional<bool>> offers;
  offers.reserve(found.size());
  for (const FoundSnippet& each : found) {
    if (offers.emplace_back(has_function(each, parameters))) companions->push_back(each.source);
  }
  const bool any = std::ranges::count(offers, std::optional(true)) != 0;
  std::vector<FoundSnippet> kept;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (offers[index] == false && any) continue;
    if (offers[index] && companions->size() > 1) found[index].source.companions = companions;
    kept.push_back(std::move(found[index]));
  }
  found = std::move(kept);
}

// Sets the function to call, and puts it in the result's name, which is "file:function".
void name_function(SnippetText& source, const std::string& function) {
  const std::string before = ':' + source.options.function.value();
  const std::size_t at = source.name.rfind(before);
  if (at != std::string::npos) source.name.replace(at, before.size(), ':' + function);
  source.options.function = function;
}

}  // namespace

Snippet parse_snippet(SnippetText source) {
  ReadFile read = read_file(source);
  const auto preprocessed = read.preprocessed ? std::optional(read.source.text) : std::nullopt;
  Snippet snippet = read.holds_functions ? read_functions(std::move(read))
                                         : read_body(std::move(read), source.text);
  snippet.text = std::move(source.text);
  apply_memory_option(snippet);
  if (!preprocessed) return snippet;
  snippet.front_end = [inner = snippet.front_end, output = *preprocessed](
                          const Snippet& self, const BuildRequest& request) {
    check_preprocessing(self, output, request.symbols);
    return inner ? inner(self, request) : self;
  };
  return snippet;
}

void choose_functions(std::vector<FoundSnippet>& found, const Symbols& parameters) {
  const auto names_function = [](const FoundSnippet& one) {
    return one.source.options.function && !one.failure;
  };
  const auto first = std::ranges::find_if(found, names_function);
  if (first == found.end()) return link_together(found, parameters);
  std::vector<FoundSnippet> chosen;
  std::set<std::string> names;
  for (const std::string& item : split_function_list(*first->source.options.function)) {
    std::vector<FoundSnippet> files = found;
    for (FoundSnippet& file : files) {
      if (names_function(file)) name_function(file.source, item);
    }
    link_together(files, parameters);
    for (const FoundSnippet& file : files) {
      const std::vector<std::string> matches = match_pattern(file, parameters);
      if (matches.empty() && names.insert(file.source.name).second) chosen.push_back(file);
      for (const std::string& match : matches) {
        FoundSnippet one = file;
        name_function(one.source, match);
        if (names.insert(one.source.name).second) chosen.push_back(std::move(one));
      }
    }
  }
  found = std::move(chosen);
}

}  // namespace m1pmu
