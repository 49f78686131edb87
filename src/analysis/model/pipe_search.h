// Which pipes each group has. Throughputs say how many, and mixes say which two groups share.
#pragma once

#include "analysis/model/ballot.h"

namespace m1pmu {

// Places all groups anew, one unit at a time. Where the readings leave a choice, two groups share
// pipes as they did before.
// Only instructions of up to `most_uops` have a say.
void fit_groups(Ballot& ballot, std::size_t most_uops);

// Moves a class whose forms disagree with its group to the pipes that fit them best.
void regroup_classes(Ballot& ballot);

// Numbers the pipes without gaps, and as nearly as can be like those of `like`.
void renumber_like(std::vector<PipeGroup>& groups, const std::vector<PipeGroup>& like);

enum class PipeEvidence : std::uint8_t { None, Number, NumberAndPlace };

// What the readings show of each group.
std::vector<PipeEvidence> evidence_for_groups(const Ballot& ballot);

}  // namespace m1pmu
