#include "render/model/model_diff.h"

#include <fmt/format.h>

#include "base/text.h"
#include "render/format/fields.h"
#include "render/format/markup.h"

namespace m1pmu {
namespace {

std::string origin_word(const FigureSide& side) {
  if (side.figure == nullptr) return "default";
  const Origin& origin = side.figure->origin;
  return origin.taken_from.empty() ? std::string(to_string(origin.evidence)) : "taken over";
}

Row figure_difference_row(const FigureDifference& figure) {
  return {{"figure", figure.name},
          {"a", figure.a.value},
          {"b", figure.b.value},
          {"origin_a", origin_word(figure.a)},
          {"origin_b", origin_word(figure.b)}};
}

Row compared_model_row(const CoreModel& model) {
  return Row{{"name", model.name}, {"chip", model.chip}, {"file", model.file}} +
         provenance_fields(provenance_of(model));
}

std::string describe_model(const CoreModel& model) {
  return printable(fmt::format("{}, a {}model of {} with {}", model.file,
                               model.simulated() ? "SIMULATED " : "", model.name,
                               provenance_of(model).describe()));
}

}  // namespace

std::string render_model_diff(const CoreModel& a, const CoreModel& b, const ModelDiff& diff,
                              Format format) {
  const std::vector<Row> rows = each_of(diff.differences, figure_difference_row);
  if (format == Format::Json || format == Format::Csv) {
    return data_text(Row{{"a", compared_model_row(a), "model_a"},
                         {"b", compared_model_row(b), "model_b"},
                         {"compared", diff.compared},
                         {"differences", Cell::lines(rows)}} +
                         table_only({{"core_a", a.name}, {"core_b", b.name}}),
                     format, "core_a,core_b,figure,a,b,origin_a,origin_b");
  }
  const Table table({{"figure"},
                     {"A", Align::Left, "a"},
                     {"B", Align::Left, "b"},
                     {"A's is", Align::Left, "origin_a"},
                     {"B's is", Align::Left, "origin_b"}},
                    rows);
  const std::string summary = fmt::format("The models differ in {} of {}.\n", rows.size(),
                                          count_of(diff.compared, "figure"));
  if (format == Format::Markdown) {
    return fmt::format("- A: {}\n- B: {}\n\n{}{}", escape_markdown(describe_model(a)),
                       escape_markdown(describe_model(b)), summary,
                       rows.empty() ? "" : '\n' + table.markdown());
  }
  return fmt::format("A: {}\nB: {}\n\n{}{}", describe_model(a), describe_model(b), summary,
                     rows.empty() ? "" : table.text());
}

}  // namespace m1pmu
