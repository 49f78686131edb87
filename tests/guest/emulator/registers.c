// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The registers and their faults. The counters are fed by what QEMU's PMUv3 counts at EL0. */

#include <linux/moduleparam.h>
#include <linux/sched.h>

#include <asm/sysreg.h>

#include "emulator.h"

static unsigned int dead_counters;
module_param(dead_counters, uint, 0644);
MODULE_PARM_DESC(dead_counters, "bit n: PMCn never counts");

static bool dead_pmesr1;
module_param(dead_pmesr1, bool, 0644);
MODULE_PARM_DESC(dead_pmesr1, "PMESR1 keeps its value but selects nothing");

static bool drop_bit30;
module_param(drop_bit30, bool, 0644);
MODULE_PARM_DESC(drop_bit30, "PMCR0's bit 30 cannot be set");

static unsigned int lose_bit30_after;
module_param(lose_bit30_after, uint, 0644);
MODULE_PARM_DESC(lose_bit30_after, "bit 30 clears itself, once, after this many more accesses from EL0");

static bool moved_counters;
module_param(moved_counters, bool, 0644);
MODULE_PARM_DESC(moved_counters, "PMC8 and PMC9 are at CRm 8 and 9, as in XNU's second layout");

static bool last_two_used;
module_param(last_two_used, bool, 0644);
MODULE_PARM_DESC(last_two_used, "becomes Y when PMC8 or PMC9 is read, written or started");

static bool freeze;
module_param(freeze, bool, 0644);
MODULE_PARM_DESC(freeze, "PMCR0's bit 20 stops every counter when PMC0 raises a PMI");

DEFINE_PER_CPU(struct core, cores);

/* The feed is PMUv3's last two event counters, which perf hands out last. */
#define FEED_COUNTERS		(BIT(4) | BIT(5))
#define PMUV3_EXCLUDE_EL1	BIT(31)
#define PMUV3_CYCLES		0x11
#define PMUV3_INSTRUCTIONS	0x08	/* QEMU has it under -icount only */
#define DFR0_PMU_VERSION	GENMASK_ULL(11, 8)

#define INSTRUCTIONS_COUNTER	7

enum { OP1_CONTROL = 1, OP1_COUNTERS = 2 };
enum { CRM_PMCR0 = 0, CRM_PMCR1 = 1, CRM_PMESR0 = 5, CRM_PMESR1 = 6, CRM_PMSR = 13 };
enum { CRM_SKIPPED = 8, CRM_LAST_COUNTER = 10 };

/* Only during a lease, when perf's exclusive event keeps PMUv3 on and these counters free. */
static void switch_feed(struct core *core, bool on)
{
	if (on == core->feeding || !(read_sysreg(id_aa64dfr0_el1) & DFR0_PMU_VERSION))
		return;
	core->feeding = on;
	if (!on) {
		write_sysreg(FEED_COUNTERS, pmcntenclr_el0);
		return;
	}
	write_sysreg(PMUV3_EXCLUDE_EL1 | PMUV3_CYCLES, pmevtyper4_el0);
	write_sysreg(PMUV3_EXCLUDE_EL1 | PMUV3_INSTRUCTIONS, pmevtyper5_el0);
	write_sysreg(FEED_COUNTERS, pmcntenset_el0);
	core->fed_cycles = read_sysreg(pmevcntr4_el0);
	core->fed_instructions = read_sysreg(pmevcntr5_el0);
}

static bool counts(const struct core *core, int n)
{
	return (core->live.pmcr0 & PMCR0_RUN(n)) && (core->live.pmcr1 & PMCR1_EL0(n)) &&
	       !(dead_counters & BIT(n));
}

static u8 event_on(const struct core *core, int n)
{
	u8 event;

	if (n < 2)
		return n == 0 ? EVENT_CYCLES : EVENT_INSTRUCTIONS;
	if (PMESR_INDEX(n) == 1 && dead_pmesr1)
		return 0;
	event = core->live.pmesr[PMESR_INDEX(n)] >> PMESR_SHIFT(n);
	return event == EVENT_INSTRUCTIONS && n != INSTRUCTIONS_COUNTER ? 0 : event;
}

static bool perf_takes_pmis(const struct core *core)
{
	return (core->live.pmcr0 & PMCR0_IMODE) == PMCR0_IMODE_FIQ;
}

