#include "analysis/overview/heat_map.h"

#include <algorithm>
#include <utility>

#include "analysis/pairs/event_map.h"
#include "analysis/rates/rate_table.h"
#include "isa/instruction.h"

namespace m1pmu {
namespace {

// Columns are sorted by rank, which keeps related classes together, and then by name.
using HeatGroups = std::map<std::pair<int, std::string>, std::vector<Located>>;

std::optional<double> heat_of_pair(const PairResult& pair, EventId event) {
  if (const Finding* finding = pair.find(event)) {
    return is_moved(finding->verdict) ? finding->delta.value : 0;
  }
  return pair.measured.contains(event) ? std::optional(0.0) : std::nullopt;
}

HeatMap heat_map_of_pairs(std::span<const PairResult> pairs) {
  HeatMap map;
  const std::vector<MappedEvent> moved = map_events(pairs);
  for (const PairResult& pair : pairs) {
    if (pair.failure) continue;
    map.columns.push_back({pair.name});
    for (const MappedEvent& one : moved) {
      map.rows[one.event].push_back(heat_of_pair(pair, one.event));
    }
  }
  return map;
}

std::optional<double> mean_of_measured(std::span<const RateCell> cells) {
  double sum = 0;
  double count = 0;
  for (const RateCell& cell : cells) {
    if (!cell.measured()) continue;
    sum += cell.value;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

HeatMap heat_map_of_groups(HeatMap::Axis axis, const HeatGroups& groups) {
  HeatMap map{.axis = axis};
  std::vector<Located> members;
  for (const auto& [key, group] : groups) {
    map.columns.push_back({key.second, group.size()});
    for (const Located& one : group) map.columns.back().names.push_back(one.measurement->name);
    members.insert(members.end(), group.begin(), group.end());
  }
  const RateTable rates(std::move(members));
  for (std::size_t event = 0; event < rates.events().size(); ++event) {
    std::span<const RateCell> cells = rates.column(event);
    HeatMap::Row& row = map.rows[rates.events()[event]];
    for (const HeatMap::Column& column : map.columns) {
      row.push_back(mean_of_measured(cells.first(column.members)));
      cells = cells.subspan(column.members);
    }
  }
  return map;
}

HeatGroups::key_type instruction_class_of(std::uint32_t word) {
  const Instruction instruction = decode(word);
  std::string name(name_of(instruction.operation));
  std::replace(name.begin(), name.end(), '_', ' ');
  if (instruction.memory && instruction.memory->vector) name += " (vector)";
  if (instruction.is_conditional_branch()) name += " (conditional)";
  if (instruction.is_indirect_branch()) name += " (indirect)";
  return {static_cast<int>(instruction.operation), name};
}

}  // namespace

std::vector<HeatMap> heat_maps(const Recording& recording, std::span<const PairResult> pairs) {
  HeatGroups classes;
  HeatGroups tests;
  for (const Located& one : whole_measurements(recording)) {
    const Entry& entry = *one.entry;
    // Use only an entry's first test. The later tests of an imported page add helper instructions
    // of other classes.
    if (!entry.stands_alone() || one.measurement != entry.measurements.data()) continue;
    const std::string family = family_of(entry.kind);
    if (family.empty()) {
      tests[{0, entry.name}].push_back(one);
    } else if (one.measurement->code.empty()) {
      tests[{0, family}].push_back(one);
    } else {
      classes[instruction_class_of(one.measurement->code.front())].push_back(one);
    }
  }
  std::vector<HeatMap> maps{heat_map_of_pairs(pairs),
                            heat_map_of_groups(HeatMap::Axis::Classes, classes),
                            heat_map_of_groups(HeatMap::Axis::Tests, tests)};
  std::erase_if(maps, [](const HeatMap& map) { return map.rows.empty(); });
  return maps;
}

}  // namespace m1pmu
