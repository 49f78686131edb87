#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace m1pmu {

// The kinds of work whose pipes can limit code. Loads and stores share some pipes, and are told
// apart here because the remedies differ.
enum class ExecutionUnit : std::uint8_t { Integer, Load, Store, Simd };

inline constexpr std::array kExecutionUnits = {ExecutionUnit::Integer, ExecutionUnit::Load,
                                               ExecutionUnit::Store, ExecutionUnit::Simd};

// The unit's name in JSON and CSV.
constexpr std::string_view name_of(ExecutionUnit unit) {
  constexpr std::array<std::string_view, kExecutionUnits.size()> kNames = {"integer", "load",
                                                                           "store", "simd"};
  return kNames[static_cast<std::size_t>(unit)];
}

}  // namespace m1pmu
