#include <cstdio>

#include "m1pmu/m1pmu.h"
#include "pmu/library/thread_meter.h"

struct m1pmu_meter {
  m1pmu_meter(const char* events, unsigned flags)
      : meter(events != nullptr ? events : "", {.perf_only = (flags & M1PMU_PERF_ONLY) != 0}) {}

  // Turns an exception into -1 and a message.
  template <typename Action>
  int attempt(const Action& action) {
    try {
      action();
      return 0;
    } catch (const std::exception& exception) {
      std::snprintf(error.data(), error.size(), "%s", exception.what());
      return -1;
    }
  }

  template <typename Value>
  int read(const char* name, Value* value,
           Value (m1pmu::MeterPlan::*value_of)(const m1pmu::MeterEntry&, const m1pmu::MeterCounts&)
               const) {
    return attempt([&] {
      if (name == nullptr || value == nullptr)
        throw std::invalid_argument("a read needs a name and a place for the value, and got NULL");
      const m1pmu::MeterPlan& plan = *meter.plan();
      const m1pmu::MeterEntry& entry = plan.find(name);
      // An event that was refused fails whatever a region counts, so report that even before the
      // first region.
      *value = (plan.*value_of)(entry, entry.refusal ? m1pmu::MeterCounts() : meter.counts());
    });
  }

  m1pmu::ThreadMeter meter;
  std::array<char, 1024> error{};  // a fixed buffer, so that lack of memory can be reported too
};

m1pmu_meter* m1pmu_open(const char* events) { return m1pmu_open_with(events, 0); }

m1pmu_meter* m1pmu_open_with(const char* events, unsigned flags) try {
  if ((flags & ~M1PMU_PERF_ONLY) != 0) return nullptr;
  auto meter = std::make_unique<m1pmu_meter>(events, flags);
  // Run an empty region, so that the library's own code and buffers take their page faults now and
  // not in the caller's first region.
  m1pmu_start(meter.get());
  m1pmu_stop(meter.get());
  meter->meter.abandon();
  return meter.release();
} catch (const std::exception&) {
  return nullptr;
}

int m1pmu_start(m1pmu_meter* meter) {
  if (meter == nullptr) return -1;
  return meter->attempt([&] { meter->meter.start(m1pmu::ThreadMeter::From::Zero); });
}

int m1pmu_resume(m1pmu_meter* meter) {
  if (meter == nullptr) return -1;
  return meter->attempt([&] { meter->meter.start(m1pmu::ThreadMeter::From::EarlierCounts); });
}

int m1pmu_stop(m1pmu_meter* meter) {
  if (meter == nullptr) return -1;
  return meter->attempt([&] { meter->meter.stop(); });
}

int m1pmu_read(m1pmu_meter* meter, const char* event, uint64_t* count) {
  return meter != nullptr ? meter->read(event, count, &m1pmu::MeterPlan::count_of) : -1;
}

int m1pmu_read_metric(m1pmu_meter* meter, const char* name, double* value) {
  return meter != nullptr ? meter->read(name, value, &m1pmu::MeterPlan::value_of) : -1;
}

const char* m1pmu_name(const m1pmu_meter* meter, size_t index) {
  if (meter == nullptr) return nullptr;
  const m1pmu::MeterPlan& plan = *meter->meter.plan();
  return index < plan.listed().size() ? plan.entries()[plan.listed()[index]].name.c_str() : nullptr;
}

const char* m1pmu_backend(const m1pmu_meter* meter) {
  if (meter == nullptr) return "none";
  return meter->meter.module() != nullptr ? "module" : "perf";
}

const char* m1pmu_error(const m1pmu_meter* meter) {
  return meter != nullptr
             ? meter->error.data()
             : "the meter is NULL: m1pmu_open() ran out of memory, was given an unknown "
               "flag, or was not called";
}

void m1pmu_close(m1pmu_meter* meter) { delete meter; }
