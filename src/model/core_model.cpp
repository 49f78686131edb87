#include "model/core_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace m1pmu {

const Figure* CoreModel::find(std::string_view subject, std::string_view key) const {
  const auto found = std::ranges::find_if(
      figures, [&](const Figure& each) { return each.subject == subject && each.key == key; });
  return found == figures.end() ? nullptr : &*found;
}

void CoreModel::set(Figure figure) {
  if (const Figure* known = find(figure.subject, figure.key)) {
    figures.at(known - figures.data()) = std::move(figure);
  } else {
    figures.push_back(std::move(figure));
  }
}

void CoreModel::take_over(const CoreModel& other) {
  base = other.name;
  figures = other.figures;
  for (Figure& figure : figures) {
    figure.line = 0;
    if (figure.origin.taken_from.empty()) figure.origin.taken_from = other.name;
  }
}

bool CoreModel::simulated() const {
  return std::ranges::any_of(
      figures, [](const Figure& each) { return each.origin.evidence == Evidence::Simulated; });
}

bool CoreModel::is_foreign(const Figure& figure) const {
  return !figure.origin.taken_from.empty() && figure.origin.taken_from != name;
}

Provenance provenance_of(const CoreModel& model) {
  Provenance counts;
  std::map<std::string, std::size_t> sources;
  for (const Figure& figure : model.figures) {
    const Origin& origin = figure.origin;
    if (!origin.taken_from.empty()) {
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
  add(taken_over, "taken over from " + join_names(taken_from));
  return fmt::format("{} figures: {}", published + measured + simulated + guessed + taken_over,
                     fmt::join(parts, ", "));
}

}  // namespace m1pmu
