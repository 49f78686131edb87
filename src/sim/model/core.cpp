#include "sim/model/core.h"

#include "sim/model/pipeline.h"

namespace m1pmu {

Core::Core(const CoreConfig& config, std::uint64_t seed)
    : pipeline_(std::make_unique<Pipeline>(config, seed)) {}

Core::Core(Core&& other) noexcept = default;
Core& Core::operator=(Core&& other) noexcept = default;
Core::~Core() = default;

const Prepared& Core::prepare(std::uint32_t word) { return pipeline_->prepare(word); }

void Core::set_wrong_path_source(WrongPathSource* source) {
  pipeline_->set_wrong_path_source(source);
}

void Core::warm(std::uint64_t address, std::uint64_t bytes) { pipeline_->warm(address, bytes); }

void Core::execute(const Prepared& prepared, const Outcome& outcome) {
  pipeline_->execute(prepared, outcome);
}

void Core::fault(const Prepared& prepared, std::uint64_t pc) { pipeline_->fault(prepared, pc); }

void Core::rehearse(const Instruction& branch, const Outcome& outcome) {
  pipeline_->rehearse(branch, outcome);
}

ActivityCounts Core::drain() { return pipeline_->drain(); }

void Core::freeze_after(std::uint64_t cycles) { pipeline_->freeze_after(cycles); }

void Core::set_runs_are_random(bool random) { pipeline_->set_runs_are_random(random); }

void Core::set_observer(CoreObserver* observer) { pipeline_->set_observer(observer); }

Cycle Core::retired_until() const { return pipeline_->retired_until(); }

void Core::resume_from(const Core& other) { pipeline_->resume_from(*other.pipeline_); }

void Core::lift(CoreLimits limits) { pipeline_->lift(limits); }

std::uint64_t Core::learnt() const { return pipeline_->learnt(); }

}  // namespace m1pmu
