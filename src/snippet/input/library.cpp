#include "snippet/input/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/embedded.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "snippet/input/file_kind.h"
#include "snippet/paste/regions.h"

namespace m1pmu {
namespace {

namespace fs = std::filesystem;

BuiltinKind kind_of_folder(const std::string& folder) {
  if (folder == "controls") return BuiltinKind::Control;
  if (folder == "probes") return BuiltinKind::Probe;
  if (folder == "timelines") return BuiltinKind::Timeline;
  if (folder == "registers") return BuiltinKind::Experiment;
  return BuiltinKind::Pair;
}

FoundSnippet not_found(const std::string& argument, std::string message) {
  return {{argument, argument, ""}, Failure{ErrorKind::Usage, std::move(message), argument}};
}

FoundSnippet read_snippet_file(const fs::path& path) {
  FoundSnippet found{{path.stem(), path, ""}};
  try {
    constexpr std::array kBinaries = {".o", ".obj", ".a", ".so", ".ko", ".dylib"};
    if (std::count(kBinaries.begin(), kBinaries.end(), to_lower(path.extension().string())) != 0) {
      found.source.object = std::make_shared<std::string>(read_bytes(path, limits::kCodeBytes));
    } else {
      found.source.text = read_text(path, limits::kSnippetBytes);
    }
  } catch (const Error& error) {
    found.failure = error.failure();
  }
  return found;
}

void add_snippet_folder(const fs::path& folder, std::vector<FoundSnippet>& found) {
  std::error_code error;
  std::vector<fs::directory_entry> children(fs::directory_iterator(folder, error), {});
  if (error) {
    found.push_back({{folder, folder, ""},
                     Failure{ErrorKind::Io, "cannot list the folder: " + error.message(), folder}});
  }
  std::sort(children.begin(), children.end());
  for (const fs::directory_entry& child : children) {
    // Skip hidden files, such as editors' locks and the "._" metadata files that macOS leaves.
    if (child.path().filename().string().starts_with('.')) continue;
    if (child.is_directory(error)) {
      if (!child.is_symlink(error)) add_snippet_folder(child, found);
    } else if (to_lower(child.path().extension().string()) == ".s" && !child.is_other(error)) {
      found.push_back(read_snippet_file(child));
    }
  }
}

void add_named(const std::string& argument, std::vector<FoundSnippet>& found) {
  const std::size_t before = found.size();
  std::error_code absent;
  if (fs::is_directory(argument, absent)) {
    add_snippet_folder(argument, found);
    if (found.size() == before) found.push_back(not_found(argument, "the folder holds no .s file"));
    return;
  }
  if (fs::exists(argument, absent)) return found.push_back(read_snippet_file(argument));

  const std::string wanted = to_lower(argument);
  const std::vector<Builtin> all = builtins();
  std::vector<std::string> names;
  for (const Builtin& builtin : all) {
    if (builtin.source.name == wanted) return found.push_back({builtin.source});
    names.push_back(builtin.source.name);
  }
  for (const Builtin& builtin : all) {
    if (builtin.folder == wanted) found.push_back({builtin.source});
  }
  if (found.size() > before) return;
  found.push_back(not_found(
      argument, "there is no such file, folder or built-in; 'm1pmu snippets' lists the built-ins." +
                    did_you_mean(argument, names)));
}

void add_regions(FoundSnippet whole, std::vector<FoundSnippet>& found) {
  const CodeOptions& options = whole.source.options;
  try {
    if (!whole.failure && !options.function && !options.arguments &&
        language_of(whole.source) == Language::Assembly) {
      for (SnippetText& part : split_regions(whole.source)) found.push_back({std::move(part)});
      return;
    }
  } catch (const Error& error) {
    whole.failure = error.failure();
  }
  found.push_back(std::move(whole));
}

}  // namespace

void make_names_unique(std::vector<FoundSnippet>& found, std::map<std::string, int>& uses) {
  for (FoundSnippet& snippet : found) {
    const std::string stem = snippet.source.name;
    while (uses[snippet.source.name]++ > 0) {
      snippet.source.name = fmt::format("{}~{}", stem, uses[stem]);
      if (uses.contains(snippet.source.name)) ++uses[stem];
    }
  }
}

std::string_view to_string(BuiltinKind kind) {
  constexpr std::array kNames = {"pair", "control", "probe", "timeline", "experiment"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Builtin> builtins() {
  std::vector<Builtin> all;
  for (const EmbeddedFile& file : embedded_snippets()) {
    const fs::path path = file.path;
    if (path.extension() != ".s") continue;
    const std::string folder = path.parent_path();
    all.push_back(
        {kind_of_folder(folder), folder, {path.stem(), "snippets" / path, std::string(file.text)}});
  }
  return all;
}

std::vector<FoundSnippet> builtin_snippets(BuiltinKind kind) {
  std::vector<FoundSnippet> found;
  for (Builtin& builtin : builtins()) {
    if (builtin.kind == kind) found.push_back({std::move(builtin.source)});
  }
  return found;
}

std::vector<FoundSnippet> find_snippets(const std::vector<std::string>& arguments,
                                        const CodeOptions& options) {
  std::vector<FoundSnippet> found;
  for (const std::string& argument : arguments) add_named(argument, found);
  const auto names_nothing = [](const FoundSnippet& snippet) {
    return snippet.failure && snippet.failure->kind == ErrorKind::Usage;
  };
  if (!found.empty() && std::all_of(found.begin(), found.end(), names_nothing)) {
    throw Error(*found.front().failure);
  }
  for (FoundSnippet& snippet : std::exchange(found, {})) {
    snippet.source.options = options;
    if (options.function) snippet.source.name += ':' + *options.function;
    add_regions(std::move(snippet), found);
  }
  std::map<std::string, int> uses;
  make_names_unique(found, uses);
  return found;
}

}  // namespace m1pmu
