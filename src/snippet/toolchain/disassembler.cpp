#include "snippet/toolchain/disassembler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "isa/syntax.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {
namespace {

// This many words at a time keep objdump's listing within the limit on a tool's output.
constexpr std::size_t kWordsPerListing = 8192;

// The text of one listed instruction. objdump sees the words one after another from address 0, so a
// target is corrected for the address at which the word really lies.
std::string placed_text(std::string_view listed, std::uint64_t listed_at, Address address,
                        const NameOfTarget& name_of) {
  Statement statement =
      parse_statement(listed.substr(0, std::min(listed.find("//"), listed.find(';'))));
  if (statement.is_direct_branch() || statement.addresses_label()) {
    const std::uint64_t mask =
        statement.mnemonic == "adrp" ? ~std::uint64_t{0xfff} : ~std::uint64_t{0};
    if (const std::optional<std::uint64_t> target = parse_hex(statement.operands.back()))
      statement.operands.back() = name_of(*target - (listed_at & mask) + (address & mask), address);
  }
  return statement.text();
}

struct ListedLine {
  std::uint64_t offset = 0;
  std::string text;
};

std::vector<ListedLine> list_bytes(const std::string& objdump, const std::string& architecture,
                                   std::string_view bytes, const std::string& file) {
  const Tool tool("disassembling", "annotate less code", file);
  const std::string listing = tool.run({objdump, "-D", "-z", "-b", "binary", "-m", architecture,
                                        "--no-show-raw-insn", tool.add(Tool::kInput, bytes)},
                                       "")
                                  .output;
  std::vector<ListedLine> lines;
  for (const std::string_view line : split(listing, '\n')) {
    const std::size_t colon = line.find(":\t");
    if (colon == line.npos) continue;
    if (const std::optional<std::uint64_t> offset = parse_hex(trim(line.substr(0, colon))))
      lines.push_back({*offset, std::string(line.substr(colon + 2))});
  }
  if (lines.empty())
    throw Error(ErrorKind::Assembly, "objdump did not list the code: " + quote(listing), file);
  return lines;
}

// The same for x86-64: it corrects a target such as that of "call 0x30". It drops objdump's "#"
// comment, whose address would be wrong too.
std::string placed_x86_text(const ListedLine& line, Address address, const NameOfTarget& name_of) {
  std::vector<std::string_view> words =
      split_words(std::string_view(line.text).substr(0, line.text.find('#')));
  const std::string_view mnemonic = words.size() < 2 ? "" : words[words.size() - 2];
  const bool branches =
      mnemonic.starts_with('j') || mnemonic.starts_with("call") || mnemonic.starts_with("loop");
  const std::optional<std::uint64_t> target = branches ? parse_hex(words.back()) : std::nullopt;
  const std::string name = target ? name_of(*target - line.offset + address, address) : "";
  if (target) words.back() = name;
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace

std::vector<std::string> disassemble_words(std::span<const PlacedWord> code,
                                           const NameOfTarget& name_of, const std::string& file) {
  std::vector<std::string> texts;
  while (texts.size() < code.size()) {
    const std::span part =
        code.subspan(texts.size(), std::min(kWordsPerListing, code.size() - texts.size()));
    std::string bytes;
    for (const PlacedWord& each : part)
      bytes.append(reinterpret_cast<const char*>(&each.word), sizeof each.word);
    const std::vector<ListedLine> lines =
        list_bytes(require_binutil("objdump", file), "aarch64", bytes, file);
    if (lines.size() != part.size())
      throw Error(ErrorKind::Assembly, "objdump did not list every instruction", file);
    for (std::size_t index = 0; const ListedLine& line : lines)
      texts.push_back(placed_text(line.text, line.offset, part[index++].address, name_of));
  }
  return texts;
}

std::vector<X86Instruction> disassemble_x86(std::span<const X86Code> ranges,
                                            const NameOfTarget& name_of, const std::string& file) {
  constexpr std::size_t kLongestInstructionBytes = 15;
  constexpr char kNop = '\x90';
  std::vector<X86Instruction> instructions;
  for (std::size_t range = 0; range < ranges.size();) {
    const std::size_t first = range;
    std::string bytes;
    std::vector<std::uint64_t> starts;
    for (; range < ranges.size() && bytes.size() < kWordsPerListing; ++range) {
      starts.push_back(bytes.size());
      // A range may end in the middle of an instruction. The nops complete it, so that the next
      // range is decoded from its first byte.
      bytes.append(ranges[range].code.substr(0, ranges[range].bytes + kLongestInstructionBytes));
      bytes.append(kLongestInstructionBytes, kNop);
    }
    for (const ListedLine& line : list_bytes(kNativeTools ? "x86_64-linux-gnu-objdump" : "objdump",
                                             "i386:x86-64", bytes, file)) {
      const auto start = std::prev(std::ranges::upper_bound(starts, line.offset));
      const std::size_t index = first + (start - starts.begin());
      const std::uint64_t at = line.offset - *start;
      if (at >= std::min<std::uint64_t>(ranges[index].bytes, ranges[index].code.size())) continue;
      const Address address = ranges[index].address + at;
      instructions.push_back({index, address, placed_x86_text(line, address, name_of)});
    }
  }
  return instructions;
}

}  // namespace m1pmu
