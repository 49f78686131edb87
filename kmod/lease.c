// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The lease: one thread's use of one CPU's PMU.
 *
 * User space cannot simply be given access, for two reasons. PMCR0's bit 30,
 * which opens the PMU to EL0, applies to every process on the core. And perf's
 * driver rewrites the same registers at each exit from deep idle.
 *
 * So a lease keeps perf off the CPU (reserve.c), saves the registers, and sets
 * bit 30. When the holder is switched out, its registers are saved and PMCR0 is
 * cleared. When it returns they are all loaded again, so its counts survive
 * preemption and deep idle, and never include another task.
 *
 * The rule that everything here keeps: PMCR0's bit 30 is set only while the
 * holder is the task running on the leased CPU.
 *
 * A lease ends in three steps, because each needs a different context.
 *   revoke	anywhere, atomic. The thread is the holder no more.
 *   give back	on the leased CPU, atomic. The registers are as they were.
 *   retire	may sleep. Perf has the PMU again, and the CPU can be leased.
 * Only a migration revokes from another CPU, and then the holder was switched
 * out, so its access is off already.
 */

#include <linux/cpu.h>
#include <linux/cpumask.h>
#include <linux/gfp.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "m1pmu.h"
#include "regs.h"

struct m1pmu_lease {
	u32 state;			/* M1PMU_STATE_*; status has a copy */
	unsigned int cpu;
	bool owes_registers;		/* host has yet to be loaded again */
	struct perf_event *reservation;
	struct m1pmu_regs host;		/* as found */
	struct m1pmu_regs held;		/* the holder's, while it is switched out */
	struct m1pmu_status *status;	/* a page of its own */
};

struct slot {
	struct m1pmu_lease *lease;	/* from the start until it is retired */
	/* Until revoked. Needs no reference, since exiting revokes. */
	struct task_struct *holder;
};

static DEFINE_PER_CPU(struct slot, slots);
static struct cpumask leased_cpus;	/* those whose slot has a lease */

/* Covers the slots, and each lease's state and registers. Nests inside the run queue's lock. */
static DEFINE_RAW_SPINLOCK(state_lock);
/* Serialises taking and retiring, so it too keeps slot->lease stable. */
static DEFINE_MUTEX(lifetime_lock);

static void retire_ended_leases(struct work_struct *work);
static DECLARE_WORK(retire_work, retire_ended_leases);

/* A wake-up from inside the scheduler would deadlock, so the work is queued by an interrupt. */
static void queue_retire_work(struct irq_work *work)
{
	schedule_work(&retire_work);
}

static struct irq_work retire_soon = IRQ_WORK_INIT(queue_retire_work);

static struct slot *slot_of(unsigned int cpu)
{
	return per_cpu_ptr(&slots, cpu);
}

/* The steps below need state_lock. */

static void set_state(struct m1pmu_lease *lease, u32 state)
{
	WRITE_ONCE(lease->state, state);
	WRITE_ONCE(lease->status->state, state);
}

static void count_switch(struct m1pmu_lease *lease)
{
	WRITE_ONCE(lease->status->switches, lease->status->switches + 1);
}

static void revoke(struct m1pmu_lease *lease, u32 why)
{
	if (lease->state != M1PMU_STATE_HELD)
		return;
	WRITE_ONCE(slot_of(lease->cpu)->holder, NULL);
	set_state(lease, why);
	count_switch(lease);
	irq_work_queue(&retire_soon);
}

/*
 * After an eviction the registers are perf's, so only EL0's access is removed. A
 * holder that was running at that moment may have overwritten perf's settings.
 */
static void give_back(struct m1pmu_lease *lease)
{
	if (!lease->owes_registers)
		return;
	lease->owes_registers = false;
	if (m1pmu_reservation_lost(lease->reservation))
		m1pmu_regs_yield_to_perf(&lease->host);
	else
		m1pmu_regs_load_host(&lease->host);
}

static void end_here(struct m1pmu_lease *lease, u32 why)
{
	revoke(lease, why);
	give_back(lease);
}

/*
 * For a running holder. Ends the lease if perf has taken the PMU back, or bit 30
 * has been cleared. Nothing tells the module when either happens.
 */
static bool still_sound(struct m1pmu_lease *lease)
{
	if (m1pmu_reservation_lost(lease->reservation))
		end_here(lease, M1PMU_STATE_EVICTED);
	else if (!m1pmu_regs_el0_has_access())
		end_here(lease, M1PMU_STATE_ACCESS_LOST);
	return lease->state == M1PMU_STATE_HELD;
}

