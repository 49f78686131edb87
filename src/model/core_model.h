// A core as its file describes it: each figure, and where it comes from. docs/files.md has the
// format. config_of() in model/figures.h turns it into what the simulator runs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/chip.h"

namespace m1pmu {

enum class Evidence : std::uint8_t {
  Published,  // by the maker
  Measured,   // on a real chip
  Simulated,  // measured on the simulator
  Guessed,
};

// In the order of Evidence, as a model file has them.
inline constexpr std::array<std::string_view, 4> kEvidenceWords = {"published", "measured",
                                                                   "simulated", "guessed"};
inline std::string_view to_string(Evidence evidence) {
  return kEvidenceWords.at(static_cast<std::size_t>(evidence));
}

struct Origin {
  Evidence evidence = Evidence::Guessed;
  std::string by;          // who, and where that is published; for a guess, its grounds
  std::string taken_from;  // the core whose figure this is; empty if it is the model's own

  bool operator==(const Origin&) const = default;
};

struct Figure {
  std::string subject;  // "l1d", "pipes", or a selector such as "add:shifted"
  std::string key;      // "bytes", "alu", "latency"
  std::string value;    // as it is written: "128KiB", "i1-6", "2"
  Origin origin;
  int line = 0;  // in the model's file; 0 if it is not from there

  [[nodiscard]] std::string name() const { return subject + "." + key; }
};

struct CoreModel {
  std::string name;  // Chip::core_name(), or a name of the user's
  std::string chip;  // "m3"; any other word for a chip that m1pmu does not know
  CoreType type = CoreType::Performance;
  std::string base;  // the built-in core that gives the figures which the file leaves out
  std::string file;  // or the recording that it was built from; empty for a built-in core
  std::vector<Figure> figures;  // all of them, the base's too

  [[nodiscard]] const Figure* find(std::string_view subject, std::string_view key) const;
  // Replaces the figure of that name, or adds one.
  void set(Figure figure);
  // Starts from all the figures of `other`, as taken over.
  void take_over(const CoreModel& other);

  // Whether any figure was measured on the simulator, and so says nothing of a real chip.
  [[nodiscard]] bool simulated() const;
  // Whether a figure was taken over from a different core, and not from the built-in model that has
  // this core's name.
  [[nodiscard]] bool is_foreign(const Figure& figure) const;
};

}  // namespace m1pmu
