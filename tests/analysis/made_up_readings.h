#pragma once

#include <cmath>
#include <map>
#include <string>

#include "recording/recording.h"

namespace m1pmu {

// Counts per repetition, by id.
using MadeUpRates = std::map<std::uint16_t, double>;

// Every id of an 8-bit selector was read, five times over, with no scatter.
inline Measurement made_up_measurement(std::string name, const MadeUpRates& rates) {
  constexpr double kRepetitions = 1000;
  Measurement measurement{.name = std::move(name), .repetitions = kRepetitions};
  measurement.counts.swept = IdSet({0x01}, {0xff});
  for (const auto& [id, rate] : rates) {
    measurement.counts.samples_of({id}, std::nullopt).assign(5, std::llround(rate * kRepetitions));
  }
  return measurement;
}

}  // namespace m1pmu
