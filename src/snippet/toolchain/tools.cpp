#include "snippet/toolchain/tools.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kToolOutputBytes = 2 * limits::kCodeBytes;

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

void hand_to_caller(const std::filesystem::path& path) {
  const std::optional<Account> caller = sudo_caller();
  if (!caller || lchown(path.c_str(), caller->user, caller->group) == 0) return;
  throw Error(ErrorKind::Io, "cannot hand it to the user who ran sudo: " + errno_text(errno), path);
}

}  // namespace

std::optional<std::filesystem::path> find_binutil(const std::string& name) {
  const char* chosen = std::getenv(("M1PMU_" + to_upper(name)).c_str());
  if (chosen != nullptr && *chosen != 0) return find_program(chosen);
  // Plain "ld" may be another linker than GNU's.
  const std::string program = name == "ld" ? "ld.bfd" : name;
  if (auto native = kNativeTools ? find_program(program) : std::nullopt) return native;
  return find_program("aarch64-linux-gnu-" + program);
}

std::string require_binutil(const std::string& name, const std::string& file) {
  if (const auto path = find_binutil(name)) return *path;
  throw Error(ErrorKind::Assembly,
              fmt::format("GNU {} for AArch64 was not found; install binutils (on other machines "
                          "than arm64, binutils-aarch64-linux-gnu), or set M1PMU_{}",
                          name, to_upper(name)),
              file);
}

ProcessOptions tool_options() {
  return {.environment = {"LC_ALL=C"},
          .timeout = limits::kAssemblerTime,
          .output_bytes = kMiB,
          .memory_bytes = limits::kAssemblerMemoryBytes,
          .file_bytes = kToolOutputBytes,
          .account = sudo_caller(),
          .own_group = true};
}

void throw_first_error(const ToolRun& run, const std::string& file) {
  constexpr std::size_t kLongestMessage = 400;
  if (run.errors.empty()) return;
  const Diagnostic& first = run.errors.front();
  throw Error(ErrorKind::Assembly, first.message.substr(0, kLongestMessage), file, first.line);
}

Tool::Tool(std::string_view activity, std::string_view remedy, std::string file)
    : activity_(activity), remedy_(remedy), file_(std::move(file)) {}

std::filesystem::path Tool::add(std::string_view name, std::string_view bytes) const {
  std::filesystem::path path = folder_.path() / name;
  write_file(path, bytes, IfExists::Refuse);
  hand_to_caller(path);
  return path;
}

ToolRun Tool::run(const std::vector<std::string>& command, const std::string& input_name,
                  bool in_own_folder) const {
  // Hand the folder over only now, so that the calling user cannot tamper with it while root writes
  // into it.
  hand_to_caller(folder_.path());
  ProcessOptions options = tool_options();
  options.environment.push_back("TMPDIR=" + folder_.path().string());
  if (in_own_folder) options.folder = folder_.path();
  const ProcessResult result = run_process(command, options);
  if (const auto limit = result.succeeded() ? std::nullopt : limit_reached(result)) {
    throw Error(ErrorKind::Limit,
                fmt::format("{} went past the limit of {}; {}", activity_, *limit, remedy_), file_);
  }
  std::error_code absent;
  // Root must not follow a link that the caller's tool has left.
  const bool wrote = is_regular_file(std::filesystem::symlink_status(output(), absent));
  if (result.succeeded() && wrote) return {read_bytes(output(), kToolOutputBytes), {}};
  ToolRun run{result.out + result.err, parse_diagnostics(result.err, input_name)};
  if (run.errors.empty()) {
    run.errors.push_back(
        {{}, fmt::format("{} gave no output: {}", activity_, quote(trim(result.err)))});
  }
  return run;
}

std::filesystem::path folder_of_source(const std::string& file) {
  return (std::filesystem::current_path() / file).parent_path();
}

ToolRun run_assembler(std::string_view input, const Symbols& symbols, const std::string& file,
                      bool for_debugging) {
  // -march=all enables every extension that this assembler knows. A core that lacks one faults on
  // its instructions.
  std::vector<std::string> command = {require_binutil("as", file), "-march=all",
                                      "-I" + folder_of_source(file).string()};
  if (for_debugging) command.emplace_back("--gdwarf-4");
  for (const auto& [symbol, value] : symbols) {
    command.insert(command.end(), {"--defsym", fmt::format("{}={}", symbol, value)});
  }
  // Cache the last two results. A pasted loop is assembled once for its trial run and again for its
  // real runs, with one other text in between.
  struct Assembled {
    std::vector<std::string> command;
    std::string input;
    std::string file;
    std::string object;
  };
  thread_local std::array<Assembled, 2> recent;
  for (const Assembled& one : recent) {
    if (one.command == command && one.input == input && one.file == file) return {one.object, {}};
  }

  const Tool tool("assembling", "look for a runaway .rept, .space or macro", file);
  const std::string name = tool.add(Tool::kInput, input).filename();
  std::vector<std::string> whole = command;
  // The debug information would name only the temporary copy. So map the copy's folder to the path
  // of the user's file, which find_source_lines() then recovers.
  if (for_debugging) {
    whole.insert(whole.end(), {"--debug-prefix-map",
                               fmt::format("{}={}", canonical(tool.output().parent_path()).string(),
                                           (std::filesystem::current_path() / file).string())});
  }
  whole.insert(whole.end(), {"-o", tool.output(), name});
  ToolRun run = tool.run(whole, name);
  const bool reads_files = to_upper(input).find(".INC") != std::string::npos;
  if (run.errors.empty() && !reads_files && input.size() + run.output.size() < kMiB)
    recent[1] =
        std::exchange(recent[0], {std::move(command), std::string(input), file, run.output});
  return run;
}

}  // namespace m1pmu
