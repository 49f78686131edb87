#include "m1pmu/meter.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "pmu/library/thread_meter.h"

namespace m1pmu {
namespace {

// Converts Error, which is not a public type, to MeterError.
template <typename Action>
decltype(auto) with_public_errors(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    using Kind = MeterError::Kind;
    throw MeterError(error.kind() == ErrorKind::Access ? Kind::NoAccess : Kind::BadRequest,
                     error.what());
  }
}

ThreadMeterOptions options_of_meter(const MeterOptions& options) {
  ThreadMeterOptions own{.tenure = LeaseTenure::Life, .cpu = options.cpu};
  if (options.core) own.core = kCoreTypes.at(static_cast<std::size_t>(*options.core));
  return own;
}

}  // namespace

struct Meter::State {
  State(std::string_view events, const MeterOptions& options)
      : meter(events, options_of_meter(options)), needed(meter.plan()->listed()) {
    for (const MeterEntry& entry : meter.plan()->entries()) {
      if (entry.refusal && entry.refusal->kind == ErrorKind::Usage) throw Error(*entry.refusal);
    }
  }

  // How often the thread has been switched out.
  std::uint64_t switches() const {
    if (meter.module() != nullptr) return meter.module()->lease().switches();
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
  }

  ThreadMeter meter;
  std::vector<std::size_t> needed;  // the entries that were listed, or that have a Handle
  std::uint64_t switches_before = 0;
};

Meter::Meter(std::string_view events, const MeterOptions& options)
    : state_(with_public_errors([&] { return std::make_unique<State>(events, options); })) {
  // An empty region makes the library take its page faults now, and not in the caller's first.
  count([] {});
}

Meter::~Meter() = default;

int Meter::cpu() const {
  const ModuleBank* module = state_->meter.module();
  return module != nullptr ? module->lease().cpu() : sched_getcpu();
}

std::string Meter::core() const { return state_->meter.core_name(); }

bool Meter::through_module() const { return state_->meter.module() != nullptr; }

Meter::Handle Meter::handle(std::string_view event) const {
  const MeterPlan& plan = *state_->meter.plan();
  const MeterEntry& entry = *with_public_errors([&] { return &plan.find(event); });
  if (entry.metric)
    throw MeterError(MeterError::Kind::BadRequest, entry.name + " is a metric, and has no counter");
  const std::size_t index = &entry - plan.entries().data();
  if (std::ranges::count(state_->needed, index) == 0) state_->needed.push_back(index);
  if (!through_module() || entry.refusal || entry.is_software()) return {Handle::kNoCounter, index};
  const Counter counter = state_->meter.module()->counter_of(entry.place);
  return {counter, counter_start(counter)};
}

std::uint64_t Meter::begin_region() {
  const ModuleBank* module = state_->meter.module();
  const std::uint64_t switches = state_->switches();
  const std::uint64_t of_open_region = std::exchange(state_->switches_before, switches);
  try {
    state_->meter.start(ThreadMeter::From::Zero);
  } catch (const Error& error) {
    state_->switches_before = of_open_region;
    throw MeterError(MeterError::Kind::BadRequest, error.what());
  }
  return module != nullptr ? module->running_pmcr0() : 0;
}

std::uint64_t Meter::read_in_region(std::size_t entry) const {
  return state_->meter.so_far(state_->meter.plan()->entries().at(entry))
      .value_or(Region::kNotCounted);
}

void Meter::abandon_region() noexcept { state_->meter.abandon(); }

Tally Meter::end_region() {
  Tally tally;
  try {
    state_->meter.stop();
  } catch (const Error& error) {
    abandon_region();
    tally.error_ = error.what();
    return tally;
  }
  tally.preempted_ = state_->switches() != state_->switches_before;
  tally.plan_ = state_->meter.plan();
  tally.totals_ = std::make_shared<MeterCounts>(state_->meter.counts());
  const MeterPlan& plan = *tally.plan_;
  for (const MeterEntry& entry : plan.entries()) {
    if (!entry.event || entry.refusal || plan.failure_of(entry, *tally.totals_)) continue;
    const bool has_apples_name = plan.target().pmu.is_apple() && !entry.is_software();
    tally.counts_.push_back({has_apples_name ? entry.event->event.label() : entry.name,
                             plan.count_of(entry, *tally.totals_)});
  }
  for (const std::size_t index : state_->needed) {
    if (const auto failure = plan.failure_of(plan.entries()[index], *tally.totals_)) {
      tally.error_ = failure->message;
      break;
    }
  }
  return tally;
}

std::uint64_t Tally::operator[](std::string_view event) const {
  if (!plan_) throw MeterError(MeterError::Kind::NoAccess, error_);
  return with_public_errors([&] { return plan_->count_of(plan_->find(event), *totals_); });
}

double Tally::metric(std::string_view name) const {
  if (!plan_) throw MeterError(MeterError::Kind::NoAccess, error_);
  return with_public_errors([&] { return plan_->value_of(plan_->find(name), *totals_); });
}

std::string Tally::why_not(std::string_view name) const {
  try {
    metric(name);
    return "";
  } catch (const MeterError& error) {
    return error.what();
  }
}

void Region::throw_stopped() {
  throw MeterError(MeterError::Kind::BadRequest, "this Region has been stopped. Make a new one");
}

}  // namespace m1pmu