static void switch_out(struct m1pmu_lease *lease)
{
	if (!still_sound(lease))
		return;
	m1pmu_regs_save_and_stop(&lease->held);
	/* If perf takes the PMU back meanwhile, there is no later chance to restore these. */
	m1pmu_regs_load_selection(&lease->host);
	count_switch(lease);
}

/* Loads every register: deep idle may have wiped them all. */
static void switch_in(struct m1pmu_lease *lease)
{
	if (lease->cpu != smp_processor_id())
		/* A CPU on its way offline sheds its tasks before hotplug tells us. */
		revoke(lease, cpu_active(lease->cpu) ? M1PMU_STATE_MIGRATED : M1PMU_STATE_OFFLINE);
	else if (m1pmu_reservation_lost(lease->reservation))
		end_here(lease, M1PMU_STATE_EVICTED);
	else
		m1pmu_regs_load_holder(&lease->held);
}

static int start(struct m1pmu_lease *lease)
{
	struct slot *slot = slot_of(lease->cpu);

	/* Another thread may have changed the caller's affinity since it was checked. */
	if (lease->cpu != smp_processor_id())
		return -EXDEV;
	if (!m1pmu_platform_accepts_this_cpu())
		return -EOPNOTSUPP;
	if (m1pmu_reservation_lost(lease->reservation))
		return -EADDRINUSE;

	m1pmu_regs_save_and_stop(&lease->host);
	m1pmu_regs_load_holder(&m1pmu_initial_regs);
	if (!m1pmu_regs_el0_has_access()) {
		m1pmu_regs_load_host(&lease->host);
		return -EIO;
	}

	lease->owes_registers = true;
	WRITE_ONCE(lease->status->flags, lease->reservation ? M1PMU_STATUS_RESERVED : 0);
	set_state(lease, M1PMU_STATE_HELD);
	slot->lease = lease;
	WRITE_ONCE(slot->holder, current);
	cpumask_set_cpu(lease->cpu, &leased_cpus);
	return 0;
}

/*
 * Every switch on every CPU comes here, so the lock is taken for holders alone.
 * A thread becomes a holder only while it runs, so the unlocked look misses none.
 */
static void step_if_holder(struct slot *slot, struct task_struct *task,
			   void (*step)(struct m1pmu_lease *))
{
	if (likely(READ_ONCE(slot->holder) != task))
		return;
	raw_spin_lock(&state_lock);
	if (slot->holder == task)
		step(slot->lease);
	raw_spin_unlock(&state_lock);
}

/* The scheduler calls this with interrupts off. */
void m1pmu_task_switch(struct task_struct *prev, struct task_struct *next)
{
	unsigned int cpu;

	step_if_holder(this_cpu_ptr(&slots), prev, switch_out);
	for_each_cpu(cpu, &leased_cpus)
		step_if_holder(slot_of(cpu), next, switch_in);
}

/* A running holder is on its leased CPU, or switch_in() would have revoked. */
void m1pmu_end_lease_of_current(u32 why)
{
	unsigned long flags;

	local_irq_save(flags);
	if (READ_ONCE(this_cpu_ptr(&slots)->holder) == current)
		m1pmu_end_lease_of_this_cpu(why);
	local_irq_restore(flags);
}

void m1pmu_end_lease_of_this_cpu(u32 why)
{
	struct m1pmu_lease *lease;
	unsigned long flags;

	raw_spin_lock_irqsave(&state_lock, flags);
	lease = this_cpu_ptr(&slots)->lease;
	if (lease)
		end_here(lease, why);
	raw_spin_unlock_irqrestore(&state_lock, flags);
}

static void close_on_this_cpu(void *unused)
{
	m1pmu_end_lease_of_this_cpu(M1PMU_STATE_CLOSED);
}

/* Takes a CPU's lease through whichever steps remain. Needs lifetime_lock. */
static void retire(unsigned int cpu)
{
	struct m1pmu_lease *lease = slot_of(cpu)->lease;

	/* Fails only for an offline CPU, which did this on its way down. */
	smp_call_function_single(cpu, close_on_this_cpu, NULL, true);

	raw_spin_lock_irq(&state_lock);
	slot_of(cpu)->lease = NULL;
	raw_spin_unlock_irq(&state_lock);

	m1pmu_unreserve(lease->reservation);
	lease->reservation = NULL;
	cpumask_clear_cpu(cpu, &leased_cpus);
}

