// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Perf's driver cannot be unbound, but it schedules nothing beside an active
 * exclusive event. So a lease holds one, whose count nobody reads.
 */

#include <linux/err.h>
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "m1pmu.h"

#ifdef CONFIG_PERF_EVENTS

/* Runs in a kernel thread: perf would refuse a CPU-wide event to an owner who is not root. */
static long create_event(void *result)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = 1,
		.exclusive = 1,
		.exclude_kernel = 1,
		.exclude_guest = 1,	/* Apple's driver insists, before Linux 6.15 */
	};
	struct perf_event *event =
		perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);

	*(struct perf_event **)result = event;
	return PTR_ERR_OR_ZERO(event);
}

/* The caller keeps the CPU online. */
struct perf_event *m1pmu_reserve(unsigned int cpu)
{
	struct perf_event *event;
	long err = work_on_cpu(cpu, create_event, &event);

	/* No driver, as on M3 and M4: nobody to compete with. */
	if (err == -ENOENT)
		return NULL;
	if (err) {
		pr_err_ratelimited("perf cannot reserve CPU %u: error %ld\n", cpu, err);
		return ERR_PTR(-ECANCELED);
	}
	return event;
}

/*
 * An older pinned event wins, whenever it is enabled, and perf tells nobody.
 * Call on the reserved CPU with interrupts off, where perf cannot be half way
 * through rescheduling.
 */
bool m1pmu_reservation_lost(const struct perf_event *reservation)
{
	return reservation && READ_ONCE(reservation->state) != PERF_EVENT_STATE_ACTIVE;
}

#else

struct perf_event *m1pmu_reserve(unsigned int cpu)
{
	return NULL;
}

bool m1pmu_reservation_lost(const struct perf_event *reservation)
{
	return false;
}

#endif

void m1pmu_unreserve(struct perf_event *reservation)
{
	if (reservation)
		perf_event_release_kernel(reservation);
}
