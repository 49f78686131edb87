// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Apple's registers are undefined instructions anywhere else, which in a
 * module is an oops. A KVM guest shows its host's MIDR, so the device tree
 * must agree as well.
 */

#include <linux/cpumask.h>
#include <linux/moduleparam.h>
#include <linux/of.h>
#include <linux/smp.h>

#include <asm/cputype.h>

#include "m1pmu.h"

static bool force;
module_param(force, bool, 0444);
MODULE_PARM_DESC(force, "accept an Apple core that this module does not know");

/* Both cores of the base, Pro, and Max or Ultra chips: XNU's cpuid.h, m1n1's midr.h. */
static const u16 known_parts[] = {
	0x022, 0x023, 0x024, 0x025, 0x028, 0x029,	/* M1 */
	0x032, 0x033, 0x034, 0x035, 0x038, 0x039,	/* M2 */
	0x042, 0x043, 0x044, 0x045, 0x048, 0x049,	/* M3 */
	0x052, 0x053, 0x054, 0x055, 0x058, 0x059,	/* M4 */
	0x060, 0x061,					/* A18 Pro, in the MacBook Neo */
	0x062, 0x063, 0x064, 0x065, 0x068, 0x069,	/* M5 */
};

static bool is_known(u32 midr)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(known_parts); i++)
		if (MIDR_PARTNUM(midr) == known_parts[i])
			return true;
	return false;
}

static bool accepts(u32 midr)
{
	return MIDR_IMPLEMENTOR(midr) == ARM_CPU_IMP_APPLE && (force || is_known(midr));
}

/* Asked again for each lease: a CPU may have been offline when the module loaded. */
bool m1pmu_platform_accepts_this_cpu(void)
{
	return accepts(read_cpuid_id());
}

/* For a CPU that has been accepted. */
bool m1pmu_platform_knows_this_cpu(void)
{
	return !force || is_known(read_cpuid_id());
}

bool m1pmu_platform_forced(void)
{
	return force;
}

static void read_midr(void *midr)
{
	*(u32 *)midr = read_cpuid_id();
}

int m1pmu_platform_check(void)
{
	unsigned int cpu;
	u32 midr;

	if (!of_machine_is_compatible("apple,arm-platform")) {
		pr_err("not an Apple machine: the device tree lacks apple,arm-platform. A virtual machine has no Apple PMU\n");
		return -ENODEV;
	}
	for_each_online_cpu(cpu) {
		if (smp_call_function_single(cpu, read_midr, &midr, true) || accepts(midr))
			continue;
		if (MIDR_IMPLEMENTOR(midr) != ARM_CPU_IMP_APPLE) {
			pr_err("CPU %u is not an Apple core (MIDR %#x)\n", cpu, midr);
			return -ENODEV;
		}
		pr_err("CPU %u is an unknown Apple part, %#05x. force=1 tries it anyway, and may crash the machine\n",
		       cpu, MIDR_PARTNUM(midr));
		return -EOPNOTSUPP;
	}
	return 0;
}
