#include "analysis/identify/naming.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/identify/fit.h"
#include "analysis/rates/agreement.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// One meaning, and the ids that may have it.
struct Contest {
  const Meaning* meaning;
  Expectations expected;
  std::vector<MeaningFit> fits;
  std::vector<EventId> unread;  // silent ids that were not read where the event must count
  bool provoked = false;
  bool provoked_clearly = false;  // so much that no id could fit and still pass for silent
  bool doubled = false;           // Apple has two names for this, and two ids that fit count alike

  bool singles_out() const {
    return (fits.size() == 1 || doubled) && fits.front().satisfied && unread.empty() &&
           meaning->twin.empty();
  }
};

class EventNamer {
 public:
  explicit EventNamer(const Observations& observed)
      : observed_(observed), amounts_(observed.amounts) {}

  // Meanings may refer to earlier ones, so they are tried in order.
  const Contest& try_next(const Meaning& meaning) {
    Contest& contest =
        contests_.emplace_back(Contest{&meaning, expectations_of(meaning, amounts_)});
    IdSet read_where_raised;
    for (const std::vector<Expectation>& check : contest.expected) {
      for (const Expectation& one : check) {
        if (!one.raises()) continue;
        contest.provoked = true;
        const auto least = static_cast<float>(one.amount.least);
        contest.provoked_clearly |= least - tolerance_at(least) >= kLiveRate;
        if (observed_.looked_at_all[one.row]) read_where_raised.insert({1}, {0xffff});
        read_where_raised.insert(observed_.rates.rows()[one.row].measurement->counts.swept);
      }
    }
    if (!contest.provoked) return contest;
    contest.fits = fit_meaning(meaning, contest.expected, observed_);
    if (read_where_raised.intersection(observed_.silent) != observed_.silent) {
      contest.unread = observed_.silent.list();
      std::erase_if(contest.unread, [&](EventId id) { return was_read(id, contest); });
    }
    if (has_second_name(meaning) && contest.fits.size() == 2) {
      const auto rates = [&](std::size_t n) { return observed_.column(contest.fits[n].event); };
      contest.doubled = contest.fits[1].satisfied && compare_events(rates(0), rates(1)).near_copy();
    }
    const auto raised = [](const MeaningFit& fit) { return fit.raised; };
    if (chip_may_have(meaning) && std::any_of(contest.fits.begin(), contest.fits.end(), raised)) {
      present_.insert(meaning.name);
    }
    if (contest.singles_out()) {
      publish(meaning, contest.fits.front().event);
      if (is_apples(meaning)) singled_out_.insert(contest.fits.front().event);
    }
    return contest;
  }

  Identification finish() {
    found_.warnings = observed_.warnings;
    found_.measured = observed_.silent;
    for (const std::size_t event : observed_.live) {
      events_[event].id = observed_.rates.events()[event];
      found_.measured.insert(events_[event].id);
    }
    for (const Contest& contest : contests_) {
      if (!is_apples(*contest.meaning) || !present_.contains(contest.meaning->name)) continue;
      for (const MeaningFit& fit : contest.fits) {
        // An id that has passed every check of one name is not doubted for a lack of readings.
        if (!fit.raised && singled_out_.contains(fit.event)) continue;
        events_[fit.event].candidates.push_back(contest.meaning->name);
      }
    }
    for (const Contest& contest : contests_) {
      if (is_apples(*contest.meaning)) settle_name(contest);
    }
    for (const Contest& contest : contests_) {
      if (is_apples(*contest.meaning)) {
        add_second_name(contest);
      } else if (contest.meaning->selector_bits != 16) {
        give_meaning(contest);
      }
    }
    for (auto& each : events_) found_.events.push_back(std::move(each.second));
    return std::move(found_);
  }

 private:
  bool chip_may_have(const Meaning& meaning) const {
    return meaning.selector_bits.value_or(observed_.selector_bits) == observed_.selector_bits &&
           (meaning.beside.empty() || present_.contains(meaning.beside));
  }
  bool has_second_name(const Meaning& meaning) const {
    return !meaning.also.empty() && observed_.selector_bits > 8;
  }
  // A later chip may keep an event and drop its name. Its meaning is then one of ours.
  bool is_apples(const Meaning& meaning) const {
    return !meaning.name.empty() && chip_may_have(meaning);
  }

