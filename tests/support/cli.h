#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "host/process.h"

namespace m1pmu {

struct CliResult {
  int status;  // 128 and the signal, if one killed it
  std::string out;
  std::string err;

  nlohmann::json json() const;
};

// Runs the built m1pmu.
CliResult run_cli(std::vector<std::string> arguments, ProcessOptions options = {});

// The keys of an object, sorted.
std::vector<std::string> keys_of(const nlohmann::json& object);
// The element of an array whose `key` is `value`; null if there is none.
nlohmann::json find_by(const nlohmann::json& array, const std::string& key,
                       const std::string& value);

}  // namespace m1pmu
