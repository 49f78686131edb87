#include "snippet/toolchain/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <future>
#include <mutex>

#include "base/text.h"

namespace m1pmu {
namespace {

// The words of --cc or --cflags, divided at spaces outside quotes. Nothing is expanded.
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

// Caches the answers of the compiler. Otherwise a scan would compile the same file at each point,
// and each of several files would compile all the others. Errors are cached too, since a file that
// runs into the time limit is the most costly to repeat.
template <typename Answer>
Answer remembered(const std::vector<std::string>& question, const std::function<Answer()>& ask) {
  constexpr std::size_t kMostAnswers = 256;
  static std::mutex mutex;
  static std::map<std::vector<std::string>, std::shared_future<Answer>> answers;
  std::unique_lock lock(mutex);
  if (answers.size() == kMostAnswers && !answers.contains(question)) answers.clear();
  const std::shared_future<Answer> answer =
      answers.try_emplace(question, std::async(std::launch::deferred, ask)).first->second;
  lock.unlock();
  return answer.get();
}

std::string ask_compiler(std::vector<std::string> command, const char* question) {
  command.emplace_back(question);
  return remembered<std::string>(command, [&] { return run_process(command, tool_options()).out; });
}

// The compiler reads a copy of the decoded text, so that a file in UTF-16 or from a pipe compiles
// too. It runs in the user's folder, since paths in --cflags are relative to that.
ToolRun compile_once(const Compiler& compiler, const std::vector<std::string>& step,
                     std::string_view input, const std::string& file) {
  std::vector<std::string> command = compiler.command;
  command.insert(command.end(), compiler.flags.begin(), compiler.flags.end());
  command.insert(command.end(), step.begin(), step.end());
  command.insert(command.end(), {"-iquote", folder_of_source(file), "-fdiagnostics-color=never",
                                 fmt::format("#line 1 {}\n{}\n", as_c_string(file), input)});
  return remembered<ToolRun>(command, [&] {
    const Tool tool("compiling", "compile the file yourself, and name the .o", file);
    command.back() = tool.add(Tool::kInput, command.back());
    command.insert(command.end(), {"-o", tool.output()});
    return tool.run(command, file, false);
  });
}

// Finds the source line of an error in inline assembly, which GCC's assembler reports at a line of
// a temporary file. It compiles again with -S, and reads the comment that GCC puts above each such
// statement: // LINE "FILE" 1
void locate_inline_assembly(Diagnostic& error, const Compiler& compiler,
                            std::vector<std::string> step, std::string_view input,
                            const std::string& file) {
  constexpr std::string_view kSeverity = ": Error: ";
  const std::size_t end = error.message.find(kSeverity);
  if (end == std::string::npos) return;
  const std::uint64_t blamed =
      parse_unsigned(split(std::string_view(error.message).substr(0, end), ':').back()).value_or(0);
  error.message = "in inline assembly: " + error.message.substr(end + kSeverity.size());
  std::ranges::replace(step, std::string("-c"), std::string("-S"));
  const std::string assembly = compile_once(compiler, step, input, file).output;
  std::vector<std::string_view> lines = split(assembly, '\n');
  lines.resize(std::min<std::uint64_t>(lines.size(), blamed));
  for (const std::string_view line : lines) {
    if (!line.starts_with("// ") || !line.ends_with("\" 1")) continue;
    const bool ours = line.ends_with('"' + file + "\" 1");
    error.line = ours ? parse_unsigned(split_words(line)[1]) : std::nullopt;
  }
}

// Whether the error suggests that the C library for AArch64 is not installed. The compiler then
// finds no standard headers, or finds the host's, whose own includes fail.
bool lacks_c_library(std::string_view message) {
  const auto says = [&](std::string_view words) { return message.find(words) != message.npos; };
  return (says("file not found") || says("No such file")) &&
         std::ranges::any_of(std::array{"bits/", "gnu/stubs", "stdint.h", "stdio.h", "stdlib.h",
                                        "string.h", "math.h", "assert.h", "inttypes.h"},
                             says);
}

}  // namespace

ToolRun Compiler::run(const std::vector<std::string>& step, std::string_view input,
                      const std::string& file) const {
  ToolRun run = compile_once(*this, step, input, file);
  if (run.errors.empty()) return run;
  Diagnostic& first = run.errors.front();
  locate_inline_assembly(first, *this, step, input, file);
  if (lacks_c_library(first.message)) first.message += fmt::format("; {}", kInstallCLibrary);
  return run;
}

Compiler find_compiler(const CodeOptions& options, bool for_cpp, const std::string& file) {
  const std::optional<std::string>& chosen = options.compiler;
  Compiler compiler{chosen ? split_flags(*chosen) : std::vector{default_compiler(for_cpp, file)}};
  if (chosen && find_program(*chosen)) compiler.command = {*chosen};  // a path may hold spaces
  if (compiler.command.empty() || !find_program(compiler.command.front())) {
    throw Error(ErrorKind::Assembly,
                fmt::format("the compiler {} was not found; install it (for AArch64 on other "
                            "machines: gcc-aarch64-linux-gnu or clang), or correct --cc",
                            quote(chosen.value_or(""))),
                file);
  }
  compiler.flags = split_flags(options.flags.value_or(""));
  const auto names_cpu = [](const std::string& flag) {
    return flag.starts_with("-march=") || flag.starts_with("-mcpu=");
  };
  if (!options.architecture.empty() && std::ranges::none_of(compiler.flags, names_cpu) &&
      std::ranges::none_of(compiler.command, names_cpu)) {
    compiler.flags.insert(compiler.flags.begin(), "-march=" + options.architecture);
  }
  compiler.version = trim(split(ask_compiler(compiler.command, "--version"), '\n').front());
  const std::string machine(trim(ask_compiler(compiler.command, "-dumpmachine")));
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

std::vector<std::string> find_library_folders(const CodeOptions& options) try {
  const std::string answer =
      ask_compiler(find_compiler(options, false, "").command, "-print-search-dirs");
  constexpr std::string_view kKey = "libraries: =";
  std::vector<std::string> folders;
  for (const std::string_view line : split(answer, '\n')) {
    if (!line.starts_with(kKey)) continue;
    for (const auto folder : split(line.substr(kKey.size()), ':')) folders.emplace_back(folder);
  }
  return folders;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::Assembly) throw;
  if (!kNativeTools) return {"/usr/aarch64-linux-gnu/lib"};
  return {"/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"};
}

}  // namespace m1pmu
