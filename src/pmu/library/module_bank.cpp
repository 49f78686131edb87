#include "pmu/library/module_bank.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "host/system_files.h"
#include "m1pmu/system_registers.h"

namespace m1pmu {

ModuleBank::ModuleBank(const Chip& chip, std::vector<int> cpus, LeaseTenure tenure)
    : chip_(chip), cpus_(std::move(cpus)), tenure_(tenure) {
  acquire();
  first_survey_ = survey_of_leased_cpu();
  running_pmcr0_ = pmcr0::running(reachable_counters(first_survey_.chip));
  if (tenure_ == LeaseTenure::Region) release();
}

void ModuleBank::acquire() {
  std::vector<int> cpus = cpus_;
  if (tenure_ == LeaseTenure::Region) {
    // Use only CPUs within the thread's affinity. Try its current CPU first, where its caches are
    // warm.
    const std::vector<int> allowed = allowed_cpus();
    std::erase_if(cpus, [&](int cpu) { return std::ranges::count(allowed, cpu) == 0; });
    std::rotate(cpus.begin(), std::ranges::find(cpus, sched_getcpu()), cpus.end());
  }
  for (const int cpu : cpus) {
    try {
      lease_.emplace(cpu);
      return;
    } catch (const Error&) {
      if (cpu == cpus.back()) throw;
    }
  }
  throw Error(ErrorKind::Access,
              fmt::format("the meter counts on CPUs {}, and the thread may no longer run there. "
                          "Open a meter after setting the affinity",
                          format_cpu_list(cpus_)));
}

void ModuleBank::release() {
  if (!lease_ || tenure_ == LeaseTenure::Life) return;
  // If the program has changed its affinity during the region, keep that, and not the one that the
  // lease restores.
  cpu_set_t now{};
  sched_getaffinity(0, sizeof now, &now);
  const bool as_pinned = CPU_COUNT(&now) == 1 && CPU_ISSET(lease_->cpu(), &now);
  lease_.reset();
  if (!as_pinned) sched_setaffinity(0, sizeof now, &now);
}

const PmuSurvey& ModuleBank::survey_of_leased_cpu() {
  const int cpu = lease_->cpu();
  if (!surveys_.contains(cpu)) surveys_.emplace(cpu, survey_pmu(*lease_, chip_));
  return surveys_.at(cpu);
}

void ModuleBank::choose(const std::vector<Countable>& events) {
  const Pass placements = place_on_counters(events, first_survey_.working);
  // This throws for an id that is too wide for the selectors, whose width on an unknown chip was
  // only just measured.
  selector_value(first_survey_.chip, selection_of(placements), PmuRegister::Pmesr0);
  placements_ = placements;
}

void ModuleBank::prepare() {
  if (tenure_ == LeaseTenure::Region) acquire();
  try {
    const PmuSurvey& survey = survey_of_leased_cpu();
    driver_.emplace(lease_->registers(), survey.chip, survey.working);
    driver_->prepare(selection_of(placements_));
  } catch (const Error&) {
    release();
    throw;
  }
}

void ModuleBank::start() {
  if (tenure_ == LeaseTenure::Life) return;
  detail::write_pmcr0(running_pmcr0_);
  lease_->drop_guard();
}

void ModuleBank::stop() {
  if (tenure_ == LeaseTenure::Life) return;
  lease_->raise_guard();
  detail::write_pmcr0(detail::kPmcr0Stopped);
}

void ModuleBank::add_counts(std::span<std::uint64_t> totals) {
  const std::optional<CounterValues> values = driver_->collect();
  const std::optional<Error> loss = lease_->loss();
  release();
  if (loss) throw Error(loss->failure());
  if (!values) {
    throw Error(ErrorKind::Access,
                "something else wrote the PMU during the region. Count it again");
  }
  for (std::size_t i = 0; i < placements_.size(); ++i) {
    const std::optional<std::uint64_t> value = (*values)[placements_[i].counter];
    if (!value) {
      throw Error(ErrorKind::Access,
                  "this CPU's selectors do not hold " + placements_[i].event.label());
    }
    totals[i] += *value;
  }
}

Pass place_on_counters(const std::vector<Countable>& events, CounterMask working) {
  std::vector<Event> wanted;
  for (const Countable& one : events) {
    Event& event = wanted.emplace_back(one.event);
    if (event.fixed_counter) continue;
    if ((event.counters & working).empty()) {
      throw Error(ErrorKind::Usage,
                  fmt::format("{} needs one of counters {}, and none of them counts on this CPU. "
                              "Run `m1pmu doctor`",
                              event.label(), to_string(event.counters)));
    }
    event.counters = event.counters & working;
  }
  require_no_clash(wanted, ErrorKind::Usage);
  const Pass pass = plan_passes(wanted).front();
  Pass placements;
  for (const Event& event : wanted) {
    placements.push_back(*std::ranges::find_if(pass, [&](const Placement& placed) {
      return placed.event.id == event.id && placed.event.fixed_counter == event.fixed_counter;
    }));
  }
  return placements;
}

}  // namespace m1pmu
