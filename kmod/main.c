// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lends one thread the performance counters of one Apple silicon core.
 * Loading touches no register: see lease.c for when they are.
 */

#include <linux/init.h>
#include <linux/module.h>

#include "m1pmu.h"

static int __init m1pmu_init(void)
{
	int err;

	err = m1pmu_platform_check();
	if (err)
		return err;
	err = m1pmu_owner_init();
	if (err)
		return err;
	err = m1pmu_follow_init();
	if (err)
		return err;
	err = m1pmu_device_init();
	if (err)
		m1pmu_follow_exit();
	return err;
}

static void __exit m1pmu_exit(void)
{
	m1pmu_device_exit();
	m1pmu_follow_exit();
	m1pmu_leases_exit();
}

module_init(m1pmu_init);
module_exit(m1pmu_exit);

MODULE_DESCRIPTION("Leases an Apple silicon core's performance counters to one thread");
MODULE_VERSION("1.2.0");
MODULE_LICENSE("Dual MIT/GPL");
