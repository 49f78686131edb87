#include "snippet/object/toolchain.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "host/process.h"

namespace m1pmu {
namespace {

constexpr std::string_view kToolInput = "m1pmu-input.s";
constexpr std::string_view kToolOutput = "m1pmu-output.o";
constexpr std::uint64_t kToolOutputBytes = 2 * limits::kCodeBytes;

#ifdef __aarch64__
constexpr bool kNativeTools = true;
#else
constexpr bool kNativeTools = false;
#endif

// Reads "FILE:LINE: Error: TEXT", and a compiler's "FILE:LINE:COLUMN: error: TEXT". An error in
// another file than `input_name`, which the input includes, keeps that file's name.
std::vector<Diagnostic> parse_diagnostics(std::string_view output, const std::string& input_name) {
  std::vector<Diagnostic> errors;
  for (const std::string_view line : split(output, '\n')) {
    for (const std::string_view severity :
         {": Error: ", ": Fatal error: ", ": error: ", ": fatal error: "}) {
      const std::size_t at = line.find(severity);
      if (at == std::string_view::npos) continue;
      Diagnostic error{{}, std::string(line)};
      if (line.starts_with(input_name + ':')) {
        error.message = line.substr(at + severity.size());
        error.line = parse_unsigned(split(line.substr(input_name.size() + 1), ':').front());
      }
      errors.push_back(std::move(error));
      break;
    }
  }
  return errors;
}

// The limit that a tool ran into, if it did not just find an error in its input.
std::optional<std::string> limit_reached(const ProcessResult& result) {
  const auto says = [&](std::string_view words) {
    return result.err.find(words) != std::string::npos;
  };
  const bool signalled = result.end == ProcessResult::End::Signalled;
  if (result.end == ProcessResult::End::TimedOut) {
    return fmt::format("{} s", limits::kAssemblerTime.count());
  }
  if ((signalled && result.status == SIGXFSZ) || says("File size limit exceeded")) {
    return format_bytes(limits::kCodeBytes) + " of code";
  }
  if (signalled || says("out of memory") || says("memory exhausted")) {
    return format_bytes(limits::kAssemblerMemoryBytes) + " of memory";
  }
  return std::nullopt;
}

ProcessOptions tool_options() {
  return {.environment = {"LC_ALL=C"},
          .timeout = limits::kAssemblerTime,
          .output_bytes = kMiB,
          .memory_bytes = limits::kAssemblerMemoryBytes,
          .file_bytes = kToolOutputBytes,
          .account = sudo_caller()};
}

// A folder that holds a tool's input, and that the tool may write to.
class ToolFolder {
 public:
  explicit ToolFolder(std::string_view text) {
    write_file(input(), text, IfExists::Refuse);
    const std::optional<Account> caller = sudo_caller();
    for (const std::filesystem::path& owned : {input(), path()}) {
      if (caller && chown(owned.c_str(), caller->user, caller->group) != 0) {
        throw Error(ErrorKind::Io, "cannot hand it to the user who ran sudo: " + errno_text(errno),
                    owned);
      }
    }
  }

  const std::filesystem::path& path() const { return folder_.path(); }
  std::filesystem::path input() const { return path() / kToolInput; }
  std::filesystem::path output() const { return path() / kToolOutput; }

  ToolRun collect(const ProcessResult& result, std::string_view tool,
                  const std::string& input_name) const {
    std::error_code absent;
    // Root must not follow a link that the caller's tool has left.
    const bool wrote = is_regular_file(std::filesystem::symlink_status(output(), absent));
    if (result.succeeded() && wrote) return {read_bytes(output(), kToolOutputBytes), {}};
    ToolRun run{{}, parse_diagnostics(result.err, input_name)};
    if (run.errors.empty()) {
      run.errors.push_back(
          {{}, fmt::format("the {} gave no output: {}", tool, quote(trim(result.err)))});
    }
    return run;
  }

 private:
  TemporaryFolder folder_;
};

std::filesystem::path folder_of_source(const std::string& file) {
  return (std::filesystem::current_path() / file).parent_path();
}

std::string default_compiler(bool for_cpp, const std::string& file) {
  const std::string gcc = for_cpp ? "g++" : "gcc";
  const std::string cross = "aarch64-linux-gnu-" + gcc;
  for (const std::string& name : {kNativeTools ? gcc : cross, cross, std::string("clang")}) {
    if (find_program(name)) return name;
  }
  throw Error(ErrorKind::Assembly,
              fmt::format("no {} compiler for AArch64 was found; install {}{} or clang, or name "
                          "one with --cc",
                          for_cpp ? "C++" : "C", gcc, kNativeTools ? "" : "-aarch64-linux-gnu"),
              file);
}

// As a C string, for #line.
std::string as_c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool plain = c != '"' && c != '\\' && c != '\n' && c != '\r';
    literal += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<int>(c));
  }
  return literal + '"';
}

// GCC's assembler blames a line of a temporary file for an error in inline assembly. Above each
// such statement, GCC's output has a comment of the form: // LINE "FILE" 1
void locate_inline_assembly(Diagnostic& error, std::vector<std::string> command,
                            std::string_view input, const std::string& file) {
  constexpr std::string_view kSeverity = ": Error: ";
  const std::size_t end = error.message.find(kSeverity);
  const auto step = std::find(command.begin(), command.end(), "-c");
  if (end == std::string::npos || step == command.end()) return;
  const std::uint64_t blamed =
      parse_unsigned(split(std::string_view(error.message).substr(0, end), ':').back()).value_or(0);
  error.message = "in inline assembly: " + error.message.substr(end + kSeverity.size());
  *step = "-S";
  const std::string assembly = run_compiler(std::move(command), input, file).output;
  std::vector<std::string_view> lines = split(assembly, '\n');
  lines.resize(std::min<std::uint64_t>(lines.size(), blamed));
  for (const std::string_view line : lines) {
    if (!line.starts_with("// ") || !line.ends_with("\" 1")) continue;
    const bool ours = line.ends_with('"' + file + "\" 1");
    error.line = ours ? parse_unsigned(split_words(line)[1]) : std::nullopt;
  }
}

}  // namespace