static void retire_if_ended(unsigned int cpu)
{
	struct m1pmu_lease *lease = slot_of(cpu)->lease;

	if (lease && READ_ONCE(lease->state) != M1PMU_STATE_HELD)
		retire(cpu);
}

static void retire_ended_leases(struct work_struct *work)
{
	unsigned int cpu;

	mutex_lock(&lifetime_lock);
	for_each_cpu(cpu, &leased_cpus)
		retire_if_ended(cpu);
	mutex_unlock(&lifetime_lock);
}

static void end_and_retire(struct m1pmu_lease *lease)
{
	mutex_lock(&lifetime_lock);
	if (slot_of(lease->cpu)->lease == lease)
		retire(lease->cpu);
	mutex_unlock(&lifetime_lock);
}

static int take(struct m1pmu_lease *lease, unsigned int cpu)
{
	struct perf_event *reservation;
	int err;

	if (lease->state != M1PMU_STATE_NONE)
		return -EALREADY;
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -ENXIO;
	if (!cpumask_equal(current->cpus_ptr, cpumask_of(cpu)))
		return -EXDEV;
	/* Whoever saw the last lease end must not find the CPU busy. */
	retire_if_ended(cpu);
	if (slot_of(cpu)->lease)
		return -EBUSY;

	reservation = m1pmu_reserve(cpu);
	if (IS_ERR(reservation))
		return PTR_ERR(reservation);
	lease->cpu = cpu;
	lease->reservation = reservation;

	raw_spin_lock_irq(&state_lock);
	err = start(lease);
	raw_spin_unlock_irq(&state_lock);

	if (err) {
		lease->reservation = NULL;
		m1pmu_unreserve(reservation);
	}
	return err;
}

int m1pmu_lease_take(struct m1pmu_lease *lease, unsigned int cpu)
{
	int err;

	cpus_read_lock();
	mutex_lock(&lifetime_lock);
	err = take(lease, cpu);
	mutex_unlock(&lifetime_lock);
	cpus_read_unlock();
	return err;
}

/* Needs state_lock. */
static struct task_struct *holder_of(struct m1pmu_lease *lease)
{
	return lease->state == M1PMU_STATE_HELD ? slot_of(lease->cpu)->holder : NULL;
}

int m1pmu_lease_check(struct m1pmu_lease *lease)
{
	struct task_struct *holder;
	int err;

	raw_spin_lock_irq(&state_lock);
	holder = holder_of(lease);
	if (holder == current)
		err = still_sound(lease) ? 0 : -ENOLCK;
	else
		err = holder ? -ESRCH : -ENOLCK;
	raw_spin_unlock_irq(&state_lock);
	return err;
}

/* A forked child, or a process that was passed the descriptor, has another file table. */
void m1pmu_lease_closed_by(struct m1pmu_lease *lease, fl_owner_t files)
{
	struct task_struct *holder;
	bool ends;

	raw_spin_lock_irq(&state_lock);
	holder = holder_of(lease);
	/* An ended lease is retired too, so that perf has the PMU when close() returns. */
	ends = holder ? READ_ONCE(holder->files) == files : lease->state != M1PMU_STATE_NONE;
	raw_spin_unlock_irq(&state_lock);

	if (ends)
		end_and_retire(lease);
}

struct m1pmu_lease *m1pmu_lease_new(void)
{
	struct m1pmu_lease *lease = kzalloc(sizeof(*lease), GFP_KERNEL_ACCOUNT);

	if (!lease)
		return NULL;
	lease->status = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!lease->status) {
		kfree(lease);
		return NULL;
	}
	return lease;
}

void m1pmu_lease_free(struct m1pmu_lease *lease)
{
	end_and_retire(lease);
	free_page((unsigned long)lease->status);
	kfree(lease);
}

struct page *m1pmu_lease_status_page(struct m1pmu_lease *lease)
{
	return virt_to_page(lease->status);
}

u64 m1pmu_leased_cpus(void)
{
	return READ_ONCE(cpumask_bits(&leased_cpus)[0]);
}

/* An open file pins the module, so no lease is left; only its deferred work may be. */
void m1pmu_leases_exit(void)
{
	irq_work_sync(&retire_soon);
	cancel_work_sync(&retire_work);
}
