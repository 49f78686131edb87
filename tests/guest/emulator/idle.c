// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Deep idle, at its worst: every register is lost. */

#include <linux/cpu_pm.h>
#include <linux/moduleparam.h>
#include <linux/workqueue.h>

#include "emulator.h"

static bool idle_is_deep;
module_param(idle_is_deep, bool, 0644);
MODULE_PARM_DESC(idle_is_deep, "a CPU loses its registers whenever it has nothing to run");

static void lose_power(struct core *core)
{
	memset(&core->live, 0, sizeof(core->live));
	memset(core->pmc, 0, sizeof(core->pmc));
	control_changed(core);
}

void going_idle(struct core *core)
{
	if (!idle_is_deep)
		return;
	lose_power(core);
	perf_driver_resume(core);
}

/* Runs the kernel's own notifiers, as the cpuidle driver does. */
static long idle_once(void *unused)
{
	long err;

	local_irq_disable();
	err = cpu_pm_enter();
	if (!err) {
		lose_power(this_cpu_ptr(&cores));
		cpu_pm_exit();
	}
	local_irq_enable();
	return err;
}

static int set_deep_idle(const char *text, const struct kernel_param *param)
{
	unsigned int cpu;

	if (kstrtouint(text, 0, &cpu) || cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -EINVAL;
	return work_on_cpu(cpu, idle_once, NULL);
}

module_param_call(deep_idle, set_deep_idle, NULL, NULL, 0200);
MODULE_PARM_DESC(deep_idle, "write a CPU's number to take it through deep idle once");
