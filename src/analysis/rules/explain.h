#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/counters.h"
#include "recording/recording.h"

namespace m1pmu {

enum class RuleKind {
  None,      // no rule holds, or there is too little to judge one on
  Features,  // a sum of features of the instructions
  Relation,  // a sum of other events, and perhaps of features
};

// "none", "features", "relation"
std::string_view to_string(RuleKind kind);

// From this accuracy up, a rule is more than an approximation.
inline constexpr double kNearlyExact = 0.99;

// One measurement as evidence. Rates are per repetition.
struct Example {
  std::string measurement;  // Measurement::name
  std::string code;         // the start of its source on one line; empty if unknown
  double measured = 0;
  std::optional<double> predicted;  // by the rule
};

// A class of instructions that a rule gets wrong.
struct RuleException {
  std::string name;                    // "structure loads", or "other code" for what fits no class
  std::vector<std::string> mnemonics;  // under test in the wrong measurements, sorted
  std::size_t wrong = 0;               // measurements
};

// What one event counts. It is inferred from counts, and is to be shown as such.
struct Explanation {
  EventId event;
  RuleKind kind = RuleKind::None;
  std::string rule;           // "loads + 2 * barriers", "0x53 + 0x54 + 0x55"; empty for None
  std::string best_try;       // for None: a rule that comes close, or that fails or lacks a test
  std::vector<EventId> uses;  // the events in a relation
  std::vector<EventId> best_try_uses;
  // It counts what the cycle counter does. A relation then only says how the cycles divide up.
  bool twin_of_cycles = false;

  // The fraction of `support` that the rule, or the best try, gets right. It is unset for a best
  // try that failed a test or could not be tested, since a good fit then means nothing.
  std::optional<double> accuracy;
  std::size_t support = 0;    // measurements in which the event was active or predicted
  std::size_t mnemonics = 0;  // how many different mnemonics those have
  std::size_t wrong = 0;      // measurements that it gets wrong; see `exceptions`
  std::vector<RuleException> exceptions;

  // The accuracy of the whole search on mnemonics that it did not see.
  std::optional<double> held_out_accuracy;

  // The accuracy on measurements that no search learns from, such as latency tests.
  std::optional<double> further_accuracy;
  std::size_t further_support = 0;

  bool enough_evidence = true;
  std::string advice;  // what to measure, when there is not enough evidence

  std::vector<Example> examples;          // a few that the rule predicts
  std::vector<Example> counter_examples;  // the worst of those that it gets wrong
  std::vector<Example> raised_by;         // the highest rates, highest first; for every kind

  std::vector<EventId> same_as;  // events that no measurement tells from this one
};

struct Explanations {
  std::vector<Explanation> events;  // each one that ever counted, by id
  std::size_t measurements = 0;     // that the search used
  std::size_t mnemonics = 0;

  // The explanation of any id. One that never counted is returned as lacking evidence.
  Explanation of(EventId event) const;
  // How many different rules are this accurate, on unseen mnemonics too. Twins share a rule, so
  // they count once.
  std::size_t distinct_rules(double least_accuracy = 0) const;
};

using ExplainProgress = std::function<void(std::size_t done, std::size_t total)>;

// Searches for the simplest rule behind each event. The search sees only rates and machine code,
// and no ids or names. A rule is reported if it has enough measurements of enough mnemonics, and is
// kAccuracyThatHolds right both on the training rows and in cross-validation. It must also mostly
// hold on the further rows. Otherwise it is at most a best try.
Explanations explain(const Recording& recording, const ExplainProgress& progress = {});

}  // namespace m1pmu
