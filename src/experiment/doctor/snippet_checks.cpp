#include "experiment/doctor/snippet_checks.h"

#include <fmt/format.h>

#include <cmath>

#include "analysis/rates/rate.h"
#include "base/text.h"
#include "experiment/measure/measure.h"
#include "experiment/timeline/timeline.h"
#include "snippet/input/library.h"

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

// The harness claims each register by writing it once, before the run, and an interrupt might undo
// that. The reference is a loop that writes its input in every turn, so that it is never unclaimed
// for long.
Check check_unclaimed_registers(const RunContext& context, const RunContext* through_perf) {
  const auto cycles_of = [](const RunContext& on, const std::string& text) {
    return fixed_rate(on, on.events.cycles(), text);
  };
  const auto builtin = [](const std::string& name) {
    const std::vector<Builtin> all = builtins();
    return std::ranges::find(all, name, [](const Builtin& one) { return one.source.name; })
        ->source.text;
  };
  constexpr int kAdditions = 96;
  const std::string claimed_once = builtin("claim-by-constant");
  const double best =
      cycles_of(
          context,
          fmt::format(
              "//@ unroll 1\n//@ iterations 1000\n.rept {}\nadd x0, x5, x5\n.endr\nmov x5, #0\n",
              kAdditions)) /
      kAdditions;
  const auto is_slow = [&](double cycles) { return cycles > 1.05 * best; };
  const double unclaimed = cycles_of(context, builtin("unclaimed-register"));
  std::string seen = fmt::format(
      "an add takes {:.3f} cycles with an unclaimed input, and {:.3f} with a claimed one",
      unclaimed, best);
  if (!is_slow(unclaimed)) return check_passed(seen + ", so no throughput figure is bent");

  std::vector<std::string> bent;
  const auto try_run = [&](std::string_view which, const RunContext& on, const std::string& text) {
    const double cycles = cycles_of(on, text);
    if (is_slow(cycles)) bent.push_back(fmt::format("{} ({:.3f})", which, cycles));
  };
  // On hardware this makes a run of 50 million cycles or more, which includes a timer tick of any
  // kernel.
  const std::uint64_t long_turns = 30 * context.backend.target(Counting::WholeWindow).repetitions;
  try_run("usual runs", context, claimed_once);
  try_run("runs that take an interrupt", context,
          fmt::format("//@ unroll 100\n//@ iterations {}\n{}", long_turns, claimed_once));
  if (through_perf != nullptr) try_run("runs through perf", *through_perf, claimed_once);
  if (bent.empty())
    return check_passed(seen + ". The harness's claim lasts, so no throughput figure is bent");
  return {.status = CheckStatus::Warning,
          .seen = fmt::format(
              "{}. The harness's claim is lost in {}, whose throughput figures are bent", seen,
              join_names(bent)),
          .remedy = "In such runs, let the body write each integer register that it reads"};
}

std::vector<SelfTest> snippet_tests(const RunContext& context, const RunContext* through_perf,
                                    bool experimental) {
  return {{"generated-code", [&context] { return check_generated_code(context); }},
          {"pointer-chase", [&context] { return check_pointer_chase(context); }},
          {"unclaimed-registers",
           [&context, through_perf] { return check_unclaimed_registers(context, through_perf); }},
          {"freeze", [&context, experimental] { return check_freeze(context, experimental); }}};
}

}  // namespace m1pmu
