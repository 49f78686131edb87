#include "support/cli.h"

#include <algorithm>

#include "support/files.h"

namespace m1pmu {

nlohmann::json CliResult::json() const { return nlohmann::json::parse(out); }

CliResult run_cli(std::vector<std::string> arguments, ProcessOptions options) {
  arguments.insert(arguments.begin(), built_tool());
  options.timeout = Seconds(600);
  const ProcessResult result = run_process(arguments, options);
  const bool exited = result.end == ProcessResult::End::Exited;
  return {exited ? result.status : 128 + result.status, result.out, result.err};
}

std::vector<std::string> keys_of(const nlohmann::json& object) {
  std::vector<std::string> keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

nlohmann::json find_by(const nlohmann::json& array, const std::string& key,
                       const std::string& value) {
  const auto found = std::find_if(array.begin(), array.end(),
                                  [&](const auto& element) { return element.at(key) == value; });
  return found == array.end() ? nlohmann::json() : *found;
}

}  // namespace m1pmu
