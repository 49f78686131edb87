#include "snippet/functions/function_symbols.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "snippet/image/object_code.h"

namespace m1pmu {
namespace {

using FunctionList = std::vector<const ElfSymbol*>;

// The functions that a user is likely to mean: those that the file exports, if there are any, and
// otherwise its local ones.
FunctionList offered_functions(const ElfObject& object, const ElfSymbol* helper) {
  const auto rank = [](const ElfSymbol& symbol) {
    const bool made_by_compiler =
        symbol.name.find('.') != std::string::npos || symbol.name.starts_with("_GLOBAL__");
    return std::tuple(!made_by_compiler, symbol.binding == STB_GLOBAL,
                      symbol.binding != STB_LOCAL || symbol.type == STT_FUNC);
  };
  FunctionList best;
  for (const ElfSymbol& symbol : object.symbols) {
    if (&symbol == helper || !is_code_label(object, symbol)) continue;
    if (!best.empty() && rank(symbol) > rank(*best.front())) best.clear();
    if (best.empty() || rank(symbol) == rank(*best.front())) best.push_back(&symbol);
  }
  return best;
}

std::vector<std::string> function_names(const FunctionList& functions) {
  std::vector<std::string> names;
  names.reserve(functions.size());
  for (const ElfSymbol* function : functions) names.push_back(demangled(function->name));
  return names;
}

std::string list_functions(const FunctionList& functions) {
  constexpr std::size_t kMostListed = 50;
  return printable(first_few(function_names(functions), kMostListed));
}

// An instruction word, with its target if it refers to something outside its function. Every
// undefined symbol has section 0, so `undefined` holds the name to tell them apart.
struct ResolvedWord {
  std::uint32_t word;
  std::string_view undefined;
  std::uint16_t section = 0;
  std::uint64_t offset = 0;

  bool operator==(const ResolvedWord&) const = default;
};

constexpr std::uint32_t kBranchOpcode = 0xfc000000;
constexpr std::uint32_t kJumpWord = 0x14000000;

std::vector<ResolvedWord> resolved_words(const ElfObject& object, const ElfSymbol& function) {
  const Words words = to_words(function_bytes(object, function));
  const std::uint64_t size = words.size() * kWordBytes;
  std::vector<ResolvedWord> resolved;
  resolved.reserve(words.size());
  for (const std::uint32_t word : words) {
    const Instruction instruction = decode(word);
    const std::uint64_t target = resolved.size() * kWordBytes + instruction.branch_offset;
    const bool far =
        instruction.branch == BranchKind::Jump || instruction.branch == BranchKind::Call;
    resolved.push_back(
        far && target >= size
            ? ResolvedWord{word & kBranchOpcode, {}, function.section, function.value + target}
            : ResolvedWord{word});
  }
  for (const ElfRelocation& relocation : object.sections[function.section].relocations) {
    if (relocation.offset - function.value >= size) continue;
    const ElfSymbol& symbol = object.symbols[relocation.symbol];
    ResolvedWord& word = resolved[(relocation.offset - function.value) / kWordBytes];
    word = {word.word, symbol.section == SHN_UNDEF ? symbol.name : "", symbol.section,
            symbol.value + relocation.addend};
  }
  return resolved;
}

}  // namespace

std::string without_parameters(const std::string& signature) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < signature.size(); ++at) {
    const char c = signature[at];
    const bool anonymous = signature.compare(at, 10, "(anonymous") == 0;
    if (depth == 0 && (c == '[' || (c == '(' && !anonymous))) {
      return signature.substr(start, at - start);
    }
    if (c == '<' || c == '(') ++depth;
    if (c == '>' || c == ')') --depth;
    if (c == ' ' && depth == 0) start = at + 1;
  }
  return signature;
}

bool is_code_label(const ElfObject& object, const ElfSymbol& symbol) {
  if (symbol.section >= object.sections.size() || symbol.name.empty()) return false;
  const ElfSection& section = object.sections[symbol.section];
  return (section.flags & SHF_EXECINSTR) != 0 && section.loaded &&
         symbol.value < section.bytes.size() && symbol.value % kWordBytes == 0 &&
         (symbol.type == STT_FUNC || symbol.type == STT_NOTYPE) && !symbol.name.starts_with('$') &&
         !symbol.name.starts_with(".L");
}

