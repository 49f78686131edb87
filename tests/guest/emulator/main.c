// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Emulates an M1's PMU in a QEMU guest, so that the shipped module and tool run
 * there unchanged. Load it first. It cannot be unloaded.
 *
 * /proc/apple_pmu has a line for each online CPU: its number, how many accesses
 * it has seen, then PMCR0, PMCR1, PMESR0 and PMESR1 as they are, then the same
 * four as perf alone would have left them.
 */

#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/prandom.h>
#include <linux/seq_file.h>
#include <linux/smp.h>

#include "emulator.h"

/* Firmware's to set, never changed by perf, and of no effect here. */
#define PMCR0_INERT	GENMASK_ULL(29, 22)

static u64 random_u64(struct rnd_state *random)
{
	return (u64)prandom_u32_state(random) << 32 | prandom_u32_state(random);
}

static void scribble_here(void *seed)
{
	struct core *core = this_cpu_ptr(&cores);
	struct control *control = &core->undisturbed;
	struct rnd_state random;

	prandom_seed_state(&random, *(u64 *)seed * NR_CPUS + smp_processor_id());
	control->pmcr0 = (control->pmcr0 & ~PMCR0_INERT) | (random_u64(&random) & PMCR0_INERT);
	control->pmcr1 = random_u64(&random);
	control->pmesr[0] = random_u64(&random);
	control->pmesr[1] = random_u64(&random);
	core->live = *control;
	control_changed(core);
}

static int set_scribble(const char *text, const struct kernel_param *param)
{
	u64 seed;
	int err = kstrtou64(text, 0, &seed);

	if (!err)
		on_each_cpu(scribble_here, &seed, true);
	return err;
}

module_param_call(scribble, set_scribble, NULL, NULL, 0200);
MODULE_PARM_DESC(scribble, "write a seed to fill the control registers with values that a lease must put back");

static void copy_core(void *copy)
{
	*(struct core *)copy = *this_cpu_ptr(&cores);
}

static void show_control(struct seq_file *file, const struct control *control)
{
	seq_printf(file, " %llx %llx %llx %llx", control->pmcr0, control->pmcr1, control->pmesr[0],
		   control->pmesr[1]);
}

static int show(struct seq_file *file, void *unused)
{
	struct core core;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (smp_call_function_single(cpu, copy_core, &core, true))
			continue;
		seq_printf(file, "%u %llu", cpu, core.accesses);
		show_control(file, &core.live);
		show_control(file, &core.undisturbed);
		seq_putc(file, '\n');
	}
	return 0;
}

static int __init emulator_init(void)
{
	int err = undef_init() ?: perf_driver_init() ?: watch_init() ?: midr_init();

	/* Nothing is ever unhooked, and a guest without its emulator has no use. */
	if (err || !proc_create_single("apple_pmu", 0444, NULL, show))
		panic("apple_pmu: cannot hook into this kernel: error %d\n", err);
	return 0;
}

module_init(emulator_init);

MODULE_DESCRIPTION("An emulated Apple M1 PMU, for testing m1pmu in QEMU");
MODULE_LICENSE("Dual MIT/GPL");
