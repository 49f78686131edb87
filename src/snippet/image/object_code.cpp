#include "snippet/image/object_code.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "base/error.h"
#include "base/excess.h"
#include "base/limits.h"
#include "base/text.h"
#include "isa/instruction.h"

namespace m1pmu {
namespace {

class ObjectReader {
 public:
  ObjectReader(const ElfObject& elf, const std::string& file) : elf_(elf), file_(file) {}

  ObjectCode read(const std::vector<InputLine>& input,
                  std::shared_ptr<const LinkedCode> linked) && {
    code_.linked = std::move(linked);
    check_checkpoints(input);
    read_line_tables(input);
    for (std::size_t index = 0; index < elf_.sections.size(); ++index) read_section(index);
    for (const ElfSymbol& symbol : elf_.symbols) {
      const std::optional<Piece> piece = piece_of(symbol.section);
      if (piece && (symbol.name == "$d" || symbol.name == "$x")) {
        code_[*piece].data_from[symbol.value] = symbol.name == "$d";
      }
      if (piece && symbol.name == kOnFaultSymbol) code_.on_fault = {*piece, symbol.value};
    }
    split_off_literals();
    return std::move(code_);
  }

 private:
  [[noreturn]] void fail(std::string message, std::optional<int> line,
                         ErrorKind kind = ErrorKind::Assembly) const {
    throw Error(kind, std::move(message), file_, line == 0 ? std::nullopt : line);
  }

  std::optional<Piece> piece_of(std::size_t section) const {
    if (section >= elf_.sections.size()) return std::nullopt;
    static const std::map<std::string, Piece, std::less<>> pieces = {
        {section_name(Piece::Setup), Piece::Setup},
        {section_name(Piece::SideSetup), Piece::SideSetup},
        {section_name(Piece::Body), Piece::Body},
        {section_name(Piece::Support), Piece::Support}};
    const auto found = pieces.find(elf_.sections[section].name);
    return found == pieces.end() ? std::nullopt : std::optional(found->second);
  }

  void read_line_tables(const std::vector<InputLine>& input) {
    for (const ElfSection& section : elf_.sections) {
      if (section.name != kLineSection) continue;
      const Words records = to_words(section.bytes);
      for (const ElfRelocation& place : section.relocations) {
        const std::uint64_t record = place.offset / kWordBytes + 1;
        if (record >= records.size() || records[record] >= input.size()) continue;
        const ElfSymbol& symbol = elf_.symbols[place.symbol];
        const InputLine& line = input[records[record]];
        lines_[symbol.section].add(symbol.value + place.addend, line.number);
        if (piece_of(symbol.section) != Piece::Body) continue;
        code_[Piece::Body].origins.add(symbol.value + place.addend, line.index);
      }
    }
  }

  void check_checkpoints(const std::vector<InputLine>& input) const {
    std::set<std::string_view> names;
    for (const ElfSymbol& symbol : elf_.symbols) names.insert(symbol.name);
    std::optional<int> last_reached;
    for (std::size_t line = 0; line < input.size(); ++line) {
      if (!input[line].is_checkpoint) continue;
      if (!names.contains(fmt::format("{}{}", kCheckpointPrefix, line))) {
        fail(
            "the assembler never saw the end of the section that starts here; look for '.end', "
            "or an unclosed '/*', '.if' or '.macro'",
            last_reached);
      }
      last_reached = input[line].number;
    }
  }

  void read_section(std::size_t index) {
    const ElfSection& section = elf_.sections[index];
    const std::optional<Piece> piece = piece_of(index);
    if (!piece) return refuse_stray_bytes(section, lines_[index].at(0));
    PieceCode& code = code_[*piece];
    code.lines = std::move(lines_[index]);
    if (section.size > limits::kCodeBytes) {
      fail(fmt::format("a section is {}, past the limit of {}",
                       format_bytes_past(section.size, limits::kCodeBytes),
                       format_bytes(limits::kCodeBytes)),
           code.lines.at(limits::kCodeBytes), ErrorKind::Limit);
    }
    if (section.alignment > limits::kAlignmentBytes) {
      fail(fmt::format("an alignment is past the limit of {}",
                       format_bytes(limits::kAlignmentBytes)),
           code.lines.at(0), ErrorKind::Limit);
    }
    code.words = to_words(section.bytes);
    code.alignment = std::bit_ceil(std::max(section.alignment, kWordBytes));
    for (const ElfRelocation& entry : section.relocations) {
      code.relocations.push_back(resolve(entry, code.lines));
    }
  }

  void refuse_stray_bytes(const ElfSection& section, std::optional<int> line) const {
    if (!section.loaded || section.size == 0) return;
    if (section.name == ".text") {
      fail("this code is in no section; put '//@ real' or '//@ setup' above it", line);
    }
    fail(fmt::format("this goes to the section {}, which is not loaded; constants belong in "
                     "'//@ support', and writable data in the memory at x28",
                     quote(section.name)),
         line);
  }

