#include "render/format/fields.h"

namespace m1pmu {
namespace {

// A model uses the events of a known core, but its results are not that core's, so "core" is the
// model's name.
Row plain_source_row(const Source& source) {
  const std::optional<ModelUsed> model = model_used(source.machine);
  return {{"backend", source.backend},
          {"chip", source.chip},
          {"core", model ? model->name : source.core},
          {"simulated", source.simulated()},
          {"credit", text_or_none(source.credit)}};
}

}  // namespace

Row event_fields(const Event& event) {
  return Row{{"id", event.id ? Cell(to_string(event.id)) : Cell()},
             {"name", text_or_none(event.name).spelt(event.marked_name())}} +
         only_if(event.name_inferred, {{"name_inferred", true}});
}

Cell id_cells(const std::vector<EventId>& ids) {
  return each_of(ids, [](EventId id) { return to_string(id); });
}

Row interval_fields(const Cell& low, const Cell& high) {
  return Row{{"interval", Cell(std::vector{low, high}, " .. ")}} +
         table_only({{"low", low}, {"high", high}});
}

Row interval_fields(const std::optional<Rate>& rate, std::size_t fewest_runs) {
  if (!has_interval(rate, fewest_runs)) return {{"interval", {}}};
  return interval_fields(Cell(rate->interval.low), Cell(rate->interval.high));
}

Row rate_fields(const std::optional<Rate>& rate, std::size_t fewest_runs) {
  return Row{{"value", rate ? Cell(rate->value) : Cell()}} + interval_fields(rate, fewest_runs);
}

Row provenance_fields(const Provenance& provenance) {
  return {{"simulated", provenance.simulated != 0},
          {"figures", Row{{"measured", provenance.measured},
                          {"simulated", provenance.simulated},
                          {"published", provenance.published},
                          {"guessed", provenance.guessed},
                          {"taken_over", provenance.taken_over}}},
          {"taken_from", provenance.taken_from}};
}

Row source_row(const Source& source) {
  Row row = plain_source_row(source);
  if (const std::optional<ModelUsed> model = model_used(source.machine)) {
    row.push_back({"model", Row{{"name", model->name}, {"file", text_or_none(model->file)}} +
                                provenance_fields(model->provenance)});
  }
  return row;
}

Row source_fields(const Source& source) {
  return Row{{"source", source_row(source)}} + table_only(plain_source_row(source));
}

Row source_fields(const Source& a, const Source& b) {
  return Row{{"a", source_row(a)}, {"b", source_row(b)}} + table_only({{"backend_a", a.backend},
                                                                       {"core_a", a.core},
                                                                       {"backend_b", b.backend},
                                                                       {"core_b", b.core}});
}

Row status_fields(const std::optional<Failure>& failure) {
  if (!failure) return Row{{"status", "ok"}} + table_only({{"error", {}}});
  const Row error = {{"kind", to_string(failure->kind)},
                     {"message", failure->message},
                     {"file", text_or_none(failure->file)},
                     {"line", failure->line}};
  return {{"status", "error"}, {"error", Cell(error).spelt(failure->describe())}};
}

Row result_fields(const std::string& name, const std::optional<Failure>& failure) {
  return Row{{"name", name, "snippet"}} + status_fields(failure);
}

Row results_document(const Source& source, std::vector<Row> results) {
  Row document = source_fields(source);
  document.push_back({"results", Cell::lines(std::move(results))});
  return document;
}

}  // namespace m1pmu
