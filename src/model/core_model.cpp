#include "model/core_model.h"

#include <algorithm>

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

}  // namespace m1pmu
