#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/identify/observations.h"

namespace m1pmu {

// What a check expects of one measurement.
struct Expectation {
  std::size_t row;
  Amount amount;

  bool raises() const;
};

// For each check of the meaning, the measurements of which it expects anything.
using Expectations = std::vector<std::vector<Expectation>>;
Expectations expectations_of(const Meaning& meaning, const AmountColumns& amounts);

// How one id's rates bear on one check.
struct CheckTally {
  std::size_t passed = 0;
  std::size_t raised = 0;  // those that passed, and in which the id had to count
  std::size_t unsure = 0;  // outside the range, but within their own scatter of it
  std::size_t failed = 0;
  const Expectation* example = nullptr;  // one that passed, for choice one that raised
  const Expectation* failure = nullptr;  // one that did not

  std::size_t total() const { return passed + unsure + failed; }
  // Too many fail for the id to be the event.
  bool refutes() const;
  // They still do if every unsure reading is taken to pass.
  bool clearly_refutes() const;
  // Few enough fail, and a check that is needed was really tried. Between this and refutes(), an
  // id gets no name, and keeps every other id from getting it.
  bool satisfies(const MeaningCheck& check) const;
};

CheckTally tally_check(const MeaningCheck& check, std::span<const Expectation> expected,
                       std::span<const RateCell> rates);

// An id that no check of a meaning refutes.
struct MeaningFit {
  std::size_t event;  // indexes RateTable::events()
  std::vector<CheckTally> tallies;
  bool raised = false;     // it counted somewhere that the meaning says it must
  bool satisfied = false;  // that, and it satisfies every check
};

std::vector<MeaningFit> fit_meaning(const Meaning& meaning, const Expectations& expected,
                                    const Observations& observed);

// Whether the rates fail some check by more than their own scatter. A check that rests on a guess
// at the core does not count.
bool clearly_fails(const Meaning& meaning, const Expectations& expected,
                   std::span<const RateCell> rates);

// The recordings that have a measurement on which the check was tried for this id.
std::set<std::size_t> recordings_behind(const MeaningCheck& check,
                                        std::span<const Expectation> expected,
                                        const Observations& observed, std::size_t event);

// "counts loads: holds in 121 of 121 measurements (LDR_64 reads 1.00)". It lists no recordings.
NameEvidence describe_tally(const MeaningCheck& check, const CheckTally& tally,
                            const Observations& observed, std::size_t event);

}  // namespace m1pmu
