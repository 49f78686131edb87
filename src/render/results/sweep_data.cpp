#include "render/results/sweep.h"

namespace m1pmu {
namespace {

// A list, since a spreadsheet takes "5-7" for a date.
Cell measured_counters(const std::optional<CounterMask>& counters) {
  return counters ? Cell(counters->list()) : Cell();
}

Row mapped_event_row(const MappedEvent& mapped, const EventTable& table) {
  const auto move_row = [](const Move& move) {
    return Row{{"name", move.pair->name},
               {"verdict", to_string(move.finding->verdict)},
               {"delta", move.finding->delta.value}};
  };
  return event_fields(table.at(mapped.event)) +
         Row{{"counters", measured_counters(mapped.counters)},
             {"exact", mapped.exact},
             {"pairs", each_of(mapped.moves, move_row)},
             {"same_as", id_cells(mapped.same_as)}};
}

}  // namespace

Row finding_row(const Finding& finding, const EventTable& table) {
  const auto counter_row = [](const CounterRate& one) {
    return Row{{"counter", one.counter}, {"rate", one.rate}};
  };
  return event_fields(table.at(finding.event)) +
         Row{{"verdict", to_string(finding.verdict)},
             {"real", finding.real.value},
             {"fake", finding.fake.value},
             {"delta", finding.delta.value}} +
         interval_fields(finding.delta) +
         Row{{"counters", measured_counters(finding.counters)},
             {"samples", finding.samples},
             {"exact", finding.exact},
             {"disagreement", each_of(finding.disagreement, counter_row)}};
}

Row pair_row(const PairResult& pair, const EventTable& table) {
  const auto finding = [&](const Finding& one) { return finding_row(one, table); };
  return result_fields(pair.name, pair.failure) +
         only_if(!pair.failure, {{"runs", pair.runs},
                                 {"dropped", pair.dropped},
                                 {"expect", pair.expect},
                                 {"measured", to_string(pair.measured)},
                                 {"events", Cell::lines(each_of(pair.findings, finding))}}) +
         only_if(pair.findings.empty(), own_line());
}

Row map_row(const Results& results, const EventTable& table) {
  const auto event = [&](const MappedEvent& one) { return mapped_event_row(one, table); };
  const auto conflict = [&](const Conflict& one) {
    return event_fields(table.at(one.event)) +
           Row{{"kind", to_string(one.kind)}, {"message", one.message}};
  };
  return {{"events", each_of(results.map, event)},
          {"conflicts", each_of(results.conflicts, conflict)}};
}

}  // namespace m1pmu