static u64 cycles_until_frozen(const struct core *core)
{
	const u64 armed = PMCR0_FREEZE | PMCR0_PMI(0);

	if (!freeze || (core->live.pmcr0 & armed) != armed || !counts(core, 0) ||
	    perf_takes_pmis(core))
		return U64_MAX;
	return core->pmc[0] & COUNTER_OVERFLOW ? 0 : COUNTER_OVERFLOW - core->pmc[0];
}

static void count(struct core *core, u64 cycles, u64 instructions)
{
	u64 limit = cycles_until_frozen(core);
	int n;

	if (cycles > limit) {
		instructions = instructions * limit / cycles;
		cycles = limit;
	}
	for (n = 0; n < COUNTERS; n++) {
		u64 before = core->pmc[n];

		if (!counts(core, n))
			continue;
		if (event_on(core, n) == EVENT_CYCLES)
			core->pmc[n] += cycles;
		else if (event_on(core, n) == EVENT_INSTRUCTIONS)
			core->pmc[n] += instructions;
		core->pmc[n] &= COUNTER_MASK;

		if (!(core->pmc[n] & ~before & COUNTER_OVERFLOW) ||
		    !(core->live.pmcr0 & PMCR0_PMI(n)))
			continue;
		if (perf_takes_pmis(core) && (core->perfs_counters & BIT(n)))
			core->pmc[n] = PERF_PRELOAD;
		else
			core->live.pmcr0 |= PMCR0_IACT;
	}
}

/* Call before looking at or changing anything. */
void catch_up(struct core *core)
{
	u32 cycles, instructions;

	if (!core->feeding)
		return;
	cycles = read_sysreg(pmevcntr4_el0);
	instructions = read_sysreg(pmevcntr5_el0);
	count(core, cycles - core->fed_cycles, instructions - core->fed_instructions);
	core->fed_cycles = cycles;
	core->fed_instructions = instructions;
}

/* Call after changing PMCR0. */
void control_changed(struct core *core)
{
	if (drop_bit30)
		core->live.pmcr0 &= ~PMCR0_EL0_ACCESS;
	switch_feed(core, core->live.pmcr0 & PMCR0_EL0_ACCESS);
	check_interrupt_mode(core);
}

static u64 overflowed_counters(const struct core *core)
{
	u64 pmsr = 0;
	int n;

	for (n = 0; n < COUNTERS; n++)
		if (core->pmc[n] & COUNTER_OVERFLOW)
			pmsr |= BIT(n);
	return pmsr;
}

static u64 *writable_register(struct core *core, unsigned int op1, unsigned int crm)
{
	if (op1 == OP1_COUNTERS && moved_counters)
		return crm < COUNTERS ? &core->pmc[crm] : NULL;
	if (op1 == OP1_COUNTERS && crm != CRM_SKIPPED && crm <= CRM_LAST_COUNTER)
		return &core->pmc[crm - (crm > CRM_SKIPPED)];
	if (op1 != OP1_CONTROL)
		return NULL;
	switch (crm) {
	case CRM_PMCR0:
		return &core->live.pmcr0;
	case CRM_PMCR1:
		return &core->live.pmcr1;
	case CRM_PMESR0:
		return &core->live.pmesr[0];
	case CRM_PMESR1:
		return &core->live.pmesr[1];
	default:
		return NULL;
	}
}

bool access_register(unsigned int op1, unsigned int crm, bool read, bool from_el0, u64 *value)
{
	struct core *core = this_cpu_ptr(&cores);
	u64 *reg = writable_register(core, op1, crm);
	bool is_pmsr = op1 == OP1_CONTROL && crm == CRM_PMSR;

	if (!reg && !(is_pmsr && read))
		return false;
	if (from_el0 && !(core->live.pmcr0 & PMCR0_EL0_ACCESS))
		return false;

	core->accesses++;
	if (reg == &core->pmc[8] || reg == &core->pmc[9] ||
	    (!read && reg == &core->live.pmcr0 && (*value & (PMCR0_RUN(8) | PMCR0_RUN(9)))))
		last_two_used = true;
	catch_up(core);
	if (read)
		*value = reg ? *reg : overflowed_counters(core);
	else
		*reg = op1 == OP1_COUNTERS ? *value & COUNTER_MASK : *value;

	if (!read && reg == &core->live.pmcr0) {
		if ((*value & PMCR0_EL0_ACCESS) && !from_el0 && !core->switching)
			core->holder = current;
		control_changed(core);
	}
	if (from_el0 && lose_bit30_after && !--lose_bit30_after) {
		core->live.pmcr0 &= ~PMCR0_EL0_ACCESS;
		control_changed(core);
	}
	return true;
}
