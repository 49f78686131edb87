#include "snippet/functions/targets.h"

#include <elf.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "snippet/functions/function_symbols.h"

namespace m1pmu {
namespace {

// Source text that takes the function's address, so that the compiler must emit the function with
// all its parameters.
std::string keeper(Language language, std::string name, std::size_t number) {
  if (language == Language::C) {
    // The extern declaration makes the compiler emit a callable definition of an inline function.
    return fmt::format(
        "\nextern __typeof__({0}) {0}; __attribute__((used)) static __typeof__({0}) *volatile "
        "m1pmu_kept{1} = {0};",
        name, number);
  }
  constexpr std::string_view kUnnamed = "(anonymous namespace)::";
  for (std::size_t at; (at = name.find(kUnnamed)) != name.npos;) name.erase(at, kUnnamed.size());
  const std::string scoped = without_parameters(name);
  // The parameters, if they are given, pick one of several overloads.
  const std::size_t list = name.find('(', name.find(scoped) + scoped.size());
  return fmt::format(
      "\ntemplate <class M1pmu> M1pmu m1pmu_pick{1}(M1pmu f, long) {{ return f; }} template <class "
      "M1pmu> auto m1pmu_pick{1}(M1pmu (*f){2}, int) -> decltype(f) {{ return f; }}"
      " __attribute__((used)) static void m1pmu_keep{1}() {{ auto volatile kept = "
      "m1pmu_pick{1}(&{0}, 0); (void)kept; }}",
      scoped, number, list == name.npos ? "()" : name.substr(list, name.rfind(')') + 1 - list));
}

// The name to pass to keeper(). Returns nothing if the object exports the function already, or if
// the name is ambiguous.
std::optional<std::string> name_to_keep(const ElfObject& object, const std::string& name) {
  const std::vector<const ElfSymbol*> found = functions_named(object, name);
  if (found.size() > 1 || (found.size() == 1 && found[0]->is_exported())) return std::nullopt;
  return found.empty() ? name : demangled(found[0]->name);
}

BuiltObject build_keeping(const FunctionFile& file, const Symbols& symbols,
                          const std::vector<std::string>& names) {
  BuiltObject built = file.build(symbols);
  if (file.language != Language::C && file.language != Language::Cpp) return built;
  std::string appendix;
  for (const std::string& wanted : names) {
    const std::optional<std::string> name = name_to_keep(built.elf, wanted);
    if (wanted.empty() || !name) continue;
    try {
      const std::string more = appendix + keeper(file.language, *name, appendix.size());
      built = file.build(symbols, more);
      appendix = more;
    } catch (const Error& error) {
      // This means that the file has no such function. choose_function() will give a better error,
      // which lists the functions that it has.
      if (error.kind() != ErrorKind::Assembly) throw;
    }
  }
  return built;
}

}  // namespace

CallTargets find_targets(const FunctionFile& file, const Snippet& snippet, const Symbols& symbols) {
  std::vector<std::string> names = {snippet.real.function};
  if (snippet.fake) names = {"real", "fake"};
  std::vector<std::string> kept = names;
  if (file.setup) kept.push_back(*file.setup);
  CallTargets targets{build_keeping(file, symbols, kept)};
  const ElfObject& object = targets.built.elf;
  const ElfSymbol* setup =
      file.setup ? &choose_function(object, *file.setup, snippet.file) : nullptr;
  if (setup != nullptr) targets.setup = *setup;
  if (names[0].empty() && !functions_named(object, "real").empty()) names[0] = "real";
  try {
    for (const std::string& name : names)
      targets.sides.push_back(choose_function(object, name, snippet.file, setup));
  } catch (const Error& error) {
    if (!snippet.fake) throw;
    throw Error(error.kind(),
                "a pair is the functions real and fake, and " + error.failure().message,
                snippet.file);
  }
  const bool is_source = file.language == Language::C || file.language == Language::Cpp;
  if (!names[0].empty() || !is_source || targets.sides[0].is_exported()) return targets;
  Snippet named = snippet;
  named.real.function = demangled(targets.sides[0].name);
  return find_targets(file, named, symbols);
}

bool offers_function(const FunctionFile& file, const Symbols& symbols) try {
  const std::string name = file.source.options.function.value_or("");
  const BuiltObject built = build_keeping(file, symbols, {name});
  const auto is_code = [&](const ElfSymbol& symbol) { return is_code_label(built.elf, symbol); };
  return name.empty() ? std::ranges::any_of(built.elf.symbols, is_code)
                      : !functions_named(built.elf, name).empty();
} catch (const Error& error) {
  if (error.kind() == ErrorKind::Interrupted) throw;
  return true;
}

std::vector<ObjectFile> objects_to_link(const BuiltObject& own, const OtherFiles& others,
                                        std::vector<std::string>& assumptions) {
  const auto is_wanted = [](const ElfSymbol& symbol) {
    return symbol.section == SHN_UNDEF && !symbol.name.empty();
  };
  if (std::ranges::none_of(own.elf.symbols, is_wanted)) return {own.file};
  const std::vector<BuiltObject> built = others();
  std::multimap<std::string_view, const BuiltObject*> definitions;
  for (const BuiltObject& other : built) {
    for (const ElfSymbol& symbol : other.elf.symbols) {
      // Strong definitions are sorted before weak ones, so that they are chosen first.
      const auto place = symbol.binding == STB_WEAK ? definitions.upper_bound(symbol.name)
                                                    : definitions.lower_bound(symbol.name);
      if (symbol.is_exported()) definitions.emplace_hint(place, symbol.name, &other);
    }
  }
  std::vector<const BuiltObject*> taken = {&own};
  std::vector<ObjectFile> files;
  std::set<std::string_view> defined;
  while (files.size() < taken.size()) {
    const BuiltObject& next = *taken[files.size()];
    files.push_back(next.file);
    for (const ElfSymbol& symbol : next.elf.symbols) {
      if (symbol.is_exported()) defined.insert(symbol.name);
    }
    for (const ElfSymbol& symbol : next.elf.symbols) {
      const auto [first, end] = definitions.equal_range(symbol.name);
      if (!is_wanted(symbol) || first == end || !defined.insert(symbol.name).second) continue;
      if (std::ranges::count(taken, first->second) != 0) continue;
      taken.push_back(first->second);
      if (std::next(first) == end) continue;
      assumptions.push_back(fmt::format("several files define {}, and that of {} is used",
                                        demangled(symbol.name), first->second->file.name));
    }
  }
  return files;
}

}  // namespace m1pmu
