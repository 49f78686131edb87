#include "render/format/json.h"

#include <cmath>

#include "render/format/table.h"

namespace m1pmu {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

Json json_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? Json(round_for_export(*value)) : Json();
}

Json json_interval(const Interval& interval) {
  return Json::array({json_number(interval.low), json_number(interval.high)});
}

Json json_event(const Event& event) {
  Json json = {{"id", event.id ? Json(to_string(event.id)) : Json()},
               {"name", text_or_null(event.name)}};
  if (event.name_inferred) json["name_inferred"] = true;
  return json;
}

Json json_source(const Source& source) {
  return {{"backend", source.backend},
          {"chip", source.chip},
          {"core", source.core},
          {"simulated", source.simulated()},
          {"credit", text_or_null(source.credit)}};
}

Json json_failure(const Failure& failure) {
  return {{"kind", to_string(failure.kind)},
          {"message", failure.message},
          {"file", text_or_null(failure.file)},
          {"line", failure.line ? Json(*failure.line) : Json()}};
}

Json json_result(const std::string& name, const std::optional<Failure>& failure) {
  Json result = {{"name", name}, {"status", failure ? "error" : "ok"}};
  if (failure) result["error"] = json_failure(*failure);
  return result;
}

Json json_results(const Source& source, Json results) {
  return {{"source", json_source(source)}, {"results", std::move(results)}};
}

std::string json_text(const Json& document) {
  // ASCII only, so that no control character of a user's text reaches a terminal.
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace m1pmu
