#include "import/perf/perf_tool.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "host/distribution.h"
#include "host/process.h"

namespace m1pmu {
namespace {

constexpr std::string_view kPerfVersionPrefix = "perf version ";

ProcessResult run_perf(const std::vector<std::string>& command,
                       const std::function<void(std::string_view)>& take_output = {}) {
  // The timeout is long because unwinding with DWARF takes milliseconds a sample, so a large file
  // may take hours.
  return run_process(command, {.environment = PerfTool::environment(),
                               .timeout = std::chrono::days(1),
                               .own_group = true,
                               .take_output = take_output});
}

}  // namespace

std::string perf_complaint(std::string_view printed) {
  constexpr std::size_t kLongest = 600;
  const std::string words = fmt::format("{}", fmt::join(split_words(printed), " "));
  return words.empty() ? "it did not say why" : printable(words.substr(0, kLongest));
}

std::vector<std::string> PerfTool::environment() { return {"LC_ALL=C", "PERF_CONFIG=/dev/null"}; }

PerfTool PerfTool::find(const std::filesystem::path& root) {
  const char* chosen = std::getenv("M1PMU_PERF");
  const bool is_chosen = chosen != nullptr && *chosen != 0;
  const auto refusal = [&](const std::string& seen) {
    return Error(ErrorKind::Access, fmt::format("{}. {}, or set M1PMU_PERF to its path", seen,
                                                read_distribution(root).perf_advice()));
  };
  const std::optional<std::filesystem::path> path = find_program(is_chosen ? chosen : "perf");
  if (!path) {
    throw refusal(is_chosen ? fmt::format("M1PMU_PERF is {}, which is no program", quote(chosen))
                            : "Linux's perf, which takes and reads samples, was not found on PATH");
  }
  // Check that it runs. Ubuntu's perf is only a script, which fails if the running kernel's perf is
  // not installed.
  const ProcessResult answer = run_perf({*path, "--version"});
  if (!answer.succeeded() || !answer.out.starts_with(kPerfVersionPrefix)) {
    throw refusal(fmt::format("{} is not a working perf: {}", path->string(),
                              perf_complaint(answer.err + answer.out)));
  }
  PerfTool perf;
  perf.path_ = *path;
  perf.version_ = trim(std::string_view(answer.out).substr(kPerfVersionPrefix.size()));
  return perf;
}

bool PerfTool::has_script_field(std::string_view field) const {
  const ProcessResult help = run_perf({path_, "script", "-h"});
  return (help.out + help.err).find(fmt::format(",{},", field)) != std::string::npos;
}

std::string PerfTool::read(const std::filesystem::path& file, std::vector<std::string> command,
                           const LineReader& each_line) const {
  command.insert(command.begin(), path_);
  // Without --force, perf refuses a file that belongs to someone else. The path is absolute because
  // a file named "-" would mean stdin.
  command.insert(command.end(), {"--force", "--input", std::filesystem::absolute(file)});
  std::string unfinished;
  const auto take_lines = [&](std::string_view block) {
    std::string_view text = unfinished += block;
    for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
      each_line(text.substr(0, end));
    unfinished.erase(0, unfinished.size() - text.size());
  };
  ProcessResult result = each_line ? run_perf(command, take_lines) : run_perf(command);
  if (result.succeeded()) return std::move(result.out);

  const std::string why =
      run_perf({path_, "report", "--header-only", "-v", "-f", "-i", command.back()}).err;
  if (why.find("more recent") != std::string::npos) {
    throw Error(
        ErrorKind::Recording,
        fmt::format("a newer perf wrote it than this one, {}. Set M1PMU_PERF to a newer perf, such "
                    "as conda-forge's linux-perf, or import it on the machine that recorded it",
                    version_),
        file);
  }
  throw Error(
      ErrorKind::Recording,
      fmt::format("perf {} cannot read it: {}. If it was cut short, copy or record it again",
                  version_, perf_complaint(result.err)),
      file);
}

}  // namespace m1pmu
