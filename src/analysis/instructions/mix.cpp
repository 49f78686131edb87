#include "analysis/instructions/mix.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/rates/rate.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// 0 if the word is no number of copies.
unsigned copies_in(std::string_view word) {
  constexpr std::uint64_t kMostCopies = 1'000'000;
  const std::uint64_t copies = parse_unsigned(word).value_or(0);
  return copies <= kMostCopies ? static_cast<unsigned>(copies) : 0;
}

}  // namespace

std::string mix_title(const Mix& mix) {
  if (mix.subject.empty()) return fmt::format("pipes: {} {}", mix.blocker_copies, mix.blocker);
  return fmt::format("pipes: {} {} with {} {}", mix.copies, mix.subject, mix.blocker_copies,
                     mix.blocker);
}

std::optional<Mix> parse_mix_title(std::string_view title) {
  if (!title.starts_with("pipes:")) return std::nullopt;
  const std::vector<std::string_view> words = split_words(title);
  if (words.size() != 3 && words.size() != 6) return std::nullopt;
  Mix mix{.blocker = std::string(words.back()),
          .blocker_copies = copies_in(words[words.size() - 2])};
  if (words.size() == 6) {
    mix.subject = words[2];
    mix.copies = copies_in(words[1]);
    if (mix.copies == 0) return std::nullopt;
  }
  if (mix.blocker_copies == 0) return std::nullopt;
  return mix;
}

TimeMix recorded_mixes(const Entry& entry) {
  return [&entry](const Mix& wanted) -> std::optional<MixTiming> {
    for (const Measurement& test : entry.measurements) {
      const std::optional<Mix> mix = parse_mix_title(test.test);
      if (!mix || mix->subject != wanted.subject || mix->blocker != wanted.blocker) continue;
      MixTiming timing{.mix = *mix, .test = &test};
      // Every disturbance adds cycles, and a share of one percent matters here.
      const Samples& runs = test.counts.cycles;
      if (test.failure || runs.empty()) return timing;
      const double cycles = rate_of({*std::min_element(runs.begin(), runs.end())},
                                    entry.harness.of(test).cycles, test.repetitions)
                                ->value;
      if (cycles > 0) timing.cycles = cycles;
      return timing;
    }
    return std::nullopt;
  };
}

}  // namespace m1pmu
