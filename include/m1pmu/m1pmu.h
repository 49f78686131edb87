/* Counts events over a region of one's own program, on any Linux machine: through the m1pmu module
 * where it can, and through perf where it cannot.
 *
 *   m1pmu_meter* meter = m1pmu_open("cycles,branch-misses,page-faults");
 *   m1pmu_start(meter);  work();  m1pmu_stop(meter);
 *   uint64_t faults;
 *   if (m1pmu_read(meter, "page-faults", &faults) != 0) puts(m1pmu_error(meter));
 *   m1pmu_close(meter);
 *
 * A meter counts the user-mode work of the thread that opened it. A function that returns an int
 * gives 0, or else -1 with the reason in m1pmu_error(). Any pointer may be NULL. Two threads must
 * not use one meter at the same time. */
#ifndef M1PMU_M1PMU_H
#define M1PMU_M1PMU_H

#include <stddef.h>
#include <stdint.h>

/* Otherwise the dynamic linker would look m1pmu_stop up inside the first region. */
#ifdef __has_attribute
#if __has_attribute(__noplt__)
#define M1PMU_BIND_AT_LOAD __attribute__((__noplt__))
#endif
#endif
#ifndef M1PMU_BIND_AT_LOAD
#define M1PMU_BIND_AT_LOAD
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct m1pmu_meter m1pmu_meter;

/* `events` is a comma-separated list of the events and metrics that `m1pmu stat -e` takes. An empty
 * one means cycles and instructions. It succeeds even if some or all cannot be counted: reading one
 * of those fails, and says why. It gives NULL only if there is no memory. */
m1pmu_meter* m1pmu_open(const char* events);

/* Leave the module alone, so that the thread's affinity and its signals are never touched. */
#define M1PMU_PERF_ONLY 1u
/* As m1pmu_open(). It gives NULL for a flag that it does not know. */
m1pmu_meter* m1pmu_open_with(const char* events, unsigned flags);

/* m1pmu_start() counts from zero, and m1pmu_resume() adds to the last counts. These three fail only
 * out of turn, on another thread or in a forked child, and then change nothing. Through the module,
 * the thread is pinned to one of its own CPUs until m1pmu_stop(). */
int m1pmu_start(m1pmu_meter* meter);
int m1pmu_resume(m1pmu_meter* meter);
M1PMU_BIND_AT_LOAD int m1pmu_stop(m1pmu_meter* meter);

/* An event's count, by any of its spellings, from a meter that is stopped. It fails, and writes
 * nothing, unless the event was counted throughout. */
int m1pmu_read(m1pmu_meter* meter, const char* event, uint64_t* count);
/* The same for a metric, such as "ipc", or an event. A share is a fraction of 1. */
int m1pmu_read_metric(m1pmu_meter* meter, const char* name, double* value);

/* The names that were listed, with groups and patterns spelt out, and NULL after the last. */
const char* m1pmu_name(const m1pmu_meter* meter, size_t index);
/* "module" or "perf", and "none" for NULL. */
const char* m1pmu_backend(const m1pmu_meter* meter);
/* Why the last call that failed did so, or "" if none has. It is never NULL. The next failure
 * overwrites it. */
const char* m1pmu_error(const m1pmu_meter* meter);

/* Ends an open region too. The strings that the meter gave are gone after it. */
void m1pmu_close(m1pmu_meter* meter);

#ifdef __cplusplus
}
#endif

#endif
