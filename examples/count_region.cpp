// Counts the branches, and the mispredicted ones, that sorting takes: first on shuffled keys, then
// on the same keys once they are sorted.
#include <m1pmu/meter.h>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

int main() try {
  std::vector<int> keys(10'000);
  std::iota(keys.begin(), keys.end(), 0);
  std::shuffle(keys.begin(), keys.end(), std::mt19937(1));

  m1pmu::Meter meter("inst_branch,branch_mispred_nonspec");
  std::cout << "on CPU " << meter.cpu() << " (" << meter.core() << ")\n";
  for (const char* order : {"shuffled", "sorted"}) {
    const m1pmu::Tally tally = meter.count([&] { std::sort(keys.begin(), keys.end()); });
    if (!tally) std::cerr << tally.error() << '\n';
    std::cout << order << ":\n";
    for (const auto& [name, value] : tally.counts())
      std::cout << "  " << name << ' ' << value << '\n';
  }
} catch (const m1pmu::MeterError& error) {
  std::cerr << error.what() << '\n';
  return error.kind() == m1pmu::MeterError::Kind::NoAccess ? 3 : 2;
}
