#pragma once

#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/compilers.h"

namespace m1pmu {

// Runs the tool on files of code that the test writes.
class CodeOnSimulator : public testing::Test {
 protected:
  CliResult run(const std::string& command, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {command, "--backend", "sim", "--json"});
    return run_cli(arguments, {.folder = scratch_.path()});
  }

  CliResult measure(std::vector<std::string> arguments, const char* events = "instructions") const {
    arguments.insert(arguments.end(), {"--samples", "1", "-e", events});
    return run("measure", arguments);
  }

  static std::vector<double> counts(const CliResult& run) {
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    std::vector<double> values;
    const nlohmann::json results = run.json().at("results");
    for (const auto& result : results) {
      for (const auto& event : result.at("events")) values.push_back(event.at("value"));
    }
    return values;
  }

  // "FILE:LINE KIND: MESSAGE"
  static std::string failure(const CliResult& run) {
    EXPECT_EQ(run.status, 1) << run.out << run.err;
    const nlohmann::json error = run.json().at("results").at(0).at("error");
    return error["file"].get<std::string>() + ":" + error["line"].dump() + " " +
           error["kind"].get<std::string>() + ": " + error["message"].get<std::string>();
  }

  std::string file(const std::string& name, std::string_view text) const {
    scratch_.write(name, text);
    return name;
  }

  // The one result of a run that succeeded.
  static nlohmann::json result(const CliResult& run) {
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_EQ(run.json().at("results").size(), 1U) << run.out;
    return run.json().at("results").at(0);
  }

  // A call of one of the file's functions, with further options.
  CliResult call(const std::string& source, const std::string& function,
                 const std::string& arguments, const char* events = "instructions",
                 std::vector<std::string> options = {}) const {
    options.insert(options.end(), {source, "--function", function});
    if (!arguments.empty()) options.insert(options.end(), {"--args", arguments});
    return measure(options, events);
  }

  Scratch scratch_;
};

}  // namespace m1pmu
