#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/instructions/instruction_table.h"

// The cells of an instruction table, for people. What was not measured is "-".
namespace m1pmu {

// "3", "0.333"
std::string format_figure(std::optional<double> figure);
// "3"; "<=10" for a bound.
std::string format_latency(const Latency& latency);
// Each different latency, the least first: "3", or "[1;3]".
std::string format_latencies(const InstructionRow& row);
// "x1->x0". In brackets come the note, and the operands' numbers if the names fit another path too.
std::string latency_path(const InstructionRow& row, const Latency& latency);
// The title of one of a row's tests. A latency test's own title numbers its output first, so this
// gives it the path of its figure: "latency x1->x0".
std::string test_heading(const InstructionRow& row, const Measurement& test);
// "x1->x0: 3; x3->x0: 1"
std::string format_each_latency(const InstructionRow& row);
// "2", or with slow operands "[7;21]".
std::string format_throughputs(const InstructionRow& row);

// {"u1", "u2"}
std::vector<std::string> pipe_names(PipeSet pipes);
// "u1-3", "u4/6"
std::string format_pipe_set(PipeSet pipes);
// "2*u1-6, u7-9?", where "?" marks what the timings do not settle; "none" if it needs no pipe.
std::string format_pipes(const std::optional<PipeUsage>& pipes);

}  // namespace m1pmu
