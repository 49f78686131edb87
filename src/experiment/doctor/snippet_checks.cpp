#include "experiment/doctor/snippet_checks.h"

#include <fmt/format.h>

#include <cmath>

#include "analysis/rates/rate.h"
#include "experiment/measure/measure.h"
#include "experiment/timeline/timeline.h"

namespace m1pmu {
namespace {

double fixed_rate(const RunContext& context, const Event& event, const std::string& text) {
  Entry entry;
  measure_snippet(context, {.events = event.label(), .samples = 5},
                  parse_plain_snippet({"self-test", "self-test", text}), entry);
  return rate_of(event, entry.measurements.at(0), entry.harness).value_or(Rate{}).value;
}

// Stale lines in the instruction cache, or a worker that cannot start, would show here.
Check check_generated_code(const RunContext& context) {
  const double rate =
      fixed_rate(context, context.events.instructions(), "add x0, x0, #1\nnop\nldr x1, [x28]\n");
  const std::string seen = fmt::format("a snippet of 3 instructions reads as {:.3f}", rate);
  return std::abs(rate - 3) < 0.005 ? check_passed(seen) : check_failed(seen);
}

// The snippets that cause misses assume that no prefetcher follows a shuffled chain of offsets.
Check check_pointer_chase(const RunContext& context) {
  const auto cycles_over = [&](std::string_view size) {
    return fixed_rate(context, context.events.cycles(),
                      fmt::format("//@ memory {} chain 128\nldr x26, [x28, x26]\n", size));
  };
  const double near = cycles_over("16KiB");
  const double far = cycles_over("2MiB");
  const std::string seen =
      fmt::format("a chained load takes {:.1f} cycles in 16 KiB and {:.1f} in 2 MiB", near, far);
  if (far >= 2 * near) return check_passed(seen);
  return check_failed(seen + ", so snippets that should miss may not", CheckStatus::Warning);
}

Check check_freeze(const RunContext& context, bool experimental) {
  if (!experimental) return check_skipped("only `timeline` needs it; --experimental tries it");
  if (!context.events.cycles().id) return check_skipped("it is never tried on an unknown part");
  if (const std::optional<Failure> failure = test_freeze(context)) {
    return {.status = CheckStatus::Warning, .seen = failure->message};
  }
  return check_passed("an overflow of the cycle counter stops the others");
}

}  // namespace

std::vector<SelfTest> snippet_tests(const RunContext& context, bool experimental) {
  return {{"generated-code", [&context] { return check_generated_code(context); }},
          {"pointer-chase", [&context] { return check_pointer_chase(context); }},
          {"freeze", [&context, experimental] { return check_freeze(context, experimental); }}};
}

}  // namespace m1pmu
