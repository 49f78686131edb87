// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts what would hang a real core or expose its PMU, whether or not a test is looking. */

#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

#include "emulator.h"

static unsigned int violations;
module_param(violations, uint, 0644);
MODULE_PARM_DESC(violations, "how often the registers were unsafe");

/* Kept, not logged: printing under the run queue's lock may hang. */
static char last_violation[128];
module_param_string(last_violation, last_violation, sizeof(last_violation), 0444);

static void violation(const struct core *core, const char *what)
{
	violations++;
	snprintf(last_violation, sizeof(last_violation), "CPU %d: %s: PMCR0 %#llx",
		 smp_processor_id(), what, core->live.pmcr0);
}

void check_interrupt_mode(const struct core *core)
{
	u64 mode = core->live.pmcr0 & PMCR0_IMODE;
	int n;

	if (!mode)
		return;
	if (mode != PMCR0_IMODE_FIQ)
		violation(core, "an interrupt mode that Linux cannot handle");
	for (n = 0; n < COUNTERS; n++)
		if ((core->live.pmcr0 & PMCR0_PMI(n)) && !(core->perfs_counters & BIT(n)))
			violation(core, "a FIQ that nobody would acknowledge");
}

static void before_switch(void *data, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state)
{
	this_cpu_ptr(&cores)->switching = true;
}

static void after_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	struct core *core = this_cpu_ptr(&cores);

	if ((core->live.pmcr0 & PMCR0_EL0_ACCESS) && next != core->holder)
		violation(core, "EL0 access for a task that holds no lease");
	if (is_idle_task(next))
		going_idle(core);
	core->switching = false;
}

static struct tracepoint *sched_switch;

static void find_sched_switch(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		sched_switch = tracepoint;
}

/* Only a tracepoint's first probe turns it on, so attaching another does not undo this. */
static int set_silent_switches(const char *text, const struct kernel_param *param)
{
	bool silent;
	int err = kstrtobool(text, &silent);

	if (err)
		return err;
	if (silent)
		static_key_disable(&sched_switch->key);
	else
		static_key_enable(&sched_switch->key);
	return 0;
}

module_param_call(silent_switches, set_silent_switches, NULL, NULL, 0200);
MODULE_PARM_DESC(silent_switches, "make the scheduler call none of sched_switch's probes");

/* Higher priorities run first, so these two enclose the module's probe. */
int watch_init(void)
{
	for_each_kernel_tracepoint(find_sched_switch, NULL);
	if (!sched_switch)
		return -ENOENT;
	return tracepoint_probe_register_prio(sched_switch, after_switch, NULL,
					      TRACEPOINT_DEFAULT_PRIO - 1) ?:
	       tracepoint_probe_register_prio(sched_switch, before_switch, NULL,
					      TRACEPOINT_DEFAULT_PRIO + 1);
}
