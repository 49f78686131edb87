#include "snippet/paste/disassembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "snippet/paste/statement.h"

namespace m1pmu {
namespace {

struct ListedInstruction {
  std::uint64_t address = 0;
  std::optional<std::uint32_t> word;
  std::string_view text;
  std::string_view symbol;  // what stood in <>
  bool certain = false;     // the line cannot be assembly with a label
};

// Takes the encoding off the front: one word, or four bytes in memory's order.
std::optional<std::uint32_t> take_listed_word(std::string_view& text) {
  const std::vector<std::string_view> words = split_words(text);
  const bool whole = !words.empty() && words[0].size() == 8;
  const std::size_t count = whole ? 1 : 4;
  if (words.size() < count) return std::nullopt;
  std::uint32_t word = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<std::uint64_t> part = parse_hex(words[index]);
    if (!part || (!whole && words[index].size() != 2)) return std::nullopt;
    word |= static_cast<std::uint32_t>(*part) << 8 * index;
  }
  text = trim(text.substr(words[count - 1].end() - text.begin()));
  return word;
}

// `perf annotate --stdio` starts a line with a percentage or a count for each event, and a colon.
bool take_samples(std::string_view& line) {
  const std::string_view front = line.substr(0, line.find(':'));
  const bool found = front.size() < line.size() &&
                     (front.find('.') != front.npos || front.ends_with(' ')) &&
                     front.find_first_not_of("0123456789. \t") == front.npos;
  if (found) line = trim(line.substr(front.size() + 1));
  return found;
}

std::optional<ListedInstruction> parse_listed_line(std::string_view line) {
  constexpr std::size_t kOtoolDigits = 16;
  line = trim(line);
  if (line.starts_with("=>") || line.starts_with("->")) line = trim(line.substr(2));
  const bool annotated = take_samples(line);
  const std::string_view digits = leading_name(line);
  const std::optional<std::uint64_t> address = parse_hex(digits);
  if (!address) return std::nullopt;
  line = trim(line.substr(digits.size()));
  if (const std::size_t end = line.find(">:"); line.starts_with('<') && end != line.npos) {
    line.remove_prefix(end + 1);
  }
  if (!line.starts_with(':') && digits.size() != kOtoolDigits) return std::nullopt;
  line = trim(line.substr(line.starts_with(':') ? 1 : 0));

  ListedInstruction listed{*address, take_listed_word(line)};
  line = line.substr(0, std::min(line.find("//"), line.find(';')));
  const std::size_t opens = line.find('<');
  const bool names_symbol = opens != line.npos && trim(line).ends_with('>');
  if (names_symbol) listed.symbol = leading_name(line.substr(opens + 1));
  listed.text = trim(names_symbol ? line.substr(0, opens) : line);
  // Headings and the relocations of `objdump -r` have addresses too.
  if (!listed.word && (listed.text.empty() || listed.text.starts_with("R_AARCH64") ||
                       listed.text.starts_with("ARM64_RELOC"))) {
    return std::nullopt;
  }
  const bool no_label = std::isdigit(static_cast<unsigned char>(digits[0])) != 0 &&
                        digits.find_first_not_of("0123456789") != digits.npos;
  listed.certain =
      annotated || listed.word || names_symbol || no_label || digits.size() == kOtoolDigits;
  return listed;
}

// `places` has the position of each address among the listed instructions.
std::string listed_as_assembly(const ListedInstruction& listed,
                               const std::map<std::uint64_t, std::int64_t>& places) {
  if (listed.word && (listed.text.empty() || listed.text.starts_with('.'))) {
    return fmt::format(".inst {:#x}", *listed.word);
  }
  PastedStatement statement = parse_statement(listed.text);
  if (!statement.is_direct_branch() && !statement.addresses_label()) {
    return std::string(listed.text);
  }
  std::string& operand = statement.operands.back();
  const std::optional<std::uint64_t> target = parse_hex(operand);
  if (statement.mnemonic == "bl") {
    if (target) operand = fmt::format("at_{:x}_{}", *target, listed.symbol);
  } else if (statement.is_direct_branch() && target && places.contains(*target)) {
    operand = fmt::format(".{:+}", 4 * (places.at(*target) - places.at(listed.address)));
  } else if (target || statement.addresses_label()) {
    operand = fmt::format("at_{:x}", target.value_or(listed.address));
  }
  return statement.text();
}

bool is_listing_heading(std::string_view line) {
  line = trim(line);
  return line.ends_with(':') || line.starts_with(':') || line.starts_with('#') ||
         line.starts_with(';') || line.find("file format") != line.npos ||
         line.find("R_AARCH64") != line.npos || line.find("ARM64_RELOC") != line.npos ||
         line.starts_with("End of assembler dump") || line.starts_with("(__TEXT") ||
         line.find("Source code & Disassembly") != line.npos || line.starts_with("-----");
}

// From `objdump --no-addresses`, or from the screen of `perf annotate`.
bool shows_listing_without_addresses(std::string_view line) {
  line = trim(line);
  const std::size_t bar = line.find("\u2502");
  return line.starts_with("Disassembly of section") ||
         (bar != line.npos && line.find_first_not_of("0123456789. ") == bar);
}

bool has_listed_address(std::string_view line) {
  const std::optional<ListedInstruction> listed = parse_listed_line(line);
  return listed && listed->certain;
}

}  // namespace

bool is_disassembly(const std::vector<std::string_view>& lines) {
  // Assembly may quote a listing in a comment.
  const auto opens_comment = [](std::string_view line) {
    return trim(line).starts_with("/*") && line.find("*/") == line.npos;
  };
  return std::ranges::none_of(lines, opens_comment) &&
         (std::ranges::any_of(lines, has_listed_address) ||
          std::ranges::any_of(lines, shows_listing_without_addresses));
}

void read_disassembly(Section& body, Paste& paste) {
  std::vector<std::string_view> lines;
  lines.reserve(body.size());
  for (const SourceLine& line : body) lines.emplace_back(line.text);
  if (!is_disassembly(lines)) return;

  std::vector<std::optional<ListedInstruction>> listing;
  listing.reserve(body.size());
  std::map<std::uint64_t, std::int64_t> places;
  std::int64_t count = 0;
  for (const std::string_view line : lines) {
    const auto& listed = listing.emplace_back(parse_listed_line(line));
    if (listed) places.emplace(listed->address, count++);
  }
  if (count == 0) {
    throw Error(
        ErrorKind::Syntax,
        "this listing has no addresses, so its branches cannot be followed. Paste the output "
        "of 'objdump -d' or of 'perf annotate --stdio'");
  }

  Section assembly;
  std::vector<int> ignored;
  for (std::size_t index = 0; index < body.size(); ++index) {
    if (const auto& listed = listing[index]) {
      assembly.push_back({body[index].number, listed_as_assembly(*listed, places)});
    } else if (!is_listing_heading(body[index].text)) {
      ignored.push_back(body[index].number);
    }
  }
  if (!ignored.empty()) {
    paste.warnings.push_back(
        fmt::format("only lines with an address are read from a disassembly, so it runs without {}",
                    name_lines(ignored)));
  }
  body = std::move(assembly);
  paste.foreign = true;
}

}  // namespace m1pmu
