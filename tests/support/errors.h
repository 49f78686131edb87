#pragma once

#include <gtest/gtest.h>

#include "base/error.h"

namespace m1pmu {

// What `action` throws. The test fails if it throws nothing.
template <typename Action>
Failure failure_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.failure();
  }
  ADD_FAILURE() << "no error was thrown";
  return {};
}

}  // namespace m1pmu
