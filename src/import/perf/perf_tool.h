#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// Linux's `perf`, which samples, unwinds and finds symbols.
class PerfTool {
 public:
  using LineReader = std::function<void(std::string_view)>;

  // The one that M1PMU_PERF names, or else the one on PATH. Throws Access, with the remedy, if
  // there is none that works.
  static PerfTool find(const std::filesystem::path& root = "/");

  const std::filesystem::path& path() const { return path_; }
  const std::string& version() const { return version_; }  // "6.1.140"
  // Whether `perf script -F` takes that field.
  bool has_script_field(std::string_view field) const;
  // The environment for every run of perf, so that the locale and a user's ~/.perfconfig change
  // nothing.
  static std::vector<std::string> environment();

  // Runs a command such as {"report", "--stats"} on a perf.data, and returns its output. If
  // `each_line` is given, that gets the output instead. Throws Recording.
  std::string read(const std::filesystem::path& file, std::vector<std::string> command,
                   const LineReader& each_line = {}) const;

 private:
  std::filesystem::path path_;
  std::string version_;
};

// What perf printed about a failure, on one line.
std::string perf_complaint(std::string_view printed);

}  // namespace m1pmu
