#include "render/atlas/instruction_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/rates/statistics.h"
#include "render/instructions/figures.h"
#include "render/instructions/fusion.h"
#include "render/instructions/instruction_table.h"

namespace m1pmu {
namespace {

// Thousands of tests share their titles and set-up, so the page holds each text once.
class TestTexts {
 public:
  std::size_t index_of(const std::string& text) {
    const auto [place, added] = indices_.emplace(text, list_.size());
    if (added) list_.push_back(text);
    return place->second;
  }
  const std::vector<std::string>& list() const { return list_; }

 private:
  std::unordered_map<std::string, std::size_t> indices_;
  std::vector<std::string> list_;
};

// "30030 cycles, 1004 of RETIRE_UOP"
std::string median_run_text(const Counts& counts, const std::vector<Event>& events) {
  const auto middle = [](const Samples& samples) {
    return median(std::vector<double>(samples.begin(), samples.end()));
  };
  std::vector<std::string> texts;
  if (!counts.cycles.empty()) texts.push_back(fmt::format("{:.0f} cycles", middle(counts.cycles)));
  for (const Event& event : events) {
    const auto series = std::ranges::find(counts.series, event.id, &Series::event);
    if (series == counts.series.end() || series->samples.empty()) continue;
    texts.push_back(fmt::format("{:.0f} of {}", middle(series->samples), event.label()));
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

// One instruction's figures, and the tests that they come from.
class RowFigures {
 public:
  explicit RowFigures(const InstructionRow& row) : row_(row) {
    for (const Latency& one : row.latencies) {
      add("Latency", latency_path(row, one), format_latency(one), one.test);
    }
    if (row.throughput) add_throughput(*row.throughput);
    for (const Throughput& one : row.other_throughputs) add_throughput(one);
    const Uops& uops = row.uops;
    for (const auto& [what, count] : {std::pair{"retired", uops.retired},
                                      {"integer", uops.integer},
                                      {"memory", uops.memory},
                                      {"SIMD", uops.simd}}) {
      if (count) add("Uops", what, format_figure(count), uops.test);
    }
    if (!row.pipes) return;
    for (const PipeUse& use : row.pipes->uses) {
      add("Pipes", "shared with " + use.blocker, format_pipes(PipeUsage{{use}}), use.test);
    }
  }

  Json json(const std::vector<Event>& uop_events, TestTexts& texts) const {
    const std::optional<Failure>& failure = row_.entry->failure;
    const Uops& uops = row_.uops;
    const std::optional<Throughput>& quickest = row_.throughput;
    return {
        {"name", row_.entry->name},
        {"instruction", row_.instruction},
        {"error", failure ? Json(failure->message) : Json()},
        {"latency", latency_cell()},
        {"throughput", cell(format_throughputs(row_), quickest ? Json(quickest->cycles) : Json(),
                            quickest ? quickest->test : nullptr)},
        {"uops", cell(format_figure(uops.retired), json_number(uops.retired),
                      uops.retired ? uops.test : nullptr)},
        {"pipes", pipes_cell()},
        {"figures", figures_},
        {"tests", tests_json(uop_events, texts)},
        {"remarks", instruction_remarks(row_)}};
  }

 private:
  void add(const char* kind, const std::string& what, const std::string& value,
           const Measurement* test) {
    if (test != nullptr && test_index(test).is_null()) tests_.push_back(test);
    figures_.push_back(Json::array({kind, what, value, test_index(test)}));
  }

  void add_throughput(const Throughput& one) {
    add("Throughput", one.note.empty() ? "cycles each" : one.note, format_figure(one.cycles),
        one.test);
  }

  Json test_index(const Measurement* test) const {
    const auto place = std::ranges::find(tests_, test);
    return place == tests_.end() ? Json() : Json(place - tests_.begin());
  }

  // A cell of the table: its text, what it sorts by, and the test that it leads to.
  Json cell(const std::string& text, const Json& order, const Measurement* test) const {
    return Json::array({text, order, test_index(test)});
  }

  Json latency_cell() const {
    const auto longest = std::ranges::max_element(row_.latencies, {}, &Latency::cycles);
    if (longest == row_.latencies.end()) return cell(format_latencies(row_), Json(), nullptr);
    return cell(format_latencies(row_), longest->cycles, longest->test);
  }

  Json pipes_cell() const {
    const std::string text = format_pipes(row_.pipes);
    if (!row_.pipes) return cell(text, Json(), nullptr);
    return cell(text, text, row_.pipes->uses.empty() ? nullptr : row_.pipes->uses.front().test);
  }

  Json tests_json(const std::vector<Event>& uop_events, TestTexts& texts) const {
    const std::vector<Event> none;
    Json list = Json::array();
    for (const Measurement* test : tests_) {
      list.push_back(Json::array(
          {texts.index_of(test->title),
           texts.index_of(test->text.empty() ? row_.instruction : test->text),
           texts.index_of(test->setup), texts.index_of(test->loop), json_number(test->repetitions),
           test->copies, json_number(test->chain_cycles),
           median_run_text(test->counts, test == row_.uops.test ? uop_events : none)}));
    }
    return list;
  }

  const InstructionRow& row_;
  Json figures_ = Json::array();
  std::vector<const Measurement*> tests_;
};

}  // namespace

void add_atlas_instructions(Json& json, const AtlasPart& part) {
  const InstructionTable& table = part.instructions;
  const std::vector<Event> uop_events = table.uop_events.list();
  TestTexts texts;
  Json rows = Json::array();
  for (const InstructionRow& row : table.rows) {
    rows.push_back(RowFigures(row).json(uop_events, texts));
  }
  json["instructions"] = std::move(rows);
  json["test_texts"] = texts.list();
  json["instruction_notes"] = instruction_legend(table);
}

void add_atlas_fusion(Json& part, const FusionTable& table) {
  Json& rows = part["fusion"] = Json::array();
  for (const FusionRow& row : table.pairs) rows.push_back(json_of(fusion_pair_fields(row)));
  for (const FusionRow& row : table.singles) rows.push_back(json_of(fusion_single_fields(row)));
  part["fusion_notes"] = fusion_legend(table);
}

}  // namespace m1pmu