  Relocation resolve(const ElfRelocation& entry, const LineTable& lines) const {
    const ElfSymbol& symbol = elf_.symbols[entry.symbol];
    const std::optional<Piece> target = piece_of(symbol.section);
    if (code_.linked && code_.linked->roots.contains(symbol.name)) {
      return {entry.offset, entry.type, {}, code_.linked->roots.find(symbol.name)->second};
    }
    if (!target && symbol.section != SHN_ABS && entry.symbol != STN_UNDEF) {
      fail(fmt::format("{} is not defined in this side's code or in '//@ support'",
                       symbol.name.empty() ? "the label" : quote(symbol.name)),
           lines.at(entry.offset));
    }
    return {entry.offset, entry.type, target, symbol.value + entry.addend};
  }

  // The assembler puts the literal pool at the end of the body, where it would be executed. This
  // moves it to a piece of its own, and adds relocations for the loads that refer to it.
  void split_off_literals() {
    PieceCode& body = code_[Piece::Body];
    const auto marker = std::find_if(elf_.symbols.begin(), elf_.symbols.end(),
                                     [](const ElfSymbol& s) { return s.name == kBodyEndSymbol; });
    const std::uint64_t end = marker == elf_.symbols.end() ? 0 : marker->value;
    if (end % kWordBytes != 0 || end > body.bytes()) {
      fail("the body is not whole instructions; data belongs in '//@ support'",
           body.lines.at(end - 1));
    }
    if (end == body.bytes()) return;

    constexpr std::uint64_t kLargestLiteral = 16;
    const std::uint64_t start = end / kLargestLiteral * kLargestLiteral;
    PieceCode& literals = code_[Piece::Literals];
    literals.alignment = kLargestLiteral;
    literals.words.resize((end - start) / kWordBytes);
    literals.words.insert(literals.words.end(), body.words.begin() + end / kWordBytes,
                          body.words.end());
    literals.data_from[0] = true;
    body.words.resize(end / kWordBytes);
    if (body.alignment <= kLargestLiteral) body.alignment = kWordBytes;

    std::erase_if(body.relocations, [&](Relocation relocation) {
      if (relocation.offset < end) return false;
      relocation.offset -= start;
      literals.relocations.push_back(relocation);
      return true;
    });
    for (std::uint64_t offset = 0; offset < end; offset += kWordBytes) {
      const std::optional<MemoryAccess> load = decode(body.words[offset / kWordBytes]).memory;
      if (!load || load->addressing != Addressing::Literal ||
          std::cmp_less(load->offset, end - offset))
        continue;
      body.relocations.push_back(
          {offset, R_AARCH64_LD_PREL_LO19, Piece::Literals, offset + load->offset - start});
    }
  }

  const ElfObject& elf_;
  std::map<std::size_t, LineTable> lines_;
  const std::string& file_;
  ObjectCode code_;
};

}  // namespace

void LineTable::add(std::uint64_t offset, int line) {
  while (!starts_.empty() && starts_.back().first >= offset) starts_.pop_back();
  if (starts_.empty() || starts_.back().second != line) starts_.emplace_back(offset, line);
}

std::optional<int> LineTable::at(std::uint64_t offset) const {
  const auto after = std::partition_point(starts_.begin(), starts_.end(),
                                          [&](const auto& start) { return start.first <= offset; });
  if (after == starts_.begin()) return std::nullopt;
  return std::prev(after)->second;
}

const SymbolMap::value_type* symbol_at(const SymbolMap& symbols, std::uint64_t at) {
  const auto after = symbols.upper_bound(at);
  return after == symbols.begin() || std::prev(after)->second.empty() ? nullptr
                                                                      : &*std::prev(after);
}

std::optional<std::string> symbol_and_offset(const SymbolMap& symbols, std::uint64_t at) {
  const auto* symbol = symbol_at(symbols, at);
  if (symbol == nullptr) return std::nullopt;
  return fmt::format("{}+{:#x}", printable(symbol->second), at - symbol->first);
}

bool PieceCode::is_data(std::uint64_t offset) const {
  const auto after = data_from.upper_bound(offset);
  return after != data_from.begin() && std::prev(after)->second;
}

std::string section_name(Piece piece) { return fmt::format(".m1pmu.{}", static_cast<int>(piece)); }

Words to_words(std::string_view bytes) {
  static_assert(std::endian::native == std::endian::little);
  Words words((bytes.size() + kWordBytes - 1) / kWordBytes);
  if (!bytes.empty()) std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

ObjectCode read_object_code(const ElfObject& elf, const std::vector<InputLine>& input,
                            std::shared_ptr<const LinkedCode> linked, const std::string& file) {
  return ObjectReader(elf, file).read(input, std::move(linked));
}

}  // namespace m1pmu
