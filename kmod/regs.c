// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The only file that touches Apple's registers. */

#include <linux/bits.h>

#include <asm/barrier.h>
#include <asm/sysreg.h>

#include "m1pmu.h"
#include "regs.h"

#define APPLE_PMCR0		sys_reg(3, 1, 15, 0, 0)
#define APPLE_PMCR1		sys_reg(3, 1, 15, 1, 0)
#define APPLE_PMESR0		sys_reg(3, 1, 15, 5, 0)
#define APPLE_PMESR1		sys_reg(3, 1, 15, 6, 0)
#define APPLE_PMC(crm)		sys_reg(3, 2, 15, crm, 0)

/*
 * op(counter, CRm). The encodings skip CRm 8 on every known part. XNU has a
 * later layout that does not, where CRm 10 is undefined. So PMC8 and PMC9 of an
 * unknown part are never touched.
 */
#define FOR_EACH_PMC(op)					\
	do {							\
		op(0, 0); op(1, 1); op(2, 2); op(3, 3);		\
		op(4, 4); op(5, 5); op(6, 6); op(7, 7);		\
		if (m1pmu_platform_knows_this_cpu()) {		\
			op(8, 9); op(9, 10);			\
		}						\
	} while (0)

#define PMCR0_IMODE		GENMASK_ULL(10, 8)
#define PMCR0_IACT		BIT_ULL(11)
#define PMCR0_PMI_1_TO_9	(GENMASK_ULL(19, 13) | GENMASK_ULL(45, 44))
#define PMCR0_EL0_ACCESS	BIT_ULL(30)
/* Perf's driver never changes these. */
#define PMCR0_NOT_PERFS		GENMASK_ULL(31, 20)
/*
 * Perf acknowledges the overflow of its own counters alone, and during a lease
 * it has PMC0 alone. Any other PMI would probably repeat for ever.
 */
#define PMCR0_NEVER_LOADED	(PMCR0_PMI_1_TO_9 | PMCR0_IACT)

#define PMCR1_COUNT_EL0		(GENMASK_ULL(15, 8) | GENMASK_ULL(41, 40))

const struct m1pmu_regs m1pmu_initial_regs = {
	.pmcr0 = PMCR0_EL0_ACCESS,
	.pmcr1 = PMCR1_COUNT_EL0,
};

static void write_pmcr0(u64 value)
{
	write_sysreg_s(value, APPLE_PMCR0);
	isb();
}

void m1pmu_regs_save_and_stop(struct m1pmu_regs *regs)
{
	regs->pmcr0 = read_sysreg_s(APPLE_PMCR0);
	write_pmcr0(0);

	regs->pmcr1 = read_sysreg_s(APPLE_PMCR1);
	regs->pmesr0 = read_sysreg_s(APPLE_PMESR0);
	regs->pmesr1 = read_sysreg_s(APPLE_PMESR1);
#define SAVE_PMC(n, crm) (regs->pmc[n] = read_sysreg_s(APPLE_PMC(crm)))
	FOR_EACH_PMC(SAVE_PMC);
}

void m1pmu_regs_load_selection(const struct m1pmu_regs *regs)
{
	write_sysreg_s(regs->pmcr1, APPLE_PMCR1);
	write_sysreg_s(regs->pmesr0, APPLE_PMESR0);
	write_sysreg_s(regs->pmesr1, APPLE_PMESR1);
	isb();
}

/* PMCR0 goes last, so that no counter runs while it is half set up. */
static void load(const struct m1pmu_regs *regs, u64 pmcr0_left_clear)
{
	write_pmcr0(0);
#define LOAD_PMC(n, crm) write_sysreg_s(regs->pmc[n], APPLE_PMC(crm))
	FOR_EACH_PMC(LOAD_PMC);
	m1pmu_regs_load_selection(regs);
	write_pmcr0(regs->pmcr0 & ~(pmcr0_left_clear | PMCR0_NEVER_LOADED));
}

void m1pmu_regs_load_holder(const struct m1pmu_regs *regs)
{
	load(regs, PMCR0_IMODE);
}

void m1pmu_regs_load_host(const struct m1pmu_regs *regs)
{
	load(regs, PMCR0_EL0_ACCESS);
}

void m1pmu_regs_yield_to_perf(const struct m1pmu_regs *host)
{
	u64 perfs = read_sysreg_s(APPLE_PMCR0) & ~PMCR0_NOT_PERFS;

	write_pmcr0(perfs | (host->pmcr0 & PMCR0_NOT_PERFS & ~PMCR0_EL0_ACCESS));
}

bool m1pmu_regs_el0_has_access(void)
{
	return read_sysreg_s(APPLE_PMCR0) & PMCR0_EL0_ACCESS;
}
