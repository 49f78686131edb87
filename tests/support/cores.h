#pragma once

#include <string>

#include "model/figures.h"
#include "model/file.h"

namespace m1pmu {

// A built-in core, with the figures of `changes`, which are lines of a model file.
inline CoreConfig core_named(const std::string& name, const std::string& changes = "") {
  return config_of(parse_model("core name=test base=" + name + "\n" + changes, "test.model"));
}

inline CoreConfig firestorm() { return core_named("firestorm"); }
inline CoreConfig icestorm() { return core_named("icestorm"); }

}  // namespace m1pmu
