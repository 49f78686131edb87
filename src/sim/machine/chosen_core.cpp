#include "sim/machine/chosen_core.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/file.h"
#include "model/provenance.h"

namespace m1pmu {
namespace {

constexpr double kGreatestNoise = 1000;

// A model of a chip that m1pmu does not know borrows the events of the core that it starts from.
std::string chip_name_for(const BackendOptions& options) {
  if (!options.model) return options.chip.value_or("m1");
  const CoreModel& model = *options.model;
  if (find_chip(model.chip) == unknown_chip()) {
    if (options.chip && options.chip != unknown_chip().name) return *options.chip;
    return model.base.empty() ? "m1" : built_in_core(model.base).chip;
  }
  if (options.chip.value_or(model.chip) == model.chip) return model.chip;
  throw Error(ErrorKind::Usage,
              fmt::format("this is a model of chip {}, not of {}; leave out --chip", model.chip,
                          *options.chip),
              model.file);
}

bool has_figures_of_another_chip(const ChosenCore& chosen) {
  return std::ranges::any_of(provenance_of(chosen.model).taken_from, [&](const std::string& core) {
    return !chosen.chip->type_of_core(core);
  });
}

}  // namespace

const Chip& simulated_chip(const BackendOptions& options) {
  const std::string name = chip_name_for(options);
  const Chip& chip = find_chip(name);
  if (&chip == &unknown_chip()) {
    throw Error(ErrorKind::Usage,
                fmt::format("there is no simulated chip {}: choose one of m1 to m5", quote(name)));
  }
  return chip;
}

ChosenCore choose_core(const BackendOptions& options) {
  if (!std::isfinite(options.noise) || options.noise < 0 || options.noise > kGreatestNoise) {
    throw Error(ErrorKind::Usage,
                fmt::format("--noise {} is out of range: give a level from 0 to {}, where 1 is "
                            "that of real readings",
                            options.noise, kGreatestNoise));
  }
  const Chip& chip = simulated_chip(options);
  if (!options.model) {
    const CoreType type = options.core.value_or(CoreType::Performance);
    return {&chip, type, built_in_core(chip.core_name(type))};
  }
  const CoreType type = options.model->type;
  const bool has_type = !chip.cores.at(static_cast<std::size_t>(type)).empty();
  return {&chip, has_type ? type : CoreType::Efficiency, *options.model};
}

Source simulated_source(const BackendOptions& options, const ChosenCore& chosen) {
  const Chip& shown = options.scramble ? unknown_chip() : *chosen.chip;
  Source source{.backend = "sim",
                .chip = std::string(shown.name),
                .core = std::string(shown.core_name(chosen.type)),
                .seed = options.seed};
  if (options.scramble) {
    source.machine["scramble"] = fmt::format("{} of {}", *options.scramble, chosen.chip->name);
  }
  if (options.noise != 0) source.machine["noise"] = fmt::format("{}", options.noise);
  // A scrambled chip plays an unknown one, so its recording does not name the built-in model.
  if (options.model || (!options.scramble && has_figures_of_another_chip(chosen))) {
    note_model(chosen.model, source.machine);
  }
  return source;
}

}  // namespace m1pmu
