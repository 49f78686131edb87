#include "render/format/json.h"

#include "render/format/table.h"

namespace m1pmu {
namespace {

struct JsonOfValue {
  Json operator()(Cell::NotMeasured) const { return nullptr; }
  Json operator()(double number) const { return round_for_export(number); }
  Json operator()(const Cell::Numeral& numeral) const {
    Json parsed = Json::parse(numeral.digits, nullptr, false);
    return parsed.is_number() ? parsed : Json();
  }
  Json operator()(const Cell::List& list) const {
    return each_of(list.items, [](const Cell& item) { return json_of(item); });
  }
  Json operator()(const Row& row) const { return json_of(row); }
  Json operator()(const auto& count_flag_or_text) const { return count_flag_or_text; }
};

}  // namespace

Json json_of(const Cell& cell) { return std::visit(JsonOfValue(), cell.value()); }

Json json_of(const Row& row) {
  Json object = Json::object();
  for (const Field& field : row) {
    if (!field.key.empty()) object[field.key] = json_of(field.cell);
  }
  return object;
}

std::string json_text(const Json& document) {
  // ASCII only, so that no control character of a user's text reaches a terminal.
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace m1pmu
