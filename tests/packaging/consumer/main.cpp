// A program written against release 1.0, using all of its public interface. It must keep building
// unchanged: add to it, and never edit what is here.
#include <m1pmu/meter.h>

#include <cstdint>
#include <iostream>

int main() try {
  m1pmu::MeterOptions options;
  options.core = m1pmu::MeterOptions::Core::Efficiency;
  options.core = m1pmu::MeterOptions::Core::Performance;
  options.cpu.reset();
  m1pmu::Meter meter("inst_branch", options);
  std::cout << meter.core() << ' ' << meter.cpu() << '\n';

  const m1pmu::Meter::Handle instructions = meter.handle("instructions");
  m1pmu::Region region(meter);
  const std::uint64_t so_far = region.read(instructions);
  const m1pmu::Tally stopped = region.stop();
  if (!stopped) std::cout << stopped.error() << '\n';

  const m1pmu::Tally tally = meter.count([] {});
  for (const m1pmu::Tally::Count& count : tally.counts()) std::cout << count.name << count.value;
  std::cout << so_far << tally["cycles"] << tally.preempted() << '\n';
} catch (const m1pmu::MeterError& error) {
  std::cerr << error.what() << '\n';
  if (error.kind() == m1pmu::MeterError::Kind::BadRequest) return 2;
  return error.kind() == m1pmu::MeterError::Kind::NoAccess ? 3 : 1;
}
