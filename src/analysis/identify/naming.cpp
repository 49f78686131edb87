#include "analysis/identify/naming.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/identify/contest.h"
#include "base/text.h"

namespace m1pmu {
namespace {

class EventNamer {
 public:
  explicit EventNamer(const Observations& observed)
      : observed_(observed), amounts_(observed.amounts) {}

  // Meanings may refer to earlier ones, so they are tried in order.
  const Contest& try_next(const Meaning& meaning) {
    const Contest& contest = contests_.emplace_back(meaning, amounts_, observed_);
    const auto raised = [](const MeaningFit& fit) { return fit.raised; };
    if (chip_may_have(meaning) && std::any_of(contest.fits.begin(), contest.fits.end(), raised)) {
      present_.insert(meaning.name);
    }
    if (contest.settled()) {
      publish(meaning, contest.fits.front().event);
      for (const MeaningFit& fit : contest.fits) {
        if (is_apples(meaning)) settled_.insert(fit.event);
      }
    }
    return contest;
  }

  Identification finish() {
    found_.warnings = observed_.warnings;
    for (const std::size_t event : observed_.live) {
      events_[event].id = observed_.rates.events()[event];
    }
    for (const Contest& contest : contests_) {
      if (!is_apples(*contest.meaning) || !present_.contains(contest.meaning->name)) continue;
      for (const MeaningFit& fit : contest.fits) {
        if (fit.raised) events_[fit.event].candidates.push_back(contest.meaning->name);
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
    for (auto& each : events_) {
      list_untested_names(each.second);
      found_.events.push_back(std::move(each.second));
    }
    return std::move(found_);
  }

 private:
  bool chip_may_have(const Meaning& meaning) const {
    return meaning.selector_bits.value_or(observed_.selector_bits) == observed_.selector_bits &&
           (meaning.beside.empty() || present_.contains(meaning.beside));
  }
  // A later chip may keep an event and drop its name. Its meaning is then one of ours.
  bool is_apples(const Meaning& meaning) const {
    return !meaning.name.empty() && chip_may_have(meaning);
  }

  void publish(const Meaning& meaning, std::size_t event) {
    const std::span<const RateCell> rates = observed_.column(event);
    for (std::size_t row = 0; row < rates.size(); ++row) {
      if (rates[row].measured())
        amounts_[meaning.quantity][row] = {rates[row].value, rates[row].value};
    }
  }

  std::vector<NameEvidence> evidence(const Contest& contest, const MeaningFit& fit) const {
    std::vector<NameEvidence> sentences;
    for (std::size_t index = 0; index < fit.tallies.size(); ++index) {
      if (fit.tallies[index].total() == 0) continue;
      const MeaningCheck& check = contest.meaning->checks[index];
      sentences.push_back(describe_tally(check, fit.tallies[index], observed_, fit.event));
      sentences.back().recordings =
          recordings_behind(check, contest.expected[index], observed_, fit.event);
    }
    return sentences;
  }

  static std::set<std::size_t> recordings_in(const std::vector<NameEvidence>& sentences) {
    std::set<std::size_t> recordings;
    for (const NameEvidence& one : sentences) {
      recordings.insert(one.recordings.begin(), one.recordings.end());
    }
    return recordings;
  }

  void settle_name(const Contest& contest) {
    const Meaning& meaning = *contest.meaning;
    if (!present_.contains(meaning.name)) {
      const IdSet& out = found_.ruled_out[meaning.name] = contest.ruled_out(observed_);
      const bool absent = out.intersection(observed_.selectable) == observed_.selectable;
      (absent ? found_.absent : found_.untested).push_back(meaning.name);
      return;
    }
    const auto has_no_other_name = [&](const MeaningFit& fit) {
      return events_[fit.event].candidates.size() == 1;
    };
    if (observed_.complete && contest.settled() &&
        std::all_of(contest.fits.begin(), contest.fits.end(), has_no_other_name)) {
      give_name(contest);
    } else {
      leave_open(contest);
    }
  }

  void give_name(const Contest& contest) {
    const Meaning& meaning = *contest.meaning;
    for (const MeaningFit& fit : contest.fits) {
      events_[fit.event].description = meaning.description;
      events_[fit.event].evidence = evidence(contest, fit);
    }
    IdentifiedEvent& first = events_[contest.fits.front().event];
    first.name = meaning.name;
    if (!contest.twins) return;
    // Counts cannot say which of two equal ids has which name, so the first stands for both.
    IdentifiedEvent& second = events_[contest.fits.back().event];
    for (const auto& [one, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
      one->twin = other->id;
      one->evidence.push_back({{{"counts the same as "},
                                {.text = to_string(other->id), .is_id = true},
                                {fmt::format(": one is {} and the other {}, in either order",
                                             meaning.name, meaning.also)}},
                               recordings_in(one->evidence)});
    }
  }

  void leave_open(const Contest& contest) {
    const Meaning& meaning = *contest.meaning;
    OpenName open{.name = meaning.name,
                  .untested = contest.unread,
                  .decide = deciding_experiment(contest),
                  .pairs = meaning.pairs,
                  .instructions = meaning.instructions};
    for (const MeaningFit& fit : contest.fits) {
      IdentifiedEvent& event = events_[fit.event];
      if (fit.raised) {
        open.ids.push_back(event.id);
        std::vector<NameEvidence> checks = evidence(contest, fit);
        event.evidence.push_back(
            {{{fmt::format("may be {}: {}", meaning.name, open.decide)}}, recordings_in(checks)});
        event.checks_as[meaning.name] = std::move(checks);
      } else if (!settled_.contains(fit.event)) {
        open.untested.push_back(event.id);
      }
    }
    std::sort(open.untested.begin(), open.untested.end());
    found_.open.push_back(std::move(open));
    found_.ruled_out[meaning.name] = contest.ruled_out(observed_);
  }

  // Not every chip with wide selectors has the second name, so an id with no twin keeps the first.
  void add_second_name(const Contest& contest) {
    const Meaning& meaning = *contest.meaning;
    if (!has_second_name(meaning, observed_)) return;
    for (const MeaningFit& fit : contest.fits) {
      IdentifiedEvent& event = events_[fit.event];
      if (fit.raised && event.standing() != Standing::Named)
        event.candidates.push_back(meaning.also);
    }
  }

  void list_untested_names(IdentifiedEvent& event) const {
    if (!event.name.empty() || event.twin) return;
    for (const OpenName& open : found_.open) {
      if (std::ranges::binary_search(open.untested, event.id)) event.untested.push_back(open.name);
    }
    for (const std::string& name : found_.untested) {
      if (!found_.ruled_out.at(name).contains(event.id)) event.untested.push_back(name);
    }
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
      if (!fit.satisfied || !event.name.empty() || event.twin || !event.meaning.empty()) continue;
      event.meaning = contest.meaning->description;
      const std::vector<NameEvidence> sentences = evidence(contest, fit);
      event.evidence.insert(event.evidence.end(), sentences.begin(), sentences.end());
    }
  }

  const Observations& observed_;
  AmountColumns amounts_;
  std::vector<Contest> contests_;
  std::set<std::string> present_;  // the names that some id may well have
  std::set<std::size_t> settled_;  // the ids that passed every check of some name
  std::map<std::size_t, IdentifiedEvent> events_;
  Identification found_;
};

MeaningTrial try_id(const Contest& contest, const Observations& observed, std::size_t event) {
  using enum MeaningTrial::Outcome;
  MeaningTrial trial{.id = observed.rates.events()[event]};
  const bool is_left = std::ranges::count(contest.fits, event, &MeaningFit::event) > 0;
  for (std::size_t index = 0; index < contest.expected.size(); ++index) {
    const MeaningCheck& check = contest.meaning->checks[index];
    const CheckTally tally = tally_check(check, contest.expected[index], observed.column(event));
    // A guess that every id fails rules out none of them.
    const bool refuted = tally.refutes() && !is_left;
    const auto outcome = refuted ? Refuted : tally.satisfies(check) ? Satisfied : Open;
    trial.outcome = std::max(trial.outcome, outcome);
    trial.checks.push_back({outcome, describe_tally(check, tally, observed, event).text()});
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
