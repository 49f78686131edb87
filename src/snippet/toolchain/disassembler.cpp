#include "snippet/toolchain/disassembler.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "isa/instruction.h"
#include "isa/syntax.h"
#include "snippet/toolchain/tools.h"

namespace m1pmu {
namespace {

// As many as keep objdump's listing within what a tool may print.
constexpr std::size_t kWordsAListing = 8192;

// objdump sees the words in a row from address 0, so its addresses are moved to where each word is.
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

}  // namespace

std::vector<std::string> disassemble_words(std::span<const PlacedWord> code,
                                           const NameOfTarget& name_of, const std::string& file) {
  std::vector<std::string> texts;
  while (texts.size() < code.size()) {
    const std::span part =
        code.subspan(texts.size(), std::min(kWordsAListing, code.size() - texts.size()));
    std::string bytes;
    for (const PlacedWord& each : part)
      bytes.append(reinterpret_cast<const char*>(&each.word), sizeof each.word);
    const Tool tool("disassembling", "annotate less code", file);
    const std::string listing =
        tool.run({require_binutil("objdump", file), "-D", "-z", "-b", "binary", "-m", "aarch64",
                  "--no-show-raw-insn", tool.add(Tool::kInput, bytes)},
                 "")
            .output;
    std::size_t index = 0;
    for (const std::string_view line : split(listing, '\n')) {
      const std::size_t colon = line.find(":\t");
      const std::uint64_t listed_at = index * kInstructionBytes;
      if (colon == line.npos || index == part.size() ||
          parse_hex(trim(line.substr(0, colon))) != listed_at)
        continue;
      texts.push_back(
          placed_text(line.substr(colon + 2), listed_at, part[index++].address, name_of));
    }
    if (index < part.size())
      throw Error(ErrorKind::Assembly, "objdump did not list the code: " + quote(listing), file);
  }
  return texts;
}

}  // namespace m1pmu
