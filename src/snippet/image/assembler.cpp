#include "snippet/image/assembler.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "snippet/image/linked_code.h"

namespace m1pmu {
namespace {

// One side as the assembler's input, with its sections in the order of the file.
class SideInput {
 public:
  SideInput(const Snippet& snippet, const SideSource& side) : on_fault_(side.on_fault) {
    std::vector<std::pair<const Section*, Piece>> sections = {{&snippet.setup, Piece::Setup},
                                                              {&side.setup, Piece::SideSetup},
                                                              {&side.body, Piece::Body},
                                                              {&snippet.support, Piece::Support}};
    std::ranges::stable_sort(sections, {}, [](const auto& one) {
      const auto first = std::ranges::find_if(*one.first, &SourceLine::number);
      return first == one.first->end() ? std::numeric_limits<int>::max() : first->number;
    });
    add(snippet.preamble, std::nullopt);
    for (const auto& [section, piece] : sections) add(*section, piece);
    finish();
  }

  std::string text;
  std::vector<InputLine> lines;

 private:
  void enter(std::optional<Piece> piece) {
    text += piece ? fmt::format(".section {},\"ax\";", section_name(*piece)) : ".text;";
  }

  void add(const Section& section, std::optional<Piece> piece) {
    for (int index = 0; const SourceLine& line : section) {
      if (index == 0) enter(piece);
      if (index == 0) text += fmt::format("{}{}:;", kCheckpointPrefix, lines.size());
      if (index == 0 && piece == Piece::Body && on_fault_) {
        const std::string& label = on_fault_->text;
        text +=
            fmt::format(".set {},{}{};", kOnFaultSymbol, label, parse_unsigned(label) ? "f" : "");
      }
      // Drop the ".text" with which a compiler's output starts, since it would leave this section.
      if (to_lower(trim(line.text)) != ".text") {
        // Record this line's address in the line section. The label is numeric, because only such a
        // label may be defined again in each turn of a .rept or each use of a macro.
        text += fmt::format("987654:.pushsection {};.long 987654b,{};.popsection;{}", kLineSection,
                            lines.size(), line.text);
      }
      text += '\n';
      lines.push_back({line.number, index, index == 0});
      ++index;
    }
  }

  // An error at the end of the input, such as an unclosed .rept, is shown at its last line.
  void finish() {
    text += fmt::format("{}{}:;", kCheckpointPrefix, lines.size());
    lines.push_back({lines.empty() ? 1 : lines.back().number, 0, true});
    for (const Piece piece : {Piece::Setup, Piece::SideSetup}) {
      enter(piece);
      text += "b 987655f;.ltorg;.balign 4;987655:;";
    }
    enter(Piece::Body);
    text += fmt::format("{}:\n", kBodyEndSymbol);
  }

  std::optional<SourceLine> on_fault_;
};

// Assembles the texts at `indices` in one run. If that fails, it drops the texts that the errors
// point to and tries again. If the errors point to none, it tries each half.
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

void check_fault_label(const ObjectCode& code, const SourceLine& label, const std::string& file) {
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorKind::Assembly, fmt::format("{} {}", quote(label.text), why), file,
                label.number);
  };
  if (!code.on_fault) return refuse("is not a label of the body or of '//@ support'");
  const auto [piece, offset] = *code.on_fault;
  if (piece != Piece::Body && piece != Piece::Support) {
    refuse("is in the set-up, and a repetition can go on only in the body or in '//@ support'");
  }
  if (offset % kWordBytes != 0 || offset > code[piece].bytes()) refuse("is not at an instruction");
}

}  // namespace

ObjectCode assemble_side(const Snippet& snippet, Side side, const Symbols& symbols) {
  const SideSource& source = side == Side::Real ? snippet.real : snippet.fake.value();
  const SideInput input(snippet, source);
  ToolRun run = run_assembler(input.text, symbols, snippet.file);
  for (Diagnostic& error : run.errors) {
    if (!error.line) continue;
    error.line =
        input.lines[std::clamp<std::size_t>(*error.line, 1, input.lines.size()) - 1].number;
    if (error.line == 0) error.line.reset();
  }
  throw_first_error(run, snippet.file);
  const ElfObject elf = parse_elf(run.output);
  if (snippet.objects.empty()) {
    ObjectCode code = read_object_code(elf, input.lines, nullptr, snippet.file);
    if (source.on_fault && !source.body.empty())
      check_fault_label(code, *source.on_fault, snippet.file);
    return code;
  }
  std::set<std::string> roots;
  for (const ElfSymbol& symbol : elf.symbols) {
    if (symbol.section == SHN_UNDEF && !symbol.name.empty()) roots.emplace(symbol.name);
  }
  const Address base = layout::kCode + static_cast<std::uint64_t>(side) * layout::kCodeStride;
  LinkedCode linked =
      read_linked_code(link_objects(snippet, roots, base), roots, base, snippet.file);
  return read_object_code(elf, input.lines, std::make_shared<LinkedCode>(std::move(linked)),
                          snippet.file);
}

std::vector<std::optional<Words>> assemble_each(const std::vector<std::string>& texts) {
  std::vector<std::size_t> indices(texts.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<std::optional<Words>> results(texts.size());
  assemble_together(texts, std::move(indices), results);
  return results;
}

}  // namespace m1pmu