  bool was_read(EventId id, const Contest& contest) const {
    for (const std::vector<Expectation>& check : contest.expected) {
      for (const Expectation& one : check) {
        if (one.raises() && observed_.rates.rows()[one.row].measurement->counts.measured(id)) {
          return true;
        }
      }
    }
    return false;
  }

  void publish(const Meaning& meaning, std::size_t event) {
    const std::span<const RateCell> rates = observed_.column(event);
    for (std::size_t row = 0; row < rates.size(); ++row) {
      if (rates[row].measured())
        amounts_[meaning.quantity][row] = {rates[row].value, rates[row].value};
    }
  }

  std::vector<std::string> evidence(const Contest& contest, const MeaningFit& fit) const {
    std::vector<std::string> sentences;
    for (std::size_t index = 0; index < fit.tallies.size(); ++index) {
      if (fit.tallies[index].total() == 0) continue;
      sentences.push_back(
          describe_tally(contest.meaning->checks[index], fit.tallies[index], observed_, fit.event));
    }
    return sentences;
  }

  void settle_name(const Contest& contest) {
    const Meaning& meaning = *contest.meaning;
    if (!present_.contains(meaning.name)) {
      const bool ruled_out =
          contest.provoked_clearly && contest.fits.empty() && contest.unread.empty();
      (ruled_out && observed_.complete ? found_.absent : found_.untested).push_back(meaning.name);
      return;
    }
    IdentifiedEvent& first = events_[contest.fits.front().event];
    if (observed_.complete && contest.singles_out() && first.candidates.size() == 1) {
      first.name = meaning.name;
      first.description = meaning.description;
      first.evidence = evidence(contest, contest.fits.front());
      return;
    }
    OpenName open{meaning.name, contest.unread, deciding_experiment(contest), meaning.pairs,
                  meaning.instructions};
    for (const MeaningFit& fit : contest.fits) {
      if (!fit.raised && singled_out_.contains(fit.event)) continue;
      IdentifiedEvent& event = events_[fit.event];
      open.ids.push_back(event.id);
      event.evidence.push_back(fmt::format("may be {}: {}", meaning.name, open.decide));
    }
    std::sort(open.ids.begin(), open.ids.end());
    found_.open.push_back(std::move(open));
  }

  // Counts cannot say which of two equal ids has which name, so one of them stands for both.
  void add_second_name(const Contest& contest) {
    const Meaning& meaning = *contest.meaning;
    if (!has_second_name(meaning) || !present_.contains(meaning.name)) return;
    IdentifiedEvent& first = events_[contest.fits.front().event];
    if (first.name.empty() || contest.doubled) {
      for (const MeaningFit& fit : contest.fits)
        events_[fit.event].candidates.push_back(meaning.also);
    }
    if (first.name.empty() || !contest.doubled) return;
    IdentifiedEvent& second = events_[contest.fits.back().event];
    const auto note = [&](const IdentifiedEvent& other) {
      return fmt::format("counts the same as {}: one is {} and the other {}, in either order",
                         to_string(other.id), meaning.name, meaning.also);
    };
    first.description += fmt::format(" (or {}, which counts the same)", meaning.also);
    first.evidence.push_back(note(second));
    second.evidence.push_back(note(first));
    second.meaning = fmt::format("The same as {} {}?", to_string(first.id), meaning.name);
  }

  std::string deciding_experiment(const Contest& contest) const {
    const Meaning& meaning = *contest.meaning;
    if (!meaning.twin.empty()) return "no known experiment decides: " + meaning.twin;
    std::vector<std::string> untried;
    std::vector<std::string> unclear;
    std::string no_split;
    for (std::size_t index = 0; index < meaning.checks.size(); ++index) {
      const MeaningCheck& check = meaning.checks[index];
      const auto lacks = [&](const MeaningFit& fit) {
        return !fit.tallies[index].satisfies(check);
      };
      const auto lacking = std::find_if(contest.fits.begin(), contest.fits.end(), lacks);
      if (lacking == contest.fits.end()) continue;
      if (lacking->tallies[index].refutes()) no_split = check.sentence;
      (lacking->tallies[index].total() == 0 ? untried : unclear).push_back(check.sentence);
    }
    if (!untried.empty()) return fmt::format("test whether it {}", fmt::join(untried, ", and "));
    if (!no_split.empty()) return "no known experiment decides: no id " + no_split;
    if (!unclear.empty()) {
      return fmt::format("measure again whether it {}", fmt::join(unclear, ", and "));
    }
    if (!contest.unread.empty() || !observed_.complete) {
      return "count the ids that were not measured on code that raises it";
    }
    if (contest.fits.size() > 1) return "no known experiment decides: these ids pass every check";
    return fmt::format("no known experiment decides: the id fits {} alike",
                       fmt::join(events_.at(contest.fits.front().event).candidates, " and "));
  }

