#include "snippet/image/linked_code.h"

#include <elf.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "snippet/image/screening.h"
#include "snippet/toolchain/runtime.h"

namespace m1pmu {
namespace {

// The limit on all variables. This much, with the code, the constants and the harness, fits between
// the base addresses of two programs.
constexpr std::uint64_t kWritableDataBytes = 768 * kMiB;

// Joins the loaded sections of one kind into a segment. `flags` is SHF_EXECINSTR for code,
// SHF_WRITE for variables, and 0 for constants.
DataSegment gather_sections(const ElfObject& elf, std::uint64_t flags, const std::string& file) {
  const auto belongs = [&](const ElfSection& section) {
    const bool runs = (section.flags & SHF_EXECINSTR) != 0;
    return section.loaded && section.size != 0 &&
           (runs ? SHF_EXECINSTR : section.flags & SHF_WRITE) == flags;
  };
  DataSegment segment{layout::kEnd, 0, {}, flags == SHF_WRITE};
  for (const ElfSection& section : elf.sections) {
    if (belongs(section))
      segment.base = std::min(segment.base, section.address & -layout::kAlignment);
  }
  for (const ElfSection& section : elf.sections) {
    if (!belongs(section)) continue;
    const std::uint64_t offset = section.address - segment.base;
    const std::uint64_t limit =
        segment.writable && section.bytes.empty() ? kWritableDataBytes : limits::kCodeBytes;
    if (section.size > limit || offset > limit + layout::kAlignment - section.size) {
      throw Error(ErrorKind::Limit,
                  fmt::format("with {}, the file's own {} is past the limit of {}; pass large "
                              "arrays as 'mem' arguments",
                              quote(section.name), flags == SHF_EXECINSTR ? "code" : "data",
                              format_bytes(limit)),
                  file);
    }
    segment.bytes = std::max(segment.bytes, offset + section.size);
    if (section.bytes.empty()) continue;
    segment.start.resize(std::max(segment.start.size(), offset + section.size));
    segment.start.replace(offset, section.size, section.bytes);
  }
  return segment;
}

void read_symbols(const ElfObject& elf, const std::set<std::string>& roots, LinkedCode& code) {
  for (const ElfSymbol& symbol : elf.symbols) {
    const std::uint64_t offset = symbol.value - code.base;
    if (symbol.name.empty() || offset >= code.text.bytes()) continue;
    if (symbol.name.starts_with('$')) {
      // The mapping symbols $d and $x mark data and code. Clang numbers them, as in "$d.1".
      code.text.data_from[offset] = symbol.name.starts_with("$d");
      continue;
    }
    if (symbol.name.starts_with(kRootPrefix)) {
      code.roots[std::string(symbol.name.substr(kRootPrefix.size()))] = symbol.value;
      continue;
    }
    // If several symbols have the name, the first wins. Static symbols come first, in the order of
    // their files, and the user's own file is the first of those.
    if (roots.contains(std::string(symbol.name))) code.roots.emplace(symbol.name, symbol.value);
    if (symbol.type == STT_FUNC || !code.symbols.contains(symbol.value)) {
      code.symbols[symbol.value] = demangled(symbol.name);
    }
  }
}

// The names of m1pmu's stand-in routines that the measured functions can reach. Being in the output
// does not show that, since the linker keeps whole sections.
std::vector<std::string> stand_ins_of(const ElfObject& elf, const LinkedFile& file,
                                      const LinkedCode& code) {
  std::set<Address> reached;
  bool calls_through_pointer = false;
  std::vector<Address> ahead;
  for (const auto& [name, address] : code.roots) {
    if (name != kStartRoutine && name != kConstructRoutine) ahead.push_back(address);
  }
  while (!ahead.empty()) {
    const Address at = ahead.back();
    ahead.pop_back();
    if (at - code.base >= code.text.bytes() || !reached.insert(at).second) continue;
    const Instruction instruction = decode(code.text.words[(at - code.base) / kWordBytes]);
    calls_through_pointer |= instruction.branch == BranchKind::IndirectCall;
    if (instruction.is_direct_branch()) ahead.push_back(at + instruction.branch_offset);
    // Treat all of a function as reachable, up to the next symbol, since a jump table may lead
    // anywhere in it.
    if (!code.symbols.contains(at + kWordBytes)) ahead.push_back(at + kWordBytes);
  }
  for (const ElfSymbol& symbol : elf.symbols) {
    if (calls_through_pointer && file.imports.contains(symbol.name)) reached.insert(symbol.value);
  }
  std::set<std::string> names;
  for (const ElfSymbol& symbol : elf.symbols) {
    if (symbol.is_exported() && file.stand_ins.contains(symbol.name) &&
        reached.contains(symbol.value))
      names.emplace(symbol.name);
  }
  return {names.begin(), names.end()};
}

}  // namespace

LinkedCode read_linked_code(LinkedFile linked, const std::set<std::string>& roots, Address base,
                            const std::string& file) {
  const ElfObject elf = parse_elf(linked.elf);
  LinkedCode code{.missing = std::move(linked.missing)};
  Address end = base;
  for (const std::uint64_t flags : {SHF_WRITE, 0, SHF_EXECINSTR}) {
    DataSegment segment = gather_sections(elf, flags, file);
    if (segment.bytes == 0) continue;
    if (segment.base < end || segment.base + segment.bytes > base + kHeapOffset - kHeapBytes) {
      throw Error(ErrorKind::Limit,
                  "once linked, the file's code and data do not fit their room; pass large arrays "
                  "as 'mem' arguments",
                  file);
    }
    end = segment.base + segment.bytes;
    if (flags != SHF_EXECINSTR) {
      code.segments.push_back(std::move(segment));
      continue;
    }
    code.base = segment.base;
    code.text.words = to_words(segment.start);
  }
  read_symbols(elf, roots, code);
  code.symbols[end] = {};
  if (std::ranges::count(elf.symbols, "malloc", &ElfSymbol::name) != 0)
    code.segments.push_back({base + kHeapOffset, kHeapBytes});
  withhold_unsafe_code(code, file);
  if (const std::vector<std::string> names = stand_ins_of(elf, linked, code); !names.empty()) {
    code.assumptions.push_back(fmt::format(
        "any calls of {} go to m1pmu's own plain code, whose counts differ from a library's",
        join_names(names)));
  }
  const auto holds_lines = [](const ElfSection& section) { return section.name == ".debug_line"; };
  if (std::ranges::any_of(elf.sections, holds_lines)) code.with_lines = std::move(linked.elf);
  return code;
}

}  // namespace m1pmu
