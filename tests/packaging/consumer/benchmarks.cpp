// What <m1pmu/benchmark.h> must get right beyond its example. Each iteration has 10 page faults.
#include <m1pmu/benchmark.h>

#include "../../../examples/known_work.h"

namespace {

pages warm_pages() {
  const pages memory = map_pages(10);
  touch_pages(memory);
  return memory;
}

void threads(benchmark::State& state) {
  const pages memory = warm_pages();
  for (auto _ : m1pmu::Counted(state, "page-faults,nonsense")) touch_pages(memory);
}
BENCHMARK(threads)->Threads(3)->Iterations(50);

void paused(benchmark::State& state) {
  const pages memory = warm_pages();
  m1pmu::Counted loop(state, "page-faults");
  for (auto _ : loop) {
    loop.pause();
    touch_pages(memory);
    loop.resume();
    touch_pages(memory);
  }
}
BENCHMARK(paused)->Iterations(50);

void skipped(benchmark::State& state) {
  for (auto _ : m1pmu::Counted(state, "page-faults")) {
    state.SkipWithError("on purpose");
    break;
  }
}
BENCHMARK(skipped);

}  // namespace

BENCHMARK_MAIN();