  // Several ids may share a meaning of ours. The first meaning that an id satisfies is its own.
  void give_meaning(const Contest& contest) {
    for (const MeaningFit& fit : contest.fits) {
      IdentifiedEvent& event = events_[fit.event];
      if (!fit.satisfied || !event.name.empty() || !event.meaning.empty()) continue;
      event.meaning = contest.meaning->description;
      const std::vector<std::string> sentences = evidence(contest, fit);
      event.evidence.insert(event.evidence.end(), sentences.begin(), sentences.end());
    }
  }

  const Observations& observed_;
  AmountColumns amounts_;
  std::vector<Contest> contests_;
  std::set<std::string> present_;  // the names that some id may well have
  std::set<std::size_t> singled_out_;
  std::map<std::size_t, IdentifiedEvent> events_;
  Identification found_;
};

MeaningTrial try_id(const Contest& contest, const Observations& observed, std::size_t event) {
  using enum MeaningTrial::Outcome;
  MeaningTrial trial{.id = observed.rates.events()[event]};
  for (std::size_t index = 0; index < contest.expected.size(); ++index) {
    const MeaningCheck& check = contest.meaning->checks[index];
    const CheckTally tally = tally_check(check, contest.expected[index], observed.column(event));
    const auto outcome = tally.refutes() ? Refuted : tally.satisfies(check) ? Satisfied : Open;
    trial.outcome = std::max(trial.outcome, outcome);
    trial.checks.push_back({outcome, describe_tally(check, tally, observed, event)});
  }
  return trial;
}

// How many checks' worth of measurements an id fails.
double distance_from(const Contest& contest, std::span<const RateCell> rates) {
  double distance = 0;
  for (std::size_t index = 0; index < contest.expected.size(); ++index) {
    const CheckTally tally =
        tally_check(contest.meaning->checks[index], contest.expected[index], rates);
    if (tally.total() == 0) continue;
    distance += 1 - static_cast<double>(tally.passed) / static_cast<double>(tally.total());
  }
  return distance;
}

}  // namespace

Identification name_events(const Observations& observed) {
  EventNamer namer(observed);
  for (const Meaning& meaning : observed.meanings.events) namer.try_next(meaning);
  return namer.finish();
}

std::vector<MeaningTrial> try_meaning(const Observations& observed, std::string_view name) {
  constexpr std::size_t kNearMisses = 3;
  EventNamer namer(observed);
  std::vector<std::string> known;
  for (const Meaning& meaning : observed.meanings.events) {
    const Contest& contest = namer.try_next(meaning);
    known.push_back(observed.meanings.quantities[meaning.quantity].name);
    if (to_upper(known.back()) != to_upper(name)) continue;
    if (!contest.provoked) return {};
    std::vector<MeaningTrial> trials;
    std::multimap<double, MeaningTrial> refuted;
    for (const std::size_t event : observed.live) {
      MeaningTrial trial = try_id(contest, observed, event);
      if (trial.outcome == MeaningTrial::Outcome::Refuted) {
        refuted.emplace(distance_from(contest, observed.column(event)), std::move(trial));
      } else {
        trials.push_back(std::move(trial));
      }
    }
    const std::size_t shown = trials.size() + kNearMisses;
    for (auto& near : refuted) {
      if (trials.size() < shown) trials.push_back(std::move(near.second));
    }
    return trials;
  }
  throw Error(ErrorKind::Usage,
              fmt::format("no meaning is called {}.{}", quote(name), did_you_mean(name, known)));
}

}  // namespace m1pmu
