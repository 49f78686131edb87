#include "render/atlas/instruction_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/classes/instruction_groups.h"
#include "analysis/rates/statistics.h"
#include "base/text.h"
#include "render/atlas/citations.h"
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
  // The tests of pipes are long and nearly all different, but they are made of few different lines.
  // Such a text is written as the list of its lines' indices.
  std::size_t index_of_code(const std::string& text) {
    constexpr std::size_t kLongCode = 200;
    if (text.size() < kLongCode) return index_of(text);
    if (const auto known = indices_.find(text); known != indices_.end()) return known->second;
    Json lines = Json::array();
    for (const std::string_view line : split(text, '\n'))
      lines.push_back(index_of(std::string(line)));
    const auto [place, added] = indices_.emplace(text, list_.size());
    if (added) list_.push_back(std::move(lines));
    return place->second;
  }
  const Json& list() const { return list_; }

 private:
  std::unordered_map<std::string, std::size_t> indices_;
  Json list_ = Json::array();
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

// "vector simd multiply vector_multiply_add": its groups, and then its operation.
std::string class_words(const InstructionRow& row) {
  const std::optional<std::uint32_t> word = word_of_row(row);
  const Instruction instruction = word ? decode(*word) : Instruction{};
  if (instruction.kind == Kind::Unknown) return {};
  std::vector<std::string_view> words = groups_of(instruction);
  words.push_back(name_of(instruction.operation));
  return fmt::format("{}", fmt::join(words, " "));
}

// "u2 u3 u2-3": each pipe that it can use, and each set of pipes that one of its uops is held to.
std::string pipe_words(const InstructionRow& row) {
  if (!row.pipes) return {};
  std::vector<std::string> words = pipe_names(row.pipes->all());
  for (const PipeUse& use : row.pipes->uses) words.push_back(format_pipe_set(use.pipes));
  return fmt::format("{}", fmt::join(words, " "));
}

// One instruction's figures, and the tests that they come from.
class RowFigures {
 public:
  RowFigures(const InstructionRow& row, const std::vector<Located>& cited) : row_(row) {
    add_figures();
    for (const Located& one : cited) {
      if (one.entry == row.entry) add_test(one.measurement);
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
        {"classes", texts.index_of(class_words(row_))},
        {"on", texts.index_of(pipe_words(row_))},
        {"figures", figures_},
        {"tests", tests_json(uop_events, texts)},
        {"remarks", instruction_remarks(row_)}};
  }

 private:
  void add_figures() {
    for (const Latency& one : row_.latencies) {
      add("Latency", latency_path(row_, one), format_latency(one), one.test);
    }
    if (row_.throughput) add_throughput(*row_.throughput);
    for (const Throughput& one : row_.other_throughputs) add_throughput(one);
    const Uops& uops = row_.uops;
    for (const auto& [what, count] : {std::pair{"retired", uops.retired},
                                      {"integer", uops.integer},
                                      {"memory", uops.memory},
                                      {"SIMD", uops.simd}}) {
      if (count) add("Uops", what, format_figure(count), uops.test);
    }
    if (!row_.pipes) return;
    for (const PipeUse& use : row_.pipes->uses) {
      add("Pipes", "shared with " + use.blocker, format_pipes(PipeUsage{{use}}), use.test);
    }
  }

  void add_test(const Measurement* test) {
    if (test != nullptr && test_index(test).is_null()) tests_.push_back(test);
  }

  void add(const char* kind, const std::string& what, const std::string& value,
           const Measurement* test) {
    add_test(test);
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
    Json latency = cell(format_latencies(row_), longest->cycles, longest->test);
    // A row with a bound also gets what it sorts by when bounds are left out.
    if (std::ranges::any_of(row_.latencies, &Latency::at_most)) {
      std::optional<double> exact;
      for (const Latency& one : row_.latencies) {
        if (!one.at_most) exact = std::max(exact.value_or(0), one.cycles);
      }
      latency.push_back(json_number(exact));
    }
    return latency;
  }

  Json pipes_cell() const {
    const std::string text = format_pipes(row_.pipes);
    if (!row_.pipes) return cell(text, Json(), nullptr);
    return cell(text, text, row_.pipes->uses.empty() ? nullptr : row_.pipes->uses.front().test);
  }

  // Nearly every name starts with the row's, and "*" stands for that. Any other follows a "=".
  std::string test_name(const Measurement& test) const {
    const std::string& own = row_.entry->name;
    return test.name.starts_with(own) ? "*" + test.name.substr(own.size()) : "=" + test.name;
  }

  Json tests_json(const std::vector<Event>& uop_events, TestTexts& texts) const {
    const std::vector<Event> none;
    Json list = Json::array();
    for (const Measurement* test : tests_) {
      list.push_back(Json::array(
          {texts.index_of(test_heading(row_, *test)),
           texts.index_of_code(test->text.empty() ? row_.instruction : test->text),
           texts.index_of_code(test->setup), texts.index_of(test->loop),
           json_number(test->repetitions), test->copies, json_number(test->chain_cycles),
           median_run_text(test->counts, test == row_.uops.test ? uop_events : none),
           texts.index_of(test_name(*test))}));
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
  const std::vector<Located> cited = cited_measurements(part);
  TestTexts texts;
  Json rows = Json::array();
  for (const InstructionRow& row : table.rows) {
    rows.push_back(RowFigures(row, cited).json(uop_events, texts));
  }
  json["instructions"] = std::move(rows);
  json["test_texts"] = texts.list();
  json["instruction_classes"] = instruction_group_names();
  Json& sets = json["pipe_sets"] = Json::array();
  for (const PipeUse& set : table.pipe_sets) {
    sets.push_back({{"pipes", format_pipe_set(set.pipes)}, {"blocker", set.blocker}});
  }
  json["instruction_notes"] = instruction_legend(table);
}

void add_atlas_fusion(Json& part, const FusionTable& table) {
  Json& rows = part["fusion"] = Json::array();
  for (const FusionRow& row : table.pairs) rows.push_back(json_of(fusion_pair_fields(row)));
  for (const FusionRow& row : table.singles) rows.push_back(json_of(fusion_single_fields(row)));
  part["fusion_notes"] = fusion_legend(table);
}

}  // namespace m1pmu
