#include "experiment/runner/open_backend.h"

#include <fmt/format.h>
#include <malloc.h>

#include "host/topology.h"

namespace m1pmu {
namespace {

std::unique_ptr<Backend> open_simulator([[maybe_unused]] const BackendOptions& options) {
#ifdef M1PMU_SIM
  // Unicorn allocates an aligned block of 512 KiB for every snippet. To align it, glibc looks for a
  // hole larger than the block, so it cannot reuse the hole that the last one left, and the heap
  // keeps growing. Blocks of that size are therefore allocated with mmap. Setting that threshold
  // stops glibc from adjusting the trim threshold, so that is set too.
  mallopt(M_MMAP_THRESHOLD, 512 * kKiB);
  mallopt(M_TRIM_THRESHOLD, 16 * kMiB);
  return open_sim_backend(options);
#else
  throw Error(ErrorKind::Access,
              "this m1pmu was built without the simulator; run it on Apple silicon, or install "
              "Unicorn and build with -DM1PMU_SIM=ON");
#endif
}

// Tries the native backend and then perf. It never falls back to the simulator, since nobody at an
// Apple machine should get simulated counts without asking for them.
std::unique_ptr<Backend> open_best_hardware(const BackendOptions& options,
                                            const std::function<void(const std::string&)>& note) {
  std::string why_not_native;
  try {
    return open_native_backend(options);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Access) throw;
    why_not_native = error.what();
  }
  try {
    std::unique_ptr<Backend> perf = open_perf_backend(options);
    note("counting through perf, which cannot see which counter counted, because " +
         why_not_native);
    return perf;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Access) throw;
    throw Error(ErrorKind::Access,
                fmt::format("no backend can count here.\n  native: {}\n  perf: {}", why_not_native,
                            error.what()));
  }
}

}  // namespace

std::unique_ptr<Backend> open_backend(const BackendOptions& options,
                                      const std::function<void(const std::string&)>& note) {
  const bool automatic = options.kind == BackendKind::Auto;
  if (options.kind == BackendKind::Sim || (automatic && (options.model || !is_apple_silicon()))) {
    return open_simulator(options);
  }
  if (options.model) {
    throw Error(ErrorKind::Usage, "--model predicts with the simulator; leave out --backend");
  }
  if (options.scramble || options.noise != 0) {
    throw Error(ErrorKind::Usage, "--scramble and --noise shape the simulator; add --backend sim");
  }
  if (automatic) return open_best_hardware(options, note);
  return options.kind == BackendKind::Native ? open_native_backend(options)
                                             : open_perf_backend(options);
}

}  // namespace m1pmu
