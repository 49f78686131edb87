// Adds page faults, instructions and IPC to two benchmarks whose counts are known.
//   c++ -O2 count_benchmark.cpp $(pkg-config --cflags --libs m1pmu benchmark) && ./a.out
#include <m1pmu/benchmark.h>

#include "known_work.h"

namespace {

void touching(benchmark::State& state) {
  const pages memory = map_pages(state.range(0));
  for (auto _ : m1pmu::Counted(state, "page-faults,instructions,ipc")) touch_pages(memory);
  munmap(memory.start, memory.size);
}
BENCHMARK(touching)->Arg(100);

void spinning(benchmark::State& state) {
  const std::uint64_t turns = state.range(0);
  for (auto _ : m1pmu::Counted(state, "page-faults,instructions,ipc")) spin(turns);
}
// With equal iterations, starting and stopping add the same to each.
BENCHMARK(spinning)->Arg(1000)->Arg(6000)->Iterations(128);

}  // namespace

BENCHMARK_MAIN();