FunctionList functions_named(const ElfObject& object, const std::string& name) {
  // Compare without spaces, since the demangler may put them elsewhere than the user does, as in
  // "sum<long, 1>".
  const auto squeezed = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  const std::string wanted = squeezed(name);
  const auto is_in_any_scope = [&](const std::string& text) {
    return text == wanted || text.ends_with("::" + wanted);
  };
  std::array<FunctionList, 3> by_closeness;
  for (const ElfSymbol& symbol : object.symbols) {
    if (!is_code_label(object, symbol)) continue;
    const std::string full = demangled(symbol.name);
    const std::string signature = squeezed(full);
    const std::string scoped = squeezed(without_parameters(full));
    if (symbol.name == name || signature == wanted) by_closeness[0].push_back(&symbol);
    if (symbol.name.find('.') != std::string::npos) continue;  // a part or a clone of a function
    if (scoped == wanted || signature.ends_with("::" + wanted)) by_closeness[1].push_back(&symbol);
    if (is_in_any_scope(scoped) || is_in_any_scope(scoped.substr(0, scoped.find('<')))) {
      by_closeness[2].push_back(&symbol);
    }
  }
  for (const FunctionList& found : by_closeness) {
    if (!found.empty()) return found;
  }
  return {};
}

const ElfSymbol& choose_function(const ElfObject& object, const std::string& name,
                                 const std::string& file, const ElfSymbol* helper) {
  const FunctionList offered = offered_functions(object, helper);
  FunctionList found = name.empty() ? offered : functions_named(object, name);
  // In assembly that has only local labels and declares no function, the first label is taken for
  // the entry point.
  if (name.empty() && !found.empty() && found[0]->type == STT_NOTYPE &&
      found[0]->binding == STB_LOCAL) {
    found = {*std::min_element(found.begin(), found.end(),
                               [](auto* a, auto* b) { return a->value < b->value; })};
  }
  const auto is_alias = [&](const ElfSymbol* other) {
    return other->section == found[0]->section && other->value == found[0]->value;
  };
  if (!found.empty() && std::all_of(found.begin(), found.end(), is_alias)) return *found.front();

  constexpr std::string_view kVanished =
      "A static or inline function may have been optimised away.";
  const auto is_clone = [&](const ElfSymbol& one) {
    return one.name.starts_with(name + '.') && one.type == STT_FUNC;
  };
  const auto clone = std::ranges::find_if(object.symbols, is_clone);
  std::string message;
  if (found.empty() && clone != object.symbols.end()) {
    message = fmt::format(
        "of {} the compiler kept only {}, which may have lost its arguments; name the source file, "
        "or remove 'static'",
        quote(name), quote(clone->name));
  } else if (!found.empty()) {
    message = fmt::format("it has {} functions{}; pick one with --function: {}", found.size(),
                          name.empty() ? "" : " named " + quote(name), list_functions(found));
  } else if (offered.empty()) {
    message = fmt::format("it has no function. {}", kVanished);
  } else {
    const std::string slip = did_you_mean(name, function_names(offered));
    message = fmt::format("it has no function {}, only {}. {}{}", quote(name),
                          list_functions(offered), kVanished, printable(slip));
  }
  throw Error(ErrorKind::Assembly, message, file);
}

std::string_view function_bytes(const ElfObject& object, const ElfSymbol& function) {
  const std::string_view rest = object.sections[function.section].bytes.substr(function.value);
  if (function.size != 0) return rest.substr(0, function.size);
  std::uint64_t size = rest.size();
  for (const ElfSymbol& other : object.symbols) {
    if (other.section != function.section || other.value <= function.value) continue;
    if (other.type == STT_FUNC || other.binding != STB_LOCAL) {
      size = std::min(size, other.value - function.value);
    }
  }
  return rest.substr(0, size);
}

bool same_function(const ElfObject& object, const ElfSymbol& a, const ElfSymbol& b) {
  const std::vector<ResolvedWord> first = resolved_words(object, a);
  const std::vector<ResolvedWord> second = resolved_words(object, b);
  const auto jump_to = [](const ElfSymbol& function) {
    return std::vector<ResolvedWord>{{kJumpWord, {}, function.section, function.value}};
  };
  return first == second || first == jump_to(b) || second == jump_to(a);
}

bool is_address_taken(const ElfObject& object, const ElfSymbol& function) {
  const auto takes_it = [&](const ElfRelocation& use) {
    const ElfSymbol& symbol = object.symbols[use.symbol];
    return use.type != R_AARCH64_CALL26 && use.type != R_AARCH64_JUMP26 &&
           symbol.section == function.section && symbol.value + use.addend == function.value;
  };
  return std::ranges::any_of(object.sections, [&](const ElfSection& section) {
    return section.loaded && section.name != ".eh_frame" &&
           std::ranges::any_of(section.relocations, takes_it);
  });
}

}  // namespace m1pmu
