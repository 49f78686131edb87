#include "snippet/object/assembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "snippet/object/elf.h"

namespace m1pmu {
namespace {

// One side as the assembler's input. Each line keeps its number, so errors need no translating.
class SideInput {
 public:
  SideInput(const Snippet& snippet, const SideSource& side) {
    std::map<int, std::pair<std::optional<Piece>, std::string_view>> lines;
    const auto gather = [&](const Section& section, std::optional<Piece> piece) {
      for (const SourceLine& line : section) lines[line.number] = {piece, line.text};
    };
    gather(snippet.preamble, std::nullopt);
    gather(snippet.setup, Piece::Setup);
    gather(side.setup, Piece::SideSetup);
    gather(side.body, Piece::Body);
    gather(snippet.support, Piece::Support);
    for (const auto& [number, line] : lines) add(number, line.first, line.second);
    finish();
  }

  const std::string& text() const { return text_; }
  const std::vector<int>& checkpoints() const { return checkpoints_; }
  // Where an error at the end of the input, such as an unclosed .rept, is shown.
  int last_line() const { return last_line_; }

 private:
  void enter(std::optional<Piece> piece) {
    text_ += piece ? fmt::format(".section {},\"ax\";", section_name(*piece)) : ".text;";
    piece_ = piece;
  }

  void checkpoint(int line) {
    text_ += fmt::format("{}{}:;", kCheckpointPrefix, line);
    checkpoints_.push_back(line);
  }

  void add(int number, std::optional<Piece> piece, std::string_view line) {
    text_.append(number - last_line_, '\n');
    last_line_ = number;
    if (checkpoints_.empty() || piece != piece_) {
      enter(piece);
      checkpoint(number);
    }
    // Compilers' output starts with ".text", which would lead out of the section.
    if (to_lower(trim(line)) == ".text") return;
    // Only a numeric label can be defined again in each turn of a .rept or use of a macro.
    text_ += fmt::format("987654:.pushsection {};.long 987654b,{};.popsection;{}", kLineSection,
                         number, line);
  }

  void finish() {
    text_ += '\n';
    checkpoint(last_line_ + 1);
    for (const Piece piece : {Piece::Setup, Piece::SideSetup}) {
      enter(piece);
      text_ += "b 987655f;.ltorg;.balign 4;987655:;";
    }
    enter(Piece::Body);
    text_ += fmt::format("{}:\n", kBodyEndSymbol);
  }

  std::string text_;
  std::vector<int> checkpoints_;
  std::optional<Piece> piece_;
  int last_line_ = 1;
};

// Assembles texts together. Those that the assembler blames are left out, and the rest tried again.
void assemble_together(const std::vector<std::string>& texts, std::vector<std::size_t> indices,
                       std::vector<std::optional<Words>>& results) {
  if (indices.empty()) return;
  std::string input;
  std::vector<std::size_t> owner_of_line = {indices.front()};
  for (const std::size_t index : indices) {
    const std::string part =
        fmt::format(".text;.balign 4;m1pmu.begin.{0}:\n{1}\nm1pmu.end.{0}:\n", index, texts[index]);
    owner_of_line.insert(owner_of_line.end(), std::count(part.begin(), part.end(), '\n'), index);
    input += part;
  }
  const ToolRun run = run_assembler(input, {}, {});
  if (run.errors.empty()) {
    const ElfObject elf = parse_elf(run.output);
    std::map<std::string_view, const ElfSymbol*> symbols;
    for (const ElfSymbol& symbol : elf.symbols) symbols[symbol.name] = &symbol;
    for (const std::size_t index : indices) {
      const auto begin = symbols.find(fmt::format("m1pmu.begin.{}", index));
      const auto end = symbols.find(fmt::format("m1pmu.end.{}", index));
      if (begin == symbols.end() || end == symbols.end()) continue;
      if (begin->second->section != end->second->section) continue;
      const std::string_view bytes = elf.sections.at(begin->second->section).bytes;
      results[index] = to_words(bytes.substr(0, end->second->value).substr(begin->second->value));
    }
    return;
  }

  std::set<std::size_t> blamed;
  for (const Diagnostic& error : run.errors) {
    const std::size_t line = error.line.value_or(0);
    if (line > 0 && line < owner_of_line.size()) blamed.insert(owner_of_line[line]);
  }
  if (!blamed.empty()) {
    std::erase_if(indices, [&](std::size_t index) { return blamed.contains(index); });
    assemble_together(texts, std::move(indices), results);
  } else if (indices.size() > 1) {
    const auto middle = indices.begin() + std::ssize(indices) / 2;
    assemble_together(texts, {indices.begin(), middle}, results);
    assemble_together(texts, {middle, indices.end()}, results);
  }
}

}  // namespace

ObjectCode assemble_side(const Snippet& snippet, Side side, const Symbols& symbols) {
  const SideInput input(snippet, side == Side::Real ? snippet.real : snippet.fake.value());
  ToolRun run = run_assembler(input.text(), symbols, snippet.file);
  for (Diagnostic& error : run.errors) {
    if (error.line) error.line = std::min(*error.line, input.last_line());
  }
  throw_first_error(run, snippet.file);
  return read_object_code(run.output, input.checkpoints(), snippet.file);
}

std::vector<std::optional<Words>> assemble_each(const std::vector<std::string>& texts) {
  std::vector<std::size_t> indices(texts.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<std::optional<Words>> results(texts.size());
  assemble_together(texts, std::move(indices), results);
  return results;
}

}  // namespace m1pmu
