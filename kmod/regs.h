/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * This CPU's PMU registers, saved and loaded as a set. Interrupts must be off.
 * Encodings and fields: Linux's asm/apple_m1_pmu.h and XNU's osfmk/arm64/kpc.c.
 */
#ifndef M1PMU_REGS_H
#define M1PMU_REGS_H

#include <linux/types.h>

#define M1PMU_COUNTERS	10

struct m1pmu_regs {
	u64 pmcr0;
	u64 pmcr1;
	u64 pmesr0;
	u64 pmesr1;
	u64 pmc[M1PMU_COUNTERS];
};

/* What a new holder finds: EL0 access, everything stopped and at zero. */
extern const struct m1pmu_regs m1pmu_initial_regs;

/* Leaves PMCR0 at 0: nothing counts, nothing interrupts, EL0 is locked out. */
void m1pmu_regs_save_and_stop(struct m1pmu_regs *regs);

/* Loads PMCR1 and the selectors alone. */
void m1pmu_regs_load_selection(const struct m1pmu_regs *regs);

/* Loads everything but IMODE and the PMI bits of PMC1-9, which stay clear. */
void m1pmu_regs_load_holder(const struct m1pmu_regs *regs);

/* Loads everything but EL0 access and the PMI bits of PMC1-9, which stay clear. */
void m1pmu_regs_load_host(const struct m1pmu_regs *regs);

/* Locks EL0 out of a PMU that perf is using, and leaves perf's fields alone. */
void m1pmu_regs_yield_to_perf(const struct m1pmu_regs *host);

bool m1pmu_regs_el0_has_access(void);

#endif /* M1PMU_REGS_H */
