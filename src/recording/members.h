#pragma once

#include "recording/recording.h"

// The keys of each object in a recording, for the encoder and the decoder alike.
namespace m1pmu {

template <typename Visitor>
void visit_members(Visitor& visit, const Source*) {
  visit("backend", &Source::backend);
  visit("chip", &Source::chip);
  visit("core", &Source::core);
  visit("credit", &Source::credit);
  visit("seed", &Source::seed);
  visit("machine", &Source::machine);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Failure*) {
  visit("kind", &Failure::kind);
  visit("message", &Failure::message);
  visit("file", &Failure::file);
  visit("line", &Failure::line);
  visit("fault", &Failure::fault);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Counts*) {
  visit("cycles", &Counts::cycles);
  visit("instructions", &Counts::instructions);
  visit("swept", &Counts::swept);
  visit("series", &Counts::series);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Baseline* baseline) {
  visit_members(visit, static_cast<const Counts*>(baseline));
  visit("estimated", &Baseline::estimated);
  visit("by_point", &Baseline::by_point);
  visit("window", &Baseline::window);
  visit("opening", &Baseline::opening);
  visit("run_instructions", &Baseline::run_instructions);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ClockRate*) {
  visit("mean_hz", &ClockRate::mean_hz);
  visit("lowest_hz", &ClockRate::lowest_hz);
  visit("highest_hz", &ClockRate::highest_hz);
  visit("readings", &ClockRate::readings);
  visit("memory_bytes", &ClockRate::memory_bytes);
}

template <typename Visitor>
void visit_members(Visitor& visit, const PathEnd*) {
  visit("operand", &PathEnd::operand);
  visit("name", &PathEnd::name);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Mix*) {
  visit("subject", &Mix::subject);
  visit("copies", &Mix::copies);
  visit("blocker", &Mix::blocker);
  visit("blocker_copies", &Mix::blocker_copies);
}

template <typename Visitor>
void visit_members(Visitor& visit, const TestPurpose*) {
  visit("role", &TestPurpose::role);
  visit("values", &TestPurpose::values);
  visit("operands_assumed", &TestPurpose::operands_assumed);
  visit("input", &TestPurpose::input);
  visit("output", &TestPurpose::output);
  visit("round_trip", &TestPurpose::round_trip);
  visit("mix", &TestPurpose::mix);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Measurement*) {
  visit("name", &Measurement::name);
  visit("text", &Measurement::text);
  visit("code", &Measurement::code);
  visit("repetitions", &Measurement::repetitions);
  visit("at", &Measurement::at);
  visit("error", &Measurement::failure);
  visit("control", &Measurement::control);
  visit("test", &Measurement::title);
  visit("purpose", &Measurement::purpose);
  visit("setup", &Measurement::setup);
  visit("loop", &Measurement::loop);
  visit("unroll", &Measurement::unroll);
  visit("turns", &Measurement::turns);
  visit("copies", &Measurement::copies);
  visit("chain_cycles", &Measurement::chain_cycles);
  visit("scaled", &Measurement::scaled);
  visit("runs_of", &Measurement::runs_of);
  visit("does", &Measurement::does);
  visit("returned", &Measurement::returned);
  visit("spacing", &Measurement::spacing);
  visit("elements", &Measurement::elements);
  visit("counts", &Measurement::counts);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ProgramSeries*) {
  visit("name", &ProgramSeries::name);
  visit("unit", &ProgramSeries::unit);
  visit("samples", &ProgramSeries::samples);
  visit("time_wanted", &ProgramSeries::time_wanted);
  visit("time_counted", &ProgramSeries::time_counted);
}

template <typename Visitor>
void visit_members(Visitor& visit, const RunConditions*) {
  visit("asleep", &RunConditions::asleep);
  visit("awake", &RunConditions::awake);
  visit("runnable", &RunConditions::runnable);
  visit("wakeups", &RunConditions::wakeups);
  visit("reference", &RunConditions::reference);
}

template <typename Visitor>
void visit_members(Visitor& visit, const AnnotatedInstruction*) {
  visit("text", &AnnotatedInstruction::text);
  visit("symbol", &AnnotatedInstruction::symbol);
  visit("offset", &AnnotatedInstruction::offset);
  visit("file", &AnnotatedInstruction::file);
  visit("line", &AnnotatedInstruction::line);
  visit("loop", &AnnotatedInstruction::loop);
  visit("runs", &AnnotatedInstruction::runs);
  visit("uops", &AnnotatedInstruction::uops);
  visit("pipes", &AnnotatedInstruction::pipes);
  visit("units", &AnnotatedInstruction::units);
  visit("latency", &AnnotatedInstruction::latency);
  visit("critical", &AnnotatedInstruction::critical);
  visit("events", &AnnotatedInstruction::events);
  visit("cycles_if_hit", &AnnotatedInstruction::cycles_if_hit);
}

template <typename Visitor>
void visit_members(Visitor& visit, const AnnotatedLoop*) {
  visit("parent", &AnnotatedLoop::parent);
  visit("turns", &AnnotatedLoop::turns);
  visit("chain_cycles", &AnnotatedLoop::chain_cycles);
  visit("chain", &AnnotatedLoop::chain);
}

template <typename Visitor>
void visit_members(Visitor& visit, const PipePressure*) {
  visit("pipes", &PipePressure::pipes);
  visit("cycles", &PipePressure::cycles);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Lift*) {
  visit("limits", &Lift::limits);
  visit("cycles", &Lift::cycles);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Annotation*) {
  visit("model", &Annotation::model);
  visit("file", &Annotation::file);
  visit("cycles", &Annotation::cycles);
  visit("harness_share", &Annotation::harness_share);
  visit("instructions", &Annotation::instructions);
  visit("loops", &Annotation::loops);
  visit("pressure", &Annotation::pressure);
  visit("lifts", &Annotation::lifts);
}

// A line is one flat object, with the members of its Entry, of that entry's kind, of its WhatRan
// and of its RunTally.
template <typename Visitor>
void visit_members(Visitor& visit, const Entry*) {
  visit("name", &Entry::name);
  visit("text", &Entry::text);
  visit("error", &Entry::failure);
  visit("measurements", &Entry::measurements);
  visit("harness", &Entry::harness);
}

template <typename Visitor>
void visit_members(Visitor& visit, const WhatRan*) {
  visit("parameters", &WhatRan::parameters);
  visit("subject", &WhatRan::subject);
  visit("listed", &WhatRan::listed);
  visit("per", &WhatRan::per);
  visit("expect", &WhatRan::expect);
  visit("fingerprint", &WhatRan::fingerprint);
  visit("compiler", &WhatRan::compiler);
  visit("call", &WhatRan::call);
  visit("memory", &WhatRan::memory);
  visit("repetition", &WhatRan::repetition);
  visit("warnings", &WhatRan::warnings);
  visit("assumptions", &WhatRan::assumptions);
}

template <typename Visitor>
void visit_members(Visitor& visit, const RunTally*) {
  visit("runs", &RunTally::runs);
  visit("dropped", &RunTally::dropped);
  visit("kept_preempted", &RunTally::kept_preempted);
  visit("clock", &RunTally::clock);
}

// This also serves the kinds that derive from AskedFor and add no members.
template <typename Visitor>
void visit_members(Visitor& visit, const AskedFor*) {
  visit("events", &AskedFor::events);
  visit("metrics", &AskedFor::metrics);
}

template <typename Visitor>
void visit_members(Visitor& visit, const SingleEntry* own) {
  visit_members(visit, static_cast<const AskedFor*>(own));
  visit("annotation", &SingleEntry::annotation);
}

template <typename Visitor>
void visit_members(Visitor&, const SurveyEntry*) {}

template <typename Visitor>
void visit_members(Visitor& visit, const ControlEntry*) {
  visit("events", &ControlEntry::ids);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ScanEntry* own) {
  visit_members(visit, static_cast<const AskedFor*>(own));
  visit("parameter", &ScanEntry::parameter);
  visit("unit", &ScanEntry::unit);
  visit("plotted", &ScanEntry::plotted);
}

template <typename Visitor>
void visit_members(Visitor& visit, const FormEntry*) {
  visit("family", &FormEntry::mnemonic);
}

template <typename Visitor>
void visit_members(Visitor&, const BlockersEntry*) {}

template <typename Visitor>
void visit_members(Visitor& visit, const FusionEntry*) {
  visit("code", &FusionEntry::code);
  visit("known", &FusionEntry::known);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ReadingEntry*) {
  visit("family", &ReadingEntry::family);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ProgramEntry*) {
  visit("metrics", &ProgramEntry::metrics);
  visit("program", &ProgramEntry::series);
  visit("conditions", &ProgramEntry::conditions);
}

template <typename Visitor>
void visit_members(Visitor& visit, const SampledEvent*) {
  visit("name", &SampledEvent::name);
  visit("period", &SampledEvent::period);
  visit("timing", &SampledEvent::timing);
  visit("pass", &SampledEvent::pass);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ProfiledObject*) {
  visit("path", &ProfiledObject::path);
  visit("build_id", &ProfiledObject::build_id);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ProfiledFunction*) {
  visit("name", &ProfiledFunction::name);
  visit("object", &ProfiledFunction::object);
  visit("address", &ProfiledFunction::address);
}

template <typename Visitor>
void visit_members(Visitor& visit, const CodePlace*) {
  visit("function", &CodePlace::function);
  visit("address", &CodePlace::address);
}

template <typename Visitor>
void visit_members(Visitor& visit, const Arrival* row) {
  visit_members(visit, static_cast<const CodePlace*>(row));
  visit("event", &Arrival::event);
  visit("samples", &Arrival::samples);
  visit("weight", &Arrival::weight);
}

template <typename Visitor>
void visit_members(Visitor& visit, const SampleOrigin* row) {
  visit_members(visit, static_cast<const CodePlace*>(row));
  visit("arrival", &SampleOrigin::arrival);
  visit("blame", &SampleOrigin::blame);
  visit("weight", &SampleOrigin::weight);
}

template <typename Visitor>
void visit_members(Visitor& visit, const CallNode*) {
  visit("caller", &CallNode::caller);
  visit("function", &CallNode::function);
  visit("weight", &CallNode::weight);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ListedInstruction* row) {
  visit_members(visit, static_cast<const CodePlace*>(row));
  visit("text", &ListedInstruction::text);
  visit("file", &ListedInstruction::file);
  visit("line", &ListedInstruction::line);
}

template <typename Visitor>
void visit_members(Visitor& visit, const ProfileEntry*) {
  visit("metrics", &ProfileEntry::metrics);
  visit("sampled", &ProfileEntry::events);
  visit("objects", &ProfileEntry::objects);
  visit("functions", &ProfileEntry::functions);
  visit("arrivals", &ProfileEntry::arrivals);
  visit("origins", &ProfileEntry::origins);
  visit("calls", &ProfileEntry::calls);
  visit("listing", &ProfileEntry::listing);
  visit("lost_samples", &ProfileEntry::lost_samples);
  visit("throttles", &ProfileEntry::throttles);
  visit("bad_end", &ProfileEntry::bad_end);
}

}  // namespace m1pmu
