#include "experiment/runner/call_trial.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "chip/planner.h"

namespace m1pmu {
namespace {

// A disturbance adds counts, so the least of a few attempts is usually the true one. But scatter
// can also lower a count, and then the true one is that on which two attempts agree.
constexpr int kTrialAttempts = 3;

// Selects events that tell apart two paths through a function that have the same number of
// instructions. On a chip that has no names for them, the trial goes by instructions alone.
Selection select_events(const EventTable& table, std::initializer_list<std::string_view> names) {
  std::vector<Event> events;
  std::ranges::copy_if(table.events(), std::back_inserter(events), [&](const Event& event) {
    return std::ranges::count(names, event.name) != 0;
  });
  return events.empty() ? Selection{} : selection_of(plan_passes(events).front());
}

template <typename Work>
bool is_same_work(const Work& a, const Work& b) {
  return std::ranges::equal(a, b, is_same_count);
}

template <typename Work>
bool all_alike(const std::vector<Work>& series) {
  return std::ranges::all_of(series,
                             [&](const Work& each) { return is_same_work(series[0], each); });
}

template <typename Work>
Work least_of(const std::vector<Work>& attempts) {
  Work least = attempts.front();
  for (const Work& one : attempts) {
    std::ranges::transform(least, one, least.begin(), std::ranges::min);
  }
  return least;
}

// For each counter the count that two attempts agree on, or else the least.
template <typename Work>
Work agreed_of(const std::vector<Work>& attempts) {
  Work agreed = least_of(attempts);
  for (std::size_t counter = 0; counter < agreed.size(); ++counter) {
    const auto count_in = [&](const Work& one) { return one[counter]; };
    for (const Work& one : attempts) {
      if (std::ranges::count(attempts, one[counter], count_in) > 1) agreed[counter] = one[counter];
    }
  }
  return agreed;
}

}  // namespace

bool is_same_count(std::int64_t a, std::int64_t b) {
  constexpr std::int64_t kPartsOfCount = 2000;
  return std::abs(a - b) <= std::abs(a) / kPartsOfCount;
}

bool is_codes_fault(const Error& error) {
  return error.kind() == ErrorKind::Fault || error.kind() == ErrorKind::Timeout ||
         error.kind() == ErrorKind::Refused;
}

std::string describe(CallHabit habit) {
  const std::string alone =
      ", outside the window. Each call is counted alone, so calls do not overlap";
  const std::array<std::string, 4> sentences = {
      "",
      "its own variables vary its work a little from call to call, as a random number generator "
      "does, so they keep their values, and the figures are means",
      "a call changes what the next would do, so its memory and variables are restored before "
      "each" +
          alone,
      "its branches depend on the random memory, so each call gets new data" + alone};
  return sentences.at(static_cast<std::size_t>(habit));
}

CallTrial::CallTrial(Run run, const EventTable& events, bool memory_is_random)
    : run_(std::move(run)),
      selection_(select_events(events, {"INST_INT_LD", "INST_INT_ST", "INST_BRANCH_TAKEN"})),
      mispredicts_(select_events(events, {"BRANCH_MISPRED_NONSPEC"})),
      memory_is_random_(memory_is_random) {}

CallTrial::Work CallTrial::work_of(const RunRequest& request) {
  last_ = run_(request);
  Work work{};
  for (Counter counter = kInstructionCounter; counter < kCounterCount; ++counter) {
    const bool is_set = counter == kInstructionCounter || request.selection[counter];
    if (is_set) work[counter] = static_cast<std::int64_t>(last_.counts[counter].value_or(0));
  }
  return work;
}

// The counts of `calls` single calls. With `new_data`, each starts from different random memory.
// Otherwise the first starts from the user's input, and each later one from what the call before it
// left.
std::vector<CallTrial::Work> CallTrial::series(Variant side, std::size_t calls, bool new_data) {
  std::vector<std::vector<Work>> attempts(calls);
  std::vector<Work> works(calls);
  for (int attempt = 0; attempt < kTrialAttempts; ++attempt) {
    for (std::size_t call = 0; call < calls; ++call) {
      const bool follows = !new_data && call > 0;
      const CallRequest how{follows ? std::nullopt : std::optional(new_data ? call : 0), follows};
      attempts[call].push_back(work_of({.variant = side, .selection = selection_, .call = how}));
    }
    std::ranges::transform(attempts, works.begin(), least_of<Work>);
    if (all_alike(works)) return works;
  }
  std::ranges::transform(attempts, works.begin(), agreed_of<Work>);
  return works;
}

// Whether new random data causes more mispredicts than repeated data. This catches branches on the
// data whose paths all do the same amount of work, as the cases of a jump table may.
bool CallTrial::mispredicts_on_new_data(Variant side, std::size_t calls) {
  if (mispredicts_ == Selection{}) return false;
  const auto fewest = [&](bool new_data) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (std::size_t call = 0; call < calls; ++call) {
      const Work work = work_of(
          {.variant = side, .selection = mispredicts_, .call = {new_data ? calls + call : 0}});
      least = std::min(
          least, std::accumulate(work.begin() + kFirstProgrammable, work.end(), std::int64_t{0}));
    }
    return least;
  };
  constexpr std::int64_t kChanceMispredicts = 3;
  const std::int64_t learnt = fewest(false);
  return fewest(true) > learnt + learnt / 4 + kChanceMispredicts;
}

