// Finds which pipes each group has. Throughputs give the number of pipes, and mixes of two
// instructions show which pipes two groups share.
#pragma once

#include "analysis/model/ballot.h"

namespace m1pmu {

// Chooses the pipes of every group afresh, one unit at a time. Where the readings leave a choice,
// groups overlap as they did before. Tests with an instruction of more than `most_uops` are
// ignored.
void fit_groups(Ballot& ballot, std::size_t most_uops);

// Moves a class whose forms disagree with its group to the pipes that fit them best.
void regroup_classes(Ballot& ballot);

// Renumbers the pipes without gaps, and so that the groups match those of `like` as far as they
// can.
void renumber_like(std::vector<PipeGroup>& groups, const std::vector<PipeGroup>& like);

enum class PipeEvidence : std::uint8_t { None, Number, NumberAndPlace };

// For each group, whether the readings fix its number of pipes, and also which pipes they are.
std::vector<PipeEvidence> evidence_for_groups(const Ballot& ballot);

}  // namespace m1pmu
