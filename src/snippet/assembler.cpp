#include "snippet/assembler.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <numeric>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "host/process.h"
#include "snippet/elf.h"

namespace m1pmu {
namespace {

constexpr std::string_view kInputName = "m1pmu-input.s";
constexpr std::string_view kOutputName = "m1pmu-output.o";

struct Diagnostic {
  std::optional<int> line;
  std::string message;
};

struct AssemblerRun {
  std::string object;
  std::vector<Diagnostic> errors;
};

std::vector<Diagnostic> parse_diagnostics(std::string_view output) {
  std::vector<Diagnostic> errors;
  for (const std::string_view line : split(output, '\n')) {
    for (const std::string_view severity : {": Error: ", ": Fatal error: "}) {
      const std::size_t at = line.find(severity);
      if (at == std::string_view::npos) continue;
      const std::vector<std::string_view> place = split(line.substr(0, at), ':');
      Diagnostic error{{}, std::string(line.substr(at + severity.size()))};
      if (place.size() == 2 && place[0] == kInputName) error.line = parse_unsigned(place[1]);
      if (place[0] != kInputName) error.message = line;  // in a file that the snippet includes
      errors.push_back(std::move(error));
      break;
    }
  }
  return errors;
}

// Throws if the assembler ran into a limit rather than into an error in its input.
void check_assembler_limits(const ProcessResult& result, const std::string& file) {
  std::string excess;
  if (result.end == ProcessResult::End::TimedOut) {
    excess = fmt::format("{} s", limits::kAssemblerTime.count());
  } else if (result.end == ProcessResult::End::Signalled && result.status == SIGXFSZ) {
    excess = format_bytes(limits::kCodeBytes) + " of code";
  } else if (result.end == ProcessResult::End::Signalled ||
             result.err.find("out of memory") != std::string::npos ||
             result.err.find("memory exhausted") != std::string::npos) {
    excess = format_bytes(limits::kAssemblerMemoryBytes) + " of memory";
  } else {
    return;
  }
  throw Error(ErrorKind::Limit,
              fmt::format("assembling went past the limit of {}; look for a runaway .rept, .space "
                          "or macro",
                          excess),
              file);
}

AssemblerRun run_assembler(std::string_view input, const Symbols& symbols,
                           const std::string& file) {
  const std::optional<std::filesystem::path> assembler = find_assembler();
  if (!assembler) {
    throw Error(ErrorKind::Assembly,
                "GNU as for AArch64 was not found; install binutils (on other machines than arm64, "
                "binutils-aarch64-linux-gnu), or set M1PMU_AS",
                file);
  }
  // Every extension of M1 to M4 but SME. A core that lacks one faults on it.
  std::vector<std::string> command = {*assembler, "-march=armv8.6-a+sha3+fp16fml+crypto", "-o",
                                      std::string(kOutputName), std::string(kInputName)};
  command.push_back("-I" + (std::filesystem::current_path() / file).parent_path().string());
  for (const auto& [name, value] : symbols) {
    command.insert(command.end(), {"--defsym", fmt::format("{}={}", name, value)});
  }
  const TemporaryFolder folder;
  write_file(folder.path() / kInputName, input, IfExists::Refuse);
  // .incbin reads any file that the assembler may, so it does not run as root under sudo.
  const std::optional<Account> caller = sudo_caller();
  for (const std::filesystem::path& path : {folder.path() / kInputName, folder.path()}) {
    if (caller && chown(path.c_str(), caller->user, caller->group) != 0) {
      throw Error(ErrorKind::Io, "cannot hand it to the user who ran sudo: " + errno_text(errno),
                  path);
    }
  }
  constexpr std::uint64_t kObjectBytes = 2 * limits::kCodeBytes;
  const ProcessResult result = run_process(command, {.folder = folder.path(),
                                                     .environment = {"LC_ALL=C"},
                                                     .timeout = limits::kAssemblerTime,
                                                     .output_bytes = kMiB,
                                                     .memory_bytes = limits::kAssemblerMemoryBytes,
                                                     .file_bytes = kObjectBytes,
                                                     .account = caller});
  if (result.succeeded()) return {read_bytes(folder.path() / kOutputName, kObjectBytes), {}};
  check_assembler_limits(result, file);
  AssemblerRun run{{}, parse_diagnostics(result.err)};
  if (run.errors.empty()) run.errors.push_back({{}, "the assembler failed: " + quote(result.err)});
  return run;
}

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
  const AssemblerRun run = run_assembler(input, {}, {});
  if (run.errors.empty()) {
    const ElfObject elf = parse_elf(run.object);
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

std::optional<std::filesystem::path> find_assembler() {
  if (const char* chosen = std::getenv("M1PMU_AS"); chosen != nullptr && *chosen != 0) {
    return find_program(chosen);
  }
#ifdef __aarch64__
  if (auto native = find_program("as")) return native;
#endif
  return find_program("aarch64-linux-gnu-as");
}

ObjectCode assemble_side(const Snippet& snippet, Side side, const Symbols& symbols) {
  const SideInput input(snippet, side == Side::Real ? snippet.real : snippet.fake.value());
  const AssemblerRun run = run_assembler(input.text(), symbols, snippet.file);
  if (run.errors.empty()) return read_object_code(run.object, input.checkpoints(), snippet.file);
  Diagnostic first = run.errors.front();
  if (first.line) first.line = std::min(*first.line, input.last_line());
  constexpr std::size_t kLongestMessage = 300;
  throw Error(ErrorKind::Assembly, first.message.substr(0, kLongestMessage), snippet.file,
              first.line);
}

std::vector<std::optional<Words>> assemble_each(const std::vector<std::string>& texts) {
  std::vector<std::size_t> indices(texts.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<std::optional<Words>> results(texts.size());
  assemble_together(texts, std::move(indices), results);
  return results;
}

}  // namespace m1pmu
