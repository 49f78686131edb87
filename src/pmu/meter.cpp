#include "m1pmu/meter.h"

#include <unistd.h>

#include "host/topology.h"
#include "pmu/driver.h"
#include "pmu/lease.h"
#include "pmu/meter_plan.h"
#include "pmu/module.h"
#include "pmu/survey.h"

namespace m1pmu {
namespace {

// Error is not a public type.
template <typename Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    using Kind = MeterError::Kind;
    throw MeterError(error.kind() == ErrorKind::Access ? Kind::NoAccess : Kind::BadRequest,
                     error.what());
  }
}

MeterError misuse(const std::string& message) { return {MeterError::Kind::BadRequest, message}; }

Cpu cpu_for_meter(const Topology& topology, const MeterOptions& options) {
  const ModuleInfo module = query_module(open_module());
  std::optional<CoreType> core;
  if (options.core) core = kCoreTypes.at(static_cast<std::size_t>(*options.core));
  return topology.choose_cpu(core, options.cpu, module.leased_cpus);
}

}  // namespace

struct Meter::State {
  State(std::string_view events, const MeterOptions& options)
      : cpu(cpu_for_meter(topology, options)),
        lease(cpu.number),
        survey(survey_pmu(lease, topology.chip())),
        plan(std::make_shared<MeterPlan>(survey.chip, survey.working, events)),
        driver(lease.registers(), survey.chip, survey.working) {}

  Topology topology = read_topology();
  Cpu cpu;
  Lease lease;
  PmuSurvey survey;
  std::shared_ptr<const MeterPlan> plan;
  PmuDriver driver;
  pid_t thread = gettid();
  bool in_region = false;
  std::uint64_t switches = 0;  // as the region began
};

Meter::Meter(std::string_view events, const MeterOptions& options)
    : state_(with_public_errors([&] { return std::make_unique<State>(events, options); })) {}

Meter::~Meter() = default;

int Meter::cpu() const { return state_->cpu.number; }

std::string Meter::core() const { return state_->topology.core_name(state_->cpu); }

Meter::Handle Meter::handle(std::string_view event) const {
  const MeterPlan& plan = *state_->plan;
  const Counter counter =
      plan.placements()[with_public_errors([&] { return plan.find(event); })].counter;
  return {counter, counter_start(counter)};
}

std::uint64_t Meter::begin_region() {
  if (gettid() != state_->thread) {
    throw misuse("a Meter counts only the thread that made it. Give each thread its own");
  }
  if (state_->in_region) {
    throw misuse("this Meter has a region open already. Use Region::read() for a part of it");
  }
  state_->driver.prepare(selection_of(state_->plan->placements()));
  state_->in_region = true;
  state_->switches = state_->lease.switches();
  return pmcr0::running(reachable_counters(state_->survey.chip));
}

void Meter::abandon_region() noexcept { state_->in_region = false; }

Tally Meter::end_region() {
  Tally tally;
  tally.plan_ = state_->plan;
  tally.preempted_ = state_->lease.switches() != state_->switches;
  state_->in_region = false;
  const std::optional<CounterValues> values = state_->driver.collect();
  if (const std::optional<Error> loss = state_->lease.loss()) {
    tally.error_ = loss->what();
    return tally;
  }
  for (const Placement& placement : state_->plan->placements()) {
    const std::optional<std::uint64_t> value = values ? (*values)[placement.counter] : std::nullopt;
    if (!value) {
      tally.counts_.clear();
      tally.error_ = values ? "this CPU's selectors do not hold " + placement.event.label()
                            : "something else wrote the PMU during the region. Count it again";
      break;
    }
    tally.counts_.push_back({placement.event.label(), *value});
  }
  return tally;
}

std::uint64_t Tally::operator[](std::string_view event) const {
  if (!*this) throw MeterError(MeterError::Kind::NoAccess, error_);
  return counts_[with_public_errors([&] { return plan_->find(event); })].value;
}

void Region::throw_stopped() { throw misuse("this Region has been stopped. Make a new one"); }

}  // namespace m1pmu
