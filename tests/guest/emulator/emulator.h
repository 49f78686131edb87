/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An M1's PMU, for a QEMU guest. It shares no definition with the module under
 * test, so that a wrong bit there is not wrong here too.
 */
#ifndef EMULATOR_H
#define EMULATOR_H

#include <linux/bits.h>
#include <linux/percpu.h>
#include <linux/types.h>

#define COUNTERS		10
#define COUNTER_MASK		GENMASK_ULL(47, 0)
#define COUNTER_OVERFLOW	BIT_ULL(47)
#define PERF_PRELOAD		BIT_ULL(46)

#define POSITION(n)		((n) < 8 ? (n) : (n) + 24)
#define PMCR0_RUN(n)		BIT_ULL(POSITION(n))
#define PMCR0_PMI(n)		BIT_ULL(POSITION(n) + 12)
#define PMCR0_IMODE		GENMASK_ULL(10, 8)
#define PMCR0_IMODE_FIQ		(4ULL << 8)
#define PMCR0_IACT		BIT_ULL(11)
#define PMCR0_FREEZE		BIT_ULL(20)
#define PMCR0_EL0_ACCESS	BIT_ULL(30)
#define PMCR1_EL0(n)		BIT_ULL(POSITION(n) + 8)
#define PMCR1_KERNEL(n)		BIT_ULL(POSITION(n) + 16)

/* Where the selector of counter n, from 2 to 9, is. */
#define PMESR_INDEX(n)		(((n) - 2) / 4)
#define PMESR_SHIFT(n)		(((n) - 2) % 4 * 8)

#define EVENT_CYCLES		0x02
#define EVENT_INSTRUCTIONS	0x8c

struct control {
	u64 pmcr0;
	u64 pmcr1;
	u64 pmesr[2];
};

/* Each CPU touches its own alone, with interrupts off. */
struct core {
	struct control live;
	/* What they would hold had only perf written them: "as before", after a lease. */
	struct control undisturbed;
	u64 pmc[COUNTERS];
	unsigned long perfs_counters;
	u64 accesses;
	u32 fed_cycles;
	u32 fed_instructions;
	bool feeding;
	bool switching;			/* inside the sched_switch tracepoint */
	struct task_struct *holder;	/* who last had bit 30 set for itself */
};

DECLARE_PER_CPU(struct core, cores);

/* registers.c. An access returns false where the hardware would find it undefined. */
void catch_up(struct core *core);
void control_changed(struct core *core);
bool access_register(unsigned int op1, unsigned int crm, bool read, bool from_el0, u64 *value);

/* perf_driver.c */
void perf_driver_resume(struct core *core);
int perf_driver_init(void);

/* idle.c */
void going_idle(struct core *core);

/* watch.c */
void check_interrupt_mode(const struct core *core);
int watch_init(void);

int midr_init(void);
int undef_init(void);

#endif /* EMULATOR_H */
