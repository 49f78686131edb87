#include "experiment/table/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/instructions/instruction_table.h"
#include "chip/uop_events.h"
#include "experiment/table/helper_latencies.h"
#include "experiment/table/live_ids.h"
#include "experiment/table/pipes.h"
#include "experiment/table/test_runner.h"
#include "snippet/generate/tests.h"

namespace m1pmu {
namespace {

// Drops the series that are all zero, and lists their ids in Counts::swept instead. A recording of
// a few hundred ids for every form would otherwise be mostly zeros.
void drop_silent_ids(const IdSet& ids, Counts& counts) {
  for (const Series& one : counts.series) {
    if (ids.contains(one.event)) counts.swept.insert(one.event);
  }
  std::erase_if(counts.series, [&](const Series& one) {
    return ids.contains(one.event) &&
           std::all_of(one.samples.begin(), one.samples.end(), [](auto n) { return n == 0; });
  });
}

class FormTable {
 public:
  FormTable(const RunContext& context, const TableOptions& options, const Recording& recording)
      : runner_(context),
        helpers_(runner_),
        pipes_(runner_),
        ids_(options.ids),
        events_(place_ids(options.ids, context.events, recording)) {
    for (const Event& event : uop_events(context.events).list()) {
      if (!ids_.contains(event.id)) events_.push_back(event);
    }
  }

  TestRunner& runner() { return runner_; }
  PipeTests& pipes() { return pipes_; }

  void measure_form(Entry& entry) {
    const std::string mnemonic = mnemonic_of_text(entry.text);
    entry.as<FormEntry>().mnemonic = mnemonic.substr(0, mnemonic.find('.', 1));
    const Form form = read_form(entry.text, runner_.words());
    try {
      run_tests(form, entry);
    } catch (const Error& error) {
      entry.measurements.clear();
      throw Error(failure_of_test(error, {form.instruction.word}));
    }
  }

 private:
  // Whether events are counted in this test. They are in every test of uops. With further ids, they
  // also are in the first latency test and the first throughput test that hold nothing but the
  // instruction. Those two do the same work at different speeds, which shows the ids that follow
  // time.
  bool counts_events(const InstructionTest& test, const Entry& entry) const {
    if (test.purpose.counts_uops()) return true;
    if (ids_.empty() || test.body.size() != test.copies) return false;
    return std::ranges::none_of(entry.measurements, [&](const Measurement& earlier) {
      return earlier.is(test.purpose.role) && !earlier.control.empty();
    });
  }

  Measurement run_test(InstructionTest test, std::vector<Event>& events,
                       std::vector<Measurement>& evidence, Entry& entry) {
    if (test.gap) throw Error(ErrorKind::Refused, *test.gap);
    double chain_cycles = 0;
    for (const Helper helper : test.helpers) {
      const std::optional<double> cycles = helpers_.latency_of(helper, evidence);
      chain_cycles += cycles.value_or(0);
      if (!cycles) test.purpose.round_trip = true;
    }
    const bool counts = counts_events(test, entry);
    Measurement measurement =
        counts ? runner_.count(test, events, entry) : runner_.time(test, entry);
    measurement.chain_cycles = chain_cycles;
    if (counts && !ids_.empty()) {
      drop_silent_ids(ids_, measurement.counts);
      if (!test.purpose.counts_uops()) measurement.control = entry.name;
    }
    return measurement;
  }

  void run_tests(const Form& form, Entry& entry) {
    std::vector<Event> events = events_;
    std::vector<Measurement> evidence;
    const auto add = [&](Measurement measurement) {
      const std::size_t number = entry.measurements.size() + 1;
      measurement.name = number == 1 ? entry.name : fmt::format("{}/{}", entry.name, number);
      entry.measurements.push_back(std::move(measurement));
    };
    for (const InstructionTest& test : tests_of(form)) {
      try {
        add(run_test(test, events, evidence, entry));
      } catch (const Error& error) {
        // If the first test fails, the instruction does not run at all, so the whole form fails.
        if (entry.measurements.empty() || stops_batch(error.kind())) throw;
        add(describe_test(test));
        entry.measurements.back().failure = failure_of_test(error, {form.instruction.word});
      }
    }
    for (Measurement& helper : evidence) add(std::move(helper));
    pipes_.add_mixes(form, entry);
    drop_silent_ids(ids_, entry.harness);
  }

  TestRunner runner_;
  HelperLatencies helpers_;
  PipeTests pipes_;
  IdSet ids_;
  std::vector<Event> events_;
};

}  // namespace

void run_table(const RunContext& context, const std::vector<std::string>& instructions,
               const TableOptions& options, Batch& batch) {
  if (batch.stopped_by()) return;
  FormTable table(context, options, batch.recording());
  assemble_tests_of(instructions, table.runner().words());
  if (options.pipes) table.pipes().find_blockers(batch);
  std::vector<FoundSnippet> forms;
  forms.reserve(instructions.size());
  for (const std::string& text : instructions) forms.push_back({{text, {}, text}});
  batch.run(FormEntry{}, forms, [&](const Snippet&, Entry& entry) { table.measure_form(entry); });
}

}  // namespace m1pmu
