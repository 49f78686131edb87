#include "snippet/paste/disassembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "isa/operands.h"
#include "isa/syntax.h"
#include "snippet/source/snippet.h"

namespace m1pmu {
namespace {

struct ListedInstruction {
  // perf's interactive view shows only those of branch targets.
  std::optional<std::uint64_t> address;
  std::optional<std::uint32_t> word;
  std::string text;
  bool certain = false;  // the line cannot be assembly with a label
};

// Removes the instruction's encoding from the front of `text`, and returns it. That is one word in
// hex, or four bytes in memory order.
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

// Removes what `perf annotate --stdio` puts at the start of a line: a percentage or a count for
// each event, and a colon. Returns whether it was there.
bool take_samples(std::string_view& line) {
  const std::string_view front = line.substr(0, line.find(':'));
  const bool found = front.size() < line.size() &&
                     (front.find('.') != front.npos || front.ends_with(' ')) &&
                     front.find_first_not_of("0123456789. \t") == front.npos;
  if (found) line = trim(line.substr(front.size() + 1));
  return found;
}

constexpr std::string_view kPerfBar = "\u2502";

// Sets listed.text to `text` without its comment and its <symbol+offset>. Returns whether there was
// such a symbol.
bool read_listed_text(std::string_view text, ListedInstruction& listed) {
  text = text.substr(0, text.size() - CommentScanner().divide(text).line_comment.size());
  text = split_statements(text).front();
  const std::size_t opens = text.find('<');
  const bool names_symbol = opens != text.npos && trim(text).ends_with('>');
  listed.text = trim(names_symbol ? text.substr(0, opens) : text);
  return names_symbol;
}

// Reads a line of the interactive `perf annotate`, such as "  1.20 |28:  ldr x3, [x0]", where the
// bar and any arrows are Unicode. A line of source code has no address, and is recognised by its
// punctuation.
std::optional<ListedInstruction> parse_perf_screen(std::string_view line) {
  const auto take_drawing = [&] {
    while (!line.empty() && (line[0] < '!' || line[0] > '~')) line.remove_prefix(1);
  };
  line.remove_prefix(line.find(kPerfBar));
  take_drawing();
  ListedInstruction listed{.certain = true};
  const std::string_view digits = leading_name(line);
  if (line.substr(digits.size()).starts_with(':') && parse_hex(digits)) {
    listed.address = parse_hex(digits);
    line.remove_prefix(digits.size() + 1);
    take_drawing();
  }
  const bool is_source = trim(line).ends_with(';') || trim(line).ends_with('{');
  read_listed_text(line, listed);
  const bool plain = std::islower(listed.text[0]) != 0 &&
                     listed.text.find_first_of("(=:") == std::string::npos &&
                     listed.text != "else" && listed.text != "do";
  return listed.address || (plain && !is_source) ? std::optional(listed) : std::nullopt;
}

// Reads a line of `go tool objdump`, such as "sum.go:5  0x7a3d0  f8627803  MOVD (R0)(R2<<3), R3".
// It uses the encoding, since Go's own syntax is not parsed here, and the GNU syntax that it adds
// in a comment is not always right.
std::optional<ListedInstruction> parse_go_line(std::string_view line) {
  const std::vector<std::string_view> words = split_words(line);
  if (words.size() < 4 || !parse_unsigned(split(words[0], ':').back()) ||
      words[0].find('.') == line.npos || !words[1].starts_with("0x") || words[2].size() != 8 ||
      !parse_hex(words[2])) {
    return std::nullopt;
  }
  ListedInstruction listed{parse_hex(words[1]), parse_hex(words[2]), {}, true};
  const Instruction instruction = decode(*listed.word);
  listed.text = fmt::format(".inst 0x{} {}", words[2], CommentScanner().divide(line).line_comment);
  if (instruction.is_direct_branch()) {
    listed.text = branch_text(
        instruction, fmt::format("{:x}", listed.address.value_or(0) + instruction.branch_offset));
  } else if (instruction.operation == Operation::Address && !instruction.writes.empty()) {
    listed.text = fmt::format("adrp x{}, 0", instruction.writes[0].number());
  }
  return listed;
}

std::optional<ListedInstruction> parse_listed_line(std::string_view line) {
  const std::size_t bar = line.find(kPerfBar);
  if (bar != line.npos && line.find_first_not_of("0123456789. \t") == bar)
    return parse_perf_screen(line);
  if (std::optional<ListedInstruction> go = parse_go_line(line)) return go;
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
  const bool names_symbol = read_listed_text(line, listed);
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

// One listed instruction as assembly, with a branch's target made relative. `places` maps each
// address to its index among the listed instructions, and `place` is the index of this one.
std::string listed_as_assembly(const ListedInstruction& listed, std::int64_t place,
                               const std::map<std::uint64_t, std::int64_t>& places) {
  if (listed.word && !listed.text.starts_with(".inst 0x") &&
      (listed.text.empty() || listed.text.starts_with('.'))) {
    return fmt::format(".inst {:#x}", *listed.word);
  }
  Statement statement = parse_statement(listed.text);
  if (!statement.is_direct_branch() && !statement.addresses_label()) return listed.text;
  std::string& operand = statement.operands.back();
  // HotSpot and Capstone put '#' before an address.
  const std::optional<std::uint64_t> target =
      parse_hex(operand.substr(operand.starts_with('#') ? 1 : 0));
  if (statement.is_direct_branch() && statement.mnemonic != "bl" && target &&
      places.contains(*target)) {
    operand = fmt::format(".{:+}", 4 * (places.at(*target) - place));
  } else if (target || !operand.starts_with('.')) {
    operand = fmt::format("at_{:x}", target.value_or(place));
  }
  return statement.text();
}

bool is_listing_heading(std::string_view line) {
  line = trim(line);
  return line.empty() || line.ends_with(':') || line.starts_with(':') ||
         line.starts_with("TEXT ") || line.starts_with("Percent") || line.ends_with(kPerfBar) ||
         line.starts_with(';') || line.find("file format") != line.npos ||
         line.find("R_AARCH64") != line.npos || line.find("ARM64_RELOC") != line.npos ||
         line.starts_with("End of assembler dump") || line.starts_with("(__TEXT") ||
         line.find("Source code & Disassembly") != line.npos || line.starts_with("-----");
}

// `lines` are one body, and the first of them is line `first` of the file.
bool read_listed_body(std::span<std::string> lines, int first, std::vector<std::string>& warnings) {
  std::vector<std::optional<ListedInstruction>> listing;
  std::map<std::uint64_t, std::int64_t> places;
  std::int64_t count = 0;
  bool is_listing = false;
  CommentScanner scanner;
  for (const std::string& line : lines) {
    // Assembly may quote a listing in a comment.
    const bool quoted = scanner.in_block() && !is_listing;
    scanner.divide(line);
    const auto& listed = listing.emplace_back(quoted ? std::nullopt : parse_listed_line(line));
    is_listing = is_listing || (listed && listed->certain) ||
                 trim(line).starts_with("Disassembly of section");
    if (listed && listed->address) places.emplace(*listed->address, count);
    if (listed) ++count;
  }
  if (!is_listing) return false;
  if (count == 0) {
    throw Error(ErrorKind::Syntax,
                "this listing has no addresses, so its branches cannot be followed. Paste the "
                "output of 'objdump -d' or of 'perf annotate'");
  }
  std::vector<int> ignored;
  for (std::int64_t place = 0, index = 0; std::string & line : lines) {
    const std::optional<ListedInstruction>& listed = listing[index++];
    if (trim(line).starts_with("//") || trim(line).starts_with('#')) continue;
    if (!listed && !is_listing_heading(line))
      ignored.push_back(first + static_cast<int>(index) - 1);
    line = listed ? listed_as_assembly(*listed, place++, places) : "";
  }
  if (!ignored.empty()) {
    warnings.push_back(fmt::format(
        "only the instructions of a listing are read, so it runs without {}", name_lines(ignored)));
  }
  return true;
}

}  // namespace

bool read_disassembly(std::vector<std::string>& lines, std::vector<std::string>& warnings) {
  bool found = false;
  bool in_body = true;
  for (auto begin = lines.begin();;) {
    const auto end = std::find_if(
        begin, lines.end(), [](const std::string& line) { return starts_body(line).has_value(); });
    if (in_body)
      found |=
          read_listed_body({begin, end}, static_cast<int>(begin - lines.begin()) + 1, warnings);
    if (end == lines.end()) return found;
    in_body = starts_body(*end).value_or(true);
    begin = end + 1;
  }
}

}  // namespace m1pmu
