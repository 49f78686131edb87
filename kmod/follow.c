// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Follows holders by the scheduler's tracepoints. Preempt notifiers would not
 * do: only their own thread can remove them, and they survive exec.
 */

#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/string.h>
#include <linux/tracepoint.h>
#include <linux/version.h>

#include <trace/events/sched.h>

#include "m1pmu.h"

#ifndef CONFIG_TRACEPOINTS
#error "m1pmu needs a kernel with CONFIG_TRACEPOINTS, to keep the PMU to one thread"
#endif

static bool switch_heard __read_mostly;

static void on_switch(void *data, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	if (unlikely(!READ_ONCE(switch_heard)))
		WRITE_ONCE(switch_heard, true);
	m1pmu_task_switch(prev, next);
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
static void on_exit(void *data, struct task_struct *task, bool group_dead)
#else
static void on_exit(void *data, struct task_struct *task)
#endif
{
	m1pmu_end_lease_of_current(M1PMU_STATE_EXITED);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binprm)
{
	m1pmu_end_lease_of_current(M1PMU_STATE_EXECED);
}

/* Runs on that CPU. */
static int on_cpu_going_offline(unsigned int cpu)
{
	m1pmu_end_lease_of_this_cpu(M1PMU_STATE_OFFLINE);
	return 0;
}

struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

static struct probe probes[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_exit", on_exit },
	{ "sched_process_exec", on_exec },
};

static enum cpuhp_state hotplug_state;

/* The tracepoints themselves are not exported. */
static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

static int attach(struct probe *probe)
{
	int err = -ENOENT;

	for_each_kernel_tracepoint(match_tracepoint, probe);
	if (probe->tracepoint)
		err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	if (err)
		pr_err("cannot attach to the tracepoint %s: error %d\n", probe->name, err);
	return err;
}

/*
 * A probe that is attached but never called would leave a holder's access on for
 * every task of its CPU. Sleeping causes a switch, unless the timer wins the race.
 */
static int await_a_switch(void)
{
	int naps;

	for (naps = 0; naps < 10; naps++) {
		msleep(20);
		if (READ_ONCE(switch_heard))
			return 0;
	}
	pr_err("the tracepoint sched_switch is silent, so the PMU cannot be kept to one thread\n");
	return -EIO;
}

static void detach_first(size_t count)
{
	while (count--)
		tracepoint_probe_unregister(probes[count].tracepoint, probes[count].function, NULL);
	tracepoint_synchronize_unregister();
}

int m1pmu_follow_init(void)
{
	size_t attached;
	int err;

	/* A kernel that changes these signatures fails the build, not the machine. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_process_exit(on_exit);
	check_trace_callback_type_sched_process_exec(on_exec);

	for (attached = 0; attached < ARRAY_SIZE(probes); attached++) {
		err = attach(&probes[attached]);
		if (err)
			goto detach;
	}
	err = await_a_switch();
	if (err)
		goto detach;
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "m1pmu:online", NULL,
					on_cpu_going_offline);
	if (err < 0)
		goto detach;
	hotplug_state = err;
	return 0;

detach:
	detach_first(attached);
	return err;
}

void m1pmu_follow_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	detach_first(ARRAY_SIZE(probes));
}
