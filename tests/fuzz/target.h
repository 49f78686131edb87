#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace m1pmu {

// Each target defines this. Bad input may throw Error; anything else is a finding.
void fuzz(std::string_view input);

template <typename Action>
void allow_refusal(Action action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

}  // namespace m1pmu

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  m1pmu::allow_refusal([&] { m1pmu::fuzz({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