std::optional<std::filesystem::path> find_assembler() {
  if (const char* chosen = std::getenv("M1PMU_AS"); chosen != nullptr && *chosen != 0) {
    return find_program(chosen);
  }
  if (auto native = kNativeTools ? find_program("as") : std::nullopt) return native;
  return find_program("aarch64-linux-gnu-as");
}

ToolRun run_assembler(std::string_view input, const Symbols& symbols, const std::string& file) {
  const std::optional<std::filesystem::path> assembler = find_assembler();
  if (!assembler) {
    throw Error(ErrorKind::Assembly,
                "GNU as for AArch64 was not found; install binutils (on other machines than arm64, "
                "binutils-aarch64-linux-gnu), or set M1PMU_AS",
                file);
  }
  // Every extension that this assembler knows. A core that lacks one faults on it.
  std::vector<std::string> command = {*assembler, "-march=all", "-o", std::string(kToolOutput),
                                      std::string(kToolInput)};
  command.push_back("-I" + folder_of_source(file).string());
  for (const auto& [name, value] : symbols) {
    command.insert(command.end(), {"--defsym", fmt::format("{}={}", name, value)});
  }
  const ToolFolder folder(input);
  ProcessOptions options = tool_options();
  options.folder = folder.path();
  const ProcessResult result = run_process(command, options);
  if (const auto limit = result.succeeded() ? std::nullopt : limit_reached(result)) {
    throw Error(ErrorKind::Limit,
                fmt::format("assembling went past the limit of {}; look for a runaway .rept, "
                            ".space or macro",
                            *limit),
                file);
  }
  return folder.collect(result, "assembler", std::string(kToolInput));
}

// The compiler gets a copy of the decoded text, so a file in UTF-16 or from a pipe compiles too. It
// runs in the user's folder, where the paths in --cflags start.
ToolRun run_compiler(std::vector<std::string> command, std::string_view input,
                     const std::string& file) {
  const ToolFolder folder(fmt::format("#line 1 {}\n{}\n", as_c_string(file), input));
  std::vector<std::string> whole = command;
  whole.insert(whole.end(), {"-iquote", folder_of_source(file), "-fdiagnostics-color=never", "-o",
                             folder.output(), folder.input()});
  ProcessOptions options = tool_options();
  options.environment.push_back("TMPDIR=" + folder.path().string());
  options.own_group = true;
  const ProcessResult result = run_process(whole, options);
  if (const auto limit = result.succeeded() ? std::nullopt : limit_reached(result)) {
    throw Error(ErrorKind::Limit,
                fmt::format("compiling went past the limit of {}; compile the file yourself, and "
                            "name the .o",
                            *limit),
                file);
  }
  ToolRun run = folder.collect(result, "compiler", file);
  if (!run.errors.empty() && run.errors.front().message.starts_with(folder.path().string())) {
    locate_inline_assembly(run.errors.front(), std::move(command), input, file);
  }
  return run;
}

void throw_first_error(const ToolRun& run, const std::string& file) {
  constexpr std::size_t kLongestMessage = 300;
  if (run.errors.empty()) return;
  const Diagnostic& first = run.errors.front();
  throw Error(ErrorKind::Assembly, first.message.substr(0, kLongestMessage), file, first.line);
}

Compiler find_compiler(const std::optional<std::string>& chosen, bool for_cpp,
                       const std::string& file) {
  Compiler compiler{chosen ? split_flags(*chosen) : std::vector{default_compiler(for_cpp, file)}};
  if (chosen && find_program(*chosen)) compiler.command = {*chosen};  // a path may hold spaces
  if (compiler.command.empty() || !find_program(compiler.command.front())) {
    throw Error(ErrorKind::Assembly,
                fmt::format("the compiler {} was not found; install it (for AArch64 on other "
                            "machines: gcc-aarch64-linux-gnu or clang), or correct --cc",
                            quote(chosen.value_or(""))),
                file);
  }
  const auto ask = [&](const char* question) {
    std::vector<std::string> command = compiler.command;
    command.emplace_back(question);
    return std::string(trim(split(run_process(command, tool_options()).out, '\n').front()));
  };
  compiler.version = ask("--version");
  const std::string machine = ask("-dumpmachine");
  if (machine.empty() || machine.starts_with("aarch64")) return compiler;
  if (compiler.version.find("clang") == std::string::npos) {
    throw Error(ErrorKind::Assembly,
                fmt::format("{} compiles for {}; install gcc-aarch64-linux-gnu and drop --cc, or "
                            "use --cc clang",
                            quote(compiler.command.front()), quote(machine)),
                file);
  }
  compiler.command.emplace_back("--target=aarch64-linux-gnu");
  return compiler;
}

std::vector<std::string> split_flags(std::string_view text) {
  std::vector<std::string> words(1);
  char open_quote = 0;
  for (const char c : text) {
    if (c == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (c == '"' || c == '\'')) {
      open_quote = c;
    } else if (open_quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, std::string());
  return words;
}

}  // namespace m1pmu