bool CallTrial::changes_arguments(Variant side) {
  const auto digest = [&](CallRequest how) {
    how.digests_arguments = true;
    return run_({.variant = side, .call = how}).call.arguments_digest;
  };
  const std::uint64_t before = digest({.restores = 0, .skips_body = true});
  return digest({.skips_setup = true}) != before;
}

// Whether the function varies only because it draws its own random numbers. Restoring its generator
// would make every call take the same path, and the predictors would learn that. Such a function
// leaves its arguments' memory alone, its work has no period or trend, and its first call is a
// typical one.
bool CallTrial::wanders(Variant side) {
  constexpr std::size_t kCalls = 32;
  if (changes_arguments(side)) return false;
  const std::vector<Work> calls = series(side, kCalls, false);
  const std::span later = std::span(calls).subspan(1);
  for (std::size_t period = 1; period <= kCalls / 3; ++period) {
    if (std::equal(later.begin() + period, later.end(), later.begin(), is_same_work<Work>))
      return false;
  }
  const auto instructions = [](const Work& work) { return work[kInstructionCounter]; };
  const auto [least, most] = std::ranges::minmax(later, {}, instructions);
  const std::int64_t spread = instructions(most) - instructions(least);
  const bool has_trend =
      spread != 0 && (std::ranges::is_sorted(later, {}, instructions) ||
                      std::ranges::is_sorted(later, std::greater(), instructions));
  constexpr std::int64_t kInstructionsOfOneBranch = 16;
  const std::int64_t own = instructions(sides_.at(side).work);
  const std::int64_t first = instructions(calls[0]);
  sides_.at(side).instruction_spread =
      static_cast<double>(spread) + 0.02 * static_cast<double>(own) + 1;
  return !has_trend && spread <= std::max(own / 3, kInstructionsOfOneBranch) &&
         first >= instructions(least) - spread / 2 - 1 &&
         first <= instructions(most) + spread / 2 + 1;
}

CallHabit CallTrial::examine(Variant side) {
  Examined& examined = sides_[side];
  examined.first = run_({.variant = side, .call = {.restores = 0}});
  examined.warm = examined.first;
  if (memory_is_random_) {
    // With 12 sets of data, the chance that a random branch goes the same way in all of them is 1
    // in 2048.
    constexpr std::uint64_t kMostSets = 12;
    constexpr std::uint64_t kBudgetInstructions = 1'000'000;
    const std::uint64_t sets = std::clamp<std::uint64_t>(
        kBudgetInstructions / (examined.first.counts[kInstructionCounter].value_or(0) + 1), 3,
        kMostSets);
    if (!all_alike(series(side, sets, true)) || mispredicts_on_new_data(side, sets))
      return CallHabit::FollowsData;
  }
  try {
    const std::vector<Work> calls = series(side, 3, false);
    const Reading last = last_;
    const RunRequest empty{Variant::Empty, selection_};
    std::vector<Work> harness = {work_of(empty), work_of(empty)};
    if (harness[0] != harness[1]) harness.push_back(work_of(empty));
    std::ranges::transform(calls[0], agreed_of(harness), examined.work.begin(), std::minus());
    if (all_alike(calls)) {
      examined.warm = last;
      return CallHabit::Steady;
    }
    return wanders(side) ? CallHabit::Wanders : CallHabit::Drifts;
  } catch (const Error& error) {
    if (!is_codes_fault(error)) throw;
    throw LaterCallFailed{};
  }
}

CallHabit CallTrial::examine_long_run(Variant side, std::uint64_t calls,
                                      std::optional<std::uint64_t>& instructions) try {
  const Examined& examined = sides_.at(side);
  Work expected{};
  std::ranges::transform(examined.work, expected.begin(), [&](std::int64_t count) {
    return count * static_cast<std::int64_t>(calls);
  });
  Work own{};
  std::vector<Work> wholes;
  std::vector<Work> harnesses;
  for (int attempt = 0; attempt < kTrialAttempts; ++attempt) {
    harnesses.push_back(work_of({Variant::Empty, selection_}));
    wholes.push_back(work_of({.variant = side, .selection = selection_, .call = {.restores = 0}}));
    for (const auto pick : {least_of<Work>, agreed_of<Work>}) {
      const Work whole = pick(wholes);
      std::ranges::transform(whole, pick(harnesses), own.begin(), std::minus());
      const auto excess =
          static_cast<double>(std::abs(own[kInstructionCounter] - expected[kInstructionCounter]));
      if (excess < examined.instruction_spread * static_cast<double>(calls))
        return CallHabit::Wanders;
      if (!is_same_work(expected, own)) continue;
      instructions = whole[kInstructionCounter];
      return CallHabit::Steady;
    }
  }
  // Allow 2%. A generator such as rand() takes a different path only now and then, when it reaches
  // the end of its table, so single calls may all have looked alike.
  const auto is_close = [](std::int64_t a, std::int64_t b) { return std::abs(a - b) <= a / 50; };
  return std::ranges::equal(expected, own, is_close) && !changes_arguments(side)
             ? CallHabit::Wanders
             : CallHabit::Drifts;
} catch (const Error& error) {
  if (!is_codes_fault(error)) throw;
  return CallHabit::Drifts;
}

}  // namespace m1pmu
