#include "experiment/annotate/places.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "snippet/functions/function_symbols.h"
#include "snippet/input/inline_code.h"
#include "snippet/toolchain/disassembler.h"
#include "snippet/toolchain/source_lines.h"

namespace m1pmu {
namespace {

SymbolMap symbols_of(const Workload& workload) {
  const Program& program = workload.program(Variant::Real);
  SymbolMap symbols = program.linked->symbols;
  for (auto& [address, name] : symbols) name = without_parameters(name);
  if (workload.calls_function) return symbols;
  for (const Program::LineSpan& span : program.line_spans) {
    if (span.begin == span.end) continue;
    symbols[span.begin] = span.begin == program.first_copy ? "body" : "support";
    symbols.try_emplace(span.end);
  }
  symbols.try_emplace(program.second_copy);
  return symbols;
}

// The file name to show: the snippet's own file as the user named it, and any other relative to the
// current folder if it lies within that.
std::string name_for(const std::filesystem::path& path, const std::string& own_file) {
  std::error_code absent;
  if (equivalent(path, own_file, absent)) return own_file;
  const std::filesystem::path relative = path.lexically_relative(std::filesystem::current_path());
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

void add_function_lines(std::span<const TracedInstruction> code, const Workload& workload,
                        std::vector<AnnotatedInstruction>& located) {
  std::vector<Address> addresses;
  addresses.reserve(code.size());
  for (const TracedInstruction& each : code) addresses.push_back(each.address);
  std::ranges::sort(addresses);
  const auto places =
      find_source_lines(workload.program(Variant::Real).linked->with_lines, addresses);
  std::map<std::filesystem::path, std::string> names;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const auto& place =
        places[std::ranges::lower_bound(addresses, code[index].address) - addresses.begin()];
    if (!place) continue;
    if (!names.contains(place->file)) names[place->file] = name_for(place->file, workload.file);
    located[index].file = names.at(place->file);
    located[index].line = place->line;
  }
}

}  // namespace

std::vector<AnnotatedInstruction> locate_instructions(std::span<const TracedInstruction> code,
                                                      const Workload& workload) {
  const Program& program = workload.program(Variant::Real);
  const SymbolMap symbols = symbols_of(workload);
  std::vector<PlacedWord> words;
  words.reserve(code.size());
  for (const TracedInstruction& each : code) words.push_back({each.address, each.word});
  // As debuggers do, leave out the symbol's name if the target is in the same symbol as the
  // instruction.
  const auto name_of = [&](Address target, Address from) -> std::string {
    if (!workload.calls_function && target == program.second_copy) return "<next>";
    const auto* symbol = symbol_at(symbols, target);
    if (symbol == nullptr) return fmt::format("{:#x}", target);
    if (symbol == symbol_at(symbols, from)) return fmt::format("<+{:#x}>", target - symbol->first);
    return fmt::format("<{}>", target == symbol->first
                                   ? symbol->second
                                   : symbol_and_offset(symbols, target).value());
  };
  std::vector<AnnotatedInstruction> located;
  for (std::string& text : disassemble_words(words, name_of, workload.file)) {
    const Address address = code[located.size()].address;
    AnnotatedInstruction& each = located.emplace_back(AnnotatedInstruction{std::move(text)});
    if (const auto* symbol = symbol_at(symbols, address)) {
      each.symbol = symbol->second;
      each.offset = address - symbol->first;
    }
    if (workload.file != kInlineCode) each.line = program.line_at(address);
    if (each.line) each.file = workload.file;
  }
  if (workload.calls_function) add_function_lines(code, workload, located);
  return located;
}

}  // namespace m1pmu
