// Where a model's figures come from, and how a recording remembers that.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chip/slots.h"
#include "model/core_model.h"

namespace m1pmu {

// How many of a model's figures have each kind of origin.
struct Provenance {
  std::size_t measured = 0;
  std::size_t simulated = 0;
  std::size_t published = 0;
  std::size_t guessed = 0;
  std::size_t taken_over = 0;
  std::vector<std::string> taken_from;  // the cores that gave figures, the most first

  // "240 figures: 200 measured, 40 taken over from firestorm"
  [[nodiscard]] std::string describe() const;
};

Provenance provenance_of(const CoreModel& model);

// A sentence that names the classes of these instructions whose timings are another core's.
// Nothing if the model has its own for all of them.
std::optional<std::string> timings_taken_over(const CoreModel& model,
                                              std::span<const std::uint32_t> code);

// The model that simulated counts came from.
struct ModelUsed {
  std::string name;
  std::string file;      // empty for a chip's built-in core
  std::string checksum;  // of the figures of a file
  CoreSlots slots;
  Provenance provenance;
};

// A recording keeps it among the facts of Source::machine.
using MachineFacts = std::map<std::string, std::string>;
void note_model(const CoreModel& model, MachineFacts& facts);
std::optional<ModelUsed> model_used(const MachineFacts& facts);

}  // namespace m1pmu
