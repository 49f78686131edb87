// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The guest runs the PMUv3 driver, never Apple's. Each of its callbacks here
 * also makes the writes that drivers/perf/apple_m1_cpu_pmu.c would.
 */

#include <linux/kprobes.h>
#include <linux/perf_event.h>
#include <linux/version.h>

#include "emulator.h"

/* PMUv3's cycle counter stands for PMC0, and its event counters for PMC2 onwards. */
static int counter_of(const struct perf_event *event)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
	return event->hw.idx == 0 ? 0 : event->hw.idx + 1;
#else
	return event->hw.idx == 31 ? 0 : event->hw.idx + 2;
#endif
}

/* The driver always reads, modifies and writes. */
#define MODIFY(core, reg, clear, set) do {					\
	(core)->live.reg = ((core)->live.reg & ~(clear)) | (set);		\
	(core)->undisturbed.reg = ((core)->undisturbed.reg & ~(clear)) | (set);	\
} while (0)

static void enable_counter(struct core *core, int n)
{
	core->pmc[n] = PERF_PRELOAD;
	MODIFY(core, pmcr0, 0ULL, PMCR0_RUN(n) | PMCR0_PMI(n));
}

static void disable_counter(struct core *core, int n)
{
	MODIFY(core, pmcr0, PMCR0_RUN(n) | PMCR0_PMI(n), 0ULL);
}

static void set_interrupt_mode(struct core *core, u64 mode)
{
	MODIFY(core, pmcr0, PMCR0_IMODE | PMCR0_IACT, mode);
}

static void enable_event(struct core *core, const struct perf_event *event)
{
	int n = counter_of(event);
	u64 levels = (event->attr.exclude_user ? 0 : PMCR1_EL0(n)) |
		     (event->attr.exclude_kernel ? 0 : PMCR1_KERNEL(n));

	MODIFY(core, pmcr1, PMCR1_EL0(n) | PMCR1_KERNEL(n), levels);
	if (n >= 2)
		MODIFY(core, pmesr[PMESR_INDEX(n)], 0xffULL << PMESR_SHIFT(n),
		       (event->hw.config_base & 0xffULL) << PMESR_SHIFT(n));
	core->perfs_counters |= BIT(n);
	enable_counter(core, n);
}

static void disable_event(struct core *core, const struct perf_event *event)
{
	disable_counter(core, counter_of(event));
	core->perfs_counters &= ~BIT(counter_of(event));
}

static void start(struct core *core, const struct perf_event *unused)
{
	set_interrupt_mode(core, PMCR0_IMODE_FIQ);
}

static void stop(struct core *core, const struct perf_event *unused)
{
	set_interrupt_mode(core, 0);
}

/* When a CPU comes online, and at every exit from deep idle. */
static void reset(struct core *core, const struct perf_event *unused)
{
	int n;

	set_interrupt_mode(core, 0);
	for (n = 0; n < COUNTERS; n++) {
		disable_counter(core, n);
		core->pmc[n] = 0;
	}
}

/* All that the driver does on the way out of deep idle. */
void perf_driver_resume(struct core *core)
{
	int n;

	reset(core, NULL);
	for_each_set_bit(n, &core->perfs_counters, COUNTERS)
		enable_counter(core, n);
	if (core->perfs_counters)
		start(core, NULL);
}

struct callback {
	struct kprobe probe;
	void (*write)(struct core *core, const struct perf_event *event);
};

static int on_callback(struct kprobe *probe, struct pt_regs *call)
{
	struct core *core = this_cpu_ptr(&cores);

	catch_up(core);
	container_of(probe, struct callback, probe)->write(core, (void *)call->regs[0]);
	control_changed(core);
	return 0;
}

#define CALLBACK(name) { { .symbol_name = "armv8pmu_" #name, .pre_handler = on_callback }, name }

static struct callback callbacks[] = {
	CALLBACK(enable_event), CALLBACK(disable_event), CALLBACK(start), CALLBACK(stop),
	CALLBACK(reset),
};

int perf_driver_init(void)
{
	size_t i;
	int err = 0;

	for (i = 0; i < ARRAY_SIZE(callbacks) && !err; i++)
		err = register_kprobe(&callbacks[i].probe);
	return err;
}
