#include "model/provenance.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/random.h"
#include "base/text.h"
#include "model/figures.h"
#include "model/slots.h"

namespace m1pmu {
namespace {

constexpr std::array<std::pair<const char*, std::size_t Provenance::*>, 5> kCountFacts = {{
    {"model_measured", &Provenance::measured},
    {"model_simulated", &Provenance::simulated},
    {"model_published", &Provenance::published},
    {"model_guessed", &Provenance::guessed},
    {"model_taken_over", &Provenance::taken_over},
}};

// Covers only names and values, since comments, origins and the order of lines change no count.
std::string checksum_of_figures(const CoreModel& model) {
  std::set<std::string> figures;
  for (const Figure& figure : model.figures) figures.insert(figure.name() + '=' + figure.value);
  return fmt::format("{:016x}", derive_seed(0, fmt::format("{}", fmt::join(figures, " "))));
}

CoreSlots parse_slots(std::string_view width, std::string_view pipes) {
  const auto number = [](std::string_view word) {
    return static_cast<int>(parse_unsigned(word).value_or(0));
  };
  CoreSlots slots{number(width)};
  const std::vector<std::string_view> words = split_words(pipes);
  if (words.size() != slots.pipes.size() + 1) return slots;
  std::transform(words.begin(), words.end() - 1, slots.pipes.begin(), number);
  slots.load_store_pipes = number(words.back());
  return slots;
}

}  // namespace

Provenance provenance_of(const CoreModel& model) {
  Provenance counts;
  std::map<std::string, std::size_t> sources;
  for (const Figure& figure : model.figures) {
    const Origin& origin = figure.origin;
    if (!origin.taken_from.empty() && origin.evidence != Evidence::Simulated) {
      ++counts.taken_over;
      ++sources[origin.taken_from];
      continue;
    }
    counts.published += origin.evidence == Evidence::Published ? 1 : 0;
    counts.measured += origin.evidence == Evidence::Measured ? 1 : 0;
    counts.simulated += origin.evidence == Evidence::Simulated ? 1 : 0;
    counts.guessed += origin.evidence == Evidence::Guessed ? 1 : 0;
  }
  for (const auto& source : sources) counts.taken_from.push_back(source.first);
  std::ranges::stable_sort(counts.taken_from, std::greater(),
                           [&](const std::string& core) { return sources.at(core); });
  return counts;
}

std::string Provenance::describe() const {
  std::vector<std::string> parts;
  const auto add = [&](std::size_t count, std::string_view what) {
    if (count != 0) parts.push_back(fmt::format("{} {}", count, what));
  };
  add(measured, "measured");
  add(simulated, "from SIMULATED counts");
  add(published, "published by the maker");
  add(guessed, "guessed");
  const std::string from = "taken over from " + join_names(taken_from);
  if (parts.empty()) return fmt::format("{} figures: all {}", taken_over, from);
  add(taken_over, from);
  return fmt::format("{} figures: {}", published + measured + simulated + guessed + taken_over,
                     fmt::join(parts, ", "));
}

std::optional<std::string> timings_taken_over(const CoreModel& model,
                                              std::span<const std::uint32_t> code) {
  std::set<Selector> selectors;
  for (const std::uint32_t word : std::set(code.begin(), code.end())) {
    selectors.insert(selector_of(decode(word)));
  }
  std::set<std::string> classes;
  std::set<std::string> cores;
  for (const Selector& selector : selectors) {
    // The words between a program's functions need not be instructions.
    if (selector.uop_class == class_of(Operation::Unknown) ||
        selector.uop_class == class_of(Operation::Exception)) {
      continue;
    }
    const Figure* pipes = deciding_figure(model, to_string(selector), "pipes");
    for (const Figure* figure : {pipes, model.find("pipes", pipes->value),
                                 deciding_figure(model, to_string(selector), "latency")}) {
      if (figure == nullptr || !model.is_foreign(*figure)) continue;
      classes.emplace(name_of(selector.uop_class));
      cores.insert(figure->origin.taken_from);
    }
  }
  if (classes.empty()) return std::nullopt;
  return fmt::format("the timing of {} is taken over from {}",
                     join_names({classes.begin(), classes.end()}),
                     join_names({cores.begin(), cores.end()}));
}

void note_model(const CoreModel& model, MachineFacts& facts) {
  const Provenance provenance = provenance_of(model);
  facts["model_name"] = model.name;
  const CoreSlots slots = slots_of(model);
  facts["model_width"] = std::to_string(slots.width);
  facts["model_pipes"] = fmt::format("{} {}", fmt::join(slots.pipes, " "), slots.load_store_pipes);
  for (const auto& [key, count] : kCountFacts) facts[key] = std::to_string(provenance.*count);
  facts["model_taken_from"] = fmt::format("{}", fmt::join(provenance.taken_from, " "));
  if (model.file.empty()) return;
  facts["model_file"] = model.file;
  facts["model"] = checksum_of_figures(model);
}

std::optional<ModelUsed> model_used(const MachineFacts& facts) {
  const auto fact = [&](const char* key) { return facts.contains(key) ? facts.at(key) : ""; };
  if (fact("model_name").empty()) return std::nullopt;
  ModelUsed used{fact("model_name"), fact("model_file"), fact("model"),
                 parse_slots(fact("model_width"), fact("model_pipes"))};
  for (const auto& [key, count] : kCountFacts) {
    used.provenance.*count = parse_unsigned(fact(key)).value_or(0);
  }
  const std::string cores = fact("model_taken_from");
  for (const std::string_view core : split_words(cores))
    used.provenance.taken_from.emplace_back(core);
  return used;
}

}  // namespace m1pmu
